"""Which rows are on show, and in what order."""

import re
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from gui_importer.runs import ListedRow
from gui_importer.sources import Cell, Shown, cell_text
from gui_importer.ui.common.sliced_work import PIECE, paced
from gui_importer.ui.results.mend.groups import GroupKey

Found: TypeAlias = Generator[None, None, list[ListedRow]]  # a chore that ends with a list of rows

_NUMBER = re.compile(r"\s*[-+]?(?:\d+\.?\d*|\.\d+)\s*")


@dataclass(frozen=True)
class Arrangement:
    """The group, the filter's text and the sort order that decide which rows are on show."""

    group: GroupKey | None = None
    text: str = ""
    column: int = -1  # to sort by; the file's order if negative
    descending: bool = False


def filtered(rows: Sequence[ListedRow], text: str, texts: Callable[[ListedRow], str]) -> Found:
    """The rows that have each word of `text` somewhere, in either letter case."""
    words = text.casefold().split()
    if not words:
        return list(rows)
    kept: list[ListedRow] = []
    for piece in paced(rows):
        kept += [row for row in piece if all(map(texts(row).casefold().__contains__, words))]
        if len(piece) == PIECE:
            yield
    return kept


def ordered(rows: Sequence[ListedRow], cell_of: Callable[[ListedRow], Cell], descending: bool) -> Found:
    """As a spreadsheet sorts: numbers by size, then texts, and blanks last either way."""
    numbers: tuple[list[Any], list[ListedRow]] = ([], [])
    texts: tuple[list[Any], list[ListedRow]] = ([], [])
    blanks: list[ListedRow] = []
    for piece in paced(rows):
        for row in piece:
            if (key := _key(cell_of(row))) is None:
                blanks.append(row)
            else:
                keys, owners = texts if isinstance(key, str) else numbers
                keys.append(key)
                owners.append(row)
        if len(piece) == PIECE:
            yield
    result: list[ListedRow] = []
    for keys, owners in (texts, numbers) if descending else (numbers, texts):
        result += map(owners.__getitem__, sorted(range(len(keys)), key=keys.__getitem__, reverse=descending))
        if len(keys) >= PIECE:
            yield
    return result + blanks


def _key(cell: Cell) -> float | str | None:
    if cell is None or isinstance(cell, float):
        return cell
    if isinstance(cell, Shown):
        return cell.value
    text = cell_text(cell)
    return float(text) if _NUMBER.fullmatch(text) else text.casefold()
