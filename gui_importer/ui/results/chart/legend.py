"""The chart's signs, each with a shape as well as a colour, and the legend that names them."""

from enum import Enum

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap
from PySide6.QtWidgets import QLabel, QWidget

from gui_importer.language import tr
from gui_importer.ui.common import colours
from gui_importer.ui.common.widgets import Label, across, holder


class Sign(Enum):
    """A colour, and a symbol as pyqtgraph names it. The two lines differ by their plots."""

    LEVEL = (colours.BLUE, "")
    ANCHOR = (colours.GREEN, "")
    FAILED_TRY = (colours.RED, "x")
    CORRECTED_ROW = (colours.AMBER, "o")
    FAILED_ROW = (colours.RED, "t1")

    def __init__(self, colour: str, symbol: str) -> None:
        self.colour, self.symbol = colour, symbol


def legend() -> QWidget:
    row = across(gap=4)
    for sign, text in {
        Sign.LEVEL: tr("Batch size (above)"),
        Sign.ANCHOR: tr("Rows done (below)"),
        Sign.FAILED_TRY: tr("Failed try"),
        Sign.CORRECTED_ROW: tr("Corrected row"),
        Sign.FAILED_ROW: tr("Failed row"),
    }.items():
        picture = QLabel()
        picture.setPixmap(_picture(sign))
        row.addWidget(picture)
        row.addWidget(Label(text, wrap=False))
        row.addSpacing(8)
    return holder(row)


def _picture(sign: Sign) -> QPixmap:
    picture, colour = QPixmap(28, 28), QColor(sign.colour)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(14, 14)
        painter.setBrush(colour)
        painter.setPen(QPen(colour, 4 if sign is Sign.FAILED_TRY else 1))
        if sign is Sign.FAILED_TRY:
            painter.drawLine(-6, -6, 6, 6)
            painter.drawLine(-6, 6, 6, -6)
        elif sign is Sign.CORRECTED_ROW:
            painter.drawEllipse(QPoint(), 9, 9)
        elif sign is Sign.FAILED_ROW:
            painter.drawPolygon([QPoint(-9, 9), QPoint(0, -9), QPoint(9, 9)])
        else:
            painter.drawRect(-14, -1, 28, 3)
    picture.setDevicePixelRatio(2)
    return picture
