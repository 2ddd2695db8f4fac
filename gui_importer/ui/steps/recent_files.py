"""The files that were opened last, on the empty first step."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from gui_importer.language import tr
from gui_importer.ui.common.preferences import Preferences
from gui_importer.ui.common.widgets import STRETCH, Label, across, down, letters, tip


class RecentFiles(QWidget):
    """The list of recent files, any of which can be opened again."""

    def __init__(self, preferences: Preferences, chosen: Callable[[Path], object]) -> None:
        super().__init__()
        self._preferences = preferences
        self.list = QTreeWidget()
        self.list.setAccessibleName(tr("Recent files"))
        self.list.setColumnCount(2)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.list.setFixedWidth(letters(self, 90))
        self.list.activated.connect(lambda index: chosen(Path(preferences.now.recent[index.row()])))
        caption = Label(tr("Recent fi&les: double-click one to open it"), wrap=False)
        caption.setBuddy(self.list)
        self.setLayout(across(STRETCH, down(caption, self.list), STRETCH))
        self.setContentsMargins(0, 24, 0, 0)
        preferences.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self.list.clear()
        files = [Path(name) for name in self._preferences.now.recent]
        for file in files:
            item = QTreeWidgetItem(self.list, [file.name, str(file.parent)])
            item.setSizeHint(0, QSize(0, self.fontMetrics().height() + 10))
            for column in (0, 1):
                item.setToolTip(column, tip(str(file)))
        self.list.setFixedHeight(len(files) * self.list.sizeHintForRow(0) + 8)
        self.setHidden(not files)
