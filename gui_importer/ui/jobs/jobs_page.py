"""Jobs: making one from the current import, their last and next runs, and their parked rows."""

import os
import threading
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QShowEvent
from PySide6.QtWidgets import QApplication, QHeaderView, QStackedWidget

from gui_importer import jobs
from gui_importer.errors import Refused, Topic
from gui_importer.files import home
from gui_importer.home.passwords import saved_password
from gui_importer.jobs.from_import import add_job
from gui_importer.jobs.job import Job
from gui_importer.jobs.job_file import JobFile
from gui_importer.jobs.results import Result
from gui_importer.jobs.server import Server
from gui_importer.language import tr
from gui_importer.options import shell_line
from gui_importer.runs import ListedRow
from gui_importer.runs.lasting_profile import LastingProfile
from gui_importer.sources import Cell
from gui_importer.targets import connect
from gui_importer.ui.common import dialogs
from gui_importer.ui.common.banner import Tone
from gui_importer.ui.common.lines_model import LinesModel, lines_view
from gui_importer.ui.common.page import Content, Empty, Page
from gui_importer.ui.common.tasks import Lane, Tasks
from gui_importer.ui.common.widgets import STRETCH, Hint, across, button, down, fit_columns, holder, timer
from gui_importer.ui.draft.draft import Draft
from gui_importer.ui.draft.next_time import lasting_work, next_time
from gui_importer.ui.draft.obstacles import obstacle
from gui_importer.ui.jobs.lines import Entry, captions, read_entries
from gui_importer.ui.jobs.new_job_dialog import NewJob
from gui_importer.ui.jobs.parked_rows import ParkedRows

T = TypeVar("T")

REFRESH_MS = 10_000


