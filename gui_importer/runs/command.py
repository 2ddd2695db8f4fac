"""An import as a command line, for a script."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from gui_importer.mapping import Profile
from gui_importer.runs.connections import saved_connections
from gui_importer.runs.preparing import Request
from gui_importer.runs.records import Settings, Strategy
from gui_importer.targets import Address


def as_command(request: Request, files: Sequence[Path] = (), sheets: Sequence[str] = ()) -> str:
    """The same import, of `files` and `sheets` if given, with no password. It may save a profile; raises `Refused`."""
    words = ["import", *(str(Path(file).absolute()) for file in files or [request.file])]
    words += ["--db", _database(request.address), "--table", str(request.table)]
    words += _flags({"--sheet": list(sheets) or request.profile.reading.sheet})
    return shell_line([*words, *_profile_flags(request.profile), *_settings_flags(request.settings)])


def shell_line(words: Iterable[str], windows: bool = os.name == "nt") -> str:
    """A command of ours, quoted for a POSIX shell or, on Windows, for PowerShell."""
    return " ".join(map(_for_powershell if windows else shlex.quote, ["gui-importer", *words]))


def _for_powershell(word: str) -> str:
    # A bare 007 or 1kb could be taken for a number, and curly quotes count as straight ones.
    if re.fullmatch(r"--[a-z-]+|[^\W\d][\w./\\:=-]*|[1-9][0-9]{0,8}", word):
        return word
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"


def _database(address: Address) -> str:
    return next((saved.name for saved in saved_connections() if str(saved.address) == str(address)), str(address))


def _flags(options: dict[str, object]) -> Iterator[str]:
    for flag, given in options.items():
        for value in given if isinstance(given, list | tuple) else [given]:
            if value is True:
                yield flag
            elif value is not None and value is not False:
                yield from (flag, str(value))


def _profile_flags(profile: Profile) -> Iterator[str]:
    reading = profile.reading
    return _flags(
        {
            "--header-row": reading.header_row,
            "--encoding": reading.encoding,
            "--delimiter": "tab" if reading.delimiter == "\t" else reading.delimiter,
            "--escape": reading.escape,
            "--exact": reading.exact,
            "--skip-hidden": reading.skip_hidden,
            "--map": [f"{header}={column or ''}" for header, column in profile.maps],
            "--rule": [f"{name}={rule}" for name, options in profile.columns.items() for rule in options.rules],
            "--null": profile.nulls,
            "--date-order": profile.date_order,
            "--decimal": profile.decimal,
            "--tz": profile.tz,
            "--mode": profile.mode,
            "--key": profile.key,
            "--blank": profile.blank,
        }
    )


def _settings_flags(settings: Settings) -> Iterator[str]:
    return _flags(
        {
            "--strategy": None if settings.strategy is Strategy.ADAPTIVE else settings.strategy,
            "--dry-run": settings.dry_run,
            "--all-or-nothing": settings.all_or_nothing,
            "--max-failures": settings.max_failures,
            "--max-rate": settings.max_rate,
            "--no-undo": not settings.undo,
            "--again": settings.again,
        }
    )
