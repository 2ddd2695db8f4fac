"""Plain lines for the terminal: never wrapped, and with no control codes from a user's file."""

import errno
import io
import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from typing import TextIO

from gui_importer.errors import worded
from gui_importer.options import spell_for_shell

# Control codes, line separators, and the marks that reverse the direction of the text after them.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def tolerate_any_text() -> None:
    """Have a console that lacks a character show its code, where it would otherwise raise."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe or a file the system's old code page.
            encoding = "utf-8" if os.name == "nt" and not stream.isatty() else None
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def say(line: str = "") -> None:
    """A message, on standard error."""
    _write(sys.stderr, printable(line))


def show(line: str = "") -> None:
    """A result, on standard output."""
    _write(sys.stdout, printable(line))


def show_json(value: object) -> None:
    """In ASCII, which every console and pipe passes on unharmed."""
    _write(sys.stdout, json.dumps(value))


def show_table(rows: Sequence[Sequence[str]], widest: int | None = None) -> None:
    for line in table_lines(rows, widest):
        show(line)


def table_lines(rows: Sequence[Sequence[str]], widest: int | None = None) -> Iterator[str]:
    """Aligned columns under a ruled first row. Cells wider than `widest` are cut short."""
    from rich.cells import cell_len, set_cell_size

    def cut(text: str) -> str:
        return set_cell_size(text, widest - 3) + "..." if widest and cell_len(text) > widest else text

    lines = [[cut(printable(cell)) for cell in row] for row in rows]
    widths = [max(cell_len(line[n]) for line in lines if n < len(line)) for n in range(max(map(len, lines)))]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        yield "  ".join(set_cell_size(cell, width) for cell, width in zip(line, widths, strict=False)).rstrip()


def advised(told: str | Exception) -> str:
    """A refusal or a note, with its remedies as options and commands."""
    return worded(told, spell_for_shell)


def _write(stream: TextIO, line: str) -> None:
    try:
        print(line, file=stream, flush=True)
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is how Windows reports a closed pipe
            raise
        # The reader (`head`, say) has seen enough. That must neither stop an import nor change its status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
