"""A MySQL or MariaDB table's records. Wire values are text, or bytes for binary columns."""

import datetime as dt
import re
import socket
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from pymysql.constants import ER
from pymysql.cursors import SSCursor

from gui_importer.language import tr
from gui_importer.stepping import Blame
from gui_importer.targets.faults import Fault, dropped
from gui_importer.targets.fingerprints import DIGEST_BYTES
from gui_importer.targets.mysql import catalog
from gui_importer.targets.mysql.clock import ServerClock
from gui_importer.targets.quoting import MysqlQuoting
from gui_importer.targets.records import Lock, Names, Update
from gui_importer.targets.schema import Column, Kind, Reference, Table, Value
from gui_importer.targets.server_records import ServerRecords
from gui_importer.targets.wire import Wire, Wires, as_single

if TYPE_CHECKING:
    from gui_importer.targets.mysql.database import MysqlDatabase

_NUMBERS = (Kind.INTEGER, Kind.DECIMAL, Kind.BOOLEAN, Kind.YEAR, Kind.BIT)
_STATEMENT_CHARACTERS = 1_000_000
_LOCKS = {Lock.NONE: "", Lock.SHARE: " LOCK IN SHARE MODE", Lock.UPDATE: " FOR UPDATE"}
_UTC = "'+00:00'"
_UNION_ROWS = 1024  # longer unions cost the server more per row


