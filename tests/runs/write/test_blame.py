"""An error whose code says nothing is a row's if it follows that row while others go in, and else stops the run."""

import pytest

from gui_importer.jobs import Integration, integrate
from gui_importer.mapping import ColumnOptions, Lookup
from gui_importer.runs import Counts, State
from gui_importer.targets import Address
from gui_importer.targets.sqlite.database import SqliteDatabase
from tests.runs.importing import failures

# For each family: a rule whose function raises an error that no list holds, a value that passes, and one that does not.
RULES = {
    "sqlite": ("v IS date(v)", "2024-01-01", "now"),
    "mysql": ("JSON_LENGTH(v) < 5", "[1]", "[1"),
    "postgresql": ("numnode(v::tsquery) < 5", "cat", "cat dog"),
}


def ruled(db, required=""):
    rule, good, bad = RULES[db.family]
    db.execute(f"CREATE TABLE item (code VARCHAR(9) PRIMARY KEY, v VARCHAR(20) {required}, CHECK ({rule}))")
    return {"+": good, "-": bad}


def lines(pattern, values):
    return ["code,v", *(f"c{index:03},{values[mark]}" for index, mark in enumerate(pattern))]


def places(pattern, mark):
    return [index for index, each in enumerate(pattern) if each == mark]


def assert_only_the_bad_failed(db, run, pattern):
    assert (run.state, list(failures(run))) == (State.FINISHED, [index + 2 for index in places(pattern, "-")])
    assert db.rows("SELECT code FROM item ORDER BY 1") == [(f"c{index:03}",) for index in places(pattern, "+")]


@pytest.mark.parametrize("pattern", ["-++--+-", "-", "-" * 40 + "+"], ids=["mixed", "only", "stretch"])
@pytest.mark.parametrize("required", ["", "NOT NULL"])
def test_a_check_whose_function_raises_fails_its_rows(db, load, pattern, required):
    assert_only_the_bad_failed(db, load(lines(pattern, ruled(db, required))), pattern)


def test_in_an_update_and_in_a_reimport(db, load):
    values = ruled(db, "NOT NULL")
    load(lines("++", values))
    run = load(lines("---", values), mode="upsert")
    assert (run.state, run.counts) == (State.FINISHED, Counts(failed=3))
    run = load.reimport(run, {4: ["c002", values["+"]]})
    assert (run.state, list(failures(run))) == (State.FINISHED, [2, 3])
    assert db.rows("SELECT v FROM item") == [(values["+"],)] * 3


def test_in_a_job(db):
    values = ruled(db)
    db.execute("CREATE TABLE staged (id {serial}, code VARCHAR(9), v VARCHAR(20), handle_flag INT NOT NULL DEFAULT 0)")
    db.execute(*(f"INSERT INTO staged (code, v) VALUES ('c{n}', '{values[mark]}')" for n, mark in enumerate("-+-")))
    integrate(Integration(Address.parse(db.url), "staged", "item", ("code",)))
    assert db.rows("SELECT handle_flag FROM staged ORDER BY id") == [(2,), (1,), (2,)]
    assert db.rows("SELECT code FROM item") == [("c1",)]


def test_a_name_that_its_type_cannot_read_is_in_no_record(load_postgresql):
    load = load_postgresql
    load.db.execute("CREATE TABLE host (id INT PRIMARY KEY, ip INET)", "INSERT INTO host VALUES (7, '10.0.0.1')")
    load.db.execute("CREATE TABLE item (host INT REFERENCES host)")
    run = load(["host", "nowhere", "10.0.0.1"], columns={"host": ColumnOptions(lookup=Lookup("host", "ip"))})
    assert (list(failures(run)), load.db.rows("SELECT * FROM item")) == ([2], [(7,)])


def test_in_a_table_without_transactions(load_mysql):
    values = ruled(load_mysql.db)
    load_mysql.db.execute("ALTER TABLE item ENGINE MyISAM")
    assert_only_the_bad_failed(load_mysql.db, load_mysql(lines("-++-+-", values)), "-++-+-")


