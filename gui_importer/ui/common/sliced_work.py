"""Long work on what is in memory, done in slices between the window's events.

A thread would be no quicker, as it holds the same interpreter lock, and it would share the rows with the painter.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from time import monotonic
from typing import TypeAlias, TypeVar

from PySide6.QtCore import QObject

from gui_importer.ui.common.widgets import timer

T = TypeVar("T")
Chore: TypeAlias = Iterator[None]  # it yields wherever it may be paused

SLICE_SECONDS = 0.02
PIECE = 1000


def paced(items: Sequence[T]) -> Iterator[Sequence[T]]:
    """`items` in pieces, after each of which a chore should yield."""
    return (items[first : first + PIECE] for first in range(0, len(items), PIECE))


def let_go(items: list[T]) -> Chore:
    """Free `items` bit by bit, once their other holders have dropped them."""
    while items:
        del items[-PIECE:]
        yield


class Chores(QObject):
    """A queue of long work that is done in slices between events. A short chore is done when `add` returns."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: deque[Chore] = deque()
        self._at_work = False
        self._timer = timer(self, 0, self._work)

    @property
    def busy(self) -> bool:
        return bool(self._waiting)

    def add(self, chore: Chore) -> None:
        self._waiting.append(chore)
        self._work()

    def replace(self, chore: Chore) -> None:
        self._waiting.clear()
        self.add(chore)

    def finish(self) -> None:
        while self._waiting and not self._at_work:
            self._work()

    def _work(self) -> None:
        if self._at_work:  # called again, through a signal that the running chore emitted
            return
        self._at_work = True
        end = monotonic() + SLICE_SECONDS
        try:
            while self._waiting and monotonic() < end:
                self._step(self._waiting[0])
        finally:
            self._at_work = False
            if self._waiting:
                self._timer.start()

    def _step(self, chore: Chore) -> None:
        if next(chore, chore) is chore and chore in self._waiting:
            self._waiting.remove(chore)
