"""Dates and times as people type them, and as Excel counts them."""

import datetime as dt
import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from gui_importer.mapping.casts.month_names import WORD, is_weekday, months_named
from gui_importer.mapping.value_text import ordinary
from gui_importer.options import DateOrder

_LONGEST = 80
_FIRST_YEAR = 1930  # of the hundred years that two digits can name
# 1908 to 2173. A number outside these is more likely a year, a count or 202403 than a day.
_SERIALS = (3000, 100_000)
_NO_END = 2_958_465  # 9999-12-31, which systems write for "until further notice"

# Years as Taiwan and Thailand count them, by a date format's letter for each, with what makes them Gregorian.
ERAS = {"e": (range(100, 200), 1911), "b": (range(2400, 2700), -543)}

_WEEKDAY = re.compile(
    r"^(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?,? ?"
    r"| ?\(?(?:星期|周|週)[一二三四五六日天]\)?"
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
_YEAR_WORD = r"(?: ?(?:года|року|[гр]\.?|r\.))?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|[º°])?"
_NAME = rf"(?P<name>{WORD})\.?"
_OTHER_WEEKDAY = re.compile(rf"({WORD}(?:-feira)?)\.?,? (?:den |le )?(?=\d)")
_DATES = [
    re.compile(rf"{date}(?P<rest>.*)", re.ASCII)
    for date in (
        r"(?P<year>\d{4})(?P<by>[-/. ]) ?(?P<month>\d\d?)(?P=by) ?(?P<day>\d\d?)(?![\d:])\.?",
        rf"(?P<first>\d\d?)(?P<by>[-/. ]) ?(?P<second>\d\d?)(?P=by) ?{_YEAR}(?![\d:])\.?",
        rf"{_YEAR} ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?)(?: ?[日号號일]|$)",
        r"(?P<year>[12]\d{3}|9999)(?P<month>\d\d)(?P<day>\d\d)(?=\D|$|\d{6}$)",
        rf"{_DAY}(?: of | de | d'|\. |[-/. ])?{_NAME}(?:, | del? |[-/ ])?{_YEAR}(?![\d:]){_YEAR_WORD}",
        rf"{_NAME}[-/ ]?{_DAY}(?:, ?|[-/ ]){_YEAR}(?![\d:])",
        rf"(?P<year>\d{{4}})(?:\. |[-/ ]){_NAME}[-/ ]{_DAY}(?![\d:])\.?",
    )
]
_JOINT = re.compile(r"^(?:,? (?:at|à|um) |, ?| - |[t ])")
_SECOND = r"(?P<second>[0-5]\d(?:[.,]\d{1,12})?)"
_HALF = r"(?:(?P<chinese>上午|早上|凌晨|中午|下午|晚上) ?)?"
_OFFSET = r"(?: ?(?P<utc>z|utc|gmt)? ?(?:(?P<sign>[-+])(?P<hours>[01]?\d)(?::?(?P<minutes>[0-5]\d))?)?)"
_CLOCKS = [
    re.compile(rf"{_HALF}{clock}(?: ?(?P<half>[ap])\.?m\.?)?{_OFFSET}", re.ASCII)
    for clock in (
        rf"(?P<hour>\d\d?)(?::(?P<minute>[0-5]\d)(?::{_SECOND})?|(?= ?[ap]))",
        r"(?P<hour>\d\d?)[时時点點](?:(?P<minute>[0-5]?\d)分?(?:(?P<second>[0-5]?\d)秒)?)?",
        rf"(?P<hour>\d\d)(?P<minute>[0-5]\d){_SECOND}",
    )
]
_DURATION = re.compile(rf"(-?)(\d{{1,9}}):([0-5]\d)(?::{_SECOND})?", re.ASCII)
_THREE_PARTS = re.compile(r"(\d\d)[-/. ]+(\d\d?)[-/. ]+(\d\d?)(?!\d)", re.ASCII)
_SERIAL = re.compile(rf"(?:\d{{4,5}}|{_NO_END})(?:[.,]\d+)?", re.ASCII)


class Clock(NamedTuple):
    """A time of day as it was typed, with its offset from UTC if it had one."""

    seconds: Decimal  # since midnight; a Decimal, since text may have more decimals than `datetime` holds
    offset: dt.timezone | None = None


MIDNIGHT = Clock(Decimal(0))


class Moment(NamedTuple):
    """A typed date and time, before it is settled whether the day or the month is first."""

    days: dict[DateOrder, dt.date]  # under each order that makes a real day of it, which may be neither
    clock: Clock = MIDNIGHT
    short_year: bool = False
    month_name: str = ""


def _tidy(text: str) -> str:
    return " ".join(ordinary(text).lower().split()) if len(text) <= _LONGEST else ""


def read_moment(text: str, date_1904: bool = False, languages: tuple[str, ...] = ()) -> Moment | None:
    """Read a date with or without a time of day. None if it does not look like one.

    A month's name that means different months in `languages`, or else in any two, gives no day.
    """
    text = _WEEKDAY.sub("", _tidy(text))
    if _SERIAL.fullmatch(text):
        return serial_moment(float(text.replace(",", ".")), date_1904)
    for pattern in _DATES:
        if found := pattern.fullmatch(text):
            clock = read_clock(_JOINT.sub("", found["rest"])) if found["rest"] else MIDNIGHT
            parts = found.groupdict()
            return clock and Moment(_days(parts, languages), clock, len(found["year"]) == 2, parts.get("name", ""))
    if (first := _OTHER_WEEKDAY.match(text)) and (moment := read_moment(text[first.end() :], False, languages)):
        return moment if moment.month_name and moment.days and is_weekday(first[1]) else None
    return None


@lru_cache(maxsize=32_768)
def days_of(text: str) -> dict[DateOrder, dt.date]:
    moment = read_moment(text)
    return moment.days if moment else {}


def full_year(digits: str) -> int:
    return _FIRST_YEAR + (int(digits) - _FIRST_YEAR) % 100 if len(digits) == 2 else int(digits)


def era_of(year: int) -> str | None:
    """The letter of the era that a typed year is more likely in than in ours."""
    return next((letter for letter, (years, _) in ERAS.items() if year in years), None)


def _days(parts: dict[str, str], languages: tuple[str, ...]) -> dict[DateOrder, dt.date]:
    year = full_year(parts["year"])
    if "first" in parts:
        first, second = int(parts["first"]), int(parts["second"])
        days = {DateOrder.DMY: _day(year, second, first), DateOrder.MDY: _day(year, first, second)}
    else:
        months = months_named(parts["name"], languages) if "name" in parts else {int(parts["month"])}
        month = months.pop() if len(months) == 1 else 0
        days = dict.fromkeys(DateOrder, _day(year, month, int(parts["day"])))
    return {order: day for order, day in days.items() if day}


def year_first(text: str) -> dt.date | None:
    """The day, if a date such as 24/03/05 begins with its year."""
    found = _THREE_PARTS.match(_tidy(text))
    return _day(2000 + int(found[1]), int(found[2]), int(found[3])) if found else None


def _day(year: int, month: int, day: int) -> dt.date | None:
    try:
        return dt.date(year, month, day)
    except ValueError:
        return None


@lru_cache(maxsize=4096)
def read_clock(text: str) -> Clock | None:
    """Read a time of day, on the 12- or 24-hour clock, with or without an offset."""
    text = _tidy(text)
    found = next(filter(None, (pattern.fullmatch(text) for pattern in _CLOCKS)), None)
    if not found or (hour := _hour(int(found["hour"]), found["half"] or found["chinese"])) is None:
        return None
    offset = None
    if found["utc"] or found["sign"]:
        span = dt.timedelta(hours=int(found["hours"] or 0), minutes=int(found["minutes"] or 0))
        offset = dt.timezone(-span if found["sign"] == "-" else span)
    return Clock(_seconds(hour, found["minute"], found["second"]), offset)


def _hour(hour: int, half: str | None) -> int | None:
    """The hour on the 24-hour clock. None where it contradicts its half of the day."""
    match half:
        case None:
            return hour if hour < 24 else None
        case "a" | "上午" | "早上" | "凌晨":
            return hour % 12 if hour <= 12 else None
        case "中午":
            return hour % 12 + 12 if hour in (1, 12, 13) else hour if hour == 11 else None
        case "晚上":  # its 12 o'clock may belong to either day
            return hour % 12 + 12 if 5 <= hour < 12 or 17 <= hour < 24 else None
    return hour % 12 + 12 if 0 < hour < 24 else None


def _seconds(hours: int, minutes: str | None, seconds: str | None) -> Decimal:
    return hours * 3600 + int(minutes or 0) * 60 + Decimal((seconds or "0").replace(",", "."))


def read_duration(text: str) -> Decimal | None:
    """The seconds in hours:minutes or hours:minutes:seconds, of any length and either sign."""
    found = _DURATION.fullmatch(_tidy(text))
    if not found:
        return None
    seconds = _seconds(int(found[2]), found[3], found[4])
    return -seconds if found[1] else seconds


def serial_seconds(days: float) -> Decimal:
    return Decimal(round(days * 86_400_000)) / 1000


def serial_moment(serial: float, date_1904: bool) -> Moment | None:
    if not (_SERIALS[0] <= serial < _SERIALS[1] or (_NO_END <= serial <= _NO_END + 0.99999 and not date_1904)):
        return None
    days, seconds = divmod(serial_seconds(serial), 86_400)
    day = (dt.date(1904, 1, 1) if date_1904 else dt.date(1899, 12, 30)) + dt.timedelta(days=int(days))
    return Moment(dict.fromkeys(DateOrder, day), Clock(seconds))
