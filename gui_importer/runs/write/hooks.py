"""Work that must be committed together with a run's rows."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from gui_importer.runs.rows.row import Row
from gui_importer.targets import Names, Wire, Wires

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