@pytest.mark.parametrize("pattern", ["-+--+-", "-"])
@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [("hstore", "a=>1", "a=>"), ("ltree", "a.b", "a..b"), ("jsonpath", "$.a", "$.["), ("tsquery", "a", "a b")],
)
def test_a_value_that_its_type_cannot_read_fails_its_row(load_postgresql, kind, good, bad, pattern):
    db = load_postgresql.db
    db.execute(*[f"CREATE EXTENSION {kind}"] * (kind in ("hstore", "ltree")))
    db.execute(f"CREATE TABLE item (code TEXT PRIMARY KEY, v {kind} NOT NULL)")
    assert_only_the_bad_failed(db, load_postgresql(lines(pattern, {"+": good, "-": bad})), pattern)


def break_trigger(db, event, condition):
    """A trigger that writes to a table that is not there."""
    write = "INSERT INTO gone VALUES (1);"
    if db.family == "postgresql":
        body = f"BEGIN IF {condition} THEN {write} END IF; RETURN NEW; END"
        db.execute(f"CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ {body} $$")
    action = {
        "sqlite": f"WHEN {condition} BEGIN {write} END",
        "mysql": f"IF {condition} THEN {write} END IF",
        "postgresql": "EXECUTE FUNCTION f()",
    }
    db.execute(f"CREATE TRIGGER t AFTER {event} ON item FOR EACH ROW {action[db.family]}")


@pytest.mark.parametrize("event", ["INSERT", "UPDATE"])
def test_a_trigger_that_is_broken_for_every_row_stops_the_run(db, load, event):
    db.execute("CREATE TABLE item (code VARCHAR(9) PRIMARY KEY, v INT)", "INSERT INTO item VALUES ('old', 1)")
    break_trigger(db, event, "NEW.v IS NOT NULL")
    rows = ["old,2", "new,3"] if event == "UPDATE" else ["new,3", "old,2"]  # the other row would go in
    run = load(["code,v", *rows], mode="upsert")
    assert (run.state, run.counts) == (State.INTERRUPTED, Counts())
    assert "gone" in run.stop_reason
    assert db.rows("SELECT * FROM item") == [("old", 1)]


@pytest.mark.parametrize("family", ["mysql", "postgresql"])
def test_a_trigger_that_is_broken_for_some_rows_fails_those(request, family):
    load = request.getfixturevalue(f"load_{family}")
    load.db.execute("CREATE TABLE item (code VARCHAR(9) PRIMARY KEY, v INT)")
    break_trigger(load.db, "INSERT", "NEW.v = 7")
    assert_only_the_bad_failed(load.db, load(lines("-+--", {"+": 1, "-": 7})), "-+--")


def test_a_full_disk_fails_no_row_though_a_small_one_would_fit(load_sqlite, monkeypatch):
    begin = SqliteDatabase.begin
    monkeypatch.setattr(SqliteDatabase, "begin", lambda self: (self.execute("PRAGMA max_page_count = 4"), begin(self)))
    load_sqlite.db.execute("CREATE TABLE item (code TEXT, v TEXT)")
    run = load_sqlite(["code,v", f"large,{'x' * 50_000}", "small,x"])
    assert (run.state, run.counts.failed) == (State.INTERRUPTED, 0)
    assert "full" in run.stop_reason


@pytest.mark.parametrize(("kind", "good"), [("inet", "10.0.0.1"), ("int[]", "{1}")])
def test_bad_values_that_only_the_server_can_check_lose_no_chunk(load_postgresql, kind, good):
    load, bad = load_postgresql, range(8200, 17_000, 4000)
    load.db.execute(f"CREATE TABLE item (code INT PRIMARY KEY, v {kind})")
    run = load(["code,v", *(f"{n},{'x' if n in bad else good}" for n in range(17_000))])
    assert (run.counts, list(failures(run))) == (Counts(inserted=16_997, failed=3), [n + 2 for n in bad])
    assert load.db.rows("SELECT count(v) FROM item") == [(16_997,)]
