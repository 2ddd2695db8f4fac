"""Noticing that a file, or a mended copy of it, is being imported again where no key would stop it."""

from gui_importer.errors import Question, Refused, Remedy, Topic
from gui_importer.language import tr
from gui_importer.mapping import Mode, Plan
from gui_importer.runs.before.finder import blank_keys
from gui_importer.runs.before.overlap import overlaps
from gui_importer.runs.journal.entry import JournalEntry
from gui_importer.runs.journal.store import Journal
from gui_importer.runs.results import Run, State, Watcher
from gui_importer.runs.rows.file_supply import FileState, compares_whole_rows
from gui_importer.sources import Source
from gui_importer.targets import Address, Names, Records


def refuse_repeat(file: FileState, address: Address, plan: Plan, source: Source, records: Records) -> None:
    if _adds_only_new(plan, records):
        return
    earlier = _earlier_run(file, address, plan, records)
    if not earlier or (records.is_readable() and records.is_empty()):
        return
    altered = _not_as_sent(earlier, records)
    if any(altered.isdisjoint(key) and _always_filled(key, plan, source, records) for key in _keys(plan, records)):
        return
    fields = {"file": file.path.name, "table": records.table.name, "run": earlier.id, "day": earlier.started[:10]}
    remedies = [Remedy(tr("To import every row again, add {how}."), "again", (True,))]
    if earlier.state is State.INTERRUPTED:
        text = tr("Part of {file} is already in {table}, from run {run}, and no key would stop it going in twice.")
        remedies.insert(0, Remedy(tr("Finish that run with: {how}."), command=("resume", earlier.id)))
    else:
        text = tr("{file} was imported into {table} on {day} (run {run}), and no key would stop it going in twice.")
    text = text.format(**fields)
    choices: dict[str, tuple[str, ...]] = {earlier.id: ()} if earlier.state is State.INTERRUPTED else {}
    raise Refused(text, Question(Topic.AGAIN, text, choices=choices), *remedies)


def refuse_mended(
    file: FileState, address: Address, plan: Plan, source: Source, records: Records, watcher: Watcher
) -> None:
    """Refuse a file that seems to be a mended copy of one that stopped part way, and offer to undo that first."""
    stopped = [] if _adds_only_new(plan, records) else _stopped_runs(address, records)
    if not stopped or ((readable := records.is_readable()) and records.is_empty()):
        return
    filled = [key for key in _keys(plan, records) if _always_filled(key, plan, source, records)]
    # A key that the mending filled in does not find the records that went in without it.
    unkeyed = {name for key in filled for name in key if readable and _has_blanks(name, records)}
    # What cannot be compared is taken to be the same.
    blind = not readable or records.table.view or any(column.trigger_fills for column in records.table.columns)
    for earlier in sorted(stopped, key=lambda run: run.file != file.path):
        kept = set(earlier.plan.columns) - unkeyed - _not_as_sent(earlier, records)
        shared = tuple(name for name in plan.columns if name in kept)
        if any(set(key) <= set(shared) for key in filled):
            continue
        saved_over = (earlier.file, earlier.plan.layout.options.sheet) == (file.path, plan.layout.options.sheet)
        went_in = earlier.counts.inserted
        if saved_over or blind or (shared and overlaps(shared, plan, source, records, went_in, watcher)):
            raise _mended(file, earlier)


def _mended(file: FileState, earlier: Run) -> Refused:
    text = tr(
        "Run {run} stopped with part of {earlier} in {table}. {file} may have the same rows, "
        "and no key would stop them going in twice."
    )
    if earlier.no_undo:
        text += " " + tr("That run cannot be undone, so first take its rows out of the table or the file.")
        remedies = [Remedy(tr("Then add {how}."), "again", (True,))]
    else:
        undo = Remedy(tr("Undo that run first with: {how}."), command=("undo", earlier.id))
        remedies = [undo, Remedy(tr("To keep its rows as well, add {how}."), "again", (True,))]
    text = text.format(run=earlier.id, earlier=earlier.file.name, table=earlier.table, file=file.path.name)
    question = Question(Topic.AGAIN, text, subject="" if earlier.no_undo else earlier.id)
    return Refused(text, question, *remedies)


def _adds_only_new(plan: Plan, records: Records) -> bool:
    # A trigger may change rows on their way in, so that whole rows never compare equal.
    return plan.mode is Mode.UPDATE or (
        compares_whole_rows(plan) and not any(column.trigger_fills for column in records.table.columns)
    )


def _keys(plan: Plan, records: Records) -> list[Names]:
    return [plan.key] if plan.key else [key.columns for key in records.table.keys]


def _has_blanks(name: str, records: Records) -> bool:
    blank = f"SELECT 1 FROM {records.name} WHERE {records.quote(name)} IS NULL LIMIT 1"
    return records.columns[name].nullable and bool(records.database.execute(blank))


def _stopped_runs(address: Address, records: Records) -> list[Run]:
    """Newest first: those that left part of a file in the table, unless the user has since chosen to import anyway."""
    stopped = []
    with Journal() as journal:
        telling = "state <> 'finished' OR json_extract(header, '$.settings.again')"
        for (run_id,) in journal.query(f"SELECT id FROM runs WHERE {telling} ORDER BY id DESC"):
            entry = JournalEntry(journal, str(run_id))
            if (entry.header.place, entry.header.table) != (address.place, records.table.name) or entry.header.staged:
                continue
            run = entry.run()
            if not entry.has_loaded(entry.header.file_digest, run.plan):
                continue
            part_way = run.state in (State.INTERRUPTED, State.UNDONE) and entry.position() < run.total
            if part_way and run.plan.mode is not Mode.UPDATE:
                stopped.append(run)
            if run.settings.again:
                break
    return stopped


def _earlier_run(file: FileState, address: Address, plan: Plan, records: Records) -> Run | None:
    with Journal() as journal:
        same_file = "SELECT id FROM runs WHERE json_extract(header, '$.file_digest') = ? ORDER BY id DESC"
        for (run_id,) in journal.query(same_file, file.digest):
            entry = JournalEntry(journal, str(run_id))
            here = (entry.header.place, entry.header.table) == (address.place, records.table.name)
            if here and entry.has_loaded(file.digest, plan):
                return entry.run()
    return None


def _always_filled(key: Names, plan: Plan, source: Source, records: Records) -> bool:
    if not set(key) <= set(plan.columns):
        return False
    return all(records.columns[name].required for name in key) or not any(blank_keys(key, plan, source, records.table))


def _not_as_sent(run: Run, records: Records) -> set[str]:
    """The columns in which some of the run's records got another value than their rows': no key there finds them."""
    with Journal() as journal:
        listed = journal.corrected(run.id) if records.table.may_alter else ()
        names = {each.column for row in listed for each in row.corrections if each.kind == "trigger" and each.column}
        entry = JournalEntry(journal, run.id)
        numbered = {c.name for c in records.table.columns if c.generates_ids and c.name in entry.header.finder.columns}
        return names | numbered if numbered & set(run.plan.columns) and entry.generated_ids() else names
