"""Starts, stops, resumes, re-imports and undoes the run that is on show."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from gui_importer import reports, runs
from gui_importer.errors import Refused, Topic
from gui_importer.language import tr
from gui_importer.runs import Prepared, Progress, Run, Undone
from gui_importer.sources import Cell
from gui_importer.ui import dialogs, snapshot
from gui_importer.ui.dialogs import Answer, Ask, cancel
from gui_importer.ui.draft import Draft
from gui_importer.ui.snapshot import Snapshot
from gui_importer.ui.tasks import Lane, Tasks
from gui_importer.ui.watcher import Relay
from gui_importer.ui.widgets import timer

NEWS_MS = 200


class Work(Enum):
    IMPORT = auto()
    CHECK = auto()
    REIMPORT = auto()
    UNDO = auto()


@dataclass(frozen=True, repr=False)
class Given:
    """What the user has told us for one run. It is held in memory only."""

    password: str | None = None
    file_password: str | None = None
    landed: bool | None = None


Call = Callable[[Relay, Given], Run | Undone]


class Runner(QObject):
    starting = Signal(object)  # a Prepared: a new run takes the place of the one on show
    shown = Signal(object)  # a Snapshot, or None
    working_changed = Signal()
    news = Signal(object)
    not_begun = Signal(str)
    problem = Signal(str)
    undone = Signal(object)
    exported = Signal(object)

    def __init__(self, window: QWidget, tasks: Tasks, draft: Draft) -> None:
        super().__init__(window)
        self._window, self._tasks, self._draft = window, tasks, draft
        self.run: Run | None = None
        self.working: Work | None = None
        self._relay = Relay()
        self._run_id: str | None = None
        self._given: dict[str, Given] = {}
        self._timer = timer(self, NEWS_MS, self._collect, repeats=True)
        tasks.crashed.connect(self._broke_off)
        tasks.cancelled.connect(self._broke_off)

    @property
    def stopping(self) -> bool:
        return self.working is not None and self._relay.should_stop()

    def show(self, run_id: str | None, then: Callable[[], object] = lambda: None) -> None:
        def taken(found: Snapshot) -> None:
            self._show(found)
            then()

        if run_id is None:
            self._show(None)
        else:
            self._tasks.start(Lane.RESULTS, lambda: snapshot.take(run_id), taken, text=tr("Opening the results…"))

    def start(self, prepared: Prepared) -> None:
        file, request = self._draft.file, prepared.request
        assert file
        before = self._run_id

        def call(relay: Relay, _given: Given) -> Run:
            with file.lock:
                return runs.start(prepared, relay)

        def refused(refusal: Refused) -> None:
            self._show(None)
            self.show(before)
            self.not_begun.emit(refusal.question.text if refusal.question else str(refusal))

        self.run = self._run_id = None
        self.starting.emit(prepared)
        given = Given(request.address.password, request.file_password)
        self._begin(Work.CHECK if request.settings.dry_run else Work.IMPORT, call, given, refused)

    def resume(self) -> None:
        run = self._current()

        def call(relay: Relay, given: Given) -> Run:
            return runs.resume(run.id, relay, given.password, given.file_password, given.landed)

        self._begin(Work.IMPORT, call, self._given_for(run))

    def reimport(self) -> None:
        run = self._current()

        def call(relay: Relay, given: Given) -> Run:
            return runs.reimport(run.id, relay, given.password, given.file_password)

        self._begin(Work.IMPORT if run.rolled_back else Work.REIMPORT, call, self._given_for(run))

    def undo(self) -> None:
        run = self._current()
        self._begin(Work.UNDO, lambda relay, given: runs.undo(run.id, relay, given.password), self._given_for(run))

    def stop(self) -> None:
        self._relay.stop.set()
        self.working_changed.emit()

    def save_edit(self, number: int, cells: list[Cell] | None) -> None:
        run_id = self._current().id
        self._tasks.start(Lane.EDITS, lambda: snapshot.save_edit(run_id, number, cells))

    def export(self, path: Path) -> None:
        run_id, text = self._current().id, tr("Writing {file}…").format(file=path.name)
        self._tasks.start(
            Lane.REPORT, lambda: reports.write_report(run_id, path), lambda _none: self.exported.emit(path), text=text
        )

    def _current(self) -> Run:
        assert self.run
        return self.run

    def _given_for(self, run: Run) -> Given:
        address = self._draft.address
        connected = address.password if address and str(address) == run.database else None
        return self._given.get(run.id, Given(connected))

    def _show(self, found: Snapshot | None) -> None:
        self.run = found.run if found else None
        self._run_id = found.run.id if found else None
        self.shown.emit(found)

    def _begin(self, work: Work, call: Call, given: Given, refused: Callable[[Refused], None] | None = None) -> None:
        relay, run_id = Relay(), self._run_id

        def do() -> tuple[Run | Undone, Snapshot]:
            result = call(relay, given)
            return result, snapshot.take(result.id if isinstance(result, Run) else str(run_id))

        def done(ended: tuple[Run | Undone, Snapshot]) -> None:
            result, found = ended
            self._given[found.run.id] = replace(given, landed=None)
            self._end()
            self._show(found)
            if isinstance(result, Undone):
                self.undone.emit(result)

        def not_done(refusal: Refused) -> None:
            self._end()
            if refused:
                refused(refusal)
            else:
                self.show(run_id, lambda: self._ask(refusal, given, lambda more: self._begin(work, call, more)))

        self._tasks.cancel(Lane.RESULTS)
        self._relay, self.working = relay, work
        self._tasks.start(Lane.RUN, do, done, not_done)
        self._timer.start()
        self.working_changed.emit()

    def _end(self) -> None:
        self._timer.stop()
        self.working = None
        self.working_changed.emit()

    def _broke_off(self) -> None:
        if self.working and not self._tasks.busy(Lane.RUN):
            self._collect()
            self._end()
            self.show(self._run_id)

    def _collect(self) -> None:
        news = self._relay.collect()
        if news.progress:
            self._run_id = news.progress.run
        self.news.emit(news)
        if news.mostly_failing:
            self._ask_to_go_on(news.mostly_failing)

    def _ask_to_go_on(self, progress: Progress) -> None:
        text = tr(
            "{failed:,} of the first {done:,} rows failed. That usually means that a column goes to the wrong place, "
            "or that the header row is wrong. The import is paused."
        ).format(failed=progress.counts.failed, done=progress.done)
        stop = Answer(tr("&Stop and look"), self.stop, default=True, escapes=True)
        Ask(self._window, tr("Most rows are failing"), text, Answer(tr("&Go on"), self._relay.go_on), stop)

    def _ask(self, refusal: Refused, given: Given, retry: Callable[[Given], object]) -> None:
        question, window = refusal.question, self._window
        if question is None:
            self.problem.emit(str(refusal))
        elif question.topic is Topic.DB_PASSWORD:
            dialogs.ask_password(window, question.text, lambda typed: retry(replace(given, password=typed)))
        elif question.topic is Topic.FILE_PASSWORD:
            dialogs.ask_password(window, question.text, lambda typed: retry(replace(given, file_password=typed)))
        elif question.topic is Topic.DOUBT:
            Ask(
                window,
                tr("Are these rows in the table?"),
                "\n".join([question.text, *question.samples]),
                Answer(tr("&They are there"), lambda: retry(replace(given, landed=True))),
                Answer(tr("They are &not there"), lambda: retry(replace(given, landed=False))),
                cancel(default=True),
            )
        elif question.topic is Topic.AGAIN:
            self.problem.emit(question.text + " " + tr("To import it again, use the Import step."))
        else:
            self.problem.emit(question.text)
