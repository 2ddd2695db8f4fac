"""Several zones' counts, lined up by what each zone's own clock shows."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

from gui_importer.language import tr
from gui_importer.rollup import Answer, By, Count

_EPOCH = dt.datetime(1970, 1, 5)  # a Monday
_LENGTHS = {By.HOUR: dt.timedelta(hours=1), By.DAY: dt.timedelta(days=1), By.WEEK: dt.timedelta(weeks=1)}


@dataclass(frozen=True)
class PeriodCounts:
    """One period, with its count in each zone; None where a zone had no events in it."""

    label: str
    place: float  # on an axis whose unit is one period
    counts: list[Count | None]


def side_by_side(answers: Sequence[Answer]) -> list[PeriodCounts]:
    found: dict[float, PeriodCounts] = {}
    for column, answer in enumerate(answers):
        by, zone = answer.query.by, ZoneInfo(answer.query.zone)
        for count in answer.counts:
            start, label = count.start.replace(tzinfo=None), count.period
            place = start.year * 12 + start.month if by is By.MONTH else (start - _EPOCH) / _LENGTHS[by]
            if by is By.HOUR:
                label = start.isoformat(" ", "minutes")
                if count.start > start.replace(tzinfo=zone):
                    place, label = place + 0.5, tr("{hour} again").format(hour=label)
            found.setdefault(place, PeriodCounts(label, place, [None] * len(answers))).counts[column] = count
    return [found[place] for place in sorted(found)]
