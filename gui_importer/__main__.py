"""`python -m gui_importer` is the same as `gui-importer`. The installed programs start here too."""

import os
import sys
from pathlib import Path

from gui_importer.cli import main


def start() -> int:
    # A Windows program with no console has nowhere to write.
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, Path(os.devnull).open("w", encoding="utf-8"))  # noqa: SIM115
    return main()


if __name__ == "__main__":
    sys.exit(start())
