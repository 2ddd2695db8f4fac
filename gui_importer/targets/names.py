"""The names by which a table's records can be looked up."""

from collections.abc import Sequence

from gui_importer.targets.dialect import listed
from gui_importer.targets.records import Records
from gui_importer.targets.schema import Column
from gui_importer.targets.wire import Wire, Wires


def named(records: Records, column: Column, names: Sequence[Wire], key: Column) -> list[Wires]:
    """The name and the key of each record that has one of `names`.

    Names often have no index. A list then costs one scan, where the join of `Records.find` may cost one for each name.
    """
    wanted = f"{records.read_sql(column)}, {records.read_sql(key)}"
    head = f"SELECT {wanted} FROM {records.name} t WHERE t.{records.quote(column.name)} IN"
    lists = listed(records.literals(column, names))
    return [found for each in lists for found in records.database.execute(f"{head} ({each})")]


def distinct_values(records: Records, column: Column, limit: int) -> list[Wire]:
    """The first values, in order, that only one record has."""
    name = f"t.{records.quote(column.name)}"
    rows = records.database.execute(
        f"SELECT {records.read_sql(column)} FROM {records.name} t WHERE {name} IS NOT NULL"
        f" GROUP BY {name} HAVING count(*) = 1 ORDER BY {name} LIMIT {limit:d}"
    )
    return [wire for (wire,) in rows]
