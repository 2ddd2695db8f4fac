"""Tables that alter what they get: a run says what is there, and its undo touches nothing else."""

import datetime as dt
from decimal import Decimal

import pytest

from gui_importer import runs
from gui_importer.runs import Counts, State
from gui_importer.runs.write.session import Session
from gui_importer.targets.mysql.records import MysqlRecords
from tests.runs.importing import (
    ALL,
    ITEM,
    KEYLESS,
    Importer,
    corrected,
    failures,
    numbered,
    postgresql_trigger,
    trigger,
)

NUMBERED = "CREATE TABLE item (code INTEGER PRIMARY KEY, v VARCHAR(20))"


def stored_instead(run):
    return {
        number: [(each.column, each.before, each.after) for each in row.corrections if each.kind == "trigger"]
        for number, row in corrected(run).items()
        if any(each.kind == "trigger" for each in row.corrections)
    }


@pytest.fixture
def without_returning(monkeypatch):
    """MariaDB is then asked only what MySQL can answer."""
    begin = MysqlRecords.__init__

    def limited(self, *arguments):
        begin(self, *arguments)
        self._has_returning = False

    monkeypatch.setattr(MysqlRecords, "__init__", limited)


@pytest.mark.parametrize("shift", [1, 100])
def test_undo_spares_the_records_that_have_the_files_keys(db, load, shift):
    db.execute(NUMBERED, "INSERT INTO item VALUES (1, 'old'), (3, 'old')")
    if db.family == "mysql":
        db.execute(
            f"CREATE PROCEDURE shifted(INOUT n INTEGER) SET n = n + {shift}",
            "CREATE TRIGGER t BEFORE INSERT ON item FOR EACH ROW CALL shifted(NEW.code)",
        )
    elif db.family == "postgresql":
        db.execute(*trigger(db, "INSERT", "v", "NEW.v", f"SELECT NEW.v, NEW.code + {shift} INTO NEW.v, NEW.code;"))
    else:
        db.execute(*trigger(db, "INSERT", "code", f"NEW.code + {shift}"))
    # SQLite checks a key before any trigger can change it.
    keys = (4, 6) if db.family == "sqlite" else (1, 3)
    run = load(["code,v", *(f"{key},new" for key in keys)])
    assert set(db.rows(ALL)) == {(1, "old"), (3, "old"), *((key + shift, "new") for key in keys)}
    assert list(stored_instead(run)) == [2, 3]
    assert (load.undo(run).left, db.rows(ALL)) == ((), [(1, "old"), (3, "old")])


@pytest.mark.usefixtures("without_returning")
@pytest.mark.parametrize("key", ["INTEGER PRIMARY KEY", "INTEGER AUTO_INCREMENT PRIMARY KEY"])
def test_a_key_that_the_database_cannot_report_counts_only_if_it_was_absent(load_mysql, key):
    db = load_mysql.db
    db.execute(f"CREATE TABLE item (code {key}, v VARCHAR(9))", "INSERT INTO item VALUES (1, 'a'), (9, 'old')")
    db.execute(*trigger(db, "INSERT", "code", "IF(NEW.code < 5, NEW.code + 1, NEW.code)"))
    run = load_mysql(["code,v", "1,a", "2,b", "3,c", "7,d"])
    assert list(stored_instead(run)) == [2, 3, 4]
    assert [number for number, _ in load_mysql.undo(run).left] == [2, 3, 4]
    assert db.rows(ALL) == [(1, "a"), (2, "a"), (3, "b"), (4, "c"), (9, "old")]


