"""Says what the window is waiting for, with a way to give up."""

from PySide6.QtWidgets import QProgressBar, QWidget

from gui_importer.language import tr
from gui_importer.ui.common.tasks import Tasks
from gui_importer.ui.common.widgets import Label, across, button, timer

# A shorter wait than this is over before it could be read.
PATIENCE_MS = 250


class WaitBar(QWidget):
    """The strip under the pages that names slow work, with a button to cancel it."""

    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks = tasks
        self._text = Label()
        busy = QProgressBar()
        busy.setRange(0, 0)
        busy.setFixedSize(110, 10)
        busy.setAccessibleName(tr("Working"))
        self.cancel = button(tr("Cancel"), tasks.cancel, hint=tr("Stop waiting (Esc)"))
        self.cancel.setShortcut("Esc")
        self.setLayout(across(busy, self._text, self.cancel, grow=self._text))
        self.hide()
        self._due = timer(self, PATIENCE_MS, self.show)
        tasks.changed.connect(self._refresh)

    def _refresh(self) -> None:
        text = self._tasks.waiting_for()
        self._text.setText(text)
        if not text:
            self._due.stop()
            self.hide()
        elif not self._due.isActive():
            self._due.start()
