"""Imports several files or sheets, one run each."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from gui_importer.errors import Refused
from gui_importer.runs import Progress, QueuedFile, start_queue
from gui_importer.ui.common import questions
from gui_importer.ui.common.tasks import Lane, Tasks
from gui_importer.ui.common.watcher import Relay
from gui_importer.ui.common.widgets import timer
from gui_importer.ui.results.snapshot import Snapshot

NEWS_MS = 200


class QueueRunner(QObject):
    """Runs the imports of several files or sheets in turn on a worker, and reports their progress."""

    begun = Signal()
    changed = Signal()
    ended = Signal()
    not_begun = Signal(str)

    def __init__(self, window: QWidget, tasks: Tasks) -> None:
        super().__init__(window)
        self._window, self._tasks = window, tasks
        self.queue: list[QueuedFile] = []
        self.progress: Progress | None = None  # of the file under way
        self.waiting = ""
        self._relay = Relay()
        self._timer = timer(self, NEWS_MS, self._collect, repeats=True)
        tasks.changed.connect(self._follow_work)

    @property
    def working(self) -> bool:
        return self._timer.isActive()

    @property
    def stopping(self) -> bool:
        return self.working and self._relay.should_stop()

    def start(self, queue: list[QueuedFile]) -> None:
        def refused(refusal: Refused) -> None:
            self.queue = []
            self.not_begun.emit(refusal.question_or_problem)

        self.queue, self._relay = queue, (relay := Relay())
        self._tasks.start(
            Lane.SEVERAL,
            lambda: list(start_queue(queue, relay)),
            lambda _queue: self.ended.emit(),
            refused,
            stop=relay.stop,
        )
        self.begun.emit()

    def stop(self) -> None:
        self._relay.stop.set()
        self.changed.emit()

    def update(self, found: Snapshot | None) -> None:
        """One of the runs was mended, resumed or undone."""
        for queued in self.queue:
            if found and queued.run and queued.run.id == found.run.id:
                queued.run = found.run
                self.changed.emit()

    def _follow_work(self) -> None:
        busy = self._tasks.busy(Lane.SEVERAL)
        if busy != self.working:
            self._timer.start() if busy else self._timer.stop()
            self.progress, self.waiting = None, ""
            self.changed.emit()

    def _collect(self) -> None:
        news = self._relay.collect()
        ended = {queued.run.id for queued in self.queue if queued.run}
        self.progress = news.progress if news.progress and news.progress.run not in ended else None
        self.waiting = news.waiting
        self.changed.emit()
        if news.mostly_failing:
            questions.ask_to_go_on(self._window, news.mostly_failing, self._relay.go_on, self.stop)
