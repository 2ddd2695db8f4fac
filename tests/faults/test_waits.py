"""Every wait for a database is shown, can be stopped, and has an end; slow work is left to finish."""

import signal
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from gui_importer import rollup, runs
from gui_importer.errors import Cancelled, Refused
from gui_importer.jobs import Integration, integrate
from gui_importer.runs import Counts, State
from gui_importer.targets import Address
from tests.proxy import Proxy
from tests.runs.conftest import limited_user  # noqa: F401
from tests.runs.importing import ALL, ITEM, Waits, numbered

FOR_EVER = 600


@pytest.fixture(autouse=True)
def _short(monkeypatch):
    for name, seconds in {"SLOW": 0.2, "LOCKED": 0.3, "SILENT": 1.5, "_CANCEL": 1}.items():
        monkeypatch.setattr(f"gui_importer.targets.watchdog.{name}_SECONDS", seconds)


@pytest.fixture(params=["mysql", "postgresql"])
def served(request):
    return request.getfixturevalue(f"load_{request.param}")


class StopsWhenTold(Waits, rollup.Follower):
    def __init__(self, word):
        super().__init__()
        self.word = word

    def should_stop(self):
        return any(self.word in message for message in self.messages)


def slow_down(db, seconds):
    """Make the row with v = 1 take so long. SQLite has no sleep, so it counts for ever."""
    body = {
        "mysql": f"FOR EACH ROW SET NEW.v = NEW.v + SLEEP({seconds} * (NEW.v = 1))",
        "postgresql": "FOR EACH ROW EXECUTE FUNCTION slow()",
        "sqlite": "WHEN NEW.v = 1 BEGIN SELECT count(*) FROM"
        " (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n); END",
    }
    if db.family == "postgresql":
        sleep = f"BEGIN PERFORM pg_sleep({seconds} * (NEW.v = 1)::int); RETURN NEW; END"
        db.execute(f"CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS '{sleep}'")
    db.execute(f"CREATE TRIGGER slow BEFORE INSERT ON item {body[db.family]}")


def at(word, action):
    """For the proxy: act at the first request that holds `word`."""
    todo = [action]
    return lambda link, data: todo.pop()(link) if todo and word in data else None


@contextmanager
def locked(db, table):
    with closing(db.connect()) as other:
        other.cursor().execute(f"LOCK TABLES {table} WRITE" if db.family == "mysql" else f"BEGIN; LOCK {table}")
        yield


@pytest.mark.parametrize("word", [b"c00050", b"COMMIT"])
def test_a_connection_that_falls_silent_is_replaced(served, word):
    served.db.execute(ITEM)
    with Proxy(served.db) as proxy:
        prepared, watcher = runs.prepare(served.request(numbered(60), url=proxy.url)), Waits()
        watcher.on_try = lambda made: setattr(proxy, "on_request", proxy.on_request or silence)
        silence = at(word, lambda link: setattr(link, "silent", True))
        proxy.on_request = silence if word != b"COMMIT" else None
        assert runs.start(prepared, watcher).counts == Counts(inserted=60)
    assert len(served.db.rows(ALL)) == 60
    assert "has not answered yet" in "".join(watcher.messages)
    assert "no answer came" in "".join(watcher.messages)


def test_stop_works_while_the_whole_network_is_silent(served, monkeypatch):
    monkeypatch.setattr("gui_importer.targets.watchdog.SILENT_SECONDS", FOR_EVER)
    served.db.execute(ITEM)
    with Proxy(served.db) as proxy:
        proxy.on_request = at(b"c00001", lambda link: setattr(proxy, "silent", True))
        prepared, watcher = runs.prepare(served.request(numbered(3), url=proxy.url)), StopsWhenTold("answered")
        watcher.should_stop = lambda: proxy.silent and bool(watcher.messages)
        run = runs.start(prepared, watcher)
        assert (run.state, run.stop_reason) == (State.INTERRUPTED, "Stopped on request.")
        with pytest.raises(Cancelled):  # now while connecting
            served.resume(run, watcher=StopsWhenTold("answered"))
        proxy.silent = False
        assert served.resume(run).counts == Counts(inserted=3)
    assert len(served.db.rows(ALL)) == 3


