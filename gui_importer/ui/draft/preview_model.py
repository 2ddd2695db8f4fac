"""A sheet's first rows, under Excel's own letters and numbers."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt
from PySide6.QtWidgets import QApplication

from gui_importer.language import tr
from gui_importer.sources import Head, cell_text, column_letter
from gui_importer.ui.common import colours
from gui_importer.ui.common.widgets import ROOT, Index, Role, alignment, one_line, tip


class PreviewModel(QAbstractTableModel):
    """The table model for a sheet's first rows, with its header marked."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.head: Head | None = None
        self._width = 0

    def show_head(self, head: Head | None) -> None:
        self.beginResetModel()
        self.head = head
        self._width = max((len(cells) for _number, cells in head.grid), default=0) if head else 0
        self.endResetModel()

    def number(self, row: int) -> int:
        assert self.head
        return self.head.grid[row][0]

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.head.grid) if self.head and not parent.isValid() else 0

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._width

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return column_letter(section)
        if section >= self.rowCount():
            return None
        number = self.number(section)
        return tr("Header ▸ {row}").format(row=number) if self._is_header(number) else str(number)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if not (self.head and index.isValid()):
            return None
        number, cells = self.head.grid[index.row()]
        cell = cells[index.column()] if index.column() < len(cells) else None
        if role == Role.DisplayRole:
            return one_line(cell_text(cell))
        if role == Role.ToolTipRole:
            return tip(cell_text(cell))
        if role == Role.TextAlignmentRole:
            return alignment(cell)
        if self._is_header(number):
            if role == Role.BackgroundRole:
                return colours.tint(colours.BLUE)
            if role == Role.FontRole:
                return colours.bold()
        elif number < self.head.layout.first_row and role == Role.ForegroundRole:
            return colours.faint(QApplication.palette())
        return None

    def _is_header(self, number: int) -> bool:
        assert self.head
        layout = self.head.layout
        return 0 <= (layout.options.header_row or 0) - number < layout.header_height
