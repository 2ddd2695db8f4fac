"""What a table's writer needs to keep its roll-ups fresh: marks in its own transactions, then a refresh."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from gui_importer.errors import Cancelled, Refused
from gui_importer.language import tr
from gui_importer.rollup.event_scan import EventScan
from gui_importer.rollup.store import CATALOG, Store, StoredRollup
from gui_importer.rollup.transactions import Follower
from gui_importer.stepping import Blame
from gui_importer.targets import Column, Fault, Table, TableName, Wire
from gui_importer.targets.buckets import UNREADABLE
from gui_importer.targets.rollup_sql import RollupSql, marks_of


class Tracker:
    """Notes which buckets of one roll-up an import writes to, so that they are counted again."""

    def __init__(self, store: Store, stored: StoredRollup, written: Table) -> None:
        """`written` is the roll-up's table, or shares its records as a partition or a view does."""
        self._store, self._stored, self._written = store, stored, written
        definition = stored.definition
        columns = {column.name: column for column in written.columns}
        self.time = columns.get(definition.time)
        self._counted = [columns.get(name) for name in definition.columns]

    def is_blind(self, updating: bool, deleting: bool = False) -> bool:
        """Whether the database may change times, or other records, in ways that the writer does not see."""
        table, layout = self._written, self._stored.layout
        if table.view or not table.transactional or layout.insert_triggers or self._store.sql.triggers_on_insert(table):
            return True
        if (updating or deleting) and (table.has_triggers or layout.triggers):
            return True
        return updating and (table.refers_to_itself or _is_automatic(self.time))

    def is_changed_by(self, columns: Collection[str]) -> bool:
        """Whether an update of these columns can change a count."""
        return any(column is None or column.name in columns or _is_automatic(column) for column in self._counted)

    def exempt_own_writes(self) -> None:
        """Outside a transaction, before writing: this connection marks what it writes."""
        self._store.sql.exempt_own_writes(self._stored.table)

    def is_unwritten(self) -> bool:
        """Whether the database shows no write to the table since this tracker's roll-up was refreshed."""
        return self._stored.is_at(self._store.stamp(self._stored))

    def mark(self, times: Collection[Wire] | None) -> None:
        """Records with these times have changed; with None, any may have."""
        buckets = None if times is None or self.time is None else self._store.sql.buckets_of(self.time, times)
        # SQLite may store an unreadable text as a number, which is a time.
        self._store.mark(self._stored, None if buckets and UNREADABLE in buckets else buckets)

    def refresh(self, follower: Follower) -> str | None:
        """Gives a sentence if the marks have to stay. Raises `Fault` only for a lost connection."""
        database, stored = self._store.sql.database, self._stored
        try:
            self._store.sql.publish_writes()
            table = self._written if self._written.name == stored.table else database.table(stored.table)
            EventScan(self._store, stored.name, table, stored.definition, follower).refresh()
        except Fault as fault:
            if not database.rollback():
                raise
            reason = fault.headline
        except Refused as refusal:
            reason = str(refusal).rstrip(".")
        except Cancelled:
            reason = tr("stopped on request")
        else:
            return None
        text = tr("The roll-up {name} was not refreshed ({reason}), and shows as out of date until it is built again.")
        return text.format(name=stored.name, reason=reason)


def trackers(sql: RollupSql, rolled_up: TableName, written: Table) -> list[Tracker]:
    """Raises `Refused` if this user could not say that a roll-up is out of date."""
    store = Store(sql, rolled_up.schema)
    with _needing_rights(store, rolled_up):
        found = store.of_table(rolled_up)
        if found:
            store.try_marking(rolled_up)
    return [Tracker(store, stored, written) for stored in found]


def warn_builders(sql: RollupSql, rolled_up: list[TableName]) -> None:
    """For a writer without the run lock, before each commit and before `trackers`: a first build may be under way."""
    for table in rolled_up:
        store = Store(sql, table.schema)
        with _needing_rights(store, table):
            store.mark_announced(table)


def _is_automatic(column: Column | None) -> bool:
    return column is None or column.computed or column.touched_on_update


@contextmanager
def _needing_rights(store: Store, table: TableName) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        if fault.blame is Blame.TRANSIENT:
            raise
        text = tr(
            "{table} has a roll-up, which would go out of date unnoticed ({message}). This user needs the rights "
            "SELECT on {catalog}, and SELECT and INSERT on {marks}."
        )
        names = {"table": table, "catalog": store.named(CATALOG), "marks": marks_of(table)}
        raise Refused(text.format(message=fault.headline, **names)) from None
