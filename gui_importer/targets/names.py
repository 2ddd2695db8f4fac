"""The names by which a table's records can be looked up."""

from collections.abc import Iterator, Sequence

from gui_importer.targets.records import Records
from gui_importer.targets.schema import Column
from gui_importer.targets.wire import Wire, Wires

_STATEMENT_CHARACTERS = 250_000


def named(records: Records, column: Column, names: Sequence[Wire], key: Column) -> list[Wires]:
    """The name and the key of each record that has one of `names`.

    Names often have no index. A list then costs one scan, where the join of `Records.find` may cost one for each name.
    """
    wanted = f"{records.read_sql(column)}, {records.read_sql(key)}"
    head = f"SELECT {wanted} FROM {records.name} t WHERE t.{records.quote(column.name)} IN"
    lists = (",".join(records.literals(column, part)) for part in _parts(names))
    return [found for each in lists for found in records.database.execute(f"{head} ({each})")]


def _parts(names: Sequence[Wire]) -> Iterator[Sequence[Wire]]:
    start = size = 0
    for end, name in enumerate(names, 1):
        size += len(str(name)) + 10
        if size > _STATEMENT_CHARACTERS or end == len(names):
            yield names[start:end]
            start, size = end, 0


def distinct_values(records: Records, column: Column, limit: int) -> list[Wire]:
    """The first values, in order, that only one record has."""
    name = f"t.{records.quote(column.name)}"
    rows = records.database.execute(
        f"SELECT {records.read_sql(column)} FROM {records.name} t WHERE {name} IS NOT NULL"
        f" GROUP BY {name} HAVING count(*) = 1 ORDER BY {name} LIMIT {limit:d}"
    )
    return [wire for (wire,) in rows]
