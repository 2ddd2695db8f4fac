"""A table that is still to be made: its SQL, and the shape that it will have."""

from dataclasses import dataclass, replace
from typing import Any

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.targets.dialect import dialect_of
from gui_importer.targets.schema import MOST_DIGITS, Column, Key, Kind, NewColumn, Table, TableName

NAME_BYTES = 63  # PostgreSQL would silently cut a longer name
NEW_KINDS = (
    *(Kind.TEXT, Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT, Kind.BOOLEAN),
    *(Kind.DATE, Kind.DATETIME, Kind.TIME, Kind.INTERVAL),
)
MOST_DECIMALS = 30  # after a decimal's point, in the database that allows the fewest

_LONGEST_VARCHAR = 16_383


@dataclass(frozen=True)
class NewTable:
    """A table that is still to be made, as a plan stores it. To edit it, `replace` it or its columns."""

    family: str
    name: TableName
    columns: tuple[NewColumn, ...]
    id_column: str | None = None  # numbers the records, which lets an import be undone
    key: tuple[str, ...] = ()  # unique and required

    @property
    def sql(self) -> str:
        dialect = dialect_of(self.family)
        quote = dialect.quote
        lines = [f"{quote(self.id_column)} {dialect.id_type}"] if self.id_column else []
        lines += [
            f"{quote(column.name)} {dialect.declared(column)}{' NOT NULL' * (column.name in self.key)}"
            for column in self.columns
        ]
        if self.key:
            lines.append(f"{'UNIQUE' if self.id_column else 'PRIMARY KEY'} ({', '.join(map(quote, self.key))})")
        body = ",\n    ".join(lines)
        return f"CREATE TABLE {dialect.quote_table(self.name)} (\n    {body}\n){dialect.table_options}"

    @property
    def drop_sql(self) -> str:
        return f"DROP TABLE {dialect_of(self.family).quote_table(self.name)}"

    def shape(self) -> Table:
        """What values are checked against until the table is there. Raises `Refused` if it cannot be made."""
        self._check()
        columns = list(map(self._shape_of, self.columns))
        keys = [Key("", self.key, primary=not self.id_column)] if self.key else []
        if self.id_column:
            columns.insert(0, Column(self.id_column, Kind.INTEGER, "BIGINT", False, True, generates_ids=True))
            keys.insert(0, Key("PRIMARY", (self.id_column,), primary=True))
        return Table(self.name, tuple(columns), tuple(keys))

    def _shape_of(self, new: NewColumn) -> Column:
        column = Column(new.name, new.kind, dialect_of(self.family).declared(new), nullable=new.name not in self.key)
        limits: dict[Kind, dict[str, Any]] = {
            Kind.TEXT: {"length": new.length},
            Kind.INTEGER: {"minimum": -(2**63), "maximum": 2**63 - 1},
            Kind.DECIMAL: {"precision": new.precision or MOST_DIGITS, "scale": new.scale},
        }
        return dialect_of(self.family).as_made(replace(column, **limits.get(new.kind, {})), new)

    def _check(self) -> None:
        names = [*filter(None, [self.id_column]), *(column.name for column in self.columns)]
        for name in (self.name.name, *names):
            if not (name and name == name.strip() and name.isprintable() and len(name.encode()) <= NAME_BYTES):
                text = tr("{name} cannot be a name: it needs 1 to {most} bytes, with no space at either end.")
                raise Refused(text.format(name=repr(name), most=NAME_BYTES))
        folded = [name.casefold() for name in names]
        if twice := [name for name in names if folded.count(name.casefold()) > 1]:
            raise Refused(tr("Two columns of the new table are called {name}.").format(name=repr(twice[0])))
        if lacking := [name for name in self.key if name not in names]:
            raise Refused(tr("The new table has no column {name} for its key.").format(name=repr(lacking[0])))
        for column in self.columns:
            digits = column.precision or MOST_DIGITS
            fits = {
                Kind.TEXT: 0 <= (column.length or 0) <= _LONGEST_VARCHAR,
                Kind.DECIMAL: 0 <= column.scale <= min(digits, MOST_DECIMALS) and digits <= MOST_DIGITS,
            }
            if not fits.get(column.kind, True):
                text = tr("The column {name} cannot have the type {type}.")
                raise Refused(text.format(name=repr(column.name), type=dialect_of(self.family).declared(column)))
