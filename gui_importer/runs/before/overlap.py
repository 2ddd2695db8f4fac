"""Whether a table already holds rows of a file, judged by their values alone."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain, islice

from gui_importer.errors import Cancelled
from gui_importer.mapping import Plan
from gui_importer.runs.results import Watcher
from gui_importer.runs.rows.row import RowMaker
from gui_importer.runs.write.decider import places_of_defaults
from gui_importer.sources import CHUNK_ROWS, Source
from gui_importer.targets import Names, Records, Wires, comparable

_FEWEST_ALIKE, _MOST_ALIKE = 5, 64


def overlaps(names: Names, plan: Plan, source: Source, records: Records, first: int, watcher: Watcher) -> bool:
    """In the columns `names`: whether any row is there, or most of the `first` rows are but for one mended column."""
    plan = replace(plan, feeds=tuple(feed for feed in plan.feeds if feed.column in names))
    columns = [records.columns[name] for name in plan.columns]
    maker = RowMaker(plan, records)
    rows = (
        row.values
        for chunk in source.chunks()
        for row in maker.make(chunk, range(len(chunk.rows)), {})
        if not row.settled
    )
    head = list(islice(rows, _MOST_ALIKE))
    filled_in = [place for place in places_of_defaults(plan, columns) if any(row[place] is None for row in head)]
    compared = [(place, column) for place, column in enumerate(columns) if place not in filled_in]

    # A row's digest is the sum of its values', so one subtraction gives that of all its other values.
    def digests(count: int, wires: Wires) -> Sequence[int]:
        if not count % CHUNK_ROWS and count and watcher.should_stop():
            raise Cancelled
        return [hash(f"{place} {hash(comparable(column, wires[place]))}") for place, column in compared]

    whole = {sum(digests(*each)) for each in enumerate(chain(head, rows))}
    head = head[:first] if len(compared) > 2 else []
    nearly = {sum(parts) - part: at for parts in (digests(0, row) for row in head) for at, part in enumerate(parts)}
    found: dict[int, set[int]] = defaultdict(set)
    records.database.begin()
    records.database.lift_timeout()
    try:
        with closing(record for record in records.scan(plan.columns)) as stored:
            for each in enumerate(stored):
                if (total := sum(parts := digests(*each))) in whole:
                    return True
                for others in nearly.keys() & [total - part for part in parts]:
                    found[nearly[others]].add(others)
    finally:
        records.database.rollback()
    return any(len(alike) >= max(0.75 * len(head), _FEWEST_ALIKE) for alike in found.values())
