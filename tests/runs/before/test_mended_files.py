"""Stop part way or have rows fail, mend the file, and import it again."""

import pytest

from gui_importer.errors import Refused
from gui_importer.mapping import ColumnOptions, NameOf
from gui_importer.runs import State
from tests.cli.running import text_file
from tests.jobs.folder.inbox import Inbox
from tests.refusals import refused_with
from tests.runs.importing import Importer

TABLE = "CREATE TABLE item (id {serial}, code VARCHAR(9), name VARCHAR(9), v INT)"
KEYED = TABLE.replace("code VARCHAR(9)", "code VARCHAR(9) UNIQUE")
HEADER = "code,name,v"
MENDED = [f"c{n},n{n},{n}" for n in range(100)]


def stop_at_row_60(load, rows=MENDED, **options):
    run = load([HEADER, *rows[:60], "bad,bad,x", *rows[61:]], max_failures=0, **options)
    assert (run.state, run.counts.inserted) == (State.INTERRUPTED, 60)
    return run


def rename(load):
    load.file = load.file.with_name("other name.csv")


def count(load):
    return load.db.rows("SELECT count(*) FROM item")[0][0]


@pytest.mark.parametrize("renamed", [False, True])
def test_it_is_refused_until_the_stopped_run_is_undone(db, load, renamed):
    db.execute(TABLE)
    run = stop_at_row_60(load)
    if renamed:
        rename(load)
    with refused_with(rf"gui-importer undo {run.id}\..*--again"):
        load([HEADER, *MENDED])
    assert count(load) == 60
    load.undo(run)
    load(None)
    assert count(load) == 100


@pytest.mark.parametrize(
    "rows",
    [MENDED[::-1], MENDED[59:], [f"{row}00" if row[1] != "0" else "c0,n0,7" for row in MENDED]],
    ids=["sorted", "trimmed", "a whole column mended"],
)
def test_a_copy_is_known_by_its_rows(load_sqlite, rows):
    load_sqlite.db.execute(TABLE)
    stop_at_row_60(load_sqlite)
    rename(load_sqlite)
    with pytest.raises(Refused, match="twice"):
        load_sqlite([HEADER, *rows])


def test_another_file_goes_in(db, load):
    db.execute(TABLE)
    stop_at_row_60(load)
    rename(load)
    load([HEADER, *(f"d{n},m{n},{n}" for n in range(100))])
    assert count(load) == 160


@pytest.mark.parametrize("mode", ["insert", "upsert", "skip-existing"])
def test_a_key_makes_it_harmless(load_sqlite, mode):
    load_sqlite.db.execute(KEYED)
    stop_at_row_60(load_sqlite)
    load_sqlite([HEADER, *MENDED], mode=mode)
    assert count(load_sqlite) == 100


@pytest.mark.parametrize("filled_in", [False, True])
def test_a_key_that_some_rows_lacked_does_not(load_sqlite, filled_in):
    load_sqlite.db.execute(KEYED)
    rows = [",n0,0", *MENDED[1:]]
    stop_at_row_60(load_sqlite, rows)
    rename(load_sqlite)
    with pytest.raises(Refused, match="twice"):
        load_sqlite([HEADER, *(MENDED if filled_in else rows)])


def test_nor_does_a_key_that_a_trigger_sets(load_mysql):
    renumber = "CREATE TRIGGER t BEFORE INSERT ON item FOR EACH ROW SET NEW.code = LEFT(UUID(), 8)"
    load_mysql.db.execute(KEYED, renumber)
    stop_at_row_60(load_mysql)
    for lines in (None, [HEADER, *MENDED]):
        with pytest.raises(Refused, match="twice"):
            load_mysql(lines)


def test_records_that_a_narrower_column_has_rounded_are_still_known(load_postgresql):
    load = load_postgresql
    load.db.execute("CREATE TABLE item (name VARCHAR(9), price DECIMAL(9,3))")
    load(["name,price", "Ann,1.12", "Bob,x", "Cy,3.25"], max_failures=0)
    load.db.execute("ALTER TABLE item ALTER price TYPE DECIMAL(9,1)")
    rename(load)
    with pytest.raises(Refused, match="twice"):
        load(["name,price", "Ann,1.12", "Bob,2", "Cy,3.25"])
    assert count(load) == 1


def test_nor_do_ids_that_the_mending_put_in_place_of_generated_ones(load_sqlite):
    load_sqlite.db.execute(TABLE)
    load_sqlite(["id,name,v", ",Ann,1", ",Bob,x", ",Cy,3"], max_failures=0)
    rename(load_sqlite)
    with pytest.raises(Refused, match="twice"):
        load_sqlite(["id,name,v", "7,Ann,1", "8,Bob,2", "9,Cy,3"])


def test_again_settles_it_for_later_files_too(load_sqlite):
    load = load_sqlite
    load.db.execute(TABLE.replace("id {serial}, ", ""))
    stop_at_row_60(load)
    with refused_with(r"cannot be undone.*--again"):
        load([HEADER, *MENDED[60:]])
    load(None, again=True)
    load([HEADER, "next,day,1"])
    assert count(load) == 101


