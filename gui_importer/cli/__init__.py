"""The command line: a thin face on `runs`, with no import rule of its own."""

from gui_importer.cli.entry import main
