from gui_importer import runs
from gui_importer.mapping import Mode, Rule
from gui_importer.options import Strategy
from gui_importer.runs import Counts, State
from gui_importer.runs.mended_rows import discard
from tests.runs.importing import ALL, ITEM, KEYLESS, StopAfter, corrected, failures, numbered


def test_mended_rows_go_in_and_the_rest_fail_again(db, load):
    db.execute(ITEM)
    run = load(["code,v", "A,1", "B,abc", "C,-1", "D,x"])
    run = load.reimport(run, {3: ["B", "2"], 4: ["C", "-2"]})
    assert run.counts == Counts(inserted=2, failed=2, corrected=1)
    assert failures(run)[4].startswith("v -2")
    [edit] = corrected(run)[3].corrections
    assert (edit.before, edit.after) == ("abc", "2")
    run = load.reimport(run, {4: ["C", "3"], 5: ["D", "4"]}, rows=[4])
    assert list(failures(run)) == [5]
    assert corrected(run)[4].corrections[0].before == "-1"
    assert load.reimport(run, {}).counts == Counts(inserted=4, corrected=3)
    assert db.rows(ALL) == [("A", 1), ("B", 2), ("C", 3), ("D", 4)]
    with runs.Journal() as journal:
        assert journal.edits(run.id) == {}
        assert [made.number for made in journal.tries(run.id)] == list(range(1, journal.run(run.id).tries + 1))
    assert load.undo(run).removed == 4


def test_an_edited_corrected_row_updates_its_own_record(db, load):
    db.execute(ITEM)
    run = load(["code,v", " A ,1", "B,2"])
    [(record_id,)] = db.rows("SELECT id FROM item WHERE code = 'A'")
    run = load.reimport(run, {2: ["Z", None]})
    run = load.reimport(run, {2: ["Y", None]})
    assert db.rows("SELECT id, code, v FROM item WHERE code <> 'B'") == [(record_id, "Y", None)]
    assert run.counts == Counts(inserted=2, corrected=1)
    assert load.undo(run).left == ()
    assert db.rows(ALL) == []


def test_a_record_is_found_by_its_generated_id(db, load):
    db.execute("CREATE TABLE item (id {serial}, code VARCHAR(9), v INTEGER CHECK (v >= 0))")
    run = load(["code,v", "A,1", "X,-1", " A,1", "A,1"])
    load.reimport(run, {4: ["A", "7"]})
    assert db.rows("SELECT v FROM item ORDER BY id") == [(1,), (7,), (1,)]


def test_a_refused_edit_leaves_the_record_and_waits(db, load):
    db.execute(ITEM)
    run = load(["code,v", " A,1", "B,2", " C,3"])
    db.execute("DELETE FROM item WHERE code = 'C'")
    run = load.reimport(run, {2: ["B", "1"], 4: ["C", "4"]})
    assert run.counts == Counts(inserted=3, corrected=2)
    assert "already in the table" in corrected(run)[2].failures[0].reason
    assert "no longer in the table" in corrected(run)[4].failures[0].reason
    assert db.rows(ALL) == [("A", 1), ("B", 2)]
    with runs.Journal() as journal:
        assert journal.edits(run.id)[2] == ["B", "1"]


def test_corrected_rows_of_a_keyless_table_are_read_only(db, load):
    db.execute(KEYLESS)
    run = load(["code,v", " A,1"])
    assert not corrected(run)[2].editable
    load.reimport(run, {2: ["B", "1"]})
    assert db.rows(ALL) == [("A", 1)]


def test_a_mended_payment_may_equal_another(db, load):
    db.execute(KEYLESS)
    run = load(["code,v", "tea,3", "tea,three"], mode="skip-existing")
    assert load.reimport(run, {3: ["tea", "3"]}).counts.inserted == 2
    run = load(["code,v", "tea,3", "tea,III"], mode="skip-existing")
    assert load.reimport(run, {3: ["tea", "3"]}).counts == Counts(skipped=2)


def test_an_interrupted_run_stays_resumable(db, load):
    db.execute(KEYLESS)
    run = load(numbered(300, bad=[0]), StopAfter(8), strategy=Strategy.CLASSIC)
    run = load.reimport(run, {2: ["c00000", "0"]})
    assert (run.state, run.counts.inserted) == (State.INTERRUPTED, 1)
    assert load.resume(run).counts == Counts(inserted=300, corrected=1)
    assert len(db.rows(ALL)) == 300


def test_after_a_rolled_back_run_the_whole_file_goes_in_with_the_edits(db, load):
    db.execute(ITEM)
    run = load.reimport(load(["code,v", "A,1", "B,x", "C,y"], all_or_nothing=True), {3: ["B", "2"]})
    assert (list(failures(run)), db.rows(ALL)) == ([4], [])
    run = load.reimport(run, {4: ["C", "3"]})
    assert (run.counts, run.rolled_back) == (Counts(inserted=3, corrected=2), False)
    assert db.rows(ALL) == [("A", 1), ("B", 2), ("C", 3)]


def test_remedies_update_existing_records_and_round_a_column(db, load):
    db.execute(ITEM, "INSERT INTO item (code, v) VALUES ('A', 1), ('B', 1)")
    run = load(["code,v", "A,2", "B,2", "C,2.5"])
    run = load.reimport(run, {}, rows=[2], mode=Mode.UPSERT, key=("code",))
    run = load.reimport(run, {}, rules={"v": (Rule.ROUND,)})
    run = load.reimport(run, {4: ["D", "2.5"]})
    assert run.counts == Counts(inserted=1, updated=1, failed=1, corrected=2)
    assert db.rows(ALL) == [("A", 2), ("B", 1), ("D", 3)]
    assert load.undo(run).left == ()
    assert db.rows(ALL) == [("A", 1), ("B", 1)]


def test_discarded_rows_are_skipped_and_named(load_sqlite):
    load_sqlite.db.execute(ITEM)
    run = discard(load_sqlite(numbered(9, bad=[0, 1, 2, 5, 7])).id, [2, 3, 4, 5, 7])
    assert (run.counts, list(failures(run))) == (Counts(inserted=4, skipped=4, failed=1), [9])
    assert run.notes[-1] == "Discarded by hand: the rows 2–4, 7."
