import datetime as dt

import pytest

from gui_importer import runs
from gui_importer.errors import Refused
from gui_importer.runs import State
from gui_importer.runs.journal.retention import prune
from tests.runs.importing import ALL, ITEM, KEYLESS, numbered

CHILD = "CREATE TABLE child (item INTEGER, FOREIGN KEY (item) REFERENCES item (id) ON DELETE CASCADE)"


def test_changed_and_referred_records_are_left_alone(db, load):
    db.execute(
        ITEM, "ALTER TABLE item ADD note VARCHAR(9)", CHILD, "INSERT INTO item (code, v) VALUES ('A', 1), ('B', 1)"
    )
    run = load(["code,v", "A,2", "B,2", "C,2", "D,2", "E,2", "F,2"], mode="upsert")
    db.execute(
        "UPDATE item SET note = 'mine' WHERE code IN ('B', 'C')",
        "UPDATE item SET code = 'd' WHERE code = 'D'",
        "INSERT INTO child SELECT id FROM item WHERE code IN ('A', 'E')",
        "ALTER TABLE item ADD later INTEGER DEFAULT 4",
    )
    undone = load.undo(run)
    assert (undone.removed, undone.restored, [number for number, _ in undone.left]) == (1, 1, [3, 4, 5, 6])
    assert "child" in dict(undone.left)[6]
    assert set(db.rows(ALL)) == {("A", 1), ("B", 2), ("C", 2), ("d", 2), ("E", 2)}
    assert db.rows("SELECT count(*) FROM child") == [(2,)]
    db.execute("DELETE FROM child")
    assert load.undo(run).removed == 1
    with runs.Journal() as journal:
        assert journal.run(run.id).state is State.UNDONE
    with pytest.raises(Refused, match="undone"):
        load.resume(run)


def test_an_id_that_was_given_out_again_is_left_alone(load_sqlite):
    load_sqlite.db.execute("CREATE TABLE item (id {serial}, code TEXT, v INT)")
    run = load_sqlite(["code,v", "A,1"])
    load_sqlite.db.execute("DELETE FROM item", "INSERT INTO item (code, v) VALUES ('a', 1)")
    assert len(load_sqlite.undo(run).left) == 1
    assert load_sqlite.db.rows(ALL) == [("a", 1)]


@pytest.mark.parametrize(
    ("family", "column", "old", "new"),
    [
        ("mysql", "FLOAT", "1.23456789", "2"),
        ("mysql", "BIT(9)", "b'100000001'", "3"),
        ("mysql", "VARBINARY(9)", "X'00ff27'", "abc"),
        ("mysql", "DATETIME(6)", "'2024-01-02 03:04:05.000006'", "2020-01-01"),
        ("mysql", "SET('a','b')", "'a,b'", "b"),
        ("postgresql", "INTERVAL", "'1 year 2 days 00:00:03'", "01:00:00"),
        ("postgresql", "DATE", "'infinity'", "2020-01-01"),
        ("postgresql", "TEXT[]", r"""ARRAY['a"b', 'c\d', NULL]""", "{x}"),
        ("postgresql", "BYTEA", r"'\x00ff'", "abc"),
        ("postgresql", "MONEY", "1234.5", "2"),
        ("postgresql", "INET", "'127.0.0.1'", "127.0.0.2"),
        ("sqlite", "INTEGER", "'not a number'", "2"),
        ("sqlite", "TEXT", "X'00ff'", "abc"),
    ],
)
def test_old_values_come_back_exactly(request, family, column, old, new):
    load = request.getfixturevalue(f"load_{family}")
    load.db.execute(
        f"CREATE TABLE item (code INT PRIMARY KEY, v {column})", f"INSERT INTO item VALUES (1, {old}), (2, NULL)"
    )
    shown = {"mysql": "v + 0e0" if column == "FLOAT" else "v", "postgresql": "v::text", "sqlite": "v"}[family]
    before = load.db.rows(query := f"SELECT {shown} FROM item ORDER BY code")
    run = load(["code,v", f"1,{new}", f"2,{new}"], mode="update")
    assert run.counts.updated == 2
    assert load(None, mode="update").counts.unchanged == 2
    assert load.undo(run).restored == 2
    assert load.db.rows(query) == before


def test_a_record_that_is_stamped_on_every_update(db, load):
    stamping = {
        "mysql": ["ALTER TABLE item ADD n TIMESTAMP(6) DEFAULT CURRENT_TIMESTAMP(6) ON UPDATE CURRENT_TIMESTAMP(6)"],
        "sqlite": [
            "ALTER TABLE item ADD n INT DEFAULT 0",
            "CREATE TRIGGER t AFTER UPDATE OF v ON item BEGIN UPDATE item SET n = n + 1 WHERE id = NEW.id; END",
        ],
        "postgresql": [
            "ALTER TABLE item ADD n INT DEFAULT 0",
            "CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN NEW.n := OLD.n + 1; RETURN NEW; END $$",
            "CREATE TRIGGER t BEFORE UPDATE ON item FOR EACH ROW EXECUTE FUNCTION f()",
        ],
    }
    db.execute(ITEM, *stamping[db.family])
    assert load.undo(load(["code,v", "A,1", "A,2", "A,3"], mode="upsert")).left == ()
    assert db.rows(ALL) == []


