"""What the pages have in common."""

from enum import IntEnum

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLabel, QLayout, QPushButton, QStackedWidget, QWidget

from gui_importer.language import tr
from gui_importer.ui.common.banner import Banner, Tone
from gui_importer.ui.common.widgets import STRETCH, Hint, Item, Label, across, button, down, holder


class PageId(IntEnum):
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

    def lay_out(self, title: str, *parts: Item, grow: Item) -> None:
        self.setLayout(down(heading(title), *parts, grow=grow))

    def show_problem(self, text: str) -> None:
        self.banner.say(text, Tone.PROBLEM)

    def link(self, text: str, step: PageId, *, primary: bool = False) -> QPushButton:
        return button(text, lambda: self.go.emit(step), primary=primary)

    def back_to(self, step: PageId) -> QPushButton:
        return self.link(tr("&Back"), step)

    def next_to(self, step: PageId) -> QPushButton:
        return self.link(tr("&Next"), step, primary=True)


def heading(text: str = "") -> Label:
    return Label(text, bold=True, scale=1.4)


class Empty(QWidget):
    """Stands in for content that is not there yet, and says how to get it."""

    def __init__(self, title: str, text: str, *buttons: QPushButton, icon: QIcon | None = None) -> None:
        super().__init__()
        picture = QLabel()
        if icon:
            picture.setPixmap(icon.pixmap(72))
        self.title, self.text = Label(title, bold=True, scale=1.25), Hint(text)
        for label in (picture, self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.setLayout(down(STRETCH, picture, self.title, self.text, across(STRETCH, *buttons, STRETCH), STRETCH))


class Content(QStackedWidget):
    """A page's content, or what stands in for it until there is some."""

    def __init__(self, empty: QWidget, content: QWidget | QLayout) -> None:
        super().__init__()
        self.addWidget(empty)
        self.addWidget(content if isinstance(content, QWidget) else holder(content))

    def show_if(self, there: object) -> None:
        self.setCurrentIndex(int(bool(there)))
