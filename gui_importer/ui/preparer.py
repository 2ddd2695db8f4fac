"""From the Import button to a prepared run: surveys the file and asks the user whatever is still open."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from gui_importer import runs
from gui_importer.errors import Question, Refused, Topic
from gui_importer.language import tr
from gui_importer.mapping import Mode
from gui_importer.runs import Existing, Prepared, Request
from gui_importer.ui import dialogs, questions
from gui_importer.ui.dialogs import Answer, Ask, cancel
from gui_importer.ui.draft import Draft, stamp
from gui_importer.ui.obstacles import obstacle
from gui_importer.ui.tasks import Lane, Tasks
from gui_importer.ui.watcher import Stopper


class Outdated(Refused):
    """The preview, and the choices made by it, are of a file that has been saved again since."""

    def __init__(self) -> None:
        super().__init__(tr("The file has changed since you opened it. Reload it and look it over, then import."))


class Preparer(QObject):
    """Answers about the data go into the draft. Those about this one run (again, existing keys) do not."""

    ready = Signal(object)  # a Prepared
    resume_instead = Signal(str)
    problem = Signal(str)
    outdated = Signal(str)
    reading_refused = Signal(object)

    def __init__(self, window: QWidget, tasks: Tasks, draft: Draft) -> None:
        super().__init__(window)
        self._window, self._tasks, self._draft = window, tasks, draft
        self._dry_run = self._again = False

    def begin(self, dry_run: bool = False) -> None:
        self._dry_run, self._again = dry_run, False
        self.problem.emit("")
        self._prepare_draft()

    def _prepare_draft(self) -> None:
        request = self._draft.request()
        self._prepare(replace(request, settings=replace(request.settings, dry_run=self._dry_run, again=self._again)))

    def _prepare(self, request: Request) -> None:
        file, stopper = self._draft.file, Stopper()
        assert file

        def work() -> tuple[Prepared, Existing | None]:
            if stamp(request.file) != file.stamp:
                raise Outdated
            with file.lock:
                prepared = runs.prepare(request, stopper, file.book)
                return prepared, runs.count_existing(prepared, stopper) if prepared.plan.mode is Mode.INSERT else None

        text = tr("Looking through {file} before anything is written…").format(file=request.file.name)
        self._tasks.start(
            Lane.PREPARE, work, lambda found: self._prepared(*found), self._refused, text=text, stop=stopper.stop
        )

    def _prepared(self, prepared: Prepared, found: Existing | None) -> None:
        assert self._draft.head
        request, shown, read = prepared.request, self._draft.head.layout.options, prepared.plan.layout.options
        if (read.sheet, read.header_row) != (shown.sheet, shown.header_row):
            # The matches that the user made belong to the table in the preview.
            self._prepare(replace(request, profile=replace(request.profile, reading=shown)))
        elif found and found.existing:
            self._ask_existing(prepared, found)
        else:
            self._warn_of_no_undo(prepared)

    def _ask_existing(self, prepared: Prepared, found: Existing) -> None:
        def chosen(mode: Mode) -> None:
            request = prepared.request
            if mode is Mode.INSERT:
                self._warn_of_no_undo(prepared)
            else:
                self._prepare(replace(request, profile=replace(request.profile, mode=mode, key=found.key)))

        questions.ask_existing(self._window, found, chosen)

    def _warn_of_no_undo(self, prepared: Prepared) -> None:
        settings = prepared.request.settings
        if prepared.no_undo and settings.undo and not settings.dry_run:
            questions.warn_of_no_undo(self._window, prepared.no_undo, lambda: self.ready.emit(prepared))
        else:
            self.ready.emit(prepared)

    def _refused(self, refusal: Refused) -> None:
        draft, question = self._draft, refusal.question
        if isinstance(refusal, Outdated):
            self.outdated.emit(str(refusal))
            return
        if question is None:
            self.problem.emit(obstacle(draft) or str(refusal))
            return
        match question.topic:
            case Topic.DATE_ORDER | Topic.DECIMAL:
                questions.ask_column(self._window, question, lambda choices: self._set_column(question, choices))
            case Topic.ZONE:
                questions.ask_zone(self._window, self._tasks, question, lambda zone: self._set(tz=zone))
            case Topic.KEY:
                questions.ask_key(self._window, question, draft.keys, lambda key: self._set(key=key))
            case Topic.DB_PASSWORD:
                dialogs.ask_password(self._window, question.text, self._set_password)
            case Topic.AGAIN:
                self._ask_again(question)
            case _:
                self.reading_refused.emit(refusal)

    def _set(self, **choices: object) -> None:
        self._draft.change(**choices)
        self._prepare_draft()

    def _set_column(self, question: Question, choices: dict[str, object]) -> None:
        assert question.column is not None
        self._draft.change_column(question.column, **choices)
        self._prepare_draft()

    def _set_password(self, password: str) -> None:
        assert self._draft.address
        self._draft.set_table(self._draft.address.with_password(password), self._draft.table)
        self._prepare_draft()

    def _ask_again(self, question: Question) -> None:
        def again() -> None:
            self._again = True
            self._prepare_draft()

        answers = [Answer(tr("Import it &again"), again), cancel(default=not question.choices)]
        if interrupted := next(iter(question.choices), None):
            resume = Answer(tr("&Resume that import"), lambda: self.resume_instead.emit(interrupted), default=True)
            answers.insert(0, resume)
        Ask(self._window, tr("This file was imported before"), question.text, *answers)
