"""Runs that 0.1.0 began are shown, resumed, mended and undone.

Each run has a table of its own, named after what became of the run and after the table's key: `coded` has a unique
code, `timed` a CHAR and a TIMESTAMP, and `numbered` only a generated id. All began as copies of `stock`. The tables
`whole_...` hold what an undisturbed run made of the same ten rows.
"""

import datetime as dt

import pytest

from gui_importer import runs
from gui_importer.options import Settings, Strategy
from gui_importer.runs import Counts, State, Undone
from tests.runs.importing import Importer, corrected, failures
from tests.stored.thawing import thaw

UPSERTED = Counts(inserted=4, updated=4, unchanged=1, failed=1, corrected=5)
INSERTED = Counts(inserted=9, failed=1, corrected=1)


class Sample(Importer):
    """The thawed runs of one database, by the names of their tables."""

    def __init__(self, db, folder, crashed=False):
        super().__init__(db, folder)
        thaw(f"{db.family}/imports", db, folder, crashed)
        with runs.Journal() as journal:
            self.runs = {run.table.name: run for run in journal.runs()}

    def records(self, table):
        """Without the generated id, since a try that fails uses some up."""
        first = 0 if table.endswith(("timed", "keyless", "myisam")) else 1
        return sorted((row[first:] for row in self.db.rows(f"SELECT * FROM {table}")), key=lambda row: row[:2])

    def assert_resumed(self, table):
        assert self.runs[table].state is State.INTERRUPTED
        run, key = self.resume(self.runs[table]), table.rpartition("_")[2]
        whole, counts = (f"whole_{key}", UPSERTED) if key in ("coded", "timed") else ("whole_numbered", INSERTED)
        assert (run.state, run.counts, list(failures(run))) == (State.FINISHED, counts, [4]), table
        assert self.records(table) == self.records(whole), table

    def assert_undone(self, table):
        undone = self.undo(self.runs[table])
        assert (undone.left, undone.stop_reason) == ((), None), table
        assert self.records(table) == self.records("stock"), table
        if table.endswith(("coded", "numbered")):
            assert self.db.rows(f"SELECT id FROM {table} ORDER BY code") == [(1,), (2,), (3,)]


@pytest.fixture(params=["sqlite", "mysql", "postgresql"])
def berlin(request, sqlite_db, own_servers):
    return sqlite_db if request.param == "sqlite" else own_servers(request.param).create_database()


def test_finished_runs_are_shown_mended_and_undone(berlin, tmp_path):
    sample = Sample(berlin, tmp_path)
    run = sample.runs["finished_coded"]
    assert (run.state, run.counts, run.file) == (State.FINISHED, UPSERTED, tmp_path / "rows.csv")
    assert failures(run) == {4: "v -5 breaks the table's rule v >= 0"}
    assert list(corrected(run)) == [2, 5, 6, 9, 11]
    assert ("v", "1", "11") in [(each.column, each.before, each.after) for each in corrected(run)[2].corrections]
    assert sample.reimport(run, {}).counts == Counts(inserted=5, updated=4, unchanged=1, corrected=6)  # a saved edit
    assert berlin.rows("SELECT v FROM finished_coded WHERE code = 'E'") == [(5,)]

    timed = sample.runs["finished_timed"]
    code, _, *others = corrected(timed)[5].cells
    sample.reimport(timed, {5: [code, "66", *others]})  # by the stored handle
    assert berlin.rows("SELECT v FROM finished_timed WHERE code = 'F'") == [(66,)]

    for key in ("coded", "timed", "numbered"):
        sample.assert_undone(f"finished_{key}")
    assert [column.name for column in sample.runs["created"].plan.new_table.columns] == ["code", "unit_price", "day"]
    assert sample.undo(sample.runs["created"]) == Undone(removed=2, restored=0, left=())
    assert berlin.rows("SELECT * FROM created") == []


def test_an_undo_leaves_what_was_edited_since(berlin, tmp_path):
    sample = Sample(berlin, tmp_path)
    berlin.execute(
        "UPDATE finished_coded SET note = 'edited' WHERE code = 'B'",
        "UPDATE finished_coded SET seen = '2024-05-05 05:05:05' WHERE code = 'G'",
    )
    edited = [record for record in sample.records("finished_coded") if record[0] in "BG"]
    assert [number for number, _ in sample.undo(sample.runs["finished_coded"]).left] == [6, 8]
    a, _, c = sample.records("stock")
    assert sample.records("finished_coded") == [a, edited[0], c, edited[1]]


def test_a_dry_run_is_carried_out(berlin, tmp_path):
    sample = Sample(berlin, tmp_path)
    dry = sample.runs["dry_coded"]
    assert dry.settings == Settings(Strategy.CLASSIC, dry_run=True, max_failures=5, max_rate=1e6, again=True)
    assert sample.reimport(dry, {}).counts == dry.counts == UPSERTED
    assert sample.records("dry_coded") == sample.records("whole_coded")


def assert_taken_up(sample):
    """Each was killed between the journal and the commit (`unlanded`), or just after the commit (`landed`)."""
    for table in ("unlanded_coded", "landed_coded", "landed_timed"):
        sample.assert_resumed(table)
        sample.assert_undone(table)
    for table in ("unlanded_keyless", "landed_keyless"):
        sample.assert_resumed(table)
    for table in ("undo_unlanded_coded", "undo_landed_coded"):
        sample.assert_undone(table)


def test_stopped_and_killed_runs_are_resumed_and_undone(berlin, tmp_path):
    sample = Sample(berlin, tmp_path)
    sample.assert_resumed("stopped_coded")
    sample.assert_undone("stopped_coded")
    assert_taken_up(sample)
    if berlin.family == "mysql":
        sample.assert_resumed("landed_myisam")


def test_killed_runs_are_taken_up_after_postgresql_has_crashed_too(own_servers, tmp_path):
    assert_taken_up(Sample(own_servers("postgresql").create_database(), tmp_path, crashed=True))


def test_stopped_and_killed_runs_are_undone_as_they_are(berlin, tmp_path):
    sample = Sample(berlin, tmp_path)
    for table in ("stopped_coded", "unlanded_coded", "landed_coded", "landed_timed"):
        sample.assert_undone(table)


def test_a_workbooks_cells_keep_their_kinds(sqlite_db, tmp_path):
    thaw("sqlite/workbook", sqlite_db, tmp_path)
    with runs.Journal() as journal:
        [run] = journal.runs()
        assert journal.edits(run.id) == {4: ["C", "4", dt.date(2024, 3, 6)]}
        assert len(journal.tries(run.id)) == run.tries > 0
    assert run.counts == Counts(inserted=1, updated=1, failed=1, corrected=2)
    assert failures(run) == {4: "v -1 breaks the table's rule v >= 0"}
    assert corrected(run)[3].cells == [" 乙", 3.0, dt.date(2024, 3, 5)]
    assert runs.reimport(run.id).counts == Counts(inserted=2, updated=1, corrected=3)
    assert runs.undo(run.id) == Undone(removed=2, restored=1, left=())
    assert sqlite_db.rows("SELECT * FROM item") == [(1, "A", 1.5, None)]
