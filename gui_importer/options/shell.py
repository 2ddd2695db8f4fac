"""Options and commands as they are typed into a shell."""

import os
import re
import shlex
from collections.abc import Iterable


def shell_line(words: Iterable[object], windows: bool = os.name == "nt") -> str:
    """A command of ours, quoted for a POSIX shell or, on Windows, for PowerShell."""
    return " ".join(map(_for_powershell if windows else shlex.quote, ["gui-importer", *map(str, words)]))


def option_words(name: str, value: object = None) -> list[str]:
    """`("header_row", 0)` gives `--header-row 0`. A switch has the value True, and a list repeats the option."""
    flag = "--" + name.replace("_", "-")
    if isinstance(value, list):
        return [word for one in value for word in (flag, str(one))]
    return [flag] if value is None or value is True else [flag, str(value)]


def spell_for_shell(command: tuple[str, ...], option: str, value: object) -> str:
    """The command line's `Spelling` of a remedy."""
    line = shell_line([*command, *(option_words(option, value) if option else ())])
    return line if command else line.partition(" ")[2]


def _for_powershell(word: str) -> str:
    # A bare 007 or 1kb could be taken for a number, and curly quotes count as straight ones.
    if re.fullmatch(r"--[a-z-]+|[^\W\d][\w./\\:=-]*|[1-9][0-9]{0,8}", word):
        return word
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"
