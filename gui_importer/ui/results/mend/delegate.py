"""How a listed row's cell is drawn and edited."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QCompleter, QLineEdit, QListView, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from gui_importer.language import tr
from gui_importer.ui.common.widgets import Index, timer
from gui_importer.ui.results.mend.rows_model import MARKED, RowsModel

CORNER = 8


class CellEditor(QStyledItemDelegate):
    """Edits a cell as text, and marks a cell by a corner as well as by its colour."""

    storing = Signal(QModelIndex)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if colour := index.data(MARKED):
            given: Any = option
            corner = given.rect.topLeft()
            painter.save()
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colour))
            painter.drawPolygon([corner, corner + QPoint(CORNER, 0), corner + QPoint(0, CORNER)])
            painter.restore()

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        model = index.model()
        assert isinstance(model, RowsModel)
        choices = model.choices(index.column())
        editor = ChoiceEdit(parent, choices) if choices else QLineEdit(parent)
        editor.setMaxLength(2**31 - 1)
        editor.setAccessibleName(model.headerData(index.column(), Qt.Orientation.Horizontal))
        if isinstance(editor, ChoiceEdit):
            editor.chosen.connect(self._take_choice)
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Qt calls this again whenever the rows are checked anew, which must not wipe what is being typed."""
        assert isinstance(editor, QLineEdit)
        if not editor.property("filled"):
            editor.setProperty("filled", True)
            super().setEditorData(editor, index)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, QLineEdit)
        self.storing.emit(index)
        model.setData(index, editor.text())

    def _take_choice(self) -> None:
        editor = self.sender()
        assert isinstance(editor, QWidget)
        self.commitData.emit(editor)
        self.closeEditor.emit(editor, QStyledItemDelegate.EndEditHint.SubmitModelCache)


class ChoiceEdit(QLineEdit):
    """The whole list drops down at once, and typing narrows it."""

    chosen = Signal()

    def __init__(self, parent: QWidget, choices: Sequence[str]) -> None:
        super().__init__(parent)
        self._list = QListView()
        self._list.setAccessibleName(tr("Valid values"))
        self._list.setUniformItemSizes(True)
        self._list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self._list.setMinimumWidth(min(self.fontMetrics().horizontalAdvance(max(choices, key=len)) + 40, 480))
        self._completer = QCompleter(list(choices), self)
        self._completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self._completer.setMaxVisibleItems(10)
        self._completer.setPopup(self._list)
        self.setCompleter(self._completer)
        self._choosing, self._dropping = timer(self, 0, self.chosen.emit), timer(self, 0, self._drop_down)
        self._list.clicked.connect(lambda: self._choosing.start())
        # While the list is down, it keeps Enter from reaching the table.
        self.returnPressed.connect(lambda: self._choosing.start() if self._list.isVisible() else None)
        self.textEdited.connect(lambda text: None if text else self._dropping.start())
        self._dropping.start()

    def _drop_down(self) -> None:
        if self.isVisible():
            self._completer.setCompletionPrefix(self.text() if self.isModified() else "")
            self._completer.complete()
