"""What sort of thing a cell holds, and how much, without any say from a database."""

import datetime as dt
import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from enum import IntEnum
from functools import lru_cache
from typing import Any

from gui_importer.sources.cells import UNSEEN, Cell, ErrorCell, Shown
from gui_importer.sources.currencies import CURRENCY_SIGN


class CellKind(IntEnum):
    """The sort of thing in a cell."""

    BLANK = 0
    FILLER = 1  # stands in for a value: a dash, (NA), an error
    TEXT = 2
    NUMBER = 3
    DATE = 4


VALUES = (CellKind.NUMBER, CellKind.DATE)

_LONGEST_VALUE = 48
_FILLER = re.compile(
    r"[\W_]{1,2}|[.…]+|\([A-Z]{1,2}\)|n[./ ]?[ad]\.?|nan|null|none|nil|x|#\S+[!?A]|tb[acd]|unknown"
    r"|[暂暫]?[无無]|待定|未知|不[详詳]|面[议議]|[缺缓緩免]考|缺[货貨]",
    re.I,
)
_DATE = re.compile(
    r"(?:\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}|\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?:\d\d)(?:[\sT:].*)?"
    r"|\d{4}[-–/]\d\d?|(?:\d+[年月日])+[\d\s:]*"
    r"|(?:\d\d?[-. ]*[^\W\d]{3,9}[-., ]+|[^\W\d]{3,9}\.? \d\d?, ?)(?:\d\d){1,2}(?: [\d:]+.*)?"
)
_NUMBER = re.compile(
    rf"""(?:="|')?([-−+(]?) ?(?:{CURRENCY_SIGN})? ?([-−]?)"""
    r"(\d{1,3}(?:[,.'’ ]\d{2,3})+(?:[.,]\d+)?|\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"
    rf""" ?(?:{CURRENCY_SIGN}|[%*]|[A-Za-z]{{1,2}}|[万个件台套只张本箱人次米吨克斤根条块片]{{1,2}})? ?([-)]?)"?"""
)
_DECIMAL_COMMA = re.compile(r",(?:\d\d?|\d{4,})(?![\d,.])|\.\d{3}[.,]\d")
_DECIMAL_POINT = re.compile(r"\.(?:\d\d?|\d{4,})(?![\d,.])|,\d{3}[.,]\d")
_PLAIN = {False: str.maketrans("", "", ", $€£¥￥%\xa0"), True: str.maketrans(",", ".", ". $€£¥￥%\xa0")}
_KINDS: dict[type, CellKind] = {
    type(None): CellKind.BLANK,
    bool: CellKind.TEXT,
    ErrorCell: CellKind.FILLER,
    **dict.fromkeys((dt.date, dt.datetime), CellKind.DATE),
}


def kind_of(cell: Cell) -> CellKind:
    if type(cell) is not str:
        return _KINDS.get(type(cell), CellKind.NUMBER)
    if len(cell) > _LONGEST_VALUE:
        cell = cell.strip(UNSEEN)
    return _text_kind(cell) if len(cell) <= _LONGEST_VALUE else CellKind.TEXT


@lru_cache(maxsize=4096)
def _text_kind(text: str) -> CellKind:
    if not (text := _plain(text)):
        return CellKind.BLANK
    if _DATE.fullmatch(text):
        return CellKind.DATE
    return CellKind.NUMBER if _NUMBER.fullmatch(text) else CellKind.FILLER if _FILLER.fullmatch(text) else CellKind.TEXT


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", text).strip(UNSEEN)


def has_decimal_commas(numbers: Sequence[str]) -> bool:
    text = "\n".join(numbers)
    return len(_DECIMAL_COMMA.findall(text)) > len(_DECIMAL_POINT.findall(text))


def amount(cell: Cell, comma: bool) -> float | None:
    """The cell as a number to add up. `comma` says which mark is the decimal one where the text leaves that open."""
    match cell:
        case float():
            return cell
        case str():
            return _text_amount(cell, comma) if kind_of(cell) is CellKind.NUMBER else None
        case Shown():
            return cell.value
        case dt.timedelta():
            return cell.total_seconds()
        case dt.time():
            return cell.hour * 3600.0 + cell.minute * 60 + cell.second
    return None


def _text_amount(text: str, comma: bool) -> float:
    found = _NUMBER.fullmatch(_plain(text))
    assert found
    *groups, last = re.split("[.,]", digits := re.sub("['’ ]", "", found[3]))
    mark = digits[-len(last) - 1] if groups else ""
    grouping = not mark or digits.count(mark) > 1 or (len(groups) == 1 and len(last) == 3 and (mark == ",") != comma)
    number = float("".join(groups) + ("" if grouping else ".") + last)
    return -number if found[1] not in "+" or found[2] or found[4] else number


def amounts(cells: Sequence[Any], comma: bool) -> tuple[list[float], set[Cell]]:
    """A column's numbers, with 0 for all else, and those of its cells that are neither numbers nor fillers.

    A column of nothing but numbers and blanks is read at one go.
    """
    with suppress(ValueError, TypeError):
        plain = cells if all(cells) else [cell or "0" for cell in cells]
        kinds = {type(plain[0]), type(plain[-1])}
        if comma and str in kinds:
            raise ValueError
        if math.isfinite(sum(numbers := list(map(float, plain)))):
            return numbers, set()
    with suppress(ValueError, TypeError):
        if str in kinds:
            numbers = list(map(float, "\0".join(plain).translate(_PLAIN[comma]).split("\0")))
        else:
            numbers = [float(cell.value if type(cell) is Shown else cell) for cell in plain]
        if len(numbers) == len(cells) and math.isfinite(sum(numbers)):
            return numbers, set()
    known = {cell: amount(cell, comma) for cell in set(cells)}
    others = {
        cell for cell, number in known.items() if number is None and cell and kind_of(cell) is not CellKind.FILLER
    }
    return [known[cell] or 0.0 for cell in cells], others
