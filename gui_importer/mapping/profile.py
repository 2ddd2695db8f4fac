"""What the user chose about a mapping and its options."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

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


class NameOf(StrEnum):
    FILE = "file"
    SHEET = "sheet"


@dataclass(frozen=True)
class Lookup:
    """The cells hold values of `column` in another table, and stand for the records that have them."""

    table: str  # NAME or SCHEMA.NAME
    column: str

    def __str__(self) -> str:
        return f"{self.table}.{self.column}"

    @classmethod
    def parse(cls, text: str) -> "Lookup | None":
        """From TABLE.COLUMN. None if it is not of that form."""
        table, _, column = (part.strip() for part in text.rpartition("."))
        return cls(table, column) if table and column else None


@dataclass(frozen=True)
class ColumnOptions:
    """Choices for one column, which win over the profile's own."""

    rules: tuple[Rule, ...] = ()
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    date_format: str | None = None  # such as DD.MM.YY
    nulls: tuple[str, ...] = ()  # besides the profile's
    values: tuple[tuple[str, str], ...] = ()  # what the sheet says, and what is meant; others stay as they are
    lookup: Lookup | None = None
    # With either of these, every row has the same value and no header feeds the column.
    constant: str | None = None
    name_of: NameOf | None = None
    answered: bool = field(default=False, compare=False)  # its order or mark was chosen for this very file

    @property
    def is_constant(self) -> bool:
        return self.constant is not None or self.name_of is not None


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
    stated: frozenset[str] = frozenset()  # "mode" and "blank", where the user chose them, be it their defaults
    # "date_order" and "decimal", where they were saved for an earlier file and so may not fit this one.
    remembered: frozenset[str] = field(default=frozenset(), compare=False)

    def states(self, name: Literal["mode", "blank"]) -> bool:
        """Whether that option is the user's choice, and so wins over a report's."""
        return name in self.stated or getattr(self, name) is not getattr(Profile, name)
