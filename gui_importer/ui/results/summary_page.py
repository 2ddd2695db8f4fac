"""One summary of several files or sheets, from which each run is opened."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QProgressBar, QTableView

from gui_importer.language import tr, trn
from gui_importer.reports import state_text
from gui_importer.runs import Counts, State
from gui_importer.runs.file_set import Part, total_counts
from gui_importer.ui.common.banner import Tone
from gui_importer.ui.common.lines_model import Line, LinesModel, lines_view
from gui_importer.ui.common.page import Page
from gui_importer.ui.common.widgets import Hint, across, button, fit_columns
from gui_importer.ui.results.parts_runner import PartsRunner


class SummaryPage(Page):
    """The page with a line for each of several imports."""

    open_pressed = Signal(str)  # a run's id

    def __init__(self, several: PartsRunner) -> None:
        super().__init__()
        self._several = several
        counts = (tr("Rows"), tr("Inserted"), tr("Updated"), tr("Unchanged"), tr("Skipped"), tr("Failed"))
        self.model = LinesModel(self, (tr("File"), tr("State"), *counts), range(2, 8))
        self.view = lines_view(tr("Summary"), self.model)
        self.view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.view.activated.connect(self._open)
        self.view.selectionModel().selectionChanged.connect(self._offer)
        self._bar = QProgressBar()
        self._bar.setAccessibleName(tr("Progress"))
        self.stop = button(tr("&Stop"), several.stop, hint=tr("Rows that are done stay. You can resume later."))
        self.open = button(tr("&Open"), self._open, primary=True)
        hint = Hint(tr("Each line is an import of its own. Open one to mend, export, resume or undo it."))
        footer = across(hint, self.stop, self.open, grow=hint)
        self.lay_out(tr("Summary"), self.banner, self._bar, self.view, footer, grow=self.view)
        several.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        several, parts = self._several, self._several.parts
        current = next((part for part in parts if not (part.run or part.problem)), None) if several.working else None
        so_far = several.progress.counts if several.progress else Counts()
        total, rows = total_counts(parts) + so_far, sum(part.rows for part in parts)
        lines = [
            _line(part.name, part.rows, so_far, tr("running")) if part is current else _part_line(part)
            for part in parts
        ]
        selected = self.view.currentIndex().row()
        self.model.show_lines([*lines, _line(tr("In all"), rows, total, "")], [*map(_about, parts), ""])
        fit_columns(self.view, 380, 30)
        self.view.selectRow(min(max(selected, 0), len(parts) - 1))
        self._bar.setVisible(several.working)
        self._bar.setValue(100 * total.read // max(rows, 1))
        self.stop.setVisible(several.working)
        self.stop.setEnabled(not several.stopping)
        if several.working:
            self.banner.say(tr("Stopping…") if several.stopping else several.waiting or tr("Working…"))
        else:
            self.banner.say(*_verdict(parts))
        self._offer()

    def _selected(self) -> str | None:
        parts, row = self._several.parts, self.view.currentIndex().row()
        run = parts[row].run if 0 <= row < len(parts) and not self._several.working else None
        return run.id if run else None

    def _offer(self) -> None:
        self.open.setEnabled(self._selected() is not None)

    def _open(self) -> None:
        if run_id := self._selected():
            self.open_pressed.emit(run_id)


def _line(name: str, rows: int, counts: Counts, state: str) -> Line:
    return name, state, rows, counts.inserted, counts.updated, counts.unchanged, counts.skipped, counts.failed


def _part_line(part: Part) -> Line:
    if part.run:
        return _line(part.name, part.rows, part.run.counts, state_text(part.run))
    return _line(part.name, part.rows, Counts(), part.problem or tr("not begun"))


def _about(part: Part) -> str:
    reasons = filter(None, (part.problem, part.run.stop_reason if part.run else None))
    return "\n".join([str(part.request.file), *reasons])


def _verdict(parts: list[Part]) -> tuple[str, Tone]:
    runs = [part.run for part in parts if part.run and part.run.state is not State.INTERRUPTED]
    failed = sum(run.counts.failed for run in runs if run.state is not State.UNDONE)
    if left := len(parts) - len(runs):
        text = trn("{count} of these imports is not finished.", "{count} of these imports are not finished.", left)
        return text.format(count=left), Tone.WARNING
    if runs and all(run.settings.dry_run for run in runs):
        text = trn("Checked: {count:,} row would fail.", "Checked: {count:,} rows would fail.", failed)
        return text.format(count=failed) + " " + tr("The table is as it was."), Tone.WARNING if failed else Tone.GOOD
    if unwritten := sum(run.rolled_back for run in runs):
        text = trn(
            "{count} of these imports wrote nothing, since a row of it failed.",
            "{count} of these imports wrote nothing, since rows of them failed.",
            unwritten,
        )
        return text.format(count=unwritten), Tone.WARNING
    if failed:
        text = trn(
            "Finished, but {count:,} row failed and is not stored. Open its import to mend it.",
            "Finished, but {count:,} rows failed and are not stored. Open their imports to mend them.",
            failed,
        )
        return text.format(count=failed), Tone.WARNING
    return tr("Finished, and no row failed."), Tone.GOOD
