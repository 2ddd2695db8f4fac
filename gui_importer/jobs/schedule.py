"""When a job runs."""

import datetime as dt
import re
from dataclasses import dataclass
from typing import Any

from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.cron import CronTrigger
from apscheduler.triggers.interval import IntervalTrigger

from gui_importer.errors import Refused
from gui_importer.jobs.durations import duration_text
from gui_importer.language import tr

_DAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_DAY_RANGE = re.compile(r"(?:\*|([0-7])(?:-([0-7]))?)(?:/([1-7]))?")


@dataclass(frozen=True)
class Schedule:
    """When a job runs: by a `cron` line, or `every` so often. With no `zone`, times are this computer's."""

    cron: str | None = None
    every: int | None = None  # seconds
    zone: dt.tzinfo | None = None

    def trigger(self) -> Any:
        """Raises `Refused` for a cron line that is not one."""
        if self.every:
            # From a fixed midnight, so that every machine and the window agree on the next time.
            return IntervalTrigger(seconds=self.every, start_date="2024-01-01 00:00:00", timezone=self.zone)
        try:
            minute, hour, day, month, weekday = (self.cron or "").lower().split()
            # Where both kinds of day are given, cron takes either, and APScheduler only both.
            either = not day.startswith("*") and not weekday.startswith("*")
            triggers = [
                CronTrigger(minute=minute, hour=hour, day=d, month=month, day_of_week=_weekdays(w), timezone=self.zone)
                for d, w in ([(day, "*"), ("*", weekday)] if either else [(day, weekday)])
            ]
        except ValueError:
            text = tr("'{text}' is not a cron line of minute, hour, day, month and weekday, such as '30 2 * * 1-5'.")
            raise Refused(text.format(text=self.cron)) from None
        return OrTrigger(triggers)

    def next_after(self, moment: dt.datetime) -> dt.datetime | None:
        found: dt.datetime | None = self.trigger().get_next_fire_time(None, moment)
        return found

    def __str__(self) -> str:
        text = tr("every {time}").format(time=duration_text(self.every)) if self.every else str(self.cron)
        return f"{text} ({self.zone})" if self.zone and self.cron else text


def _weekdays(field: str) -> str:
    """By name, since cron's week begins on Sunday and APScheduler's on Monday."""
    for number, name in enumerate(_DAYS):
        field = field.replace(name, str(number))
    days: set[str] = set()
    for part in field.split(","):
        if not (found := _DAY_RANGE.fullmatch(part)):
            raise ValueError(part)
        first, step = int(found[1] or 0), int(found[3] or 1)
        last = int(found[2]) if found[2] else first if found[1] and not found[3] else 6
        last = 7 if first and not last else last  # fri-sun
        if last < first:
            raise ValueError(part)
        days.update(_DAYS[day % 7] for day in range(first, last + 1, step))
    return ",".join(sorted(days))
