"""Delimited text as numbered records, a batch at a time."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TextIO, TypeAlias

from gui_importer.errors import Remedy
from gui_importer.language import tr
from gui_importer.options import NO_QUOTE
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
class Punctuation:
    """How a text file marks off its fields."""

    delimiter: str
    escape: str | None
    exact: bool
    quote: str | None = '"'
    trusted: bool = False  # the user named the quote, so what it encloses is one cell whatever it looks like
    version_1: bool = False  # as such a plan read it: no quote opens after a space, and one within text is dropped

    def reader(self, lines: list[str], strict: bool = False) -> Any:
        """A strict one takes only well-formed text."""
        return csv.reader(
            lines,
            delimiter=self.delimiter,
            escapechar=self.escape,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=self._spaced and not strict,
            strict=strict,
        )

    def has_spaced_quote(self, text: str) -> bool:
        """Whether a field may begin with spaces and a quote, as in `a, "y, z"`."""
        quote = self.quote or ""
        found = rf" {re.escape(quote)}(?<![^{re.escape(self.delimiter)}\r\n ]..)"
        return self._spaced and quote in text and bool(re.search(found, text))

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
            if quoted is None:  # databases write NULL as \N
                cells.append(None if self.escape and plain == f"{self.escape}N" else self._unescape(plain) or None)
            elif plain.strip() and not self.version_1:  # "Eine" Serenade: the quotes are part of the text
                cells.append(self._unescape(f"{self.quote}{quoted}{self.quote}{plain}"))
            else:
                text = self._unescape(quoted, self.quote) + self._unescape(plain)
                cells.append(text if text or self.exact else None)
        return cells

    @cached_property
    def _spaced(self) -> bool:
        return bool(self.quote) and not (self.exact or self.version_1 or self.delimiter == " ")

    @cached_property
    def _field(self) -> re.Pattern[str]:
        escape, quote = re.escape(self.escape or ""), re.escape(self.quote or '"')
        escaped = rf"|{escape}(?:\r\n|.)" if escape else ""
        quoted = f"[^{quote}{escape}]++|{quote}{quote}{escaped}"
        plain = rf"[^{re.escape(self.delimiter)}{escape}\r\n]++{escaped}"
        lead = " *" if self._spaced else "" if self.quote else "(?!)"
        return re.compile(f"(?:{lead}{quote}((?:{quoted})*+){quote})?((?:{plain})*+)", re.S)

    def _unescape(self, text: str, quote: str | None = None) -> str:
        if not self.escape:
            return text.replace(quote * 2, quote) if quote else text
        marked = f"{re.escape(quote * 2) if quote else '(?!)'}|{re.escape(self.escape)}(.)"
        return re.sub(marked, lambda found: _CONTROLS.get(found[1], found[1] or found[0][0]), text, flags=re.S)


def find_delimiter(stream: TextIO, escape: str | None, quote: str | None) -> str:
    """The delimiter that a `sep=` line names, else the one that splits the first lines most evenly."""
    start = stream.read(_PIECE).removeprefix("\ufeff")
    if declared := _SEP_LINE.match(start):
        return declared[1]
    lines = io.StringIO(start, newline="").readlines()[:300]
    found = _likeliest(lines, escape, quote)
    for mark in {escape, quote} & set(_DELIMITERS):
        # A real quote stands at the start of a field. This one only separates them, so the caller must refuse it.
        if mark == (plain := _likeliest(lines, None, '"')) and not (start.startswith(plain) or found + plain in start):
            return plain
    return found


def _likeliest(lines: list[str], escape: str | None, quote: str | None) -> str:
    marks = [mark for mark in _DELIMITERS if mark not in (escape, quote)]
    fits = {mark: _fit(Punctuation(mark, escape, False, quote), lines) for mark in marks}
    most = max(split for split, _ in fits.values())
    rivals = [mark for mark, (split, _) in fits.items() if split and split >= 0.6 * most]
    return max(rivals, key=lambda mark: (-fits[mark][1], fits[mark][0]), default=",")


def _fit(punctuation: Punctuation, lines: list[str]) -> tuple[int, int]:
    """How many lines the delimiter splits from the table's top on, and how many in between it leaves whole."""
    records = [fields for fields in punctuation.reader(lines) if "".join(fields).strip()]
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


