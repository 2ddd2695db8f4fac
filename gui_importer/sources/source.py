"""What every kind of source gives to the rest: a layout, and numbered rows in chunks."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Protocol

from gui_importer.options import ReadOptions as ReadOptions
from gui_importer.sources.cells import Cell

CHUNK_ROWS = 8192


@dataclass(frozen=True)
class Layout:
    """Where the table is, with every choice made: reading by it again decides nothing anew."""

    options: ReadOptions  # sheet, header row, encoding and delimiter are filled in where they apply
    headers: tuple[str, ...]
    first_column: int  # 0 is column A
    first_row: int  # the number of the first row that may be data
    text_file: bool = False
    date_1904: bool = False
    header_height: int = 1  # a header of several rows ends at `options.header_row`


class Flaw(StrEnum):
    """Something about a row as a whole."""

    SHORT = "short"  # a text line short of fields: filled up with blanks, and listed as corrected
    SURPLUS = "surplus"  # a text line with more filled fields than the header: fails, and keeps them all
    TOTALS = "totals"  # skipped
    HIDDEN = "hidden"  # skipped; flagged only under `skip_hidden`


@dataclass
class Chunk:
    """Consecutive data rows. Each has one cell per header, or more with `Flaw.SURPLUS`."""

    numbers: list[int]
    rows: list[list[Cell]]
    flaws: dict[int, Flaw] = field(default_factory=dict)  # by row number


class Source(Protocol):
    """One table in a file."""

    @property
    def layout(self) -> Layout: ...

    def chunks(self, size: int = CHUNK_ROWS) -> Iterator[Chunk]:
        """Every data row from the first, as often as asked. Very long rows make a chunk shorter than `size`."""

    def row_count(self) -> int:
        """How many rows `chunks` gives. Reads the whole file, unless `chunks` has been through it."""

    def notes(self) -> list[str]:
        """Sentences for the summary: the rows left out, by number, and the hidden ones. As costly as `row_count`."""
