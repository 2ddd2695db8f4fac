"""Light and dark."""

from enum import StrEnum

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from gui_importer.language import tr

Part = QPalette.ColorRole


class Theme(StrEnum):
    """The colours that the user chose."""

    SYSTEM = "system"
    LIGHT = "light"
    DARK = "dark"


_SCHEMES = {Theme.SYSTEM: Qt.ColorScheme.Unknown, Theme.LIGHT: Qt.ColorScheme.Light, Theme.DARK: Qt.ColorScheme.Dark}
# Light, then dark. Fusion outlines a tick box in a shade of the window's colour, so fields are the lighter in both.
_COLOURS: dict[tuple[Part, ...], tuple[str, str]] = {
    (Part.Base, Part.ToolTipBase): ("#ffffff", "#383a40"),
    (Part.AlternateBase,): ("#f6f6f7", "#3e4047"),
    (Part.WindowText, Part.Text, Part.ButtonText, Part.ToolTipText): ("#1b1c1e", "#ececee"),
    (Part.PlaceholderText,): ("#6d7076", "#aeb1b8"),
    (Part.Highlight, Part.Accent): ("#2468c4", "#2f6fc9"),
    (Part.HighlightedText,): ("#ffffff", "#ffffff"),
    (Part.Link,): ("#1450a8", "#8ab8f8"),
}


def theme_names() -> dict[Theme, str]:
    return {Theme.SYSTEM: tr("As the &system"), Theme.LIGHT: tr("&Light"), Theme.DARK: tr("&Dark")}


def apply_theme(theme: Theme) -> None:
    """The scheme reaches title bars and the system's dialogs; not every desktop heeds it, so a palette goes too."""
    QApplication.styleHints().setColorScheme(_SCHEMES[theme])
    # An empty palette hands the colours back to the system, high-contrast ones included.
    QApplication.setPalette(QPalette() if theme is Theme.SYSTEM else _palette(dark=theme is Theme.DARK))


def _palette(dark: bool) -> QPalette:
    button, window = ("#3d3f45", "#222327") if dark else ("#efefef", "#f1f1f2")
    palette = QPalette(QColor(button), QColor(window))
    for parts, colours in _COLOURS.items():
        for part in parts:
            palette.setColor(part, QColor(colours[dark]))
    for part in (Part.WindowText, Part.Text, Part.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor("#8a8c91"))
    return palette