def test_where_no_safe_undo_exists_it_is_said_before_and_refused_after(db, load):
    db.execute(KEYLESS, ITEM.replace("item", "keyed"))
    for options, reason in [({}, "has no key"), ({"table": "keyed", "undo": False}, "no undo data")]:
        prepared = runs.prepare(load.request(["code,v", "A,1"], **options))
        assert reason in prepared.no_undo
        with pytest.raises(Refused, match=reason):
            load.undo(runs.start(prepared))
    with runs.Journal() as journal:
        assert journal.query("SELECT count(changes) FROM commits") == [(0,)]


@pytest.mark.parametrize("family", ["mysql", "postgresql"])
def test_hidden_referring_tables_rule_an_undo_out(request, family, limited_user):
    load = request.getfixturevalue(f"load_{family}")
    load.db.execute(ITEM, CHILD)
    url = limited_user(load.db, "SELECT, INSERT, UPDATE, DELETE ON item")
    assert "cannot see" in runs.prepare(load.request(["code,v", "A,1"], url=url)).no_undo


def test_rights_on_the_whole_database_allow_an_undo(load_mysql, limited_user):
    load, db = load_mysql, load_mysql.db
    db.execute(ITEM, CHILD)
    url = limited_user(db, f"SELECT, INSERT, UPDATE, DELETE ON {db.name}.*")
    run = load(["code,v", "A,1", "B,1"], url=url)
    db.execute("INSERT INTO child SELECT id FROM item WHERE code = 'A'")
    undone = runs.undo(run.id, password=load.request(None, url=url).address.password)
    assert (undone.removed, len(undone.left), db.rows("SELECT count(*) FROM child")) == (1, 1, [(1,)])


def test_a_stopped_undo_goes_on(db, load):
    class StopSoon(runs.Watcher):
        commits = 0

        def on_commit(self, progress, listed):
            self.commits += 1

        def should_stop(self):
            return self.commits > 0

    db.execute(ITEM)
    run = load(numbered(8400))
    first = load.undo(run, watcher=StopSoon())
    assert first.stop_reason
    assert first.removed + load.undo(run).removed == 8400
    with pytest.raises(Refused, match="already"):
        load.undo(run)


def test_undo_data_expires_and_old_runs_go(load_sqlite):
    load_sqlite.db.execute(ITEM)
    run = load_sqlite(numbered(3, bad=[1]))
    now = dt.datetime.now().astimezone()
    with runs.Journal() as journal:
        prune(journal, now + dt.timedelta(days=29))
        assert journal.run(run.id).no_undo is None
        prune(journal, now + dt.timedelta(days=31))
        assert journal.query("SELECT count(changes) FROM commits") == [(0,)]
        assert len(list(journal.failed(run.id))) == 1
        with pytest.raises(Refused, match="30 days"):
            load_sqlite.undo(run)
        prune(journal, now + dt.timedelta(days=366))
        assert (journal.runs(), journal.query("SELECT count(*) FROM listed")) == ([], [(0,)])


def test_a_child_with_no_value_in_the_key_is_seen(db, load):
    db.execute(
        """CREATE TABLE item (id INTEGER PRIMARY KEY, code VARCHAR(9) UNIQUE, v INTEGER,
        FOREIGN KEY (v) REFERENCES item (id) ON DELETE CASCADE)"""
    )
    run = load(["id,code", "1,A"], mode="upsert", key=("code",))
    db.execute("INSERT INTO item VALUES (2, NULL, 1)")
    assert (len(load.undo(run).left), len(db.rows(ALL))) == (1, 2)


def test_a_child_is_found_by_the_parents_collation(load_sqlite):
    db = load_sqlite.db
    db.execute("CREATE TABLE item (code TEXT COLLATE NOCASE PRIMARY KEY, v INT)")
    run = load_sqlite(["code", "ABC"])
    db.execute("CREATE TABLE child (code TEXT REFERENCES item ON DELETE CASCADE)", "INSERT INTO child VALUES ('abc')")
    assert (len(load_sqlite.undo(run).left), db.rows("SELECT * FROM child")) == (1, [("abc",)])


def test_an_undo_from_another_time_zone(load_postgresql, monkeypatch):
    load_postgresql.db.execute("CREATE TABLE item (code TEXT PRIMARY KEY, v TIMESTAMPTZ DEFAULT now())")
    run = load_postgresql(["code", "A"])
    monkeypatch.setenv("PGTZ", "Asia/Kathmandu")
    assert load_postgresql.undo(run).removed == 1


def test_a_later_runs_equal_records_are_left_alone(load_sqlite):
    load_sqlite.db.execute(ITEM)
    first = load_sqlite(numbered(2))
    load_sqlite.db.execute("DELETE FROM item")
    second = load_sqlite(None)
    assert (load_sqlite.undo(first).removed, load_sqlite.undo(second).removed) == (0, 2)
