"""Dry runs, and all or nothing."""

import pytest

from gui_importer.errors import Refused
from gui_importer.language import Language
from gui_importer.runs import Counts, State, reimport
from tests.runs.importing import ALL, ITEM, StopAfter, corrected, failures, numbered

LINES = [*numbered(9000, bad=[5, 8500]), "c00001,7", " old ,2", "new,x"]


@pytest.mark.parametrize("mode", ["insert", "upsert"])
def test_a_dry_run_gives_what_the_real_run_gives(db, load, mode):
    db.execute(ITEM, "INSERT INTO item (code, v) VALUES ('old', 1)")
    dry = load(LINES, mode=mode, dry_run=True)
    assert db.rows(ALL) == [("old", 1)]
    assert dry.rolled_back
    assert any("holds locks" in note for note in dry.notes)
    real = load(None, mode=mode)
    assert (dry.counts, failures(dry)) == (real.counts, failures(real))
    assert [row.corrections for row in corrected(dry).values()] == [row.corrections for row in corrected(real).values()]
    with pytest.raises(Refused, match="nothing to undo"):
        load.undo(dry)


def test_the_import_after_a_dry_run_keeps_its_other_notes_in_any_language(load_sqlite, monkeypatch):
    load_sqlite.db.execute(ITEM)
    with monkeypatch.context() as patch:
        patch.setattr("gui_importer.language._current", Language.SIMPLIFIED)
        dry = load_sqlite(["code,v,spare", "A,1,x"], dry_run=True)
    of_the_file, _ = dry.notes
    assert reimport(dry.id).notes == (of_the_file,)


@pytest.mark.parametrize("setting", ["dry_run", "all_or_nothing"])
def test_a_rolled_back_run_never_sets_a_sequence(load_postgresql, setting):
    load_postgresql.db.execute(ITEM)
    run = load_postgresql(["id,code,v", "1,A,1", "500,B,1", ",C,1", ",D,-1"], **{setting: True})
    assert list(failures(run)) == [5]
    assert load_postgresql.db.rows("SELECT nextval('item_id_seq')") == [(1,)]


def test_all_or_nothing_lists_every_failure_and_writes_nothing(db, load):
    db.execute(ITEM)
    run = load(LINES, all_or_nothing=True)
    assert list(failures(run)) == [7, 8502, 9002, 9004]
    assert (run.state, run.rolled_back, run.counts) == (State.FINISHED, True, Counts(skipped=8999, failed=4))
    assert db.rows(ALL) == []


def test_all_or_nothing_writes_a_clean_file_even_after_a_stop(db, load):
    db.execute(ITEM)
    run = load(numbered(9000), StopAfter(1), all_or_nothing=True)
    assert (run.state, db.rows(ALL)) == (State.INTERRUPTED, [])
    run = load.resume(run)
    assert (run.counts, run.rolled_back, len(db.rows(ALL))) == (Counts(inserted=9000), False, 9000)
    assert load.undo(run).removed == 9000


@pytest.mark.parametrize(
    ("mode", "counts"),
    [("insert", Counts(inserted=1, failed=4)), ("upsert", Counts(1, 2, 1, failed=1, corrected=2))],
)
def test_a_table_that_cannot_roll_back_is_not_written_to(load_mysql, mode, counts):
    load, db = load_mysql, load_mysql.db
    db.execute(f"{ITEM} ENGINE=MyISAM", "INSERT INTO item (code, v) VALUES ('old', 1)")
    run = load(["code,v", "A,1", "old,2", "A,3", "old,2", "B,x"], mode=mode, dry_run=True)
    assert run.counts == counts
    assert any("not checked" in note for note in run.notes)
    with pytest.raises(Refused, match="cannot roll back"):
        load(None, all_or_nothing=True)
    assert db.rows(ALL) == [("old", 1)]
