import pickle
from dataclasses import replace

import numpy
import pandas

from gui_importer.jobs import Integration, integrate, stage
from gui_importer.jobs.staging import cluster
from gui_importer.targets import Address
from tests.jobs.staging.tables import flags, job, put


def test_a_frame_s_gaps_are_null_and_a_shard_column_that_the_table_has_is_data(db):
    own = "code VARCHAR(9), shard_count INTEGER, glass_shard VARCHAR(9), price DECIMAL(8, 2)"
    serial = "INTEGER" if db.family == "sqlite" else "SERIAL"
    db.execute(
        f"CREATE TABLE find ({own}, PRIMARY KEY (code))",
        f"CREATE TABLE dug (id {serial} PRIMARY KEY, {own}, shard_id INTEGER, handle_flag INTEGER DEFAULT 0)",
    )
    frame = pandas.DataFrame({"code": ["a", "b"], "shard_count": [3, None], "glass_shard": ["blue", numpy.nan]})
    more = {"code": "c", "glass_shard": pandas.NA, "shard_count": pandas.NaT, "price": numpy.float64(1.5)}
    mine = Integration(Address.parse(db.url), "dug", "find")
    stage(mine, [*frame.to_dict("records"), more])
    assert integrate(mine).notes == ()
    assert sorted(db.rows("SELECT * FROM find")) == [
        ("a", 3, "blue", None),
        ("b", None, None, None),
        ("c", None, None, 1.5),
    ]


def test_only_tls_and_loopback_are_private():
    private = ["tls://dask.example:8786", "tcp://127.0.0.1:1", "localhost:8786", "tcp://[::1]:1"]
    others = ["tcp://10.0.0.5:8786", "dask.example:8786", "ws://dask.example:1", "tcp://127.0.0.1.example:1"]
    assert list(filter(cluster.is_private, private + others)) == private


def test_workers_of_an_open_cluster_use_their_own_password(server_shop, monkeypatch):
    from distributed import LocalCluster

    put(server_shop, (1, "a", "ann", 1))
    sent, task = [], cluster._Task.__init__
    monkeypatch.setattr(
        cluster._Task, "__init__", lambda *given: (task(*given), sent.append(pickle.dumps(given[0])))[0]
    )
    monkeypatch.setattr(cluster, "is_private", lambda address: False)  # a test has only loopback
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=1, processes=False, protocol="tcp", **options) as dask:
        mine = replace(job(server_shop), cluster=dask.scheduler_address)
        monkeypatch.delenv("GUI_IMPORTER_DB_PASSWORD", raising=False)
        assert ("own environment" in integrate(mine).stop_reason, flags(server_shop)) == (True, [0])
        monkeypatch.setenv("GUI_IMPORTER_DB_PASSWORD", mine.address.password)
        assert (integrate(mine).stop_reason, flags(server_shop)) == (None, [1])
    assert sent
    assert not any(mine.address.password.encode() in each for each in sent)
