"""Roll-ups in PostgreSQL."""

import time
from collections.abc import Collection, Iterator

from gui_importer.language import tr
from gui_importer.stepping import Blame
from gui_importer.targets import buckets
from gui_importer.targets.buckets import DAY, NO_TIME, SECONDS, UNREADABLE, UTC, clock
from gui_importer.targets.database import LOCK_SECONDS
from gui_importer.targets.faults import Fault
from gui_importer.targets.rollup_sql import DIGEST_DIGITS, MARKS, RollupSql
from gui_importer.targets.schema import Column, Kind, Table, TableName

# A write goes through views and rules, and changes both the partitions or heirs of a table and the tables above it.
_ROLLED_UP = f"""
    WITH RECURSIVE written (id) AS (
        SELECT $1::regclass::oid
        UNION SELECT d.refobjid FROM written JOIN pg_rewrite r ON r.ev_class = id JOIN pg_depend d
        ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid AND d.refclassid = 'pg_class'::regclass),
    beneath (id) AS (SELECT id FROM written UNION SELECT inhrelid FROM beneath JOIN pg_inherits ON inhparent = id),
    above (id) AS (SELECT id FROM beneath UNION SELECT inhparent FROM above JOIN pg_inherits ON inhrelid = id)
    SELECT c.relname, nullif(n.nspname, current_schema())::text
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.oid = ANY (ARRAY(SELECT id FROM above))
    AND EXISTS (SELECT FROM pg_class m WHERE m.relnamespace = c.relnamespace
        AND m.relname = ('{MARKS}' || left(md5(convert_to(c.relname, 'UTF8')), {DIGEST_DIGITS}))::name)"""
# All but row triggers (1) that are not for INSERT (4).
_INSERT_TRIGGERS = """
    SELECT relhasrules OR relhassubclass OR EXISTS (
        SELECT FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal AND tgtype & 5 <> 1)
    FROM pg_class c WHERE oid = $1::regclass"""
_WRITERS = """
    SELECT virtualtransaction FROM pg_locks WHERE mode = 'RowExclusiveLock'
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
    AND relation IN (SELECT $1::regclass::oid UNION SELECT relid FROM pg_partition_tree($1::regclass))"""
_SETTINGS = (
    f"SET LOCAL lock_timeout = '{LOCK_SECONDS}s'; SET LOCAL DateStyle = ISO; SET LOCAL cursor_tuple_fraction = 1"
)


class PostgresqlRollupSql(RollupSql):
    """The statements of roll-ups for PostgreSQL."""

    blob_type = "BYTEA"
    has_schemas = True

    def rolled_up(self, table: Table) -> list[TableName]:
        return [TableName(*row) for row in self.database.execute(_ROLLED_UP, [self.quote_table(table.name)])]

    def begin_writing(self) -> None:
        # A policy that hides records from this user then raises an error, where it would lower the counts.
        self.database.execute(f"BEGIN ISOLATION LEVEL READ COMMITTED; {_SETTINGS}; SET LOCAL row_security = off")

    def begin_reading(self) -> None:
        self.database.execute(f"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; {_SETTINGS}")

    def bucket(self, column: Column) -> str:
        name = self.field(column)
        start = f"floor(extract(epoch FROM {name}) / {SECONDS})::bigint * {SECONDS} + {UTC if column.zoned else 0}"
        known = f"{name} >= {_moment(buckets.FIRST)} AND {name} < {_moment(buckets.END)}"
        return f"CASE WHEN {known} THEN {start} WHEN {name} IS NULL THEN {NO_TIME} ELSE {UNREADABLE} END"

    def type_of(self, table: Table, column: Column) -> str:
        found = self.database.execute(
            """SELECT format('%s.%I', collnamespace::regnamespace, collname)
            FROM pg_attribute JOIN pg_collation c ON c.oid = attcollation
            WHERE attrelid = $1::regclass AND attname = $2""",
            [self.quote_table(table.name), column.name],
        )
        return f"{column.declared} COLLATE {found[0][0]}" if found else column.declared

    def create_dictionary(self, name: TableName, table: Table, column: Column) -> None:
        # Unlike a B-tree, this index takes values of any length. They are still compared in full.
        self.create(
            name, f"code BIGINT PRIMARY KEY, value {self.type_of(table, column)}, EXCLUDE USING hash (value WITH =)"
        )

    def is_in_reach(self, table: TableName) -> bool:
        return bool(self.database.execute("SELECT has_table_privilege($1, 'SELECT')", [self.quote_table(table)])[0][0])

    def await_writers(self, table: TableName) -> None:
        name = [self.quote_table(table)]
        writers = set(self.database.execute(_WRITERS, name))
        end = time.monotonic() + LOCK_SECONDS
        while writers := writers and writers.intersection(self.database.execute(_WRITERS, name)):
            if time.monotonic() > end:
                raise Fault(
                    Blame.TRANSIENT, tr("a transaction that wrote to {table} is still open").format(table=table)
                )
            time.sleep(0.02)

    def as_text(self, sql: str) -> str:
        return f"{sql}::text"

    def _has_insert_triggers(self, table: TableName) -> bool:
        return bool(self.database.execute(_INSERT_TRIGGERS, [self.quote_table(table)])[0][0])

    def _bounds(self, column: Column, wanted: Collection[int]) -> Iterator[tuple[str, str]]:
        for low, high in buckets.spans(wanted):
            yield _moment(low), _moment(high + (DAY if column.kind is Kind.DATE else 0))


def _moment(seconds: int) -> str:
    """A column with no zone ignores the offset."""
    return f"'{clock(seconds)}+00'"
