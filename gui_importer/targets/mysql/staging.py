"""Staging tables in MySQL and MariaDB."""

from collections.abc import Iterator, Sequence
from typing import Any

from gui_importer.targets.database import Database
from gui_importer.targets.records import Names
from gui_importer.targets.schema import Kind
from gui_importer.targets.staging import Staging, in_lists, is_range

_PLAIN = (Kind.INTEGER, Kind.DECIMAL, Kind.BOOLEAN, Kind.TEXT, Kind.ENUM, Kind.DATE, Kind.TIME, Kind.DATETIME)


class MysqlStaging(Staging):
    """A staging table in InnoDB, whose locks on gaps and neighbouring rows must be kept from other workers."""

    _key_hint = " FORCE INDEX (PRIMARY)"
    _count_changed = "SELECT ROW_COUNT()"

    def share(self) -> None:
        # Else looking for an absent key locks the gap that another worker inserts into.
        self._database.execute("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED")

    def _select(self, wanted: Sequence[str], rest: str, columns: Names) -> list[tuple[Any, ...]]:
        plain = all(self._records.columns[name].kind in _PLAIN for name in columns)
        found = _in_one_text(self._database, wanted, rest) if plain else None
        return super()._select(wanted, rest, columns) if found is None else found

    def _to_lock(self, ids: Sequence[int]) -> Iterator[tuple[Sequence[int], str]]:
        for part in in_lists(ids):
            if len(part) > 2 and is_range(part):  # InnoDB also locks the row after a range, so that must be ours too
                yield part[:-1], self._among(part[:-1])
                part = part[-1:]
            yield part, self._listed(part)

    def _wire_sql(self, name: str) -> str:
        if name not in self._shape.instants:
            return super()._wire_sql(name)
        seconds = f"UNIX_TIMESTAMP(t.{self._records.quote(name)})"
        return f"CONCAT(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL NULLIF({seconds}, 0) SECOND, '+00:00')"


def _in_one_text(database: Database, wanted: Sequence[str], rest: str) -> list[tuple[Any, ...]] | None:
    """PyMySQL is slow by the row. None if the answer was cut short, or a value looks like one of the two marks."""
    names = [f"c{place}" for place in range(len(wanted))]
    inner = ", ".join(f"{sql} AS {name}" for sql, name in zip(wanted, names, strict=True))
    fields = ", ".join(f"IFNULL(CONVERT({name} USING utf8mb4), '\x01'), '\\0'" for name in names)
    nulls = " + ".join(f"count(*) - count({name})" for name in names)
    [(count, blanks, text)] = database.execute(
        f"SELECT count(*), {nulls}, GROUP_CONCAT({fields} SEPARATOR '') FROM (SELECT {inner} FROM {rest}) q"
    )
    *values, end = (text or "").split("\0")
    if end or len(values) != int(count) * len(names) or values.count("\x01") != int(blanks):
        return None
    if int(blanks):
        values = [None if value == "\x01" else value for value in values]
    return list(zip(*[iter(values)] * len(names), strict=True))
