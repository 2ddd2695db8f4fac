"""Our one table in the user's database: why each staged row failed, and when it is tried again.

Every later release must read it, so a change needs a new version and a migration.
"""

from collections.abc import Sequence
from typing import NamedTuple

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.targets.database import Database
from gui_importer.targets.dialect import listed
from gui_importer.targets.schema import Table, TableName
from gui_importer.targets.staging import in_lists

NAME = "gui_importer_retries"
VERSION = 1

_LONGEST_REASON = 1000
_FIELDS = "row_id, attempts, failed_at, next_try, column_name, kind, reason"
_DEFINITION = """
    source VARCHAR(128) NOT NULL,
    row_id BIGINT NOT NULL,
    version INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    failed_at BIGINT NOT NULL,
    next_try BIGINT,
    column_name VARCHAR(128),
    kind VARCHAR(40) NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (source, row_id)"""


class Retry(NamedTuple):
    """A staged row's last failure, and its next try. Times are seconds since 1970, UTC."""

    row_id: int
    attempts: int
    failed_at: int
    next_try: int | None  # None: parked
    column: str | None
    kind: str
    reason: str


class Retries:
    """The entries of one staging table. They are kept in its schema."""

    def __init__(self, database: Database, staging: Table) -> None:
        self._database, self._dialect = database, database.dialect
        self._name = TableName(NAME, staging.name.schema)
        self._table = self._dialect.quote_table(self._name)
        self._source = self._dialect.literal(staging.name.name)

    def exists(self) -> bool:
        return self._name in self._database.tables()

    def create(self) -> None:
        statements = self._dialect.retry_table_sql(self._table, _DEFINITION, f"{NAME}_due", "source, next_try, row_id")
        if several := len(statements) > 1:
            self._database.begin()
        for statement in statements:
            self._database.execute(statement)
        if several:
            self._database.commit()

    def count_due(self, now: int) -> int:
        sql = f"SELECT count(*) FROM {self._table} WHERE source = {self._source} AND next_try <= {now}"
        return int(self._database.execute(sql)[0][0])

    def due(self, now: int, after: Retry | None, limit: int) -> list[Retry]:
        """The longest overdue first."""
        where = f"next_try <= {now}"
        if after:
            where += f" AND next_try >= {after.next_try} AND (next_try > {after.next_try} OR row_id > {after.row_id})"
        return self._select(f"{where} ORDER BY next_try, row_id LIMIT {limit}")

    def parked(self, limit: int) -> list[Retry]:
        return self._select(f"next_try IS NULL ORDER BY row_id LIMIT {limit}")

    def between(self, first: int, last: int) -> list[Retry]:
        return self._select(f"row_id BETWEEN {first} AND {last}")

    def add(self, retries: Sequence[Retry]) -> None:
        for rows in listed(map(self._spelt, retries)):
            self._database.execute(f"INSERT INTO {self._table} (source, version, {_FIELDS}) VALUES {rows}")

    def remove(self, ids: Sequence[int]) -> None:
        self._change(f"DELETE FROM {self._table}", ids)

    def make_due(self, ids: Sequence[int]) -> None:
        self._change(f"UPDATE {self._table} SET next_try = 0", ids)

    def _change(self, statement: str, ids: Sequence[int]) -> None:
        for part in in_lists(ids):
            ours = f"source = {self._source} AND row_id IN ({','.join(map(str, part))})"
            self._database.execute(f"{statement} WHERE {ours}")

    def _spelt(self, retry: Retry) -> str:
        reason = retry.reason[:_LONGEST_REASON].replace("\0", "\\0")
        fields = ",".join(self._dialect.literal(field) for field in retry._replace(reason=reason))
        return f"({self._source},{VERSION},{fields})"

    def _select(self, where: str) -> list[Retry]:
        sql = f"SELECT version, {_FIELDS} FROM {self._table} WHERE source = {self._source} AND {where}"
        found = self._database.execute(sql)
        if any(int(row[0]) > VERSION for row in found):
            text = tr("The table {table} was written by a later version of the program. Update it to go on.")
            raise Refused(text.format(table=self._name))
        return [
            Retry(int(row_id), int(attempts), int(failed_at), None if due is None else int(due), *failure)
            for _, row_id, attempts, failed_at, due, *failure in found
        ]
