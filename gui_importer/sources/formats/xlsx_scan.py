"""Searches an .xlsx sheet's bytes for what calamine does not tell: styles, errors, formulas, hidden rows."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from gui_importer.sources.area import Area, column_index
from gui_importer.sources.cell_forms import column_letter
from gui_importer.sources.cells import NO_RESULT, PICTURE, ErrorCell
from gui_importer.sources.formats.formulas import adds_own_column
from gui_importer.sources.formats.number_formats import show_by
from gui_importer.sources.formats.xlsx_walk import Context, merges_of
from gui_importer.sources.grid import Grid
from gui_importer.sources.marks import Mark

_CELL = rb'<c r="([A-Z]+)(\d+)"'
_FORMULA = _CELL + rb"([^>]*+)>\s*<f\b(?:[^>]*/>|[^>]*>[^<]*</f>)\s*"
_NO_RESULT = re.compile(_FORMULA + rb"(<v\s*/>|<v></v>)?\s*</c>")
_ZERO_RESULT = re.compile(_FORMULA + rb"<v>0</v>")
_MAY_ADD = re.compile(rb"<f\b[^>]*+>((?:[^<]*?(?:SUM|SUBTOTAL|AGGREGATE)\(|\+?([A-Z]+)\d+\+\2\d)[^<]*+)")
_CELL_START = re.compile(_CELL)
_STRIKE = re.compile(rb"""strike(?! val=["'](?:0|false))[^>]*/>""")
_PICTURE = re.compile(_FORMULA + rb"<v>=(?:_xlfn\.)?DISPIMG\(")
_ERROR = re.compile(_CELL + rb'([^>]*\st="e"[^>]*)>(?:(?!</c>|<c ).)*?<v>([^<]+)', re.S)
_HIDDEN = re.compile(rb'<row r="(\d+)"[^>]* hidden="(?:1|true)"')
_MERGE = re.compile(rb"""mergeCell\s+ref=["']([^"']+)""")
_CELL_ROW = re.compile(rb'<c r="[A-Z]+(\d+)"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)\d[^>/]*+(>(?!</c>))?')
_ODD_ROW = re.compile(rb'<row(?! r="\d+"[^>\'\t\r\n]*+>)\b')
_ODD_VALUE = re.compile(rb"<v>(?:[-+]?(?i:inf|infinity|nan)<|[^<]*_x[0-9A-Fa-f]{4}_)")
_ODD_INLINE = re.compile(rb'"inlineStr"[^>/]*+>\s*<v>')
_BARE_SPACE = re.compile(rb"<t>(?:\s|[^<]*+(?<=\s))")
_PREFIX = re.compile(rb"<(\w+:)?worksheet\b")


class Unusual(Exception):
    """The sheet is not spelt as Excel spells it, or is too sparse to be held as a rectangle."""


def check_texts(piece: bytes) -> None:
    """Calamine would drop outer spaces that are not marked as preserved, split escaped surrogate pairs, and
    tell nothing of a part that is struck through."""
    if _holds(piece, b"strike", b"k") and _STRIKE.search(piece):
        raise Unusual
    if _holds(piece, b":t>", b":"):
        piece = re.sub(rb"<\w+:t>", b"<t>", piece)
    if _holds(piece, b"<!", b"!") or _holds(piece, b"_xD8", b"_") or _BARE_SPACE.search(piece):
        raise Unusual


def _holds(piece: bytes, word: bytes, rare_byte: bytes) -> bool:
    """Looking for one byte is many times quicker, and mostly settles it."""
    return rare_byte in piece and word in piece


def find_merges(piece: bytes) -> list[Area]:
    return merges_of(reference.decode() for reference in _MERGE.findall(piece)) if _holds(piece, b"merge", b"m") else []


def check_extent(pieces: Iterable[bytes]) -> None:
    """Calamine holds a sheet as a rectangle, so this must come first. The sheet's own <dimension> is often wrong."""
    cells = last_row = width = 0
    piece = b""
    for piece in _without_prefix(pieces):
        if _holds(piece, b":c ", b":"):
            raise Unusual
        start = 0
        # One search finds both the cells that lie further right than any so far and those that are oddly spelt.
        while further := _beyond(width).search(piece, start):
            if not (cell := _FILLED_CELL.match(piece, further.start())):
                raise Unusual
            if cell[2]:
                width = max(width, column_index(cell[1].decode()) + 1)
            start = cell.end()
        if (last_value := max(piece.rfind(b"</v>"), piece.rfind(b"</is>"))) >= 0:
            cells += piece.count(b"</c>")
            if last_cell := _CELL_ROW.match(piece, piece.rfind(b"<c ", 0, last_value)):
                last_row = max(last_row, int(last_cell[1]))
    if b"</worksheet>" not in piece or last_row * width > max(3 * cells, 2_000_000):
        raise Unusual


@cache
def _beyond(width: int) -> re.Pattern[bytes]:
    """Any cell but an empty one, or one that is known to lie in the first `width` columns."""
    last = column_letter(width - 1) if width else ""
    within = [
        *("[A-Z]" * length for length in range(1, len(last))),
        *(
            f"{last[:at]}[A-{chr(ord(last[at]) - 1)}]{'[A-Z]' * (len(last) - at - 1)}"
            for at in range(len(last))
            if last[at] > "A"
        ),
        *filter(None, [last]),
    ]
    known = rf' r="(?:{"|".join(within)})\d|' if within else ""
    return re.compile(rf'<c(?!{known} r="[A-Z]+\d[^>/]*+/|[a-z])'.encode())


def _without_prefix(pieces: Iterable[bytes]) -> Iterator[bytes]:
    prefix = None
    for piece in pieces:
        if prefix is None:
            if not (root := _PREFIX.search(piece)):
                raise Unusual
            prefix = root[1] or b""
        yield piece.replace(b"<" + prefix, b"<").replace(b"</" + prefix, b"</") if prefix else piece


class SheetScan:
    def __init__(self, context: Context, pieces: Iterable[bytes]) -> None:
        """`pieces` end at the end of a row. Raises `Unusual` where the findings could not be trusted."""
        self._context = context
        shown = [
            style for style, code in context.formats.items() if show_by(code, context.date_1904, context.currencies)
        ]
        if "0" in shown:
            raise Unusual
        styles = "|".join({*shown, *context.fonts}).encode()
        self._styled = re.compile(_CELL + rb'[^>]*?\ss="(%s)"[^>/]*+>' % styles) if styles else None
        # Most often only the header is bold, and looking for its style spares the search in all other pieces.
        self._rare = [b's="%s"' % style.encode() for style in context.fonts] if len(context.fonts) < 4 else []
        self._rare *= not shown
        self._sums: list[tuple[bytes, int]] = []
        self._styled_rows: defaultdict[tuple[bytes, bytes], array[int]] = defaultdict(lambda: array("L"))
        self._errors: list[tuple[bytes, int, ErrorCell]] = []
        self._zero_results: list[tuple[bytes, int]] = []
        self._hidden: set[int] = set()
        self._merges: list[Area] = []
        self._results = 0
        self._scan(pieces)

    def amend(self, grid: Grid) -> None:
        """Add the findings to the plain values that calamine read."""
        grid.hidden, grid.merges = self._hidden, self._merges
        for (letters, style), rows in self._styled_rows.items():
            column, code = column_index(letters.decode()), self._context.formats.get(style.decode(), "")
            if show := show_by(code, self._context.date_1904, self._context.currencies):
                grid.show_numbers(column, rows, show)
            for row in rows if (marks := self._context.fonts.get(style.decode(), 0)) else ():
                grid.marks.add(row, column, marks)
        for mark, cells in ((Mark.SUM, self._sums), (Mark.ZERO, self._zero_results)):
            for letters, row in cells:
                grid.marks.add(row, column_index(letters.decode()), mark)
        # Programs that cannot calculate save 0 for every formula, and ask Excel to calculate on opening.
        if self._context.uncalculated and len(self._zero_results) == self._results:
            self._errors += [(letters, row, NO_RESULT) for letters, row in self._zero_results]
        for letters, row, error in self._errors:
            grid.put(row, column_index(letters.decode()), error)

    def has_struck_cells(self) -> bool:
        return any(self._context.fonts.get(style.decode(), 0) & Mark.STRUCK for _, style in self._styled_rows)

    def _scan(self, pieces: Iterable[bytes]) -> None:
        for piece in _without_prefix(pieces):
            self._check_spelling(piece)
            self._find_errors(piece)
            if self._styled and (not self._rare or any(style in piece for style in self._rare)):
                for letters, row, style in self._styled.findall(piece):
                    self._styled_rows[letters, style].append(int(row))
            if _holds(piece, b"hidden", b"h"):
                self._hidden.update(map(int, _HIDDEN.findall(piece)))
            self._merges += find_merges(piece)

    def _check_spelling(self, piece: bytes) -> None:
        if _holds(piece, b't="d"', b"d") or _holds(piece, b"<!", b"!") or _ODD_ROW.search(piece):
            raise Unusual
        if _holds(piece, b"inlineStr", b"S"):
            if _ODD_INLINE.search(piece):
                raise Unusual
            check_texts(piece)
        if any(mark in piece for mark in (b"_", b"N", b"I", b"i", b"nan")) and _ODD_VALUE.search(piece):
            raise Unusual

    def _find_errors(self, piece: bytes) -> None:
        for letters, row, attributes, code in _ERROR.findall(piece) if _holds(piece, b't="e"', b"e") else ():
            self._errors.append((letters, int(row), self._context.error(code.decode(), b" vm=" in attributes)))
        if b"f" not in piece or not (formulas := piece.count(b"<f>") + piece.count(b"<f ") + piece.count(b"<f/")):
            return
        self._results += formulas
        for letters, row, attributes, empty_value in _NO_RESULT.findall(piece):
            if not (empty_value and b't="str"' in attributes):
                self._errors.append((letters, int(row), NO_RESULT))
                self._results -= 1
        if b"</f><v>0<" in piece or b"/><v>0<" in piece or b" <v>0<" in piece or self._context.uncalculated:
            self._zero_results += [(letters, int(row)) for letters, row, _ in _ZERO_RESULT.findall(piece)]
        for formula in _MAY_ADD.finditer(piece):
            cell = _CELL_START.match(piece, piece.rfind(b"<c ", 0, formula.start()))
            if cell and cell[1] in formula[1] and adds_own_column(formula[1].decode(), cell[1].decode()):
                self._sums.append((cell[1], int(cell[2])))
        if b"DISPIMG" in piece:
            self._errors += [(letters, int(row), PICTURE) for letters, row, _ in _PICTURE.findall(piece)]
