"""Roll-ups in MySQL and MariaDB."""

from collections.abc import Collection, Iterator
from typing import Any

from gui_importer.targets import buckets
from gui_importer.targets.buckets import DAY, NO_TIME, SECONDS, UNREADABLE, UTC, clock
from gui_importer.targets.mysql.database import MysqlDatabase
from gui_importer.targets.rollup_sql import RollupSql, marks_of, rolled_up_beneath
from gui_importer.targets.schema import Column, Kind, Table, TableName
from gui_importer.targets.wire import Wire

_EPOCH = 719_528 * DAY  # TO_SECONDS counts from the year 0
_INDEXED_CHARACTERS = 191


class MysqlRollupSql(RollupSql):
    """The statements of roll-ups for MySQL and MariaDB."""

    database: MysqlDatabase
    blob_type = "LONGBLOB"
    text_type = "MEDIUMTEXT"
    index_hint = " FORCE INDEX (value)"

    def rolled_up(self, table: Table) -> list[TableName]:
        if not table.view:
            return [table.name] if self._about(marks_of(table.name), "1") else []
        definitions = self.database.execute(
            """SELECT table_name, NULL FROM information_schema.tables WHERE table_schema = %s AND table_type <> 'VIEW'
            UNION ALL SELECT table_name, view_definition FROM information_schema.views WHERE table_schema = %s""",
            [table.name.schema or self.database.address.database] * 2,
        )
        return rolled_up_beneath(table.name, dict(definitions))

    def begin_writing(self) -> None:
        self.database.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED; START TRANSACTION")

    def begin_reading(self) -> None:
        self.database.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT")

    def bucket(self, column: Column) -> str:
        name = self.field(column)
        if column.zoned:  # read as it is stored, not through the session's zone
            start = f"NULLIF(UNIX_TIMESTAMP({name}), 0) DIV {SECONDS} * {SECONDS} + {UTC}"
        else:
            known = f"{name} >= '{clock(buckets.FIRST)}' AND {name} < '{clock(buckets.END)}'"
            start = f"IF({known}, TO_SECONDS({name}) DIV {SECONDS} * {SECONDS} - {_EPOCH}, NULL)"
        return f"IF({name} <=> NULL, {NO_TIME}, COALESCE({start}, {UNREADABLE}))"

    def buckets_of(self, column: Column, wires: Collection[Wire]) -> set[int] | None:
        found = super().buckets_of(column, wires)
        if not (found and column.zoned):
            return found
        # A TIMESTAMP travels on the server's clock, which shows an hour twice: near a change, both readings count.
        shown = found - {NO_TIME}
        offsets = {day: self._offsets_around(day) for day in {bucket // DAY for bucket in shown}}
        if any(offset is None or offset % SECONDS for own in offsets.values() for offset in own):
            return None
        instants = {bucket - (offset or 0) + UTC for bucket in shown for offset in offsets[bucket // DAY]}
        return instants | (found & {NO_TIME})

    def type_of(self, table: Table, column: Column) -> str:
        return f"{column.declared} COLLATE {self.quote(column.collation)}" if column.collation else column.declared

    def create_dictionary(self, name: TableName, table: Table, column: Column) -> None:
        long = column.kind in (Kind.TEXT, Kind.BINARY) and (
            column.length is None or column.length > _INDEXED_CHARACTERS
        )
        indexed = f"value({_INDEXED_CHARACTERS})" if long else "value"
        self.create(name, f"code BIGINT PRIMARY KEY, value {self.type_of(table, column)}, KEY value ({indexed})")

    def await_writers(self, table: TableName) -> None:
        # It waits at each uncommitted record, and keeps no lock, since no record matches.
        self.begin_writing()
        try:
            self.database.execute(
                f"SELECT 1 FROM {self.quote_table(table)} USE INDEX () WHERE RAND() < 0 LOCK IN SHARE MODE"
            )
        finally:
            self.database.rollback()

    def last_written(self, table: TableName) -> int:
        if "MariaDB" not in self.database.version:
            self.database.execute("/*!80003 SET SESSION information_schema_stats_expiry = 0 */")
        found = self._about(table, "UNIX_TIMESTAMP(update_time)")
        return int(float(found[0][0] or 0)) if found else 0

    def _has_insert_triggers(self, table: TableName) -> bool:
        query = """SELECT 1 FROM information_schema.triggers
            WHERE event_object_schema = %s AND event_object_table = %s AND event_manipulation LIKE '%%INSERT%%'"""
        return bool(self.database.execute(query, [table.schema or self.database.address.database, table.name]))

    def _about(self, table: TableName, wanted: str) -> list[tuple[Any, ...]]:
        return self.database.execute(
            f"SELECT {wanted} FROM information_schema.tables WHERE table_schema = %s AND table_name = %s",
            [table.schema or self.database.address.database, table.name],
        )

    def _offsets_around(self, day: int) -> set[int | None]:
        moments = ((day - 1) * DAY, (day + 2) * DAY)
        asked = ", ".join(f"TO_SECONDS(FROM_UNIXTIME({each})) - {_EPOCH + each}" for each in moments)
        return {None if offset is None else int(offset) for offset in self.database.execute(f"SELECT {asked}")[0]}

    def _bounds(self, column: Column, wanted: Collection[int]) -> Iterator[tuple[str, str]]:
        margin = DAY if column.zoned else 0  # more than any offset of the session's zone
        for low, high in buckets.spans(wanted):
            yield f"'{clock(low - margin)}'", f"'{clock(high + margin)}'"
