"""A dry run on a table that cannot roll back: lookups are real, and writes only remembered."""

from collections.abc import Collection, Sequence
from typing import cast

from gui_importer.stepping import Blame
from gui_importer.targets import Cause, Fault, FoundRecord, Names, Records, RowLock, Update, Wire, Wires


class DryRecords:
    """Stands in for a table's `Records` before a `Writer`, which on such a table asks for nothing else."""

    @classmethod
    def over(cls, records: Records) -> Records:
        return cast(Records, cls(records))

    def __init__(self, records: Records) -> None:
        self.table, self.columns = records.table, records.columns
        self._real = records
        self._keys = [key.columns for key in records.table.keys]
        self._written: dict[tuple[Names, Wires], dict[str, Wire]] = {}

    def can_return(self, columns: Names) -> bool:
        return False

    def is_readable(self) -> bool:
        return False  # there is nothing to read back

    def exact_values(self, by: Names, handles: Sequence[Wires], columns: Names) -> list[tuple[int, str, bytes]]:
        return []

    def find(
        self, by: Names, handles: Sequence[Wires], columns: Names = (), lock: RowLock = RowLock.NONE
    ) -> list[FoundRecord]:
        if by not in self._keys:
            self._keys.append(by)
        stored = self._real.find(by, handles, columns)
        found = [record for record in stored if (by, handles[record[0]]) not in self._written]
        under = {record[0]: dict(zip(columns, record[2:], strict=True)) for record in stored}
        for index, handle in enumerate(handles):
            if (by, handle) in self._written:
                values = under.get(index, {}) | self._written[by, handle]
                found.append((index, repr(handle), *(values.get(name) for name in columns)))
        return found

    def insert(self, columns: Names, rows: Sequence[Wires], defaults: Collection[int], returning: Names) -> list[Wires]:
        records = [dict(zip(columns, row, strict=True)) for row in rows]
        handles = {key: [tuple(map(record.get, key)) for record in records] for key in self._keys}
        stored = {key: {record[0] for record in self._real.find(key, handles[key])} for key in self._keys}
        for index, record in enumerate(records):
            own = [(key, handles[key][index]) for key in self._keys if None not in handles[key][index]]
            for key, handle in own:
                if self.table.key_over(key) and (index in stored[key] or (key, handle) in self._written):
                    raise Fault(Blame.ROW, "", Cause.DUPLICATE, columns=key, index=index)
            self._written |= dict.fromkeys(own, record)
        return []

    def update_each(self, by: Names, updates: Sequence[Update]) -> None:
        for update in updates:
            self._written.setdefault((by, update.handle), {}).update(zip(update.columns, update.values, strict=True))
