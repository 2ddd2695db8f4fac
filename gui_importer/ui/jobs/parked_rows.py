"""A job's parked rows, in the table in which failed rows are mended."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gui_importer.jobs import Parked
from gui_importer.language import tr, trn
from gui_importer.sources import Cell
from gui_importer.ui.common import dialogs
from gui_importer.ui.common.widgets import STRETCH, Label, across, button, down
from gui_importer.ui.results.mend.checks import Checker
from gui_importer.ui.results.mend.rows_table import RowsTable


class ParkedRows(QWidget):
    """The staged rows that have used up their retries, to be mended and sent again."""

    send_wanted = Signal(object, object)  # the rows, and the edited cells by id
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.title = Label(bold=True)
        advice = tr("Type over a marked cell to mend it. Re-import stores the edits in the staging table.")
        self.table = RowsTable(tr("Parked rows"), tr("Reason"), advice)
        self.table.allow(edits=True, sends=True)
        self.table.empty.title.setText(tr("No row is parked"))
        self.table.empty.text.setText(tr("A failed row is parked once its last retry has failed too."))
        self.table.reimport_wanted.connect(lambda ids, _remedy: self._send(ids))
        self._send_all = button(tr("&Re-import"), lambda: self._send(None), primary=True)
        foot = across(button(tr("&Back"), self._close), STRETCH, self._send_all)
        self.setLayout(down(self.title, self.table, foot, grow=self.table))

    def show_rows(self, job: str, parked: Parked, edits: dict[int, list[Cell]]) -> None:
        text = trn("{job}: {count:,} parked row", "{job}: {count:,} parked rows", len(parked.rows))
        self.title.setText(text.format(job=job, count=len(parked.rows)))
        self.table.model.show_rows(parked.plan, parked.rows, edits)
        self.table.model.check_with(Checker(parked.plan, parked.table))
        self._send_all.setEnabled(bool(parked.rows))

    def _send(self, ids: set[int] | None) -> None:
        self.table.commit()
        rows = [row for row in self.table.model.rows if ids is None or row.number in ids]
        self.send_wanted.emit(rows, dict(self.table.model.edits))

    def _close(self) -> None:
        self.table.commit()
        if not self.table.model.edits:
            return self.closed.emit()
        text = tr("They are stored only when you press Re-import.")
        return dialogs.confirm(self, tr("Give up the edits?"), text, tr("&Give up"), self.closed.emit)