@pytest.mark.parametrize("returning", [True, False])
def test_a_user_who_may_not_see_triggers_reads_back(load_mysql, limited_user, request, returning):
    db = load_mysql.db
    if not returning:
        request.getfixturevalue("without_returning")
    db.execute(
        ITEM, "INSERT INTO item (code, v) VALUES ('a', 1)", *trigger(db, "INSERT", "code", "CONCAT(NEW.code, '!')")
    )
    url = limited_user(db, f"SELECT, INSERT, UPDATE, DELETE ON {db.name}.*")
    request = load_mysql.request(["code,v", "a,1", "b,2"], url=url)
    assert runs.prepare(request).table.may_hide_triggers
    run = runs.start(runs.prepare(request))
    assert stored_instead(run) == {2: [("code", "a", "a!")], 3: [("code", "b", "b!")]}
    runs.undo(run.id, password=request.address.password)
    assert db.rows(ALL) == [("a", 1)]


@pytest.mark.parametrize("table", [ITEM, KEYLESS])
@pytest.mark.parametrize("dry_run", [False, True])
def test_what_a_trigger_alters_is_listed_with_what_was_stored(db, load, table, dry_run):
    db.execute(table, *trigger(db, "INSERT", "v", "CASE WHEN NEW.v % 300 = 7 THEN 0 ELSE NEW.v END"))
    run = load(numbered(700, bad=[20]), dry_run=dry_run)
    assert stored_instead(run) == {n + 2: [("v", str(n), "0")] for n in (7, 307, 607)}
    assert run.counts == Counts(inserted=699, failed=1, corrected=3)
    assert db.rows("SELECT count(*) FROM item WHERE v = 0") == [(0 if dry_run else 4,)]


@pytest.mark.parametrize("table", [ITEM, KEYLESS])
def test_a_trigger_that_runs_after_the_insert_is_seen(load_postgresql, table):
    load_postgresql.db.execute(
        table,
        """CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        UPDATE item SET code = upper(code) WHERE v = NEW.v; DELETE FROM item WHERE v = 13; RETURN NULL; END $$""",
        "CREATE TRIGGER t AFTER INSERT ON item FOR EACH ROW EXECUTE FUNCTION f()",
    )
    run = load_postgresql(["code,v", "a,1", "B,13", "C,2"])
    assert (stored_instead(run), list(failures(run))) == ({2: [("code", "a", "A")]}, [3])
    assert load_postgresql.db.rows(ALL) == [("A", 1), ("C", 2)]


def test_a_record_that_a_trigger_removes_at_once_is_not_called_inserted(load_sqlite):
    db = load_sqlite.db
    db.execute(KEYLESS, "CREATE TRIGGER t AFTER INSERT ON item BEGIN DELETE FROM item WHERE v = 13; END")
    assert list(failures(load_sqlite(numbered(20)))) == [15]
    assert len(db.rows(ALL)) == 19


def test_an_update_that_a_trigger_alters_is_listed_and_undone(db, load):
    db.execute(ITEM, "INSERT INTO item (code, v) VALUES ('A', 1), ('B', 1)")
    db.execute(*trigger(db, "UPDATE", "v", "CASE WHEN NEW.v > 99 THEN 99 ELSE NEW.v END"))
    run = load(["code,v", "A,500", "B,5"], mode="upsert")
    assert (stored_instead(run), db.rows(ALL)) == ({2: [("v", "500", "99")]}, [("A", 99), ("B", 5)])
    assert (load.undo(run).restored, db.rows(ALL)) == (2, [("A", 1), ("B", 1)])


@pytest.mark.parametrize("family", ["mysql", "postgresql"])
def test_without_the_right_to_read_the_summary_says_what_was_not_verified(request, family, limited_user):
    load = request.getfixturevalue(f"load_{family}")
    load.db.execute(KEYLESS, *trigger(load.db, "INSERT", "v", "0"))
    run = load(["code,v", "A,1"], url=limited_user(load.db, "INSERT ON item"))
    assert [note for note in run.notes if note.startswith("Not verified") and "code, v" in note]
    assert load.db.rows(ALL) == [("A", 0)]


