"""SQLite, as far as it can be known with no driver."""

from dataclasses import replace
from pathlib import Path

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.targets.address import Address
from gui_importer.targets.dialect import Dialect
from gui_importer.targets.schema import Column, Kind, NewColumn, TableName
from gui_importer.targets.wire import Wire


class SqliteAddress(Address):
    """Where a SQLite database is: `database` is its file's absolute path."""

    @property
    def files(self) -> list[Path]:
        return [Path(self.database + ending) for ending in ("", "-journal", "-wal", "-shm")]

    @property
    def place(self) -> str:
        return str(Path(self.database).resolve())

    def __str__(self) -> str:
        return "sqlite:///" + self.database.replace("%", "%25").replace("?", "%3F")

    def _completed(self) -> Address:
        if self.database in ("", ":memory:"):
            raise Refused(tr("Name the SQLite file, as in sqlite:///shop.db."))
        return SqliteAddress(self.family, str(Path(self.database).expanduser().absolute()))


class SqliteDialect(Dialect):
    """The family of SQLite."""

    family = "sqlite"
    address_class = SqliteAddress
    is_file = True
    exact_digits = 15  # it keeps a decimal as a float
    id_type = "INTEGER PRIMARY KEY"
    new_types = Dialect.new_types | {Kind.INTEGER: "INTEGER", Kind.FLOAT: "REAL", Kind.DATETIME: "DATETIME"}

    @property
    def title(self) -> str:
        return tr("SQLite file")

    def literal(self, wire: Wire) -> str:
        ends_early = isinstance(wire, str) and "\0" in wire
        return f"CAST(X'{str(wire).encode().hex()}' AS TEXT)" if ends_early else super().literal(wire)

    def table_name(self, text: str) -> TableName:
        return TableName(text.removeprefix("main."))

    def as_made(self, column: Column, new: NewColumn) -> Column:
        return replace(column, affinity="numeric") if new.kind is Kind.DECIMAL else column
