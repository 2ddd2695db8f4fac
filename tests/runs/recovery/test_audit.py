"""A run goes on only in a table that is as it left it."""

import pytest

from gui_importer import runs
from gui_importer.errors import Refused
from gui_importer.runs import Counts, State
from gui_importer.runs.journal.entry import JournalEntry
from tests.runs.importing import ALL, ITEM, KEYLESS, Importer, Waits, empty, failures, numbered, trigger

GENERATED = "CREATE TABLE item (id {serial}, code VARCHAR(20), v INTEGER, CHECK (v >= 0))"


def stopped(load, lines=None, **options):
    """Of 30 rows, the 20 before the bad one are in."""
    run = load(lines or numbered(30, bad=[20]), max_failures=0, **options)
    assert run.state is State.INTERRUPTED
    return run


@pytest.mark.parametrize(("table", "undo"), [(ITEM, True), (ITEM, False), (GENERATED, True), (KEYLESS, True)])
def test_records_that_are_gone_are_counted_and_then_listed(db, load, table, undo):
    db.execute(table)
    run = stopped(load, undo=undo)
    db.execute("DELETE FROM item WHERE v IN (3, 4, 19)")
    with pytest.raises(Refused, match=r"3 records .* no longer in item"):
        load.resume(run)
    assert len(db.rows(ALL)) == 17
    run = load.resume(run, anyway=True)
    assert (run.counts, list(failures(run))) == (Counts(inserted=26, failed=4), [5, 6, 21, 22])
    assert load.reimport(run, {}).counts == Counts(inserted=29, failed=1)
    assert db.rows(ALL) == [(f"c{n:05}", n) for n in range(30) if n != 20]


def test_a_narrowed_column_hides_no_loss_in_a_table_without_a_key(load_postgresql):
    load = load_postgresql
    load.db.execute("CREATE TABLE item (name VARCHAR(9), price DECIMAL(9,3))")
    run = load(["name,price", "Ann,1.125", "Bob,2.125", "Cy,x", "Di,4"], max_failures=0)
    load.db.execute("ALTER TABLE item ALTER price TYPE DECIMAL(9,1)", "DELETE FROM item WHERE name = 'Bob'")
    assert list(failures(load.resume(run, anyway=True))) == [3, 4]
    assert load.db.rows("SELECT name FROM item ORDER BY name") == [("Ann",), ("Di",)]


def test_records_of_several_chunks_are_checked(load_sqlite):
    load_sqlite.db.execute(ITEM)
    run = stopped(load_sqlite, numbered(9000, bad=[8900]))
    load_sqlite.db.execute("DELETE FROM item WHERE v IN (0, 8191, 8192, 8899)")
    with pytest.raises(Refused, match="4 records"):
        load_sqlite.resume(run)


def test_other_peoples_edits_and_records_do_not_stop_a_resume(db, load):
    db.execute(ITEM, "INSERT INTO item (code, v) VALUES ('old', 1)")
    run = stopped(load)
    db.execute("UPDATE item SET v = 77 WHERE v = 3", "DELETE FROM item WHERE code = 'old'")
    assert load.resume(run).counts == Counts(inserted=29, failed=1)


def test_updates_that_a_restored_dump_took_back_are_noticed(db, load):
    db.execute(ITEM, "INSERT INTO item (code, v) VALUES ('A', 1), ('B', 1), ('C', 1)")
    run = stopped(load, ["code,v", "A,2", "A,3", "B,2", "B,1", "C,2", "D,-1", "E,1"], mode="upsert")
    db.execute("UPDATE item SET v = 1 WHERE code = 'A'")
    with pytest.raises(Refused, match="2 records"):
        load.resume(run)
    run = load.resume(run, anyway=True)
    assert (run.counts, list(failures(run))) == (Counts(inserted=1, updated=3, failed=3, corrected=3), [2, 3, 7])


