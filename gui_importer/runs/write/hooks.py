"""Work that must be committed together with a run's rows."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from gui_importer.runs.results import Watcher
from gui_importer.runs.rows.row import Row
from gui_importer.targets import Names, Records, Wire, Wires
from gui_importer.targets.rollup_sql import rollup_sql

# A record's handle, and the values that it is to get back; None if it is to be deleted.
Restoration: TypeAlias = tuple[Wires, Mapping[str, Wire] | None]


class Hook:
    """Extra work in a run's transactions, made anew for each connection. Its faults count as the run's own."""

    def started(self) -> None:
        """The run is about to write, or to go on after a fault. No transaction is open."""

    def before_commit(self, columns: Names, by: Names, rows: Sequence[Row]) -> None:
        """`rows` are settled in the open transaction: their values are for `columns`, their handles for `by`."""

    def before_undo(self, by: Names, restorations: Sequence[Restoration]) -> None:
        """These records are about to be changed back, in the open try."""

    def ended(self) -> list[str]:
        """The run has finished or stopped, and no transaction is open. Gives sentences for the summary."""
        return []


def hooks_for(records: Records, watcher: Watcher, locked: bool, dry_run: bool = False) -> list[Hook]:
    """`locked`: the run holds the table's run lock, so no roll-up can be added under it. Raises `Refused`."""
    sql = rollup_sql(records.database)
    rolled_up = sql.rolled_up(records.table)
    if locked and not rolled_up:
        return []
    from gui_importer.runs.write.rollup_hook import DryRunHook, RollupHook

    if dry_run:
        return [DryRunHook(sql, records, rolled_up, watcher)]
    return [RollupHook(sql, records, rolled_up, watcher, locked)]
