"""Failed or corrected rows as a table whose cells can be edited."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, Qt, Signal
from PySide6.QtGui import QFont

from gui_importer.language import tr
from gui_importer.mapping import Correction, Plan
from gui_importer.runs import ListedRow, Outcome
from gui_importer.sources import Cell, cell_text
from gui_importer.ui import look
from gui_importer.ui.widgets import ROOT, Index, Role, alignment, one_line, tip

# More would only cost memory; the report has them all.
MOST_ROWS = 200_000
MARKED = Role.UserRole  # the colour of a cell's corner mark, if it has one


class RowsModel(QAbstractTableModel):
    """Column 0 says what happened to the row, and the row's cells follow."""

    edited = Signal(int, object)  # row number; its cells, or None when they are as they were

    def __init__(self, parent: QObject, caption: str) -> None:
        super().__init__(parent)
        self._caption = caption
        self.rows: list[ListedRow] = []
        self.edits: dict[int, list[Cell]] = {}
        self.locked = False
        self._headers: tuple[str, ...] = ()
        self._places: dict[str | None, int] = {}
        self._width = 0

    def show_rows(self, plan: Plan, rows: list[ListedRow], edits: dict[int, list[Cell]]) -> None:
        self.beginResetModel()
        self.rows = rows
        self.edits = {row.number: edits[row.number] for row in rows if row.number in edits} if edits else {}
        self._headers = plan.layout.headers
        self._places = {feed.column: feed.index for feed in plan.feeds}
        self._width = max(len(self._headers), max((len(row.cells) for row in rows), default=0))
        self.endResetModel()

    def append(self, rows: list[ListedRow]) -> None:
        if rows := rows[: MOST_ROWS - len(self.rows)]:
            self.beginInsertRows(ROOT, len(self.rows), len(self.rows) + len(rows) - 1)
            self.rows += rows
            self.endInsertRows()

    def marked_column(self, row: int) -> int:
        """The first column with something to say about it, else 0."""
        listed = self.rows[row]
        places = [self._places.get(finding.column) for finding in listed.failures or listed.corrections]
        return next((place + 1 for place in places if place is not None), 0)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._width + 1

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if role != Role.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            return str(self.rows[section].number) if section < len(self.rows) else None
        if section == 0:
            return self._caption
        return one_line(self._headers[section - 1]) if section <= len(self._headers) else tr("(no header)")

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        if index.column() > 0 and self.rows[index.row()].editable and not self.locked:
            flags |= Qt.ItemFlag.ItemIsEditable
        return flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if not index.isValid():
            return None
        row = self.rows[index.row()]
        if index.column() > 0:
            return self._cell_data(row, index.column() - 1, role)
        if role == Role.DisplayRole:
            return one_line("; ".join(_gist(row)))
        return tip("\n".join(explain(row))) if role == Role.ToolTipRole else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        """`value` is what was typed. Text that reads as the original cell did is that cell, type and all."""
        if not self.flags(index) & Qt.ItemFlag.ItemIsEditable:
            return False
        row, place = self.rows[index.row()], index.column() - 1
        before = self.edits.get(row.number, row.cells)
        original = _at(row.cells, place)
        cell = original if value == cell_text(original) else value or None
        if cell == _at(before, place):
            return True
        cells = [*before, *[None] * (place + 1 - len(before))]
        cells[place] = cell
        if cells == row.cells:
            del self.edits[row.number]
        else:
            self.edits[row.number] = cells
        self.dataChanged.emit(index, index)
        self.edited.emit(row.number, self.edits.get(row.number))
        return True

    def _cell_data(self, row: ListedRow, place: int, role: int) -> Any:
        original, cell = _at(row.cells, place), _at(self.edits.get(row.number, row.cells), place)
        if role == Role.DisplayRole:
            return one_line(cell_text(cell))
        if role == Role.EditRole:
            return cell_text(cell)
        if role == Role.TextAlignmentRole:
            return alignment(cell)
        if role == Role.ToolTipRole:
            was = [tr("Edited. It was: {text}").format(text=cell_text(original))] if cell != original else []
            return tip("\n".join([cell_text(cell), *was]).strip())
        if role == Role.FontRole and cell != original:
            font = QFont()
            font.setItalic(True)
            return font
        if role in (Role.BackgroundRole, MARKED):
            colour = look.BLUE if cell != original else self._mark(row, place)
            return look.tint(colour, 56) if colour and role == Role.BackgroundRole else colour
        return None

    def _mark(self, row: ListedRow, place: int) -> str | None:
        surplus = place >= len(self._headers) and _at(row.cells, place) is not None
        if surplus or any(self._places.get(failure.column) == place for failure in row.failures):
            return look.RED
        if any(self._places.get(correction.column) == place for correction in row.corrections):
            return look.AMBER
        return None


def explain(row: ListedRow) -> list[str]:
    """All that there is to say about a row, a line to each finding."""
    if row.outcome is Outcome.FAILED:
        return _failures(row)
    return _failures(row) + [f"{_change(correction)} ({correction.reason})" for correction in row.corrections]


def _gist(row: ListedRow) -> list[str]:
    return _failures(row) or [_change(correction) for correction in row.corrections]


def _failures(row: ListedRow) -> list[str]:
    pattern = "{reason}" if row.outcome is Outcome.FAILED else tr("Your edit was not stored: {reason}")
    return [pattern.format(reason=failure.reason) for failure in row.failures]


def _change(correction: Correction) -> str:
    if correction.column is None:
        return correction.reason
    before, after = (tr("blank") if text is None else f"“{text}”" for text in (correction.before, correction.after))
    return f"{correction.column}: {before} → {after}"


def _at(cells: list[Cell], place: int) -> Cell:
    return cells[place] if place < len(cells) else None
