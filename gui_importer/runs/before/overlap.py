"""Whether a table already holds rows of a file, judged by their values alone."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import closing
from itertools import chain, islice

from gui_importer.errors import Cancelled
from gui_importer.mapping import Plan
from gui_importer.runs.results import Watcher
from gui_importer.runs.rows.row import sound_rows
from gui_importer.runs.write.decider import places_of_defaults
from gui_importer.sources import CHUNK_ROWS, Source
from gui_importer.targets import Names, Records, Wires, comparable

_FEWEST_ALIKE, _MOST_ALIKE = 5, 64
_MOST = 0.75


class Overlap:
    """A file's rows, to be compared with the table's records in the columns `names`. Asking reads the table once."""

    def __init__(self, names: Names, plan: Plan, source: Source, records: Records, watcher: Watcher, start: int = 0):
        """The rows before the position `start` are known to be in, so neither they nor their twins count."""
        self._names, self._records, self._watcher = names, records, watcher
        columns = [records.columns[name] for name in names]
        sound = chain.from_iterable(sound_rows(names, plan, source, records, watcher))
        head = list(islice(sound, _MOST_ALIKE))
        filled_in = [at for at in places_of_defaults(plan, columns) if any(row.values[at] is None for row in head)]
        self._compared = [(place, column) for place, column in enumerate(columns) if place not in filled_in]
        self._first: list[Sequence[int]] = []
        self._whole: Counter[int] = Counter()
        known = set()
        for row in chain(head, sound):
            total = sum(digests := self._digests(row.values))
            if row.position < start:
                known.add(total)
            elif total not in known:
                self._whole[total] += 1
                if len(self._first) < _MOST_ALIKE:
                    self._first.append(digests)

    def is_found(self, among: int = 1, first: int = 0) -> bool:
        """Whether most of `among` rows are there, or most of the `first` rows are but for one mended column."""
        whole, wanted = self._whole.copy(), max(_MOST * min(among, self._whole.total()), 1)
        head = self._first[:first] if len(self._compared) > 2 else []
        nearly = {sum(digests) - digest: at for digests in head for at, digest in enumerate(digests)}
        found: dict[int, set[int]] = defaultdict(set)  # by the column that differs
        self._records.database.begin()
        self._records.database.lift_timeout()
        try:
            with closing(record for record in self._records.scan(self._names)) as stored:
                for count, record in enumerate(stored):
                    if not count % CHUNK_ROWS and self._watcher.should_stop():
                        raise Cancelled
                    if whole.get(total := sum(digests := self._digests(record))):
                        whole[total] -= 1
                        if (wanted := wanted - 1) <= 0:
                            return True
                    for others in nearly.keys() & [total - digest for digest in digests]:
                        found[nearly[others]].add(others)
        finally:
            self._records.database.rollback()
        return any(len(alike) >= max(_MOST * len(head), _FEWEST_ALIKE) for alike in found.values())

    def _digests(self, wires: Wires) -> Sequence[int]:
        """A row's digest is the sum of these, so one subtraction gives that of all its values but one."""
        return [hash(f"{place} {hash(comparable(column, wires[place]))}") for place, column in self._compared]