def test_a_silent_network_refuses_work_that_has_not_begun(served):
    served.db.execute(ITEM)
    with Proxy(served.db) as proxy, pytest.raises(Refused, match="no answer came"):
        proxy.on_request = at(b"item", lambda link: setattr(proxy, "silent", True))
        runs.prepare(served.request(numbered(3), url=proxy.url))


def test_a_slow_statement_is_shown_and_left_to_finish(served):
    served.db.execute(ITEM)
    slow_down(served.db, 2.5)
    watcher = Waits()
    assert served(numbered(2), watcher).counts == Counts(inserted=2)
    assert "still at work" in "".join(watcher.messages)
    assert "trying again" not in "".join(watcher.messages)


def test_a_slow_statement_finishes_for_a_user_with_one_connection(served, limited_user):  # noqa: F811
    db = served.db
    db.execute(ITEM.replace("id {serial}, ", ""))
    slow_down(db, 2.5)
    prepared = runs.prepare(served.request(numbered(2), url=limited_user(db, "ALL ON item")))
    db.execute(
        f"ALTER USER u_{db.name} WITH {'MAX_USER_CONNECTIONS' if db.family == 'mysql' else 'CONNECTION LIMIT'} 1"
    )
    watcher = Waits()
    assert runs.start(prepared, watcher).counts == Counts(inserted=2)
    assert "trying again" not in "".join(watcher.messages)


def test_stop_ends_a_long_statement_in_the_database_too(db, load):
    db.execute(ITEM)
    slow_down(db, FOR_EVER)
    run = load(numbered(3), StopsWhenTold("at work"))
    assert (run.state, run.counts, run.stop_reason) == (State.INTERRUPTED, Counts(), "Stopped on request.")
    db.execute("DROP TRIGGER slow" + " ON item" * (db.family == "postgresql"))  # it would wait for the statement
    assert load.resume(run).counts == Counts(inserted=3)
    assert len(db.rows(ALL)) == 3


def test_stop_ends_a_long_statement_of_a_job(db):
    db.execute(ITEM, "CREATE TABLE staged (id {serial}, code VARCHAR(9), v INT, handle_flag INT NOT NULL DEFAULT 0)")
    db.execute("INSERT INTO staged (code, v) VALUES ('a', 1)")
    slow_down(db, FOR_EVER)
    run = integrate(Integration(Address.parse(db.url), "staged", "item", ("code",)), StopsWhenTold("at work"))
    assert (run.state, run.stop_reason) == (State.INTERRUPTED, "Stopped on request.")
    assert (db.rows(ALL), db.rows("SELECT handle_flag FROM staged")) == ([], [(0,)])


def test_ctrl_c_ends_a_long_sqlite_statement(load_sqlite):
    db = load_sqlite.db
    db.execute(ITEM)
    slow_down(db, FOR_EVER)
    command = ["-m", "gui_importer", "import", load_sqlite.request(numbered(3)).file, "--db", db.url, "--table", "item"]
    with subprocess.Popen([sys.executable, *command], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert "still at work" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 3
        finally:
            process.kill()
    assert db.rows(ALL) == []


def test_a_lock_on_a_table_that_refers_to_ours_holds_up_only_the_undo(load_postgresql):
    load, db = load_postgresql, load_postgresql.db
    db.execute(ITEM, "CREATE TABLE child (item INT REFERENCES item)")
    with locked(db, "child"):
        run = load(numbered(3))
        assert (run.counts, run.no_undo) == (Counts(inserted=3), None)
        assert load.undo(run, watcher=StopsWhenTold("lock")).stop_reason == "Stopped on request."
    assert load.undo(run).removed == 3


def test_a_lock_outside_any_transaction_has_an_end(served):
    served.db.execute(ITEM.replace("NOT NULL UNIQUE", ""))
    served(numbered(1))
    with locked(served.db, "item"):
        with pytest.raises(Refused, match="lock"):
            runs.prepare(served.request(None))
        with pytest.raises(Cancelled):
            runs.prepare(served.request(None), StopsWhenTold("lock"))


def test_stop_works_while_a_roll_up_waits(served):
    served.db.execute("CREATE TABLE visit (at {datetime}, who INT)")
    definition = rollup.Definition("visit", "at", "who", source_tz="UTC")
    with Proxy(served.db) as proxy, pytest.raises(Cancelled):
        proxy.on_request = at(b"visit", lambda link: setattr(proxy, "silent", True))
        rollup.build(Address.parse(proxy.url), "visits", definition, StopsWhenTold("answered"))
