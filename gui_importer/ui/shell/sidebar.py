"""The list of steps, each with what has been chosen in it."""

from typing import Any

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from gui_importer.language import tr
from gui_importer.ui.common import colours
from gui_importer.ui.common.page import PageId
from gui_importer.ui.common.widgets import Index, Role, letters, line_height, tip

DETAIL, DONE = Role.UserRole, Role.UserRole + 1
BADGE = 22
SIGNS = "1234Σ5≡↻#"


def step_names() -> dict[PageId, str]:
    return {
        PageId.FILE: tr("File"),
        PageId.DATABASE: tr("Database"),
        PageId.COLUMNS: tr("Columns"),
        PageId.IMPORT: tr("Import"),
        PageId.SUMMARY: tr("Summary"),
        PageId.RESULTS: tr("Results"),
        PageId.HISTORY: tr("History"),
        PageId.JOBS: tr("Jobs"),
        PageId.ROLLUPS: tr("Roll-ups"),
    }


class StepPainter(QStyledItemDelegate):
    """Draws one entry of the sidebar."""

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        given: Any = option
        return QSize(0, line_height(given.widget) * 2 + 22)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        given: Any = option
        box, text = given.rect.adjusted(6, 3, -6, -3), given.palette.text().color()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if given.state & QStyle.StateFlag.State_Selected:
            painter.setPen(
                QPen(QColor(colours.BLUE)) if given.state & QStyle.StateFlag.State_HasFocus else QPen(Qt.PenStyle.NoPen)
            )
            painter.setBrush(colours.tint(colours.BLUE))
            painter.drawRoundedRect(box, 6, 6)
        self._badge(painter, QRect(box.left() + 8, box.center().y() - BADGE // 2, BADGE, BADGE), index, text)
        if index.row() == PageId.HISTORY:  # the steps end here
            painter.setPen(colours.tint(text.name(), 50))
            painter.drawLine(box.left(), given.rect.top(), box.right(), given.rect.top())
        lines = box.adjusted(BADGE + 18, 7, -4, -7)
        detail = given.fontMetrics.elidedText(index.data(DETAIL) or "", Qt.TextElideMode.ElideMiddle, lines.width())
        painter.setPen(colours.faint(given.palette))
        painter.drawText(lines, Qt.AlignmentFlag.AlignBottom, detail)
        painter.setPen(text)
        painter.setFont(colours.bold())
        painter.drawText(lines, Qt.AlignmentFlag.AlignTop if detail else Qt.AlignmentFlag.AlignVCenter, index.data())
        painter.restore()

    @staticmethod
    def _badge(painter: QPainter, place: QRect, index: Index, text: QColor) -> None:
        done = index.data(DONE)
        painter.setPen(QColor(colours.GREEN) if done else colours.tint(text.name(), 110))
        painter.setBrush(QColor(colours.GREEN) if done else Qt.BrushStyle.NoBrush)
        painter.drawEllipse(place)
        painter.setPen(QColor("white") if done else text)
        sign = "✓" if done else SIGNS[index.row()]
        painter.drawText(place, Qt.AlignmentFlag.AlignCenter, sign)


class Sidebar(QListWidget):
    """The list at the window's side, by which the user goes from page to page."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Steps"))
        self.setItemDelegate(StepPainter(self))
        self.setFrameShape(QListWidget.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFixedWidth(letters(self, 18) + 56)
        self.addItems(list(step_names().values()))

    def describe(self, step: PageId, detail: str, done: bool = False) -> None:
        item = self.item(step)
        item.setData(DETAIL, detail)
        item.setData(DONE, done)
        item.setData(Role.AccessibleDescriptionRole, detail)
        item.setToolTip(tip(detail))
