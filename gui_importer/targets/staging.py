"""Reading a staging table by its ids, and setting its flags.

A row's stamp changes whenever the row does. A flag is set only where the stamp is still the one that was read, so
rows need not be locked, and their writers are not held up, while we work.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from gui_importer.stepping import Blame
from gui_importer.targets.database import Database
from gui_importer.targets.faults import Fault
from gui_importer.targets.records import Names
from gui_importer.targets.shape import Kind, Table
from gui_importer.targets.wire import Wire

# MariaDB turns a longer list into a join, which may scan and lock the whole table.
LIST_LENGTH = 999


class Flag(IntEnum):
    WAITING = 0
    DONE = 1
    FAILED = 2


@dataclass(frozen=True)
class StagingShape:
    table: Table
    id: str
    flag: str
    instants: Names = ()  # MySQL's TIMESTAMP columns that are read with an offset, not on the server's clock


def literal(family: str, wire: Wire) -> str:
    if wire is None:
        return "NULL"
    if isinstance(wire, bytes):
        return f"X'{wire.hex()}'"
    if not isinstance(wire, str):
        return repr(wire)
    text = wire.replace("'", "''")
    if family == "sqlite":
        return f"'{text}'" if "\0" not in text else f"CAST(X'{wire.encode().hex()}' AS TEXT)"
    return ("E'" if family == "postgresql" else "'") + text.replace("\\", "\\\\") + "'"


def in_lists(items: Sequence[Any]) -> Iterator[Sequence[Any]]:
    return (items[start : start + LIST_LENGTH] for start in range(0, len(items), LIST_LENGTH))


class Staging:
    def __init__(self, database: Database, shape: StagingShape) -> None:
        self._database, self._shape = database, shape
        self._family = database.address.family
        self._records = records = database.records(shape.table)
        self._id, self._flag = (f"t.{records.quote(name)}" for name in (shape.id, shape.flag))
        self._table = f"{records.name} AS t"
        self._by_id = self._table + (" FORCE INDEX (PRIMARY)" if self._family == "mysql" else "")
        self._stamp = self._stamp_sql()

    def share(self) -> None:
        """Let this connection write beside others. Asked outside a transaction."""
        if self._family == "mysql":  # else looking for an absent key locks the gap that another worker inserts into
            self._database.execute("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED")

    def waiting(self) -> tuple[int, int, int]:
        """How many rows wait, and the lowest and highest of their ids."""
        sql = f"SELECT count(*), min({self._id}), max({self._id}) FROM {self._table} WHERE {self._is(Flag.WAITING)}"
        count, first, last = self._database.execute(sql)[0]
        return int(count), int(first or 0), int(last or 0)

    def last_done(self, after: int) -> int:
        """The highest id of a row that is done, and `after` at least."""
        where = f"{self._is(Flag.DONE)} AND {self._id} > {after}"
        return int(self._database.execute(f"SELECT max({self._id}) FROM {self._table} WHERE {where}")[0][0] or after)

    def page(self, after: int, last: int, limit: int, columns: Names) -> list[tuple[Any, ...]]:
        """The next waiting rows: id, stamp and `columns`. Needs a transaction that only reads."""
        if self._family == "postgresql":  # with stale statistics it would sort all that is left, for every page
            self._database.execute("SET LOCAL enable_sort = off")
        return self._database.execute(
            f"SELECT {self._list(self._stamp, columns)} FROM {self._by_id} WHERE {self._is(Flag.WAITING)}"
            f" AND {self._id} > {after} AND {self._id} <= {last} ORDER BY {self._id} LIMIT {limit}"
        )

    def stamped(self, ids: Sequence[int], flag: Flag, columns: Names = ()) -> list[tuple[Any, ...]]:
        """Those of these rows that have `flag`: id, stamp and `columns`. Here and below, `ids` ascend."""
        return self._select(self._list(self._stamp, columns), ids, f" AND {self._is(flag)}")

    def read(self, ids: Sequence[int], flag: Flag, columns: Names) -> list[tuple[Any, ...]]:
        """The same with no stamp."""
        return self._select(self._list(None, columns), ids, f" AND {self._is(flag)}")

    def has_flag(self, row_id: int, flag: Flag) -> bool:
        """Waits for a transaction that is changing the row."""
        where = f"{self._id} = {row_id}{'' if self._family == 'sqlite' else ' FOR UPDATE'}"
        found = self._database.execute(
            f"SELECT CASE WHEN {self._is(flag)} THEN 1 ELSE 0 END FROM {self._by_id} WHERE {where}"
        )
        return bool(found and int(found[0][0]))

    def free_stamps(self, ids: Sequence[int]) -> dict[int, str]:
        """The stamps of those rows that no other transaction holds."""
        wanted = self._list(self._stamp, ())
        try:
            found = self._select(wanted, ids, "", "" if self._family == "sqlite" else " FOR UPDATE SKIP LOCKED")
        except Fault as fault:
            if self._family != "mysql" or fault.blame is not Blame.FATAL:
                raise
            found = self._select(wanted, ids, "")  # MariaDB before 10.6
        return {int(row_id): stamp for row_id, stamp in found}

    def done_after(self, after: int, columns: Names, among: Mapping[str, Sequence[Wire]]) -> Iterator[list[Any]]:
        """In pages, the later rows that are done: id and `columns`. `among` narrows some columns to these values."""
        narrowed = "".join(
            f" AND t.{self._records.quote(name)} IN ({','.join(literal(self._family, wire) for wire in wires)})"
            for name, wires in among.items()
        )
        while found := self._database.execute(
            f"SELECT {self._list(None, columns)} FROM {self._table if among else self._by_id}"
            f" WHERE {self._is(Flag.DONE)} AND {self._id} > {after}{narrowed} ORDER BY {self._id} LIMIT 20000"
        ):
            yield found
            after = int(found[-1][0])

    def mark(self, ids: Sequence[int], stamps: Mapping[int, str], flag: Flag) -> bool:
        """Set the flag. False if some row no longer has its stamp: the transaction must then be rolled back."""
        for part in in_lists(ids):
            known = "','".join([stamps[row_id] for row_id in part])
            where = f"{self._among(part, locking=True)} AND {self._stamp} IN ('{known}')"
            if self._update({self._shape.flag: self._spelt(flag)}, where) != len(part):
                return False
        return True

    def send_again(self, row_id: int, values: Mapping[str, Wire]) -> bool:
        """Give a failed row these values, and let it wait like a new one."""
        spelt = {name: literal(self._family, wire) for name, wire in values.items()}
        spelt[self._shape.flag] = self._spelt(Flag.WAITING)
        return self._update(spelt, f"{self._id} = {row_id} AND {self._is(Flag.FAILED)}") == 1

    def _update(self, values: Mapping[str, str], where: str) -> int:
        assignments = ", ".join(f"{self._records.quote(name)} = {value}" for name, value in values.items())
        sql = f"UPDATE {self._by_id} SET {assignments} WHERE {where}"
        if self._family == "postgresql":
            return int(self._database.execute(f"WITH u AS ({sql} RETURNING 1) SELECT count(*) FROM u")[0][0])
        self._database.execute(sql)
        return int(
            self._database.execute("SELECT ROW_COUNT()" if self._family == "mysql" else "SELECT changes()")[0][0]
        )

    def _select(self, wanted: str, ids: Sequence[int], condition: str, lock: str = "") -> list[tuple[Any, ...]]:
        return [
            row
            for part in in_lists(ids)
            for row in self._database.execute(
                f"SELECT {wanted} FROM {self._by_id} WHERE {self._among(part, bool(lock))}{condition}"
                f" ORDER BY {self._id}{lock}"
            )
        ]

    def _among(self, ids: Sequence[int], locking: bool) -> str:
        between = f"{self._id} BETWEEN {ids[0]} AND {ids[-1]}"
        # InnoDB also locks the row that ends a range, which is not ours.
        if ids[-1] - ids[0] == len(ids) - 1 and not (locking and self._family == "mysql"):
            return between
        return f"{self._id} IN ({','.join(map(str, ids))})"

    def _is(self, flag: Flag) -> str:
        return f"{self._flag} = {self._spelt(flag)}"

    def _spelt(self, flag: Flag) -> str:
        as_text = self._shape.table.column(self._shape.flag).kind in (Kind.TEXT, Kind.ENUM)
        return f"'{flag.value}'" if as_text else str(flag.value)

    def _list(self, stamp: str | None, columns: Names) -> str:
        return ", ".join([self._id, *([stamp] if stamp else []), *map(self._wire_sql, columns)])

    def _wire_sql(self, name: str) -> str:
        if name in self._shape.instants:
            seconds = f"UNIX_TIMESTAMP(t.{self._records.quote(name)})"
            return f"CONCAT(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL NULLIF({seconds}, 0) SECOND, '+00:00')"
        return self._records._read(self._records.columns[name])

    def _stamp_sql(self) -> str:
        if self._family == "postgresql":
            return f"({self._id}::text || ':' || t.xmin::text)"
        fingerprint = self._records._fingerprint()
        return f"hex({fingerprint})" if self._family == "sqlite" else fingerprint
