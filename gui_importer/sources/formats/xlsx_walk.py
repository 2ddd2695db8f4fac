"""Reads an .xlsx sheet element by element: slowly, but from its first row on and however the XML is spelt."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from gui_importer.sources.area import Area, column_index, parse_range
from gui_importer.sources.cell_forms import column_letter
from gui_importer.sources.cells import NO_RESULT, PICTURE, Cell, ErrorCell
from gui_importer.sources.formats.archive import Archive, walk_xml
from gui_importer.sources.formats.dates import from_iso
from gui_importer.sources.formats.formulas import adds_own_column
from gui_importer.sources.formats.number_formats import number_cell, temporal_kind
from gui_importer.sources.grid import Grid, formula_text
from gui_importer.sources.marks import Mark

TRUE = ("1", "true")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


@dataclass(frozen=True)
class Context:
    """What a sheet's cells need from the rest of the workbook."""

    formats: dict[str, str]  # number format by style index
    fonts: dict[str, int]  # the marks of each style that is bold or struck through
    date_1904: bool
    uncalculated: bool  # the writer asks for a calculation on opening
    pictures: bool  # some cells hold pictures
    currencies: bool  # amounts are to have their format's currency

    def error(self, code: str, has_rich_value: bool) -> ErrorCell:
        return PICTURE if has_rich_value and self.pictures else ErrorCell(code)


def merges_of(references: Iterable[str]) -> list[Area]:
    return [area for _, area in filter(None, map(parse_range, references))]


def _unescape(text: str) -> str:
    if "_x" not in text:
        return text
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins escaped surrogate pairs


class _RichText(str):
    """A text of several fonts. Each run says whether it is struck through, or None if it has the cell's font."""

    runs: list[tuple[str, bool | None]]


class _Texts:
    """Gathers the text of <t> and <v> elements, without phonetic guides."""

    def __init__(self) -> None:
        self._parts: list[str] = []
        self._runs: list[tuple[str, bool | None]] = []
        self._struck: bool | None = None
        self._wanted = False
        self._phonetic = False

    def mark(self, tag: str, attributes: dict[str, str] | None) -> None:
        """An element opens, or with None it closes."""
        opens = attributes is not None
        if tag == "t" or tag == "v":
            self._wanted = opens and not self._phonetic
        elif tag == "rPh":
            self._phonetic = opens
        elif tag == "r" and not opens:
            self._runs.append((_unescape("".join(self._parts)), self._struck))
            self._parts, self._struck = [], None
        elif attributes is not None and tag in ("rPr", "strike"):
            self._struck = tag == "strike" and attributes.get("val", "1") in TRUE

    def add(self, text: str) -> None:
        if self._wanted:
            self._parts.append(text)

    def take(self) -> str:
        text = _unescape("".join(self._parts))
        self._parts.clear()
        if self._runs:
            text = _RichText("".join(part for part, _ in self._runs) + text)
            text.runs, self._runs = self._runs, []
        return text


class SharedStrings:
    """The workbook's texts by index. A preview's may lie anywhere, so only the pieces that hold them are parsed."""

    def __init__(self, archive: Archive, part: str) -> None:
        self._pieces = self._cut(archive, part)
        self._starts = [0]  # the index of each piece's first text
        self._held: list[bytes | list[str]] = []
        self._texts = _Texts()
        self._strings: list[str] = []

    def __getitem__(self, index: int) -> str:
        while index >= self._starts[-1]:
            piece, count = next(self._pieces)
            self._held.append(piece)
            self._starts.append(self._starts[-1] + count)
        at = bisect_right(self._starts, index) - 1
        strings = self._held[at]
        if isinstance(strings, bytes):
            strings = self._held[at] = self._parse(strings)
        return strings[index - self._starts[at]]

    def _cut(self, archive: Archive, part: str) -> Iterator[tuple[bytes | list[str], int]]:
        """Pieces that can be parsed alone, each with the number of its texts."""
        root = re.search(rb"<(\w+:)?sst\b", next(archive.pieces(part)))
        prefix = (root and root[1]) or b""
        end, empty = b"</%ssi>" % prefix, re.compile(rb"<%ssi\s*/>" % prefix)
        for index, piece in enumerate(archive.pieces_ending(part, end, 32 * 1024)):
            piece = b"<%ssst>%s" % (prefix, piece) if index else piece
            if piece.endswith(end) and b"<!" not in piece:
                yield piece, piece.count(end) + len(empty.findall(piece))
            else:
                strings = self._parse(piece)
                yield strings, len(strings)

    def _parse(self, piece: bytes) -> list[str]:
        self._strings = []
        next(walk_xml([piece], self._start, self._end, self._texts.add))
        return self._strings

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._texts.mark(name.rpartition(":")[2], attributes)

    def _end(self, name: str) -> None:
        tag = name.rpartition(":")[2]
        if tag == "si":
            self._strings.append(self._texts.take())
        else:
            self._texts.mark(tag, None)


