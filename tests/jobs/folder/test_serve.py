import os
import signal
import subprocess
import time

import pytest

from gui_importer.jobs.callback import Callback
from gui_importer.jobs.folder import inbox, intake
from gui_importer.jobs.job_file import read_jobs
from gui_importer.runs import Journal
from tests.cli.running import PROGRAM, run, text_file
from tests.jobs.folder.inbox import Inbox, job_file
from tests.jobs.staging.tables import flags, prices, put

STAGED = "source = 'book_ti_t'\ntable = 'book_t'\nevery = '1s'"


def test_once_runs_every_job_though_one_is_broken_and_posts_the_results(sqlite_shop, tmp_path, listener):
    put(sqlite_shop, (1, "a", "ann", 1), (2, "b", "nobody", 2))
    told = f"\ncallback = '{listener.url}'"
    file = job_file(tmp_path, sqlite_shop, typo="evry = 5", gone=STAGED.replace("ti_t", "x") + told, good=STAGED + told)
    listener.statuses = [200, 503]

    result = run("serve", file, "--once")

    assert (result.status, flags(sqlite_shop)) == (3, [1, 2])
    assert "jobs.typo.evry" in result.err
    gone, good, retried = listener.posts
    assert (gone["state"], good) == ("refused", retried)
    assert [good[name] for name in ("job", "found", "handled", "failed")] == ["good", 2, 1, 1]
    assert good["seconds"] > 0
    assert run("serve", job_file(tmp_path, sqlite_shop, good=STAGED), "--once").status == 0
    with Journal() as journal:
        assert [each.id for each in journal.runs()] == [good["run"]]


def test_a_job_builds_a_roll_up_again(sqlite_db, tmp_path, listener):
    sqlite_db.execute("CREATE TABLE visit (day DATE, who INTEGER)")
    where = ("visits", "--db", sqlite_db.url)
    run("rollup", "build", *where, "--table", "visit", "--time", "day", "--distinct", "who", "--source-tz", "UTC")
    sqlite_db.execute("INSERT INTO visit VALUES ('2024-03-10', 1), ('2024-03-10', 2), ('2024-03-10', 2)")
    keys = f"rollup = 'visits'\nevery = '1h'\ncallback = '{listener.url}'"

    result = run("serve", job_file(tmp_path, sqlite_db, counts=keys), "--once")

    assert (result.status, "Built visits from 3 rows of visit." in result.err) == (0, True)
    assert [(post["state"], post["rollup"], post["found"]) for post in listener.posts] == [("finished", "visits", 3)]
    assert run("rollup", "show", *where, "--tz", "UTC", "--json").json == [{"period": "2024-03-10", "distinct": 2}]


@pytest.mark.parametrize("pattern", ["in/**", "in/**.csv"])
def test_two_stars_anywhere_in_a_pattern_find_files(sqlite_db, tmp_path, pattern):
    (tmp_path / "in").mkdir()
    path = text_file(tmp_path / "in/a.csv", "code")
    [job] = read_jobs(job_file(tmp_path, sqlite_db, a=f"files = '{pattern}'\ntable = 't'\nevery = 5")).jobs
    assert [each.arrival.path for each in inbox.arrivals("a", job.source, {}, lambda: True)] == [path]


@pytest.mark.parametrize(("statuses", "posts", "said"), [([500, None], 2, "Timeout"), ([302], 1, "302")])
def test_a_callback_gives_up_without_showing_its_url(listener, statuses, posts, said):
    listener.statuses = statuses
    problem = Callback(listener.url, timeout=1, retries=1).post({}, lambda: False)
    assert (len(listener.posts), said in problem, "s3cret" in problem) == (posts, True, False)


