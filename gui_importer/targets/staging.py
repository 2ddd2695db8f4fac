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
from gui_importer.stepping import Blame
from gui_importer.targets.database import Database
from gui_importer.targets.faults import Fault
from gui_importer.targets.records import Names
from gui_importer.targets.schema import Kind, Table
from gui_importer.targets.sqlite.database import SqliteDatabase
from gui_importer.targets.wire import Wire

# MariaDB turns a longer list into a join, which may scan and lock the whole table.
LIST_LENGTH = 999

_HIGHEST_ID = 2**63 - 1  # that the history and the table of retries can hold
_PLAIN = (Kind.INTEGER, Kind.DECIMAL, Kind.BOOLEAN, Kind.TEXT, Kind.ENUM, Kind.DATE, Kind.TIME, Kind.DATETIME)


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
        """How many rows wait, and the lowest and highest of their ids. Raises `Refused` for an unfit id."""
        # Only SQLite lets a primary key hold NULL or text.
        odd = f"sum(typeof({self._id}) <> 'integer')" if self._family == "sqlite" else "0"
        wanted = f"count(*), min({self._id}), max({self._id}), {odd}"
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
        if self._family == "postgresql":  # with stale statistics it would sort all that is left, for every page
            self._database.execute("SET LOCAL enable_sort = off")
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
        where = f"{self._id} = {row_id}{'' if self._family == 'sqlite' else ' FOR UPDATE'}"
        found = self._database.execute(
            f"SELECT CASE WHEN {self._is(flag)} THEN 1 ELSE 0 END FROM {self._by_id} WHERE {where}"
        )
        return bool(found and int(found[0][0]))

    def free_stamps(self, ids: Sequence[int]) -> dict[int, str]:
        """The stamps of those rows that no other transaction holds."""
        stamps: dict[int, str] = {}
        for part in in_lists(ids):
            sql = f"SELECT {self._id}, {self._stamp} FROM {self._by_id} WHERE {self._listed(part)}"
            try:
                found = self._database.execute(sql if self._family == "sqlite" else f"{sql} FOR UPDATE SKIP LOCKED")
            except Fault as fault:
                if self._family != "mysql" or fault.blame is not Blame.FATAL:
                    raise
                found = self._database.execute(sql)  # MariaDB before 10.6
            stamps |= {int(row_id): stamp for row_id, stamp in found}
        return stamps

    def done_after(self, after: int, columns: Names, among: Mapping[str, Sequence[Wire]]) -> Iterator[list[Any]]:
        """In pages, the later rows that are done: id and `columns`. `among` narrows some columns to these values."""
        narrowed = "".join(
            f" AND t.{self._records.quote(name)} IN ({','.join(literal(self._family, wire) for wire in wires)})"
            for name, wires in among.items()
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
        spelt = {name: literal(self._family, wire) for name, wire in values.items()}
        self._update(spelt, f"{self._id} = {row_id} AND {self._is(Flag.FAILED)}")

    def _update(self, values: Mapping[str, str], where: str) -> int:
        assignments = ", ".join(f"{self._records.quote(name)} = {value}" for name, value in values.items())
        sql = f"UPDATE {self._by_id} SET {assignments} WHERE {where}"
        if self._family == "postgresql":
            return int(self._database.execute(f"WITH u AS ({sql} RETURNING 1) SELECT count(*) FROM u")[0][0])
        self._database.execute(sql)
        return int(
            self._database.execute("SELECT ROW_COUNT()" if self._family == "mysql" else "SELECT changes()")[0][0]
        )

    def _flagged(self, ids: Sequence[int], flag: Flag, columns: Names, stamped: bool) -> list[tuple[Any, ...]]:
        rest = f"{self._by_id} WHERE {self._is(flag)} AND"
        return [row for part in in_lists(ids) for row in self._fetch(columns, f"{rest} {self._among(part)}", stamped)]

    def _fetch(self, columns: Names, rest: str, stamped: bool) -> list[tuple[Any, ...]]:
        """In the order of their ids."""
        wanted = [self._id, *[self._stamp] * stamped, *map(self._wire_sql, columns)]
        found = None
        if self._family == "mysql" and all(self._records.columns[name].kind in _PLAIN for name in columns):
            found = _in_one_text(self._database, wanted, rest)
        if found is None:
            sql = f"SELECT {', '.join(wanted)} FROM {rest}"
            database = self._database
            found = _with_any_text(database, sql) if isinstance(database, SqliteDatabase) else database.execute(sql)
        return sorted(found, key=lambda row: int(row[0]))

    def _to_lock(self, ids: Sequence[int]) -> Iterator[tuple[Sequence[int], str]]:
        """In parts, each with its condition. InnoDB also locks the row after a range, so that must be ours too."""
        for part in in_lists(ids):
            if self._family == "mysql" and len(part) > 2 and _is_range(part):
                yield part[:-1], self._among(part[:-1])
                yield part[-1:], self._listed(part[-1:])
            else:
                yield part, self._listed(part) if self._family == "mysql" else self._among(part)

    def _among(self, ids: Sequence[int]) -> str:
        return f"{self._id} BETWEEN {ids[0]} AND {ids[-1]}" if _is_range(ids) else self._listed(ids)

    def _listed(self, ids: Sequence[int]) -> str:
        return f"{self._id} IN ({','.join(map(str, ids))})"

    def _is(self, flag: Flag) -> str:
        return f"{self._flag} = {self._spelt(flag)}"

    def _spelt(self, flag: Flag) -> str:
        as_text = self._shape.table.column(self._shape.flag).kind in (Kind.TEXT, Kind.ENUM)
        return f"'{flag.value}'" if as_text else str(flag.value)

    def _wire_sql(self, name: str) -> str:
        if name in self._shape.instants:
            seconds = f"UNIX_TIMESTAMP(t.{self._records.quote(name)})"
            return f"CONCAT(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL NULLIF({seconds}, 0) SECOND, '+00:00')"
        return self._records.read_sql(self._records.columns[name])

    def _stamp_sql(self) -> str:
        if self._family == "postgresql":
            return f"({self._id}::text || ':' || t.xmin::text)"
        fingerprint = self._records.digest_sql(list(map(self._shape.table.column, self._shape.table.fingerprinted)))
        return f"hex({fingerprint})" if self._family == "sqlite" else f"IFNULL({fingerprint}, '')"


def _is_range(ids: Sequence[int]) -> bool:
    return ids[-1] - ids[0] == len(ids) - 1


def _with_any_text(database: SqliteDatabase, sql: str) -> list[tuple[Any, ...]]:
    """SQLite may hold text that is not UTF-8. That comes as bytes, so that its row fails and not the run."""
    try:
        return database.execute(sql)
    except Fault as fault:
        if "decode" not in fault.message:
            raise
    database.connection.text_factory = _text_or_bytes
    try:
        return database.execute(sql)
    finally:
        database.connection.text_factory = str


def _text_or_bytes(content: bytes) -> str | bytes:
    try:
        return content.decode()
    except UnicodeDecodeError:
        return content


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
