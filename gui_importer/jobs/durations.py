"""Lengths of time as people write them: 30s, 5m, 2h, 1d."""

import re
from collections.abc import Iterable

from gui_importer.errors import Refused
from gui_importer.language import tr

_UNITS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
_DURATION = re.compile(r"([0-9]{1,6})\s*([dhms]?)")


def read_duration(text: str | int) -> int:
    """In seconds, which a bare number is too."""
    found = _DURATION.fullmatch(str(text).strip().lower())
    if not found or not int(found[1]):
        raise Refused(tr("'{text}' is not a length of time such as 30s, 5m, 2h or 1d.").format(text=text))
    return int(found[1]) * _UNITS[found[2] or "s"]


def read_ladder(waits: Iterable[str | int]) -> tuple[int, ...]:
    return tuple(map(read_duration, waits))


def duration_text(seconds: int) -> str:
    return next(f"{seconds // size}{unit}" for unit, size in _UNITS.items() if not seconds % size)
