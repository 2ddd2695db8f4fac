"""Opens the user's file and keeps its preview in step with the reading options and the table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from gui_importer import runs
from gui_importer.errors import Refused, Topic
from gui_importer.home.passwords import open_file
from gui_importer.language import tr
from gui_importer.mapping import Plan, Profile, knows
from gui_importer.sources import Head, ReadOptions
from gui_importer.targets import Table
from gui_importer.ui.common import dialogs, questions
from gui_importer.ui.common.tasks import Lane, Tasks
from gui_importer.ui.draft.draft import Draft, OpenFile, stamp
from gui_importer.ui.draft.encoding_dialog import ask_encoding


@dataclass(frozen=True)
class Reading:
    """A sheet's first rows, the options that were asked for, and the plan if the file is a report."""

    options: ReadOptions
    head: Head
    carried: Plan | None


class FileLoader(QObject):
    """Opens and reads files on a worker, and puts them into the draft."""

    opened = Signal(object)  # Paths
    read = Signal()
    problem = Signal(str)  # empty once there is none

    def __init__(self, window: QWidget, tasks: Tasks, draft: Draft) -> None:
        super().__init__(window)
        self._window, self._tasks, self._draft = window, tasks, draft
        self._read_for: Table | None = None
        draft.changed.connect(self._follow_table)

    def open_all(self, paths: Sequence[Path], password: str | None = None, profile: Profile | None = None) -> None:
        """Start afresh with these files."""

        def opened(file: OpenFile) -> None:
            self._draft.set_files(paths)
            self.opened.emit(paths)
            self._read(file, profile.reading if profile else ReadOptions(), profile)

        self._open(paths[0], password, opened)

    def add(self, paths: Sequence[Path]) -> None:
        self.opened.emit(paths)
        self._draft.files = tuple(dict.fromkeys((*self._draft.files, *paths)))
        self._draft.change()

    def preview(self, path: Path, files: tuple[Path, ...] = ()) -> None:
        """Show one of the files as it now is on disk, with every choice kept. `files` are then all that there are."""
        draft = self._draft
        assert draft.file

        def opened(file: OpenFile) -> None:
            draft.files = files or draft.files
            reading = replace(draft.chosen.reading, encoding=draft.encodings.get(path))
            self._read(file, reading, replace(draft.chosen, reading=reading))

        self._open(path, draft.file.password, opened)

    def use(self, profile: Profile, then: Callable[[], object]) -> None:
        """Read the open file by a profile, which takes the place of every choice."""
        assert self._draft.file
        self._draft.take(profile)
        self._read(self._draft.file, profile.reading, profile, then)

    def reload(self) -> None:
        if file := self._draft.file:
            self.preview(file.book.path)

    def leave_out(self) -> None:
        """Go on without the file in the preview."""
        assert self._draft.file
        rest = tuple(path for path in self._draft.files if path != self._draft.file.book.path)
        self.preview(rest[0], rest)

    def choose_sheets(self, names: tuple[str, ...]) -> None:
        self._draft.sheets = names if len(names) > 1 else ()
        self.change(sheet=names[0])

    def change(self, **choices: Any) -> None:
        """Set reading options."""
        if self._draft.file:
            self._read(self._draft.file, replace(self._draft.profile.reading, **choices))

    def ask(self, refusal: Refused) -> None:
        """Put a question about how the open file is read. The header row is chosen in the preview itself."""
        file, question = self._draft.file, refusal.question
        assert file and question
        self.problem.emit(question.text)
        if question.topic is Topic.ENCODING:
            reading = self._draft.profile.reading
            ask_encoding(self._window, self._tasks, file, reading, question, lambda name: self.change(encoding=name))
        elif question.topic is Topic.SHEET:
            title = tr("Which sheet?")
            questions.ask_choice(
                self._window, title, question, {}, lambda name: self.change(sheet=name, header_row=None)
            )

    def _open(self, path: Path, password: str | None, opened: Callable[[OpenFile], object]) -> None:
        def refused(refusal: Refused) -> None:
            self.problem.emit(refusal.question_or_problem)
            if refusal.question and refusal.question.topic is Topic.FILE_PASSWORD:
                dialogs.ask_password(self._window, refusal.question.text, lambda typed: self._open(path, typed, opened))

        text = tr("Opening {file}…").format(file=path.name)
        self._tasks.start(Lane.FILE, lambda: _open(path, password), opened, refused, text=text)

    def _follow_table(self) -> None:
        """The table's column names help to find the sheet and the header row."""
        draft = self._draft
        if draft.head and draft.table and draft.table is not self._read_for and not self._tasks.busy(Lane.FILE):
            self.change()

    def _read(
        self,
        file: OpenFile,
        options: ReadOptions,
        profile: Profile | None = None,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        draft = self._draft
        table = self._read_for = draft.table
        chosen = profile or draft.chosen

        def done(reading: Reading) -> None:
            self.problem.emit("")
            draft.set_file(file, reading.options, reading.head, reading.carried)
            if profile:
                draft.change(**vars(replace(profile, reading=reading.options)))
            self.read.emit()
            then()

        def refused(refusal: Refused) -> None:
            draft.set_file(file, options, None, None)
            then()
            if refusal.question:
                self.ask(refusal)
            else:
                self.problem.emit(str(refusal))

        text = tr("Reading {file}…").format(file=file.book.path.name)
        self._tasks.start(Lane.FILE, lambda: _preview(file, options, table, chosen), done, refused, text=text)


def _open(path: Path, password: str | None) -> OpenFile:
    before = stamp(path)
    return OpenFile(open_file(path, password), password, before)


def _preview(file: OpenFile, options: ReadOptions, table: Table | None, profile: Profile) -> Reading:
    book = file.book
    with file.lock:
        head = book.head(runs.report_reading(book, options) or options, knows=knows(table, profile) if table else None)
        return Reading(options, head, runs.carried_plan(book, head.layout))
