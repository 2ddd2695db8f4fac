"""Excel 2003 and earlier: .xls."""

import io
import struct
from typing import Any

import olefile
import xlrd

from gui_importer.language import tr
from gui_importer.sources import limits
from gui_importer.sources.area import Area, Named
from gui_importer.sources.cells import NO_RESULT, Cell, ErrorCell
from gui_importer.sources.formats.decoding import ask_encoding
from gui_importer.sources.formats.formulas import adds_own_column_binary
from gui_importer.sources.formats.number_formats import BUILT_IN, Show, mixes_currencies, show_by
from gui_importer.sources.grid import Grid, SheetInfo, Workbook, formula_text
from gui_importer.sources.marks import CellMarks, Mark, font_marks, font_runs

# The xlwt library, which gives its author as "None", saves every formula with empty text for a result.
_XLWT_SIGNATURE = b"\x5c\x00\x70\x00None    "
_FORMULA, _END_OF_SHEET, _CONTINUE = 0x06, 0x0A, 0x3C  # record numbers of [MS-XLS]
_RECORD = struct.Struct("<HH")
_FAULTS = (xlrd.XLRDError, AssertionError, AttributeError)


class Xls(Workbook):
    def __init__(self, content: bytes, file_name: str) -> None:
        self._content, self._file_name = _with_whole_pairs(_workbook_stream(content)), file_name
        book = self._open(None)
        states = book._sheet_visibility or [0] * book.nsheets  # the public attribute needs each sheet loaded
        self.sheets = [SheetInfo(name, bool(state)) for name, state in zip(book.sheet_names(), states, strict=False)]
        self.date_1904 = bool(book.datemode)
        self._books: dict[str | None, Any] = {None: book}
        self._default_encoding = None if book.codepage else "utf-8"

    def read(self, sheet: str, encoding: str | None, rows: int | None, currencies: bool = False) -> Grid:
        """`encoding` matters only to Excel 95 and earlier, which keep text in a code page and may not say which."""
        encoding = encoding or self._default_encoding
        try:
            if encoding not in self._books:
                self._books[encoding] = self._open(encoding)
            return self._read(self._books[encoding], [info.name for info in self.sheets].index(sheet), currencies)
        except UnicodeError:
            if encoding is None:
                raise
            problem = tr("{file} is not {encoding} text.").format(file=self._file_name, encoding=encoding)
            raise ask_encoding(problem, io.BytesIO()) from None

    def names(self) -> list[Named]:
        found = []
        for name in self._books[None].name_obj_list:
            if name.result and name.result.kind == xlrd.oREF and len(name.result.value or ()) == 1:
                sheet, _, top, bottom, left, right = name.result.value[0].coords
                if 0 <= sheet < len(self.sheets):
                    found.append(Named(name.name, self.sheets[sheet].name, Area(top + 1, left, bottom, right - 1)))
        return found

    def _read(self, book: Any, index: int, currencies: bool) -> Grid:
        try:
            stored = book.sheet_by_index(index)
        except _FAULTS as error:
            raise limits.damaged() from error
        if book.on_demand:
            book.unload_sheet(index)
        codes = [_code(book, style) for style in book.xf_list]
        mixed = currencies or mixes_currencies(_code(book, style) for style in book.xf_list if not style.is_style)
        shows = {index: show_by(code, self.date_1904, mixed) for index, code in enumerate(codes)}
        empty_text = NO_RESULT if _XLWT_SIGNATURE in self._content else None
        fonts = dict(enumerate(font_marks(font.weight > 500, font.struck_out) for font in book.font_list))
        styles = {at: marks for at, style in enumerate(book.xf_list) if (marks := fonts.get(style.font_index))}
        grid = Grid()
        rich = stored.rich_text_runlist_map
        for row in range(stored.nrows):
            for column, (kind, value) in enumerate(zip(stored.row_types(row), stored.row_values(row), strict=True)):
                if kind in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                    continue
                style = stored.cell_xf_index(row, column)
                if kind != xlrd.XL_CELL_TEXT:
                    grid.put(row + 1, column, _cell(kind, value, shows.get(style)))
                else:
                    grid.put(row + 1, column, formula_text(value) or empty_text)
                    if rich and (row, column) in rich:
                        starts = [(at, bool(fonts.get(font, 0) & Mark.STRUCK)) for at, font in rich[row, column]]
                        grid.marks.add_runs(row + 1, column, styles.get(style, 0), font_runs(value, starts))
                        continue
                if style in styles:
                    grid.marks.add(row + 1, column, styles[style])
        if book.biff_version >= 80:
            _mark_formulas(self._content, book._sh_abs_posn[index], grid.marks)
        grid.hidden = {row + 1 for row, info in stored.rowinfo_map.items() if info.hidden}
        grid.merges = [Area(top + 1, left, bottom, right - 1) for top, bottom, left, right in stored.merged_cells]
        return grid

    def _open(self, encoding: str | None) -> Any:
        try:
            return xlrd.open_workbook(
                file_contents=self._content,
                logfile=io.StringIO(),
                encoding_override=encoding,
                formatting_info=True,
                on_demand=True,
                ragged_rows=True,
            )
        except _FAULTS as error:
            raise limits.unknown_encryption() if "encrypted" in str(error) else limits.not_a_table() from error


