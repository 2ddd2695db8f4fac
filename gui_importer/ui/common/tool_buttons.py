"""Small buttons for a row of tools."""

from collections.abc import Callable

from PySide6.QtWidgets import QToolButton

from gui_importer.ui.common.widgets import tip


def tool(text: str, pressed: Callable[[], object], hint: str = "", name: str = "") -> QToolButton:
    """`name` is for a screen reader, where `text` is only a sign."""
    made = QToolButton()
    made.setText(text)
    made.setAccessibleName(name)
    made.setToolTip(tip(hint))
    made.setMinimumWidth(made.sizeHint().width() + 6)
    made.clicked.connect(lambda: pressed())
    return made
