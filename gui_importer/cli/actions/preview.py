"""`preview`: what is read from a file, before any table is involved."""

from itertools import islice
from pathlib import Path

from gui_importer.cli import terminal
from gui_importer.cli.passwords import file_password, with_passwords
from gui_importer.cli.status import Status
from gui_importer.language import tr, trn
from gui_importer.sources import Book, Cell, ReadOptions, Source, cell_kind_value, cell_text, open_book

WIDEST_CELL = 40

Rows = list[tuple[int, list[Cell]]]


def preview(file: Path, options: ReadOptions, limit: int, as_json: bool) -> Status:
    with with_passwords(lambda passwords: open_book(file, file_password(passwords))) as book:
        source = book.source(options)
        numbered = (pair for chunk in source.chunks() for pair in zip(chunk.numbers, chunk.rows, strict=True))
        rows = list(islice(numbered, limit or None))
        notes = source.notes()
        if as_json:
            terminal.show_json(_as_json(book, source, rows))
        else:
            _show(book, source, rows)
    for note in notes:
        terminal.say(terminal.advised(note))
    return Status.DONE


def _as_json(book: Book, source: Source, rows: Rows) -> dict[str, object]:
    layout = source.layout
    return {
        "sheet": layout.options.sheet,
        "sheets": [sheet.name for sheet in book.sheets],
        "header_row": layout.options.header_row,
        "columns": layout.headers,
        "row_count": source.row_count(),
        "rows": [
            {"row": number, "cells": [{"kind": kind, "value": value} for kind, value in map(cell_kind_value, cells)]}
            for number, cells in rows
        ],
    }


def _show(book: Book, source: Source, rows: Rows) -> None:
    layout, count = source.layout, source.row_count()
    if not layout.text_file:
        names = ", ".join(sheet.name for sheet in book.sheets)
        line = tr("Sheet: {sheet} (the file has: {sheets})") if len(book.sheets) > 1 else tr("Sheet: {sheet}")
        terminal.show(line.format(sheet=layout.options.sheet, sheets=names))
    header_row = layout.options.header_row
    terminal.show(tr("Header: row {row}").format(row=header_row) if header_row else tr("Header: none"))
    terminal.show()
    body = [[str(number), *map(cell_text, cells)] for number, cells in rows]
    terminal.show_table([[tr("Row"), *layout.headers], *body], WIDEST_CELL)
    terminal.show()
    if len(rows) < count:
        line = tr("The first {shown:,} of {count:,} rows. --limit 0 shows them all.")
    else:
        line = trn("{count:,} row.", "{count:,} rows.", count)
    terminal.show(line.format(shown=len(rows), count=count))
