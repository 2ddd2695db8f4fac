"""The table of failed rows, laid out the same in every format."""

from dataclasses import dataclass

from gui_importer.language import clauses, tr
from gui_importer.mapping import REASON_HEADER, ROW_HEADER, Plan, is_doubtful
from gui_importer.runs import ListedRow
from gui_importer.sources import Cell

LOST_DIGITS = 1e15  # from here up, a number has more digits than Excel keeps


@dataclass(frozen=True)
class FailedRow:
    """One row of a `FailedTable`."""

    number: int
    cells: list[Cell]  # one for each of the source's own headers
    bad: set[int]  # indexes into `cells`
    reason: str
    detail: str  # the database's own message
    surplus: list[Cell]  # fields past the last header; to the right of the reason, they fail the row again
    doubtful: bool

    @property
    def after_reason(self) -> list[Cell]:
        """For a report that can be imported: mending other rows must not let a heading or a total in."""
        return self.surplus or ([tr("Clear this cell to import the row as a record.")] if self.doubtful else [])


class FailedTable:
    """The layout of failed rows in a report: the source's own columns, then row number and reason.

    When the source was itself a report, its row numbers and reasons give way to the new ones.
    """

    def __init__(self, plan: Plan) -> None:
        headers = plan.layout.headers
        self._end = headers.index(REASON_HEADER) + 1 if REASON_HEADER in headers else len(headers)
        self._own = [index for index in range(self._end) if headers[index] not in (ROW_HEADER, REASON_HEADER)]
        self._places = {feed.column: self._own.index(feed.index) for feed in plan.feeds if feed.index in self._own}
        self.own_headers = [headers[index] for index in self._own]
        self.headers = [*self.own_headers, ROW_HEADER, REASON_HEADER]
        self.mapped = set(self._places.values())

    def row(self, listed: ListedRow) -> FailedRow:
        surplus = listed.cells[self._end :]
        return FailedRow(
            number=listed.number,
            cells=[listed.cells[index] for index in self._own],
            bad={self._places[found.column] for found in listed.failures if found.column in self._places},
            reason=clauses(found.reason for found in listed.failures),
            detail="\n".join(found.detail for found in listed.failures if found.detail),
            surplus=surplus if any(cell is not None for cell in surplus) else [],
            doubtful=is_doubtful(listed.failures),
        )
