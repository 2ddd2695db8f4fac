"""Earlier imports, newest first."""

import datetime as dt
from pathlib import PurePath
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt
from PySide6.QtWidgets import QStackedWidget, QTableView

from gui_importer.language import tr, trn
from gui_importer.reports import state_text
from gui_importer.runs import Run
from gui_importer.ui import dialogs, snapshot
from gui_importer.ui.page import Page, Step
from gui_importer.ui.runner import Runner
from gui_importer.ui.tasks import Lane, Tasks
from gui_importer.ui.widgets import (
    ROOT,
    Empty,
    Hint,
    Index,
    Role,
    across,
    button,
    down,
    fit_columns,
    heading,
    holder,
    table_view,
    tip,
)

COUNT_COLUMNS = range(4, 7)
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class HistoryModel(QAbstractTableModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.runs: list[Run] = []
        self._captions = (
            tr("Started"),
            tr("File"),
            tr("Table"),
            tr("State"),
            tr("Inserted"),
            tr("Updated"),
            tr("Failed"),
            tr("Database"),
        )

    def show_runs(self, runs: list[Run]) -> None:
        self.beginResetModel()
        self.runs = runs
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.runs)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self._captions)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == Role.TextAlignmentRole and section in COUNT_COLUMNS:
            return RIGHT
        return self._captions[section] if role == Role.DisplayRole else None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if not index.isValid():
            return None
        run = self.runs[index.row()]
        if role == Role.DisplayRole:
            return _line(run)[index.column()]
        if role == Role.ToolTipRole:
            return tip(f"{run.file}\n{run.database}\n" + tr("Run {run}").format(run=run.id))
        if role == Role.TextAlignmentRole and index.column() in COUNT_COLUMNS:
            return RIGHT
        return None


def _line(run: Run) -> list[str]:
    counts = run.counts
    return [
        f"{dt.datetime.fromisoformat(run.started):%Y-%m-%d %H:%M}",
        run.file.name,
        str(run.table),
        state_text(run),
        *(f"{count:,}" for count in (counts.inserted, counts.updated, counts.failed)),
        PurePath(run.database).name if run.database.startswith("sqlite") else run.database,
    ]


class HistoryPage(Page):
    def __init__(self, tasks: Tasks, runner: Runner) -> None:
        super().__init__()
        self._tasks, self._runner = tasks, runner
        self.model = HistoryModel(self)
        self.view = table_view(tr("History"))
        self.view.setModel(self.model)
        self.view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.view.setAlternatingRowColors(True)
        self.view.verticalHeader().hide()
        self.view.horizontalHeader().setStretchLastSection(True)
        self.view.activated.connect(self._open)
        self.view.selectionModel().selectionChanged.connect(self._offer)
        self.open = button(tr("&Open"), self._open, primary=True)
        self.delete = button(tr("&Delete…"), self._confirm_delete)
        hint = Hint(tr("Open an import to see its chart and rows, and to resume, mend, export or undo it."))
        self._stack = QStackedWidget()
        self._stack.addWidget(
            Empty(
                tr("Nothing has been imported yet"),
                tr("Every import is listed here."),
                self.link(tr("&Start with a file"), Step.FILE),
            )
        )
        self._stack.addWidget(holder(down(self.view, across(hint, self.delete, self.open, grow=hint), grow=self.view)))
        self.setLayout(down(heading(tr("History")), self.banner, self._stack, grow=self._stack))
        runner.working_changed.connect(self._offer)
        runner.working_changed.connect(lambda: self.load() if self.isVisible() else None)

    def load(self) -> None:
        self._tasks.start(Lane.HISTORY, snapshot.all_runs, self._show)

    def _show(self, runs: list[Run]) -> None:
        self.model.show_runs(runs)
        self._stack.setCurrentIndex(int(bool(runs)))
        fit_columns(self.view)
        self.view.selectRow(0)
        self._offer()

    def _selected(self) -> list[Run]:
        return [self.model.runs[index.row()] for index in self.view.selectionModel().selectedRows()]

    def _offer(self) -> None:
        count = 0 if self._runner.working else len(self._selected())
        self.open.setEnabled(count == 1)
        self.delete.setEnabled(count > 0)

    def _open(self) -> None:
        if self.open.isEnabled():
            self._runner.show(self._selected()[0].id, lambda: self.go.emit(Step.RESULTS))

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
