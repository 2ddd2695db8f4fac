"""A profile with everything settled. Resume and re-import follow it and decide nothing anew."""

from dataclasses import dataclass

from gui_importer.mapping.profile import Blank, DateOrder, DecimalMark, Mode, Rule
from gui_importer.sources import Layout

PLAN_VERSION = 1


@dataclass(frozen=True)
class Feed:
    """The cells at `index` feed `column`."""

    index: int
    column: str
    rules: tuple[Rule, ...] = ()
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None


@dataclass(frozen=True)
class Plan:
    layout: Layout
    feeds: tuple[Feed, ...]
    mode: Mode = Mode.INSERT
    key: tuple[str, ...] = ()  # empty in `insert`, and in `skip-existing` when whole rows are compared
    blank: Blank = Blank.KEEP
    nulls: tuple[str, ...] = ()
    tz: str | None = None
    version: int = PLAN_VERSION

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(feed.column for feed in self.feeds)
