"""The coordinator's reading: which rows are next, and how they are split.

The work goes in waves, one page each. No key is in two shards of a wave, and a wave ends before the next begins, so
each key's rows are written in order. Only a row that comes out of turn has to be checked against later ones.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from gui_importer.jobs.staging.keys import Keys
from gui_importer.jobs.staging.route import Route
from gui_importer.jobs.staging.shards import split
from gui_importer.jobs.staging.translator import Translator
from gui_importer.jobs.staging.worker import Moved, Piece
from gui_importer.language import tr
from gui_importer.mapping import Failure
from gui_importer.runs import Counts, ListedRow, Outcome
from gui_importer.runs.write.session import Session
from gui_importer.sources import CHUNK_ROWS
from gui_importer.targets import Records
from gui_importer.targets.retries import Retries, Retry
from gui_importer.targets.staging import Flag, Staging

T = TypeVar("T")

SHARD_ROWS = CHUNK_ROWS
MOST_ROWS = 4 * CHUNK_ROWS  # in one wave


@dataclass(frozen=True)
class Wave:
    """One page of staged rows, dealt into pieces that can be moved at the same time."""

    shards: list[Piece]
    last: Piece | None  # to be moved alone, after the shards


class Pager:
    """The reader of a staging table's ids: first the rows that wait, then those whose retry is due."""

    def __init__(self, session: Session, route: Route, clock: Callable[[], float]) -> None:
        self._session, self._route, self._clock = session, route, clock
        self._began = int(clock())
        self._last_due: Retry | None = None
        self._connect()
        with session.reading():
            waiting, first, self._last = self._staging.waiting()
            self._after = first - 1 if waiting else self._last
            self._last_done = self._staging.last_done(self._after) if waiting else 0
            self._due = self._retries.count_due(self._began)
            unflagged = self._staging.has_unflagged()
        self.total = waiting + self._due
        text = tr("Rows whose {flag} is NULL were not taken. Set it to 0, and make 0 its default.")
        self.notes = [text.format(flag=route.staging.flag)] if unflagged else []

    def next_waiting(self, shards: int) -> Wave | None:
        """Rows that arrive after the run began are left to the next one, so that every run ends."""

        def read() -> tuple[int, Wave | None]:
            keyed = shards > 1 or self._after < self._last_done
            found = self._staging.page(self._after, self._last, _page_rows(shards), self._columns if keyed else ())
            if not found:
                return self._last, None
            return int(found[-1][0]), self._wave(found, Flag.WAITING, {}, shards, self._last_done)

        if self._after >= self._last:
            return None
        self._after, wave = self._reading(read)
        return wave

    def next_due(self, shards: int) -> Wave | None:
        """Ask only when the last wave has ended: it may hold later rows for these keys."""

        def read() -> tuple[Retry | None, Wave | None]:
            due = self._retries.due(self._began, self._last_due, _page_rows(shards))
            if not due:
                return None, None
            attempts = {retry.row_id: retry.attempts for retry in due}
            found = self._staging.stamped(sorted(attempts), Flag.FAILED, self._columns)
            self._retries.remove(sorted(attempts.keys() - {int(row[0]) for row in found}))  # a person saw to them
            return due[-1], self._wave(found, Flag.FAILED, attempts, shards, None)

        if not self._due:
            return None
        self._last_due, wave = self._reading(read)
        return wave

    def again(self, ids: Sequence[int], like: Piece) -> tuple[Wave, Moved]:
        """For rows that a worker left: those that still wait, as they are now, and those whose flag is set."""

        def read() -> tuple[Wave, Moved]:
            found = self._staging.stamped(ids, like.flag, self._columns)
            rest = sorted(set(ids).difference(int(row[0]) for row in found))
            return self._wave(found, like.flag, like.attempts, 1, None), self._flagged(rest)

        return self._reading(read)

    def _flagged(self, ids: list[int]) -> Moved:
        """A worker that died after a commit could not say what it had done, but the flags do."""
        if not ids:
            return Moved()
        done = len(self._staging.read(ids, Flag.DONE, ()))
        wanted = set(ids)
        retries = [retry for retry in self._retries.between(ids[0], ids[-1]) if retry.row_id in wanted]
        listed = failed_rows(self._route, self._session.records, self._staging, retries)
        note = tr("Some rows were flagged as done by a worker that did not report back. They count as unchanged.")
        return Moved(Counts(unchanged=done, failed=len(listed)), listed=listed, notes=[note] if done else [])

    def _wave(
        self, found: list[Any], flag: Flag, attempts: Mapping[int, int], shards: int, last_done: int | None
    ) -> Wave:
        """No row after `last_done` is done, if that is known."""
        stamps = {int(row[0]): row[1] for row in found}
        ids, now = list(stamps), int(self._clock())
        out_of_turn = len(ids) if last_done is None else sum(row_id < last_done for row_id in ids)
        keys = self._keys.translator.rows(found if shards > 1 else found[:out_of_turn], skip=2)
        overtaken = self._keys.overtaken(keys[:out_of_turn], self._staging)

        def piece(own: list[int]) -> Piece:
            tried = {row_id: attempts[row_id] for row_id in own} if attempts else {}
            return Piece({row_id: stamps[row_id] for row_id in own}, flag, now, tried, overtaken.intersection(own))

        if shards == 1 or not ids:
            return Wave([piece(ids)] if ids else [], None)
        by = [row[-1] for row in found] if self._route.shard_by else None
        dealt, last = split(ids, self._keys.likenesses(keys), shards, by)
        return Wave(list(map(piece, dealt)), piece(last) if last else None)

    def _reading(self, read: Callable[[], T]) -> T:
        def work() -> T:
            if self._records is not self._session.records:
                # The lock went with the old connection, so another run may have been at work.
                self._last_done = max(self._last_done, self._last + 1)
                self._connect()
            self._session.begin()
            result = read()
            self._session.commit()
            return result

        return self._session.persist(work)

    def _connect(self) -> None:
        session, route = self._session, self._route
        self._staging = Staging(session.database, route.staging)
        self._retries = Retries(session.database, route.staging.table)
        self._keys = Keys(route, session.records)
        self._columns = (*self._keys.translator.columns, *filter(None, [route.shard_by]))
        self._records = session.records


def failed_rows(route: Route, records: Records, staging: Staging, retries: Sequence[Retry]) -> list[ListedRow]:
    """Those of the rows that are still flagged as failed, with their cells and reasons."""
    by_id = {retry.row_id: retry for retry in retries}
    translator = Translator(route, records)
    return [
        ListedRow(row.number, row.position, 0, Outcome.FAILED, row.cells, [_failure(by_id[row.number])], [])
        for row in translator.rows(staging.read(sorted(by_id), Flag.FAILED, translator.columns))
    ]


def _failure(retry: Retry) -> Failure:
    return Failure(retry.column, retry.kind, retry.reason)


def _page_rows(shards: int) -> int:
    return min(shards * SHARD_ROWS, MOST_ROWS)
