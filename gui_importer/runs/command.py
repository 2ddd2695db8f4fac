"""An import as a command line, for a script."""

import hashlib
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.mapping import ColumnOptions, Profile, find_headers, profile_to_toml
from gui_importer.runs.connections import saved_connections
from gui_importer.runs.passwords import open_file, unlocked
from gui_importer.runs.preparing import Request, existing_name, propose_table
from gui_importer.runs.profiles import save_profile
from gui_importer.runs.records import Settings, Strategy
from gui_importer.runs.several import requests_for
from gui_importer.sources import Layout
from gui_importer.storing import home, make_home
from gui_importer.targets import Address, NewTable


def as_command(request: Request, files: Sequence[Path] = (), sheets: Sequence[str] = ()) -> str:
    """The same import, of `files` and `sheets` if given, with no password. Raises `Refused`.

    What options cannot say is saved as a profile. For a new table, the files and the database are consulted.
    """
    if isinstance(request.create, NewTable):
        request = _without_design(request, request.create, files, sheets)
    words = ["import", *(str(Path(file).absolute()) for file in files or [request.file])]
    words += ["--db", _database(request.address), "--table", str(request.table)]
    words += _flags({"--sheet": list(sheets) or request.profile.reading.sheet})
    words += _flags({"--create": bool(request.create)})
    profile = replace(request.profile, reading=replace(request.profile.reading, sheet=None))
    flags = list(_profile_flags(profile))
    # Older PowerShells drop empty arguments and double quotes on the way to a program.
    if not (_options_can_say(profile) and all(word and word.isprintable() and '"' not in word for word in flags)):
        flags = ["--profile", str(_saved(profile))]
    return shell_line([*words, *flags, *_settings_flags(request.settings)])


def profile_by_headers(new: NewTable, profile: Profile, layout: Layout) -> Profile:
    """The mapping into a new table, for later files, whose columns may come in another order."""
    headers = layout.headers
    fed = {column.index: column.name for column in new.columns}
    maps = tuple(
        (header if find_headers(header, headers) == [at] else at, fed.get(at)) for at, header in enumerate(headers)
    )
    return replace(profile, maps=maps)


def shell_line(words: Iterable[str], windows: bool = os.name == "nt") -> str:
    """A command of ours, quoted for a POSIX shell or, on Windows, for PowerShell."""
    return " ".join(map(_for_powershell if windows else shlex.quote, ["gui-importer", *words]))


def _for_powershell(word: str) -> str:
    # A bare 007 or 1kb could be taken for a number, and curly quotes count as straight ones.
    if re.fullmatch(r"--[a-z-]+|[^\W\d][\w./\\:=-]*|[1-9][0-9]{0,8}", word):
        return word
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"


def _without_design(request: Request, new: NewTable, files: Sequence[Path], sheets: Sequence[str]) -> Request:
    first, *others = requests_for(replace(request, table=new.name), files or [request.file], sheets)
    if existing_name(new.name, unlocked(request.address)):
        layout = open_file(first.file, first.file_password).head(first.profile.reading).layout
        return replace(request, table=new.name, profile=profile_by_headers(new, request.profile, layout), create=False)
    if new != propose_table(first, others=others):
        raise Refused(tr("A command cannot carry your changes to the new table. Import once, then copy the command."))
    return replace(request, table=new.name, create=True)


def _options_can_say(profile: Profile) -> bool:
    headers = [header for header, _ in profile.maps]
    columns = [*profile.columns, *(column for _, column in profile.maps if column)]
    return (
        all(isinstance(name, str) and name and name == name.strip() for name in (*headers, *columns))
        and not any("=" in name for name in columns)
        and all(
            replace(own, rules=(), lookup=None, constant=None, name_of=None) == ColumnOptions()
            for own in profile.columns.values()
        )
    )


def _saved(profile: Profile) -> Path:
    """Named after its content, so that a later command never changes what an earlier one does."""
    digest = hashlib.sha256(profile_to_toml(profile).encode()).hexdigest()[:12]
    path = home() / "commands" / f"{digest}.toml"
    with suppress(OSError):  # saving says why
        make_home(path.parent.name)
    return save_profile(path, profile).path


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
    reading, columns = profile.reading, profile.columns.items()
    return _flags(
        {
            "--header-row": reading.header_row,
            "--encoding": reading.encoding,
            "--delimiter": "tab" if reading.delimiter == "\t" else reading.delimiter,
            "--escape": reading.escape,
            "--exact": reading.exact,
            "--skip-hidden": reading.skip_hidden,
            "--map": [f"{header}={column or ''}" for header, column in profile.maps],
            "--rule": [f"{name}={rule}" for name, own in columns for rule in own.rules],
            "--lookup": [f"{name}={own.lookup}" for name, own in columns if own.lookup],
            "--constant": [f"{name}={own.constant}" for name, own in columns if own.constant is not None],
            "--name-of": [f"{name}={own.name_of}" for name, own in columns if own.name_of],
            "--null": profile.nulls,
            "--date-order": profile.date_order,
            "--decimal": profile.decimal,
            "--tz": profile.tz,
            "--mode": profile.mode if profile.states("mode") else None,
            "--key": profile.key,
            "--blank": profile.blank if profile.states("blank") else None,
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
