"""Excel 2007 and later: .xlsx and .xlsm.

Calamine reads the values and a scan of the bytes adds the rest. Previews and unusual sheets are walked instead.
"""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count, islice
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from gui_importer.sources.area import Area, Named, named, parse_range
from gui_importer.sources.formats.archive import Archive
from gui_importer.sources.formats.number_formats import BUILT_IN, mixes_currencies
from gui_importer.sources.formats.xlsx_scan import SheetScan, Unusual, check_extent, check_texts, find_merges
from gui_importer.sources.formats.xlsx_walk import TRUE, Context, SharedStrings, SheetWalk
from gui_importer.sources.grid import BLOCK_ROWS, Grid, SheetInfo, Workbook
from gui_importer.sources.marks import Mark, font_marks

_SMALL_SHEET = 256 * 1024


class Xlsx(Workbook):
    def __init__(self, archive: Archive, main: str) -> None:
        self._archive = archive
        self._styles = archive.related(main, "styles") or "xl/styles.xml"
        self._strings = archive.related(main, "sharedStrings") or "xl/sharedStrings.xml"
        self._parts: dict[str, str] = {}
        self.sheets: list[SheetInfo] = []
        root, relations = archive.tree(main), archive.relations(main)
        for sheet in root.iterfind("{*}sheets/{*}sheet"):
            relation = next((value for name, value in sheet.items() if name.endswith("}id")), "")
            kind, part = relations.get(relation, ("", ""))
            if kind == "worksheet":
                self._parts[sheet.get("name")] = part
                self.sheets.append(SheetInfo(sheet.get("name"), sheet.get("state", "visible") != "visible"))
        self.date_1904 = _is_set(root, "{*}workbookPr", "date1904")
        self._defined = [(name.get("name"), name.text or "") for name in root.iterfind("{*}definedNames/*")]
        styles = archive.tree(self._styles) if self._styles in archive else None
        formats = {} if styles is None else _formats(styles)
        self._context = Context(
            formats=formats,
            currencies=mixes_currencies(formats.values()),
            fonts={} if styles is None else _fonts(styles),
            date_1904=self.date_1904,
            uncalculated=_is_set(root, "{*}calcPr", "fullCalcOnLoad"),
            pictures=archive.has_cell_pictures(main),
        )

    def read(self, sheet: str, encoding: str | None, rows: int | None, currencies: bool = False) -> Grid:
        part = self._parts[sheet]
        if rows:
            return self._first_rows(part, rows, currencies)
        try:
            grid = self._read_quickly(sheet, part)
        except (Unusual, CalamineError):
            grid = self._walk().read(self._archive.pieces(part), None)
        return self._with_totals(grid, part)

    def names(self) -> list[Named]:
        tables = [
            Named(name, sheet, area) for sheet, part in self._parts.items() for name, area, _ in self._tables(part)
        ]
        return tables + [each for name, reference in self._defined for each in named(name, reference)]

    def _tables(self, part: str) -> Iterator[tuple[str, Area, bool]]:
        """The name and range of each table that a sheet defines, and whether its last row holds totals."""
        for kind, target in self._archive.relations(part).values():
            if kind == "table" and target in self._archive:
                table = self._archive.tree(target)
                if found := parse_range(table.get("ref", "")):
                    yield table.get("displayName", ""), found[1], table.get("totalsRowCount", "0") != "0"

    def _with_totals(self, grid: Grid, part: str) -> Grid:
        for _, area, has_totals in self._tables(part):
            for column in area.columns if has_totals else ():
                grid.marks.add(area.bottom, column, Mark.TOTALS)
        return grid

    def _walk(self, currencies: bool = False) -> SheetWalk:
        context = replace(self._context, currencies=True) if currencies else self._context
        return SheetWalk(context, SharedStrings(self._archive, self._strings))

    def _first_rows(self, part: str, rows: int, currencies: bool) -> Grid:
        grid = self._walk(currencies).read(
            self._archive.pieces(part, 32 * 1024), rows if self._archive.size(part) > _SMALL_SHEET else None
        )
        if not grid.whole and grid.has_gaps_at_top():
            for piece in self._archive.pieces_ending(part, b"<"):
                grid.merges += find_merges(piece)
        return self._with_totals(grid, part)

    def _read_quickly(self, sheet: str, part: str) -> Grid:
        check_extent(self._archive.pieces_ending(part, b"row>"))
        with ThreadPoolExecutor(1) as worker:  # calamine lets go of the interpreter, so the scan runs beside it
            reading = worker.submit(self._values, sheet)
            scan = SheetScan(self._context, self._archive.pieces_ending(part, b"row>"))
            struck = scan.has_struck_cells()
            for piece in self._archive.pieces_ending(self._strings, b"si>") if self._strings in self._archive else ():
                check_texts(piece)
                if struck and b"rPr>" in piece:  # a run of such a text may undo its cell's strike-through
                    raise Unusual
        values = reading.result()
        grid = Grid()
        if values.start:
            rows = values.iter_rows()
            for index in count():
                if not (block := list(islice(rows, BLOCK_ROWS))):
                    break
                for column, cells in enumerate(zip(*block, strict=True), values.start[1]):
                    if blanks := cells.count(""):
                        if blanks < len(cells):
                            grid.put_block(index, column, [None if cell == "" else cell for cell in cells])
                    else:
                        grid.put_block(index, column, list(cells))
        scan.amend(grid)
        return grid

    def _values(self, sheet: str) -> CalamineSheet:
        # Without styles calamine leaves numbers alone. With them, it takes some for dates and alters others.
        unstyled = self._archive.copy_with(self._styles, b"<styleSheet></styleSheet>")
        with CalamineWorkbook.from_filelike(unstyled) as book:
            return book.get_sheet_by_name(sheet)


def _is_set(root: Any, path: str, attribute: str) -> bool:
    return any(element.get(attribute) in TRUE for element in root.iterfind(path))


def _formats(styles: Any) -> dict[str, str]:
    """The number format of each style that has one."""
    own = {int(f.get("numFmtId")): f.get("formatCode", "") for f in _listed(styles, "numFmts")}
    codes = BUILT_IN | own
    ids = (int(style.get("numFmtId") or 0) for style in _listed(styles, "cellXfs"))
    return {str(index): codes[number] for index, number in enumerate(ids) if number in codes}


def _fonts(styles: Any) -> dict[str, int]:
    """The marks of each style that has some."""

    def has(font: Any, tag: str) -> bool:
        return any(element.get("val", "1") in TRUE for element in font.iterfind(f".//{{*}}{tag}"))

    fonts = dict(enumerate(font_marks(has(font, "b"), has(font, "strike")) for font in _listed(styles, "fonts")))
    marks = (fonts.get(int(style.get("fontId") or 0)) for style in _listed(styles, "cellXfs"))
    return {str(index): each for index, each in enumerate(marks) if each}


def _listed(styles: Any, group: str) -> Iterator[Any]:
    """A group's entries. One may be written several times, as choices for other programs and a fallback."""
    for entry in styles.iterfind(f"{{*}}{group}/*"):
        if entry.tag.rpartition("}")[2] == "AlternateContent":
            yield from entry.findall("{*}Fallback/*") or entry.findall("*/*")[:1]
        else:
            yield entry