def test_an_id_that_was_given_out_again_is_not_the_runs_record(db, load):
    db.execute(GENERATED)
    run = stopped(load, ["code,v", "A,1", "B,-1", "C,1"])
    db.execute("UPDATE item SET code = 'theirs', v = 9")
    with pytest.raises(Refused, match="1 record "):
        load.resume(run)


def test_earlier_twins_do_not_hide_a_loss(db, load):
    db.execute(KEYLESS, "INSERT INTO item VALUES ('A', 1)")
    run = stopped(load, ["code,v", "A,1", "B,-1", "C,1"], again=True)
    db.execute("DELETE FROM item", "INSERT INTO item VALUES ('A', 1)")
    with pytest.raises(Refused, match="fewer records"):
        load.resume(run)
    assert [note for note in load.resume(run, anyway=True).notes if "fewer records" in note]


def test_a_resume_asks_about_other_columns(db, load):
    db.execute(ITEM)
    run = stopped(load)
    db.execute("ALTER TABLE item ADD note VARCHAR(9)")
    with pytest.raises(Refused, match="meanwhile: note"):
        load.resume(run)
    assert load.resume(run, anyway=True).counts == Counts(inserted=29, failed=1)
    assert (load.undo(run).left, db.rows(ALL)) == ((), [])


def test_an_unlogged_table_that_a_crash_emptied_stops_the_run(own_servers, tmp_path):
    db = own_servers("postgresql").create_database()
    db.execute(ITEM.replace("TABLE", "UNLOGGED TABLE"))

    class Crash(Waits):
        lost = 0

        def on_commit(self, progress, listed):
            if progress.done and not self.lost:
                self.lost = progress.done
                db.server.restart(crash=True)

    run = Importer(db, tmp_path)(numbered(9000), watcher := Crash())
    assert (run.state, db.rows(ALL)) == (State.INTERRUPTED, [])
    assert f"{watcher.lost:,} records" in run.stop_reason


def test_a_copy_in_another_schema_is_not_taken_for_the_table(load_postgresql, monkeypatch):
    load, db = load_postgresql, load_postgresql.db
    db.execute(ITEM)
    run = stopped(load)
    db.execute("CREATE SCHEMA copy", "CREATE TABLE copy.item (LIKE item INCLUDING ALL)")
    db.execute("INSERT INTO copy.item SELECT * FROM item")
    with monkeypatch.context() as patch:
        patch.setenv("PGOPTIONS", "-csearch_path=copy")
        for work in (load.resume, load.undo):
            with pytest.raises(Refused, match="no longer the database"):
                work(run)
    assert db.rows("SELECT count(*) FROM copy.item") == db.rows("SELECT count(*) FROM item") == [(20,)]


@pytest.mark.parametrize(("mode", "undo"), [("upsert", True), ("upsert", False), ("skip-existing", True)])
def test_a_generated_id_is_remembered_across_a_stop_and_in_a_reimport(db, load, mode, undo):
    db.execute(GENERATED)
    run = load.resume(stopped(load, ["id,code,v", ",Alice,1", "50,Bad,xx", "1,Bob,2"], mode=mode, undo=undo))
    assert "has just been given to the new record of row 2" in failures(run)[4]
    assert list(failures(load.reimport(run, {}))) == [3, 4]
    assert db.rows(ALL) == [("Alice", 1)]


def test_a_run_that_cannot_be_undone_keeps_no_old_values(load_sqlite):
    load_sqlite.db.execute(ITEM, "INSERT INTO item (code, v) VALUES ('A', 1)")
    run = stopped(load_sqlite, ["code,v", "A,2", "B,-1", "C,1"], mode="upsert", undo=False)
    with JournalEntry.claimed(run.id) as entry:
        assert [change.old_values for commit in entry.commits_with_changes() for change in entry.changes(commit)] == [
            None
        ]


