"""What the chart draws, and what it says of each point. Nothing here is Qt's, so a worker can build a long trace."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from gui_importer.language import tr, trn
from gui_importer.runs import ListedRow, Outcome, Try
from gui_importer.ui.results.words import explain

T = TypeVar("T")


@dataclass
class Points(Generic[T]):
    """One series of the chart: where each point is, and the try or row that it stands for."""

    x: "array[float]" = field(default_factory=lambda: array("d"))
    y: "array[float]" = field(default_factory=lambda: array("d"))
    items: list[T] = field(default_factory=list)

    def add(self, x: int, y: int, item: T) -> None:
        self.x.append(x)
        self.y.append(y)
        self.items.append(item)


@dataclass
class Trace:
    """All of the chart's series for one run."""

    levels: Points[Try] = field(default_factory=Points)
    anchors: Points[Try] = field(default_factory=Points)
    failed_tries: Points[Try] = field(default_factory=Points)
    failed_rows: Points[ListedRow] = field(default_factory=Points)
    corrected_rows: Points[ListedRow] = field(default_factory=Points)
    top: int = 1  # the batch size at level 0

    def add(self, tries: Iterable[Try], listed: Iterable[ListedRow]) -> None:
        for made in tries:
            self.levels.add(made.number, made.level, made)
            self.anchors.add(made.number, made.anchor, made)
            self.top = max(self.top, made.size << made.level)
            if not made.ok:
                self.failed_tries.add(made.number, made.level, made)
        for row in listed:
            points = self.failed_rows if row.outcome is Outcome.FAILED else self.corrected_rows
            points.add(row.try_number, row.position, row)

    @property
    def last(self) -> int:
        return int(self.levels.x[-1]) if self.levels.x else 0

    def try_near(self, x: float) -> Try | None:
        tries = self.levels.items
        return tries[min(bisect_left(self.levels.x, x - 0.5), len(tries) - 1)] if tries else None

    def row_of(self, point: Try | ListedRow) -> ListedRow | None:
        """The listed row that a point leads to: for a try, the first among those that it sent."""
        if isinstance(point, ListedRow):
            return point
        for points in (self.failed_rows, self.corrected_rows) if point.ok else (self.failed_rows,):
            sent = [row for row in points.items if point.first_row <= row.number <= point.last_row]
            if sent:
                # A row that failed its checks lies within the batch too, but is not why the database refused it.
                return next((row for row in sent if not point.ok and _refused(row)), sent[0])
        return None


def describe(point: Try | ListedRow) -> str:
    if isinstance(point, ListedRow):
        title = tr("Row {row} failed.") if point.outcome is Outcome.FAILED else tr("Row {row} was corrected.")
        return "\n".join([title.format(row=point.number), *explain(point)[:5], tr("Click to go to the row.")])
    if point.first_row == point.last_row:
        sent = tr("Try {number:,} was for row {first}.")
    else:
        sent = trn(
            "Try {number:,} was for {count:,} row, from row {first} to row {last}.",
            "Try {number:,} was for {count:,} rows, from row {first} to row {last}.",
            point.count,
        )
    sent = sent.format(number=point.number, count=point.count, first=point.first_row, last=point.last_row)
    ended = tr("The database raised no error.") if point.ok else tr("It failed: {error}").format(error=point.error)
    return f"{sent}\n{ended}"


def _refused(row: ListedRow) -> bool:
    return any(failure.detail for failure in row.failures)
