"""`gui-importer [FILE]`: the window."""

from pathlib import Path

from gui_importer import ui
from gui_importer.errors import Refused
from gui_importer.language import tr


def open_window(file: Path | None) -> int:
    if not ui.has_display():
        raise Refused(tr("There is no display to open the window on. To work without it, see: gui-importer --help"))
    return ui.main(file)
