"""Sending rows through the variable-step algorithm, commit by commit, until they are settled or the run stops."""

import math
import time
from collections.abc import Iterable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Protocol

from gui_importer.errors import Refused
from gui_importer.language import tr, trn
from gui_importer.mapping import Failure, Plan
from gui_importer.options import Settings, Strategy
from gui_importer.runs.journal.entry import JournalEntry
from gui_importer.runs.journal.store import JournalError
from gui_importer.runs.recovery.audit import Audit
from gui_importer.runs.recovery.witness import settle_last_commit
from gui_importer.runs.results import Outcome, Progress, Run, State, Watcher
from gui_importer.runs.rows.row import Row, try_of
from gui_importer.runs.write.blame import Blamer
from gui_importer.runs.write.dry_records import pretending
from gui_importer.runs.write.hooks import Hook
from gui_importer.runs.write.journal_commits import Ledger
from gui_importer.runs.write.pace import Pace
from gui_importer.runs.write.session import Session, Stopped
from gui_importer.runs.write.writer import Writer, written
from gui_importer.sources import CHUNK_ROWS
from gui_importer.stepping import Adaptive, Blame, Classic, Settled, Step, Stepper
from gui_importer.targets import Fault, Records, diagnose

FIRST_ROWS = 100  # enough to tell that most rows fail
_PACE_SECONDS = 0.5  # under a rate limit, a transaction holds this much of the allowance


class _Spoiled(Exception):
    """A row took the whole transaction with it."""


class Supply(Protocol):
    total: int

    def remaining(self) -> tuple[int, Iterable[list[Row]]]:
        """How many rows the journal shows as settled, and the others in chunks. Asked anew after each fault."""


