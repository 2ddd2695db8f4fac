"""The names by which a table's records can be looked up."""

from gui_importer.targets.records import Records
from gui_importer.targets.shape import Column
from gui_importer.targets.wire import Wire


def distinct_values(records: Records, column: Column, limit: int) -> list[Wire]:
    """The first values, in order, that only one record has."""
    name = f"t.{records.quote(column.name)}"
    rows = records.database.execute(
        f"SELECT {records._read(column)} FROM {records.name} t WHERE {name} IS NOT NULL"
        f" GROUP BY {name} HAVING count(*) = 1 ORDER BY {name} LIMIT {limit:d}"
    )
    return [wire for (wire,) in rows]
