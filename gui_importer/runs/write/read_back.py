"""Reading records back within their try, to see that they hold what the rows brought.

A value that its column's type altered fails its row. One that a trigger altered is listed as a correction.
"""

from collections.abc import Callable, Sequence
from itertools import chain

from gui_importer.language import tr
from gui_importer.mapping import Plan
from gui_importer.runs.journal.format import Finder, as_handle
from gui_importer.runs.rows import reasons
from gui_importer.runs.rows.row import Row
from gui_importer.targets import Fault, Kind, Names, Records, Wire, Wires, dropped, same_value


class TryAgain(Exception):
    """Raised within a try that must be taken back and made again, now that more is known."""


class ReadBack:
    """Sends inserts, finds out which record each row became, and compares the two.

    It takes on trust only a plain table's lossless columns, and a key that such a table has just accepted as unique.
    """

    def __init__(self, plan: Plan, records: Records, finder: Finder, defaults: Sequence[int]) -> None:
        self._records, self._names, self._by, self._defaults = records, plan.columns, finder.columns, defaults
        table = self._table = records.table
        doubted = tuple(name for name in plan.columns if table.may_alter or not records.columns[name].lossless)
        readable = not doubted or records.is_readable()
        self._checked = doubted if readable else ()
        self._places = [plan.columns.index(name) for name in self._checked]
        # The two ways to see a new record: the insert returns it, or a lookup by its key finds it.
        self._may_return = readable and records.can_return(self._by + self._checked)
        self._may_find = readable and bool(self._by) and (finder.lasting or not self._may_return)
        self._singly = False  # one row's trigger has been seen to change another row's record
        self._unverified: set[str] = set() if readable else set(doubted)

    def note(self) -> list[str]:
        """A sentence for the summary, if some values could not be read back."""
        text = tr("Not verified, since the records could not be read back: that {columns} kept the values sent.")
        columns = ", ".join(name for name in self._names if name in self._unverified)
        return [text.format(columns=columns)] if columns else []

    def insert(self, rows: list[Row], keys: list[Wires]) -> None:
        """Gives each row its handle. `keys` are the rows' own values for the finder, if they bring them."""
        if self._singly and len(rows) > 1:
            for index in range(len(rows)):
                try:
                    self.insert(rows[index : index + 1], keys[index : index + 1])
                except Fault as fault:
                    fault.index = index
                    raise
            return
        trusted = bool(keys) and not self._table.may_alter and None not in chain.from_iterable(keys)
        for row, key in zip(rows, keys, strict=False):
            row.handle = key if trusted else as_handle(key)
        if self._checked and self._may_return and not (trusted and self._may_find):
            stored = self._insert_returning(rows)
        else:
            stored = self._insert_and_look(rows, trusted)
        for row, record in zip(rows, stored, strict=False):
            for name, sent, wire in self._differences(row, record):
                self._compare(row, name, sent, wire)
        if self._checked:
            self._drop_altered(rows)

    def check_updates(self, rows: list[Row], found: Callable[[Row], dict[str, Wire]]) -> None:
        """`found` gives what a row's record held before. What a trigger changed besides is added to the old values."""
        if not self._checked:
            return
        for row, stored in zip(rows, self._look_up(rows), strict=True):
            if not stored:
                self._lose(row)
                continue
            assert row.old_values is not None
            before = found(row)
            for name, place, wire in zip(self._checked, self._places, stored, strict=True):
                if name in row.old_values:
                    self._compare(row, name, row.values[place], wire)
                elif row.values[place] is not None and self._compare(row, name, before[name], wire):
                    row.old_values[name] = before[name]
            if self._table.has_triggers and self._records.fingerprinting.by_column:
                for name in self._records.fingerprinting.differing(row.fingerprint, row.old_fingerprint):
                    # A time is most likely a stamp, which an undo should set anew.
                    if name in before and self._records.columns[name].kind is not Kind.DATETIME:
                        row.old_values.setdefault(name, before[name])
        self._drop_altered(rows)

    def _send(self, rows: list[Row], returning: Names) -> list[Wires]:
        return self._records.insert(self._names, [row.values for row in rows], self._defaults, returning)

    def _insert_returning(self, rows: list[Row]) -> list[Wires]:
        """Where the database says what it has stored. Gives each row's record."""
        count = len(self._by)
        returned = self._send(rows, self._by + self._checked)
        for row, record in zip(rows, returned, strict=True):
            row.handle = as_handle(record[:count])
        stored = found = [record[count:] for record in returned]
        if self._table.may_alter and self._may_find:
            pairs = zip(rows, stored, self._look_up(rows), strict=True)
            found = [now if row.handle else then for row, then, now in pairs]
        if len(rows) > 1 and self._table.transactional and (found != stored or () in stored):
            self._singly = True
            raise TryAgain
        if () in stored:
            raise dropped()
        for row, record in zip(rows, found, strict=True):
            if not record:
                self._lose(row)
        return found

    def _insert_and_look(self, rows: list[Row], trusted: bool) -> list[Wires]:
        """Where it gives at most the key. A key that it does not give is the record's only if it was absent before."""
        guessing = self._table.may_alter and self._may_find
        taken = [row for row, record in zip(rows, self._look_up(rows), strict=True) if record] if guessing else []
        returning = self._by if self._by and not trusted and self._records.can_return(self._by) else ()
        for row, key in zip(rows, self._send(rows, returning), strict=False):
            row.handle = as_handle(key) if key else row.handle
        if not (self._checked and self._may_find):
            self._unverified.update(self._checked)
            return []
        keyed = [row for row in rows if row.handle]
        for row in taken:
            row.handle = None
        stored = dict(zip(keyed, self._look_up(keyed), strict=True))
        # Once some key was changed, the record under one row's key may be another row's.
        doubtful = guessing and not all(stored.values())
        for row in keyed:
            if not stored[row] or (doubtful and self._differences(row, stored[row])):
                self._lose(row)
                del stored[row]
        if len(keyed) < len(rows):
            self._unverified.update(self._checked)
        return [stored.get(row, ()) for row in rows]

    def _look_up(self, rows: list[Row]) -> list[Wires]:
        """Each row's one record, or nothing. Its fingerprint is noted now, before a later row's trigger can move it."""
        asked = [row for row in rows if row.handle]
        found: dict[Row, Wires] = {}
        for place, fingerprint, *values in self._records.find(self._by, [r.handle or () for r in asked], self._checked):
            row = asked[place]
            found[row], row.fingerprint = () if row in found else tuple(values), fingerprint
        return [found.get(row, ()) for row in rows]

    def _differences(self, row: Row, stored: Wires) -> list[tuple[str, Wire, Wire]]:
        return [
            (name, sent, wire)
            for name, place, wire in zip(self._checked, self._places, stored, strict=False)
            if (sent := row.values[place]) != wire
            and (sent is not None or place not in self._defaults)
            and not same_value(self._records.columns[name], sent, wire)
        ]

    def _compare(self, row: Row, name: str, meant: Wire, stored: Wire) -> bool:
        """Notes a difference on the row, and says whether there is one."""
        column = self._records.columns[name]
        if same_value(column, meant, stored):
            return False
        by_type = not self._table.may_alter or not same_value(column, meant, self._records.as_kept(column, meant))
        if by_type and self._table.transactional:
            row.failures = [*row.failures, reasons.would_alter(column, meant, stored)]
        else:
            row.updates = [*row.updates, reasons.altered(column, meant, stored)]
        return True

    def _lose(self, row: Row) -> None:
        """The row's record is not under the key that it should have, so the row keeps no handle."""
        row.handle = row.fingerprint = None
        table = self._table
        if table.row_security or table.view or not table.may_alter:  # it may be there unseen
            self._unverified.update(self._checked)
        else:
            row.updates = [*row.updates, reasons.moved()]

    def _drop_altered(self, rows: list[Row]) -> None:
        if failed := [row for row in rows if row.failures]:
            for row in failed:
                row.fail(row.failures)
            raise TryAgain
