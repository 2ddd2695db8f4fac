"""Earlier imports, newest first."""

import datetime as dt
from pathlib import PurePath

from gui_importer.language import tr, trn
from gui_importer.reports import state_text
from gui_importer.runs import Run
from gui_importer.targets import dialect_for
from gui_importer.ui.common import dialogs
from gui_importer.ui.common.lines_model import Line, LinesModel, lines_view
from gui_importer.ui.common.page import Content, Empty, Page, PageId
from gui_importer.ui.common.tasks import Lane, Tasks
from gui_importer.ui.common.widgets import Hint, across, button, down, fit_columns
from gui_importer.ui.results import snapshot
from gui_importer.ui.results.runner import Runner


def _line(run: Run) -> Line:
    return [
        f"{dt.datetime.fromisoformat(run.started):%Y-%m-%d %H:%M}",
        run.file.name,
        run.plan.layout.options.sheet or "",
        str(run.table),
        PurePath(run.database).name if dialect_for(run.database).is_file else run.database,
        state_text(run),
        run.counts.inserted,
        run.counts.updated,
        run.counts.failed,
    ]


def _about(run: Run) -> str:
    return f"{run.file}\n{run.database}\n" + tr("Run {run}").format(run=run.id)


class HistoryPage(Page):
    """The page that lists the journal's runs."""

    def __init__(self, tasks: Tasks, runner: Runner) -> None:
        super().__init__()
        self._tasks, self._runner = tasks, runner
        self._runs: list[Run] = []
        captions = (tr("Started"), tr("File"), tr("Sheet"), tr("Table"), tr("Database"), tr("State"))
        counts = (tr("Inserted"), tr("Updated"), tr("Failed"))
        self.model = LinesModel(self, (*captions, *counts), range(6, 9))
        self.view = lines_view(tr("History"), self.model)
        self.view.activated.connect(self._open)
        self.view.selectionModel().selectionChanged.connect(self._offer)
        self.open = button(tr("&Open"), self._open, primary=True)
        self.delete = button(tr("&Delete…"), self._confirm_delete)
        hint = Hint(tr("Open an import to see its chart and rows, and to resume, mend, export or undo it."))
        empty = Empty(
            tr("Nothing has been imported yet"),
            tr("Every import is listed here."),
            self.link(tr("&Start with a file"), PageId.FILE),
        )
        self._content = Content(empty, down(self.view, across(hint, self.delete, self.open, grow=hint), grow=self.view))
        self.lay_out(tr("History"), self.banner, self._content, grow=self._content)
        runner.working_changed.connect(self._offer)
        runner.working_changed.connect(lambda: self.load() if self.isVisible() else None)

    def load(self) -> None:
        self._tasks.start(Lane.HISTORY, snapshot.all_runs, self._show, text=tr("Reading the history…"))

    def _show(self, runs: list[Run]) -> None:
        self._runs = runs
        self.model.show_lines([_line(run) for run in runs], [_about(run) for run in runs])
        self._content.show_if(runs)
        fit_columns(self.view)
        self.view.selectRow(0)
        self._offer()

    def _selected(self) -> list[Run]:
        return [self._runs[index.row()] for index in self.view.selectionModel().selectedRows()]

    def _offer(self) -> None:
        count = 0 if self._runner.working else len(self._selected())
        self.open.setEnabled(count == 1)
        self.delete.setEnabled(count > 0)

    def _open(self) -> None:
        if self.open.isEnabled():
            self._runner.show(self._selected()[0].id, lambda: self.go.emit(PageId.RESULTS))

    def _confirm_delete(self) -> None:
        run_ids = [run.id for run in self._selected()]
        title = trn("Delete {count} import from the history?", "Delete {count} imports from the history?", len(run_ids))
        text = tr(
            "The database is not touched. The lists of failed rows are lost, and so is the way to resume or undo."
        )
        dialogs.confirm(self, title.format(count=len(run_ids)), text, tr("&Delete"), lambda: self._delete(run_ids))

    def _delete(self, run_ids: list[str]) -> None:
        if self._runner.run and self._runner.run.id in run_ids:
            self._runner.show(None)
        self._tasks.start(Lane.EDITS, lambda: snapshot.delete(run_ids))
        self.load()
