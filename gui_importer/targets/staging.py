"""Reading a staging table by its ids, and setting its flags.

A row's stamp changes whenever the row does. A flag is set only where the stamp is still the one that was read, so
rows need not be locked, and their writers are not held up, while we work.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.targets.database import Database
from gui_importer.targets.records import Names, records_of
from gui_importer.targets.schema import Kind, Table
from gui_importer.targets.wire import Wire

# MariaDB turns a longer list into a join, which may scan and lock the whole table.
LIST_LENGTH = 999

_HIGHEST_ID = 2**63 - 1  # that the history and the table of retries can hold


class Flag(IntEnum):
    """What a staged row's flag column says of it."""

    WAITING = 0
    DONE = 1
    FAILED = 2


@dataclass(frozen=True)
class StagingShape:
    """A staging table, with the names of its id and flag columns."""

    table: Table
    id: str
    flag: str
    instants: Names = ()  # zoned columns that must be read with an offset, not on the server's clock


def in_lists(items: Sequence[Any]) -> Iterator[Sequence[Any]]:
    return (items[start : start + LIST_LENGTH] for start in range(0, len(items), LIST_LENGTH))


class Staging:
    """One staging table, on one connection. Calling it makes the subclass of the database's dialect."""

    _key_hint = ""  # after the table's name, to make a statement go by its primary key
    _row_lock = " FOR UPDATE"
    _free_row_lock = " FOR UPDATE SKIP LOCKED"
    _count_odd_ids = "0"  # SQL for how many ids are no whole numbers, with {id} for the column
    _count_changed = ""  # a query for how many rows the last statement changed

    def __new__(cls, database: Database, shape: StagingShape) -> "Staging":
        staging: Staging = super().__new__(database.dialect.load("staging"))
        return staging

    def __init__(self, database: Database, shape: StagingShape) -> None:
        self._database, self._shape = database, shape
        self._records = records = records_of(database, shape.table)
        self._id, self._flag = (f"t.{records.quote(name)}" for name in (shape.id, shape.flag))
        self._table = f"{records.name} AS t"
        self._by_id = self._table + self._key_hint
        self._stamp = self._stamp_sql(records.digest_sql(list(map(shape.table.column, shape.table.fingerprinted))))

    def share(self) -> None:
        """Let this connection write beside others. Asked outside a transaction."""

    def waiting(self) -> tuple[int, int, int]:
        """How many rows wait, and the lowest and highest of their ids. Raises `Refused` for an unfit id."""
        wanted = f"count(*), min({self._id}), max({self._id}), {self._count_odd_ids.format(id=self._id)}"
        [(count, first, last, odd_ids)] = self._database.execute(
            f"SELECT {wanted} FROM {self._table} WHERE {self._is(Flag.WAITING)}"
        )
        if int(odd_ids or 0):
            text = tr(
                "A waiting row of {table} has no whole number in {column}."
                " SQLite numbers rows only where that column is declared INTEGER PRIMARY KEY."
            )
            raise Refused(text.format(table=self._shape.table.name, column=self._shape.id))
        if int(last or 0) > _HIGHEST_ID:
            text = tr("The ids of {table} must not be above {highest}.")
            raise Refused(text.format(table=self._shape.table.name, highest=_HIGHEST_ID))
        return int(count), int(first or 0), int(last or 0)

    def has_unflagged(self) -> bool:
        """Whether some row's flag is NULL. Not looked for where the column has a default: it may take a scan."""
        flag = self._shape.table.column(self._shape.flag)
        sql = f"SELECT 1 FROM {self._table} WHERE {self._flag} IS NULL LIMIT 1"
        return flag.nullable and not flag.has_default and bool(self._database.execute(sql))

    def last_done(self, after: int) -> int:
        """The highest id of a row that is done, and `after` at least."""
        where = f"{self._is(Flag.DONE)} AND {self._id} > {after}"
        return int(self._database.execute(f"SELECT max({self._id}) FROM {self._table} WHERE {where}")[0][0] or after)

    def page(self, after: int, last: int, limit: int, columns: Names) -> list[tuple[Any, ...]]:
        """The next waiting rows: id, stamp and `columns`. Needs a transaction that only reads."""
        where = f"{self._is(Flag.WAITING)} AND {self._id} > {after} AND {self._id} <= {last}"
        return self._fetch(columns, f"{self._by_id} WHERE {where} ORDER BY {self._id} LIMIT {limit}", stamped=True)

    def stamped(self, ids: Sequence[int], flag: Flag, columns: Names = ()) -> list[tuple[Any, ...]]:
        """Those of these rows that have `flag`: id, stamp and `columns`. Here and below, `ids` ascend."""
        return self._flagged(ids, flag, columns, stamped=True)

    def read(self, ids: Sequence[int], flag: Flag, columns: Names) -> list[tuple[Any, ...]]:
        """The same with no stamp."""
        return self._flagged(ids, flag, columns, stamped=False)

    def has_flag(self, row_id: int, flag: Flag) -> bool:
        """Waits for a transaction that is changing the row."""
        where = f"{self._id} = {row_id}{self._row_lock}"
        found = self._database.execute(
            f"SELECT CASE WHEN {self._is(flag)} THEN 1 ELSE 0 END FROM {self._by_id} WHERE {where}"
        )
        return bool(found and int(found[0][0]))

    def free_stamps(self, ids: Sequence[int]) -> dict[int, str]:
        """The stamps of those rows that no other transaction holds."""
        head = f"SELECT {self._id}, {self._stamp} FROM {self._by_id} WHERE"
        queries = (f"{head} {self._listed(part)}{self._free_row_lock}" for part in in_lists(ids))
        return {int(row_id): stamp for query in queries for row_id, stamp in self._database.execute(query)}

    def done_after(self, after: int, columns: Names, among: Mapping[str, Sequence[Wire]]) -> Iterator[list[Any]]:
        """In pages, the later rows that are done: id and `columns`. `among` narrows some columns to these values."""
        narrowed = "".join(
            f" AND t.{self._records.quote(name)} IN ({self._literals(name, wires)})" for name, wires in among.items()
        )
        rest = f"{self._table if among else self._by_id} WHERE {self._is(Flag.DONE)}{narrowed} AND {self._id} >"
        while found := self._fetch(columns, f"{rest} {after} ORDER BY {self._id} LIMIT 20000", stamped=False):
            yield found
            after = int(found[-1][0])

    def mark(self, ids: Sequence[int], stamps: Mapping[int, str], flag: Flag) -> bool:
        """Set the flag. False if some row no longer has its stamp: the transaction must then be rolled back."""
        for part, among in self._to_lock(ids):
            known = "','".join([stamps[row_id] for row_id in part])
            where = f"{among} AND {self._stamp} IN ('{known}')"
            if self._update({self._shape.flag: self._spelt(flag)}, where) != len(part):
                return False
        return True

    def mend(self, row_id: int, values: Mapping[str, Wire]) -> None:
        """Give a row these values, if it is still flagged as failed."""
        spelt = {name: self._literals(name, [wire]) for name, wire in values.items()}
        self._update(spelt, f"{self._id} = {row_id} AND {self._is(Flag.FAILED)}")

    def _flagged(self, ids: Sequence[int], flag: Flag, columns: Names, stamped: bool) -> list[tuple[Any, ...]]:
        rest = f"{self._by_id} WHERE {self._is(flag)} AND"
        return [row for part in in_lists(ids) for row in self._fetch(columns, f"{rest} {self._among(part)}", stamped)]

    def _fetch(self, columns: Names, rest: str, stamped: bool) -> list[tuple[Any, ...]]:
        """In the order of their ids."""
        wanted = [self._id, *[self._stamp] * stamped, *map(self._wire_sql, columns)]
        return sorted(self._select(wanted, rest, columns), key=lambda row: int(row[0]))

    def _select(self, wanted: Sequence[str], rest: str, columns: Names) -> list[tuple[Any, ...]]:
        return self._database.execute(f"SELECT {', '.join(wanted)} FROM {rest}")

    def _update(self, values: Mapping[str, str], where: str) -> int:
        assignments = ", ".join(f"{self._records.quote(name)} = {value}" for name, value in values.items())
        return self._changed_by(f"UPDATE {self._by_id} SET {assignments} WHERE {where}")

    def _changed_by(self, statement: str) -> int:
        self._database.execute(statement)
        return int(self._database.execute(self._count_changed)[0][0])

    def _to_lock(self, ids: Sequence[int]) -> Iterator[tuple[Sequence[int], str]]:
        """`ids` in parts, each with a condition that locks no other rows."""
        return ((part, self._among(part)) for part in in_lists(ids))

    def _literals(self, name: str, wires: Sequence[Wire]) -> str:
        return ",".join(self._records.literals(self._records.columns[name], wires))

    def _wire_sql(self, name: str) -> str:
        return self._records.read_sql(self._records.columns[name])

    def _stamp_sql(self, digest: str) -> str:
        """SQL for the stamp of the row `t`, as text."""
        return f"COALESCE({digest}, '')"

    def _among(self, ids: Sequence[int]) -> str:
        return f"{self._id} BETWEEN {ids[0]} AND {ids[-1]}" if is_range(ids) else self._listed(ids)

    def _listed(self, ids: Sequence[int]) -> str:
        return f"{self._id} IN ({','.join(map(str, ids))})"

    def _is(self, flag: Flag) -> str:
        return f"{self._flag} = {self._spelt(flag)}"

    def _spelt(self, flag: Flag) -> str:
        as_text = self._shape.table.column(self._shape.flag).kind in (Kind.TEXT, Kind.ENUM)
        return f"'{flag.value}'" if as_text else str(flag.value)


def is_range(ids: Sequence[int]) -> bool:
    return ids[-1] - ids[0] == len(ids) - 1
