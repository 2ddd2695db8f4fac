"""The run, try by try: the level above and the anchor below."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QPainter, QPalette, QPixmap
from PySide6.QtWidgets import QLabel, QWidget

from gui_importer.language import tr
from gui_importer.runs import ListedRow, Outcome, Try
from gui_importer.ui import look
from gui_importer.ui.widgets import STRETCH, Hint, Label, across, down, timer

Numbers = NDArray[np.float64]

REDRAW_MS = 120
FEW_TRIES = 30
# Markers that would lie on top of each other are drawn once: the plot is cut into this many cells across and up.
GRID = (120, 14)


@dataclass
class Points:
    x: "array[float]" = field(default_factory=lambda: array("d"))
    y: "array[float]" = field(default_factory=lambda: array("d"))

    def add(self, x: int, y: int) -> None:
        self.x.append(x)
        self.y.append(y)

    def numbers(self) -> tuple[Numbers, Numbers]:
        return np.array(self.x), np.array(self.y)


@dataclass
class Trace:
    """What the chart draws. It holds nothing of Qt's, so a long one can be built on another thread."""

    levels: Points = field(default_factory=Points)
    anchors: Points = field(default_factory=Points)
    failed_tries: Points = field(default_factory=Points)
    failed_rows: Points = field(default_factory=Points)
    corrected_rows: Points = field(default_factory=Points)
    top: int = 1  # the batch size at level 0

    def add(self, tries: Iterable[Try], listed: Iterable[ListedRow]) -> None:
        for made in tries:
            self.levels.add(made.number, made.level)
            self.anchors.add(made.number, made.anchor)
            self.top = max(self.top, made.size << made.level)
            if not made.ok:
                self.failed_tries.add(made.number, made.level)
        for row in listed:
            points = self.failed_rows if row.outcome is Outcome.FAILED else self.corrected_rows
            points.add(row.try_number, row.position)


def thinned(points: Points, width: float, height: float) -> tuple[Numbers, Numbers]:
    x, y = points.numbers()
    cells = np.floor(x * GRID[0] / width) * (GRID[1] + 1) + np.floor(y * GRID[1] / height)
    _, kept = np.unique(cells, return_index=True)
    return x[kept], y[kept]