@pytest.mark.parametrize(
    ("family", "column", "kept", "altered"),
    [
        ("postgresql", "INTERVAL DAY", ["2 days", "1 week"], ["1 day 3 hours"]),
        ("postgresql", "INTERVAL(0)", ["1 day 2 seconds", "P1Y"], ["1 day 0.5 seconds"]),
        ("postgresql", "NUMERIC(5, 2)[]", ["{1.5}", "{1,  2.00}"], ["{1.005}"]),
        ("postgresql", "VARCHAR(2)[]", ["{ab}"], ["{abc}"]),
        ("postgresql", "INT4RANGE", ["[1,3]"], []),
        ("postgresql", "DATE[]", ["{2024-1-5}", '{"2024-01-01 00:00:00"}'], ['{"2024-01-01 10:30"}', "{01/02/2024}"]),
        ("postgresql", "REAL[]", ["{0.50, 1e3}"], ["{16777217}"]),
        ("postgresql", "TSRANGE", ["[2024-01-01 10:00,2024-01-02)"], ["[2024-01-01 10:00+08,2024-01-02)"]),
        ("postgresql", "amount", ["(1.2,CNY)"], ["(1.239,CNY)"]),
        ("postgresql", "JSONB", ['{"b": 1.10, "a": 1e2}'], []),
        ("postgresql", "TIMETZ", ["10:00:00+08:00", "10:00"], []),
        ("postgresql", "CHAR(5)", ["ab"], []),
        ("mysql", "INET6", ["0:0::1", "ABCD::0001"], []),
        ("mysql", "VARCHAR(9) CHARACTER SET sjis", ["abc", "あ"], ["‾"]),
        ("mysql", "CHAR(5)", ["ab"], []),
        ("sqlite", "JSON", ["1", "1.5", "0.0000001", '{"a": 1}'], []),
        ("sqlite", "STRING", ["12", "a"], []),
    ],
)
def test_another_spelling_is_no_alteration_and_no_update(request, family, column, kept, altered):
    load = request.getfixturevalue(f"load_{family}")
    load.db.execute(*["CREATE TYPE amount AS (n NUMERIC(5, 2), c TEXT)"] * (column == "amount"))
    load.db.execute(f"CREATE TABLE item (code INT PRIMARY KEY, v {column})")
    run = load([["code", "v"], *enumerate([*altered, *kept])])
    assert list(failures(run)) == [index + 2 for index in range(len(altered))]
    assert [code for code, *_ in load.db.rows("SELECT code FROM item ORDER BY 1")] == list(
        range(len(altered), len(altered) + len(kept))
    )
    assert load(None, mode="upsert").counts == Counts(unchanged=len(kept), failed=len(altered))


@pytest.mark.parametrize("family", ["mysql", "postgresql"])
def test_an_export_of_padded_text_changes_nothing(request, family):
    load = request.getfixturevalue(f"load_{family}")
    load.db.execute("CREATE TABLE item (code CHAR(4) PRIMARY KEY, v CHAR(5))", "INSERT INTO item VALUES ('a', 'ab')")
    assert load(["code,v", "a   ,ab   "], mode="upsert", exact=True).counts == Counts(unchanged=1)


def test_postgresqls_own_values_go_back_in(load_postgresql):
    db = load_postgresql.db
    db.execute("CREATE TABLE item (d DATE, n NUMERIC(5, 1), f REAL, t TIME, z TIMETZ, s TIMESTAMP, i TIMESTAMPTZ)")
    lines = [
        "infinity,NaN,-Infinity,24:00:00,24:00:00+08,-infinity,infinity",
        "0044-03-15 BC,1.5,NaN,01:00:00,01:00:00+00,10000-01-01 00:00:00,-infinity",
    ]
    assert len(failures(load_postgresql(["d,n,f,t,z,s,i", *lines]))) == 2
    assert load_postgresql(None, exact=True).counts == Counts(inserted=2)
    assert [
        line for (line,) in db.rows("SELECT concat_ws(',', d, n, f, t, z, s, i) FROM item ORDER BY d DESC")
    ] == lines


