import subprocess
import sys

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QTextDocument, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from gui_importer.runs import Try
from gui_importer.ui.common.theme import Theme, apply_theme
from gui_importer.ui.results.chart.canvas import GRID, LINE_COLUMNS
from gui_importer.ui.results.chart.chart import Chart
from gui_importer.ui.results.chart.trace import Trace
from tests.ui.driving import text_file
from tests.ui.mending import imported, keys
from tests.ui.results.test_rows import failed


@pytest.fixture
def chart(user, sqlite_db, tmp_path):
    sqlite_db.execute('CREATE TABLE t (n INT PRIMARY KEY, m INT CONSTRAINT "<b>odd</b>" CHECK (m > 0))')
    lines = [f"{n},{-1 if n % 100 == 50 else ' 1' if n == 777 else 1}" for n in range(2, 1002)]
    imported(user, sqlite_db, text_file(tmp_path / "a.csv", "n,m", *lines))
    user.until(user.results.chart.view.canvas.isVisible)
    user.results.chart.view.canvas.grab()
    return user.results.chart


def place(chart, markers, index):
    return chart.view.canvas.place_of(markers, markers.data["x"][index], markers.data["y"][index]) + QPoint(1, 1)


def tooltip():
    document = QTextDocument()
    document.setHtml(QToolTip.text())
    return document.toPlainText()


def test_hovering_tells_a_trys_rows_and_error_as_text(chart):
    QTest.mouseMove(chart.view, place(chart, chart.view.canvas.failed_tries, 0))
    made = chart.view.trace.failed_tries.items[0]
    assert f"from row {made.first_row} to row {made.last_row}" in tooltip()
    assert "<b>odd</b>" in tooltip()


def test_a_marker_leads_to_its_row(user, chart):
    results = user.results
    QTest.mouseClick(chart.view, Qt.MouseButton.LeftButton, pos=place(chart, chart.view.canvas.corrected_rows, 0))
    assert results.tabs.currentWidget() is results.corrected
    assert results.corrected.sheet.current().number == 777
    results.failed.filter.setText("950")
    QTest.mouseClick(chart.view, Qt.MouseButton.LeftButton, pos=place(chart, chart.view.canvas.failed_rows, 2))
    assert results.tabs.currentWidget() is results.failed
    assert results.failed.sheet.current().number == 250
    assert results.failed.filter.text() == ""


def test_zooming_and_the_way_back(user, chart):
    view, whole = chart.view, chart.view.span
    at = QPointF(place(chart, chart.view.canvas.failed_rows, -1))
    nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(view, QWheelEvent(at, at, QPoint(), QPoint(0, 240), *nothing))
    first, last = view.span
    assert whole[0] < first < last <= whole[1]
    assert 0 < len(chart.view.canvas.failed_rows.data) < 10
    QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=QPoint(200, 50))
    QTest.mouseMove(view, QPoint(300, 50))
    QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=QPoint(300, 50))
    assert view.span[0] < first
    user.press("Show all")
    assert view.span == whole


def test_the_chart_by_keyboard(user, chart):
    chart.view.setFocus()
    keys(user, "+")
    assert chart.view.zoomed
    keys(user, "Home", "0")
    assert not chart.view.zoomed
    assert chart.view.accessibleDescription().startswith("Try 1 was for")
    keys(user, "Right", "Return")  # the first try is a small one, and has no bad row
    assert user.results.failed.view.hasFocus()
    assert user.results.failed.sheet.current().number == 50


def test_the_picture_follows_the_theme(user, chart, tmp_path):
    try:
        for theme in (Theme.DARK, Theme.LIGHT):
            apply_theme(theme)
            user.settle()
            user.press("Save…")
            user.name_file(tmp_path / theme)
            picture = QImage(str(tmp_path / f"{theme}.png"), "png")
            assert picture.pixelColor(2, 2) == QApplication.palette().base().color()
            assert picture.height() > chart.view.height()
    finally:
        apply_theme(Theme.SYSTEM)


def test_little_is_drawn_however_many_tries_there_are(qtbot):
    trace = Trace()
    tries = [Try(n, "batch", n % 14, 8192 >> n % 14, 1, n, False, False, n, n) for n in range(1, 100_001)]
    trace.add(tries, [failed(n) for n in range(2, 100_000)])
    chart = Chart()
    qtbot.addWidget(chart)
    chart.view.show_trace(trace, 100_000)
    for markers in (chart.view.canvas.failed_tries, chart.view.canvas.failed_rows):
        assert GRID[0] <= len(markers.data) <= (GRID[0] + 1) * (GRID[1] + 1)
    levels = chart.view.canvas.levels.yData
    assert (len(levels), min(levels), max(levels)) == (2 * LINE_COLUMNS, 0, 13)
    chart.view.zoom(5000)
    assert len(chart.view.canvas.failed_rows.data) == 21


def test_the_window_opens_without_the_charts_libraries():
    script = (
        "import sys; from gui_importer.ui.shell.application import make_application, make_window;"
        "application = make_application(); window = make_window(); window.show(); application.processEvents();"
        "print(sorted({'numpy', 'pyqtgraph'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"
