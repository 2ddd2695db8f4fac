"""Taking a run back: its commits from last to first, and only records that are still as the run left them."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.runs import witnessing
from gui_importer.runs.finding import cannot_undo
from gui_importer.runs.journal import JournalError
from gui_importer.runs.journal_format import Change, Witness
from gui_importer.runs.log import Log
from gui_importer.runs.records import Progress, State, Undone, Watcher
from gui_importer.runs.session import Session, Stopped
from gui_importer.runs.starting import open_session
from gui_importer.stepping import Blame, Stepper
from gui_importer.targets import Fault, Update, Wire, Wires, diagnose, refusing


def undo(run_id: str, watcher: Watcher | None = None, password: str | None = None) -> Undone:
    """Undoing again takes up the records that were left alone, or not reached."""
    watcher = watcher or Watcher()
    with Log.claimed(run_id) as log:
        run = log.run()
        if run.rolled_back or run.settings.dry_run:
            raise Refused(tr("Run {run} wrote nothing, so there is nothing to undo.").format(run=run.id))
        if run.no_undo:
            raise Refused(run.no_undo)
        if run.state is State.UNDONE and not log.undoable_commits():
            raise Refused(tr("Run {run} has been undone already.").format(run=run.id))
        with open_session(log, password, watcher) as session, refusing():
            if obstacle := session.records.undo_obstacle():
                raise Refused(cannot_undo(obstacle))
            return _Undoer(log, session, watcher).undo()


@dataclass(eq=False)
class _Reversal:
    change: Change
    handle: Wires
    left: str | None = None  # why the record was left alone
    found: Wire = None  # its fingerprint before the reversal


class _Undoer:
    def __init__(self, log: Log, session: Session, watcher: Watcher) -> None:
        self._log, self._session, self._watcher = log, session, watcher
        self._by = log.header.finder.columns
        self._referrers = session.records.referrers()
        self._commits = log.undoable_commits()
        self._removed = self._restored = 0
        self._left: dict[int, str] = {}
        self._unconfirmed: list[_Reversal] = []
        # A trigger may stamp a record as it is restored. It then stands for the record that it was before.
        self._stands_for: dict[Wire, Wire] = {}
        # After the table was emptied and filled again, a later run's records may be just like this one's.
        self._made_later = {
            change.fingerprint: later.id
            for later in log.later_runs()
            for commit in later.undoable_commits()
            for change in later.changes(commit)
            if change.old_values is None
        }

    def undo(self) -> Undone:
        stop_reason = None
        try:
            self._session.persist(self._undo_remaining)
            self._log.set_state(State.UNDONE)
        except (Stopped, JournalError) as stop:
            stop_reason = str(stop)
        if self._session.database.rollback():
            with suppress(Fault):  # the records are back all the same
                for hook in self._session.hooks:
                    for problem in hook.ended():
                        self._watcher.on_wait(problem)
        return Undone(self._removed, self._restored, tuple(sorted(self._left.items())), stop_reason)

    def _undo_remaining(self) -> None:
        log, session = self._log, self._session
        run = log.run()
        for hook in session.hooks:
            hook.started()
        while self._commits:
            session.check_stop()
            commit = self._commits[0]
            if pending := log.undoing(commit):
                with session.reading():
                    landed = witnessing.has_landed(pending[0], session, self._by)
                # In doubt it is simply tried again: a record that is undone no longer has the run's fingerprint.
                log.set_undone(commit, pending[1] if landed else log.changes(commit))
                if landed and self._unconfirmed:
                    self._count()
                    continue
            self._undo_commit(commit)
            self._count()
            done = self._removed + self._restored + len(self._left)
            total = max(run.counts.inserted + run.counts.updated, done)
            self._watcher.on_commit(Progress(run.id, run.counts, done, total, run.tries, 0), [])

    def _undo_commit(self, commit: int) -> None:
        log, session = self._log, self._session
        reversals = [_Reversal(change, tuple(change.handle or ())) for change in reversed(log.changes(commit))]
        session.begin()
        for settled in Stepper(self._try, explain=diagnose, retries=0).run(reversals):
            for failed in settled.failed:
                message = str(failed.error).partition("\n")[0]
                failed.item.left = tr("the database refused: {message}").format(message=message)
        session.database.lift_timeout()
        left = [each.change for each in reversed(reversals) if each.left]
        touched = [(each.handle, each.found) for each in reversals if not each.left]
        samples = witnessing.sample(session.records, self._by, touched)
        log.set_state(State.UNDONE, tr("The undo stopped part way; undo again to finish it."))
        log.set_undoing(commit, Witness((0, 0), session.database.commit_token(), samples), left)
        self._unconfirmed = reversals
        session.database.commit()
        session.made_progress()
        log.set_undone(commit, left)

    def _count(self) -> None:
        for each in self._unconfirmed:
            if each.left:
                self._left.setdefault(each.change.number, each.left)
            elif each.change.old_values is None:
                self._removed += 1
            else:
                self._restored += 1
        self._unconfirmed = []
        del self._commits[0]

    def _try(self, reversals: list[_Reversal]) -> None:
        with self._session.database.trying():
            try:
                for stretch in self._stretches(reversals):
                    self._judge(stretch)
                    self._reverse([each for each in stretch if not each.left])
            except Fault as fault:
                fault.index = None
                if fault.ended_transaction and fault.blame is Blame.ROW:
                    fault.blame = Blame.FATAL
                raise

    def _stretches(self, reversals: list[_Reversal]) -> Iterator[list[_Reversal]]:
        """Stretches in which no reversal depends on another."""
        singly = self._session.records.table.refers_to_itself
        stretch: list[_Reversal] = []
        # One record's handle may be spelt two ways, but what a change found is what the change before it left.
        found: set[Wire] = set()
        handles: set[Wires] = set()
        for each in reversals:
            if not each.handle or each.change.fingerprint is None:
                each.left = tr("its record cannot be found by a key")
                continue
            if each.handle in handles or each.change.fingerprint in found or (singly and stretch):
                yield stretch
                stretch, found, handles = [], set(), set()
            stretch.append(each)
            found.add(each.change.old_fingerprint)
            handles.add(each.handle)
        yield stretch

    def _judge(self, stretch: list[_Reversal]) -> None:
        records = self._session.records
        now = {record[0]: record[1] for record in records.find(self._by, [each.handle for each in stretch], lock=True)}
        for index, each in enumerate(stretch):
            each.found, each.left = now.get(index), None
            if each.found is None:
                each.left = tr("its record has been deleted, or its key changed, since")
            elif each.change.fingerprint not in (each.found, self._stands_for.get(each.found)):
                each.left = tr("its record has been changed since")
            elif later := self._made_later.get(each.found):
                each.left = tr("the record that is there now was made by run {run}").format(run=later)
        for reference in self._referrers:
            exposed = [each for each in stretch if not each.left and _exposes(each.change, reference.parent_columns)]
            for index in records.referred_to(reference, self._by, [each.handle for each in exposed]):
                exposed[index].left = tr("records of {table} refer to its record").format(table=reference.child)

    def _reverse(self, reversals: list[_Reversal]) -> None:
        records = self._session.records
        for hook in self._session.hooks if reversals else ():
            hook.before_undo(self._by, [(each.handle, each.change.old_values) for each in reversals])
        for inserted, group in groupby(reversals, lambda each: each.change.old_values is None):
            part = list(group)
            if inserted:
                records.delete(self._by, [each.handle for each in part])
                continue
            olds = [each.change.old_values or {} for each in part]
            pairs = list(zip(part, olds, strict=True))
            records.update_each(self._by, [Update(each.handle, tuple(old), tuple(old.values())) for each, old in pairs])
            handles = [tuple(map(old.get, self._by, each.handle)) for each, old in pairs]
            for index, fingerprint, *_ in records.find(self._by, handles):
                if fingerprint != part[index].change.old_fingerprint:
                    self._stands_for[fingerprint] = part[index].change.old_fingerprint


def _exposes(change: Change, referred: tuple[str, ...]) -> bool:
    """Whether reversing the change would take a value away that others may refer to."""
    return change.old_values is None or not change.old_values.keys().isdisjoint(referred)