def test_the_service_keeps_running_until_sigterm(sqlite_shop, tmp_path):
    file = job_file(tmp_path, sqlite_shop, broken=STAGED.replace("ti_t", "x"), good=STAGED)
    with subprocess.Popen([*PROGRAM, "serve", file], stderr=subprocess.PIPE, text=True) as service:
        try:
            assert any("good: Nothing to do" in line for line in service.stderr)
            put(sqlite_shop, (1, "a", "ann", 1))
            assert any("1 handled" in line for line in service.stderr)
            service.send_signal(signal.SIGTERM)
            assert "Traceback" not in service.communicate(timeout=60)[1]
        finally:
            service.kill()
    assert (service.returncode, prices(sqlite_shop)) == (0, {"a": 1})


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("db", "'postgres:/ann:hunter2@host/shop'"),
        ("callback", "'https://ann:hunter2@example.invalid'"),
        ("every", "'0m'"),
        ("cron", "'61 * * * *'"),
        ("cron", "'* * * * *'"),
        ("timezone", "'Asia'"),
        ("workers", "true"),
        ("retry", "['1m', 'later']"),
        ("blank", "['keep']"),
        ("mode", "'upsert'"),
        ("pasword", "'hunter2'"),
    ],
)
def test_a_mistake_names_its_key_and_no_password(tmp_path, key, value):
    keys = {"db": "'sqlite:///shop.db'", "source": "'s'", "table": "'t'", "every": "5", key: value}
    lines = (f"{name} = {text}" for name, text in keys.items())
    result = run("serve", text_file(tmp_path / "jobs.toml", "version = 1", "[jobs.books]", *lines), "--once")
    assert (result.status, f"jobs.books.{key}:" in result.err, "hunter2" in result.err) == (2, True, False)


@pytest.mark.parametrize(("text", "said"), [("version = 2", "later version"), ("", "version = 1"), ("a b", "line 1")])
def test_the_file_has_a_version(tmp_path, text, said):
    assert said in run("serve", text_file(tmp_path / "jobs.toml", text)).err


def test_a_file_is_taken_once_and_its_report_put_beside_it(db, tmp_path, monkeypatch):
    sales = Inbox(tmp_path, db)
    text_file(sales.folder / "a.csv", "nothing,known", "1,2")
    first = text_file(sales.folder / "b.csv", "code,qty", "x,-", "y,many")
    text_file(sales.folder / "c.csv.part", "code,qty", "z,3")
    assert sales.tick() == [("refused", 0), ("finished", 1)]
    assert "No header matches" in (sales.folder / "a.csv.report.txt").read_text()
    assert (sales.folder / "b.csv.report.xlsx").exists()

    text_file(sales.folder / "a.csv", "code,qty", "w,2")
    os.utime(first, (1, 1))
    monkeypatch.setenv("GUI_IMPORTER_HOME", str(tmp_path / "another machine"))
    assert (sales.tick(), sales.tick()) == ([("finished", 1)], [])
    assert not (sales.folder / "a.csv.report.txt").exists()

    text_file(first, "code,qty", "x,-", "y,many", "v,1")
    assert sales.tick() == [("refused", 0)]  # it has grown, and its run is not in this machine's history
    assert sorted(db.rows("SELECT * FROM sale")) == [("w", 2), ("x", None)]


def test_a_file_that_is_still_being_written_waits(sqlite_db, tmp_path, monkeypatch):
    sales = Inbox(tmp_path, sqlite_db)
    path = text_file(sales.folder / "a.csv", "code,qty", "x,1")
    sleep = time.sleep
    with monkeypatch.context() as patch:
        patch.setattr(time, "sleep", lambda s: (text_file(path, "code,qty", "x,1", "y,2"), sleep(s)))
        assert sales.tick(settle=0.5) == []
    assert sales.tick(settle=0.1) == [("finished", 2)]


def test_a_file_that_another_machine_takes_meanwhile_is_left(sqlite_db, tmp_path, monkeypatch):
    sales = Inbox(tmp_path, sqlite_db)
    text_file(sales.folder / "a.csv", "code,qty", "x,1")
    start = intake.start

    def second_to_start(*arguments):
        with monkeypatch.context() as patch:
            patch.setattr(intake, "start", start)
            patch.setenv("GUI_IMPORTER_HOME", str(tmp_path / "another machine"))
            assert sales.tick() == [("finished", 1)]
        return start(*arguments)

    monkeypatch.setattr(intake, "start", second_to_start)
    assert (sales.tick(), sqlite_db.rows("SELECT * FROM sale")) == ([], [("x", 1)])
