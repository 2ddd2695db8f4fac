"""Finding out whether a commit landed when its answer was lost. The run lock must be held again first."""

from collections.abc import Sequence

from gui_importer.errors import Question, Refused, Topic
from gui_importer.language import tr
from gui_importer.runs.journal_format import Intent, Witness
from gui_importer.runs.log import Log
from gui_importer.runs.session import Session
from gui_importer.targets import Names, Records, Wire, Wires

_SAMPLES = 32


class InDoubt(Refused):
    """Nothing shows whether some rows were written, and either guess could lose or double them."""

    def __init__(self, rows: tuple[int, int], run_id: str) -> None:
        text = tr("It cannot be told whether the rows {first} to {last} were written.").format(
            first=rows[0], last=rows[1]
        )
        advice = tr("Look for them in the table, then say so with: gui-importer resume {run} --landed yes|no")
        super().__init__(f"{text} {advice.format(run=run_id)}", Question(Topic.DOUBT, text))


def sample(records: Records, by: Names, touched: Sequence[tuple[Wires, Wire]]) -> tuple[tuple[Wires, Wire, Wire], ...]:
    """Some of the records that the open transaction changed. `touched` has their handles and old fingerprints."""
    first = dict(reversed(touched))
    handles = list(first)[:: len(first) // _SAMPLES + 1]
    now = _fingerprints(records, by, handles)
    return tuple((handle, first[handle], new) for handle, new in zip(handles, now, strict=True) if new != first[handle])


def count_twins(records: Records, twin: dict[str, Wire], equal: int, inserted: int) -> tuple[dict[str, Wire], int, int]:
    """A row of which `equal` copies were just inserted, with how many records were like it before and after."""
    if (after := records.count(twin)) >= equal:
        return twin, after - equal, after
    after = records.count()  # a trigger changed the row
    return {}, after - inserted, after


def has_landed(witness: Witness, session: Session, by: Names) -> bool | None:
    records = session.records
    if witness.token and (known := session.database.committed(witness.token)) is not None:
        return known
    if witness.samples:
        now = _fingerprints(records, by, [tuple(handle) for handle, _, _ in witness.samples])
        # A record that is neither was changed by someone else since, and tells nothing.
        as_before = any(mark == before for mark, (_, before, _) in zip(now, witness.samples, strict=True))
        as_after = any(mark == after for mark, (_, _, after) in zip(now, witness.samples, strict=True))
        return as_after if as_after != as_before else None
    if witness.twins:
        count = records.count(witness.twin)
        return True if count == witness.twins[1] else False if count <= witness.twins[0] else None
    if witness.twin is not None and witness.token:
        if records.count(witness.twin, witness.token):
            return True
        hidden = records.table.row_security or (records.table.has_triggers and records.count(since=witness.token))
        return None if hidden else False
    return False if witness.harmless else None


def settle(log: Log, session: Session, answer: bool | None = None) -> None:
    """Bring the journal level with the table. `answer` is the user's, for what nothing else shows."""
    witness, intent = log.witness(), log.intent()
    if witness:
        with session.reading():
            landed = has_landed(witness, session, log.header.finder.columns)
        if landed is None and answer is None:
            raise InDoubt(witness.rows, log.id)
        if answer if landed is None else landed:
            log.land()
    log.drop_unlanded()
    if intent.sending:
        grown = session.records.count() - intent.count if intent.count >= 0 else -1
        if not 0 <= grown <= len(intent.sending):
            if answer is None:
                raise InDoubt((intent.sending[0], intent.sending[-1]), log.id)
            grown = len(intent.sending) if answer else 0
        log.set_intent(Intent(intent.done + intent.sending[:grown]))


def _fingerprints(records: Records, by: Names, handles: Sequence[Wires]) -> list[Wire]:
    found = {index: fingerprint for index, fingerprint, *_ in records.find(by, handles)}
    return [found.get(index) for index in range(len(handles))]
