"""The questions about a sheet's rows, each with those rows on show."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QTableView, QWidget

from gui_importer.errors import Refused, Topic
from gui_importer.language import tr, trn
from gui_importer.sources import Head, column_letter
from gui_importer.ui.common import colours
from gui_importer.ui.common.dialogs import Ask, Reply, cancel
from gui_importer.ui.common.few_rows import ShownRow, few_rows_view, odd_line
from gui_importer.ui.common.widgets import fit_columns, letters, shorten
from gui_importer.ui.draft.survey import Doubts

ROWS_IN_SIGHT = 9


def ask_doubtful(
    parent: QWidget,
    doubts: list[Doubts],
    several: bool,
    then: Callable[[bool | None], object],
    look: Callable[[], object],
) -> None:
    """`then` is told whether to keep the rows, or None to let them fail."""
    count, headers = sum(len(each.numbers) for each in doubts), doubts[0].layout.headers
    lines = [
        odd_line(row, f"{shorten(each.name, 40)}  {row.number}" if several else "")
        for each in doubts
        for row in each.rows
    ]
    title = trn("{count:,} row does not look like a record", "{count:,} rows do not look like records", count)
    text = tr(
        "Headings, notes and the like usually do not belong in the table. Skipped rows are listed after the import. "
        "Save a profile, and your answer holds for the next file too."
    )
    if len(lines) < count:
        text += " " + tr("The first {count:,} are shown.").format(count=len(lines))
    alike = all(each.layout.headers == headers for each in doubts)
    Ask(
        parent,
        title.format(count=count),
        text,
        Reply(tr("&Choose row by row…"), look),
        Reply(tr("&Import as they are"), lambda: then(True)),
        Reply(tr("&List them as failed"), lambda: then(None), default=True),
        Reply(tr("&Skip them"), lambda: then(False)),
        cancel(),
        body=_table(tr("Doubtful rows"), headers if alike else (), lines),
    )


def doubted_header(refusal: Refused) -> int | None:
    """The row that is read as the header but looks like a record, if that is what the refusal is about."""
    if not (refusal.question and refusal.question.topic is Topic.HEADER_ROW):
        return None
    return max((int(row) for remedy in refusal.remedies for row in remedy.values), default=None)


def header_answers(row: int, then: Callable[[int], object]) -> list[tuple[str, Callable[[], object]]]:
    return [(tr("There is no header"), lambda: then(0)), (tr("It is the header"), lambda: then(row))]


def ask_header(parent: QWidget, text: str, row: int, then: Callable[[int], object], head: Head | None = None) -> None:
    body = None
    if head:
        rows = [(number, cells) for number, cells in head.grid if number >= row][:5]
        lines = [
            ShownRow(str(number), "", cells, colour=colours.AMBER if number == row else None) for number, cells in rows
        ]
        body = _table(tr("Preview of the file"), [*map(column_letter, range(len(rows[0][1])))], lines)
        body.hideColumn(0)
    text += " " + tr("A header is not imported. Without one, the columns are called A, B, C.")
    answers = [Reply(caption, chosen) for caption, chosen in header_answers(row, then)]
    Ask(parent, tr("Is row {row} the header?").format(row=row), text, *answers, cancel(default=True), body=body)


def _table(name: str, headers: Sequence[str], lines: list[ShownRow]) -> QTableView:
    view, model = few_rows_view(name)
    model.show_lines(headers, lines)
    fit_columns(view, widest=letters(view, 44))
    view.setSizeAdjustPolicy(QTableView.SizeAdjustPolicy.AdjustIgnored)
    height = view.verticalHeader().defaultSectionSize() * (min(len(lines), ROWS_IN_SIGHT) + 2)
    view.setMinimumSize(letters(view, 120), height)
    return view
