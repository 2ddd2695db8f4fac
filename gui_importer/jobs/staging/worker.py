"""One connection's work: staged rows stepped into the real table, each in the same transaction as its flag."""

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from gui_importer.errors import Refused
from gui_importer.jobs.staging.integration import Rejected, Written
from gui_importer.jobs.staging.route import Route
from gui_importer.jobs.staging.translator import Translator
from gui_importer.language import clauses, tr
from gui_importer.mapping import Failure
from gui_importer.runs import Counts, ListedRow, Outcome, Try, Watcher
from gui_importer.runs.journal.format import Header
from gui_importer.runs.rows.row import Row, try_of
from gui_importer.runs.write.blame import Blamer
from gui_importer.runs.write.journal_commits import MOST_SECONDS, MOST_TRIES
from gui_importer.runs.write.pace import Pace
from gui_importer.runs.write.session import Session, Stopped
from gui_importer.runs.write.writer import Writer
from gui_importer.sources import CHUNK_ROWS
from gui_importer.stepping import Blame, Settled, Step, Stepper
from gui_importer.targets import Fault, Records, Table, decode, diagnose
from gui_importer.targets.retries import Retries, Retry
from gui_importer.targets.staging import LIST_LENGTH, Flag, Staging

_CHUNK_CHARACTERS = 16_000_000
_GOT_IN = (Outcome.INSERTED, Outcome.UPDATED, Outcome.UNCHANGED)


@dataclass(frozen=True)
class Piece:
    """Rows for one worker. Moving a piece twice does no more than moving it once."""

    stamps: dict[int, str] = field(repr=False)  # by id, in order
    flag: Flag  # that they have
    now: int
    attempts: dict[int, int] = field(repr=False)  # of those that have failed before
    overtaken: set[int] = field(repr=False)


@dataclass
class Moved:
    """What became of a piece. Tries and positions count from its start."""

    counts: Counts = field(default_factory=Counts)
    tries: list[Try] = field(default_factory=list)
    listed: list[ListedRow] = field(default_factory=list)
    left: list[int] = field(default_factory=list)  # rows that were changed, removed or held by someone else
    notes: list[str] = field(default_factory=list)
    stop: str | None = None  # why the rest was not moved


class _Redo(Exception):
    """The open transaction is lost or void."""


class _Rejection(Fault):
    """A write step's own verdict."""


class WorkerSession(Session):
    """Takes no lock, since the run's coordinator holds the job's."""

    def __init__(self, route: Route, header: Header, watcher: Watcher) -> None:
        self.route = route
        super().__init__(route.address, route.table, header, watcher)

    def _lock(self, table: Table) -> None:
        Staging(self.database, self.route.staging).share()


