"""How a roll-up numbers the quarter hours of a time column.

A bucket is its first second, counted from 1970 on the column's own clock, plus `UTC` if that clock is UTC's.
No zone is applied until a question is asked, so what is stored does not depend on any zone's rules.
"""

import datetime as dt
from collections.abc import Collection

SECONDS = 900
DAY = 86_400

UTC = 1
NO_TIME = 2
UNREADABLE = 3

EPOCH = dt.datetime(1970, 1, 1)
# The years 2 to 9998, whose weeks and months can be named in any zone.
FIRST = (dt.datetime(2, 1, 1) - EPOCH).days * DAY
END = (dt.datetime(9999, 1, 1) - EPOCH).days * DAY

_EPOCH_DAY = EPOCH.toordinal()
_MOST_SPANS = 12  # each costs a comparison for every record, where no index helps


def of_instant(seconds: float) -> int:
    return int(seconds // SECONDS) * SECONDS + UTC if FIRST <= seconds < END else UNREADABLE


def of_text(text: str) -> int:
    """For `2024-03-10`, with or without a time and an offset."""
    try:
        moment = dt.datetime.fromisoformat(text)
    except ValueError:
        return UNREADABLE
    if text[4:8:3] != "--":
        return UNREADABLE
    seconds = (moment.toordinal() - _EPOCH_DAY) * DAY + moment.hour * 3600 + moment.minute * 60
    if (offset := moment.utcoffset()) is not None:
        return of_instant(seconds + moment.second - offset.total_seconds())
    return seconds - seconds % SECONDS if FIRST <= seconds < END else UNREADABLE


def clock(seconds: int) -> dt.datetime:
    return EPOCH + dt.timedelta(seconds=seconds)


def spans(buckets: Collection[int]) -> list[tuple[int, int]]:
    """A few ranges of seconds that cover these buckets, with the widest gaps left out."""
    starts = sorted({bucket - bucket % SECONDS for bucket in buckets if bucket not in (NO_TIME, UNREADABLE)})
    gaps = [place for place in range(1, len(starts)) if starts[place] - starts[place - 1] > SECONDS]
    gaps.sort(key=lambda place: starts[place - 1] - starts[place])
    cuts = sorted(gaps[: _MOST_SPANS - 1])
    pairs = zip([0, *cuts], [*cuts, len(starts)], strict=True)
    return [(starts[first], starts[end - 1] + SECONDS) for first, end in pairs] if starts else []
