"""Telling a new table that an unfinished import left empty from somebody's own table, which is never touched."""

import hashlib

import msgspec

from gui_importer.errors import Refused, logged
from gui_importer.files import home, store
from gui_importer.language import tr
from gui_importer.runs.journal.entry import JournalEntry
from gui_importer.runs.journal.store import Journal
from gui_importer.runs.results import Run, State, Watcher
from gui_importer.targets import Address, Database, NewTable, Table, TableName, connect, records_of, refusing


class _Note(msgspec.Struct):
    sql: str
    columns: set[str]
    last_run: int  # in the journal, before the table was made


class TableMaking:
    """A note that we are making a table. It comes first, since a kill may come before the run is journalled."""

    def __init__(self, address: Address, name: TableName) -> None:
        self._place = address.place
        self.token = hashlib.sha256(f"{address.place} {name}".encode()).hexdigest()[:24]
        self._path = home() / "making" / self.token

    def note(self, new: NewTable) -> None:
        with Journal() as journal:
            [(last_run,)] = journal.query("SELECT coalesce(max(id), 0) FROM runs")
        store(self._path, msgspec.json.encode(_Note(new.sql, _names(new.shape()), last_run)), private=True)

    def forget(self) -> None:
        with logged(OSError):
            self._path.unlink()

    def left_empty(self, table: Table, database: Database) -> str | None:
        """The SQL that made `table`, if it is ours, no import into it has finished, and it holds nothing."""
        note = self._read(table)
        if not note or any(run.state is State.FINISHED and not run.rolled_back for run in self._runs(table, note)):
            return None
        return note.sql if records_of(database, table).is_empty() else None

    def stopped_run(self, table: Table) -> Run | None:
        """The run that was filling our `table`, if it has yet to finish."""
        runs = self._runs(table, note) if (note := self._read(table)) else []
        return runs[0] if runs and runs[0].state is State.INTERRUPTED else None

    def _read(self, table: Table) -> _Note | None:
        with logged(OSError, msgspec.DecodeError):
            note = msgspec.json.decode(self._path.read_bytes(), type=_Note)
            return note if note.columns == _names(table) else None
        return None

    def _runs(self, table: Table, note: _Note) -> list[Run]:
        with Journal() as journal:
            entries = JournalEntry.into(journal, self._place, table.name, "id > ?", note.last_run)
            return [entry.run() for entry in entries]


def _names(table: Table) -> set[str]:
    return {column.name for column in table.columns}


def existing_name(name: TableName, address: Address, watcher: Watcher | None = None) -> TableName | None:
    """The table that `name` would be taken for, if there is one."""
    if address.lacks_file:
        return None
    with connect(address, watcher) as database, logged(Refused):
        return database.table(name).name
    return None


def refuse_taken(name: TableName, address: Address, watcher: Watcher | None) -> None:
    """Refuse a new table's name if a table has it, unless that one is our own empty leftover."""
    if not (there := existing_name(name, address, watcher)):
        return
    making = TableMaking(address, name)
    with connect(address, watcher) as database, refusing():
        table = database.table(there)
        if making.left_empty(table, database):
            return
    if run := making.stopped_run(table):
        text = tr(
            "Run {run} made the table {table}, and stopped part way. Resume that run, or undo it and import again."
        )
        raise Refused(text.format(run=run.id, table=there))
    text = tr("The table {table} is there already. Import into it, or choose another name.")
    raise Refused(text.format(table=there))