@pytest.mark.parametrize("mode", ["insert", "update"])
def test_other_values_under_the_same_keys_are_not_the_runs(db, load, mode):
    db.execute(GENERATED)
    lines = ["id,code,v", *(f"{n if mode == 'update' else ''},mine,{-1 if n == 5 else 7}" for n in range(1, 7))]
    theirs = f"INSERT INTO item (code, v) VALUES {', '.join(['(NULL, 7)'] * 6)}"
    db.execute(*[theirs.replace("NULL", "'before'")] * (mode == "update"))
    run = stopped(load, lines, mode=mode)
    empty(db)
    db.execute(theirs)
    with pytest.raises(Refused, match="4 records"):
        load.resume(run)
    run = load.resume(run, anyway=True)
    assert list(failures(run)) == [2, 3, 4, 5, 6]
    assert db.rows("SELECT count(*) FROM item WHERE code = 'mine'") == [(run.counts.read - run.counts.failed,)]


@pytest.mark.parametrize(
    ("table", "meddling"),
    [(GENERATED, "UPDATE item SET code = 'edited' WHERE v = 19"), (KEYLESS, "DELETE FROM item WHERE code = 'old'")],
)
def test_one_edit_or_a_purge_is_no_loss(db, load, table, meddling):
    db.execute(table, "INSERT INTO item (code, v) VALUES ('old', 1)")
    run = stopped(load)
    db.execute(meddling)
    assert load.resume(run).counts == Counts(inserted=29, failed=1)


def test_records_that_needed_no_change_are_checked_too(db, load):
    db.execute(ITEM)
    load(numbered(10))
    run = stopped(load, mode="upsert")
    db.execute("DELETE FROM item WHERE v IN (1, 15)")
    with pytest.raises(Refused, match="2 records"):
        load.resume(run)
    assert load.resume(run, anyway=True).counts == Counts(inserted=18, unchanged=9, failed=3)


@pytest.mark.parametrize("table", [ITEM, KEYLESS])
def test_a_table_that_is_emptied_under_a_run_stops_it(db, load, table):
    class Empty(runs.Watcher):
        lost = 0

        def on_commit(self, progress, listed):
            if progress.done and not self.lost:
                self.lost = progress.done
                empty(db)

    db.execute(table)
    run = load(numbered(200), watcher := Empty())
    assert f"{watcher.lost} records" in run.stop_reason
    assert load.resume(run, anyway=True).counts.inserted == len(db.rows(ALL)) == 200 - watcher.lost


def test_an_edit_does_not_go_to_the_record_that_has_its_id_now(db, load):
    db.execute(GENERATED)
    run = load(["code,v", " pen,1"])
    empty(db)
    db.execute("INSERT INTO item (code, v) VALUES ('desk', 300)")
    load.reimport(run, {2: [" pen", "12"]})
    assert db.rows(ALL) == [("desk", 300)]


def test_a_second_record_under_a_key_that_is_not_unique_is_no_loss(db, load):
    db.execute(KEYLESS)
    run = stopped(load, ["code,v", "a,1", "b,-1", "c,3"], mode="skip-existing", key=("code",))
    db.execute("INSERT INTO item VALUES ('a', 9)")
    assert load.resume(run).counts == Counts(inserted=2, failed=1)


@pytest.mark.parametrize("options", [{}, {"mode": "upsert", "key": ("code",)}])
def test_rows_that_a_trigger_altered_are_checked_too(db, load, options):
    db.execute(KEYLESS, *trigger(db, "INSERT", "code", "upper(NEW.code)"))
    run = stopped(load, ["code,v", "a,1", "b,2", "c,-1", "d,3"], **options)
    db.execute("DELETE FROM item WHERE v = 2")
    with pytest.raises(Refused, match="1 record "):
        load.resume(run)


def test_one_refusal_names_all_that_going_on_would_waive(load_sqlite):
    load = load_sqlite
    load.db.execute(KEYLESS)
    run = stopped(load)
    load.file = load.file.with_name("mended.csv")
    load(numbered(30), again=True)
    load.db.execute("ALTER TABLE item ADD note TEXT")
    with pytest.raises(Refused, match=r"meanwhile: note\. .* going in twice"):
        load.resume(run)
