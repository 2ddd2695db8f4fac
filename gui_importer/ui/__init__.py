"""The window. Importing this package does not load Qt; calling `main` does."""

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gui_importer.runs import Request


def has_display() -> bool:
    """Whether a person could see a window."""
    if sys.platform in ("win32", "darwin"):
        return True
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def main(file: Path | None = None, request: "Request | None" = None) -> int:
    """Show the window until it is closed: with `file` open in it, or with `request` ready to import."""
    from gui_importer.ui.shell.application import run

    return run(file, request)
