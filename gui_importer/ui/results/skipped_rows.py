"""The rows of a run's sheet that were skipped as no data, or by the user's choice."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from gui_importer.language import tr, trn
from gui_importer.ui.common.few_rows import few_rows_view, odd_line
from gui_importer.ui.common.widgets import Hint, down, fit_columns
from gui_importer.ui.results.run_sheet import RunSheet


class SkippedRows(QWidget):
    """The tab that lists them, each with what it is."""

    def __init__(self, sheet: RunSheet) -> None:
        super().__init__()
        self._sheet = sheet
        self.view, self.model = few_rows_view(tr("Skipped rows"))
        self._about = Hint()
        self.setLayout(down(self.view, self._about, grow=self.view, margins=(6, 6, 6, 6)))
        sheet.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        sheet = self._sheet
        if not self.isVisible():
            return
        sheet.load()
        rows = sheet.found.skipped if sheet.found else []
        self.model.show_lines(sheet.run.plan.layout.headers if sheet.run else (), [*map(odd_line, rows)])
        fit_columns(self.view)
        if not (sheet.run and sheet.found):
            unread = tr("The rows cannot be shown; Notes has their numbers.") + " " + sheet.problem
            self._about.setText(
                unread if sheet.problem or (sheet.run and sheet.run.staged) else tr("Reading every row…")
            )
        elif (more := sheet.run.counts.skipped - len(rows)) > 0:
            text = trn(
                "{count:,} skipped row is not shown: it was in the table already, or you discarded it.",
                "{count:,} skipped rows are not shown: they were in the table already, or you discarded them.",
                more,
            )
            self._about.setText(text.format(count=more))
        else:
            self._about.setText(tr("These rows are not stored. In the File step you can keep any of them."))
