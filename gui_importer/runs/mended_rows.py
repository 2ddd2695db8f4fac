"""Sending a run's mended rows again."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, groupby

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.mapping import Mode, Plan, Rule, choose_key, is_doubtful
from gui_importer.runs.before.preparation import Prepared, Request, existing_name, prepare_planned
from gui_importer.runs.journal.format import Commit
from gui_importer.runs.journal.run_journal import Log
from gui_importer.runs.launch import open_session, refuse_staged, start
from gui_importer.runs.past_address import address_of
from gui_importer.runs.recovery.audit import Audit
from gui_importer.runs.results import Counts, ListedRow, Outcome, Run, State, Watcher
from gui_importer.runs.rows.file_supply import FileSupply, compares_whole_rows, reopen
from gui_importer.runs.rows.row import Row, RowMaker
from gui_importer.runs.rows.twins import Twins
from gui_importer.runs.write.loop import Sender
from gui_importer.runs.write.session import Session
from gui_importer.sources import CHUNK_ROWS, Chunk
from gui_importer.targets import Address, Names, Table, connect


def reimport(
    run_id: str,
    watcher: Watcher | None = None,
    password: str | None = None,
    file_password: str | None = None,
    rows: Collection[int] | None = None,
    mode: Mode | None = None,
    key: Names = (),
    rules: Mapping[str, tuple[Rule, ...]] | None = None,
    anyway: bool = False,
) -> Run:
    """Send the failed rows and the edited corrected ones, or those of them whose numbers are in `rows`.

    `mode` and `key` hold for these rows alone; `rules` are added to the run's for good.
    After a run that was rolled back, the whole file is imported with the edits, as a new run.
    `anyway` accepts another database at the address.
    """
    watcher = watcher or Watcher()
    with Log.claimed(run_id) as log:
        run = _mendable(log)
        plan = _with_rules(run.plan, rules or {})
        if run.rolled_back:
            prepared = _for_real(log, plan, mode, key, address_of(log.header, password, anyway), file_password, watcher)
            return start(prepared, watcher, log.journal.edits(log.id))
        with open_session(log, password, watcher, plan.columns, anyway=anyway) as session:
            log.set_plan(plan)
            if mode:
                plan = _with_mode(plan, session.records.table, mode, key)
            file = FileSupply(log, session, *reopen(log, file_password)) if compares_whole_rows(plan) else None
            settings = replace(run.settings, all_or_nothing=False, max_failures=None)
            audit = Audit(log, session, None, since=log.last_commit())
            sender = Sender(log, session, watcher, settings, _MendedRows(log, session, rows, file), audit, plan)
            whole = log.position() >= run.total
            return sender.send() if whole else sender.send(State.INTERRUPTED, run.stop_reason)


def discard(run_id: str, rows: Collection[int]) -> Run:
    """Give up on these failed rows: they count as skipped, and the summary names them."""
    with Log.claimed(run_id) as log:
        run = _mendable(log)
        if run.rolled_back:
            raise Refused(tr("Run {run} wrote nothing; import the file before discarding rows.").format(run=run.id))
        if log.witness() or log.intent().sending:
            raise Refused(tr("Run {run} was cut off in the middle of a commit; resume it first.").format(run=run.id))
        wanted = set(rows)
        listed = [
            replace(row, outcome=Outcome.SKIPPED, failures=[])
            for row in log.journal.failed(log.id)
            if row.number in wanted
        ]
        if listed:
            counts = Counts(skipped=len(listed), failed=-len(listed))
            log.add(Commit(0, run.tries, counts, [], listed, intent=log.intent()), seconds=0, landed=True)
            log.add_notes([tr("Discarded by hand: the rows {rows}.").format(rows=_ranges([r.number for r in listed]))])
        return log.run()


def _mendable(log: Log) -> Run:
    run = log.run()
    refuse_staged(run)
    if run.state is State.UNDONE:
        raise Refused(tr("Run {run} was undone, so its rows cannot be imported again.").format(run=run.id))
    return run


def _ranges(numbers: list[int]) -> str:
    stretches = ([number for _, number in group] for _, group in groupby(enumerate(numbers), lambda n: n[1] - n[0]))
    return ", ".join(f"{each[0]}–{each[-1]}" if len(each) > 1 else str(each[0]) for each in stretches)


def _with_rules(plan: Plan, rules: Mapping[str, tuple[Rule, ...]]) -> Plan:
    feeds = (
        replace(feed, rules=tuple(dict.fromkeys((*feed.rules, *rules.get(feed.column, ()))))) for feed in plan.feeds
    )
    return replace(plan, feeds=tuple(feeds))


def _with_mode(plan: Plan, table: Table, mode: Mode, key: Names) -> Plan:
    return replace(plan, mode=mode, key=choose_key(table, list(plan.columns), mode, key))


class _MendedRows:
    def __init__(self, log: Log, session: Session, numbers: Collection[int] | None, file: FileSupply | None) -> None:
        self._log, self._session, self._file = log, session, file
        self._edits = log.journal.edits(log.id)
        edited = (row for row in log.journal.corrected(log.id) if row.number in self._edits and row.editable)
        # A heading or a total goes in only if someone has mended it, or has picked it out.
        failed = (
            row
            for row in log.journal.failed(log.id)
            if numbers is not None or row.number in self._edits or not is_doubtful(row.failures)
        )
        listed = chain(failed, edited if self._edits else ())
        self._listed = sorted((row for row in listed if numbers is None or row.number in numbers), key=_number)
        self._since = log.last_commit()
        self.total = len(self._listed)

    def remaining(self) -> tuple[int, Iterable[list[Row]]]:
        settled = self._log.listed_since(self._since)
        todo = [row for row in self._listed if row.number not in settled]
        if not self._file:
            return self.total - len(todo), self._rows(todo)
        # The file's other rows claim their records first, so that a mended row may be the twin of one of them.
        journal, run = self._log.journal, self._log.run()
        failed = {row.number for row in journal.failed(run.id)}
        cells = {row.number: row.cells for row in journal.corrected(run.id)}
        position = self._log.position()
        others = [
            row
            for rows in self._file.rows(0, cells)
            for row in rows
            if row.number not in failed and row.position < position
        ]
        chunks = list(self._rows(todo))
        mended = [row for rows in chunks for row in rows if row.number in failed]
        Twins(run.plan, self._session, [others, mended]).claim(others + mended)
        return self.total - len(todo), chunks

    def _rows(self, todo: list[ListedRow]) -> Iterator[list[Row]]:
        maker = RowMaker(self._log.run().plan, self._session.records)
        for first in range(0, len(todo), CHUNK_ROWS):
            listed = todo[first : first + CHUNK_ROWS]
            chunk = Chunk([row.number for row in listed], [self._edits.get(row.number, row.cells) for row in listed])
            originals = {number: self._log.journal.first_cells(self._log.id, number) for number in chunk.numbers}
            before = {row.number: row for row in listed}
            for rows in maker.pieces(chunk, [row.position for row in listed], originals):
                for row in rows:
                    row.was = before[row.number]
                yield rows


def _number(row: ListedRow) -> int:
    return row.number


def _for_real(
    log: Log, plan: Plan, mode: Mode | None, key: Names, address: Address, file_password: str | None, watcher: Watcher
) -> Prepared:
    started, run = time.monotonic(), log.run()
    source, file = reopen(log, file_password)
    request = Request(run.file, address, run.table, settings=replace(run.settings, dry_run=False))
    if (new := plan.new_table) and not existing_name(new.name, address, watcher):
        request, table = replace(request, table=new.name, create=new), new.shape()
    else:
        with connect(address, watcher) as database:
            table = database.table(run.table)
    plan = _with_mode(plan, table, mode, key) if mode else plan
    return prepare_planned(request, table, source, plan, log.journal.notes(log.id), file, started, watcher)