def test_money_is_a_number_in_any_locale(own_servers, tmp_path):
    for locale, fits, fails in [("de_DE", "12.50", "0.125"), ("ja_JP", "12", "12.50")]:
        db = own_servers("postgresql").create_database()
        db.execute(f"ALTER DATABASE {db.name} SET lc_monetary = '{db.server.locale(locale)}'")
        db.execute("CREATE TABLE item (code INT PRIMARY KEY, v MONEY, w MONEY[])")
        db.execute("INSERT INTO item VALUES (1, 3.25::money)")
        before = db.rows(amounts := "SELECT code, v::numeric, w::numeric[] FROM item ORDER BY 1")
        load = Importer(db, tmp_path)
        lines = [f"1,{fits},", f"2,{fits},{{{fits}}}", f"3,{fits},", f"4,{fails},", f"5,,{{{fails}}}"]
        run = load(["code,v,w", *lines], mode="upsert", exact=False)
        assert list(failures(run)) == [5, 6]
        amount = Decimal(fits)
        assert db.rows(amounts) == [(1, amount, None), (2, amount, [amount]), (3, amount, None)]
        load.undo(run)
        assert db.rows(amounts) == before


def test_undo_restores_what_text_cannot_carry(own_servers, tmp_path):
    db = own_servers("mysql").create_database()
    db.execute(
        "CREATE TABLE item (code INT PRIMARY KEY, a TIMESTAMP NULL, b TIMESTAMP NULL, v VARCHAR(9) CHARSET cp1250)",
        "SET time_zone = '+00:00'",
        "INSERT INTO item VALUES (1, '2024-10-27 01:30', '2024-07-01', X'418142'), (2, '2024-10-27 00:30', NULL, 'é')",
    )
    before = db.rows(exactly := "SELECT UNIX_TIMESTAMP(a), UNIX_TIMESTAMP(b), HEX(v) FROM item ORDER BY code")
    load = Importer(db, tmp_path)
    run = load(["code,a,b,v", "1,2020-01-01,2020-01-01,x", "2,2020-01-01,2020-01-01,x"], mode="update")
    assert db.rows("SELECT a, v FROM item") == [(dt.datetime(2020, 1, 1), "x")] * 2
    assert (load.undo(run).restored, db.rows(exactly)) == (2, before)


@pytest.mark.parametrize("family", ["mysql", "postgresql"])
def test_a_column_that_is_narrowed_during_the_run_stops_it(request, family):
    load = request.getfixturevalue(f"load_{family}")
    load.db.execute("CREATE TABLE item (code INT PRIMARY KEY, v DECIMAL(9, 2))")
    narrowing = [
        "ALTER TABLE item MODIFY v DECIMAL(9, 1)"
        if family == "mysql"
        else "ALTER TABLE item ALTER v TYPE DECIMAL(9, 1)"
    ]

    class Narrow(runs.Watcher):
        def on_commit(self, progress, listed):
            while progress.done and narrowing:
                load.db.execute(narrowing.pop())
                self.before = progress.done

    run = load(["code,v", *(f"{n},1.25" for n in range(9000))], watcher := Narrow())
    assert (run.state, load.db.rows("SELECT count(*) FROM item")) == (State.INTERRUPTED, [(watcher.before,)])
    assert "altered meanwhile: v" in run.stop_reason
    assert load.resume(run, anyway=True).counts == Counts(inserted=watcher.before, failed=9000 - watcher.before)


def test_a_trigger_that_is_added_between_survey_and_start_is_reckoned_with(db, load):
    db.execute(ITEM)
    prepared = runs.prepare(load.request(["code,v", "A,1"]))
    db.execute(*trigger(db, "INSERT", "v", "5"))
    assert stored_instead(runs.start(prepared)) == {2: [("v", "1", "5")]}


