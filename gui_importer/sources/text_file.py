"""A delimited text file as the rows of a table. It is read anew for each pass, and never held in memory."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from gui_importer.errors import Question, Refused, Topic
from gui_importer.language import tr
from gui_importer.sources.cell_forms import column_letter, is_blank
from gui_importer.sources.cells import Cell
from gui_importer.sources.formats.decoding import DEFAULT_ENCODING, decoded
from gui_importer.sources.formats.delimited import Dialect, Records, find_delimiter
from gui_importer.sources.formats.detect import explained
from gui_importer.sources.grid import Line
from gui_importer.sources.layout.header import Top, unnamed
from gui_importer.sources.limits import Unreadable
from gui_importer.sources.notes import Tally
from gui_importer.sources.sheet import first_lines
from gui_importer.sources.source import Layout, ReadOptions


class TextFile:
    def __init__(self, path: Path, options: ReadOptions) -> None:
        self._path = path
        self._encoding = options.encoding or DEFAULT_ENCODING
        self._version: tuple[int, int] | None = None
        self._field_counts: dict[int, int] = {}
        self.hidden: set[int] = set()
        delimiter = "\t" if options.delimiter in ("\\t", "tab") else options.delimiter
        escape = None if options.escape == '"' else options.escape or None  # doubled quotes are always understood
        _check_marks(delimiter, escape)
        if not delimiter:
            with self._open() as stream:
                delimiter = find_delimiter(stream, escape)
        self._dialect = Dialect(delimiter, escape, options.exact)
        self.options = replace(options, sheet=None, encoding=self._encoding, delimiter=delimiter, escape=escape)

    def top(self, count: int, header_row: int | None) -> Top:
        with self._open() as stream:
            return Top(first_lines(self._lines(stream), count, header_row), delimited=True)

    def widened(self, layout: Layout, top: Top) -> Layout:
        """The layout with the columns that the header line leaves blank at its end, if most rows fill them.

        Where few do, the blank is a trailing separator and those rows have a field too many.
        """
        body = [line for line in top.lines if line.number >= layout.first_row]
        headers = list(layout.headers)
        start = layout.first_column + len(headers)
        if header_row := layout.options.header_row:
            for column in range(start, self._field_counts[header_row]):
                if 2 * sum(column in line.cells for line in body) <= len(body):
                    break
                headers.append(unnamed(column))
        else:
            headers += map(column_letter, range(start, min(self._field_counts[line.number] for line in body)))
        return replace(layout, headers=tuple(headers))

    def batches(self, layout: Layout, tally: Tally) -> Iterator[tuple[Sequence[int], list[list[Cell]]]]:
        with self._open() as stream:
            records = Records(stream, self._dialect)
            for numbers, rows in records:
                for number, row in zip(range(numbers.start, layout.first_row), rows, strict=False):
                    if not all(map(is_blank, row)):
                        tally.before.append(number)
                for number, row in zip(numbers, rows, strict=True) if layout.first_column else ():
                    for column, cell in enumerate(row[: layout.first_column]):
                        if number >= layout.first_row and not is_blank(cell):
                            tally.outside.add_cell(number, column)
                    del row[: layout.first_column]
                yield numbers, rows
            tally.doubtful_quotes = records.doubtful

    def _lines(self, stream: TextIO) -> Iterator[Line]:
        for numbers, rows in Records(stream, self._dialect):
            for number, row in zip(numbers, rows, strict=True):
                if cells := {column: cell for column, cell in enumerate(row) if cell is not None}:
                    self._field_counts[number] = len(row)
                    yield Line(number, dict(cells))

    @contextmanager
    def _open(self) -> Iterator[TextIO]:
        with explained(self._path), self._path.open("rb") as file:
            status = os.fstat(file.fileno())
            version = status.st_size, status.st_mtime_ns
            self._version = self._version or version
            if version != self._version:
                raise Unreadable(tr("it has changed since it was opened"))
            with decoded(file, self._encoding, self._path.name) as stream:
                yield stream


def _check_marks(delimiter: str | None, escape: str | None) -> None:
    if delimiter and (len(delimiter) > 1 or delimiter in '"\r\n'):
        text = tr("The delimiter must be one character, and not a quote or a line break.")
        raise Refused(text, Question(Topic.DELIMITER, text))
    if escape and (len(escape) > 1 or escape in "\r\n" or escape == delimiter):
        raise Refused(tr("The escape must be one character, and not the delimiter or a line break."))