class MysqlRecords(MysqlQuoting, ServerRecords):
    """A value that text cannot carry is restored from bytes: a text's own, or a TIMESTAMP's spelling in UTC."""

    database: "MysqlDatabase"
    _latest = _LOCKS[Lock.SHARE]

    def __init__(self, database: "MysqlDatabase", table: Table) -> None:
        super().__init__(database, table)
        release = tuple(map(int, re.findall(r"\d+", database.version)[:2]))
        self._numbers_rows = "MariaDB" in database.version and release >= (10, 7)
        self._has_returning = "MariaDB" in database.version and release >= (10, 5)
        self._clock = ServerClock(database)
        self._in_utc = False  # the session is, for one statement

    def encode(self, column: Column, values: list[Value]) -> list[Wire]:
        if column.zoned:
            values = [self._clock.local(v) if isinstance(v, dt.datetime) and v.tzinfo else v for v in values]
        elif column.single:
            values = [as_single(v) if isinstance(v, float) else v for v in values]  # or "=" would not find it
        elif column.declared in ("inet4", "inet6"):
            values = list(map(_shortest_address, values))
        return super().encode(column, values)

    def as_kept(self, column: Column, wire: Wire) -> Wire:
        literal = self._literal(column, wire)
        if column.declared == "json":
            kept = f"CAST({literal} AS JSON)"
        elif (charset := _charset(column)) not in catalog.UNICODE:
            kept = f"CONVERT({literal} USING {charset})"
        else:
            return wire
        stored: Wire = self._query(f"SELECT {kept}")[0][0]
        return stored

    def insert(self, columns: Names, rows: Sequence[Wires], defaults: Collection[int], returning: Names) -> list[Wires]:
        if any(None in map(itemgetter(place), rows) for place in defaults):
            # A default may be computed from other columns, and sees only those that are listed before it.
            in_table = list(self.columns)
            order = sorted(range(len(columns)), key=lambda i: (i in defaults, in_table.index(columns[i])))
            columns, defaults = tuple(columns[i] for i in order), [order.index(i) for i in defaults]
            rows = [tuple([row[i] for i in order]) for row in rows]
        head = f"INSERT INTO {self.name} ({self.quote_all(columns)}) VALUES "
        # NULL asks for an id. DEFAULT would store 0, which this session takes for an id like any other.
        tuples = self._tuples(columns, rows, [i for i in defaults if not self.columns[columns[i]].generates_ids])
        if returning and self._has_returning and (self.table.may_alter or not self._is_id(returning)):
            tail = " RETURNING " + ", ".join(self.read_sql(self.columns[name]).removeprefix("t.") for name in returning)
            if not self.table.transactional:
                return self._write_each([head + row + tail for row in tuples])
            return [record for _, stored in self._insert(head, tuples, tail) for record in stored]
        if not self.table.transactional:
            # A statement for each row tells exactly how many stayed, whoever else is writing.
            made = self._write_each([head + row for row in tuples])
            return made if returning else []
        if not returning:
            self._insert(head, tuples)
            return []
        place = columns.index(returning[0]) if returning[0] in columns else None
        ids: list[Wires] = []
        for generated, group in groupby(rows, lambda row: place is None or row[place] is None):
            part = list(group)
            own = tuples[len(ids) : len(ids) + len(part)]
            if generated:
                ids += self._insert_with_ids(head, own, returning[0], len(ids))
            else:
                self._insert(head, own, first=len(ids))
                ids += [()] * len(part)
        return ids

    def can_return(self, columns: Names) -> bool:
        return self._has_returning or self._is_id(columns)

    def exact_values(self, by: Names, handles: Sequence[Wires], columns: Names) -> Iterator[tuple[int, str, bytes]]:
        wanted = {name: sql for name in columns if (sql := self._exact_sql(self.columns[name]))}
        for index, *values in self._select(by, handles, list(wanted.values()), Lock.UPDATE) if wanted else ():
            yield from ((index, name, value) for name, value in zip(wanted, values, strict=True) if value is not None)

    def update_each(self, by: Names, updates: Sequence[Update]) -> None:
        def needs_utc(update: Update) -> bool:
            pairs = zip(update.columns, update.values, strict=True)
            return any(isinstance(wire, bytes) and self.columns[name].zoned for name, wire in pairs)

        for in_utc, group in groupby(updates, needs_utc):
            with self._utc() if in_utc else nullcontext():
                super().update_each(by, list(group))

    def delete(self, by: Names, handles: Sequence[Wires]) -> None:
        """InnoDB refuses to delete a record that is its own parent. The caller has seen that none else refers to it."""
        own = [
            " AND ".join(
                f"t.{self.quote(c)} = t.{self.quote(p)}" for c, p in zip(r.columns, r.parent_columns, strict=True)
            )
            for r in self.table.references
            if r.parent == self.table.name
        ]
        unchecked = bool(own and self._meeting(by, handles, " OR ".join(own)))
        with self._setting("foreign_key_checks", "0", "1") if unchecked else nullcontext():
            super().delete(by, handles)

    def update(self, by: Names, updates: Sequence[Update]) -> None:
        columns = updates[0].columns
        assignments = ", ".join(f"t.{self.quote(name)} = v.c{place}" for place, name in enumerate(columns, len(by)))
        rows = [update.handle + update.values for update in updates]
        for count, joined, where in self._joined(by, columns, rows):
            try:
                [(written, _)] = self._script([f"UPDATE {joined} SET {assignments}{where}"])
            except Fault as fault:
                fault.index = None  # "at row N" is wrong in a joined update
                raise
            if written != count:
                raise dropped()

    def fingerprints(self, by: Names, handles: Sequence[Wires | None]) -> list[Wire]:
        """PyMySQL is slow by the row, so the usual key gets its answers as one text."""
        column = self.columns[by[0]] if len(by) == 1 and self.table.key_over(by) else None
        if not (handles and self.fingerprinting.by_column and column and column.kind in (Kind.INTEGER, Kind.TEXT)):
            return super().fingerprints(by, handles)
        keys: list[Any] = [handle and handle[0] for handle in handles]
        name = f"t.{self.quote(column.name)}"
        answer = f"GROUP_CONCAT(CONVERT({name} USING utf8mb4) SEPARATOR '\\0')"
        answer += f", GROUP_CONCAT({self.fingerprint_sql()} SEPARATOR '')"
        found: dict[Wire, Wire] = {}
        for part in self._packets(self.literals(column, keys, "NULL")):
            [(names, joined)] = self._query(f"SELECT {answer} FROM {self.name} t WHERE {name} IN ({','.join(part)})")
            stored = (names or "").split("\0")
            size = DIGEST_BYTES * len(self.fingerprinting.columns)
            if joined and len(joined) == size * len(stored):  # else a key holds the separator, or the text was cut
                found |= zip(stored, (joined[at : at + size] for at in range(0, len(joined), size)), strict=True)
        # What is left is absent, or spelt otherwise in the table.
        if others := [key for key in keys if key not in found]:
            found |= zip(others, super().fingerprints(by, [(key,) for key in others]), strict=True)
        return [found[key] for key in keys]

    def scan(self, columns: Names) -> Iterator[Wires]:
        wanted = ", ".join(self.read_sql(self.columns[name]) for name in columns)
        with self.database.explained(), self.database.connection.cursor(SSCursor) as cursor:
            cursor.execute(f"SELECT {wanted} FROM {self.name} t")
            for page in self.database.streamed(iter(lambda: list(cursor.fetchmany(1000)), [])):
                yield from page

    def referrers(self) -> list[Reference]:
        return catalog.referrers(self.database, self.table.name)

    def undo_obstacle(self) -> str | None:
        if not self._allows(f"EXPLAIN DELETE FROM {self.name} WHERE 0"):
            return tr("this user may not delete from {table}").format(table=self.table.name)
        # Only a user with rights on the whole database is told that a table is not there.
        schema = self.quote(self.table.name.schema or self.database.address.database)
        try:
            self._query(f"EXPLAIN DELETE FROM {schema}.`gui-importer: no such table` WHERE absent")
        except Fault as fault:
            if fault.blame is Blame.TRANSIENT:
                raise
            if fault.code != ER.NO_SUCH_TABLE:
                return tr("this user cannot see every table that may refer to {table}").format(table=self.table.name)
        return None

    def _refused_row(self, fault: Fault) -> int | None:
        """MariaDB knows which row broke a constraint, though its message does not say."""
        if fault.blame is not Blame.ROW or not self._numbers_rows:
            return None
        with self.database.explained(), self.database.connection.cursor() as cursor:
            cursor.execute("GET DIAGNOSTICS CONDITION 1 @gui_importer_row = ROW_NUMBER; SELECT @gui_importer_row")
            cursor.nextset()
            number = int(cursor.fetchall()[0][0] or 0)
        return number - 1 if number else None

    def _is_id(self, columns: Names) -> bool:
        return len(columns) == 1 and self.columns[columns[0]].generates_ids

    def _insert(self, head: str, tuples: list[str], tail: str = "", first: int = 0) -> list[tuple[int, list[Wires]]]:
        """For each statement that it takes: the first id that it generated, and what it returned."""
        results = []
        for part in self._packets(tuples, first):
            try:
                with self.database.explained(), self.database.connection.cursor() as cursor:
                    cursor.execute(head + ",".join(part) + tail)
                    results.append((cursor.lastrowid, list(cursor.fetchall())))
            except Fault as fault:
                index = fault.index if fault.index is not None or len(part) == 1 else self._refused_row(fault)
                fault.index = None if index is None else first + index
                raise
            first += len(part)
        return results

    def _insert_with_ids(self, head: str, tuples: list[str], column: str, first: int) -> list[Wires]:
        """The new ids need not be consecutive, but the snapshot shows no others so high."""
        name = self.quote(column)
        highest = self._query(f"SELECT max({name}) FROM {self.name}")[0][0] if self.table.may_alter else None
        first_id = self._insert(head, tuples, first=first)[0][0]
        new = f"> {highest}" if highest else f">= {first_id}"
        found = self._query(f"SELECT {name} FROM {self.name} WHERE {name} {new} ORDER BY 1 LIMIT {len(tuples) + 1}")
        # A trigger that sets ids, or writes here itself, breaks the count.
        return found if len(found) == len(tuples) else [()] * len(tuples)

    def _exact_sql(self, column: Column) -> str | None:
        name = f"t.{self.quote(column.name)}"
        if column.zoned:  # in the hour that the server's clock shows twice, text means the first
            seconds = f"UNIX_TIMESTAMP({name})"
            utc = f"CAST(TIMESTAMP '1970-01-01 00:00:00' + INTERVAL {seconds} SECOND AS BINARY)"
            return f"IF(UNIX_TIMESTAMP(CAST({name} AS CHAR)) <> {seconds}, {utc}, NULL)"
        if (charset := _charset(column)) not in catalog.UNICODE:
            back = f"CONVERT(CONVERT({name} USING utf8mb4) USING {charset})"
            return f"NULLIF(CAST({name} AS BINARY), CAST({back} AS BINARY))"
        return None

    @contextmanager
    def _utc(self) -> Iterator[None]:
        self._in_utc = True
        try:
            self._query("SET @gui_importer_zone = @@time_zone")
            with self._setting("time_zone", _UTC, "@gui_importer_zone"):
                yield
        finally:
            self._in_utc = False

    @contextmanager
    def _setting(self, name: str, meanwhile: str, usually: str) -> Iterator[None]:
        self._query(f"SET SESSION {name} = {meanwhile}")
        try:
            yield
        finally:
            self._query(f"SET SESSION {name} = {usually}")

    def _packets(self, parts: list[str], first: int = 0, most: int | None = None) -> Iterator[list[str]]:
        """`parts` in groups that fit a packet: the server hangs up on a longer one."""
        room = self.database.max_packet - 16_384
        limit = min(room // 4, _STATEMENT_CHARACTERS)
        if len(parts) <= (most or len(parts)) and sum(map(len, parts)) + 20 * len(parts) <= limit:
            yield parts
            return
        group: list[str] = []
        size = 0
        for index, part in enumerate(parts, first):
            if group and (size + len(part) > limit or len(group) == most):
                yield group
                group, size = [], 0
            if len(part) > limit and len(part.encode(errors="replace")) > room:
                raise Fault(Blame.ROW, tr("The row is larger than the server's max_allowed_packet."), index=index)
            group.append(part)
            size += len(part) + 20
        yield group

    def _joined(self, by: Names, others: Names, rows: Sequence[Wires]) -> Iterator[tuple[int, str, str]]:
        """`rows` in pieces: a count, the table `v` of the columns n, c0, c1 ... joined to `t`, and a WHERE."""
        keys = [self.columns[name] for name in by]
        spelt = [
            self.literals(self.columns[name], wires, "NULL")
            for name, wires in zip(by + others, zip(*rows, strict=True), strict=True)
        ]
        selects = [",".join(row) for row in zip(map(str, range(len(rows))), *spelt, strict=True)]
        matching = " AND ".join(f"t.{self.quote(c.name)} = {self._operand(c, f'v.c{i}')}" for i, c in enumerate(keys))
        start = 0
        for part in self._packets(selects, most=_UNION_ROWS):
            named = ",".join([f"{start} n", *(f"{own[start]} c{place}" for place, own in enumerate(spelt))])
            source = f"(SELECT {' UNION ALL SELECT '.join([named, *part[1:]])}) v"
            if self.table.key_over(by):
                yield len(part), f"{source} STRAIGHT_JOIN {self.name} t ON {matching}", ""
            else:  # with no index, the join alone would compare every record with every row
                wanted = (own[start : start + len(part)] for own in spelt)
                lists = map(self._among, keys, wanted)
                yield len(part), f"{self.name} t STRAIGHT_JOIN {source} ON {matching}", f" WHERE {' AND '.join(lists)}"
            start += len(part)

    def _among(self, column: Column, literals: list[str]) -> str:
        return f"t.{self.quote(column.name)} IN ({','.join(self._operand(column, each) for each in set(literals))})"

    def _select(self, by: Names, handles: Sequence[Wires], expressions: list[str], lock: Lock) -> list[Any]:
        if not handles:
            return []
        return [
            (int(row[0]), *row[1:])
            for _, joined, where in self._joined(by, (), handles)
            for row in self._query(f"SELECT v.n, {', '.join(expressions)} FROM {joined}{where}{_LOCKS[lock]}")
        ]

    def _script(self, statements: Sequence[str]) -> Iterator[tuple[int, Any]]:
        for part in self._packets(list(statements)):
            with self.database.explained(), self.database.connection.cursor() as cursor:
                cursor.execute(";".join(part))
                while True:
                    yield cursor.rowcount, cursor.fetchone() or (str(cursor.lastrowid),)
                    if not cursor.nextset():
                        break

    def _literal(self, column: Column, wire: Wire) -> str:
        literal = super()._literal(column, wire)
        if self._in_utc and column.zoned and isinstance(wire, str):
            return f"IFNULL(CONVERT_TZ({literal}, @gui_importer_zone, {_UTC}), {literal})"
        return literal

    def literals(self, column: Column, wires: Sequence[Any], blank: str) -> list[str]:
        if column.kind in _NUMBERS:
            return [blank if wire is None else wire for wire in wires]
        if column.kind is Kind.FLOAT:
            return [blank if wire is None else wire if "e" in wire else f"{wire}e0" for wire in wires]
        # The session's sql_mode and utf8mb4 make these two the only characters that need escaping.
        if set(map(type, wires)) == {str} and "'" not in (whole := "".join(wires)) and "\\" not in whole:
            return [f"'{wire}'" for wire in wires]
        return [
            "'" + wire.replace("\\", "\\\\").replace("'", "''") + "'"
            if isinstance(wire, str)
            else blank
            if wire is None
            else f"X'{wire.hex()}'"
            for wire in wires
        ]

    def _operand(self, column: Column, sql: str) -> str:
        if not column.collation:
            return sql
        charset = _charset(column)
        converted = f"CONVERT({sql} USING {charset})"
        if charset != "utf8mb4":  # a character that the set lacks becomes "?", which another key may hold
            converted = f"IF(HEX(CONVERT({converted} USING utf8mb4)) = HEX({sql}), {converted}, NULL)"
        return f"{converted} COLLATE {self.quote(column.collation)}"

    def read_sql(self, column: Column) -> str:
        # FLOAT is printed with too few digits to come back the same, and BIT as bytes.
        arithmetic = " + 0e0" if column.single else " + 0" if column.kind is Kind.BIT else ""
        return f"t.{self.quote(column.name)}{arithmetic}"

    def digest_sql(self, columns: Sequence[Column]) -> str:
        parts = ", ".join(f"QUOTE(CAST({self.read_sql(column)} AS BINARY))" for column in columns)
        return f"LEFT(SHA2(CONCAT_WS(',', {parts}), 224), 16)"

    def _digests_sql(self, columns: Sequence[Column | None]) -> str:
        def text(column: Column) -> str:
            sql = self.read_sql(column)
            if _charset(column) not in catalog.UNICODE:
                return f"CONVERT({sql} USING utf8mb4)"
            if " zerofill" in column.declared:
                sql = f"{sql} + 0"
            return self._plainly(column, f"UNIX_TIMESTAMP({sql})" if column.zoned else sql)

        # With its top bit set, CHAR gives a number's four bytes.
        digests = (f"IFNULL(CRC32({text(column) if column else 'NULL'}), 1) | 2147483648" for column in columns)
        return f"CHAR({', '.join(digests) or 'NULL'})"

    def _holds_default_sql(self, column: Column) -> str:
        name = f"t.{self.quote(column.name)}"
        if column.default or column.nullable:
            return f"CAST({name} AS BINARY) <=> CAST({column.default or 'NULL'} AS BINARY)"
        # A required column with no default is added as zero, as empty text, or as its first member.
        if column.kind is Kind.ENUM:
            return f"{name} = 1"
        return f"LENGTH({name}) = 0" if column.kind in (Kind.TEXT, Kind.BINARY) else f"{name} = 0"

    def _query(self, sql: str) -> list[tuple[Any, ...]]:
        return self.database.execute(sql)


def _charset(column: Column) -> str | None:
    return column.collation and column.collation.partition("_")[0]


def _shortest_address(value: Value) -> Value:
    """As MariaDB prints it, so that it equals the stored one."""
    with suppress(OSError, ValueError):
        if isinstance(value, str) and ":" in value:
            return socket.inet_ntop(socket.AF_INET6, socket.inet_pton(socket.AF_INET6, value))
    return value
