"""The chart's two plots. This module alone loads pyqtgraph and numpy."""

from math import ceil, floor
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QPalette

from gui_importer.language import tr
from gui_importer.runs import ListedRow, Try
from gui_importer.ui.common import colours
from gui_importer.ui.results.chart.legend import Sign
from gui_importer.ui.results.chart.trace import Points, Trace

Numbers = NDArray[np.float64]
Span = tuple[float, float]

FEW_TRIES = 30
# Markers that would lie on top of each other are drawn once: the plot is cut into this many cells across and up.
GRID = (100, 10)
LINE_COLUMNS = 900  # a longer line is drawn by the lowest and the highest point of each of this many stretches
REACH = 8  # pixels from a marker's centre at which the pointer is on it


class Canvas(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    """Draws the tries within a span. It takes no input: the chart around it does."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.ci.setContentsMargins(4, 8, 16, 2)
        self._upper, self._lower = self._plot(0), self._plot(1)
        # Written across: an axis's own title, on its side, is longer than a low plot is high.
        self._titles = [self.addLabel(row=row, col=0) for row in (0, 1)]
        self._upper.invertY(True)
        self._upper.hideAxis("bottom")
        self.ci.layout.setRowStretchFactor(0, 10)
        self.ci.layout.setRowStretchFactor(1, 12)
        self._cursors = [plot.addLine(x=0) for plot in (self._upper, self._lower)]
        self.levels = _line(self._upper, Sign.LEVEL)
        self.anchors = _line(self._lower, Sign.ANCHOR)
        self.failed_tries = _markers(self._upper, Sign.FAILED_TRY)
        self.corrected_rows = _markers(self._lower, Sign.CORRECTED_ROW)
        self.failed_rows = _markers(self._lower, Sign.FAILED_ROW)
        self._marked: dict[pg.ScatterPlotItem, list[Any]] = {}
        self.point_at(None)
        self._colour()

    def draw(self, trace: Trace, span: Span, total: int | None) -> None:
        """Without a `total`, the lower plot closes in on the rows of the span."""
        lowest = max(trace.top.bit_length() - 1, 1)
        levels, anchors = _outline(trace.levels, span), _outline(trace.anchors, span)
        rows = (0.0, float(total)) if total else _extent(trace, span, anchors[1])
        # A clean file goes in with a try or two, and a line through so few points can hardly be seen.
        dot = "o" if len(levels[0]) <= FEW_TRIES else None
        self.levels.setData(*levels, symbol=dot)
        self.anchors.setData(*anchors, symbol=dot)
        self._mark(self.failed_rows, trace.failed_rows, span, rows)
        self._mark(self.corrected_rows, trace.corrected_rows, span, rows)
        self._mark(self.failed_tries, trace.failed_tries, span, (0, lowest))
        for plot, height in ((self._upper, (0, lowest)), (self._lower, rows)):
            plot.setRange(xRange=span, padding=0.01)
            plot.setYRange(*height, padding=0.18)
        rungs = sorted({0, lowest // 2, lowest}) if trace.last else []
        self._upper.getAxis("left").setTicks([[(level, f"{level} ({trace.top >> level:,})") for level in rungs]])
        self._lower.getAxis("left").setTicks([[(row, f"{row:,}") for row in _round_values(rows, 3)]])
        tries = [(number, tr("Try {number:,}").format(number=number)) for number in _round_values(span, 6) if number]
        self._lower.getAxis("bottom").setTicks([tries])

    def point_at(self, number: int | None) -> None:
        """Draw a line through a try, or through none."""
        for cursor in self._cursors:
            cursor.setVisible(number is not None)
            cursor.setValue(number or 0)

    def try_at(self, place: QPoint) -> float:
        return float(self._lower.vb.mapSceneToView(self.mapToScene(place)).x())

    def place_of(self, markers: pg.ScatterPlotItem, x: float, y: float) -> QPoint:
        place: QPoint = self.mapFromScene(markers.getViewBox().mapViewToScene(QPointF(x, y)))
        return place

    def marker_at(self, place: QPoint) -> Try | ListedRow | None:
        best, found = float(REACH), None
        for markers, items in self._marked.items():
            if items:
                box = markers.getViewBox()
                at, (wide, high) = box.mapSceneToView(self.mapToScene(place)), box.viewPixelSize()
                away = np.hypot((markers.data["x"] - at.x()) / wide, (markers.data["y"] - at.y()) / high)
                if away.min() < best:
                    best, found = away.min(), items[away.argmin()]
        return found

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and "_marked" in vars(self):
            self._colour()

    def _plot(self, row: int) -> pg.PlotItem:
        plot = self.addPlot(row=row, col=1, enableMenu=False)
        plot.vb.unregister()  # from a list that only serves linking, and whose clean-up warns at exit
        plot.hideButtons()
        plot.disableAutoRange()
        plot.showGrid(y=True, alpha=0.12)
        plot.getAxis("left").setWidth(self.fontMetrics().horizontalAdvance("0,000,000") + 12)
        plot.getAxis("left").setStyle(hideOverlappingLabels=False)
        return plot

    def _mark(self, markers: pg.ScatterPlotItem, points: Points[Any], span: Span, height: Span) -> None:
        x, y = _numbers(points)
        [inside] = np.nonzero((x >= span[0]) & (x <= span[1]))
        across = np.floor((x[inside] - span[0]) * GRID[0] / (span[1] - span[0]))
        up = np.floor((y[inside] - height[0]) * GRID[1] / (height[1] - height[0]))
        kept = inside[np.unique(across * (GRID[1] + 1) + up, return_index=True)[1]]
        markers.setData(x[kept], y[kept])
        self._marked[markers] = [points.items[index] for index in kept]

    def _colour(self) -> None:
        palette = self.palette()
        self.setBackground(palette.color(QPalette.ColorRole.Base))
        text = palette.color(QPalette.ColorRole.Text)
        for cursor in self._cursors:
            cursor.setPen(pg.mkPen(colours.faint(palette), style=Qt.PenStyle.DashLine))
        for label, title in zip(self._titles, (tr("Level\n(size)"), tr("Anchor")), strict=True):
            label.setText(title.replace("\n", "<br>"), color=text.name())
        for plot, side in ((self._upper, "left"), (self._lower, "left"), (self._lower, "bottom")):
            axis = plot.getAxis(side)
            axis.setPen(colours.faint(palette))
            axis.setTextPen(text)


def _line(plot: pg.PlotItem, sign: Sign) -> pg.PlotDataItem:
    # A wider or antialiased line is many times slower to draw.
    return plot.plot(pen=pg.mkPen(sign.colour, width=1), symbolSize=5, symbolPen=None, symbolBrush=sign.colour)


def _markers(plot: pg.PlotItem, sign: Sign) -> pg.ScatterPlotItem:
    markers = pg.ScatterPlotItem(symbol=sign.symbol, size=9, pen=None, brush=pg.mkBrush(sign.colour))
    plot.addItem(markers)
    return markers


def _numbers(points: Points[Any]) -> tuple[Numbers, Numbers]:
    return np.array(points.x), np.array(points.y)


def _outline(points: Points[Try], span: Span) -> tuple[Numbers, Numbers]:
    x, y = _numbers(points)
    first, end = np.searchsorted(x, [span[0] - 1, span[1] + 1])
    x, y = x[first:end], y[first:end]
    if len(x) <= 2 * LINE_COLUMNS:
        return x, y
    starts = np.linspace(0, len(x), LINE_COLUMNS, endpoint=False).astype(int)
    peaks = np.column_stack([np.minimum.reduceat(y, starts), np.maximum.reduceat(y, starts)])
    return x[starts].repeat(2), peaks.ravel()


def _extent(trace: Trace, span: Span, anchors: Numbers) -> Span:
    listed = (y[(x >= span[0]) & (x <= span[1])] for x, y in map(_numbers, (trace.failed_rows, trace.corrected_rows)))
    rows = np.concatenate([anchors, *listed])
    return (float(rows.min()), float(max(rows.max(), rows.min() + 1))) if len(rows) else (0, 1)


def _round_values(span: Span, most: int) -> range:
    first, last = ceil(span[0]), floor(span[1])
    step = next(s for power in range(20) for digit in (1, 2, 5) if (last - first) // (s := digit * 10**power) <= most)
    return range(ceil(first / step) * step, last + 1, step)
