"""Undo in tables that have been altered since, or that change records by themselves."""

from dataclasses import replace

import pytest

from gui_importer import runs
from gui_importer.runs.journal.entry import JournalEntry
from gui_importer.runs.journal.format import Change
from gui_importer.targets import Fingerprinting, connect, records_of
from tests.runs.importing import ALL, ITEM, StopAfter, numbered, trigger


@pytest.mark.parametrize("added", ["VARCHAR(9)", "VARCHAR(9) DEFAULT '4'", "DECIMAL(5, 2) NOT NULL DEFAULT 4"])
def test_a_record_whose_new_column_has_been_filled_stays(db, load, added):
    db.execute(ITEM)
    run = load(numbered(3))
    db.execute(f"ALTER TABLE item ADD note {added}", "UPDATE item SET note = '5' WHERE v = 1")
    assert [number for number, _ in load.undo(run).left] == [3]
    assert db.rows(ALL) == [("c00001", 1)]


@pytest.mark.parametrize(
    ("family", "added"),
    [
        ("mysql", "a INT NOT NULL, ADD b TEXT NOT NULL, ADD c ENUM('x', 'y') NOT NULL, ADD d DATE NOT NULL"),
        ("postgresql", "a TIMESTAMPTZ DEFAULT now(), ADD b JSON DEFAULT '{}', ADD c INT[] DEFAULT '{1}'"),
        ("postgresql", "a SERIAL, ADD b TEXT DEFAULT 'x'"),
    ],
)
def test_what_a_new_column_came_with_is_no_change(request, family, added):
    load = request.getfixturevalue(f"load_{family}")
    load.db.execute(ITEM)
    run = load(numbered(3))
    load.db.execute(f"ALTER TABLE item ADD {added}")
    assert (load.undo(run).left, load.db.rows(ALL)) == ((), [])


def test_a_dropped_column_hinders_nothing(db, load):
    db.execute("CREATE TABLE item (code INT PRIMARY KEY, w INT, v INT)", "INSERT INTO item VALUES (1, 1, 1), (2, 1, 1)")
    run = load(["code,w,v", "1,2,2", "2,2,1", "3,2,2", "4,2,2"], mode="upsert")
    db.execute("ALTER TABLE item DROP COLUMN w", "UPDATE item SET v = 9 WHERE code = 4")
    assert [number for number, _ in load.undo(run).left] == [5]
    assert db.rows(ALL) == [(1, 1), (2, 1), (4, 9)]


def test_a_renamed_column_is_not_called_restored(db, load):
    db.execute("CREATE TABLE item (code INT PRIMARY KEY, w INT)", "INSERT INTO item VALUES (1, 1)")
    run = load(["code,w", "1,"], mode="upsert", blank="clear")
    db.execute("ALTER TABLE item RENAME COLUMN w TO v")
    assert load.undo(run).restored == 0


@pytest.mark.parametrize("family", ["mysql", "postgresql"])
def test_widened_columns_hinder_nothing(request, family):
    load = request.getfixturevalue(f"load_{family}")
    moment = "DATETIME" if family == "mysql" else "TIMESTAMP"
    widths = [
        ("DECIMAL(5, 2)", "DECIMAL(9, 4)", "10.50"),
        ("INT", "DECIMAL(12, 2)", "100"),
        ("SMALLINT", "BIGINT", "7"),
        ("CHAR(3)", "VARCHAR(9)", "ab"),
        ("DATE", f"{moment}(3)", "2024-03-10"),
        (f"{moment}(0)", f"{moment}(6)", "2024-03-10 10:20:00"),
        ("TIME(0)", "TIME(3)", "10:20:00"),
        ("FLOAT4", "FLOAT8", "0.1"),
        *([("VARCHAR(5) CHARSET latin1", "TEXT CHARSET utf8mb4", "é")] * (family == "mysql")),
    ]
    narrow, wide, values = zip(*widths, strict=True)
    load.db.execute(f"CREATE TABLE item (code INT PRIMARY KEY, {', '.join(f'c{n} {t}' for n, t in enumerate(narrow))})")
    load.db.execute("INSERT INTO item (code, c0) VALUES (1, 3.25)")
    run = load([["code", *(f"c{n}" for n in range(len(widths)))], *([n, *values] for n in (1, 2, 3))], mode="upsert")
    change = "MODIFY c{} {}" if family == "mysql" else "ALTER c{} TYPE {}"
    load.db.execute(f"ALTER TABLE item {', '.join(change.format(*pair) for pair in enumerate(wide))}")
    load.db.execute("UPDATE item SET c0 = 10.5001 WHERE code = 3")
    assert [number for number, _ in load.undo(run).left] == [4]
    assert [(code, float(c0)) for code, c0 in load.db.rows("SELECT code, c0 FROM item ORDER BY 1")] == [
        (1, 3.25),
        (3, 10.5001),
    ]


