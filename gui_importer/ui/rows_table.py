"""The Failed or the Corrected table, with the whole story of the selected row under it."""

from typing import Any

from PySide6.QtCore import QAbstractItemModel, QPoint, Qt
from PySide6.QtGui import QAction, QColor, QKeySequence, QPainter
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from gui_importer.language import tr
from gui_importer.runs import ListedRow
from gui_importer.ui import dialogs
from gui_importer.ui.rows_model import MARKED, RowsModel, explain
from gui_importer.ui.widgets import (
    Empty,
    Index,
    Label,
    across,
    button,
    down,
    fit_columns,
    holder,
    shorten,
    table_view,
    tip,
)

CORNER = 8


class CellEditor(QStyledItemDelegate):
    """Edits a cell as text, and marks a cell by a corner as well as by its colour."""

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
        editor = QLineEdit(parent)
        editor.setMaxLength(2**31 - 1)
        return editor

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, QLineEdit)
        model.setData(index, editor.text())


class RowsTable(QStackedWidget):
    def __init__(self, name: str, caption: str, advice: str) -> None:
        super().__init__()
        self._advice = advice
        self.model = RowsModel(self, caption)
        self.view = table_view(name)
        self.view.setModel(self.model)
        self._editor = CellEditor(self.view)
        self.view.setItemDelegate(self._editor)
        self.view.setSelectionMode(self.view.SelectionMode.SingleSelection)
        self.view.activated.connect(self._edit)
        clear = QAction(self.view)
        clear.setShortcut(QKeySequence.StandardKey.Delete)
        clear.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        clear.triggered.connect(lambda: self.model.setData(self.view.currentIndex(), ""))
        self.view.addAction(clear)
        self.story = Label()
        self.story.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.story.setFixedHeight(self.fontMetrics().lineSpacing() * 2 + 4)
        self.message = button(tr("Database's &message"), self._show_message)
        self.empty = Empty("", "")
        self.addWidget(self.empty)
        layout = down(self.view, across(self.story, self.message, grow=self.story), grow=self.view)
        layout.setContentsMargins(6, 6, 6, 4)
        layout.setSpacing(4)
        self.addWidget(holder(layout))
        self.view.selectionModel().currentChanged.connect(self._tell)
        self.model.modelReset.connect(self._arrange)
        self.model.rowsInserted.connect(lambda _parent, first, _last: None if first else self._arrange())

    def commit(self) -> None:
        """Take in what is typed in an editor that is still open."""
        if editor := self.view.indexWidget(self.view.currentIndex()):
            self._editor.commitData.emit(editor)
            self._editor.closeEditor.emit(editor)

    def _edit(self, index: Index) -> None:
        """Enter or a double click on the reason goes to the cell that it is about."""
        if index.column() == 0:
            index = self.model.index(index.row(), self.model.marked_column(index.row()))
            self.view.setCurrentIndex(index)
        if self.model.flags(index) & Qt.ItemFlag.ItemIsEditable and not self.view.indexWidget(index):
            self.view.edit(index)

    def _arrange(self) -> None:
        self.setCurrentIndex(int(bool(self.model.rows)))
        unit = self.fontMetrics().averageCharWidth()
        fit_columns(self.view, widest=unit * 23, padding=5)
        # The reasons get the room that the cells leave, if that is enough to read them by.
        cells = self.view.horizontalHeader().length() - self.view.columnWidth(0)
        room = self.width() - cells - self.view.verticalHeader().minimumWidth() - unit * 6
        wanted = self.view.sizeHintForColumn(0) + unit * 2
        self.view.setColumnWidth(0, min(wanted, room if room >= unit * 36 else unit * 54))
        self._tell()

    def _current(self) -> ListedRow | None:
        index = self.view.currentIndex()
        return self.model.rows[index.row()] if index.isValid() else None

    def _tell(self) -> None:
        row = self._current()
        text = self._advice
        if row:
            text = tr("Row {row}: {reasons}").format(row=row.number, reasons="; ".join(explain(row)))
            if not row.editable:
                text = tr("Read-only: the table has no key by which to find this row's record again.") + " " + text
        self.story.setText(shorten(" ".join(text.splitlines()), 240))
        self.story.setToolTip(tip(text))
        self.message.setVisible(bool(row and any(failure.detail for failure in row.failures)))

    def _show_message(self) -> None:
        if row := self._current():
            details = "\n\n".join(failure.detail for failure in row.failures if failure.detail)
            title = tr("What the database said about row {row}").format(row=row.number)
            dialogs.tell(self, title, "\n".join(explain(row)), details)
