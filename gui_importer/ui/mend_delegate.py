"""How a listed row's cell is drawn and edited."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QModelIndex, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QCompleter, QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from gui_importer.language import tr
from gui_importer.ui.rows_model import MARKED, RowsModel
from gui_importer.ui.widgets import Index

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
        editor = QLineEdit(parent)
        editor.setMaxLength(2**31 - 1)
        editor.setAccessibleName(model.headerData(index.column(), Qt.Orientation.Horizontal))
        if choices := model.choices(index.column()):
            self._offer(editor, choices)
        return editor

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, QLineEdit)
        self.storing.emit(index)
        model.setData(index, editor.text())

    def _offer(self, editor: QLineEdit, choices: Sequence[str]) -> None:
        """The whole list drops down at once, and typing narrows it."""
        completer = QCompleter(list(choices), editor)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setMaxVisibleItems(10)
        completer.popup().setAccessibleName(tr("Valid values"))
        editor.setCompleter(completer)
        editor.setPlaceholderText(tr("Choose or type"))
        longest = editor.fontMetrics().horizontalAdvance(max(choices, key=len))
        completer.popup().setMinimumWidth(min(longest + 40, 480))

        def chosen() -> None:
            if editor.isVisible():
                self.commitData.emit(editor)
                self.closeEditor.emit(editor, QStyledItemDelegate.EndEditHint.SubmitModelCache)

        def drop_down() -> None:
            if editor.isVisible():
                completer.setCompletionPrefix(editor.text() if editor.isModified() else "")
                completer.complete()

        # While the list is down, it keeps Enter from reaching the table.
        for signal in (completer.popup().clicked, editor.returnPressed):
            signal.connect(lambda: QTimer.singleShot(0, editor, chosen))
        editor.textEdited.connect(lambda text: None if text else QTimer.singleShot(0, editor, drop_down))
        QTimer.singleShot(0, editor, drop_down)
