"""Excel 2003's XML spreadsheet, which business systems often export under the name .xls."""

import html
import re

from gui_importer.sources import limits
from gui_importer.sources.area import Area, Named, named
from gui_importer.sources.cell_forms import column_letter
from gui_importer.sources.cells import NO_RESULT, Cell, ErrorCell
from gui_importer.sources.formats.archive import walk_sheet
from gui_importer.sources.formats.dates import from_iso
from gui_importer.sources.formats.decoding import markup_pieces
from gui_importer.sources.formats.formulas import adds_own_column_r1c1
from gui_importer.sources.formats.number_formats import mixes_currencies, number_cell, temporal_kind
from gui_importer.sources.grid import Grid, SheetInfo, Workbook
from gui_importer.sources.marks import Mark, font_marks

_NAMED_FORMATS = {
    "General Date": "yyyy-mm-dd h:mm",
    **dict.fromkeys(("Long Date", "Medium Date", "Short Date"), "yyyy-mm-dd"),
    **dict.fromkeys(("Long Time", "Medium Time", "Short Time"), "h:mm:ss"),
    **dict.fromkeys(("Currency", "Fixed", "Standard"), "0.00"),
    **dict.fromkeys(("General Number", "Scientific", "Yes/No", "True/False", "On/Off"), ""),
    "Euro Currency": "€0.00",
    "Percent": "0.00%",
}
_LANDMARK = re.compile(
    r"""<(?:\w+:)?(?:Worksheet\s[^>]*?Name\s*=\s*(["'])(.*?)\1|(Visible>\s*Sheet(?:Very)?Hidden)|(Date1904))"""
)

_NAMED_RANGE = re.compile(r'''NamedRange\s[^>]*?Name="([^"]+)"[^>]*?RefersTo="([^"]+!)R(\d+)C(\d+):R(\d+)C(\d+)"''')


class Xml2003(Workbook):
    def __init__(self, content: bytes, file_name: str) -> None:
        self._content, self._file_name = content, file_name
        self.sheets: list[SheetInfo] = []
        rest = ""
        for piece in markup_pieces(content, None, file_name):
            whole, _, rest = (rest + piece).rpartition("</")
            for _, name, hidden, date_1904 in _LANDMARK.findall(whole):
                if date_1904:
                    self.date_1904 = True
                elif hidden:
                    self.sheets[-1] = SheetInfo(self.sheets[-1].name, hidden=True)
                else:
                    self.sheets.append(SheetInfo(html.unescape(name)))

    def names(self) -> list[Named]:
        found = []
        text = "".join(markup_pieces(self._content, None, self._file_name))
        for name, sheet, top, left, bottom, right in _NAMED_RANGE.findall(text):
            cells = f"{column_letter(int(left) - 1)}{top}:{column_letter(int(right) - 1)}{bottom}"
            found += named(html.unescape(name), html.unescape(sheet) + cells)
        return found

    def read(self, sheet: str, encoding: str | None, rows: int | None, currencies: bool = False) -> Grid:
        walk = _SheetWalk([info.name for info in self.sheets].index(sheet), self.date_1904, currencies)
        return walk_sheet(markup_pieces(self._content, encoding, self._file_name), walk, rows)


