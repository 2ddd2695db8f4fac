"""Checking that the records which a run has written so far are still in the table, before it goes on."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain

from gui_importer.errors import Question, Refused, Remedy, Topic
from gui_importer.language import tr, trn
from gui_importer.runs.journal.entry import JournalEntry
from gui_importer.runs.journal.format import Change
from gui_importer.runs.results import Counts, ListedRow, Outcome
from gui_importer.runs.rows import reasons
from gui_importer.runs.rows.row import Row
from gui_importer.runs.rows.twins import Twins
from gui_importer.runs.write.session import Session
from gui_importer.sources import Cell
from gui_importer.targets import Wire

# The file's rows from its start, with these cells in place of some rows' own.
FileRows = Callable[[Mapping[int, list[Cell]]], Iterable[list[Row]]]

_KEPT = object()  # a later change of the record is known to have lasted


class TableChanged(Refused):
    """The table is not as the run left it. The user can undo the run, or tell it to go on all the same."""

    def __init__(self, problem: str, run_id: str) -> None:
        undo = Remedy(tr("Undo the run with: {how}."), command=("undo", run_id))
        go_on = Remedy(tr("Or go on with: {how}."), "anyway", (True,), ("resume", run_id))
        super().__init__(problem, Question(Topic.ANYWAY, problem), undo, go_on)


class Audit:
    """Finds the rows whose records are gone: by their handles or, where they have none, by comparing whole rows."""

    def __init__(self, entry: JournalEntry, session: Session, file_rows: FileRows | None, since: int = 0) -> None:
        """Only commits after `since` are looked at. With no `file_rows`, only records that have a handle are."""
        self._entry, self._session, self._file_rows, self._since = entry, session, file_rows, since

    def check(self) -> None:
        """Raises `TableChanged` if any record is gone."""
        gone, shortfall = self._find()
        if count := len(gone) + shortfall:
            text = trn(
                "{count:,} record that this run wrote is no longer in {table}.",
                "{count:,} records that this run wrote are no longer in {table}.",
                count,
            )
            raise TableChanged(text.format(count=count, table=self._entry.header.table), self._entry.id)

    def write_off(self) -> None:
        """List the rows whose records are gone as failed, so that they can be imported again."""
        entry, (gone, shortfall) = self._entry, self._find()
        if gone:
            run, listed = entry.run(), entry.listed()
            rows = [listed[number] for number in gone if number in listed]
            inserted = run.counts.inserted - Counts.of(rows).inserted
            for row in chain.from_iterable(self._rows({})) if len(rows) < len(gone) else ():
                if row.number in gone and row.number not in listed:
                    # An unlisted row was inserted, or else skipped for a twin that was there.
                    outcome, inserted = Outcome.INSERTED if inserted > 0 else Outcome.SKIPPED, inserted - 1
                    rows.append(ListedRow(row.number, row.position, 0, outcome, row.cells, [], []))
            failure = [reasons.record_gone()]
            failed = [replace(r, outcome=Outcome.FAILED, failures=failure, corrections=[], handle=None) for r in rows]
            entry.relist(rows, failed)
            for commit in entry.commits_with_changes():
                entry.set_changes(commit, [change for change in entry.changes(commit) if change.number not in gone])
        if shortfall:
            entry.set_target(
                replace(entry.header.target, records_before=entry.header.target.records_before - shortfall)
            )
            text = tr("When the run was resumed, the table had {count:,} records fewer than the run had left in it.")
            entry.add_notes([text.format(count=shortfall)])

    def _find(self) -> tuple[set[int], int]:
        """The numbers of the rows that are gone, and how many more records the table lacks."""
        run, records = self._entry.run(), self._session.records
        written = run.counts.inserted + run.counts.updated
        if not written or not records.is_readable():
            return set(), 0
        with self._session.reading():
            kept, gone = self._by_handles()
        listed = self._entry.listed()
        gone -= kept | {number for number, row in listed.items() if row.outcome is Outcome.FAILED}
        if not self._file_rows or len(kept) + len(gone) >= written or records.table.view or records.table.row_security:
            return gone, 0
        if not run.plan.key and (not records.table.may_alter or records.can_return(run.plan.columns)):
            gone |= self._by_whole_rows(listed, kept | gone)
        with self._session.reading():
            expected = self._entry.header.target.records_before + run.counts.inserted - len(gone)
            return gone, max(expected - records.count(), 0)

    def _by_handles(self) -> tuple[set[int], set[int]]:
        """The rows whose changes have lasted, and those whose record is absent or as it was before them."""
        entry, records = self._entry, self._session.records
        by, kept, gone = entry.header.finder.columns, set(), set()
        fed = {name for name in entry.run().plan.columns if name not in by}
        # By the state in which a change found a record: the record now, and the rows from that change on.
        later: dict[Wire, tuple[object, list[int]]] = {}
        for commit in entry.commits_with_changes(self._since):
            changes = [change for change in reversed(entry.changes(commit)) if change.fingerprint is not None]
            for change, found in zip(changes, records.fingerprints(by, [c.handle for c in changes]), strict=True):
                now, numbers = later.pop(change.fingerprint, (found, []))
                numbers.append(change.number)
                kept.add(change.number)
                if now is _KEPT or self._is(now, change.fingerprint):
                    now, numbers = _KEPT, []
                elif now is None or self._is(now, change.old_fingerprint) or self._is_another(now, change, fed):
                    gone.update(numbers)
                    numbers = []
                if change.old_fingerprint is not None:
                    later[change.old_fingerprint] = now, numbers
        return kept - gone, gone

    def _is(self, now: object, then: Wire) -> bool:
        return now == then or (None not in (now, then) and not self._differing(now, then))

    def _is_another(self, now: object, change: Change, fed: set[str]) -> bool:
        """Whether the id has been given out again, as it is after a dump is restored."""
        by_column = self._session.records.fingerprinting.by_column
        return by_column and not change.brought and bool(fed) and fed <= self._differing(now, change.fingerprint)

    def _differing(self, now: object, then: Wire) -> set[str]:
        records = self._session.records
        assert isinstance(now, str | int | bytes)
        return records.fingerprinting.differing(now, then) & records.columns.keys()

    def _by_whole_rows(self, listed: dict[int, ListedRow], known: set[int]) -> set[int]:
        position = self._entry.position()
        # What a trigger made of a row is not what the file has.
        apart = known | {
            number
            for number, row in listed.items()
            if row.outcome in (Outcome.FAILED, Outcome.SKIPPED) or any(c.kind == "trigger" for c in row.corrections)
        }
        cells = {number: row.cells for number, row in listed.items()}

        def settled() -> Iterator[list[Row]]:
            for rows in self._rows(cells):
                if rows and rows[0].position >= position:
                    break
                yield [row for row in rows if row.position < position and row.number not in apart]

        twins = Twins(self._entry.run().plan, self._session, settled())
        return {row.number for rows in settled() for row in twins.claim(rows) if not row.settled}

    def _rows(self, cells: Mapping[int, list[Cell]]) -> Iterable[list[Row]]:
        assert self._file_rows
        return self._file_rows(cells)
