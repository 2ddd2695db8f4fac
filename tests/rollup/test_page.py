"""The Roll-ups page, by itself."""

import threading

import pytest
from PySide6.QtWidgets import QApplication, QDialog, QPushButton

from gui_importer.samples import make_demo
from gui_importer.ui.common.tasks import Tasks
from gui_importer.ui.draft.draft import Draft
from gui_importer.ui.rollups.rollup_page import RollupPage
from tests.rollup.counting import EVENTS, address, build, insert, own_tables
from tests.servers import Database


class Visitor:
    def __init__(self, qtbot):
        application = QApplication.instance()
        self.tasks, self.draft = Tasks(application), Draft(application)
        self.crashes = []
        self.tasks.crashed.connect(self.crashes.append)
        self.page = RollupPage(self.draft, self.tasks)
        self.page.resize(1040, 680)
        qtbot.addWidget(self.page)

    def open(self, database):
        self.draft.set_table(database, None)
        self.page.show()
        self.settle()

    def settle(self):
        # Qt's own waits keep the interpreter's lock, which would starve the workers.
        for _ in range(30_000):
            QApplication.processEvents()
            if not self.tasks.busy():
                break
            threading.Event().wait(0.002)
        assert (self.tasks.busy(), self.crashes) == (False, [])

    def press(self, caption, scope=None):
        buttons = (scope or self.page).findChildren(QPushButton)
        [found] = [each for each in buttons if each.isVisible() and each.text().replace("&", "") == caption]
        assert found.isEnabled()
        found.click()
        self.settle()

    def pick(self, choice, text):
        choice.setCurrentIndex(choice.findText(text))
        choice.activated.emit(choice.currentIndex())
        self.settle()

    def type(self, field, text):
        field.setText(text)
        field.editingFinished.emit()
        self.settle()

    def lines(self):
        model = self.page.view.table.model()
        return [[model.index(row, at).data() for at in range(model.columnCount())] for row in range(model.rowCount())]


@pytest.fixture
def visitor(qtbot):
    return Visitor(qtbot)


def test_the_demo_s_events_in_two_zones(visitor, tmp_path):
    demo = make_demo(tmp_path)
    visitor.open(demo.address)
    view = visitor.page.view
    visitor.pick(visitor.page.form.group, "office")
    visitor.press("Build")
    assert own_tables(Database(demo.address.database)) == []
    visitor.press("Build", visitor.page.findChild(QDialog))
    visitor.pick(view.zones[0], "UTC")
    visitor.pick(view.zones[1], "Asia/Kolkata")
    visitor.pick(view.group, "Berlin")
    counted = """SELECT count(DISTINCT customer) FROM events
        WHERE office = 'Berlin' AND date(time_utc, '{} minutes') = '2024-03-10'"""
    expected = [str(Database(demo.address.database).rows(counted.format(offset))[0][0]) for offset in (0, 330)]
    assert ["2024-03-10", *expected] in visitor.lines()
    assert [len(bars.opts["height"]) > 50 for bars in view.plot.getPlotItem().items] == [True, True]
    assert "Last refreshed" in view.notes.text()
    visitor.pick(view.group, "Several…")
    [dialog] = [each for each in view.findChildren(QDialog) if each.isVisible()]
    visitor.press("Tick all", dialog)
    visitor.press("Continue", dialog)
    everywhere = Database(demo.address.database).rows(counted.format(0).replace("= 'Berlin'", "NOTNULL"))[0][0]
    assert ["2024-03-10", str(everywhere)] in [line[:2] for line in visitor.lines()]


def test_the_repeated_hour_a_slip_a_rebuild_and_a_drop(visitor, sqlite_db):
    sqlite_db.execute(EVENTS)
    insert(sqlite_db, [("2024-11-03 05:30:00", "ann"), ("2024-11-03 06:30:00", "bo")])
    build(sqlite_db)
    visitor.open(address(sqlite_db))
    page, view = visitor.page, visitor.page.view
    visitor.type(view.zones[1].lineEdit(), "")
    visitor.type(view.zones[0].lineEdit(), "Nowhere")
    assert ("no time zone Nowhere" in page.banner.text(), visitor.lines()) == (True, [])
    visitor.type(view.zones[0].lineEdit(), "america/new_york")
    insert(sqlite_db, [("2024-11-03 06:40:00", "cy")])
    visitor.pick(view.by, "Hour")
    assert "Out of date" in page.banner.text()
    visitor.press("Build again")
    assert visitor.lines() == [["2024-11-03 01:00", "1"], ["2024-11-03 01:00 again", "2"]]
    visitor.press("Drop…")
    visitor.press("Drop", page.findChild(QDialog))
    assert page.form.isVisible()
    assert not page.form.build.isEnabled()  # until the zone of the times is said
