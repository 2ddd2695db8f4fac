"""The file's columns, each with the table column that it feeds."""

from enum import IntEnum
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, QObject, Qt, QTimer
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import (
    QApplication,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionComboBox,
    QStyleOptionViewItem,
    QWidget,
)

from gui_importer.language import tr
from gui_importer.sources import cell_text, column_letter
from gui_importer.targets import Column
from gui_importer.ui import look, words
from gui_importer.ui.draft import Draft
from gui_importer.ui.widgets import ROOT, Choice, Index, Role, one_line, tip

SAMPLES = 4


class Part(IntEnum):
    HEADER = 0
    SAMPLES = 1
    COLUMN = 2
    TYPE = 3
    REMARK = 4


class MatchModel(QAbstractTableModel):
    def __init__(self, parent: QObject, draft: Draft) -> None:
        super().__init__(parent)
        self._draft = draft
        self._head = draft.head
        draft.changed.connect(self._refresh)

    def column_at(self, row: int) -> Column | None:
        name, table = self._draft.matching.feeds.get(row), self._draft.table
        return table.column(name) if table and name is not None else None

    def choices(self) -> dict[str | None, str]:
        columns = self._draft.table.columns if self._draft.table else ()
        texts: dict[str | None, str] = {
            column.name: tr("{column} (required)").format(column=column.name) if column.required else column.name
            for column in columns
            if not column.computed
        }
        return {None: tr("Not imported"), **texts}

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self._head.layout.headers) if self._head and not parent.isValid() else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(Part)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            return column_letter(section + self._head.layout.first_column) if self._head else None
        return (tr("In the file"), tr("First values"), tr("Goes into"), tr("Type"), tr("Remarks"))[section]

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() == Part.COLUMN else flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if not index.isValid():
            return None
        row, part = index.row(), Part(index.column())
        if role == Role.DisplayRole:
            return one_line(self._text(row, part))
        if role == Role.ToolTipRole:
            return tip(self._text(row, part))
        if role == Role.EditRole:
            return self._draft.matching.feeds.get(row)
        if role == Role.FontRole and part is Part.HEADER:
            return look.bold()
        if role == Role.BackgroundRole and row not in self._draft.matching.feeds:
            return look.tint(look.AMBER, 30)
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        if value != self._draft.matching.feeds.get(index.row()):
            self._draft.feed(index.row(), value)
        return True

    def _refresh(self) -> None:
        if self._head is not self._draft.head:
            self.beginResetModel()
            self._head = self._draft.head
            self.endResetModel()
        elif rows := self.rowCount():
            self.dataChanged.emit(self.index(0, 0), self.index(rows - 1, Part.REMARK))

    def _text(self, row: int, part: Part) -> str:
        assert self._head
        column = self.column_at(row)
        if part is Part.HEADER:
            return self._head.layout.headers[row]
        if part is Part.SAMPLES:
            return "  |  ".join(self._samples(row))
        if part is Part.COLUMN:
            return column.name if column else tr("Not imported")
        if part is Part.TYPE:
            return column.declared if column else ""
        return self._remark(row, column)

    def _samples(self, row: int) -> list[str]:
        assert self._head
        layout = self._head.layout
        place = layout.first_column + row
        texts = (
            cell_text(cells[place])
            for number, cells in self._head.grid
            if number >= layout.first_row and place < len(cells)
        )
        return [text for text in dict.fromkeys(texts) if text][:SAMPLES]

    def _remark(self, row: int, column: Column | None) -> str:
        matching = self._draft.matching
        if column:
            remarks = [tr("required")] if column.required else []
            remarks += [words.rules()[rule] for rule in self._draft.options(column.name).rules]
            return ", ".join([*remarks, column.comment] if column.comment else remarks)
        if row in matching.near:
            return tr("Perhaps {column}?").format(column=matching.near[row])
        rivals = [name for name, rows in matching.clashes.items() if row in rows]
        return tr("One of several that match {column}").format(column=rivals[0]) if rivals else ""


class ColumnChooser(QStyledItemDelegate):
    """Looks like a drop-down list in every row, with no widget until one is opened."""

    def __init__(self, parent: QObject, model: MatchModel) -> None:
        super().__init__(parent)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        box: Any = QStyleOptionComboBox()
        given: Any = option
        box.rect, box.palette = given.rect.adjusted(1, 1, -1, -1), given.palette
        box.state = given.state & QStyle.StateFlag.State_Enabled
        box.currentText = index.data()
        style = QApplication.style()
        painter.save()
        painter.setPen(given.palette.buttonText().color())
        style.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, box, painter)
        style.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, box, painter)
        painter.restore()

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        def chosen() -> None:
            self.commitData.emit(choice)
            self.closeEditor.emit(choice)

        choice = Choice(chosen)
        choice.setParent(parent)
        choice.setMaxVisibleItems(20)
        choice.offer(self._model.choices(), index.data(Role.EditRole))
        QTimer.singleShot(0, choice, choice.showPopup)
        return choice

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        assert isinstance(editor, Choice)
        editor.choose(index.data(Role.EditRole))

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        assert isinstance(editor, Choice)
        self._model.setData(index, editor.value())