@pytest.mark.parametrize("family", ["mysql", "postgresql"])
@pytest.mark.parametrize("mode", ["skip-existing", "upsert"])
def test_a_key_that_another_writer_has_just_added_is_no_failure(request, family, mode, monkeypatch):
    load = request.getfixturevalue(f"load_{family}")
    load.db.execute(ITEM)
    adding = ["INSERT INTO item (code, v) VALUES ('A', 7)"]
    begin = Session.begin

    def begin_and_be_overtaken(self):
        begin(self)
        while adding:
            load.db.execute(adding.pop())

    monkeypatch.setattr(Session, "begin", begin_and_be_overtaken)
    assert failures(load(["code,v", "A,1", "B,2"], mode=mode)) == {}
    assert load.db.rows(ALL) == [("A", 7 if mode == "skip-existing" else 1), ("B", 2)]


@pytest.mark.parametrize("family", ["sqlite", "postgresql"])
def test_a_trigger_that_replaces_older_records_fails_no_row(request, family):
    load = request.getfixturevalue(f"load_{family}")
    load.db.execute("CREATE TABLE item (id {serial}, code TEXT, v INT)", "INSERT INTO item (code, v) VALUES ('x', 0)")
    deleting = "DELETE FROM item WHERE code = NEW.code;"
    if family == "sqlite":
        load.db.execute(f"CREATE TRIGGER t BEFORE INSERT ON item BEGIN {deleting} END")
    else:
        load.db.execute(*postgresql_trigger("BEFORE INSERT", f"{deleting} RETURN NEW;"))
    assert load(["code,v", "x,1", "a,1", "a,2", "y,1"]).counts == Counts(inserted=4)
    assert load.db.rows(ALL) == [("a", 2), ("x", 1), ("y", 1)]


def test_a_trigger_that_moves_other_records_onto_a_rows_key(load_postgresql):
    db = load_postgresql.db
    db.execute(NUMBERED.replace("KEY", "KEY DEFERRABLE"), "INSERT INTO item VALUES (1, 'old'), (2, 'old')")
    db.execute(
        *postgresql_trigger("BEFORE INSERT", "UPDATE item SET code = code + 1 WHERE code >= NEW.code; RETURN NEW;")
    )
    load_postgresql.undo(load_postgresql(["code,v", "3,new", "1,new"]))
    assert db.rows(ALL) == [(2, "old"), (3, "old")]


def test_tables_that_inherit_bring_their_own_triggers_and_keys(load_postgresql):
    load, db = load_postgresql, load_postgresql.db
    db.execute(NUMBERED, "CREATE TABLE heir () INHERITS (item)", "INSERT INTO heir VALUES (1, 'old')")
    run = load(["code,v", "1,new"])
    db.execute("DELETE FROM ONLY item")
    assert (load.undo(run).removed, db.rows(ALL)) == (0, [(1, "old")])
    db.execute(*postgresql_trigger("BEFORE UPDATE", "NEW.v := upper(NEW.v); RETURN NEW;", "heir"))
    assert stored_instead(load(None, mode="update")) == {2: [("v", "new", "NEW")]}


def test_a_virtual_table_is_read_back(load_sqlite):
    load_sqlite.db.execute("CREATE VIRTUAL TABLE item USING rtree(id, code, v)")
    assert list(failures(load_sqlite(["id,code,v", "1,116.397128,200", "2,0.5,1"], mode="upsert", key=("id",)))) == [2]
    assert load_sqlite.db.rows(ALL) == [(0.5, 1)]


@pytest.mark.parametrize("with_trigger", [False, True])
def test_a_long_number_in_json_is_kept_or_fails_its_row(db, load, with_trigger):
    db.execute("CREATE TABLE item (code INT PRIMARY KEY, v JSON)")
    db.execute(*trigger(db, "INSERT", "code", "NEW.code") if with_trigger else ())
    long = "0.12345678901234567890123"
    run = load(["code,v", "1,[1.50]", f"2,[{long}]"])
    stored = dict(db.rows("SELECT code, CAST(v AS CHAR(40)) FROM item"))
    rounds = db.family == "mysql" and "MariaDB" not in db.server.version
    assert (list(failures(run)), stored_instead(run)) == ([3] * rounds, {})
    assert 1 in stored
    assert (2 not in stored) if rounds else (long in stored[2])
