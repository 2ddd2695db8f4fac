"""Keeping a sequence ahead of the ids that a file supplies."""

from collections.abc import Sequence

from gui_importer.language import tr
from gui_importer.targets.database import Database
from gui_importer.targets.wire import Wires


class IdSequence:
    """A column's sequence. `setval` outlives a rollback, so it waits for the commit unless a blank id needs it."""

    def __init__(self, database: Database, name: str) -> None:
        self._database = database
        self._name = name
        self._highest: int | None = None  # supplied since the sequence was last moved
        rights = "SELECT has_sequence_privilege($1, 'UPDATE'), has_sequence_privilege($1, 'SELECT, USAGE')"
        may_set, self._may_read = database.execute(rights, [name])[0]
        self._may_move = may_set and self._may_read

    def forget(self) -> None:
        self._highest = None

    def supplied(self, ids: Sequence[str]) -> None:
        self._highest = max(*map(int, ids), self._highest or 0)

    def fill(self, rows: Sequence[Wires], place: int, tentative: bool) -> Sequence[Wires]:
        """Make sure that the blank ids of `rows` come out above the supplied ones."""
        if self._highest is None:
            return rows
        if self._may_move and not tentative:
            self.move()
            return rows
        if not self._may_read or self._last() >= self._highest:
            return rows
        first = self._highest + 1
        return [(*row[:place], str(first + step), *row[place + 1 :]) for step, row in enumerate(rows)]

    def move(self) -> list[str]:
        """Move past the supplied ids, or say why not."""
        highest, self._highest = self._highest, None
        if highest is None or (self._may_read and self._last() >= highest):
            return []
        if not self._may_move:
            return [
                tr(
                    "This user may not move the sequence {sequence} past the file's own ids: "
                    "have its owner do so with setval, or later inserts may clash with them."
                ).format(sequence=self._name)
            ]
        self._database.execute(
            """SELECT setval(seqrelid, least($2, seqmax)) FROM pg_sequence WHERE seqrelid = $1::regclass
            AND $2 > coalesce(pg_sequence_last_value(seqrelid), seqstart - 1)""",
            [self._name, highest],
        )
        return []

    def _last(self) -> int:
        # One that was restarted and not drawn on since gives no last value.
        [(last, may_select, start)] = self._database.execute(
            """SELECT pg_sequence_last_value(seqrelid), has_sequence_privilege(seqrelid, 'SELECT'), seqstart
            FROM pg_sequence WHERE seqrelid = $1::regclass""",
            [self._name],
        )
        if last is None and may_select:
            return int(self._database.execute(f"SELECT last_value - 1 FROM {self._name}")[0][0])
        return int(start - 1 if last is None else last)
