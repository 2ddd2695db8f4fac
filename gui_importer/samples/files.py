"""Writes books to a file as they come, so that any number fit in memory."""

import csv
import datetime as dt
import tempfile
from collections.abc import Iterable
from pathlib import Path

from gui_importer.files import writing
from gui_importer.samples.books import HEADERS, SampleBook
from gui_importer.sources import Cell, ErrorCell

_WIDTHS = (18, 40, 20, 8, 11, 8, 12, 9)


def write_books(path: Path, books: Iterable[SampleBook]) -> None:
    """As CSV or as a workbook, by the extension."""
    write = _write_csv if path.suffix.lower() == ".csv" else _write_workbook
    with writing(path):
        write(path, books)


def _write_csv(path: Path, books: Iterable[SampleBook]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(HEADERS)
        writer.writerows(map(_field, book) for book in books)


def _field(cell: Cell) -> object:
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, float):
        return f"{cell:g}"
    return cell.code if isinstance(cell, ErrorCell) else cell


def _write_workbook(path: Path, books: Iterable[SampleBook]) -> None:
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        workbook = xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": scratch})
        workbook.set_properties({"created": dt.datetime(2024, 1, 1)})  # the same seed gives the same bytes
        sheet = workbook.add_worksheet("Books")
        formats = {"Price": "0.00", "Published": "yyyy-mm-dd"}
        for column, (header, width) in enumerate(zip(HEADERS, _WIDTHS, strict=True)):
            sheet.set_column(column, column, width, workbook.add_format({"num_format": formats.get(header, "General")}))
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, HEADERS, workbook.add_format({"bold": True, "bottom": 1}))
        writers = {
            str: sheet.write_string,
            float: sheet.write_number,
            bool: sheet.write_boolean,
            dt.date: sheet.write_datetime,
            ErrorCell: lambda row, column, cell: sheet.write_formula(row, column, f"={cell.code}", None, cell.code),
        }
        for row, book in enumerate(books, 1):
            for column, cell in enumerate(book):
                if cell is not None:
                    writers[type(cell)](row, column, cell)
        try:
            workbook.close()
        except FileCreateError as error:
            raise error.args[0] from None
