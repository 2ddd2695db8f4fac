"""How many rows a transaction gets. Its locks are held, and others wait, for as long as it lasts."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from gui_importer.runs.rows.row import Row
from gui_importer.sources import CHUNK_ROWS

MOST_SECONDS = 1.0  # that a transaction should last
FIRST_ROWS = 32
_GROWTH = 16  # at most, from one transaction to the next


class _Timed(NamedTuple):
    seconds: float
    rows: int
    whole: bool  # one that was cut short took its limit, which says nothing about the overhead


_NO_TRY = _Timed(0, 0, False)


class Pace:
    """Sizes each portion of rows by how long the slowest try of the last one took. A portion ends with a commit."""

    def __init__(self, first: int = FIRST_ROWS) -> None:
        self.rows = self._first = first
        self._growth = _GROWTH
        self._slowest = self._before = _NO_TRY  # in this portion, and in the last
        # What a try takes however few its rows, as on a far server. Smaller tries would not save it, but pay it again.
        self._overhead: float | None = None

    @property
    def limit(self) -> float:
        """The seconds that a try may take."""
        overhead = self._overhead or 0
        return overhead + max(MOST_SECONDS, 2 * overhead)

    @property
    def overdue(self) -> bool:
        """Whether the portion must end here."""
        return self._slowest.seconds > self.limit

    @contextmanager
    def timing(self, rows: list[Row]) -> Iterator[float]:
        """Around a try. Gives the time, on the monotonic clock, at which it should leave the other rows for later."""
        began, count = time.monotonic(), len(rows)
        try:
            yield began + self.limit
            if rows[-1].outcome is None:
                count = sum(row.outcome is not None for row in rows)
        finally:
            self._slowest = max(self._slowest, _Timed(time.monotonic() - began, count, count == len(rows)))

    def fit(self, portion: int) -> None:
        """A portion of so many rows has ended: size the next, so that its slowest try takes half the limit."""
        seconds, rows, _ = self._slowest
        small, large = sorted([self._slowest, self._before], key=lambda each: each.rows)
        self._before, self._slowest = self._slowest, _NO_TRY
        # Two tries of different sizes tell the time for each row apart from the overhead.
        if small.whole and large.whole and large.rows >= 2 * small.rows:
            per_row = max(large.seconds - small.seconds, 0) / (large.rows - small.rows)
            self._overhead = max(min(small.seconds, large.seconds) - small.rows * per_row, 0)
        overhead = self._overhead or 0
        factor = (self.limit - overhead) / 2 / max(seconds - overhead, 1e-6)
        if seconds > self.limit:
            self.rows = max(int(rows * factor), 1)
        else:
            least = 2 if self._overhead is None else 1  # only a second size shows the overhead
            self.rows = max(self.rows, min(int(portion * min(max(factor, least), self._growth)), CHUNK_ROWS))

    def start_over(self) -> None:
        """After a fault, which a large try may have caused."""
        self.rows, self._slowest = min(self.rows, self._first), _NO_TRY

    def narrow(self, rows: int) -> None:
        """A commit has refused one of so many rows, so portions are what search for it."""
        self.rows, self._growth, self._slowest = max(rows // 4, 1), 2, _NO_TRY