def test_a_key_that_changed_twice_in_one_commit(db, load):
    db.execute("CREATE TABLE item (code VARCHAR(9) PRIMARY KEY, v INT)", "INSERT INTO item VALUES ('A', 1), ('X', 2)")
    run = load(["code,v", "B,1", "A,2", "C,1", "D,3", "E,3"], mode="upsert", key=("v",))
    assert db.rows(ALL) == [("A", 2), ("C", 1), ("E", 3)]
    assert (load.undo(run).left, db.rows(ALL)) == ((), [("A", 1), ("X", 2)])


def test_stamped_records_are_undone_run_by_run_and_after_a_stop(db, load):
    class StopSoon(runs.Watcher):
        done = False

        def on_commit(self, progress, listed):
            self.done = True

        def should_stop(self):
            return self.done

    db.execute(ITEM, "ALTER TABLE item ADD n INT DEFAULT 0", *trigger(db, "UPDATE", "n", "OLD.n + 1"))
    first = load(["code,v", "A,1", "B,1"])
    second = load.resume(load(["code,v", "A,2", "B,-1", "A,3", "B,3"], mode="upsert", max_failures=0))
    assert load.undo(second, watcher=StopSoon()).stop_reason
    assert (load.undo(second).left, db.rows(ALL)) == ((), [("A", 1), ("B", 1)])
    db.execute("UPDATE item SET n = 50 WHERE code = 'B'")
    assert [number for number, _ in load.undo(first).left] == [3]
    assert db.rows(ALL) == [("B", 1)]


def test_a_record_that_a_trigger_would_not_take_back_is_left_alone(db, load):
    db.execute("CREATE TABLE item (code INT PRIMARY KEY, v VARCHAR(9))", "INSERT INTO item VALUES (1, 'a'), (2, 'B')")
    db.execute(*trigger(db, "UPDATE", "v", "upper(NEW.v)"))
    undone = load.undo(load(["code,v", "1,X", "2,Y"], mode="upsert"))
    assert (undone.restored, undone.left) == (1, ((2, "the table would not take its old values back exactly"),))
    assert db.rows(ALL) == [(1, "X"), (2, "B")]


def test_a_record_that_is_its_own_parent(db, load):
    db.execute("CREATE TABLE item (code INT PRIMARY KEY, v INT NOT NULL, FOREIGN KEY (v) REFERENCES item (code))")
    run = load(["code,v", "1,1", "2,1", "3,3"])
    db.execute("INSERT INTO item VALUES (4, 3)")
    assert [number for number, _ in load.undo(run).left] == [4]
    assert db.rows(ALL) == [(3, 3), (4, 3)]


def test_blanks_in_the_only_key_are_told_of_beforehand(db, load):
    db.execute("CREATE TABLE item (code VARCHAR(9) UNIQUE, v INT)")
    assert runs.prepare(load.request(["code,v", "A,1"])).undo_gap is None
    prepared = runs.prepare(load.request(["code,v", "A,1", ",2", ",3"]))
    assert prepared.undo_gap.startswith("2 rows have a blank in code")
    assert len(load.undo(runs.start(prepared)).left) == len(db.rows(ALL)) == 2