class Sender:
    """The write loop of a file's run: it tries rows, commits them, and goes on from the journal after a fault."""

    def __init__(
        self,
        entry: JournalEntry,
        session: Session,
        watcher: Watcher,
        settings: Settings,
        supply: Supply,
        audit: Audit,
        plan: Plan | None = None,
    ) -> None:
        self._audit, self._audited = audit, session.records
        self._plan = plan or entry.run().plan
        self._entry, self._session, self._watcher, self._settings, self._supply = (
            entry,
            session,
            watcher,
            settings,
            supply,
        )
        self._tentative = settings.dry_run or settings.all_or_nothing
        strategy = Classic() if settings.strategy is Strategy.CLASSIC else Adaptive()
        self._stepper = Stepper(self._try, None, strategy, self._note_try, diagnose, retries=0)
        self._spoilers: dict[int, Sequence[Failure]] = {}
        self._sent: list[Row] = []
        # The classic sizes are small as they are, and a portion's end would break their sequence.
        self._pace = Pace(CHUNK_ROWS) if settings.strategy is Strategy.CLASSIC else Pace()
        self._may_ask = not self._tentative and entry.position() == 0
        self._started = time.monotonic()
        self._first_done: int | None = None
        self._done = self._failed = 0
        self.stop: Exception | None = None

    def send(self, final_state: State = State.FINISHED, final_reason: str | None = None) -> Run:
        """Why it stopped early, if it did, is in the run and in `stop`."""
        entry = self._entry
        run = entry.run()
        try:
            entry.set_state(State.RUNNING)
            self._session.persist(self._send_remaining)
            entry.set_state(final_state, self._why_nothing_written() or final_reason)
        except (Stopped, Refused) as stop:
            self.stop = stop
            if self._session.database.rollback():
                with suppress(Fault, JournalError):
                    self._end_hooks()
            with suppress(JournalError):  # a full disk: the run then shows as interrupted by itself
                run = entry.run()
                if self._tentative and not entry.witness() and not entry.position():
                    entry.show_rolled_back()
                entry.set_state(State.INTERRUPTED, str(stop))
                run = entry.run()
            return replace(run, state=State.INTERRUPTED, stop_reason=str(stop))
        return entry.run()

    def _why_nothing_written(self) -> str | None:
        if self._settings.dry_run or not (self._tentative and self._failed):
            return None
        text = trn(
            "Nothing was written: {count} row failed.", "Nothing was written: {count} rows failed.", self._failed
        )
        return text.format(count=f"{self._failed:,}")

    def _send_remaining(self) -> None:
        while True:
            self._recover()
            self._done, chunks = self._supply.remaining()
            self._first_done = min(self._done, self._done if self._first_done is None else self._first_done)
            self._watcher.on_commit(self._progress(), [])
            with suppress(_Spoiled):
                for chunk in chunks:
                    for rows in self._paced(chunk):
                        self._send(rows)
                break
        if self._settings.dry_run or (self._tentative and self._failed):
            self._session.database.rollback()
            self._entry.show_rolled_back()
        elif self._tentative:
            self._ledger.commit(last=True)
        self._end_hooks()

    def _hooks(self) -> list[Hook]:
        return [] if self._settings.dry_run else self._session.hooks

    def _end_hooks(self) -> None:
        for hook in self._hooks():
            self._entry.add_notes(hook.ended())

    def _recover(self) -> None:
        entry, records = self._entry, self._session.records
        settle_last_commit(entry, self._session)
        if records is not self._audited:  # the connection was lost, or the table altered
            self._audit.check()
            self._audited = records
        for hook in self._hooks():
            hook.started()
        records.tentative = self._tentative
        self._ledger = Ledger(entry, self._session, self._tentative, self._hooks())
        self._failed = self._ledger.counts.failed
        self._stepper.tries = self._ledger.last_try
        plan, finder = self._plan, entry.header.finder
        if self._settings.dry_run and not records.table.transactional:
            self._writer = Writer(plan, pretending(records), finder, lambda rows: None)
        else:
            generated = entry.generated_ids() if plan.key == finder.columns and _generates(records, plan) else {}
            self._writer = Writer(plan, records, finder, self._ledger.announce, generated)
        self._blamer = Blamer(plan.columns, records, self._writer)
        self._pace.start_over()

    def _paced(self, chunk: list[Row]) -> Iterable[list[Row]]:
        rate = self._settings.max_rate
        size = max(int(min(rate * _PACE_SECONDS if rate else math.inf, len(chunk))), 1)
        for start in range(0, len(chunk), size):
            rows = chunk[start : start + size]
            self._session.check_stop()
            began = time.monotonic()
            yield rows
            if rate:
                self._session.sleep(len(rows) / rate - (time.monotonic() - began))

    def _send(self, rows: list[Row]) -> None:
        if self._ledger.already_in:
            self._ledger.recognise(rows)
        for row in rows if self._spoilers else ():
            if row.number in self._spoilers and not row.settled:
                row.fail(self._spoilers[row.number])
        done, self._chunk = self._done, rows
        while todo := rows[self._done - done :][: self._pace.rows]:
            try:
                self._step_through(todo)
                self._pace.fit(len(todo))
            except _Spoiled:
                if self._tentative:
                    raise
                self._failed = self._ledger.counts.failed
                self._ledger.forget()

    def _step_through(self, rows: list[Row]) -> None:
        for settled in self._stepper.run(rows):
            self._take(settled)
            too_many = self._failures_allowed() < 0
            asking = self._may_ask and self._done + len(self._ledger.rows) >= FIRST_ROWS
            last = bool(self._ledger.rows) and self._ledger.rows[-1] is rows[-1]
            stopping = self._watcher.should_stop() and self._done + len(self._ledger.rows) < self._supply.total
            if too_many or asking or last or stopping or self._pace.overdue or self._ledger.is_due():
                self._commit()
            if too_many:
                text = tr("Stopped: more than {limit} rows have failed.")
                raise Stopped(text.format(limit=self._settings.max_failures))
            if stopping:
                self._session.check_stop()
            if asking:
                self._ask_if_most_fail()
            if self._pace.overdue:
                return

    def _try(self, rows: list[Row]) -> None:
        self._sent = rows
        self._ledger.begin()
        try:
            with self._session.database.trying() if self._session.records.table.transactional else nullcontext():
                self._write(rows)
        except Fault as fault:
            if fault.unknown:
                self._blamer.judge(fault, rows, self._chunk)
            raise

    def _write(self, rows: list[Row]) -> None:
        try:
            with self._pace.timing(rows) as until:
                self._writer.write(rows, self._failures_allowed(), until)
        except Fault as fault:
            if fault.blame is Blame.TOO_LARGE and len(rows) == 1:
                fault.blame = Blame.TRANSIENT  # one row is not slow of itself: it waited for a lock
            if fault.blame is Blame.ROW and fault.ended_transaction and fault.index is not None:
                self._session.database.rollback()
                self._condemn(rows[fault.index], fault)
                raise _Spoiled(fault.message) from None
            raise

    def _condemn(self, row: Row, fault: Fault) -> None:
        row.fail([self._writer.refusal(row, fault)])
        self._spoilers[row.number] = row.failures

    def _note_try(self, step: Step) -> None:
        made = try_of(step, self._sent)
        self._ledger.note(made)
        self._watcher.on_try(made)

    def _take(self, settled: Settled[Row]) -> None:
        rows = [row for row in settled.succeeded if row.outcome]
        for failed in settled.failed:
            assert isinstance(failed.error, Fault)
            failed.item.outcome = Outcome.FAILED
            failed.item.failures = [self._writer.refusal(failed.item, failed.error)]
            rows.append(failed.item)
        number = settled.step.number
        for row in rows:
            row.try_number = number
            if row.failures:
                self._failed += 1
        self._ledger.rows += rows

    def _commit(self) -> None:
        count = len(self._ledger.rows)
        if not self._settings.dry_run:
            self._entry.add_notes(self._writer.read_back.note())
        try:
            listed = self._ledger.commit()
        except Fault as fault:
            if fault.blame is not Blame.ROW or not (suspects := written(self._ledger.rows)):
                raise
            # A constraint that could not be checked sooner: halve the transaction, as a failed batch would be.
            self._session.database.rollback()
            self._entry.drop_unlanded()
            self._pace.narrow(count)
            if len(suspects) == 1:
                self._condemn(suspects[0], fault)
            raise _Spoiled(fault.message) from None
        self._done += count
        self._watcher.on_commit(self._progress(), listed)

    def _failures_allowed(self) -> float:
        return math.inf if self._settings.max_failures is None else self._settings.max_failures - self._failed

    def _ask_if_most_fail(self) -> None:
        self._may_ask = False
        if 2 * self._failed > self._done < self._supply.total and not self._watcher.go_on_failing(self._progress()):
            raise Stopped(tr("Stopped: most of the first rows failed."))

    def _progress(self) -> Progress:
        rate = (self._done - (self._first_done or 0)) / max(time.monotonic() - self._started, 1e-3)
        return Progress(self._entry.id, self._ledger.counts, self._done, self._supply.total, self._stepper.tries, rate)


def _generates(records: Records, plan: Plan) -> bool:
    return any(records.columns[name].generates_ids for name in plan.key)
