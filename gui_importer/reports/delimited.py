"""The failed rows as CSV: safe to open in Excel, and fit to be imported again."""

import csv
import re
from pathlib import Path

from gui_importer.language import tr
from gui_importer.reports.failed import FailedRow, FailedTable
from gui_importer.runs import Journal, Run
from gui_importer.sources import Cell, ErrorCell, Shown, cell_text

LOST_DIGITS = 1e15

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-(0|[1-9]\d{0,10})(\.\d+)?")
_DIGITS_AT_RISK = re.compile(r"0\d+|\d{12,}")  # Excel drops the zeros, or rounds to 1.23E+11
_WRAPPED = re.compile(r'="(?:[^"]|"")*"')


def write(journal: Journal, run: Run, path: Path) -> None:
    table = FailedTable(run.plan)
    text_file = run.plan.layout.text_file
    # Without the BOM, Excel would not read it as UTF-8.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([_field(header, text_file) for header in table.headers])
        for row in map(table.row, journal.failed(run.id)):
            cells = [*row.cells, str(row.number), row.reason, *(row.surplus or _guard(row, table))]
            writer.writerow([_field(cell, text_file) for cell in cells])


def _guard(row: FailedRow, table: FailedTable) -> list[Cell]:
    """CSV has no error cells, and #N/A would pass for text. A field after the reason keeps the row failing."""
    if any(isinstance(row.cells[index], ErrorCell) for index in table.mapped):
        return [tr("Clear this cell once the error in this row is mended.")]
    return []


def _field(cell: Cell, text_file: bool) -> str:
    number = cell.value if isinstance(cell, Shown) else cell
    if isinstance(number, float) and abs(number) >= LOST_DIGITS:
        return f"{number:.14E}"  # in full, its made-up last digits would pass for real ones
    text = cell_text(cell)
    if text_file and _WRAPPED.fullmatch(text):
        return text
    if (_FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text)) or _DIGITS_AT_RISK.fullmatch(text):
        return '="' + text.replace('"', '""') + '"'
    return text
