"""Reads a table as the run of a version 1 plan did, which knew no roles, so that it resumes at the right row."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from gui_importer.sources.cells import UNSEEN, Cell
from gui_importer.sources.source import Layout

# Such a run skipped totals at the foot and gave the notes below them no place. Its summary is where it says which
# rows those were, in one of three languages.
_TOTALS = re.compile(
    r"Rows? ([\d, -]+) holds? totals and (?:is|are) skipped\.|第 ([\d, -]+) (?:行是合计，已跳过|列是總計，已略過)。"
)
_FOOTNOTES = re.compile(
    r"Rows? (\d+)[\d, -]* (?:is a note|are notes) below the table .*|第 (\d+)[\d, -]* [行列]是表格下方的.*"
)


def as_first_read(layout: Layout, notes: Iterable[str]) -> Layout:
    """The layout, with what a run's summary says of the table's foot if the layout is of version 1."""
    for note in () if layout.has_roles else notes:
        if found := _TOTALS.fullmatch(note):
            layout = replace(layout, options=replace(layout.options, skip_rows=(found[1] or found[2],)))
        elif found := _FOOTNOTES.fullmatch(note):
            layout = replace(layout, last_row=int(found[1] or found[2]) - 1)
    return layout


def repeated_headers(rows: Sequence[list[Cell]], layout: Layout) -> set[int]:
    """The indexes of the rows that such a run gave no place since they are the header again."""
    first, *others = layout.headers
    return {
        index
        for index, row in enumerate(rows if others and layout.options.header_row else ())
        if row[1 : len(layout.headers)] == others
        and type(cell := row[0]) is str
        and (cell.strip(UNSEEN) if cell[:1] in UNSEEN else cell) == first
    }
