"""Turns what was typed after an option into the value that it stands for."""

import glob
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain
from pathlib import Path

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.mapping import ColumnOptions, Lookup, NameOf, Profile, Rule


def files(typed: Iterable[Path]) -> list[Path]:
    """Windows shells leave *.xlsx to the program. Beside each open workbook, Excel keeps a lock file named ~$..."""
    found = [path for each in typed for path in _matching(each) or [each]]
    return [path for path in found if not path.name.startswith("~$")] or found


def _matching(path: Path) -> list[Path]:
    if "*" not in path.name and "?" not in path.name:
        return []
    return sorted(path.parent.glob(path.name.replace("[", glob.escape("["))))


def maps(typed: Iterable[str]) -> tuple[tuple[str, str | None], ...]:
    pairs = (_split(text, "--map", "HEADER=COLUMN") for text in typed)
    return tuple((header, column or None) for header, column in pairs)


def columns(
    rules: Iterable[str], lookups: Iterable[str], constants: Iterable[str], names: Iterable[str]
) -> dict[str, ColumnOptions]:
    chosen: dict[str, ColumnOptions] = {}
    for column, own in chain(map(_rule, rules), map(_lookup, lookups), map(_constant, constants), map(_name_of, names)):
        _add(chosen, column, own)
    return chosen


def _rule(text: str) -> tuple[str, ColumnOptions]:
    column, name = _split(text, "--rule", "COLUMN=RULE")
    if name.lower() not in tuple(Rule):
        raise Refused(tr("--rule {text}: the rule must be round, truncate or empty.").format(text=text))
    return column, ColumnOptions(rules=(Rule(name.lower()),))


def _lookup(text: str) -> tuple[str, ColumnOptions]:
    column, target = _split(text, "--lookup", "COLUMN=TABLE.COLUMN")
    if not (lookup := Lookup.parse(target)):
        raise _misspelt(text, "--lookup", "COLUMN=TABLE.COLUMN")
    return column, ColumnOptions(lookup=lookup)


def _constant(text: str) -> tuple[str, ColumnOptions]:
    column, sign, value = text.partition("=")
    if not (sign and column.strip()):
        raise _misspelt(text, "--constant", "COLUMN=TEXT")
    return column.strip(), ColumnOptions(constant=value)


def _name_of(text: str) -> tuple[str, ColumnOptions]:
    column, what = _split(text, "--name-of", "COLUMN=file|sheet")
    if what.lower() not in tuple(NameOf):
        raise _misspelt(text, "--name-of", "COLUMN=file|sheet")
    return column, ColumnOptions(name_of=NameOf(what.lower()))


def over(saved: Profile, typed: Profile) -> Profile:
    """`saved`, with the typed options added to it, and winning where the two differ."""
    mapped = {column.casefold() for _, column in typed.maps if column}
    fed = mapped | {name.casefold() for name, own in typed.columns.items() if own.is_constant}
    maps = tuple((header, None if column and column.casefold() in fed else column) for header, column in saved.maps)
    own = {
        name: replace(
            options,
            date_order=None if typed.date_order else options.date_order,
            decimal=None if typed.decimal else options.decimal,
            constant=None if name.casefold() in mapped else options.constant,
            name_of=None if name.casefold() in mapped else options.name_of,
        )
        for name, options in saved.columns.items()
    }
    for name, options in typed.columns.items():
        _add(own, name, options)
    reading = {name: value for name, value in vars(typed.reading).items() if value is not None and value is not False}
    return Profile(
        reading=replace(saved.reading, **reading),
        maps=maps + typed.maps,
        columns=own,
        nulls=tuple(dict.fromkeys(saved.nulls + typed.nulls)),
        date_order=typed.date_order or saved.date_order,
        decimal=typed.decimal or saved.decimal,
        tz=typed.tz or saved.tz,
        mode=typed.mode if typed.states("mode") else saved.mode,
        key=typed.key or saved.key,
        blank=typed.blank if typed.states("blank") else saved.blank,
        stated=saved.stated | typed.stated,
        remembered=frozenset(name for name in saved.remembered if not getattr(typed, name)),
    )


def _add(chosen: dict[str, ColumnOptions], column: str, more: ColumnOptions) -> None:
    name = next((name for name in chosen if name.casefold() == column.casefold()), column)
    own = chosen.get(name, ColumnOptions())
    if more.is_constant:
        own = replace(own, constant=more.constant, name_of=more.name_of)
    chosen[name] = replace(own, rules=tuple(dict.fromkeys(own.rules + more.rules)), lookup=more.lookup or own.lookup)


def profile_place(typed: str) -> Path | str:
    """A file, or a name to keep the profile under."""
    path = Path(typed)
    if path.suffix.lower() == ".toml":
        return path
    if path.suffix or path.name != typed or not typed.strip():
        raise Refused(tr("--save-profile takes a file that ends in .toml, or a plain name."))
    return typed


def rate(typed: float | None) -> float | None:
    if typed is not None and not typed > 0:
        raise Refused(tr("--max-rate must be more than 0."))
    return typed


def _split(text: str, option: str, form: str) -> tuple[str, str]:
    # At the last sign, as a header may well hold one: "Sex (1=M)=sex".
    left, _, right = (part.strip() for part in text.rpartition("="))
    if not left:
        raise _misspelt(text, option, form)
    return left, right


def _misspelt(text: str, option: str, form: str) -> Refused:
    return Refused(tr("{option} {text}: write it as {form}.").format(option=option, text=text, form=form))
