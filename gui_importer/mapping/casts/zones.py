"""Time zones by name, and the wall-clock times that a zone skips or repeats."""

import datetime as dt
import re
import zoneinfo
from functools import cache

from gui_importer.errors import Remedy
from gui_importer.language import tr

_OFFSET = re.compile(r"(?:UTC|GMT)?([-+])([01]?\d)(?::?([0-5]\d))?", re.ASCII | re.IGNORECASE)


def named_zone(name: str) -> dt.tzinfo | None:
    """The zone of that name in the IANA database, if there is one."""
    try:
        return zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        return None


def find_zone(name: str) -> dt.tzinfo | None:
    """The zone that a user means: a name in any letter case, or an offset such as +08:00 or UTC+8."""
    if found := _OFFSET.fullmatch(name):
        span = dt.timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
        return dt.timezone(-span if found[1] == "-" else span)
    if zone := named_zone(name):
        return zone
    spelt = zone_spelling(name.strip().replace(" ", "_"))
    return named_zone(spelt) if spelt else None


@cache
def zone_names() -> list[str]:
    return sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})


def zone_spelling(name: str) -> str | None:
    """The zone's own letter case, which would otherwise matter on some systems only."""
    return next((each for each in zone_names() if each.casefold() == name.casefold()), None)


def occurrences(wall: dt.datetime, zone: dt.tzinfo) -> int:
    """How often the zone's clocks show this time: 0 when they go forward, 2 when they go back."""
    before, after = zone.utcoffset(wall), zone.utcoffset(wall.replace(fold=1))
    if before is None or after is None or before == after:
        return 1
    return 0 if before < after else 2


def steady_offset(zone: dt.tzinfo) -> dt.timezone | None:
    """The zone's offset, unless it changes with the season. A time with no date can use no other."""
    year = dt.date.today().year
    offsets = {zone.utcoffset(dt.datetime(year, month, 1)) for month in range(1, 13)}
    offset = offsets.pop()
    return None if offsets or offset is None else dt.timezone(offset)


def zone_remedy() -> Remedy:
    examples = tr("Asia/Shanghai"), "UTC", "+08:00"
    return Remedy(tr("Name the zone that the times are in, as with {how}."), "tz", examples)
