"""The rows of the open transaction, and the order of steps that makes a commit safe.

First the journal gets the outcomes with a witness, then the database commits, then the journal says so.
"""

import time
from bisect import bisect_left
from collections import Counter
from dataclasses import replace

from gui_importer.runs.journal.entry import JournalEntry
from gui_importer.runs.journal.format import Change, Commit, Intent, Witness
from gui_importer.runs.recovery.witness import count_twins, sample_records
from gui_importer.runs.results import Counts, ListedRow, Outcome, Try
from gui_importer.runs.rows.row import Row
from gui_importer.runs.write import writer as writing
from gui_importer.runs.write.hooks import Hook
from gui_importer.runs.write.session import Session
from gui_importer.targets import Value, Wire

MOST_TRIES = 60  # that succeed: PostgreSQL slows down past 64 live subtransactions
MOST_SECONDS = 1.0


class Ledger:
    """Gathers the rows that the open transaction has settled, and commits them together with the journal."""

    def __init__(self, entry: JournalEntry, session: Session, tentative: bool, hooks: list[Hook]) -> None:
        """A `tentative` ledger keeps one transaction open to the end."""
        run = entry.run()
        self.counts = run.counts
        self.position = entry.position()
        self.last_try = run.tries
        self.already_in = set(entry.intent().done)
        self.rows: list[Row] = []
        self.tries: list[Try] = []
        self._kept_tries = 0
        self._entry = entry
        self._session = session
        self._tentative = tentative
        self._columns = run.plan.columns
        self._finder = entry.header.finder
        self._keeps_old_values = not run.no_undo
        self._hooks = hooks
        self._readable = self._finder.lasting or session.records.is_readable()
        self._keeps_changes = self._readable and bool(self._finder.columns) and not run.settings.dry_run
        self._begun: float | None = None
        self._journalled = time.monotonic()
        self._last_written: list[Row] = []
        self._numbers: list[int] = []
        self._inserting: list[int] = []

    def begin(self) -> None:
        if self._begun is None:
            # A view may hide a table that has transactions; what is sent must then stay, as in one without.
            if self._session.records.table.transactional:
                self._session.begin()
            else:
                self._session.check_table()
            self._begun = time.monotonic()

    def note(self, made: Try) -> None:
        self.tries.append(made)
        self._kept_tries += made.ok

    def is_due(self) -> bool:
        if not self._session.records.table.transactional:
            return True
        since = max(self._begun or 0, self._journalled)
        return self._kept_tries >= MOST_TRIES or time.monotonic() - since > MOST_SECONDS

    def announce(self, rows: list[Row]) -> None:
        """These rows are about to be inserted where nothing rolls back: the table's growth will tell how many were."""
        self.already_in.update(self._inserting)
        self._inserting = [row.number for row in rows]
        records = self._session.records
        count = records.count() if self._readable and not records.table.view else -1  # a view may not show them
        self._entry.set_intent(Intent(tuple(self.already_in), tuple(self._inserting), count))

    def recognise(self, rows: list[Row]) -> None:
        """Settle those of `rows` that went in before a fault, where nothing rolls back.

        The table's growth told how many did, but others may have added to it: so the last of them must be there.
        """
        records = self._session.records
        claimed = [row for row in rows if row.number in self.already_in]

        def is_absent(row: Row) -> bool:
            return not records.count_like([dict(zip(self._columns, row.values, strict=True))])[0]

        if claimed and self._readable and not records.table.may_alter and is_absent(claimed[-1]):
            there = bisect_left(claimed, True, key=is_absent)
            self.already_in.difference_update(row.number for row in claimed[there:])
            del claimed[there:]
        for row in claimed:
            row.settled = Outcome.INSERTED

    def forget(self) -> None:
        """The database has rolled the transaction back."""
        self.rows, self._begun = [], None

    def commit(self, last: bool = False) -> list[ListedRow]:
        """Gives the rows that are newly listed. A tentative ledger only journals, until the `last` commit."""
        rows, database = self.rows, self._session.database
        if self._begun is not None and self._session.records.table.transactional:
            self._session.check_table()
        written = writing.written(rows)
        self._last_written = written or (self._last_written if self._tentative else [])
        self._numbers = (self._numbers[:1] if self._tentative else []) + [row.number for row in rows[:1] + rows[-1:]]
        for_good = self._begun is not None and (last or not self._tentative)
        commit = self._draw_up(rows)
        if for_good and self._last_written:
            database.lift_timeout()
        if written and self._keeps_changes:
            commit.changes = self._changes(written)
        for hook in self._hooks if self._begun is not None else ():
            hook.before_commit(self._columns, self._finder.columns, rows)
        if for_good:
            self._entry.add_notes(self._session.records.before_commit())
            if self._last_written and self._session.records.table.transactional:
                commit.witness = self._witness(self._last_written)
        landed = not commit.witness and (last or not self._tentative)
        before, self._journalled = self._journalled, time.monotonic()
        self._entry.add(commit, self._journalled - before, landed)
        if for_good:
            database.commit()
            self._begun = None
            self._session.made_progress()
        if commit.witness:
            self._entry.land()
        self.counts += commit.counts
        self.position, self.last_try = commit.position, commit.last_try
        self.rows, self.tries, self._kept_tries = [], [], 0
        return [row for row in commit.listed if row.failures or row.corrections]

    def _draw_up(self, rows: list[Row]) -> Commit:
        listed = [self._listed(row) for row in rows if row.was or row.failures or row.repairs or row.updates]
        tally = Counter([row.outcome for row in rows if not row.was])
        corrected = sum(bool(row.corrections) for row in listed)
        if rows and rows[0].was:
            before = [row.was for row in rows if row.was]
            tally.update(row.outcome for row in listed)
            tally.subtract(row.outcome for row in before)
            corrected -= sum(bool(row.corrections) for row in before)
        self._inserting = []
        if self.already_in:
            self.already_in.difference_update(row.number for row in rows)
        return Commit(
            position=max(self.position, rows[-1].position + 1 if rows else 0),
            last_try=self.tries[-1].number if self.tries else self.last_try,
            counts=Counts(**{outcome.value: tally[outcome] for outcome in Outcome}, corrected=corrected),
            tries=self.tries,
            listed=listed,
            intent=Intent(tuple(self.already_in)) if self.already_in else None,
        )

    def _listed(self, row: Row) -> ListedRow:
        assert row.outcome
        was = row.was if row.was and row.was.outcome is not Outcome.FAILED else None
        if was and row.outcome is Outcome.FAILED:
            return replace(was, failures=list(row.failures))
        outcome, corrections = row.outcome, [*row.repairs, *row.updates]
        if was:  # the row is still what it was, with an edit
            outcome = row.outcome if was.outcome is Outcome.UNCHANGED else was.outcome
            earlier = [each for each in was.corrections if each.kind == "updated"]
            altered = [each for each in row.updates if each.kind == "trigger"]
            corrections = [*row.repairs, *earlier, *altered] if row.repairs or earlier else corrections
        got_in = outcome not in (Outcome.FAILED, Outcome.SKIPPED)
        return ListedRow(
            *(row.number, row.position, row.try_number, outcome, row.cells, list(row.failures)),
            corrections=corrections if got_in else [],
            handle=row.handle if got_in and self._finder.lasting else None,
        )

    def _changes(self, written: list[Row]) -> list[Change]:
        by, records = self._finder.columns, self._session.records
        if records.table.may_alter:
            fingerprints = [row.fingerprint for row in written]
        else:
            fingerprints = records.fingerprints(by, [row.handle for row in written])
            self._trace_back(written, fingerprints)
        # Only a blank, or a column that is not fed, lets the database make a handle up.
        places = [self._columns.index(name) for name in by if name in self._columns]
        fed, place, keeps = len(places) == len(by), places[0] if places else 0, self._keeps_old_values
        return [
            Change(
                *(row.number, row.handle, left, row.old_fingerprint, row.old_values if keeps else None),
                fed and row.values[place] is not None,
            )
            for row, left in zip(written, fingerprints, strict=True)
        ]

    def _trace_back(self, written: list[Row], fingerprints: list[Wire]) -> None:
        """Of a record that changed twice, the first change left what the second one found, under whichever key."""
        if not any(row.old_values for row in written):
            return
        by, records = self._finder.columns, self._session.records
        found: dict[tuple[Value, ...], Wire] = {}
        for index, row in reversed(list(enumerate(written))):
            if row.handle:
                fingerprints[index] = found.pop(records.meaning(by, row.handle), fingerprints[index])
            if row.old_handle:
                found[records.meaning(by, row.old_handle)] = row.old_fingerprint

    def _witness(self, written: list[Row]) -> Witness:
        records = self._session.records
        witness = Witness((self._numbers[0], self._numbers[-1]), self._session.database.commit_token())
        if not self._readable:
            return witness
        touched = [(row.handle, row.old_fingerprint) for row in written if row.handle]
        if samples := sample_records(records, self._finder.columns, touched):
            return replace(witness, samples=samples)
        inserted = [row.values for row in written if row.outcome is Outcome.INSERTED]
        if not inserted:
            return replace(witness, harmless=not self._tentative)
        return count_twins(witness, records, self._columns, inserted)
