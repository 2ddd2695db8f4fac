"""What the user chose about a mapping and its options."""

from dataclasses import dataclass, field
from enum import StrEnum

from gui_importer.sources import ReadOptions


class Mode(StrEnum):
    INSERT = "insert"
    UPSERT = "upsert"
    UPDATE = "update"
    SKIP_EXISTING = "skip-existing"


class Blank(StrEnum):
    """What a blank cell does to a stored value on update."""

    KEEP = "keep"
    CLEAR = "clear"


class Rule(StrEnum):
    ROUND = "round"
    TRUNCATE = "truncate"
    EMPTY = "empty"


class DateOrder(StrEnum):
    DMY = "dmy"
    MDY = "mdy"


class DecimalMark(StrEnum):
    POINT = "point"
    COMMA = "comma"


@dataclass(frozen=True)
class ColumnOptions:
    """Choices for one column, which win over the profile's own."""

    rules: tuple[Rule, ...] = ()
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None


@dataclass(frozen=True)
class Profile:
    """`maps` adds to the automatic matches: a header's text, or its index, to a column, or to None for none."""

    reading: ReadOptions = field(default_factory=ReadOptions)
    maps: tuple[tuple[str | int, str | None], ...] = ()
    columns: dict[str, ColumnOptions] = field(default_factory=dict)
    nulls: tuple[str, ...] = ()
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    tz: str | None = None
    mode: Mode = Mode.INSERT
    key: tuple[str, ...] = ()
    blank: Blank = Blank.KEEP
