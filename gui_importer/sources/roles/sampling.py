"""Which rows of a sample are likely records, and so may show what a table's records are like."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from math import isclose

from gui_importer.sources.marks import Mark
from gui_importer.sources.roles import words
from gui_importer.sources.roles.kinds import amount
from gui_importer.sources.roles.row import SheetRow, text_width

COMMON = 0.25  # what so many records have, such as bold or a gap above, marks no row out
SHORTEST_PROSE = 40  # letters
_HEADER_ROWS = 10
FOOT_ROWS = 30
_LINES_UNDER_TOTAL = _SMALL_GROUP = 8


def is_called_summary(row: SheetRow) -> bool:
    worded = row.names_balance or row.is_worded_as_note or row.names_statistic
    return bool(row.label >= words.TotalWord.ENDS or worded)


def _is_dressed_as_heading(row: SheetRow) -> bool:
    numbered = words.NUMBERING.match(row.text) and not row.text.isascii()
    return bool(numbered or row.is_parent or row.marks[row.filled[0]] & (Mark.BOLD | Mark.WIDE))


def stands_out(row: SheetRow) -> bool:
    """Whether a lone cell is plainly a heading or a note, whatever the records are like."""
    return row.after_gap or row.is_worded_as_note or row.text.endswith((":", "：")) or _is_dressed_as_heading(row)


def likely_records(rows: list[SheetRow]) -> list[SheetRow]:
    """Without headings that have amounts, closing lines and header rows, as long as those are few or stand out."""
    undressed = [row for row in rows if not _is_dressed_as_heading(row)]
    dressed = [len(row.filled) for row in rows if _is_dressed_as_heading(row)]
    fuller = sum(len(row.filled) > max(dressed, default=0) + 1 for row in undressed)
    if len(undressed) > len(dressed) or 2 * fuller > max(len(undressed), 2):
        rows = undressed
    rows = _without_closing_lines(_without_sums(rows))
    with_values = [row for row in rows if row.values]
    counts = Counter(at for row in with_values for at in row.values)
    value_columns = {at for at, count in counts.items() if 2 * count > len(with_values)}
    fitting = [row for row in rows if row.values or value_columns.isdisjoint(row.texts)]
    few = len(rows) - len(fitting) <= max(_HEADER_ROWS, len(rows) / 2) and len(fitting) >= COMMON * len(rows)
    return fitting if few else rows


def above_last_total(rows: list[SheetRow]) -> list[SheetRow]:
    """Without the total and the lines under it, if each of those lacks something that all the records have."""
    common: set[int] | None = None
    for at, row in enumerate(rows):
        if not (is_called_summary(row) or row.is_lone):
            common = set(row.filled) if common is None else common.intersection(row.filled)
        elif common and row.label >= words.TotalWord.BARE and len(rows) - at <= _LINES_UNDER_TOTAL:
            unlike = (is_called_summary(below) or not common.issubset(below.filled) for below in rows[at:])
            if all(unlike):
                return rows[:at]
    return rows


def _without_sums(rows: list[SheetRow]) -> list[SheetRow]:
    """Without subtotals that have no label. Under small groups they are many enough to pass for usual."""
    kept: list[SheetRow] = []
    for row in rows:
        if kept and row.values and len(row.filled) < len(kept[-1].filled):
            claim, *above = (amount(r.cells[row.values[-1]], False) or 0 for r in (row, *kept[:-_SMALL_GROUP:-1]))
            if claim and any(isclose(claim, total) for total in list(accumulate(filter(None, above)))[1:]):
                continue
        kept.append(row)
    return kept


def _without_closing_lines(rows: list[SheetRow]) -> list[SheetRow]:
    """An invoice may have more lines for tax and the like, or spare ones, than it has items."""
    if len(rows) < 4 or not (rows[0].values and rows[1].values):
        return rows
    first, second = ({(at, row.kinds[at]) for at in row.filled} for row in rows[:2])
    if not (shape := sorted(first & second)):
        return rows

    def closes(row: SheetRow) -> bool:
        lacking = [row.kinds[at] is not kind for at, kind in shape]
        unlike = sum(lacking) > 1 if row.is_idle else lacking[0] and 2 * sum(lacking) > len(shape)
        return unlike and len(row.filled) < len(shape)

    end = next((at for at, row in enumerate(rows) if closes(row)), len(rows))
    few = 1 < len(rows) - end <= FOOT_ROWS or rows[-1].is_idle
    return rows[:end] if few and all(map(closes, rows[end:])) else rows


def in_sections(rows: Sequence[SheetRow]) -> bool:
    """Whether the table begins with a lone row, and each has fuller ones under it: most have two or more."""
    shape = "".join("-" if row.is_lone else "=" for row in rows)
    return bool(re.fullmatch("(?:-=+){2,}-*", shape)) and 2 * shape.count("-==") > shape.count("-=")


def without_foot(rows: Sequence[SheetRow]) -> Sequence[SheetRow]:
    """Without the lone rows at the end, from the first that stands out: a note may run over many lines."""
    end = len(rows)
    for at in reversed(range(len(rows) // 4, len(rows))):
        if not rows[at].is_lone:
            break
        if rows[at].is_worded_as_note or text_width(rows[at].text) > SHORTEST_PROSE:
            end = at
    return rows[:end]
