"""Instants on the server's own clock, for TIMESTAMP columns. The server may have a zone that has no name."""

import datetime as dt
from functools import cache

from gui_importer.language import tr
from gui_importer.stepping import Blame
from gui_importer.targets.database import Database
from gui_importer.targets.faults import Fault

_EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
_DAY = 86_400


class ServerClock:
    """Turns instants into the server's local time, by asking it."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._offset_at = cache(self._ask)

    def local(self, instant: dt.datetime) -> dt.datetime:
        seconds = (instant - _EPOCH) // dt.timedelta(seconds=1)
        midnight = seconds // _DAY * _DAY
        offset = self._offset_at(midnight - _DAY)
        # Only near a clock change is the instant itself asked about.
        if offset is None or offset != self._offset_at(midnight + 2 * _DAY):
            offset = self._offset_at(seconds)
        if offset is None:
            raise Fault(Blame.ROW, tr("it is out of range, or in an hour that the server's clock shows twice"))
        return (instant.astimezone(dt.UTC) + offset).replace(tzinfo=None)

    def _ask(self, seconds: int) -> dt.timedelta | None:
        shown = f"CAST(FROM_UNIXTIME({seconds}) AS CHAR)"
        [(local, back)] = self._database.execute(f"SELECT {shown}, UNIX_TIMESTAMP({shown})")
        if back is None or float(back) != seconds:
            return None
        return dt.datetime.fromisoformat(local).replace(tzinfo=dt.UTC) - _EPOCH - dt.timedelta(seconds=seconds)