def test_blank_and_given_ids_in_one_file(db, load):
    db.execute(ITEM)
    run = load(["id,code,v", ",a,1", "50,b,1", ",c,1", "90,d,1", ",e,1", ",f,1"], mode="upsert", key=("id",))
    assert (load.undo(run).left, db.rows(ALL)) == ((), [])


def test_the_record_of_an_earlier_run_that_was_resumed_later_is_spared(db, load):
    db.execute("CREATE TABLE item (code VARCHAR(9) PRIMARY KEY, v INT)")
    first = load(["code,v", "a,1"], StopAfter(0))
    load.file = load.file.with_name("other.csv")
    second = load(["code,v", "a,1", "b,2"])
    db.execute("DELETE FROM item WHERE code = 'a'")
    load.resume(first)
    load.undo(second)
    assert db.rows(ALL) == [("a", 1)]


def test_what_a_trigger_changed_besides_is_restored_too(db, load):
    db.execute(ITEM, "ALTER TABLE item ADD state VARCHAR(9)", "INSERT INTO item (code, v, state) VALUES ('A', 5, 'on')")
    db.execute(*trigger(db, "UPDATE", "state", "CASE WHEN NEW.v = 0 THEN 'off' ELSE NEW.state END"))
    assert load.undo(load(["code,v", "A,0"], mode="update")).restored == 1
    assert db.rows("SELECT v, state FROM item") == [(5, "on")]


@pytest.mark.parametrize(
    ("value", "restored"), [("CURRENT_DATE", 1), ("CASE WHEN NEW.v < OLD.v THEN OLD.v ELSE NEW.v END", 0)]
)
def test_a_date_that_does_not_come_back_is_a_stamp_only_if_it_is_todays(db, load, value, restored):
    db.execute("CREATE TABLE item (code INT PRIMARY KEY, v DATE)", "INSERT INTO item VALUES (1, '2020-01-01')")
    db.execute(*trigger(db, "UPDATE", "v", value))
    assert load.undo(load(["code,v", "1,2099-01-01"], mode="update")).restored == restored


def test_an_edit_of_a_fed_column_that_stamps_itself_is_kept(load_mysql):
    db = load_mysql.db
    db.execute("CREATE TABLE item (code INT PRIMARY KEY, v DATETIME ON UPDATE CURRENT_TIMESTAMP)")
    run = load_mysql(["code,v", "1,2021-01-01", "2,2021-01-01"])
    db.execute("UPDATE item SET v = '2022-01-01' WHERE code = 1")
    assert load_mysql.undo(run).left == ((2, "its record has been changed since, in v"),)


@pytest.mark.parametrize("file_gone", [False, True])
def test_a_key_that_version_1_believed_is_held_against_the_file(load_mysql, file_gone):
    load, db = load_mysql, load_mysql.db
    db.execute("CREATE TABLE item (code VARCHAR(9) PRIMARY KEY, v INT)")
    run = load(["code,v", "a,1", "b,2"])
    # As version 1 left it, after a trigger had sent the first row elsewhere and an earlier record had its key.
    db.execute("UPDATE item SET v = 100 WHERE code = 'a'", *trigger(db, "INSERT", "code", "NEW.code"))
    with JournalEntry.claimed(run.id) as entry, connect(load.request(None).address) as database:
        records = records_of(database, database.table("item"))
        records.fingerprinting = Fingerprinting(("code", "v"), by_column=False)
        entry.set_target(replace(entry.header.target, fingerprinting=records.fingerprinting))
        [commit] = entry.commits_with_changes()
        found = records.fingerprints(("code",), [("a",), ("b",)])
        entry.set_changes(commit, [Change(2, ("a",), found[0]), Change(3, ("b",), found[1])])
    if file_gone:
        load.file.unlink()
    assert [number for number, _ in load.undo(run).left] == [2, 3][: 1 + file_gone]
    assert db.rows(ALL)[0] == ("a", 100)
