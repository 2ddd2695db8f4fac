"""Find and replace among the rows on show."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from gui_importer.language import tr
from gui_importer.runs import ListedRow
from gui_importer.sources import cell_text
from gui_importer.ui.common.controls import tool
from gui_importer.ui.common.sliced_work import PIECE, Chore
from gui_importer.ui.common.widgets import across
from gui_importer.ui.results.mend.edits import Change
from gui_importer.ui.results.mend.sheet import MendGrid


class FindBar(QWidget):
    """The fields and buttons for find and replace."""

    def __init__(self, sheet: MendGrid) -> None:
        super().__init__()
        self._sheet, self._model, self._editing = sheet, sheet.model, sheet.model.editing
        self.wanted, self.replacement = _field(tr("Find")), _field(tr("Replace with"))
        self.match_case, self.whole = QCheckBox(tr("Match case")), QCheckBox(tr("Whole cell"))
        self.one_column = QCheckBox(tr("This column only"))
        self.wanted.returnPressed.connect(self.find_next)
        self.replacement.returnPressed.connect(self.replace)
        self._replacing = [tool(tr("Replace"), self.replace), tool(tr("Replace all"), self.replace_all)]
        close = tool("✕", self._close, hint=tr("Close find and replace (Esc)."))
        close.setAccessibleName(tr("Close find and replace"))
        options = (self.match_case, self.whole, self.one_column)
        find = tool(tr("Find next"), self.find_next)
        self.setLayout(across(self.wanted, find, self.replacement, *self._replacing, *options, close))
        self.hide()

    def open(self) -> None:
        self.show()
        self.wanted.selectAll()
        self.wanted.setFocus()

    def allow_replacing(self, allowed: bool) -> None:
        for part in (self.replacement, *self._replacing):
            part.setEnabled(allowed)

    def find_next(self) -> None:
        if pattern := self._pattern():
            self._editing.chores.add(self._find(pattern))

    def replace(self) -> None:
        """The current cell if it matches, and then on to the next."""
        row, place = self._sheet.current(), self._sheet.view.currentIndex().column() - 1
        pattern = self._pattern()
        if pattern and row and place >= 0 and pattern.search(cell_text(self._editing.cell(row, place))):
            self._sheet.change(self._replaced(pattern, self.replacement.text(), [row], [place]))
        self.find_next()

    def replace_all(self) -> None:
        if pattern := self._pattern():
            self._sheet.change(self._replaced(pattern, self.replacement.text(), self._model.shown, self._places()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._close()
        else:
            super().keyPressEvent(event)

    def _close(self) -> None:
        self._sheet.view.setFocus()
        self.hide()

    def _pattern(self) -> re.Pattern[str] | None:
        text = re.escape(self.wanted.text())
        if not (text or self.whole.isChecked()):
            self.open()
            self._sheet.said.emit(tr("Type what to find, or tick Whole cell to find blank cells."))
            return None
        if not self._places():
            self._sheet.said.emit(tr("Select a cell of the column to look in."))
            return None
        flags = re.NOFLAG if self.match_case.isChecked() else re.IGNORECASE
        return re.compile(rf"\A{text}\Z" if self.whole.isChecked() else text, flags)

    def _places(self) -> range:
        column = self._sheet.view.currentIndex().column()
        return (
            range(max(column - 1, 0), column) if self.one_column.isChecked() else range(self._model.columnCount() - 1)
        )

    def _find(self, pattern: re.Pattern[str]) -> Chore:
        shown, places, here = self._model.shown, self._places(), self._sheet.view.currentIndex()
        start = max(here.row(), 0)
        # The current row comes twice: first its cells after the current one, and at last the whole of it.
        for seen, row in enumerate(chain(range(start, len(shown)), range(min(start + 1, len(shown))))):
            for place in places if seen else [place for place in places if place >= here.column()]:
                if pattern.search(cell_text(self._editing.cell(shown[row], place))):
                    self._sheet.go_to(row, place + 1)
                    return
            if seen % PIECE == PIECE - 1:
                yield
                if shown is not self._model.shown:
                    return
        self._sheet.said.emit(tr("No cell on show has that text."))

    def _replaced(
        self, pattern: re.Pattern[str], new: str, rows: Sequence[ListedRow], places: Sequence[int]
    ) -> Iterator[Change]:
        """Cells with no match come out as they are, which lets a long search be paused."""
        for row in rows:
            for place in places:
                cell = self._editing.cell(row, place)
                text, count = pattern.subn(lambda _match: new, cell_text(cell))
                yield row, place, text if count else cell


def _field(name: str) -> QLineEdit:
    field = QLineEdit()
    field.setAccessibleName(name)
    field.setPlaceholderText(name)
    field.setMinimumWidth(70)
    return field
