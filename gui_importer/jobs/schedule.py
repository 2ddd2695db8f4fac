"""When a job runs."""

import datetime as dt
import re
from dataclasses import dataclass

from cronsim import CronSim, CronSimError
from dateutil.tz import tzlocal

from gui_importer.errors import Refused
from gui_importer.jobs.durations import duration_text
from gui_importer.language import tr

_UP_TO_SUNDAY = re.compile(r"\b([1-6]|mon|tue|wed|thu|fri|sat)-(?:sun|0)\b")  # as in fri-sun, where it is day 7


@dataclass(frozen=True)
class Schedule:
    """When a job runs: by a `cron` line, or `every` so often. With no `zone`, times are this computer's."""

    cron: str | None = None
    every: int | None = None  # seconds
    zone: dt.tzinfo | None = None

    def next_after(self, moment: dt.datetime) -> dt.datetime | None:
        """Raises `Refused` for a cron line that is not one."""
        zone, now = self.zone or tzlocal(), moment.timestamp()
        if self.every:
            # From a fixed midnight, so that every machine and the window agree on the next time.
            origin = dt.datetime(2024, 1, 1, tzinfo=zone).timestamp()
            return dt.datetime.fromtimestamp(origin + ((now - origin) // self.every + 1) * self.every, zone)
        try:
            minute, hour, day, month, weekday = (self.cron or "").lower().split()
            fields = minute, hour, day.replace("last", "L"), month, _UP_TO_SUNDAY.sub(r"\1-7", weekday)
            times = CronSim(" ".join(fields), moment.astimezone(zone))
        except (ValueError, CronSimError):
            text = tr("'{text}' is not a cron line of minute, hour, day, month and weekday, such as '30 2 * * 1-5'.")
            raise Refused(text.format(text=self.cron)) from None
        # In an hour that is repeated, a time of day stands for its first occurrence, which may be past.
        return next((time for time in times if time.timestamp() > now), None)

    def __str__(self) -> str:
        text = tr("every {time}").format(time=duration_text(self.every)) if self.every else str(self.cron)
        return f"{text} ({self.zone})" if self.zone and self.cron else text
