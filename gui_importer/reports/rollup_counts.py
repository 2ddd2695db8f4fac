"""A roll-up's counts as a workbook or a CSV file."""

from pathlib import Path
from typing import IO

import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.reports.delimited import as_field, guarded
from gui_importer.reports.destination import check_output_path, drafting
from gui_importer.reports.sheet_cells import ExactSheet, shortened
from gui_importer.rollup import Answer
from gui_importer.sources import SHEET_ROWS
from gui_importer.targets import Address

_Line = list[str | int | None]


def write_counts(answer: Answer, path: Path, address: Address) -> None:
    """In the format that the extension names. Raises `Refused`, leaving `path` as it was."""
    write = {".xlsx": _write_workbook, ".csv": _write_csv}.get(path.suffix.lower())
    if not write:
        raise Refused(tr("{path}: the name must end in .xlsx or .csv.").format(path=path))
    check_output_path(path, path.parent, address)  # no file is being imported
    with drafting(path) as draft:
        write(answer, draft)


def _lines(answer: Answer) -> list[_Line]:
    """The headers are those of the JSON, in every language."""
    lines: list[_Line] = [["period", "group", "distinct"]]
    lines += [[each.period, each.group, each.distinct] for each in answer.counts]
    lines = lines if answer.query.each_group else [line[::2] for line in lines]
    if not answer.rollup.stale:
        return lines
    # The file travels without the exit status, so each line says it.
    header, warning = lines[0], " ".join(answer.rollup.warnings())
    blank: _Line = [None] * len(header)
    return [[*header, "warning"], *([*line, warning] for line in lines[1:] or [blank])]


def _write_csv(answer: Answer, into: IO[bytes]) -> None:
    # Without the BOM, Excel would not read it as UTF-8.
    with open(into.fileno(), "w", encoding="utf-8-sig", newline="", closefd=False) as file:
        for line in _lines(answer):
            file.write(",".join("" if cell is None else as_field(guarded(str(cell))) for cell in line) + "\r\n")


def _write_workbook(answer: Answer, into: IO[bytes]) -> None:
    if len(answer.counts) > SHEET_ROWS:
        raise Refused(tr("There are more counts than a sheet has rows; write a .csv file."))
    book = xlsxwriter.Workbook(into, {"in_memory": True})
    bold, figure = book.add_format({"bold": True}), book.add_format({"num_format": "#,##0"})
    counts, summary = book.add_worksheet("Counts", ExactSheet), book.add_worksheet("Summary", ExactSheet)
    for sheet, lines in ((counts, _lines(answer)), (summary, _summary(answer))):
        sheet.set_column(0, 2, 24)
        for row, line in enumerate(lines):
            for column, cell in enumerate(line):
                if isinstance(cell, int):
                    sheet.write_number(row, column, cell, figure)
                elif cell is not None:
                    heading = not (row if sheet is counts else column)
                    sheet.write_string(row, column, shortened(cell), bold if heading else None)
    counts.freeze_panes(1, 0)
    if answer.rollup.warnings():
        summary.activate()
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None


def _summary(answer: Answer) -> list[_Line]:
    query, own = answer.query, answer.rollup.definition
    facts: list[_Line] = [[tr("Warning"), text] for text in answer.rollup.warnings()]
    groups: list[_Line] = [[tr("Group"), group] for group in query.groups]
    facts += [
        [tr("Roll-up"), answer.rollup.name],
        [tr("Table"), str(own.table)],
        [tr("Distinct"), own.distinct],
        [tr("Time zone"), query.zone],
        [tr("From"), query.first],
        [tr("To"), query.last],
        *groups,
        [tr("Total"), answer.total],
    ]
    for group, total in answer.group_totals.items():
        facts.append([tr("Total"), total, tr("(none)") if group is None else group])
    facts += [[tr("Note"), text] for text in answer.notes()]
    return [line for line in facts if line[1] is not None]
