"""Workbooks and delimited text as numbered rows of typed cells."""

from gui_importer.sources.book import EXTENSIONS, Book, Head, open_book
from gui_importer.sources.cell_forms import cell_from_plain, cell_kind_value, cell_text, cell_to_plain, column_letter
from gui_importer.sources.cells import NO_RESULT, PICTURE, Cell, ErrorCell, Shown
from gui_importer.sources.currencies import CURRENCY_SIGN, currency
from gui_importer.sources.formats.decoding import usual_encodings
from gui_importer.sources.formats.given_rows import Frame, pack_rows
from gui_importer.sources.grid import SheetInfo
from gui_importer.sources.limits import SHEET_ROWS
from gui_importer.sources.source import CHUNK_ROWS, Chunk, Flaw, Layout, ReadOptions, Source
from gui_importer.sources.unseen import MARKS, SPACES, UNSEEN

__all__ = [
    "CHUNK_ROWS",
    "CURRENCY_SIGN",
    "EXTENSIONS",
    "MARKS",
    "NO_RESULT",
    "PICTURE",
    "SHEET_ROWS",
    "SPACES",
    "UNSEEN",
    "Book",
    "Cell",
    "Chunk",
    "ErrorCell",
    "Flaw",
    "Frame",
    "Head",
    "Layout",
    "ReadOptions",
    "SheetInfo",
    "Shown",
    "Source",
    "cell_from_plain",
    "cell_kind_value",
    "cell_text",
    "cell_to_plain",
    "column_letter",
    "currency",
    "open_book",
    "pack_rows",
    "usual_encodings",
]
