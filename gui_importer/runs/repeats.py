"""Noticing that a file is being imported a second time into a table where no key would stop it."""

from dataclasses import replace

from gui_importer.errors import Question, Refused, Remedy, Topic
from gui_importer.language import tr
from gui_importer.mapping import Converter, Mode, Plan
from gui_importer.runs.file_supply import FileState, compares_whole_rows
from gui_importer.runs.journal import Journal
from gui_importer.runs.log import Log
from gui_importer.runs.records import Run, State
from gui_importer.sources import Source
from gui_importer.targets import Address, Names, Records


def refuse_repeat(file: FileState, address: Address, plan: Plan, source: Source, records: Records) -> None:
    # A trigger may change rows on their way in, so that whole rows never compare equal.
    if plan.mode is Mode.UPDATE or (
        compares_whole_rows(plan) and not any(c.trigger_fills for c in records.table.columns)
    ):
        return
    earlier = _earlier_run(file, address, plan, records)
    if not earlier or (records.is_readable() and records.is_empty()):
        return
    keys = [plan.key] if plan.key else [key.columns for key in records.table.keys]
    if any(_always_filled(key, plan, source, records) for key in keys):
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


def _earlier_run(file: FileState, address: Address, plan: Plan, records: Records) -> Run | None:
    with Journal() as journal:
        same_file = "SELECT id FROM runs WHERE json_extract(header, '$.file_digest') = ? ORDER BY id DESC"
        for (run_id,) in journal.query(same_file, file.digest):
            log = Log(journal, str(run_id))
            here = (log.header.place, log.header.table) == (address.place, records.table.name)
            if here and log.has_loaded(file.digest, plan):
                return log.run()
    return None


def _always_filled(key: Names, plan: Plan, source: Source, records: Records) -> bool:
    if not set(key) <= set(plan.columns):
        return False
    if all(records.columns[name].required for name in key):
        return True
    converter = Converter(replace(plan, feeds=tuple(feed for feed in plan.feeds if feed.column in key)), records.table)
    for converted in map(converter.convert, source.chunks()):
        blank = {index for values in converted.columns for index, value in enumerate(values) if value is None}
        if blank - converted.skipped - converted.failures.keys():
            return False
    return True
