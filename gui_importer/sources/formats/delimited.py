"""Delimited text as numbered records, a batch at a time."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TextIO, TypeAlias

from gui_importer.language import tr
from gui_importer.sources import limits
from gui_importer.sources.cells import Cell
from gui_importer.sources.notes import Places

Batch: TypeAlias = tuple[range, list[list[Cell]]]

_PIECE = 128 * 1024
_DELIMITERS = "\t;|,"  # on a tie the earlier wins: commas are the likeliest to be part of the values
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*(?:\r\n|\r|\n)', re.I)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "0": "\0"}

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL_LENGTH))


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    escape: str | None
    exact: bool

    def reader(self, lines: list[str]) -> Any:
        return csv.reader(lines, delimiter=self.delimiter, escapechar=self.escape)

    def fields(self, record: str) -> Iterator[tuple[str | None, str]]:
        """Each field's quoted part, if any, and what follows it, both as written. `csv` does not tell them apart."""
        position = 0
        while found := self._field.match(record, position):
            yield found[1], found[2]
            position = found.end() + 1
            if record[found.end() : position] != self.delimiter:
                return

    def cells(self, record: str) -> list[Cell]:
        cells: list[Cell] = []
        for quoted, plain in self.fields(record):
            if quoted is not None:
                text = self._unescape(quoted, '""') + self._unescape(plain, "(?!)")
                cells.append(text if text or self.exact else None)
            else:  # databases write NULL as \N
                cells.append(
                    None if self.escape and plain == f"{self.escape}N" else self._unescape(plain, "(?!)") or None
                )
        return cells

    @cached_property
    def _field(self) -> re.Pattern[str]:
        escape = re.escape(self.escape or "")
        escaped = rf"|{escape}(?:\r\n|.)" if escape else ""
        quoted, plain = f'[^"{escape}]++|""{escaped}', rf"[^{re.escape(self.delimiter)}{escape}\r\n]++{escaped}"
        return re.compile(f'(?:"((?:{quoted})*+)")?((?:{plain})*+)', re.S)

    def _unescape(self, text: str, doubled_quote: str) -> str:
        escaped = f"{re.escape(self.escape)}(.)" if self.escape else "((?!))"
        return re.sub(f"{doubled_quote}|{escaped}", lambda m: _CONTROLS.get(m[1], m[1] or '"'), text, flags=re.S)


def find_delimiter(stream: TextIO, escape: str | None) -> str:
    """The delimiter that a `sep=` line names, else the one that splits the first lines most evenly."""
    start = stream.read(_PIECE).removeprefix("\ufeff")
    if declared := _SEP_LINE.match(start):
        return declared[1]
    lines = io.StringIO(start, newline="").readlines()[:300]
    fits = {mark: _fit(Dialect(mark, escape, False), lines) for mark in _DELIMITERS if mark != escape}
    most = max(split for split, _ in fits.values())
    rivals = [mark for mark, (split, _) in fits.items() if split and split >= 0.6 * most]
    return max(rivals, key=lambda mark: (-fits[mark][1], fits[mark][0]), default=",")


def _fit(dialect: Dialect, lines: list[str]) -> tuple[int, int]:
    """How many lines the delimiter splits from the table's top on, and how many in between it leaves whole."""
    records = [fields for fields in dialect.reader(lines) if "".join(fields).strip()]
    # Some systems end long numbers with a tab, to keep Excel from rounding them.
    widths = [1 if any(f.startswith(",") for f in fields[1:]) else len(fields) for fields in records]
    common = Counter(width for width in widths if width > 1).most_common(1)
    if not common:
        return 0, 0
    usual = common[0][0]
    top = next(index for index, width in enumerate(widths) if width >= usual)
    split = [index for index in range(top, len(widths)) if widths[index] > 1]
    if top and usual < 4 and (len(split) < 2 or 2 * len(split) < len(widths) - top):
        return 0, 0  # a single column, with the mark in some of its values
    return len(split), split[-1] - top + 1 - len(split)


