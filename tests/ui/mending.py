"""Opens a finished import in the window, and works its Failed table by keyboard."""

from PySide6.QtCore import QItemSelection, QItemSelectionModel
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gui_importer import runs
from gui_importer.targets import Address
from gui_importer.ui.common.page import PageId


def imported(user, db, file, **choices):
    run = runs.start(runs.prepare(runs.Request(file, Address.parse(db.url), "t", **choices)))
    user.window.runner.show(run.id)
    user.go(PageId.RESULTS)
    QApplication.processEvents()
    if "Enter the password…" in user.buttons():
        user.press("Enter the password…")
        user.answer(Address.parse(db.url).password)
        user.window.activateWindow()
    user.results.failed.view.setFocus()
    user.until(user.results.failed.view.hasFocus)
    return user.results.failed


def keys(user, *sequences):
    for sequence in sequences:
        combination = QKeySequence(sequence)[0]
        QTest.keyClick(QApplication.focusWidget(), combination.key(), combination.keyboardModifiers())
        user.settle()


def select(table, top, left, bottom=None, right=None):
    first = table.model.index(top, left)
    last = table.model.index(top if bottom is None else bottom, right or left)
    table.view.setCurrentIndex(first)
    table.view.selectionModel().select(QItemSelection(first, last), QItemSelectionModel.SelectionFlag.ClearAndSelect)
    table.view.setFocus()


def groups(table):
    items = map(table.groups.topLevelItem, range(table.groups.topLevelItemCount()))
    return {item.text(0): item.text(1) for item in items}


def choose_group(table, title):
    table.groups.setCurrentItem(table.groups.topLevelItem(list(groups(table)).index(title)))


def saved_edits(user):
    user.settle()
    with runs.Journal() as journal:
        return journal.edits(user.window.runner.run.id)
