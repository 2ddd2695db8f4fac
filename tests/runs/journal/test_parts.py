"""An item is a row and a part, all the way into the journal."""

from gui_importer.runs.journal.entry import JournalEntry
from gui_importer.runs.rows.row import RowMaker
from tests.runs.importing import ALL, ITEM


def test_changes_and_failures_keep_their_part(load_sqlite, monkeypatch):
    make = RowMaker.make

    def as_parts_of_row_2(*arguments):
        rows = make(*arguments)
        for part, row in enumerate(rows):
            row.number, row.part = 2, part
        return rows

    monkeypatch.setattr(RowMaker, "make", as_parts_of_row_2)
    load_sqlite.db.execute(ITEM)
    run = load_sqlite(["code,v", "a,1", "b,-1", "c,3", "d,x"])
    assert load_sqlite.db.rows(ALL) == [("a", 1), ("c", 3)]
    with JournalEntry.claimed(run.id) as entry:
        assert [(row.number, row.part) for row in entry.journal.failed(run.id)] == [(2, 1), (2, 3)]
        assert [change.part for commit in entry.commits_with_changes() for change in entry.changes(commit)] == [0, 2]