class Chart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.trace = Trace()
        self._total = 1
        self._canvas = pg.GraphicsLayoutWidget()
        self._canvas.setAccessibleName(tr("Chart of batch size and progress, try by try"))
        self._canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._canvas.setMinimumHeight(150)
        self._canvas.ci.setContentsMargins(4, 8, 12, 2)
        self._upper, self._lower = self._plot(0), self._plot(1)
        self._upper.invertY(True)
        self._upper.hideAxis("bottom")
        self._canvas.ci.layout.setRowStretchFactor(0, 10)
        self._canvas.ci.layout.setRowStretchFactor(1, 11)
        self._levels = self._line(self._upper, look.BLUE)
        self._anchors = self._line(self._lower, look.GREEN)
        self._legend = across()
        self._key("_", look.BLUE, tr("Level (batch size)"))
        self._key("_", look.GREEN, tr("Anchor (rows done)"))
        self.failed_tries = self._markers(self._upper, "x", look.RED, tr("Failed try"))
        self.corrected_rows = self._markers(self._lower, "o", look.AMBER, tr("Corrected row"))
        self.failed_rows = self._markers(self._lower, "t1", look.RED, tr("Failed row"))
        reading = Hint(tr("Each try sends a batch of rows. Batches shrink to close in on a bad row, then grow again."))
        layout = down(self._canvas, across(self._legend, STRETCH), reading, grow=self._canvas)
        layout.setSpacing(3)
        self.setLayout(layout)
        self._due = timer(self, REDRAW_MS, self._draw)
        self._colour()

    def show_trace(self, trace: Trace, total: int) -> None:
        self.trace, self._total = trace, max(total, 1)
        self._draw()

    def extend(self, tries: list[Try], listed: list[ListedRow], total: int) -> None:
        self.trace.add(tries, listed)
        self._total = max(self._total, total)
        if (tries or listed) and not self._due.isActive():
            # A long line is costly to draw, and a few more tries hardly change it.
            self._due.start(min(REDRAW_MS + len(self.trace.levels.x) // 4, 1000))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._colour()

    def _plot(self, row: int) -> pg.PlotItem:
        plot = self._canvas.addPlot(row=row, col=0, enableMenu=False)
        plot.setMouseEnabled(False, False)
        plot.hideButtons()
        plot.disableAutoRange()
        plot.showGrid(y=True, alpha=0.12)
        plot.getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("0,000,000") + 34)
        plot.getAxis("left").setStyle(hideOverlappingLabels=False)
        return plot

    @staticmethod
    def _line(plot: pg.PlotItem, colour: str) -> pg.PlotDataItem:
        # A wider or antialiased line takes seconds to draw at 100,000 points.
        line = plot.plot(pen=pg.mkPen(colour, width=1), symbolSize=5, symbolPen=None, symbolBrush=colour)
        line.setDownsampling(auto=True, method="peak")
        return line

    def _markers(self, plot: pg.PlotItem, symbol: str, colour: str, text: str) -> pg.ScatterPlotItem:
        markers = pg.ScatterPlotItem(symbol=symbol, size=8, pen=None, brush=pg.mkBrush(colour))
        plot.addItem(markers)
        self._key(symbol, colour, text)
        return markers

    def _key(self, symbol: str, colour: str, text: str) -> None:
        picture = QPixmap(28, 28)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(14, 14)
            if symbol == "_":
                painter.fillRect(-14, -2, 28, 4, pg.mkColor(colour))
            else:
                drawSymbol(painter, symbol, 20, pg.mkPen(None), pg.mkBrush(colour))
        picture.setDevicePixelRatio(2)
        sign = QLabel()
        sign.setPixmap(picture)
        self._legend.addWidget(sign)
        self._legend.addWidget(Label(text, wrap=False))
        self._legend.addSpacing(10)

    def _colour(self) -> None:
        self._canvas.setBackground(self.palette().color(QPalette.ColorRole.Base))
        text = self.palette().color(QPalette.ColorRole.Text)
        for plot, side, title in (
            (self._upper, "left", tr("Level (size)")),
            (self._lower, "left", tr("Anchor")),
            (self._lower, "bottom", tr("Try")),
        ):
            axis = plot.getAxis(side)
            axis.setPen(look.faint(self.palette()))
            axis.setTextPen(text)
            axis.enableAutoSIPrefix(False)
            axis.setLabel(title, color=text.name())

    def _draw(self) -> None:
        trace = self.trace
        last = max(int(trace.levels.x[-1]) if trace.levels.x else 0, 10)
        lowest = max(trace.top.bit_length() - 1, 1)
        # A clean file goes in with a try or two, and a line through so few points can hardly be seen.
        dot = "o" if len(trace.levels.x) <= FEW_TRIES else None
        self._levels.setData(*trace.levels.numbers(), symbol=dot)
        self._anchors.setData(*trace.anchors.numbers(), symbol=dot)
        self.failed_tries.setData(*thinned(trace.failed_tries, last, lowest))
        self.failed_rows.setData(*thinned(trace.failed_rows, last, self._total))
        self.corrected_rows.setData(*thinned(trace.corrected_rows, last, self._total))
        for plot, height in ((self._upper, lowest), (self._lower, self._total)):
            plot.setXRange(0, last, padding=0.01)
            plot.setYRange(0, height, padding=0.1)
        levels = sorted({round(lowest * third / 3) for third in range(4)}) if trace.levels.x else []
        self._upper.getAxis("left").setTicks([[(level, f"{level} ({trace.top >> level:,})") for level in levels]])
        self._lower.getAxis("left").setTicks([_round_ticks(self._total, 3)])
        self._lower.getAxis("bottom").setTicks([_round_ticks(last, 10)])


def _round_ticks(end: int, most: int) -> list[tuple[int, str]]:
    step = next(s for power in range(20) for digit in (1, 2, 5) if end // (s := digit * 10**power) <= most)
    return [(value, f"{value:,}") for value in range(0, end + 1, step)]