class SheetWalk:
    def __init__(self, context: Context, strings: SharedStrings) -> None:
        self._context, self._strings = context, strings
        self._grid = Grid()
        self._texts = _Texts()
        self._row, self._column = 0, -1
        self._attributes: dict[str, str] = {}
        self._in_data = self._has_formula = self._has_value = self._calculated = False
        self._zero_results: list[tuple[int, int]] = []
        self._formula: list[str] = []

    def read(self, pieces: Iterator[bytes], rows: int | None) -> Grid:
        for _ in walk_xml(pieces, self._start, self._end, self._text):
            if self._grid.stops_at(rows):
                break
        for row, column in () if self._calculated else self._zero_results:
            self._grid.put(row, column, NO_RESULT)
        return self._grid

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if not self._in_data:
            self._in_data = tag == "sheetData"
            if tag == "mergeCell":
                self._grid.merges += merges_of([attributes.get("ref", "")])
        elif tag == "c":
            self._start_cell(attributes)
        elif tag == "row":
            self._row, self._column = int(attributes.get("r") or self._row + 1), -1
            if attributes.get("hidden") in TRUE:
                self._grid.hidden.add(self._row)
        elif tag == "f":
            self._has_formula, self._formula = True, []
        else:
            if tag == "is":
                self._texts.take()  # some writers give the text in <v> as well
            self._has_value = True
            self._texts.mark(tag, attributes)

    def _text(self, text: str) -> None:
        if self._has_formula and not self._has_value:
            self._formula.append(text)
        else:
            self._texts.add(text)

    def _start_cell(self, attributes: dict[str, str]) -> None:
        self._attributes, self._has_formula, self._has_value = attributes, False, False
        reference = attributes.get("r", "")
        letters = reference.rstrip("0123456789")
        self._column = column_index(letters) if letters else self._column + 1
        if letters and letters != reference:
            self._row = int(reference[len(letters) :])

    def _end(self, name: str) -> None:
        tag = name.rpartition(":")[2]
        if tag == "sheetData":
            self._in_data = False
        elif tag != "c":
            self._texts.mark(tag, None)
        elif self._in_data and (cell := self._cell(self._texts.take())) is not None:
            self._put(cell)

    def _put(self, cell: Cell) -> None:
        marks = self._context.fonts.get(self._attributes.get("s", "0"), 0)
        if self._has_formula and adds_own_column("".join(self._formula).strip(), column_letter(self._column)):
            marks |= Mark.SUM
        if self._has_formula and getattr(cell, "value", cell) == 0:
            marks |= Mark.ZERO
        if type(cell) is _RichText:
            self._grid.marks.add_runs(self._row, self._column, marks, cell.runs)
            cell = str(cell)
        elif marks:
            self._grid.marks.add(self._row, self._column, marks)
        self._grid.put(self._row, self._column, cell)

    def _cell(self, text: str) -> Cell:
        kind = self._attributes.get("t", "n")
        if self._has_formula:
            if not text and not (self._has_value and kind in ("str", "inlineStr")):
                return NO_RESULT
            if text != "0":
                self._calculated = True
            elif self._context.uncalculated:
                self._zero_results.append((self._row, self._column))
        if kind in ("str", "inlineStr"):
            return formula_text(text) if self._has_formula else text or None
        if not (text := text.strip()):
            return None
        if kind == "s":
            return self._strings[int(text)] or None
        if kind == "b":
            return text.lower() in TRUE
        if kind == "e":
            return self._context.error(text, "vm" in self._attributes)
        code = self._context.formats.get(self._attributes.get("s", "0"), "")
        if kind == "d":
            return from_iso(temporal_kind(code), text)
        return number_cell(text, code, self._context.date_1904, self._context.currencies)
