"""Keeps a table's roll-ups fresh: each commit marks the times that it touched, and the run's end refreshes them."""

import time
from collections.abc import Iterable, Mapping, Sequence

from gui_importer.rollup import Follower, Tracker, trackers, warn_builders
from gui_importer.runs.results import Outcome, Watcher
from gui_importer.runs.rows.row import Row
from gui_importer.runs.write.hooks import Hook, Restoration
from gui_importer.targets import Column, Names, Records, TableName, Wire, Wires
from gui_importer.targets.rollup_sql import RollupSql

_GRACE_SECONDS = 5.0  # a run that is asked to stop still refreshes, if that is quick


class _Following(Follower):
    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        self._began = time.monotonic()

    def on_wait(self, message: str) -> None:
        self._watcher.on_wait(message)

    def should_stop(self) -> bool:
        return time.monotonic() - self._began > _GRACE_SECONDS and self._watcher.should_stop()


class RollupHook(Hook):
    """The hook for a table that has roll-ups, or may get one while a job writes to it."""

    def __init__(
        self, sql: RollupSql, records: Records, rolled_up: list[TableName], watcher: Watcher, locked: bool
    ) -> None:
        self._sql, self._records, self._table = sql, records, records.table
        self._watcher, self._locked = watcher, locked
        self._follow(rolled_up)

    def started(self) -> None:
        for tracker in self._trackers:
            tracker.exempt_own_writes()
            if not self._table.transactional:  # its rows are there before any mark could be
                tracker.mark(None)

    def before_commit(self, columns: Names, by: Names, rows: Sequence[Row]) -> None:
        if not self._locked:
            rolled_up = self._sql.rolled_up(self._table)
            warn_builders(self._sql, rolled_up)
            self._follow(rolled_up)
            if rolled_up:  # another connection will refresh
                self._sql.publish_writes(committing=True)
        inserted = [row for row in rows if row.outcome is Outcome.INSERTED]
        updated = [row for row in rows if row.outcome is Outcome.UPDATED]
        for tracker in self._trackers:
            tracker.mark(self._times_written(tracker, columns, by, inserted, updated))
        if self._trackers and self._table.transactional:
            self._records.database.keep()  # the transaction may go on, and a failed try must not take the marks back

    def before_undo(self, by: Names, restorations: Sequence[Restoration]) -> None:
        for tracker in self._trackers:
            tracker.mark(self._times_undone(tracker, by, restorations))

    def ended(self) -> list[str]:
        problems = (tracker.refresh(_Following(self._watcher)) for tracker in self._trackers)
        return [problem for problem in problems if problem]

    def _follow(self, rolled_up: list[TableName]) -> None:
        self._trackers = [each for name in rolled_up for each in trackers(self._sql, name, self._table)]

    def _times_written(
        self, tracker: Tracker, columns: Names, by: Names, inserted: list[Row], updated: list[Row]
    ) -> set[Wire] | None:
        """Old and new. None if they cannot all be known."""
        if not (inserted or updated):
            return set()
        column = tracker.time
        if (
            column is None
            or tracker.is_blind(updating=bool(updated))
            or _unspelt(column, (r.old_values for r in updated))
        ):
            return None
        place = columns.index(column.name) if column.name in columns else None
        filled = column.has_default or column.computed
        times: set[Wire] = set()
        unread: list[Wires | None] = []
        for row in inserted:
            given = None if place is None else row.values[place]
            if given is None and filled:
                unread.append(row.handle)
            else:
                times.add(given)
        for row in updated:
            old = row.old_values or {}
            if column.name in old and place is not None:
                times.update((old[column.name], row.values[place]))
            elif tracker.is_changed_by(old):
                unread.append(row.handle)
        stored = self._stored_times(column, by, unread)
        return None if stored is None else times | stored

    def _times_undone(self, tracker: Tracker, by: Names, restorations: Sequence[Restoration]) -> set[Wire] | None:
        column = tracker.time
        olds = [old for _, old in restorations if old is not None]
        if column is None or tracker.is_blind(updating=bool(olds), deleting=True) or _unspelt(column, olds):
            return None
        handles = [handle for handle, old in restorations if old is None or tracker.is_changed_by(old)]
        stored = self._stored_times(column, by, handles)
        return None if stored is None else stored | {old[column.name] for old in olds if column.name in old}

    def _stored_times(self, column: Column, by: Names, handles: Sequence[Wires | None]) -> set[Wire] | None:
        if not handles:
            return set()
        known = [handle for handle in handles if handle]
        if len(known) < len(handles):
            return None
        found = self._records.find(by, known, (column.name,))
        return {record[-1] for record in found} if len({record[0] for record in found}) == len(known) else None


class DryRunHook(Hook):
    """The hook for a dry run. A server's statistics count what is rolled back, which must not outdate a roll-up."""

    def __init__(self, sql: RollupSql, records: Records, rolled_up: list[TableName], watcher: Watcher) -> None:
        self._watcher = watcher
        self._fresh = [each for name in rolled_up for each in trackers(sql, name, records.table) if each.is_unwritten()]
        self._sql = sql

    def ended(self) -> list[str]:
        self._sql.publish_writes()
        problems = (each.refresh(_Following(self._watcher)) for each in self._fresh if not each.is_unwritten())
        return [problem for problem in problems if problem]


def _unspelt(column: Column, olds: Iterable[Mapping[str, Wire] | None]) -> bool:
    """Whether an old time is one that no wire value stands for."""
    return any(old and isinstance(old.get(column.name), bytes) for old in olds)
