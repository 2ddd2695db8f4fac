"""Reading records back within their try, to see that they hold what the rows brought.

A value that its column's type altered fails its row. One that a trigger altered is listed as a correction.
"""

from collections.abc import Callable, Sequence

from gui_importer.language import tr
from gui_importer.mapping import Plan
from gui_importer.runs.journal.format import Finder, as_handle
from gui_importer.runs.rows import reasons
from gui_importer.runs.rows.row import Row
from gui_importer.targets import Column, Names, Records, Wire, Wires, comparable, dropped


class TryAgain(Exception):
    """Something has been learnt that changes how the try must go: it is to be taken back, and made again."""


class ReadBack:
    """Sends a stretch's inserts, finds out which record each row became, and compares the two.

    It trusts only a plain table's lossless columns, and a key that such a table has just accepted as unique.
    """

    def __init__(self, plan: Plan, records: Records, finder: Finder, defaults: Sequence[int]) -> None:
        self._records, self._names, self._by, self._defaults = records, plan.columns, finder.columns, defaults
        table = self._table = records.table
        doubted = tuple(name for name in plan.columns if table.may_alter or not records.columns[name].lossless)
        readable = not doubted or records.is_readable()
        self._checked = doubted if readable else ()
        self._places = [plan.columns.index(name) for name in self._checked]
        self._may_return = readable and records.can_return(self._by + self._checked)
        self._may_find = readable and bool(self._by) and (finder.lasting or not self._may_return)
        self._always_found = self._may_find and not any(records.columns[name].nullable for name in self._by)
        self._counting = False  # a record has gone missing, so the table's growth must show that each one is there
        self.unverified: set[str] = set() if readable else set(doubted)

    def note(self) -> list[str]:
        """A sentence for the summary, if some values could not be read back."""
        text = tr("Not verified, since the records could not be read back: that {columns} kept the values sent.")
        columns = ", ".join(name for name in self._names if name in self.unverified)
        return [text.format(columns=columns)] if columns else []

    def insert(self, rows: list[Row], keys: list[Wires]) -> None:
        """Gives each row its handle. `keys` are the rows' own values for the finder, if they bring them."""
        records, by, may_alter = self._records, self._by, self._table.may_alter
        brought = bool(keys) and not any(None in key for key in keys)
        returning = self._returning(trusted=brought and not may_alter)
        # A key that the database does not report is the record's only if it was absent before.
        guessing = may_alter and self._may_find and not self._may_return
        taken = {rows[record[0]] for record in records.find(by, keys)} if guessing else set()
        before = records.count() if self._counting else 0
        returned = records.insert(self._names, [row.values for row in rows], self._defaults, returning)
        if self._counting and records.count() < before + len(rows):
            raise dropped()
        for row, key in zip(rows, keys, strict=False):
            row.handle = key if brought else as_handle(key)
        for row in taken:
            row.handle = None
        for row, stored in zip(rows, returned, strict=False):
            if stored or (may_alter and self._may_return):
                row.handle = as_handle(stored[: len(by)])
        if self._checked:
            whole = len(returning) > len(by)
            self._check_inserts(rows, [stored[len(by) :] for stored in returned] if whole else [], guessing, taken)

    def check_updates(self, rows: list[Row], found: Callable[[Row], dict[str, Wire]]) -> None:
        """`found` gives what a row's record held before."""
        if not self._checked:
            return
        for row, stored in zip(rows, self._stored(rows), strict=True):
            if not stored:
                self._lost(row)
                continue
            assert row.old_values is not None
            before = found(row)
            for name, place, wire in zip(self._checked, self._places, stored, strict=True):
                if name in row.old_values:
                    self._compare(row, name, row.values[place], wire)
                elif row.values[place] is not None and self._compare(row, name, before[name], wire):
                    row.old_values[name] = before[name]
        self._drop_altered(rows)

    def _returning(self, trusted: bool) -> Names:
        if self._may_return and self._checked and not (self._may_find and (trusted or self._always_found)):
            return self._by + self._checked
        return self._by if self._by and not trusted and self._records.can_return(self._by) else ()

    def _check_inserts(self, rows: list[Row], returned: list[Wires], guessing: bool, taken: set[Row]) -> None:
        # What an insert returns is from before the triggers that run after it, so a lookup is the better proof.
        records = self._stored(rows) if self._may_find else [()] * len(rows)
        if returned:
            asked = [self._may_find and row.handle for row in rows]
            records = [found if ask else given for found, given, ask in zip(records, returned, asked, strict=True)]
        if guessing and not all(records):
            # Keys were changed, so the record under one row's key may be another row's.
            records = [() if self._differences(row, each) else each for row, each in zip(rows, records, strict=True)]
        for row, stored in zip(rows, records, strict=True):
            if stored:
                for name, sent, wire in self._differences(row, stored):
                    self._compare(row, name, sent, wire)
            elif row.handle or self._may_return or row in taken:
                self._lost(row)
            else:
                self.unverified.update(self._checked)
        self._drop_altered(rows)

    def _stored(self, rows: list[Row]) -> list[Wires]:
        """Each row's record, or nothing. Its fingerprint is noted now, before another row's trigger can move it."""
        asked = [index for index, row in enumerate(rows) if row.handle]
        stored: list[Wires] = [()] * len(rows)
        handles = [rows[index].handle or () for index in asked]
        for place, fingerprint, *values in self._records.find(self._by, handles, self._checked):
            stored[asked[place]], rows[asked[place]].fingerprint = tuple(values), fingerprint
        return stored

    def _differences(self, row: Row, stored: Wires) -> list[tuple[str, Wire, Wire]]:
        return [
            (name, sent, wire)
            for name, place, wire in zip(self._checked, self._places, stored, strict=False)
            if (sent := row.values[place]) != wire
            and (sent is not None or place not in self._defaults)
            and not _same(self._records.columns[name], sent, wire)
        ]

    def _compare(self, row: Row, name: str, meant: Wire, stored: Wire) -> bool:
        """Notes a difference on the row, and says whether there is one."""
        column = self._records.columns[name]
        if _same(column, meant, stored):
            return False
        by_type = not self._table.may_alter or not _same(column, meant, self._records.as_kept(column, meant))
        if by_type and self._table.transactional:
            row.failures = [*row.failures, reasons.would_alter(column, meant, stored)]
        else:
            row.updates = [*row.updates, reasons.altered(column, meant, stored)]
        return True

    def _lost(self, row: Row) -> None:
        """The row's record is not under the key that it should have."""
        row.handle = row.fingerprint = None
        table = self._table
        if table.row_security or table.view or not table.may_alter:  # it may be there unseen
            self.unverified.update(self._checked)
        elif row.old_values is None and table.transactional and not self._counting:
            self._counting = True
            raise TryAgain
        else:
            row.updates = [*row.updates, reasons.moved()]

    def _drop_altered(self, rows: list[Row]) -> None:
        if failed := [row for row in rows if row.failures]:
            for row in failed:
                row.fail(row.failures)
            raise TryAgain


def _same(column: Column, one: Wire, other: Wire) -> bool:
    return one == other or comparable(column, one) == comparable(column, other)
