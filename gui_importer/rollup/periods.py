"""Which hour, day, week or month of a zone a bucket lies in. Times are whole seconds since 1970."""

import datetime as dt
import re
from calendar import monthrange
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import NamedTuple, TypeAlias
from zoneinfo import ZoneInfo

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.targets.buckets import DAY, END, EPOCH, FIRST, SECONDS, UTC, clock

_SECOND = dt.timedelta(seconds=1)
_HOUR = 3600

# Where it starts on the zone's clock and, for an hour, the offset that it has.
Period: TypeAlias = tuple[int, int]


class By(StrEnum):
    """The length of the periods that a query counts in."""

    HOUR = "hour"
    DAY = "day"
    WEEK = "week"
    MONTH = "month"


@dataclass(frozen=True)
class Bound:
    """One end of the range of time that a query asks about."""

    seconds: int
    instant: bool = False  # else it is on the clock of the zone that is asked about

    def is_reached(self, instant: int, local: int) -> bool:
        return (instant if self.instant else local) >= self.seconds


class Stretch(NamedTuple):
    """Consecutive buckets that all lie in one period."""

    buckets: range
    period: Period | None  # None outside the range that is asked about
    doubtful: bool  # the source's clock showed these times twice, or never


def read_bounds(first: str | None, last: str | None) -> tuple[Bound, Bound]:
    """A month or day is included whole at either end. A time is included at the start only."""
    low = _bound(first, closing=False) if first else Bound(FIRST - DAY * 3)
    high = _bound(last, closing=True) if last else Bound(END + DAY * 3)
    if low.instant == high.instant and low.seconds >= high.seconds:
        raise Refused(tr("The range from {first} to {last} is empty.").format(first=first or "…", last=last or "…"))
    return low, high


def _bound(text: str, closing: bool) -> Bound:
    text = text.strip()
    try:
        if day := re.fullmatch(r"(\d{4})[-/](\d\d?)(?:[-/](\d\d?))?", text):
            start = dt.datetime(int(day[1]), int(day[2]), int(day[3] or 1))
            if not closing:
                return Bound(_seconds(start))
            return Bound(_seconds(start) + DAY * (1 if day[3] else monthrange(start.year, start.month)[1]))
        moment = dt.datetime.fromisoformat(text if re.match(r"\d{4}-\d\d-\d\d[T ]\d", text) else "")
    except (ValueError, OverflowError):
        message = tr("{text} is no month, day or time like 2024-03, 2024-03-10 or 2024-03-10T14:00.")
        raise Refused(message.format(text=text)) from None
    if moment.minute % 15 or moment.second or moment.microsecond:
        raise Refused(tr("{text} is not on a quarter hour, the smallest step of a roll-up.").format(text=text))
    offset = moment.utcoffset()
    return Bound(_seconds(moment.replace(tzinfo=None)) - (offset or dt.timedelta()) // _SECOND, offset is not None)


def _seconds(moment: dt.datetime) -> int:
    return (moment - EPOCH) // _SECOND


def _by_the_day(offset_at: Callable[[int], int]) -> Callable[[int], int]:
    """`offset_at`, asked about each second only on a day when the clocks change."""
    at_midnight = cache(lambda day: offset_at(day * DAY))

    def offset(seconds: int) -> int:
        before = at_midnight(seconds // DAY)
        return before if before == at_midnight(seconds // DAY + 1) else offset_at(seconds)

    return offset


def _offset_of_instant(zone: ZoneInfo) -> Callable[[int], int]:
    return _by_the_day(lambda seconds: _offset(zone.fromutc(clock(seconds).replace(tzinfo=zone))))


def _offset_of_clock(zone: ZoneInfo, fold: int) -> Callable[[int], int]:
    return _by_the_day(lambda seconds: _offset(clock(seconds).replace(tzinfo=zone, fold=fold)))


def _offset(moment: dt.datetime) -> int:
    return (moment.utcoffset() or dt.timedelta()) // _SECOND


class Calendar:
    """Sorts buckets into the hours, days, weeks or months of a time zone."""

    def __init__(self, by: By, zone: ZoneInfo, source: ZoneInfo, bounds: tuple[Bound, Bound]) -> None:
        """`source` is the zone of the buckets that are not in UTC."""
        self._by, self._zone = by, zone
        self._low, self._high = bounds
        self._offset = _offset_of_instant(zone)
        self._earlier, self._later = _offset_of_clock(source, 0), _offset_of_clock(source, 1)
        self._first_day = cache(self._find_first_day)

    def stretch_from(self, bucket: int) -> Stretch:
        """This bucket and some that follow in its period. Raises `Refused` if an edge runs through it."""
        start = bucket - bucket % SECONDS
        utc = bucket % SECONDS == UTC
        reading = source, later, offset = self._reading(start, utc)
        first, last = start - source, start + SECONDS - 1
        period = self._period_at(first)
        if period != self._period_at(last - self._reading(last, utc)[0]):
            text = tr(
                "The counts cannot be exact around {day}: a period in {zone} then began within one of the stored "
                "quarter hours. Leave that time out of the range, or ask for another zone."
            )
            raise Refused(text.format(day=clock(first + offset).date(), zone=self._zone.key))
        step = _HOUR if self._by is By.HOUR else DAY
        edges = [bound.seconds - first - (0 if bound.instant else offset) for bound in (self._low, self._high)]
        length = min(edge for edge in (step - (first + offset) % step, *edges) if edge > 0)
        if self._reading(start + length - 1, utc) != reading:  # the clocks change before that
            length = SECONDS
        return Stretch(
            range(bucket, bucket + max(length - length % SECONDS, SECONDS), SECONDS), period, source != later
        )

    def start(self, period: Period) -> dt.datetime:
        """On the zone's clock. An hour has its offset."""
        start = clock(period[0])
        return start.replace(tzinfo=dt.timezone(period[1] * _SECOND)) if self._by is By.HOUR else start

    def label(self, period: Period) -> str:
        text = self.start(period).isoformat(timespec="minutes")
        return text if self._by is By.HOUR else text[:7] if self._by is By.MONTH else text[:10]

    def _reading(self, seconds: int, utc: bool) -> tuple[int, int, int]:
        """The source's offset by its earlier and by its later reading, and the offset of the zone asked about."""
        earlier, later = (0, 0) if utc else (self._earlier(seconds), self._later(seconds))
        return earlier, later, self._offset(seconds - earlier)

    def _period_at(self, instant: int) -> Period | None:
        offset = self._offset(instant)
        local = instant + offset
        if not self._low.is_reached(instant, local) or self._high.is_reached(instant, local):
            return None
        return (local - local % _HOUR, offset) if self._by is By.HOUR else (self._first_day(local // DAY) * DAY, 0)

    def _find_first_day(self, day: int) -> int:
        date = clock(day * DAY)
        return day - {By.DAY: 0, By.WEEK: date.weekday(), By.MONTH: date.day - 1}[self._by]
