"""Workbooks and delimited text as numbered rows of typed cells."""

from gui_importer.sources.cells import NO_RESULT, PICTURE, Cell, ErrorCell, Shown
from gui_importer.sources.source import CHUNK_ROWS, Chunk, Flaw, Layout, ReadOptions, Source

__all__ = [
    "CHUNK_ROWS",
    "NO_RESULT",
    "PICTURE",
    "Cell",
    "Chunk",
    "ErrorCell",
    "Flaw",
    "Layout",
    "ReadOptions",
    "Shown",
    "Source",
]
