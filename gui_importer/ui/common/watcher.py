"""Carries a run's news from the thread that does the work to the window."""

import threading
from collections import deque
from dataclasses import dataclass
from typing import TypeVar

from gui_importer.runs import ListedRow, Progress, Try, Watcher

T = TypeVar("T")


@dataclass(frozen=True)
class News:
    """What has happened since the window last looked."""

    tries: list[Try]
    listed: list[ListedRow]
    progress: Progress | None
    waiting: str
    mostly_failing: Progress | None


class Stopper(Watcher):
    """A watcher that shows nothing, and only lets the work be stopped."""

    def __init__(self) -> None:
        self.stop = threading.Event()

    def should_stop(self) -> bool:
        return self.stop.is_set()


class Relay(Stopper):
    """A watcher that keeps a run's news for the window's timer: a signal for each of 100,000 tries would swamp it."""

    def __init__(self) -> None:
        super().__init__()
        self._tries: deque[Try] = deque()
        self._listed: deque[ListedRow] = deque()
        self._failing: deque[Progress] = deque()
        self._progress: Progress | None = None
        self._waiting = ""
        self._go_on = threading.Event()

    def on_try(self, made: Try) -> None:
        self._tries.append(made)
        if made.ok:
            self._waiting = ""

    def on_commit(self, progress: Progress, listed: list[ListedRow]) -> None:
        self._progress = progress
        self._listed.extend(listed)
        self._waiting = ""

    def on_wait(self, message: str) -> None:
        self._waiting = message

    def go_on_failing(self, progress: Progress) -> bool:
        self._go_on.clear()
        self._failing.append(progress)
        while not self._go_on.wait(0.05):
            if self.should_stop():
                return False
        return True

    def go_on(self) -> None:
        self._go_on.set()

    def collect(self) -> News:
        failing = next(iter(_drain(self._failing)), None)
        return News(_drain(self._tries), _drain(self._listed), self._progress, self._waiting, failing)


def _drain(queue: deque[T]) -> list[T]:
    return [queue.popleft() for _ in range(len(queue))]