class _SheetWalk:
    def __init__(self, index: int, date_1904: bool, currencies: bool) -> None:
        self.grid = Grid()
        self.done = False
        self._sheets_before, self._date_1904 = index, date_1904
        self._codes: dict[str, str] = {}
        self._fonts: dict[str, int] = {}
        self._struck: bool | None = None  # within a text of several fonts, whether this part is struck through
        self._column_styles: dict[int, str] = {}
        self._style = self._row_style = ""
        self._row = 0
        self._column = -1
        self._attributes: dict[str, str] = {}
        self._kind: str | None = None
        self._parts: list[tuple[str, bool | None]] = []
        self._in_data = self._in_comment = False
        self._mixed = currencies

    def start(self, name: str, prefixed: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        attributes = {key.rpartition(":")[2]: value for key, value in prefixed.items()}
        if tag == "Style":
            self._style = attributes.get("ID", "")
            self._codes[self._style] = self._codes.get(attributes.get("Parent", ""), "")
            self._fonts[self._style] = self._fonts.get(attributes.get("Parent", ""), 0)
        elif tag in ("S", "Font") and self._in_data:
            self._struck = tag == "S" or bool(self._struck)
        elif tag == "Font" and not self._in_comment:
            self._fonts[self._style] = font_marks(attributes.get("Bold") == "1", attributes.get("StrikeThrough") == "1")
        elif tag == "NumberFormat":
            code = attributes.get("Format", "")
            self._codes[self._style] = _NAMED_FORMATS.get(code, code)
        elif tag == "Worksheet":
            self._mixed |= mixes_currencies(self._codes.values())
        elif self._sheets_before or self.done:
            return
        elif tag == "Cell":
            self._column = int(attributes.get("Index", self._column + 2)) - 1
            self._attributes, self._kind, self._parts = attributes, None, []
        elif tag == "Data" and not self._in_comment:
            self._kind, self._in_data = attributes.get("Type", "String"), True
        elif tag in ("Comment", "PhoneticText"):
            self._in_comment = True
        elif tag == "Row":
            self._row, self._column = int(attributes.get("Index", self._row + 1)), -1
            self._row_style = attributes.get("StyleID", "")
            if attributes.get("Hidden") == "1":
                self.grid.hidden.add(self._row)
            self._row += int(attributes.get("Span", 0))
        elif tag == "Column":
            first = int(attributes.get("Index", self._column + 2)) - 1
            self._column = min(first + int(attributes.get("Span", 0)), limits.MAX_COLUMNS)
            self._column_styles |= dict.fromkeys(range(first, self._column + 1), attributes.get("StyleID", ""))

    def text(self, text: str) -> None:
        if self._in_data:
            self._parts.append((text, self._struck))

    def end(self, name: str) -> None:
        tag = name.rpartition(":")[2]
        if tag == "Worksheet":
            self.done = self.done or not self._sheets_before
            self._sheets_before -= 1
        elif tag == "Data":
            self._in_data, self._struck = False, None
        elif tag == "S":
            self._struck = False
        elif tag in ("Comment", "PhoneticText"):
            self._in_comment = False
        elif tag == "Cell" and not self._sheets_before:
            self._end_cell()

    def _end_cell(self) -> None:
        if (cell := self._cell("".join(text for text, _ in self._parts))) is not None:
            self.grid.put(self._row, self._column, cell)
            marks = self._fonts.get(self._cell_style(), 0)
            if formula := self._attributes.get("Formula"):
                marks |= Mark.SUM if adds_own_column_r1c1(formula) else 0
                marks |= Mark.ZERO if getattr(cell, "value", cell) == 0 else 0
            if marks or self._parts[1:] or any(struck for _, struck in self._parts):
                self.grid.marks.add_runs(self._row, self._column, marks, self._parts)
        down, across = int(self._attributes.get("MergeDown", 0)), int(self._attributes.get("MergeAcross", 0))
        if down or across:
            self.grid.merges.append(Area(self._row, self._column, self._row + down, self._column + across))
        self._column += across

    def _cell_style(self) -> str:
        return self._attributes.get("StyleID") or self._row_style or self._column_styles.get(self._column) or "Default"

    def _cell(self, text: str) -> Cell:
        if not text:
            return NO_RESULT if self._attributes.get("Formula") and self._kind != "String" else None
        code = self._codes.get(self._cell_style(), "")
        match self._kind:
            case "Number":
                return number_cell(text, code, self._date_1904, self._mixed)
            case "DateTime":
                return from_iso(temporal_kind(code), text.strip())
            case "Boolean":
                return text.strip().lower() in ("1", "true")
            case "Error":
                return ErrorCell(text)
        return text