def test_a_folder_job_leaves_it_with_the_reason(sqlite_db, tmp_path):
    inbox, load = Inbox(tmp_path, sqlite_db), Importer(sqlite_db, tmp_path)
    load(["code,qty", "a,1", "b,x", "c,3"], table="sale", max_failures=0)
    text_file(inbox.folder / "mended.csv", "code,qty", "a,1", "b,2", "c,3")
    inbox.tick()
    assert "twice" in (inbox.folder / "mended.csv.report.txt").read_text()
    assert sqlite_db.rows("SELECT * FROM sale") == [("a", 1)]


def test_again_for_another_file_does_not_settle_it(load_sqlite):
    load = load_sqlite
    load.db.execute(TABLE)
    stop_at_row_60(load)
    own = load.file
    rename(load)
    load([HEADER, "other,file,1"], again=True)
    load.file = own
    with pytest.raises(Refused, match="twice"):
        load([HEADER, *MENDED])


@pytest.mark.parametrize(("rows", "again"), [(MENDED, True), (MENDED[60:], False)], ids=["whole", "the rest"])
def test_the_stopped_run_is_not_resumed_after_a_copy_went_in(db, load, rows, again):
    db.execute(TABLE)
    run = stop_at_row_60(load)
    rename(load)
    load([HEADER, *rows], again=again)
    with refused_with(rf"other name.csv.*twice.*resume {run.id} --anyway"):
        load.resume(run)
    assert count(load) == 60 + len(rows)
    assert load.resume(run, anyway=True).state is State.FINISHED
    assert count(load) == 60 + len(rows) + 39


def test_the_refusal_names_the_copy_and_not_another_file(load_sqlite):
    load = load_sqlite
    load.db.execute(TABLE)
    run = stop_at_row_60(load)
    rename(load)
    load([HEADER, "other,file,1"])
    copy = load([HEADER, *MENDED], again=True)
    with pytest.raises(Refused, match=f"^Run {copy.id} has"):
        load.resume(run)


def test_a_copy_is_not_resumed_after_the_first_run_was(load_sqlite):
    load = load_sqlite
    load.db.execute(TABLE)
    first = stop_at_row_60(load)
    rename(load)
    copy = load([HEADER, "bad,bad,x", *MENDED[61:]], max_failures=0, again=True)
    assert (copy.state, copy.counts.inserted) == (State.INTERRUPTED, 0)
    assert load.resume(first).state is State.FINISHED
    with pytest.raises(Refused, match="twice"):
        load.resume(copy)
    assert count(load) == 99


def test_it_is_resumed_after_another_file_though_its_own_rows_repeat(load_sqlite):
    load = load_sqlite
    load.db.execute(TABLE)
    run = stop_at_row_60(load, MENDED[:50] * 2)
    rename(load)
    load([HEADER, "other,file,1"], again=True)
    assert load.resume(run).state is State.FINISHED
    assert count(load) == 100


def finish_with_a_failure(load, **options):
    run = load([HEADER, *MENDED[:60], "c60,n60,x", *MENDED[61:]], **options)
    assert (run.state, run.counts.inserted) == (State.FINISHED, 99)
    return run


@pytest.mark.parametrize("renamed", [False, True])
def test_a_finished_run_s_mended_file_is_refused_too(db, load, renamed):
    db.execute(TABLE)
    run = finish_with_a_failure(load)
    if renamed:
        rename(load)
    with refused_with(rf"rows that failed.*gui-importer undo {run.id}\..*--again"):
        load([HEADER, *MENDED, *(f"new,{n},{n}" for n in range(200))])
    assert count(load) == 99
    load.undo(run)
    load(None)
    assert count(load) == 300


def test_even_after_a_re_import_and_with_its_name_in_a_column(load_sqlite):
    load, columns = load_sqlite, {"origin": ColumnOptions(name_of=NameOf.FILE)}
    load.db.execute(TABLE, "ALTER TABLE item ADD origin TEXT")
    run = finish_with_a_failure(load, columns=columns)
    assert load.reimport(run, {62: ["c60", "n60", "60"]}).counts.failed == 0
    rename(load)
    with pytest.raises(Refused, match="twice"):
        load([HEADER, *MENDED], columns=columns)


@pytest.mark.parametrize(
    "rows",
    [MENDED[60:61], [*MENDED[:20], *(f"d{n},m,{n}" for n in range(80))], [f"{row}1" for row in MENDED]],
    ids=["the failed row alone", "a few of the same rows", "one other column"],
)
def test_the_next_file_at_that_path_goes_in(load_sqlite, rows):
    load_sqlite.db.execute(TABLE)
    finish_with_a_failure(load_sqlite)
    load_sqlite([HEADER, *rows])
    assert count(load_sqlite) == 99 + len(rows)


def test_the_table_is_not_read_after_runs_with_no_failures(load_sqlite, monkeypatch):
    load_sqlite.db.execute(TABLE)
    load_sqlite([HEADER, *MENDED[:50]])
    monkeypatch.delattr("gui_importer.runs.before.repeat_guard.Overlap")
    load_sqlite([HEADER, *MENDED[50:]])
    assert count(load_sqlite) == 100