class Mover:
    def __init__(self, session: Session, route: Route, watcher: Watcher) -> None:
        self._session, self._route, self._watcher = session, route, watcher
        self._stepper = Stepper(self._try, None, None, self._note_try, diagnose, retries=0)
        self._pace = Pace()
        self._records: Records | None = None
        self._hooks_started = False
        self._refused_marks = 0  # in a row
        columns = map(route.staging.table.column, route.plan.layout.headers)
        self._long = [place for place, each in enumerate(columns, 1) if _may_be_long(each.declared, each.length)]

    def move(self, piece: Piece) -> Moved:
        self._piece, self._moved, self._todo = piece, Moved(), list(piece.stamps)
        self._spoilers: dict[int, Sequence[Failure]] = {}
        self._unmarked = False  # some row could not be flagged
        self._in_doubt: list[Row] = []
        self._stepper.tries = 0
        self._tries: list[Try] = []
        try:
            self._session.persist(self._go_on)
        except (Stopped, Refused) as stop:
            self._session.database.rollback()
            self._moved.stop = str(stop)
        return self._moved

    def _go_on(self) -> None:
        while self._todo:
            try:
                self._recover()
                self._session.check_stop()
                for rows in self._translator.batches(self._read(), self._moved.counts.read):
                    self._step_through(rows)
            except _Redo:
                self._hooks_started = False
                self._session.database.rollback()
            except Fault:
                self._hooks_started = False
                raise

    def _recover(self) -> None:
        session, route = self._session, self._route
        if self._records is not session.records:
            self._staging = Staging(session.database, route.staging)
            self._retries = Retries(session.database, route.staging.table)
            self._translator = Translator(route, session.records)
            self._writer = Writer(route.plan, session.records, route.finder, lambda rows: None)
            self._blamer = Blamer(route.plan.columns, session.records, self._writer)
            self._pace.start_over()
            self._records, self._hooks_started = session.records, False
        self._open: list[Row] = []
        self._begun: float | None = None
        if self._in_doubt:
            self._ask_flags()
        if self._unmarked:
            self._leave_changed()
        if not self._hooks_started:
            for hook in session.hooks:
                hook.started()
            self._hooks_started = True

    def _ask_flags(self) -> None:
        """A flag shows whether the commit whose answer was lost has landed. If none would, repeating does no harm."""
        rows = self._in_doubt
        witness = next((row for row in rows if _flag_of(row) is not self._piece.flag), None)
        with self._session.reading():
            landed = witness is not None and self._staging.has_flag(witness.number, _flag_of(witness))
        self._in_doubt = []
        if landed:
            self._count(rows)

    def _leave_changed(self) -> None:
        ids = self._todo[:CHUNK_ROWS]  # those further on too, or each would cost a transaction in its turn
        with self._session.reading():
            stamps = self._staging.free_stamps(ids)
        changed = {row_id for row_id in ids if stamps.get(row_id) != self._piece.stamps[row_id]}
        self._unmarked = False
        if self._refused_marks > 2 and not changed:
            text = tr("The flags in {table} cannot be set: a trigger or policy discards the change.")
            raise Stopped(text.format(table=self._route.staging.table.name))
        self._leave(changed)

    def _leave(self, ids: set[int]) -> None:
        self._moved.left += sorted(ids)
        self._todo = [row_id for row_id in self._todo if row_id not in ids]

    def _read(self) -> list[tuple[Any, ...]]:
        found: list[tuple[Any, ...]] = []
        asked = size = 0
        self._begin()
        while asked < min(len(self._todo), CHUNK_ROWS) and size < _CHUNK_CHARACTERS:
            # Rows may be long, so the first few show how many more will fit.
            room = _CHUNK_CHARACTERS * asked // (size + 1) + 1 if asked else 16 if self._long else LIST_LENGTH
            ids = self._todo[asked : min(asked + min(room, LIST_LENGTH), CHUNK_ROWS)]
            part = self._staging.read(ids, self._piece.flag, self._translator.columns)
            size += sum([len(row[at]) for at in self._long for row in part if isinstance(row[at], str | bytes)])
            found += part
            asked += len(ids)
        if len(found) < asked:
            self._leave(set(self._todo[:asked]).difference(int(row[0]) for row in found))
        if not found:
            self._session.database.rollback()
        return found

    def _begin(self) -> None:
        if self._begun is None:
            self._session.begin()
            self._begun = time.monotonic()

    def _step_through(self, rows: list[Row]) -> None:
        for row in rows if self._piece.overtaken or self._spoilers else ():
            if row.number in self._piece.overtaken:
                row.settled, row.failures, row.repairs = Outcome.SKIPPED, (), ()
            elif row.number in self._spoilers:
                row.fail(self._spoilers[row.number])
        self._chunk, before = rows, len(self._todo)
        while portion := rows[before - len(self._todo) :][: self._pace.rows]:
            self._send(portion)
            self._pace.fit(len(portion))

    def _send(self, rows: list[Row]) -> None:
        for settled in self._stepper.run(rows):
            self._take(settled)
            if not self._open:
                continue
            stopping = self._watcher.should_stop()
            due = len(self._tries) >= MOST_TRIES or time.monotonic() - (self._begun or 0) > MOST_SECONDS
            if stopping or due or self._pace.overdue or self._open[-1] is rows[-1]:
                self._commit()
            if stopping and self._todo:
                self._session.check_stop()
            if self._pace.overdue:
                return

    def _try(self, rows: list[Row]) -> None:
        self._sent = rows
        self._begin()
        try:
            with self._session.database.trying():
                self._write(rows)
        except Fault as fault:
            if fault.unknown:
                self._blamer.judge(fault, rows, self._chunk)
            raise

    def _write(self, rows: list[Row]) -> None:
        try:
            with self._pace.timing(rows) as until:
                self._writer.write(rows, len(rows), until)
                self._call_steps(rows)
        except Fault as fault:
            if fault.blame is Blame.ROW and fault.ended_transaction and fault.index is not None:
                self._spoilers[rows[fault.index].number] = [self._writer.refusal(rows[fault.index], fault)]
                raise _Redo from None
            raise

    def _call_steps(self, rows: list[Row]) -> None:
        if not self._route.steps:
            return
        columns = list(map(self._route.table.column, self._route.plan.columns))
        written = [
            Written(row.number, row.outcome, {c.name: decode(c, v) for c, v in zip(columns, row.values, strict=True)})
            for row in rows
            if row.outcome and row.outcome in _GOT_IN
        ]
        try:
            for step in self._route.steps if written else ():
                step(self._session.database, written)
        except Rejected as rejected:
            raise _Rejection(Blame.ROW, str(rejected)) from None
        except Fault as fault:
            fault.unknown = False  # a control takes no step, so it would prove nothing
            raise

    def _note_try(self, step: Step) -> None:
        self._tries.append(try_of(step, self._sent))

    def _take(self, settled: Settled[Row]) -> None:
        rows = [row for row in settled.succeeded if row.outcome]
        for failed in settled.failed:
            row, fault = failed.item, failed.error
            assert isinstance(fault, Fault)
            own = isinstance(fault, _Rejection)
            row.fail([Failure(None, "rejected", fault.message) if own else self._writer.refusal(row, fault)])
            rows.append(row)
        for row in rows:
            row.try_number = settled.step.number
        self._open += rows

    def _commit(self) -> None:
        session, rows = self._session, self._open
        session.check_table()
        self._mark(rows)
        for hook in session.hooks:
            hook.before_commit(self._route.plan.columns, self._route.finder.columns, rows)
        self._moved.notes += [*session.records.before_commit(), *self._writer.read_back.note()]
        self._in_doubt = rows
        session.database.commit()
        self._in_doubt, self._open, self._begun = [], [], None
        session.made_progress()
        self._count(rows)

    def _mark(self, rows: list[Row]) -> None:
        failed = [row for row in rows if row.outcome is Outcome.FAILED]
        ids, self._unmarked = [row.number for row in rows], True
        done = [row.number for row in rows if row.outcome is not Outcome.FAILED] if failed else ids
        for flag, chosen in ((Flag.DONE, done), (Flag.FAILED, [row.number for row in failed])):
            if not self._staging.mark(chosen, self._piece.stamps, flag):
                self._refused_marks += 1
                raise _Redo
        self._unmarked, self._refused_marks = False, 0
        # A row that a person has sent again may have an entry too.
        known = ids if self._piece.attempts else [each.row_id for each in self._retries.between(ids[0], ids[-1])]
        self._retries.remove(sorted(set(known).intersection(ids)) if known else [])
        self._retries.add(list(map(self._retry, failed)))

    def _retry(self, row: Row) -> Retry:
        before, ladder, now = self._piece.attempts.get(row.number, 0), self._route.ladder, self._piece.now
        reason = clauses(failure.reason for failure in row.failures)
        next_try = now + ladder[before] if before < len(ladder) else None
        return Retry(row.number, before + 1, now, next_try, row.failures[0].column, str(row.failures[0].kind), reason)

    def _count(self, rows: list[Row]) -> None:
        listed = [_listed(row) for row in rows if row.failures or row.repairs or row.updates]
        tally = Counter([row.outcome for row in rows])
        corrected = sum(bool(row.corrections) for row in listed)
        self._moved.counts += Counts(**{outcome.value: tally[outcome] for outcome in Outcome}, corrected=corrected)
        self._moved.listed += listed
        self._moved.tries += self._tries
        self._tries = []
        del self._todo[: len(rows)]


def _may_be_long(declared: str, length: int | None) -> bool:
    unbounded = not declared or any(word in declared.lower() for word in ("text", "lob", "byte", "json", "xml", "var"))
    return length > 1000 if length else unbounded


def _flag_of(row: Row) -> Flag:
    return Flag.FAILED if row.outcome is Outcome.FAILED else Flag.DONE


def _listed(row: Row) -> ListedRow:
    assert row.outcome
    corrections = [*row.repairs, *row.updates] if row.outcome in _GOT_IN else []
    return ListedRow(row.number, row.position, row.try_number, row.outcome, row.cells, list(row.failures), corrections)