class Records:
    """One pass through a text. A quoted line break stays within its row, and an empty line is a row."""

    def __init__(self, stream: TextIO, dialect: Dialect) -> None:
        self._stream, self._dialect = stream, dialect
        self._next_row = 1
        self._widths: set[int] = set()
        self.doubtful = Places()  # rows with quoted lines that could be rows of their own

    def __iter__(self) -> Iterator[Batch]:
        text = self._stream.read(_PIECE).removeprefix("\ufeff")
        if text[:4096].count("\0") * 8 > len(text[:4096]):
            raise UnicodeError  # UTF-16 passes for UTF-8 or a code page, with a NUL beside each letter
        if declared := _SEP_LINE.match(text):
            text = text[declared.end() :]  # Excel gives this line no row
        while True:
            more = self._stream.read(max(_PIECE, len(text)))
            lines = io.StringIO(text if more else text.removesuffix("\x1a"), newline="").readlines()
            cut_line = lines.pop() if more and lines else ""
            rows, unfinished = self._parse(lines)
            if rows:
                yield range(self._next_row, self._next_row + len(rows)), rows
                self._next_row += len(rows)
            if unfinished and (not more or len(unfinished) > 2 * limits.MAX_CELL_LENGTH):
                raise _unclosed(self._next_row)
            if len(cut_line) > 4 * limits.MAX_CELL_LENGTH:
                raise limits.too_long(self._next_row)
            if not more:
                return
            text = unfinished + cut_line + more

    def _parse(self, lines: list[str]) -> tuple[list[list[Cell]], str]:
        """The whole records in `lines`, and the text of a last one whose quote is still open."""
        dialect = self._dialect
        reader = dialect.reader([*lines, "\n"])  # only an open quote swallows the added line
        rows: list[list[Cell]] = []
        start = 0
        try:
            for fields in reader:
                end = reader.line_num
                if end > len(lines):
                    break
                if end - start > 1:
                    self._check_quotes(lines[start:end], self._next_row + len(rows))
                if len(fields) not in self._widths:
                    if len(fields) > limits.MAX_COLUMNS:
                        raise limits.too_wide(self._next_row + len(rows))
                    self._widths.add(len(fields))
                if (dialect.escape or dialect.exact) and self._needs_care(record := "".join(lines[start:end])):
                    rows.append(dialect.cells(record))
                else:
                    rows.append([field or None for field in fields] if "" in fields else fields)
                start = end
        except csv.Error:
            raise (_unclosed if reader.line_num - start > 1 else limits.too_long)(self._next_row + len(rows)) from None
        return rows, "".join(lines[start:])

    def _needs_care(self, record: str) -> bool:
        escape = self._dialect.escape
        return (self._dialect.exact and '""' in record) or bool(escape and escape in record)

    def _check_quotes(self, lines: list[str], row: int) -> None:
        """Tell a cell of several lines from an open quote that a later row's quote happened to close."""
        record, delimiter = "".join(lines), self._dialect.delimiter
        for quoted, rest in self._dialect.fields(record):
            if quoted and rest.strip() and ("\n" in quoted or "\r" in quoted):
                raise _unclosed(row)
        marks = lines[0].count(delimiter)
        if self._dialect.exact or not marks or marks + 1 not in self._widths:
            return
        alike = [line.count(delimiter) == marks for line in lines if line.strip()]
        if all(alike) and f"{delimiter} " not in record and (len(alike) - 1) * marks >= 4:
            raise _unclosed(row)
        if f"{delimiter} " not in lines[-1] and 2 * sum(alike) > len(alike):
            self.doubtful.add_row(row)


def _unclosed(row: int) -> limits.Unreadable:
    text = tr('a quote (") that opens in row {row} is not closed there, and would swallow the rows below it')
    return limits.Unreadable(text.format(row=row))
