"""A journal as a release wrote it. These files are never regenerated: every later release must open them."""

import datetime as dt
import sqlite3
from contextlib import closing
from pathlib import Path

from gui_importer import runs
from gui_importer.runs import Counts
from tests.runs.importing import corrected, failures


def restore(dump, file, folder):
    script = (Path(__file__).with_name("stored") / dump).read_text("utf-8")
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(script.replace("$FOLDER", str(folder)))


def test_a_version_1_journal_is_shown_mended_and_undone(tmp_path):
    restore("shop.sql", tmp_path / "shop.db", tmp_path)
    restore("journal-1.sql", runs.home() / "journal.sqlite", tmp_path)
    with runs.Journal() as journal:
        [run] = journal.runs()
        assert journal.edits(run.id) == {4: ["C", "4", dt.date(2024, 3, 6)]}
        assert len(journal.tries(run.id)) == run.tries > 0
    assert run.counts == Counts(inserted=1, updated=1, failed=1, corrected=2)
    assert failures(run) == {4: "v -1 breaks the table's rule v >= 0"}
    assert corrected(run)[3].cells == [" 乙", 3.0, dt.date(2024, 3, 5)]
    assert runs.reimport(run.id).counts == Counts(inserted=2, updated=1, corrected=3)
    assert runs.undo(run.id) == runs.Undone(removed=2, restored=1, left=())
    with closing(sqlite3.connect(tmp_path / "shop.db")) as shop:
        assert shop.execute("SELECT * FROM item").fetchall() == [(1, "A", 1.5, None)]
