"""What a roll-up counts, and whether a table allows it."""

from dataclasses import dataclass
from difflib import get_close_matches
from zoneinfo import ZoneInfo

from gui_importer.errors import Refused, Remedy
from gui_importer.language import tr
from gui_importer.mapping import zone_names, zone_spelling
from gui_importer.targets import Column, Kind, Table, TableName
from gui_importer.targets.rollup_sql import PREFIX, RollupSql

_LONGEST_NAME = 100
# Their equality is exact in every database.
_COUNTABLE = {
    *(Kind.INTEGER, Kind.DECIMAL, Kind.TEXT, Kind.UUID, Kind.ENUM),
    *(Kind.BINARY, Kind.ANY, Kind.BOOLEAN, Kind.YEAR, Kind.DATE),
}


@dataclass(frozen=True)
class Definition:
    """What a roll-up counts: the different values of one column, by time and perhaps by group."""

    table: TableName | str
    time: str
    distinct: str
    group: str | None = None
    source_tz: str | None = None  # the zone of times that carry none

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.time, self.distinct, self.group) if name]


@dataclass(frozen=True)
class Choices:
    """The columns of a table that a roll-up can use."""

    times: tuple[str, ...]
    zoneless: tuple[str, ...]  # among `times`
    values: tuple[str, ...]  # as ids or groups


def choices_in(sql: RollupSql, table: Table) -> Choices:
    times = sorted(filter(sql.holds_times, table.columns), key=lambda column: column.kind is not Kind.DATETIME)
    unique = {key.columns[0] for key in table.keys if len(key.columns) == 1}  # counting these tells least
    values = sorted((column.name for column in table.columns if column.kind in _COUNTABLE), key=unique.__contains__)
    return Choices(
        tuple(column.name for column in times),
        tuple(column.name for column in times if sql.needs_zone(column)),
        tuple(values),
    )


def zone_named(name: str) -> ZoneInfo:
    """In any letter case. Raises `Refused`, suggesting a name."""
    if spelt := zone_spelling(name):
        return ZoneInfo(spelt)
    cities = {each.rpartition("/")[2].casefold(): each for each in zone_names()}
    near = get_close_matches(name.casefold().rpartition("/")[2], cities, 1, 0.8)
    example = cities[near[0]] if near and name.replace("/", "").replace("_", "").isalpha() else "Asia/Shanghai"
    raise Refused(tr("There is no time zone {zone}; name one like {example}.").format(zone=name, example=example))


def check_name(name: str) -> None:
    if not name.strip() or not name.isprintable() or len(name) > _LONGEST_NAME:
        raise Refused(tr("A roll-up's name must be 1 to {most} printable characters.").format(most=_LONGEST_NAME))


def settled(sql: RollupSql, table: Table, wanted: Definition) -> Definition:
    """`wanted` with the table's own spellings. Raises `Refused`."""
    _check_table(sql, table)
    time = column_of(table, wanted.time)
    if not sql.holds_times(time):
        text = tr("The column {column} is of the type {type}, which holds no dates or times.")
        raise Refused(text.format(column=time.name, type=time.declared))
    zone = None if wanted.source_tz is None else zone_named(wanted.source_tz).key
    if zone is None and sql.needs_zone(time):
        raise no_source_zone(time.name)
    group = None if wanted.group is None else _countable(table, wanted.group)
    own_zone = time.zoned or time.kind is Kind.DATE
    return Definition(table.name, time.name, _countable(table, wanted.distinct), group, None if own_zone else zone)


def no_source_zone(column: str) -> Refused:
    text = tr("The times in {column} carry no zone.")
    return Refused(text.format(column=column), None, Remedy(tr("Say which one they are in with {how}."), "source_tz"))


def column_of(table: Table, name: str) -> Column:
    found = [column for column in table.columns if column.name == name] or [
        column for column in table.columns if column.name.casefold() == name.casefold()
    ]
    if len(found) != 1:
        names = ", ".join(column.name for column in table.columns)
        text = tr("The table {table} has no column {column}; it has {names}.")
        raise Refused(text.format(table=table.name, column=name, names=names))
    return found[0]


def _countable(table: Table, name: str) -> str:
    column = column_of(table, name)
    if column.kind not in _COUNTABLE:
        text = tr("The column {column} is of the type {type}; ids and groups must be whole numbers or text.")
        raise Refused(text.format(column=column.name, type=column.declared))
    return column.name


def _check_table(sql: RollupSql, table: Table) -> None:
    if table.view:
        text = tr("{table} is a view, whose changes cannot be followed; roll up the table beneath it.")
    elif table.name.name.startswith(PREFIX):
        text = tr("{table} is part of a roll-up itself.")
    elif table.name.schema and not sql.has_schemas:
        text = tr("{table} is in another database; connect to that one, since a roll-up is kept beside its table.")
    else:
        return
    raise Refused(text.format(table=table.name))
