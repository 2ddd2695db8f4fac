"""`skip-existing` with no key: whole rows are compared and counted.

A row is skipped while the table has a record like it that no earlier row has claimed. So overlapping
statements load once, two equal payments both stay, and a resumed run decides as the first did.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, product

from gui_importer.mapping import Plan
from gui_importer.runs.results import Outcome
from gui_importer.runs.rows.row import Row
from gui_importer.runs.write.decider import places_of_defaults
from gui_importer.runs.write.session import Session
from gui_importer.targets import Value, Wires, comparable

_Likeness = tuple[object, ...]
_ANY = object()  # a blank that the database fills in


class Twins:
    """A count of the table's records that equal rows of a file, from which each row may claim one."""

    def __init__(self, plan: Plan, session: Session, chunks: Iterable[list[Row]], settled_until: int = 0) -> None:
        """The rows before the position `settled_until` are known to be in the table, and so choose first."""
        self._columns = [session.records.columns[name] for name in plan.columns]
        self._defaults = places_of_defaults(plan, self._columns)
        unmatched: tuple[Counter[_Likeness], ...] = Counter(), Counter()
        for row in chain.from_iterable(chunks):
            if not row.settled:
                unmatched[row.position >= settled_until][self._likeness(row.values)] += 1
        blanks = {tuple(i for i in self._defaults if like[i] is _ANY) for like in chain(*unmatched)}
        searches = list(product(filter(None, unmatched), sorted(blanks, key=len)))
        self._stored: Counter[_Likeness] = Counter()
        with session.reading():
            for record in session.records.scan(plan.columns):
                values = self._comparable(record)
                for rows, blank in searches:
                    like = tuple(_ANY if place in blank else value for place, value in enumerate(values))
                    if rows.get(like):
                        rows[like] -= 1
                        self._stored[like] += 1
                        break

    def claim(self, rows: list[Row]) -> list[Row]:
        """Mark the rows that are in the table. It must see the same rows as were counted, in their order."""
        for row in rows:
            if not row.settled and self._stored.get(like := self._likeness(row.values)):
                self._stored[like] -= 1
                row.settled = Outcome.SKIPPED
        return rows

    def _comparable(self, wires: Wires) -> list[Value]:
        return [comparable(column, wire) for column, wire in zip(self._columns, wires, strict=True)]

    def _likeness(self, wires: Wires) -> _Likeness:
        values = self._comparable(wires)
        return tuple(_ANY if value is None and place in self._defaults else value for place, value in enumerate(values))