class JobsPage(Page):
    """The page that lists a job file's jobs, and adds to it."""

    def __init__(self, draft: Draft, tasks: Tasks) -> None:
        super().__init__()
        self._draft, self._tasks = draft, tasks
        self.path = home() / "jobs.toml"
        self._entries: list[Entry] = []
        self._passwords: dict[str, str] = {}  # typed here, by database
        self.model = LinesModel(self, captions(), range(0))
        self.view = lines_view(tr("Jobs"), self.model)
        self.view.setSelectionMode(self.view.SelectionMode.SingleSelection)
        self.view.horizontalHeader().setSectionResizeMode(len(captions()) - 1, QHeaderView.ResizeMode.Stretch)
        self.parked = ParkedRows()
        self._new = button(tr("&New job from this import…"), self._begin_new, primary=True)
        self._run = button(tr("&Run now"), self._run_now)
        self._open = button(tr("&Parked rows"), self._open_parked)
        self._edit = button(tr("&Edit the file"), self._edit_file, slim=True, hint=tr("To change or remove a job."))
        self._copy = button(tr("Cop&y"), lambda: QApplication.clipboard().setText(self._command()), slim=True)
        self._serving = Hint()
        self._empty = Empty(tr("There is no job yet"), "")
        serving = across(self._serving, self._copy, grow=self._serving)
        self._list = Content(self._empty, down(self.view, serving, grow=self.view))
        other = button(tr("&Open a job file…"), self._choose_file, slim=True)
        foot = across(other, self._edit, STRETCH, self._open, self._run, self._new)
        self._stack = QStackedWidget()
        self._stack.addWidget(holder(down(self._list, foot, grow=self._list)))
        self._stack.addWidget(self.parked)
        self.lay_out(tr("Jobs"), self.banner, self._stack, grow=self._stack)
        self.parked.send_wanted.connect(self._send_again)
        self.parked.closed.connect(self._close_parked)
        for signal in (self.view.selectionModel().selectionChanged, draft.changed, tasks.changed):
            signal.connect(self._offer)
        timer(self, REFRESH_MS, self._refresh, repeats=True).start()
        self._offer()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh()

    def open_file(self, path: Path) -> None:
        self.path = path.absolute()
        self.banner.clear()
        self._show([])
        self.load()

    def load(self, select: str | None = None) -> None:
        path = self.path
        self._tasks.start(
            Lane.JOB_LIST, lambda: read_entries(path), lambda found: self._show(found, select), self._refused
        )

    def _refresh(self) -> None:
        if self.isVisible() and not self.parked.isVisible():
            self.load()

    def _show(self, entries: list[Entry], select: str | None = None) -> None:
        select = select or (chosen.name if (chosen := self._chosen()) else None)
        if entries != self._entries:
            self._entries = entries
            self.model.show_lines([entry.line for entry in entries], [entry.tip for entry in entries])
            fit_columns(self.view)
        self.view.selectRow(next((place for place, entry in enumerate(entries) if entry.name == select), 0))
        self._list.show_if(entries)
        self._serving.setText(
            tr("Jobs keep to their schedules while this runs: {command}").format(command=self._command())
        )
        self._offer()

    def _command(self) -> str:
        return shell_line(["serve", str(self.path)])

    def _chosen(self) -> Entry | None:
        return next((self._entries[index.row()] for index in self.view.selectionModel().selectedRows()), None)

    def _job(self) -> Job | None:
        return chosen.job if (chosen := self._chosen()) else None

    def _offer(self) -> None:
        draft, job = self._draft, self._job()
        ready = bool(draft.file and draft.address and draft.table and not draft.new_table and not obstacle(draft))
        how = tr("A job repeats an import, with nobody watching: for files in a folder, or rows in a staging table.")
        first = "" if ready else tr("First choose a file like those to come, an existing table, and its columns.")
        self._empty.text.setText(f"{how}\n{first}".strip())
        self._new.setEnabled(ready)
        self._new.setToolTip(first)
        self._run.setEnabled(job is not None)
        self._open.setEnabled(job is not None and isinstance(job.source, str))
        self._edit.setEnabled(bool(self._entries or self.banner.text()))
        self._stack.setEnabled(not self._tasks.busy(Lane.JOB))

    def _choose_file(self) -> None:
        dialogs.choose_file(self, tr("Open a job file"), [tr("Job files (*.toml)")], self.open_file)

    def _edit_file(self) -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(self.path)):
            self.banner.say(tr("Open {path} in a text editor.").format(path=self.path))

    def _begin_new(self) -> None:
        path, request, headers = self.path, self._draft.request(), self._draft.headers
        for_next_time = lasting_work(self._draft)
        fields = NewJob(path, request, [entry.name for entry in self._entries])

        def save(name: str, keys: dict[str, str]) -> None:
            def add() -> tuple[bool, LastingProfile]:
                lasting = for_next_time()
                add_job(path, name, keys, replace(request, profile=lasting.profile), headers)
                return bool(request.address.password and not saved_password(request.address)), lasting

            def added(result: tuple[bool, LastingProfile]) -> None:
                lacks_password, lasting = result
                text = tr("The job {name} is in {path}.").format(name=name, path=path)
                if lacks_password:
                    text += " " + tr("The password is not: give it to the service in GUI_IMPORTER_DB_PASSWORD.")
                tone = Tone.WARNING if lacks_password or lasting.forgotten else Tone.GOOD
                self.banner.say("\n".join([text, *next_time(lasting)]), tone)
                self.load(name)

            self._tasks.start(Lane.EDITS, add, added, lambda refusal: fields.ask(self, save, str(refusal)))

        fields.ask(self, save)

    def _run_now(self) -> None:
        stop = threading.Event()
        self._call(lambda job: self._run_job(job, stop), self._ran, tr("Running the job…"), stop)

    def _run_job(self, job: Job, stop: threading.Event) -> list[Result]:
        return Server(JobFile(self.path, [job], {}), None, stop.is_set).run(job)

    def _ran(self, results: list[Result]) -> None:
        failed, problem = any(each.failed for each in results), any(each.error for each in results)
        lines = [f"{Path(each.file).name}: {each}" if each.file else str(each) for each in results]
        lines += dict.fromkeys(note for each in results for note in each.notes)
        self.banner.say("\n".join(lines), Tone.PROBLEM if problem else Tone.WARNING if failed else Tone.GOOD)
        self.load()

    def _open_parked(self) -> None:
        self.banner.clear()
        self._show_parked({})

    def _show_parked(self, edits: dict[int, list[Cell]]) -> None:
        def show(found: tuple[str, jobs.Parked]) -> None:
            self.parked.show_rows(*found, edits)
            self._stack.setCurrentWidget(self.parked)

        self._call(lambda job: (job.name, jobs.parked(job.integration())), show, tr("Reading the parked rows…"))

    def _send_again(self, rows: list[ListedRow], edits: dict[int, list[Cell]]) -> None:
        stop, sent = threading.Event(), {row.number for row in rows}

        def send(job: Job) -> list[Result]:
            jobs.send_again(job.integration(), rows, edits)
            return self._run_job(job, stop)

        def ran(results: list[Result]) -> None:
            self._ran(results)
            self._show_parked({number: cells for number, cells in edits.items() if number not in sent})

        self._call(send, ran, tr("Running the job…"), stop)

    def _close_parked(self) -> None:
        self.banner.clear()
        self._stack.setCurrentIndex(0)
        self.load()

    def _call(
        self, work: Callable[[Job], T], done: Callable[[T], object], text: str, stop: threading.Event | None = None
    ) -> None:
        """`work` gets the chosen job once its login has been accepted."""
        if not (chosen := self._job()):
            return
        job = self._with_password(chosen)

        def logged_in() -> T:
            connect(job.unlocked()).close()
            return work(job)

        def typed(password: str) -> None:
            self._passwords[str(job.address)] = password
            self._call(work, done, text, stop)

        def refused(refusal: Refused) -> None:
            if refusal.question and refusal.question.topic is Topic.DB_PASSWORD:
                dialogs.ask_password(self, refusal.question.text, typed)
            else:
                self._refused(refusal)

        self._tasks.start(Lane.JOB, logged_in, done, refused, text=text, stop=stop)

    def _with_password(self, job: Job) -> Job:
        """The service's environment is not this window's."""
        own = self._draft.address
        password = self._passwords.get(str(job.address)) or os.environ.get(job.password_env or "")
        password = password or job.address.password or (own.password if own and str(own) == str(job.address) else None)
        return replace(job, address=job.address.with_password(password), password_env=None)

    def _refused(self, refusal: Refused) -> None:
        self.show_problem(str(refusal))
        self._offer()
