"""How many of a file's keys are in the table already, so that the user can be asked what to do with them."""

from dataclasses import dataclass, replace

from gui_importer.errors import Cancelled
from gui_importer.mapping import mapped_keys
from gui_importer.runs.before.preparation import Prepared
from gui_importer.runs.results import Watcher
from gui_importer.runs.rows.row import RowMaker
from gui_importer.stepping import Blame
from gui_importer.targets import Fault, Names, Records, Wires, connect, records_of, refusing


@dataclass(frozen=True)
class Existing:
    key: Names
    existing: int
    new: int  # every other row


def count_existing(prepared: Prepared, watcher: Watcher | None = None) -> Existing | None:
    """By the plan's key or else by the mapped key that finds the most. None where no key is mapped."""
    plan, total = prepared.plan, prepared.source.row_count()
    keys = [plan.key] if plan.key else mapped_keys(prepared.table, plan.columns)
    if not keys or prepared.request.create:
        return None
    with connect(prepared.request.address, watcher) as database, refusing():
        records = records_of(database, prepared.table)
        if not records.is_readable() or records.is_empty():
            return Existing(keys[0], 0, total)
        counts = {key: _count(key, prepared, records, watcher or Watcher()) for key in keys}
    key = max(keys, key=counts.__getitem__)
    return Existing(key, counts[key], total - counts[key])


def _count(key: Names, prepared: Prepared, records: Records, watcher: Watcher) -> int:
    feeds = {feed.column: feed for feed in prepared.plan.feeds}
    maker = RowMaker(replace(prepared.plan, feeds=tuple(feeds[name] for name in key)), records)
    count = 0
    for chunk in prepared.source.chunks():
        if watcher.should_stop():
            raise Cancelled
        rows = maker.make(chunk, range(len(chunk.rows)), {})
        count += _found(key, [row.values for row in rows if not row.settled], records)
    return count


def _found(key: Names, handles: list[Wires], records: Records) -> int:
    try:
        return len({record[0] for record in records.find(key, handles)})
    except Fault as fault:
        if fault.blame is not Blame.ROW:
            raise
    # The database cannot read one of the values as the column's type.
    half = len(handles) // 2
    return _found(key, handles[:half], records) + _found(key, handles[half:], records) if half else 0
