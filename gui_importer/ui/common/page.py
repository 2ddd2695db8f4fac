"""What the steps have in common."""

from enum import IntEnum

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QPushButton, QWidget

from gui_importer.language import tr
from gui_importer.ui.common.banner import Banner, Tone
from gui_importer.ui.common.widgets import button


class Step(IntEnum):
    """The window's pages, in the sidebar's order."""

    FILE = 0
    DATABASE = 1
    COLUMNS = 2
    IMPORT = 3
    SUMMARY = 4  # only after several files or sheets
    RESULTS = 5
    HISTORY = 6
    JOBS = 7
    ROLLUPS = 8


class Page(QWidget):
    """One of the window's pages, which can ask to go to another."""

    go = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.banner = Banner()

    def show_problem(self, text: str) -> None:
        self.banner.say(text, Tone.PROBLEM)

    def link(self, text: str, step: Step, *, primary: bool = False) -> QPushButton:
        return button(text, lambda: self.go.emit(step), primary=primary)

    def back_to(self, step: Step) -> QPushButton:
        return self.link(tr("&Back"), step)

    def next_to(self, step: Step) -> QPushButton:
        return self.link(tr("&Next"), step, primary=True)
