"""The commands of a table of rows: one menu, which is also its context menu, and the shortcuts."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from gui_importer.language import tr
from gui_importer.ui.results.mend.find import FindBar
from gui_importer.ui.results.mend.replace_alike import AlikeReplacer
from gui_importer.ui.results.mend.sheet import MendGrid

Keys = QKeySequence.StandardKey


class Commands(QMenu):
    """The menu of what can be done with the rows. It also holds their shortcuts."""

    send_pressed = Signal()
    discard_pressed = Signal()

    def __init__(
        self, table: QWidget, sheet: MendGrid, finder: FindBar, likes: AlikeReplacer, filter_field: QWidget
    ) -> None:
        super().__init__(table)
        self._table, self._sheet, add = table, sheet, self._add
        self.setAccessibleName(tr("Commands for the rows"))
        self.undo = add(tr("&Undo edit"), sheet.undo, Keys.Undo, anywhere=True)
        self.redo = add(tr("&Redo edit"), sheet.redo, "Ctrl+Y", "Ctrl+Shift+Z", anywhere=True)
        self.addSeparator()
        cut = add(tr("Cu&t"), sheet.cut, Keys.Cut)
        add(tr("&Copy"), sheet.copy, Keys.Copy)
        self._changing = [
            cut,
            add(tr("&Paste"), sheet.paste, Keys.Paste),
            add(tr("C&lear the cells"), sheet.clear, "Del", "Backspace"),
            add(tr("Put &back the unedited values"), sheet.revert),
            add(tr("Fill &down"), sheet.fill_down, "Ctrl+D"),
            add(tr("Change &all like this"), likes.change_all, "Ctrl+Shift+A", anywhere=True),
        ]
        self.addSeparator()
        add(tr("&Find and replace…"), finder.open, Keys.Find, "Ctrl+H", anywhere=True)
        add(tr("Go to the &next problem"), sheet.go_to_next_problem, "F8", anywhere=True)
        add(tr("Select the colu&mn"), sheet.select_column, "Ctrl+Space")
        order = self.addMenu(tr("&Sort by this column"))
        order.addAction(tr("&Ascending"), partial(self._sort, Qt.SortOrder.AscendingOrder))
        order.addAction(tr("&Descending"), partial(self._sort, Qt.SortOrder.DescendingOrder))
        order.addAction(tr("Back to the &file's order"), lambda: sheet.view.sortByColumn(-1, Qt.SortOrder(0)))
        self.addSeparator()
        self._send = add(tr("Re-&import the selected rows"), self.send_pressed.emit, "Ctrl+Shift+R", anywhere=True)
        self._discard = add(tr("Discard the selected r&ows…"), self.discard_pressed.emit, "Ctrl+-")
        for unlisted in (
            add(tr("Find next"), finder.find_next, "F3", anywhere=True),
            add(tr("Filter"), filter_field.setFocus, "Ctrl+Shift+L", anywhere=True),
            add(tr("Select down to the last row"), sheet.select_down, "Ctrl+Shift+Down"),
            add(tr("Select the row"), sheet.select_row, "Shift+Space"),
        ):
            self.removeAction(unlisted)
        sheet.view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        sheet.view.customContextMenuRequested.connect(lambda at: self.popup(sheet.view.viewport().mapToGlobal(at)))

    def refresh(self, sends: bool, discards: bool) -> None:
        sheet = self._sheet
        free, editing = not sheet.model.locked, sheet.model.editing
        selected = sheet.view.selectionModel().hasSelection()
        self.undo.setEnabled(free and bool(editing.undos))
        self.redo.setEnabled(free and bool(editing.redos))
        for action in self._changing:
            action.setEnabled(free and selected)
        for action, offered in ((self._send, sends), (self._discard, discards)):
            action.setVisible(offered)
            action.setEnabled(free and selected and offered)

    def _add(self, text: str, chosen: Callable[[], object], *keys: Keys | str, anywhere: bool = False) -> QAction:
        """A shortcut works in the grid, or `anywhere` in the table's controls."""
        action = QAction(text, self)
        bindings = (QKeySequence.keyBindings(key) if isinstance(key, Keys) else [QKeySequence(key)] for key in keys)
        action.setShortcuts([binding for each in bindings for binding in each])
        context = Qt.ShortcutContext
        action.setShortcutContext(context.WidgetWithChildrenShortcut if anywhere else context.WidgetShortcut)
        action.triggered.connect(lambda: chosen())
        self.addAction(action)
        (self._table if anywhere else self._sheet.view).addAction(action)
        return action

    def _sort(self, order: Qt.SortOrder) -> None:
        self._sheet.view.sortByColumn(max(self._sheet.view.currentIndex().column(), 0), order)
