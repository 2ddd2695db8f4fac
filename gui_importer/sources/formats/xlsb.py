"""Excel's binary workbook: .xlsb. The record numbers and layouts are those of [MS-XLSB]."""

import struct
from collections.abc import Iterator

from gui_importer.sources import limits
from gui_importer.sources.area import Area, Named
from gui_importer.sources.cells import PICTURE, Cell, ErrorCell
from gui_importer.sources.formats.archive import Archive
from gui_importer.sources.formats.formulas import adds_own_column_binary
from gui_importer.sources.formats.number_formats import BUILT_IN, Show, mixes_currencies, show_by
from gui_importer.sources.grid import Grid, SheetInfo, Workbook, formula_text
from gui_importer.sources.marks import Mark, font_marks, font_runs

_ROW, _BLANK, _RK, _ERROR, _BOOLEAN, _REAL, _TEXT, _SHARED = range(8)
_FORMULA_TEXT, _FORMULA_REAL, _FORMULA_BOOLEAN, _FORMULA_ERROR = range(8, 12)
_SHORT_BLANK, _SHORT_SHARED = 12, 18  # the plain kinds again, each in the column after the last cell
_STRING, _FORMAT, _STYLE, _RICH_VALUE, _RICH_TEXT = 19, 44, 47, 50, 62
_END_OF_DATA, _PROPERTIES, _SHEET, _MERGE, _CELL_STYLES = 146, 153, 156, 176, 617
_NAME, _FONT, _TABLE, _SHEET_REFERENCES = 39, 43, 343, 362
_ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}
_INTEGER, _PAIR, _DOUBLE = struct.Struct("<i"), struct.Struct("<II"), struct.Struct("<d")


class Xlsb(Workbook):
    def __init__(self, archive: Archive, main: str) -> None:
        self._archive = archive
        self._parts: dict[str, str] = {}
        self.sheets: list[SheetInfo] = []
        relations = archive.relations(main)
        for kind, body in self._records(main):
            if kind == _PROPERTIES:
                self.date_1904 = bool(body[0] & 1)
            elif kind == _SHEET:
                relation = _text(body, 8)
                part_kind, part = relations.get(relation, ("", ""))
                if part_kind == "worksheet":
                    name = _text(body, 12 + 2 * len(relation))
                    self._parts[name] = part
                    self.sheets.append(SheetInfo(name, hidden=bool(body[0])))
        self._pictures = archive.has_cell_pictures(main)
        self._main = main
        self._fonts: dict[int, int] = {}  # the marks of each font
        self._marks: dict[int, int] = {}  # and of each style
        self._codes = self._read_styles(archive.related(main, "styles"))
        self._strings_part = archive.related(main, "sharedStrings")

    def read(self, sheet: str, encoding: str | None, rows: int | None, currencies: bool = False) -> Grid:
        grid = Grid()
        records = self._records(self._parts[sheet])
        mixed = currencies or mixes_currencies(self._codes)
        self._shows = {index: show_by(code, self.date_1904, mixed) for index, code in enumerate(self._codes)}
        self._read_cells(records, grid, rows)
        if grid.whole or grid.has_gaps_at_top():
            for kind, body in records:
                if kind == _MERGE:
                    grid.merges.append(_area(body))
        for _, area, has_totals in self._tables(self._parts[sheet]):
            for column in area.columns if has_totals else ():
                grid.marks.add(area.bottom, column, Mark.TOTALS)
        return grid

    def names(self) -> list[Named]:
        found = [
            Named(name, sheet, area) for sheet, part in self._parts.items() for name, area, _ in self._tables(part)
        ]
        sheets: list[str] = []
        referred: list[int] = []
        for kind, body in self._records(self._main):
            if kind == _SHEET:
                sheets.append(_text(body, 12 + 2 * len(_text(body, 8))))
            elif kind == _SHEET_REFERENCES:
                referred = [first for _, first, _ in struct.iter_unpack("<3i", body[4:])]
            elif kind == _NAME:
                formula = body[_after_text(body, 9) :]
                if formula.startswith(b"\x0f\0\0\0\x3b"):  # of 15 bytes, which are one range of some sheet
                    reference, top, bottom, left, right = struct.unpack_from("<HIIHH", formula, 5)
                    if 0 <= referred[reference] < len(sheets):
                        area = Area(top + 1, left & 0x3FFF, bottom + 1, right & 0x3FFF)
                        found.append(Named(_text(body, 9), sheets[referred[reference]], area))
        return found

    def _tables(self, part: str) -> Iterator[tuple[str, Area, bool]]:
        """The name and range of each table that a sheet defines, and whether its last row holds totals."""
        for relation, target in self._archive.relations(part).values():
            for kind, body in self._records(target if relation == "table" and target in self._archive else None):
                if kind == _TABLE:
                    yield _text(body, _after_text(body, 64)), _area(body), bool(body[28])

    def _read_cells(self, records: Iterator[tuple[int, bytes]], grid: Grid, rows: int | None) -> None:
        strings: list[str] = []
        rich_texts: dict[int, bytes] = {}
        unread = (body for kind, body in self._records(self._strings_part) if kind == _STRING)
        row, column, rich = 0, -1, False
        for kind, body in records:
            if kind == _ROW:
                if grid.stops_at(rows):
                    return
                row, column = _PAIR.unpack_from(body)[0] + 1, -1
                if body[11] & 0x10:
                    grid.hidden.add(row)
            elif kind <= _SHORT_SHARED or kind == _RICH_TEXT:
                if _SHORT_BLANK <= kind <= _SHORT_SHARED:
                    kind, body = kind - _SHORT_BLANK + _BLANK, _INTEGER.pack(column + 1) + body
                column, style = _PAIR.unpack_from(body)
                marks, rich_text = self._marks.get(style & 0xFFFFFF, 0), None
                if kind == _SHARED:
                    index = _INTEGER.unpack_from(body, 8)[0]
                    while index >= len(strings):
                        if (string := next(unread))[0] & 1:
                            rich_texts[len(strings)] = string
                        strings.append(_text(string, 1))
                    cell: Cell = strings[index] or None
                    rich_text = rich_texts.get(index)
                else:
                    cell = PICTURE if rich and self._pictures else _cell(kind, body, self._shows.get(style & 0xFFFFFF))
                    if kind == _FORMULA_REAL:
                        marks |= Mark.SUM if adds_own_column_binary(body[22:], column, row_bytes=4) else 0
                        marks |= 0 if any(body[8:16]) else Mark.ZERO
                    elif kind == _RICH_TEXT and body[8] & 1:
                        rich_text = body[8:]
                rich = False
                if rich_text:
                    grid.marks.add_runs(row, column, marks, self._runs(rich_text))
                elif marks:
                    grid.marks.add(row, column, marks)
                if cell is not None:
                    grid.put(row, column, cell)
            elif kind == _RICH_VALUE:
                rich = True
            elif kind == _END_OF_DATA:
                return
        raise limits.damaged()

    def _runs(self, body: bytes) -> list[tuple[str, bool | None]]:
        at = _after_text(body, 1)
        fonts = struct.iter_unpack("<HH", body[at + 4 : at + 4 + 4 * _INTEGER.unpack_from(body, at)[0]])
        return font_runs(_text(body, 1), [(start, bool(self._fonts.get(f, 0) & Mark.STRUCK)) for start, f in fonts])

    def _read_styles(self, part: str | None) -> list[str]:
        """The number format of each style."""
        codes, ids = dict(BUILT_IN), list[int]()
        for kind, body in self._records(part):
            if kind == _FORMAT:
                codes[int.from_bytes(body[:2], "little")] = _text(body, 2)
            elif kind == _FONT:
                self._fonts[len(self._fonts)] = font_marks(int.from_bytes(body[4:6], "little") > 500, body[2] & 8)
            elif kind == _STYLE:
                self._marks[len(ids)] = self._fonts.get(int.from_bytes(body[4:6], "little"), 0)
                ids.append(int.from_bytes(body[2:4], "little"))
            elif kind == _CELL_STYLES:
                ids.clear()  # those so far were the named styles
        return [codes.get(number, "") for number in ids]

    def _records(self, part: str | None) -> Iterator[tuple[int, bytes]]:
        """Each record's kind and body. Kind and size are written in groups of seven bits."""
        data = b""
        for piece in self._archive.pieces(part) if part else ():
            data += piece
            start, length = 0, len(data)
            while start + 1 < length:
                kind, size, at = data[start], data[start + 1], start + 2
                if kind > 127 or size > 127:
                    kind, at = _number(data, start)
                    size, at = _number(data, at)
                if at + size > length:
                    break
                start = at + size
                yield kind, data[at:start]
            data = data[start:]


