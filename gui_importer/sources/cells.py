"""What a cell can hold. Ordinary cells are plain Python values, so that a million rows stay cheap."""

import datetime as dt
from dataclasses import dataclass
from typing import TypeAlias

# Characters that a person cannot see in a cell.
SPACES = "\xa0\u1680\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
MARKS = "\xad\u061c\u180e\ufeff" + "".join(
    map(chr, [*range(0x200B, 0x2010), *range(0x202A, 0x202F), *range(0x2060, 0x206A)])
)
UNSEEN = " \t\n\r\v\f\x85\u2028\u2029" + SPACES + MARKS


@dataclass(frozen=True, slots=True)
class ErrorCell:
    """A cell with no value to store: `code` is what Excel shows, such as `#N/A`, or one of the two below."""

    code: str


NO_RESULT = ErrorCell("#NO_RESULT")  # a formula that was saved without its result
PICTURE = ErrorCell("#PICTURE")


@dataclass(frozen=True, slots=True)
class Shown:
    """A number whose format changes what the person saw: it pads with zeros, hides decimals or adds a currency.

    `padded` is the text on display under a zero-padded format. `decimals` is how many decimals of
    `value` are on display (4 under `0.00%`), where that is fewer than it has. `currency` is
    given only in a workbook whose formats have several, since it costs time.
    """

    value: float
    number_format: str
    padded: str | None = None
    decimals: int | None = None
    currency: str | None = None


# None is a blank. A workbook's numbers are floats as stored, binary noise included. A text file has only
# str and None, and "" only for a quoted empty field under `exact`. Times are rounded to milliseconds.
Cell: TypeAlias = str | bool | float | dt.date | dt.time | dt.datetime | dt.timedelta | Shown | ErrorCell | None
