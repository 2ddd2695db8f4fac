"""Names as they stand in SQL."""

from typing import ClassVar

from gui_importer.targets.schema import TableName


class Quoting:
    """The standard's way, which PostgreSQL and SQLite follow."""

    quote_mark: ClassVar[str] = '"'

    def quote(self, name: str) -> str:
        return self.quote_mark + name.replace(self.quote_mark, self.quote_mark * 2) + self.quote_mark

    def quote_table(self, name: TableName) -> str:
        return ".".join(self.quote(part) for part in (name.schema, name.name) if part)


class MysqlQuoting(Quoting):
    quote_mark = "`"
