"""How an option is declared, and how a value from outside is checked against its field's type."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from types import UnionType
from typing import Any, TypeAlias, get_args, get_origin

from gui_importer.errors import Refused
from gui_importer.language import tr

Pairs: TypeAlias = tuple[tuple[str, str], ...]  # written as a table in TOML


@dataclass(frozen=True)
class Option:
    """Makes a field an option of the command line, of a job and of the library. A profile keeps any field.

        tz: Annotated[str | None, Option("ZONE", tr("The time zone of the file's times."))] = None

    The field's type does the rest: a bool is a switch, an enum a choice, and a tuple is repeatable.
    """

    metavar: str | None
    help: str
    name: str = ""  # with underscores, where it is not the field's
    adds: bool = False  # what is given joins a profile's values, where it would otherwise replace them
    least: int | None = None
    above: int | None = None
    spellings: Mapping[str, str] = field(default_factory=dict)  # words for values that are hard to type
    files_only: bool = False  # it means nothing for a staging table


class BadValue(Refused):
    """A value does not suit its field. As text it is a clause; `place` says where in a list or table it is."""

    def __init__(self, problem: str, place: str = "") -> None:
        super().__init__(problem)
        self.place = place


def value_type(annotation: Any) -> Any:
    """The type of one value: `int` for `int | None` and for `tuple[int, ...]`."""
    return get_args(annotation)[0] if get_origin(annotation) in (UnionType, tuple) else annotation


def read_value(plain: object, annotation: Any, option: Option | None = None) -> Any:
    """`plain`, as TOML, the command line or a caller gives it, in the field's own type. Raises `BadValue`.

    A class with a `parse` method is written as text.
    """
    kind = value_type(annotation)
    if annotation == Pairs:
        return tuple(_convert(plain, dict[str, str]).items())
    if hasattr(kind, "parse"):
        return kind.parse(_convert(plain, str))
    value = _convert(plain, annotation if get_origin(annotation) is tuple else kind)
    if option and option.least is not None and value < option.least:
        raise BadValue(tr("it must be {least} or more").format(least=option.least))
    if option and option.above is not None and not value > option.above:
        raise BadValue(tr("it must be more than {least}").format(least=option.above))
    return option.spellings.get(value, value) if option and option.spellings else value


def _convert(plain: object, annotation: Any) -> Any:
    import msgspec

    try:
        return msgspec.convert(plain, annotation)
    except msgspec.ValidationError as error:
        # msgspec words its errors in English only, and gives them no fields.
        problem, _, place = str(error).partition(" - at `$")
        kind = value_type(annotation)
        if (wrong := re.fullmatch("Invalid enum value (.*)", problem, re.DOTALL)) and issubclass(kind, Enum):
            problem = tr("{value} is not one of {choices}").format(value=wrong[1], choices=", ".join(kind))
        elif expected := re.match(r"Expected `(\w+)", problem):
            problem = {
                "str": tr("it needs text in quotation marks"),
                "array": tr('it needs a list, such as ["a", "b"]'),
                "int": tr("it needs a whole number"),
                "float": tr("it needs a number"),
                "bool": tr("it needs true or false"),
            }.get(expected[1], problem)
        raise BadValue(problem, place.rstrip("`").removesuffix("[...]")) from None
