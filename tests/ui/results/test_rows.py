import datetime as dt

import pytest

from gui_importer.mapping import Failure, Feed, Plan
from gui_importer.runs import ListedRow, Outcome
from gui_importer.sources import Layout, ReadOptions, Shown
from gui_importer.ui.results.mend.rows_model import ENOUGH_LIVE_ROWS, RowsModel
from tests.ui.driving import numbers, text_file, workbook

PLAN = Plan(Layout(ReadOptions(), ("a", "b"), 0, 2), (Feed(0, "a"), Feed(1, "b")))


def failed(number, *cells):
    return ListedRow(number, number - 2, number, Outcome.FAILED, list(cells), [Failure("b", "bad", "b is bad")], [])


@pytest.fixture
def model(qapp):
    return RowsModel(None, "Reason")


@pytest.mark.parametrize(
    "cell", [dt.date(2024, 3, 5), 8.199999999999999, Shown(7.0, "000", "007"), True, "a\r\nb", None]
)
def test_a_cell_typed_back_as_it_was_keeps_its_type(model, cell):
    model.show_rows(PLAN, [failed(2, cell, "x")], {})
    saved = []
    model.edited.connect(lambda edits: saved.append(edits[2]))
    first, second = model.index(0, 1), model.index(0, 2)
    text = first.data(2)
    model.setData(second, "y")
    model.setData(first, "other")
    model.setData(first, text)
    model.setData(second, "x")
    assert saved == [[cell, "y"], ["other", "y"], [cell, "y"], None]
    assert type(saved[2][0]) is type(cell)


def test_the_model_keeps_qts_rules(model, qtmodeltester):
    model.show_rows(PLAN, [failed(2, "x", "y"), failed(3, "x", "y", "surplus")], {})
    model.locked = True
    qtmodeltester.check(model)
    assert model.columnCount() == 4


def test_an_editor_opened_and_closed_changes_nothing(user, sqlite_db, tmp_path):
    sqlite_db.execute("CREATE TABLE t (n INT PRIMARY KEY, note TEXT)")
    user.set_up(
        workbook(tmp_path / "a.xlsx", ["n", "note"], [1, "a"], ["x", "two\nlines\tand\u2028more"]), sqlite_db, "t"
    )
    user.press("Import")
    user.edit(user.results.failed, 3, "note", None)
    assert user.results.failed.model.edits == {}


def test_a_line_with_too_many_fields_can_be_mended(user, sqlite_db, tmp_path):
    sqlite_db.execute("CREATE TABLE t (n INT PRIMARY KEY, note TEXT)")
    user.set_up(text_file(tmp_path / "a.csv", "n,note", "1,a", "2,b", "3,Smith, John", "4,c"), sqlite_db, "t")
    user.press("Import")
    user.edit(user.results.failed, 4, "note", "Smith, John")
    user.edit(user.results.failed, 4, "(no header)", "")
    user.press("Re-import")
    assert numbers(user.results.failed.model) == []
    assert sqlite_db.rows("SELECT note FROM t WHERE n = 3") == [("Smith, John",)]


def test_many_live_rows_are_counted_at_once_and_shown_when_asked_for(model):
    model.show_rows(PLAN, [], {})
    model.append([failed(number, "x", "y") for number in range(ENOUGH_LIVE_ROWS)])
    model.append([failed(ENOUGH_LIVE_ROWS, "last", "y")])
    assert (model.rowCount(), len(model.groups["b", "bad"].rows)) == (ENOUGH_LIVE_ROWS, ENOUGH_LIVE_ROWS + 1)
    model.arrange(text="last")
    model.arranging.finish()
    assert numbers(model) == [str(ENOUGH_LIVE_ROWS)]
