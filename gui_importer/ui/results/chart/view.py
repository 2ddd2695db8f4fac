"""The part of the chart that is on show, and how the pointer and the keys move about in it."""

from importlib import import_module
from threading import Thread
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from gui_importer.language import tr
from gui_importer.runs import ListedRow, Try
from gui_importer.ui.common.sliced_work import Chore, Chores
from gui_importer.ui.common.widgets import down, timer, tip
from gui_importer.ui.results.chart.trace import Trace, describe

if TYPE_CHECKING:
    from gui_importer.ui.results.chart.canvas import Canvas

Key = Qt.Key

REDRAW_MS = 250
LEAST_SPAN = 10
ZOOM_STEP = 2.0


class ChartView(QWidget):
    """The plots, with zooming, panning and choosing a point."""

    row_chosen = Signal(object)  # a ListedRow
    moved = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.trace = Trace()
        self._total = 1
        self._zoom: tuple[float, float] | None = None
        self._pointed: Try | None = None
        self._grip: tuple[QPoint, float] | None = None  # where the button went down, and the try there
        self._dragged = False
        self._canvas: Canvas | None = None
        self._loading = Chores(self)
        self._due = timer(self, REDRAW_MS, self._draw)
        self.setAccessibleName(tr("Chart of batch size and progress, try by try"))
        self.setAccessibleDescription(
            tr("The arrow keys go from try to try, Enter goes to its row, plus and minus zoom, and 0 shows all.")
        )
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumHeight(140)
        self._layout = down(margins=(1, 1, 1, 1))
        self.setLayout(self._layout)

    @property
    def canvas(self) -> "Canvas":
        self.load()
        self._loading.finish()
        assert self._canvas is not None
        return self._canvas

    @property
    def loaded(self) -> bool:
        return self._canvas is not None

    @property
    def span(self) -> tuple[float, float]:
        """The first and the last try on show."""
        return self._zoom or (0, max(self.trace.last, LEAST_SPAN))

    @property
    def zoomed(self) -> bool:
        return self._zoom is not None

    def show_trace(self, trace: Trace, total: int) -> None:
        self.trace, self._total = trace, max(total, 1)
        self._point(None)
        self.show_all()

    def extend(self, tries: list[Try], listed: list[ListedRow], total: int) -> None:
        self.trace.add(tries, listed)
        self._total = max(self._total, total)
        if (tries or listed) and not self._due.isActive():
            self._due.start()

    def zoom(self, factor: float, about: float | None = None) -> None:
        first, last = self.span
        if about is None:
            about = self._pointed.number if self._pointed else (first + last) / 2
        width = max((last - first) / factor, LEAST_SPAN)
        self._move(about - (about - first) * width / (last - first), width)

    def show_all(self) -> None:
        self._zoom = None
        self._draw()

    def showEvent(self, event: QShowEvent) -> None:
        self.load()

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = self.palette()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), palette.highlight() if self.hasFocus() else palette.mid())
            painter.fillRect(self.rect().adjusted(1, 1, -1, -1), palette.base())

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(ZOOM_STEP ** (event.angleDelta().y() / 240), self.canvas.try_at(self._place(event)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._grip, self._dragged = (self._place(event), self.canvas.try_at(self._place(event))), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._canvas is None:
            return
        place = self._place(event)
        if self._grip is None:
            self._hover(place)
        elif self._dragged or (place - self._grip[0]).manhattanLength() >= QApplication.startDragDistance():
            self._dragged = True
            first, last = self.span
            self._move(first + self._grip[1] - self.canvas.try_at(place), last - first)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked, self._grip = self._grip and not self._dragged, None
        if clicked:
            self._go_to(self.canvas.marker_at(self._place(event)))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self.canvas.marker_at(self._place(event)):
            self.show_all()

    def leaveEvent(self, event: QEvent) -> None:
        self._point(None)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._point(None)
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        first, last = self.span
        here, page = self._pointed.number if self._pointed else None, (last - first) / 2
        match event.key():
            case Key.Key_Plus | Key.Key_Equal:
                self.zoom(ZOOM_STEP)
            case Key.Key_Minus:
                self.zoom(1 / ZOOM_STEP)
            case Key.Key_0:
                self.show_all()
            case Key.Key_Right | Key.Key_PageDown:
                self._step_to(first if here is None else here + (1 if event.key() == Key.Key_Right else page))
            case Key.Key_Left | Key.Key_PageUp:
                self._step_to(last if here is None else here - (1 if event.key() == Key.Key_Left else page))
            case Key.Key_Home | Key.Key_End:
                self._step_to(0 if event.key() == Key.Key_Home else self.trace.last)
            case Key.Key_Return | Key.Key_Enter:
                self._go_to(self._pointed)
            case _:
                super().keyPressEvent(event)

    def load(self) -> None:
        if not (self.loaded or self._loading.busy):
            self._loading.add(self._make_canvas())

    def _make_canvas(self) -> Chore:
        """In steps, each short enough to go unnoticed."""
        yield
        # pyqtgraph itself cannot load on another thread, as it touches Qt.
        loader = Thread(target=import_module, args=("numpy",), daemon=True)
        loader.start()
        while loader.is_alive():
            loader.join(0.005)
            yield
        for part in ("QtCore", "QtGui", "QtWidgets"):
            # Qt's classes are made on first use, and pyqtgraph uses them all as it loads.
            module = import_module(f"PySide6.{part}")
            for name in dir(module):
                getattr(module, name)
                yield
        from gui_importer.ui.results.chart.canvas import Canvas

        yield
        self._canvas = Canvas()
        self._layout.addWidget(self._canvas)
        self._draw()

    def _draw(self) -> None:
        if self._canvas is not None:
            self._canvas.draw(self.trace, self.span, None if self._zoom else self._total)
        self.moved.emit()

    def _move(self, first: float, width: float) -> None:
        first = min(max(first, 0), self.trace.last - width)
        self._zoom = (first, first + width) if width < self.trace.last else None
        self._draw()

    def _place(self, event: QMouseEvent | QWheelEvent) -> QPoint:
        return event.position().toPoint() - QPoint(1, 1)

    def _hover(self, place: QPoint) -> None:
        marker, x = self.canvas.marker_at(place), self.canvas.try_at(place)
        first, last = self.span
        made = self.trace.try_near(x) if first - 0.5 <= x <= min(last, self.trace.last) + 0.5 else None
        self.setCursor(Qt.CursorShape.PointingHandCursor if marker else Qt.CursorShape.ArrowCursor)
        self._point(marker if isinstance(marker, Try) else None if marker else made)
        point = marker or made
        QToolTip.showText(self.mapToGlobal(place), tip(describe(point)) if point else "", self)

    def _step_to(self, number: float) -> None:
        if made := self.trace.try_near(number):
            first, last = self.span
            if not first <= made.number <= last:
                self._move(made.number - (last - first) / 2, last - first)
            self._point(made)
            self.setAccessibleDescription(describe(made))
            place = self.canvas.place_of(self.canvas.failed_tries, made.number, made.level)
            QToolTip.showText(self.mapToGlobal(place), tip(describe(made)), self)

    def _point(self, made: Try | None) -> None:
        self._pointed = made
        if self._canvas is not None:
            self._canvas.point_at(made.number if made else None)

    def _go_to(self, point: Try | ListedRow | None) -> None:
        if point and (row := self.trace.row_of(point)):
            QToolTip.hideText()
            self.row_chosen.emit(row)
