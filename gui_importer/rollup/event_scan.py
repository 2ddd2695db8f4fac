"""Reading a table's events into a roll-up's buckets.

Marks are read before the events, and only those marks are removed. So whatever is committed meanwhile stays marked.
The table's stamp is read before them too, so whatever another program commits meanwhile leaves the roll-up out of date.
A server's statistics do not say who wrote: where the stamp has changed, checksums show which buckets have.
"""

import sqlite3
from collections.abc import Collection
from contextlib import closing
from dataclasses import replace

from gui_importer.errors import Cancelled, Refused
from gui_importer.language import tr
from gui_importer.rollup.definition import Definition, column_of
from gui_importer.rollup.dictionary import NULL, Dictionary
from gui_importer.rollup.store import Marks, SourceTraits, Store, StoredRollup
from gui_importer.rollup.tally import BitmapTally
from gui_importer.rollup.transactions import Follower, now, patiently, transaction
from gui_importer.targets import Kind, Table
from gui_importer.targets.rollup_sql import NO_STAMP

_PAGE_ROWS = 20_000
_MOST_NAMED = 50_000  # buckets in one statement; with more marked, all are counted
_PASSES = 3


class EventScan:
    """Reads a table's events, and adds their ids to a roll-up's bitmaps."""

    def __init__(self, store: Store, name: str, table: Table, definition: Definition, follower: Follower) -> None:
        self._store, self._name, self._table, self._follower = store, name, table, follower
        self._definition = definition
        self._time = column_of(table, definition.time)
        self._ids = Dictionary(store, name, table, column_of(table, definition.distinct), "ids")
        counted = [column_of(table, name) for name in definition.columns[1:]]
        self._checksum = store.sql.checksum(counted)
        self._groups = None
        if definition.group is not None:
            self._groups = Dictionary(store, name, table, column_of(table, definition.group), "groups")
        self.dictionaries = [self._ids, *filter(None, [self._groups])]
        groups = self._groups.name.name if self._groups else None
        dates = self._time.kind is Kind.DATE
        triggers = table.has_triggers, store.sql.triggers_on_insert(table)
        self.layout = SourceTraits(self._ids.name.name, groups, dates, self._time.zoned, *triggers)

    def count_all(self, stored: StoredRollup) -> None:
        """Under the roll-up's lock."""
        self._count(replace(stored, built=now()), replace(self._store.marks(stored), everything=True))

    def refresh(self) -> None:
        """Count anew the buckets that are marked, or that another program has changed."""
        for _ in range(_PASSES):
            if not patiently(self._store.sql.database, self._follower, self._refresh_once):
                return

    def _refresh_once(self) -> bool:
        sql = self._store.sql
        with transaction(sql.database, sql.begin_writing):
            stored = self._store.lock(self._name)
            if stored is None or stored.definition != self._definition:
                return False  # dropped, or built anew
            own = self.layout
            if replace(stored.layout, triggers=own.triggers, insert_triggers=own.insert_triggers) != own:
                raise Refused(tr("The columns of {table} have changed type.").format(table=stored.table))
            return self._count(stored, self._store.marks(stored))

    def _count(self, stored: StoredRollup, marks: Marks) -> bool:
        """Gives whether some buckets need another pass."""
        store = self._store
        store.sql.watch(stored.table)
        if not (marks.tokens or marks.everything) and stored.is_at(store.stamp(stored)):
            store.save(replace(stored, refreshed=now()))
            return False
        stamp = store.stamp(stored, settle=True)
        wanted, checksums = self._changed(stored, marks, stamp)
        stored = replace(stored, refreshed=now(), stamp=stamp)
        try:
            with closing(BitmapTally()) as tally:
                if wanted is None or wanted:
                    self._read(wanted, tally)
                    store.replace_buckets(stored, wanted, tally.rows())
                    stored = replace(stored, totals=store.add_up(stored))
                    self._keep_checksums(stored, wanted, checksums, tally.buckets)
        except sqlite3.Error as error:
            raise Refused(tr("A temporary file cannot be written: {cause}.").format(cause=error)) from None
        store.unmark(stored.table, marks.tokens)
        if tally.incomplete:
            store.mark(stored, tally.incomplete)
        store.save(stored)
        return bool(tally.incomplete)

    def _changed(self, stored: StoredRollup, marks: Marks, stamp: int) -> tuple[Collection[int] | None, dict[int, str]]:
        """The buckets to count, or None for all; and every bucket's checksum."""
        checksums = self._checksums(None)
        if marks.everything or stored.stamp == NO_STAMP or not (self._checksum or stored.is_at(stamp)):
            return None, checksums
        differing = checksums.items() ^ self._store.checksums(stored).items()
        wanted = marks.buckets | {bucket for bucket, _ in differing}
        return None if len(wanted) > _MOST_NAMED else wanted, checksums

    def _checksums(self, wanted: Collection[int] | None) -> dict[int, str]:
        """Of at least these buckets."""
        if not self._checksum:
            return {}
        self._check_stop()
        sql = self._store.sql
        near = "1 = 1" if wanted is None else sql.near(self._time, wanted)
        source = f"{sql.quote_table(self._table.name)} t WHERE {near}"
        found = sql.database.execute(f"SELECT {sql.bucket(self._time)}, {self._checksum} FROM {source} GROUP BY 1")
        return {int(bucket): f"{int(total) % 2**60:x}" for bucket, total in found}

    def _keep_checksums(
        self, stored: StoredRollup, wanted: Collection[int] | None, before: dict[int, str], read: set[int]
    ) -> None:
        """A bucket that was written to while it was read gets a checksum that nothing equals."""
        if self._checksum:
            after = self._checksums(wanted)
            counted = before.keys() | read if wanted is None else wanted
            moved = {bucket: "?" for bucket in counted if before.get(bucket) != after.get(bucket)}
            self._store.save_checksums(stored, dict.fromkeys(read, "?") | before | moved)

    def _read(self, wanted: Collection[int] | None, tally: BitmapTally) -> None:
        """One scan for each dictionary and one for the events, however many buckets are wanted."""
        sql = self._store.sql
        bucket = sql.bucket(self._time)
        near = "1 = 1" if wanted is None else sql.near(self._time, wanted)
        for dictionary in self.dictionaries:
            dictionary.learn(near)
            self._check_stop()
        within = "" if wanted is None else f" AND {bucket} IN ({','.join(map(str, sorted(wanted)))})"
        series = self._groups.code() if self._groups else NULL
        source = f"{sql.quote_table(self._table.name)} t" + "".join(each.join() for each in self.dictionaries)
        pages = sql.database.pages(
            f"SELECT {bucket}, {series}, {self._ids.code()} FROM {source} WHERE {near}{within}", _PAGE_ROWS
        )
        read = 0
        with closing(pages):
            for page in pages:
                tally.add(page)
                read += len(page)
                self._follower.on_read(read)
                self._check_stop()

    def _check_stop(self) -> None:
        if self._follower.should_stop():
            raise Cancelled
