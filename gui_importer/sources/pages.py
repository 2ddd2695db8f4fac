"""A table's rows with their roles, from anywhere in it, for showing to a person."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from gui_importer.errors import Cancelled
from gui_importer.sources.cells import Cell
from gui_importer.sources.flaws import Flaw, Role, role_of
from gui_importer.sources.table import FileSource

_KEPT_ROWS = 20_000  # behind the page, for scrolling back


class SeenRow(NamedTuple):
    """A filled row under the header, with what an import would make of it."""

    number: int
    cells: list[Cell]
    flaw: Flaw | None
    hidden: bool

    @property
    def role(self) -> Role:
        return role_of(self.flaw)

    @property
    def reason(self) -> str | None:
        return self.flaw.reason if self.flaw and self.role is not Role.RECORD else None


def seen_rows(source: FileSource) -> Iterator[SeenRow]:
    hidden = source.hidden
    for chunk in source.chunks():
        flaws = map(chunk.flaws.get, chunk.numbers)
        yield from map(SeenRow, chunk.numbers, chunk.rows, flaws, map(hidden.__contains__, chunk.numbers))


class Pages:
    """Any stretch of a table's rows by position, with few of them in memory. Not for two threads at once.

    Making it reads the whole table, and paging far back reads again from the top, so both belong in a worker.
    """

    def __init__(self, source: FileSource, should_stop: Callable[[], bool] = bool) -> None:
        self.counts: Counter[Role] = Counter()  # those of an import
        self.positions: dict[Role, list[int]] = {Role.SKIPPED: [], Role.DOUBTFUL: []}
        self._source, self._length = source, 0
        self._reading, self._first = seen_rows(source), 0
        self._kept: list[SeenRow] = []  # from the position `_first` up to where the reading is
        for chunk in source.chunks():
            if should_stop():
                raise Cancelled
            for position, number in enumerate(chunk.numbers if chunk.flaws else (), len(self)):
                if (role := role_of(chunk.flaws.get(number))) is not Role.RECORD:
                    self.positions[role].append(position)
            self._length += len(chunk.rows)
        self.counts.update({role: len(positions) for role, positions in self.positions.items()})
        self.counts[Role.RECORD] = len(self) - self.counts.total()

    def __len__(self) -> int:
        return self._length

    def rows(self, start: int, count: int) -> list[SeenRow]:
        stop = min(start + count, len(self))
        if start < self._first:
            self._reading, self._first, self._kept = seen_rows(self._source), 0, []
        if (passed := start - _KEPT_ROWS - self._first) > 0:
            deque(islice(self._reading, max(passed - len(self._kept), 0)), maxlen=0)
            self._first, self._kept = self._first + passed, self._kept[passed:]
        self._kept += islice(self._reading, max(stop - self._first - len(self._kept), 0))
        return self._kept[start - self._first : max(stop - self._first, 0)]
