"""`python -m gui_importer` is the same as `gui-importer`."""

import sys

from gui_importer.cli import main

if __name__ == "__main__":
    sys.exit(main())
