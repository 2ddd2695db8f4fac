"""A range of a sheet's cells, as Excel writes it."""

import re
from functools import lru_cache
from typing import NamedTuple

from gui_importer.sources.cell_forms import column_letter
from gui_importer.sources.limits import MAX_COLUMNS

ENDLESS = 2**62  # the bottom of a range such as D:F

_RANGE = re.compile(r"(?:(.+)!)?\$?([A-Z]{1,3})\$?(\d*)[:：]\$?([A-Z]{1,3})\$?(\d*)", re.I | re.A)


@lru_cache(maxsize=1024)
def column_index(letters: str) -> int:
    index = 0
    for letter in letters.upper():
        index = index * 26 + ord(letter) - ord("A") + 1
    return index - 1


class Area(NamedTuple):
    """A rectangle of cells, ends included. Rows count from 1 and columns from 0, here as everywhere."""

    top: int
    left: int
    bottom: int
    right: int

    def __str__(self) -> str:
        bottom = "" if self.bottom == ENDLESS else self.bottom
        return f"{column_letter(self.left)}{self.top}:{column_letter(self.right)}{bottom}"

    @property
    def columns(self) -> range:
        return range(self.left, self.right + 1)


class Named(NamedTuple):
    """A range that a workbook has a name for: a defined name, or a defined table."""

    name: str
    sheet: str
    area: Area


def parse_range(text: str) -> tuple[str | None, Area] | None:
    """The sheet, if any, and the cells of D1:F40, D5:F, D:F or 'My sheet'!$D$1:$F$40. None for anything else."""
    if not (found := _RANGE.fullmatch(text.strip().removeprefix("="))):
        return None
    sheet = found[1][1:-1].replace("''", "'") if found[1] and found[1].startswith("'") else found[1]
    top, bottom = sorted((int(found[3] or 1), int(found[5] or ENDLESS)))
    left, right = sorted((column_index(found[2]), column_index(found[4])))
    return (sheet, Area(top, left, bottom, right)) if top and right < MAX_COLUMNS else None


def named(name: str, reference: str) -> list[Named]:
    """The name, if it stands for one range of one sheet and not for a formula or a constant."""
    sheet, area = parse_range(reference) or (None, None)
    return [Named(name, sheet, area)] if sheet and area and "!" not in sheet else []