def _number(data: bytes, at: int) -> tuple[int, int]:
    """The number and where it ends, which is past the data if it is cut off."""
    number = 0
    for index, byte in enumerate(data[at : at + 4]):
        number |= (byte & 127) << 7 * index
        if byte < 128:
            return number, at + index + 1
    return number, at + 4


def _text(body: bytes, at: int) -> str:
    length = max(_INTEGER.unpack_from(body, at)[0], 0)
    return body[at + 4 : at + 4 + 2 * length].decode("utf-16-le", "replace")


def _after_text(body: bytes, at: int) -> int:
    return at + 4 + 2 * max(_INTEGER.unpack_from(body, at)[0], 0)


def _area(body: bytes) -> Area:
    top, bottom, left, right = struct.unpack_from("<4I", body)
    return Area(top + 1, left, bottom + 1, right)


def _cell(kind: int, body: bytes, show: Show | None) -> Cell:
    if kind in (_REAL, _FORMULA_REAL, _RK):
        number = _packed_number(body) if kind == _RK else _DOUBLE.unpack_from(body, 8)[0]
        return show(number) if show else number
    if kind in (_TEXT, _RICH_TEXT):
        return _text(body, 8 if kind == _TEXT else 9) or None
    if kind == _FORMULA_TEXT:
        return formula_text(_text(body, 8))
    if kind in (_ERROR, _FORMULA_ERROR):
        return ErrorCell(_ERRORS.get(body[8], "#VALUE!"))
    return bool(body[8]) if kind in (_BOOLEAN, _FORMULA_BOOLEAN) else None


def _packed_number(body: bytes) -> float:
    """Thirty bits of an integer or of a float's front, and a flag for hundredths."""
    bits = _INTEGER.unpack_from(body, 8)[0]
    number = float(bits >> 2) if bits & 2 else _DOUBLE.unpack(bytes(4) + _INTEGER.pack(bits & ~3))[0]
    return number / 100 if bits & 1 else number