def _mark_formulas(content: bytes, at: int, marks: CellMarks) -> None:
    """xlrd gives only their results, so the sheet's records are walked once more."""
    kind, end = 0, len(content) - _RECORD.size
    while kind != _END_OF_SHEET and at <= end:
        kind, size = _RECORD.unpack_from(content, at)
        at += 4 + size
        if kind == _FORMULA:
            body = content[at - size : at]
            row, column = _RECORD.unpack_from(body)
            adds = adds_own_column_binary(body[22:], column, row_bytes=2)
            marks.add(row + 1, column, (Mark.SUM if adds else 0) | (0 if any(body[6:14]) else Mark.ZERO))


def _with_whole_pairs(content: bytes) -> bytes:
    """An emoji is two UTF-16 units, and a record of shared texts may end between them. xlrd decodes each by itself.

    The first unit moves into the next record, after its flag byte, so that nothing else changes its place.
    """
    mended: bytearray | None = None
    kind = at = before = 0
    while kind != _END_OF_SHEET and at + _RECORD.size + 3 <= len(content):
        kind, size = _RECORD.unpack_from(content, at)
        is_wide_text = kind == _CONTINUE and at and content[at + 4] == 1
        if is_wide_text and content[at - 1] & 0xFC == 0xD8 and content[at + 6] & 0xFC == 0xDC:
            mended = mended or bytearray(content)
            earlier_kind, earlier_size = _RECORD.unpack_from(mended, before)
            _RECORD.pack_into(mended, before, earlier_kind, earlier_size - 2)
            mended[at - 2 : at + 5] = _RECORD.pack(kind, size + 2) + b"\x01" + content[at - 2 : at]
            before = at - 2
        else:
            before = at
        at += _RECORD.size + size
    return bytes(mended) if mended else content


def _workbook_stream(content: bytes) -> bytes:
    """xlrd could unwrap it too, but refuses some exporters' files that Excel opens, and can loop on damaged ones."""
    if not content.startswith(olefile.MAGIC):
        return content
    with olefile.OleFileIO(io.BytesIO(content)) as file:
        for name in ("Workbook", "Book"):
            if file.exists(name):
                return bytes(file.openstream(name).read())
    raise limits.not_a_table()


def _code(book: Any, style: Any) -> str:
    own = book.format_map.get(style.format_key)
    code: str = own.format_str if own and own.format_str else ""
    # Before Excel 5 the ids had no fixed meaning. Since then, xlrd knows the Chinese ones by id only.
    return code or (BUILT_IN.get(style.format_key, "") if book.biff_version >= 50 else "")


def _cell(kind: int, value: float, show: Show | None) -> Cell:
    if kind == xlrd.XL_CELL_BOOLEAN:
        return bool(value)
    if kind == xlrd.XL_CELL_ERROR:
        return ErrorCell(xlrd.error_text_from_code.get(value, "#VALUE!"))
    return show(float(value)) if show else float(value)
