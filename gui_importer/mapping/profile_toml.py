"""A profile as a TOML file that a person can read and edit."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Annotated, Any, TypeVar

import msgspec

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.mapping.casts.date_formats import DateFormat
from gui_importer.mapping.profile import (
    Blank,
    ColumnOptions,
    DateOrder,
    DecimalMark,
    Lookup,
    Mode,
    NameOf,
    Profile,
    Rule,
)
from gui_importer.sources import ReadOptions

PROFILE_VERSION = 1

Form = TypeVar("Form")


@dataclass(frozen=True)
class ProfileFile:
    """`headers` and `table` say what it was made for. They bind no import."""

    profile: Profile
    headers: tuple[str, ...] = ()
    table: str | None = None


class _Column(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    rules: tuple[Rule, ...] = ()
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    date_format: str | None = None
    nulls: tuple[str, ...] = ()
    constant: str | None = None
    name_of: NameOf | None = None
    lookup: str | None = None
    values: dict[str, str] = {}


class _File(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    version: int | None = None
    table: str | None = None
    mode: Mode | None = None
    key: tuple[str, ...] = ()
    blank: Blank | None = None
    nulls: tuple[str, ...] = ()
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    tz: str | None = None
    headers: tuple[str, ...] = ()
    reading: dict[str, Any] = {}
    map: dict[str, Any] = {}
    map_by_position: dict[str, Any] = {}
    columns: dict[str, Any] = {}


def profile_to_toml(profile: Profile, headers: Sequence[str] = (), table: str | None = None) -> str:
    import tomli_w

    unset = asdict(ReadOptions())
    written = _File(
        PROFILE_VERSION,
        table,
        profile.mode if profile.states("mode") else None,
        profile.key,
        profile.blank if profile.states("blank") else None,
        *(profile.nulls, profile.date_order, profile.decimal, profile.tz),
        headers=tuple(headers),
        reading={name: value for name, value in asdict(profile.reading).items() if value != unset[name]},
        map={header: column or "" for header, column in profile.maps if isinstance(header, str)},
        map_by_position={str(at + 1): column or "" for at, column in profile.maps if isinstance(at, int)},
        columns={name: _written(own) for name, own in profile.columns.items() if own != ColumnOptions()},
    )
    plain = msgspec.to_builtins(written)
    return tomli_w.dumps({key: value for key, value in plain.items() if value != ()})


def _written(options: ColumnOptions) -> dict[str, Any]:
    lookup = options.lookup and str(options.lookup)
    saved = {name: getattr(options, name) for name in _Column.__struct_fields__}
    column = _Column(**{**saved, "lookup": lookup, "values": dict(options.values)})
    return {key: value for key, value in msgspec.to_builtins(column).items() if value != ()}


def profile_from_toml(text: str) -> ProfileFile:
    """Raises `Refused`, naming the key of any mistake."""
    try:
        plain = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise Refused(tr("The profile is not valid TOML: {error}.").format(error=error)) from None
    if _read(plain.get("version", PROFILE_VERSION), int, "version") > PROFILE_VERSION:
        raise Refused(tr("The profile was saved by a later version of the program. Update it to go on."))
    file = _read(plain, _File, "")
    maps: list[tuple[str | int, str | None]] = [
        (header, _read(column, str, f"map.{header}") or None) for header, column in file.map.items()
    ]
    for at, column in file.map_by_position.items():
        if not re.fullmatch("[1-9][0-9]{0,5}", at):
            raise _mistake(f"map_by_position.{at}", tr("a position is a number from 1"))
        maps.append((int(at) - 1, _read(column, str, f"map_by_position.{at}") or None))
    defaults = {"mode": file.mode is Mode.INSERT, "blank": file.blank is Blank.KEEP}
    profile = Profile(
        _reading(file.reading),
        tuple(maps),
        {name: _options(own, f"columns.{name}") for name, own in file.columns.items()},
        *(file.nulls, file.date_order, file.decimal, file.tz),
        mode=file.mode or Mode.INSERT,
        key=file.key,
        blank=file.blank or Blank.KEEP,
        stated=frozenset(name for name, stated in defaults.items() if stated),
        remembered=frozenset({"date_order", "decimal"}),
    )
    return ProfileFile(profile, file.headers, file.table)


def _reading(plain: dict[str, Any]) -> ReadOptions:
    for name in plain.keys() - {field.name for field in fields(ReadOptions)}:
        raise _mistake(f"reading.{name}", tr("there is no such key"))
    row_number: Any = Annotated[int, msgspec.Meta(ge=0)]
    _read(plain.get("header_row", 0), row_number, "reading.header_row")
    return _read(plain, ReadOptions, "reading")


def _options(plain: object, key: str) -> ColumnOptions:
    column = _read(plain, _Column, key)
    if column.constant is not None and column.name_of:
        raise _mistake(f"{key}.name_of", tr("the column has a constant already"))
    lookup = None if column.lookup is None else Lookup.parse(column.lookup)
    if column.lookup is not None and lookup is None:
        raise _mistake(f"{key}.lookup", tr("write it as TABLE.COLUMN"))
    if column.date_format is not None:
        try:
            DateFormat(column.date_format)
        except Refused as refused:
            raise _mistake(f"{key}.date_format", str(refused).rstrip(".。")) from None
    own = {**msgspec.structs.asdict(column), "lookup": lookup, "values": tuple(column.values.items())}
    return ColumnOptions(**own)


def _read(plain: object, form: type[Form], key: str) -> Form:
    try:
        return msgspec.convert(plain, form)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$")
        key += place.rstrip("`").removesuffix("[...]")
        if unknown := re.fullmatch("Object contains unknown field `(.*)`", problem, re.DOTALL):
            key, problem = f"{key}.{unknown[1]}", tr("there is no such key")
        elif wrong := re.fullmatch("Invalid enum value (.*)", problem, re.DOTALL):
            problem = tr("{value} is not one of its choices").format(value=wrong[1])
        elif problem.startswith("Expected `str"):
            problem = tr("it needs text in quotation marks")
        elif problem.startswith("Expected `array"):
            problem = tr('it needs a list, such as ["a", "b"]')
        raise _mistake(key.lstrip("."), problem) from None


def _mistake(key: str, problem: str) -> Refused:
    return Refused(tr("The profile has a mistake at {key}: {problem}.").format(key=key, problem=problem))
