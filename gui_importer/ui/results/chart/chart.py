"""The run, try by try: the level above and the anchor below, with a legend and buttons."""

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QWidget

from gui_importer.language import tr
from gui_importer.ui.common.controls import tool
from gui_importer.ui.common.widgets import STRETCH, Hint, across, down
from gui_importer.ui.results.chart.legend import legend
from gui_importer.ui.results.chart.view import ZOOM_STEP, ChartView

MARGIN = 6


class Chart(QWidget):
    """The plots of a run's tries, with their legend and tools."""

    save_pressed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.view = view = ChartView()
        self._legend = legend()
        zoom_in = tool("+", lambda: view.zoom(ZOOM_STEP), tr("Zoom in, as the wheel or + does."), tr("Zoom in"))
        self._ways_back = [
            tool("−", lambda: view.zoom(1 / ZOOM_STEP), tr("Zoom out, as the wheel or − does."), tr("Zoom out")),
            tool(tr("Show all"), view.show_all, tr("Show every try again, as 0 or a double click does.")),
        ]
        save = tool(tr("Save…"), self.save_pressed.emit, tr("Save the chart as a PNG picture."), tr("Save the chart"))
        reading = Hint(tr("Each try sends a batch of rows. Batches shrink to close in on a bad row, then grow again."))
        # The tools are beside the line that can wrap, so that long texts do not widen the window.
        tools = across(reading, zoom_in, *self._ways_back, save, grow=reading, gap=2)
        layout = down(view, across(self._legend, STRETCH), tools, grow=view, gap=2)
        self.setLayout(layout)
        view.moved.connect(self._offer)
        self._offer()

    def picture(self) -> QImage:
        """The plots as they are on show, over the legend."""
        plots, names = self.view.canvas.grab(), self._legend.grab()
        height = self.view.canvas.height()
        size = QSize(self.view.canvas.width(), height + self._legend.height() + MARGIN)
        picture = QImage(size * plots.devicePixelRatio(), QImage.Format.Format_RGB32)
        picture.setDevicePixelRatio(plots.devicePixelRatio())
        picture.fill(self.palette().window().color())
        with QPainter(picture) as painter:
            painter.drawPixmap(0, 0, plots)
            painter.drawPixmap(MARGIN, height + MARGIN // 2, names)
        return picture

    def _offer(self) -> None:
        for way in self._ways_back:
            way.setEnabled(self.view.zoomed)
