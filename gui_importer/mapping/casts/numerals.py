"""Numbers as people type them: grouping, currency signs, brackets, either decimal mark."""

import re
from decimal import Decimal
from typing import NamedTuple

from gui_importer.mapping.value_text import ordinary
from gui_importer.options import DecimalMark
from gui_importer.sources import CURRENCY_SIGN, currency

_LONGEST = 1100  # PostgreSQL's widest declared decimal, with room for signs

_AMOUNT = re.compile(
    rf"""(?P<before>[-+(\ ]{{0,4}}) (?P<prefix>{CURRENCY_SIGN})? (?P<inside_before>[-+(\ ]{{0,4}})
    (?P<body>[.,]?\d(?:[\d.,'\ ]*\d)?\.?) (?:[eE](?P<exponent>[-+]?\d{{1,3}}))?
    (?P<inside_after>[-+)%\ ]{{0,4}}) (?P<suffix>{CURRENCY_SIGN})? (?P<after>[-+)\ ]{{0,4}})""",
    re.ASCII | re.VERBOSE,
)
# What may stand around the digits, which are the 0, and the sign that it gives.
_SURROUNDINGS = {"0": "", "+0": "", "0+": "", "-0": "-", "0-": "-", "(0)": "-"}


def _digits_pattern(mark: str, separator: str) -> re.Pattern[str]:
    thousands = rf"[1-9]\d{{0,2}}(?P<by>[{separator}' ])\d{{3}}(?:(?P=by)\d{{3}})*"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if separator == "," else ""
    return re.compile(rf"(?P<whole>\d*|{thousands}{lakhs})(?:[{mark}](?P<fraction>\d*))?")


_DIGITS = {DecimalMark.POINT: _digits_pattern(".", ","), DecimalMark.COMMA: _digits_pattern(",", ".")}
_GAP = re.compile("  +")
_NO_SEPARATORS = str.maketrans("", "", ".,' ")
_SCIENTIFIC = re.compile(r"-?[1-9](?:[.,](\d+))?[eE]\+(\d{2,3})", re.ASCII)


class Numeral(NamedTuple):
    """A typed number, before its decimal mark is settled."""

    readings: dict[DecimalMark, Decimal]  # under each mark that makes a number of it
    grouped: set[DecimalMark]  # the marks under which it has thousands separators
    currency: str | None
    body: str  # the digits, with their separators
    scientific: bool


def read_numeral(text: str) -> Numeral | None:
    """Read trimmed text under both decimal marks. None if it is a number under neither."""
    found = _AMOUNT.fullmatch(_GAP.sub(" ", ordinary(text))) if len(text) <= _LONGEST else None
    if not found:
        return None
    around = "{}{}0{}{}".format(*found.group("before", "inside_before", "inside_after", "after")).replace(" ", "")
    sign = _SURROUNDINGS.get(around.replace("%", "", 1))
    currencies = {currency(each) for each in found.group("prefix", "suffix") if each}
    if sign is None or len(currencies) + ("%" in around) > 1:
        return None
    exponent = int(found["exponent"] or 0) - 2 * ("%" in around)
    readings, grouped = {}, set()
    for mark, pattern in _DIGITS.items():
        if digits := pattern.fullmatch(found["body"]):
            whole = digits["whole"].translate(_NO_SEPARATORS)
            readings[mark] = Decimal(f"{sign}{whole}.{digits['fraction'] or ''}e{exponent}")
            if whole != digits["whole"]:
                grouped.add(mark)
    if not readings:
        return None
    return Numeral(readings, grouped, next(iter(currencies), None), found["body"], found["exponent"] is not None)


def is_abridged(text: str) -> bool:
    """Whether this is a long whole number as Excel abridges it, such as 1.10101E+17.

    Excel does so from 12 digits on, which takes in ISBNs and bar codes. Up to 15 digits a round
    figure such as 1.5E+12 is taken at its word.
    """
    found = _SCIENTIFIC.fullmatch(text)
    if not found:
        return False
    decimals, exponent = len(found[1] or ""), int(found[2])
    return decimals < exponent and (exponent >= 15 or (exponent >= 11 and decimals >= 2))