class DelimitedRecords:
    """One pass through a text. A quoted line break stays within its row, and an empty line is a row."""

    def __init__(self, stream: TextIO, punctuation: Punctuation) -> None:
        self._stream, self._punctuation = stream, punctuation
        self._next_row = 1
        self._last_doubted = 0  # some lines are parsed twice
        self._widths: set[int] = set()
        self.doubtful = Places()  # rows with quoted lines that could be rows of their own
        self.unended = 0  # the last row, once it is read, if it has no line end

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
            if not more and lines and not lines[-1].endswith(("\n", "\r")):
                self.unended = self._next_row + len(rows) - 1
            if rows:
                yield range(self._next_row, self._next_row + len(rows)), rows
                self._next_row += len(rows)
            if unfinished and (not more or len(unfinished) > 2 * limits.MAX_CELL_LENGTH):
                raise self._unclosed(self._next_row, unfinished)
            if len(cut_line) > 4 * limits.MAX_CELL_LENGTH:
                raise limits.too_long(self._next_row)
            if not more:
                return
            text = unfinished + cut_line + more

    def _parse(self, lines: list[str], well_formed: bool = True) -> tuple[list[list[Cell]], str]:
        """The whole records in `lines`, and the text of a last one whose quote is still open.

        `csv` alone is quick, and right for well-formed text. In other text it only finds where records end.
        """
        punctuation = self._punctuation
        well_formed = well_formed and not punctuation.has_spaced_quote("".join(lines))
        careful = punctuation.escape or punctuation.exact or not well_formed
        reader = punctuation.reader([*lines, "\n"], well_formed)  # only an open quote swallows the added line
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
                if careful and self._needs_care(record := "".join(lines[start:end]), well_formed):
                    if not well_formed and "\\" in record:
                        self._check_escapes(record, self._next_row + len(rows))
                    rows.append(punctuation.cells(record))
                else:
                    rows.append([field or None for field in fields] if "" in fields else fields)
                start = end
        except csv.Error:
            if not well_formed:
                row = self._next_row + len(rows)
                several = reader.line_num - start > 1
                raise self._unclosed(row, lines[start]) if several else limits.too_long(row) from None
            if reader.line_num <= len(lines):
                return self._parse(lines, well_formed=False)
        return rows, "".join(lines[start:])

    def _needs_care(self, record: str, well_formed: bool) -> bool:
        escape, quote = self._punctuation.escape, self._punctuation.quote
        if escape and escape in record:
            return True
        if not quote:
            return False
        return self._punctuation.exact and quote * 2 in record if well_formed else quote in record or " " in record

    def _check_escapes(self, record: str, row: int) -> None:
        """In "a \\"b\\" c" the second quote does not end the field, which only an escape character explains."""
        punctuation = self._punctuation
        if punctuation.escape or punctuation.trusted or punctuation.version_1:
            return
        if any(quoted and quoted.endswith("\\") and rest.strip() for quoted, rest in punctuation.fields(record)):
            raise limits.Unreadable(tr("row {row} has a backslash before a quote").format(row=row), escape_remedy())

    def _check_quotes(self, lines: list[str], row: int) -> None:
        """Tell a cell of several lines from an open quote that a later row's quote happened to close."""
        punctuation, record = self._punctuation, "".join(lines)
        for quoted, rest in punctuation.fields(record):
            if quoted and rest.strip() and ("\n" in quoted or "\r" in quoted):
                raise self._unclosed(row, record)
        delimiter = punctuation.delimiter
        marks = lines[0].count(delimiter)
        taken_as_written = punctuation.trusted or (punctuation.exact and punctuation.version_1)
        if taken_as_written or not marks or marks + 1 not in self._widths:
            return
        alike = [line.count(delimiter) == marks for line in lines if line.strip()]
        least = 1 if delimiter == "\t" and not punctuation.version_1 else 4  # a cell seldom holds a tab
        if all(alike) and f"{delimiter} " not in record and (len(alike) - 1) * marks >= least:
            one_cell = Remedy(tr("If those lines are one cell, use {how}."), "quote", (punctuation.quote or "",))
            raise self._unclosed(row, record, one_cell)
        if f"{delimiter} " not in lines[-1] and 2 * sum(alike) > len(alike) and row > self._last_doubted:
            self.doubtful.add_row(row)
            self._last_doubted = row

    def _unclosed(self, row: int, record: str, *more: Remedy) -> limits.Unreadable:
        text = tr('a quote (") that opens in row {row} is not closed there, and would swallow the rows below it')
        remedies = [Remedy(tr("If quotes are plain text in this file, use {how}."), "quote", (NO_QUOTE,)), *more]
        if not self._punctuation.escape and f"\\{self._punctuation.quote}" in record:
            remedies.insert(0, escape_remedy())
        return limits.Unreadable(text.format(row=row), *remedies)


def splitting_remedies(row: list[Cell]) -> list[Remedy]:
    """For a line with too many fields: the options that would keep together what seems to have been cut apart."""
    texts = [cell.strip() for cell in row if type(cell) is str]
    if any(text.endswith("\\") or '\\"' in text for text in texts):
        return [escape_remedy()]
    if any(text.startswith("'") for text in texts) and any(text.endswith("'") for text in texts):
        return [Remedy(tr("If single quotes enclose this file's fields, use {how}."), "quote", ("'",))]
    return []


def escape_remedy() -> Remedy:
    return Remedy(tr("If a backslash escapes the next character in this file, use {how}."), "escape", ("\\",))
