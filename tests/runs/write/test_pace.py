"""Transactions start small, and grow or shrink by the time that their tries take."""

import itertools
import types

import pytest

from gui_importer import runs
from gui_importer.runs import Counts
from gui_importer.targets import Records
from gui_importer.targets.sqlite.records import SqliteRecords
from tests.runs.importing import ALL, ITEM, KEYLESS, numbered


class Commits(runs.Watcher):
    def __init__(self):
        self.done = []

    def on_commit(self, progress, listed):
        self.done.append(progress.done)

    @property
    def sizes(self):
        return [after - before for before, after in itertools.pairwise(self.done)]


@pytest.fixture
def clock(monkeypatch):
    """Time passes only as the test says."""
    clock = types.SimpleNamespace(now=1.0)
    clock.monotonic = lambda: clock.now
    for module in ("pace", "writer", "loop"):
        monkeypatch.setattr(f"gui_importer.runs.write.{module}.time", clock)
    return clock


def charge(monkeypatch, clock, owner, method, seconds):
    """Let each call take `seconds(rows)`."""
    real = getattr(owner, method)

    def timed(records, columns, rows, *others, **options):
        clock.now += seconds(len(rows))
        return real(records, columns, rows, *others, **options)

    monkeypatch.setattr(owner, method, timed)


def sizes_when_inserts_take(load, monkeypatch, clock, seconds, rows):
    load.db.execute(ITEM)
    charge(monkeypatch, clock, SqliteRecords, "insert", seconds)
    commits = Commits()
    assert load(numbered(rows), commits).counts == Counts(inserted=rows)
    assert len(load.db.rows(ALL)) == rows
    return commits.sizes


def test_a_clean_load_is_at_full_size_by_its_third_transaction(load_sqlite, monkeypatch, clock):
    sizes = sizes_when_inserts_take(load_sqlite, monkeypatch, clock, lambda rows: rows * 1e-5, 16_384)
    assert sizes == [32, 512, 7648, 8192]


def test_slow_rows_get_short_transactions_from_the_start(load_sqlite, monkeypatch, clock):
    first, *later = sizes_when_inserts_take(load_sqlite, monkeypatch, clock, lambda rows: rows * 0.05, 200)
    assert first == 32
    assert 5 <= max(later) <= 20


@pytest.mark.parametrize("overhead", [0.6, 3])
def test_a_cost_that_every_try_has_does_not_keep_them_small(load_sqlite, monkeypatch, clock, overhead):
    assert len(sizes_when_inserts_take(load_sqlite, monkeypatch, clock, lambda rows: overhead, 8192)) <= 6


def test_repeats_of_an_unindexed_key_end_a_transaction_in_time(db, load, monkeypatch, clock):
    """The repeats begin once the transactions have grown, and each costs a scan of the table."""
    db.execute(KEYLESS)
    charge(monkeypatch, clock, Records, "find", lambda rows: 0.05)
    times, commits = [], runs.Watcher()
    commits.on_commit = lambda progress, listed: times.append(clock.now)
    run = load([*numbered(600), *(f"same,{n}" for n in range(100))], commits, mode="upsert", key=("code",))
    assert (run.counts.inserted, run.counts.updated) == (601, 99)
    assert db.rows(ALL)[599:] == [("c00599", 599), ("same", 99)]
    assert max(after - before for before, after in itertools.pairwise(times)) < 1.6
    with runs.Journal() as journal:
        assert sum(made.count for made in journal.tries(run.id) if made.ok) == 700
