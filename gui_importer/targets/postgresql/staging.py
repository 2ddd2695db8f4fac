"""Staging tables in PostgreSQL."""

from typing import Any

from gui_importer.targets.records import Names
from gui_importer.targets.staging import Staging


class PostgresqlStaging(Staging):
    """A staging table whose stamps are the ids of the transactions that last wrote each row."""

    def page(self, after: int, last: int, limit: int, columns: Names) -> list[tuple[Any, ...]]:
        # With stale statistics it would sort all that is left, for every page.
        self._database.execute("SET LOCAL enable_sort = off")
        return super().page(after, last, limit, columns)

    def _changed_by(self, statement: str) -> int:
        return int(self._database.execute(f"WITH u AS ({statement} RETURNING 1) SELECT count(*) FROM u")[0][0])

    def _stamp_sql(self, digest: str) -> str:
        return f"({self._id}::text || ':' || t.xmin::text)"
