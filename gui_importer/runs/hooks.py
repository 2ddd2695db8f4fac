"""Work that must be committed together with a run's rows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gui_importer.runs.rows import Row
from gui_importer.targets import Names

if TYPE_CHECKING:
    from gui_importer.runs.session import Session


class Hook:
    """One is made for each connection. A fault that it raises is treated like one of the run's own."""

    def started(self) -> None:
        """The run is about to write, or to go on after a fault. No transaction is open."""

    def before_commit(self, columns: Names, by: Names, rows: Sequence[Row]) -> None:
        """`rows` are settled in the open transaction: their values are for `columns`, their handles for `by`."""

    def ended(self) -> None:
        """The run has finished or stopped. No transaction is open."""


def hooks_for(session: "Session") -> list[Hook]:
    return []
