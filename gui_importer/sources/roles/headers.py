"""Is a row a header: a further row of the table's own, or that of a second table?"""

import re
from collections.abc import Sequence

from gui_importer.sources.flaws import Flaw
from gui_importer.sources.grid import Line
from gui_importer.sources.layout import looks
from gui_importer.sources.marks import Mark
from gui_importer.sources.roles import words
from gui_importer.sources.roles.kinds import VALUES, CellKind, amount
from gui_importer.sources.roles.page import RowInContext, RowPage
from gui_importer.sources.roles.row import SheetRow

# A record may have words for its numbers too ("absent"), so it takes more signs. Under the header, one is the place.
_SIGNS = 3
_WORDS_FOR_A_VALUE = 4  # among so many words, one number may be a unit such as '000
_FEW_GAPS = 2
_BRACKETED = re.compile(r"[(\[（【].*[)\]）】]", re.S)


def as_header(place: RowInContext, header: Sequence[SheetRow]) -> Flaw | None:
    """`header` has the rows of the table's own."""
    row, norm = place.row, place.norm
    misfits = norm.misfits(row)
    if place.at_top and place.previous is None and not row.after_gap and _holds_units(place):
        return Flaw.UNITS
    if row.is_lone:
        return Flaw.HEADER if place.at_top and misfits and row.filled[0] > norm.key else None
    goes_on = place.at_top and place.previous is Flaw.HEADER
    if (
        _numbers_the_columns(place)
        or _is_run_of_years(place)
        or (goes_on and (norm.key in misfits or (norm.is_thin(row) and not row.values)))
    ):
        return Flaw.HEADER
    if _WORDS_FOR_A_VALUE * sum(norm.columns[at].kind in VALUES for at in row.values) > len(misfits):
        return None
    itself = bool(row.values)  # such a row is in the norm's own sample
    labels = {row.texts[at] for at in misfits if norm.columns[at].texts[row.texts[at]] <= itself}
    labels |= {row.texts[at] for at in labels_over_values(row, place.page) if not norm.columns[at].has_values}
    own = {cell for line in header for cell in line.shown}
    shared = {text for _, text in row.shown} & {text for _, text in own}
    if _signs(place, labels, shared) < _SIGNS:
        return None
    if all(below.is_lone for below in place.page.after(row, 1)):
        return Flaw.NOTE if place.in_foot else Flaw.HEADER
    # Over the same columns as before it changes only units or periods, and the rows below are records still.
    in_place = len(own & set(row.shown))
    over_the_same = _are_units(labels) or len(set(row.texts.values())) < 2 or 2 * in_place > len(row.filled)
    partial = not row.kinds[norm.key] or 2 * len(labels) < len(misfits)
    return Flaw.HEADER if place.at_top or partial or (over_the_same and in_place >= len(shared)) else Flaw.SECOND_TABLE


def _signs(place: RowInContext, labels: set[str], shared: set[str]) -> int:
    """`labels` are its words where values belong, and `shared` those that the table's own header has too."""
    row, norm = place.row, place.norm
    misfits = norm.misfits(row)
    bold = row.marked(Mark.BOLD) == row.filled and norm.marks_out(row, Mark.BOLD)
    if not (labels or shared or (bold and norm.core and not norm.lacks(row, norm.core))):
        return 0
    titled = place.previous is Flaw.HEADING and row.index > 0 and place.page[row.index - 1].after_gap
    signs = {
        "words for values": min(len(labels), 2) + (len(misfits) > 3),
        "the header's words": min(len(shared), 2),
        "usual names of columns": any(map(words.COLUMN_NAME.fullmatch, labels)),
        "units": _are_units(labels),
        "begins something": place.at_top or place.previous is not None or place.after_gap,
        "a new start": len(place.page.gaps) <= _FEW_GAPS and (titled or (place.after_gap and _has_other_rows(place))),
        "under a header": place.previous is Flaw.HEADER,
        "bold": bold * (1 + place.at_top),
        "has no key": not row.kinds[norm.key],
        "has a record's words": -any(norm.columns[at].texts[text] > 1 for at, text in row.texts.items() if not shared),
    }
    return sum(signs.values())


def _has_other_rows(place: RowInContext) -> bool:
    """Whether it and the rows under it fill other columns than the records, or bring new words where those repeat."""
    rows, norm = [place.row, *place.page.after(place.row, 2)], place.norm
    repeating = [at for at in place.row.texts if max(norm.columns[at].texts.values(), default=0) > 1]
    new_words = any(
        all(at in row.texts and row.texts[at] not in norm.columns[at].texts for row in rows) for at in repeating
    )
    other_columns = all(norm.lacks(row, norm.core) for row in rows[1:])
    return len(rows) > 1 and (new_words or other_columns)


def _are_units(labels: set[str]) -> bool:
    return bool(labels) and all(map(_BRACKETED.fullmatch, labels))


def labels_over_values(row: SheetRow, page: RowPage) -> list[int]:
    """Where a row of nothing but words has numbers or dates under it."""
    below = [] if row.values else list(page.after(row, 2))
    return [at for at in row.texts if below and all(other.kinds[at] in VALUES for other in below)]


def _is_run_of_years(place: RowInContext) -> bool:
    """Whether the row's numbers are all years, in columns that hold none."""
    row, norm = place.row, place.norm
    numbers = {at: amount(row.cells[at], norm.comma) or 0 for at in row.values if row.kinds[at] is CellKind.NUMBER}
    if not numbers or not all(1900 <= number <= 2100 and number % 1 == 0 for number in numbers.values()):
        return False
    unusual = {number for at, number in numbers.items() if at != norm.key and not norm.columns[at].has_years}
    # 1900 and 2000 are likely amounts too.
    return len(unusual) > 2 or (bool(unusual) and norm.key not in row.filled and (place.at_top or len(unusual) > 1))


def _numbers_the_columns(place: RowInContext) -> bool:
    """Whether it is the row 1, 2, 3 that a form has under its header."""
    row, norm = place.row, place.norm
    if not place.at_top or len(row.values) < 3:
        return False
    if [abs(amount(row.cells[at], norm.comma) or 0) for at in row.values] != list(range(1, len(row.values) + 1)):
        return False
    below = next(place.page.after(row, 1), row)
    marked = all(map(words.COLUMN_MARK.fullmatch, row.texts.values())) and not words.COLUMN_MARK.fullmatch(below.text)
    return marked and bool(row.texts or any(norm.columns[at].kind is CellKind.TEXT for at in row.values))


def _holds_units(place: RowInContext) -> bool:
    lines = [Line(0, {at: row.cells[at] for at in row.filled}) for row in (place.row, *place.page.after(place.row, 20))]
    return looks.is_units_row(lines[0], lines[1:])
