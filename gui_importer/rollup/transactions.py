"""What building, refreshing and asking share: transactions, waiting one's turn, and finding a roll-up by name."""

import datetime as dt
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from gui_importer.errors import Cancelled, Refused
from gui_importer.language import tr
from gui_importer.rollup.store import Store, StoredRollup, stores
from gui_importer.stepping import BackOff, Blame
from gui_importer.targets import Cause, Database, Fault
from gui_importer.targets.rollup_sql import RollupSql

T = TypeVar("T")

PATIENCE_SECONDS = 120.0


class Follower:
    """Follows a build and may stop it. During a slow statement it is called from another thread."""

    def on_read(self, rows: int) -> None:
        """So many rows have been read."""

    def on_wait(self, message: str) -> None:
        """Someone else is at work on the table or the roll-up."""

    def should_stop(self) -> bool:
        return False


class Busy(Refused):
    """Raised when an import holds the table's run lock, so that a build must wait its turn."""


def now() -> dt.datetime:
    return dt.datetime.now(dt.UTC).replace(microsecond=0)


@contextmanager
def transaction(database: Database, begin: Callable[[], None]) -> Iterator[None]:
    try:
        begin()
        yield
        database.commit()
    except BaseException:
        database.rollback()
        raise


def patiently(database: Database, follower: Follower, work: Callable[[], T]) -> T:
    """Do `work`, and again while it is only someone else's turn."""
    back_off = BackOff(longest=0.5)
    while True:
        try:
            return work()
        except Busy as busy:
            if back_off.lasted > PATIENCE_SECONDS:
                raise
            follower.on_wait(str(busy))
        except Fault as fault:
            # Two who make the same table, or the same roll-up, at once clash on a key.
            clash = fault.cause is Cause.DUPLICATE and back_off.lasted < PATIENCE_SECONDS / 2
            passing = clash or fault.blame is Blame.TRANSIENT
            if not passing or back_off.lasted > PATIENCE_SECONDS or not database.rollback():
                raise
            follower.on_wait(tr("Waiting for the database ({message}).").format(message=fault.headline))
        if follower.should_stop():
            raise Cancelled
        back_off.wait(follower.should_stop)


def look_up(sql: RollupSql, name: str) -> tuple[Store, StoredRollup] | None:
    return next(((store, stored) for store in stores(sql) if (stored := store.get(name))), None)


def find(sql: RollupSql, name: str) -> tuple[Store, StoredRollup]:
    if found := look_up(sql, name):
        return found
    if others := [stored.name for store in stores(sql) for stored in store.all()]:
        text = tr("There is no roll-up {name} in this database; it has {others}.")
        raise Refused(text.format(name=name, others=", ".join(others)))
    raise Refused(tr("There is no roll-up {name} in this database.").format(name=name))
