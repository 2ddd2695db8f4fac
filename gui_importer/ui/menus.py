"""The menu bar and its shortcuts."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from gui_importer import __version__
from gui_importer.language import tr
from gui_importer.ui import dialogs
from gui_importer.ui.page import Step
from gui_importer.ui.sidebar import step_names
from gui_importer.ui.theme import Theme, apply_theme, theme_names
from gui_importer.ui.widgets import as_caption

if TYPE_CHECKING:
    from gui_importer.ui.window import Window


class Menus:
    def __init__(self, window: "Window") -> None:
        self._mirrors: dict[QAction, QPushButton] = {}
        bar, results = window.menuBar(), window.results_page

        menu = bar.addMenu(tr("&File"))
        self._opening = [
            _add(menu, tr("&Open…"), QKeySequence.StandardKey.Open, window.choose_file),
            _add(menu, tr("&Reload"), "F5", window.loader.reload),
            _recent(menu, window).menuAction(),
        ]
        self._mirror(menu, tr("&Export report…"), "Ctrl+E", results.export)
        menu.addSeparator()
        _add(menu, tr("&Quit"), "Ctrl+Q", window.close).setMenuRole(QAction.MenuRole.QuitRole)

        menu = bar.addMenu(tr("Run"))
        self._mirror(menu, tr("&Check"), "Ctrl+K", window.import_page.check)
        self._mirror(menu, tr("&Import"), "Ctrl+I", window.import_page.start)
        self._mirror(menu, tr("&Stop"), "Ctrl+.", results.stop)
        menu.addSeparator()
        self._mirror(menu, tr("Res&ume"), "", results.resume)
        self._mirror(menu, tr("&Re-import"), "Ctrl+R", results.reimport)
        self._mirror(menu, tr("Un&do import…"), "", results.undo)

        menu = bar.addMenu(tr("&Go"))
        for step, name in zip(Step, step_names(), strict=True):
            _add(menu, name, f"Ctrl+{step + 1}", partial(window.go, step))

        _themes(bar.addMenu(tr("View")), window)

        menu = bar.addMenu(tr("&Help"))
        _add(menu, tr("&How it works"), "F1", partial(_explain, window))
        _add(menu, tr("&About gui-importer"), "", partial(_about, window)).setMenuRole(QAction.MenuRole.AboutRole)

    def refresh(self, may_open: bool) -> None:
        for action in self._opening:
            action.setEnabled(may_open)
        for action, button in self._mirrors.items():
            action.setEnabled(button.isEnabled() and not button.isHidden())

    def _mirror(self, menu: QMenu, text: str, keys: str, button: QPushButton) -> None:
        """An entry that presses a page's button, whichever page is on show."""
        self._mirrors[_add(menu, text, keys, button.click)] = button


def _add(menu: QMenu, text: str, keys: QKeySequence.StandardKey | str, chosen: Callable[[], object]) -> QAction:
    action = menu.addAction(text)
    action.setShortcut(QKeySequence(keys))
    action.triggered.connect(lambda: chosen())
    return action


def _recent(parent: QMenu, window: "Window") -> QMenu:
    menu = parent.addMenu(tr("Open re&cent"))

    def fill() -> None:
        menu.clear()
        names = window.preferences.now.recent
        for name in names:
            _add(menu, as_caption(name), "", partial(window.open_files, [Path(name)]))
        menu.addSeparator()
        _add(menu, tr("&Clear this list"), "", lambda: window.preferences.change(recent=())).setEnabled(bool(names))

    menu.aboutToShow.connect(fill)
    return menu


def _themes(menu: QMenu, window: "Window") -> None:
    def choose(theme: Theme) -> None:
        apply_theme(theme)
        window.preferences.change(theme=theme)

    group = QActionGroup(menu)
    for theme, name in theme_names().items():
        action = group.addAction(_add(menu, name, "", partial(choose, theme)))
        action.setCheckable(True)
        action.setChecked(theme is window.preferences.now.theme)


def _explain(window: QWidget) -> None:
    paragraphs = (
        tr("Open a spreadsheet, choose a table, check where each column goes, and press Import."),
        tr(
            "Every row is stored as you see it in the sheet, or listed under Failed with the reason. Mend failed rows"
            " there and press Re-import, or export the report, mend it in Excel and open it here."
        ),
        tr(
            "Check shows what would happen and changes nothing. A stopped import can be resumed, and most imports can"
            " be undone: both from History."
        ),
    )
    dialogs.tell(window, tr("How it works"), "\n\n".join(paragraphs))


def _about(window: QWidget) -> None:
    text = tr("Imports spreadsheets into MySQL, MariaDB, PostgreSQL and SQLite tables. Apache License 2.0.")
    dialogs.tell(window, f"gui-importer {__version__}", text)
