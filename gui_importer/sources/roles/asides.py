"""Is a row something written beside the records: a heading, a note, a balance or a leftover?"""

from gui_importer.sources.flaws import Flaw
from gui_importer.sources.marks import Mark
from gui_importer.sources.roles import words
from gui_importer.sources.roles.kinds import VALUES, CellKind
from gui_importer.sources.roles.place import RowInContext
from gui_importer.sources.roles.row import text_width

_TOTALS = (Flaw.TOTALS, Flaw.WRONG_TOTAL)
_FOOT = (*_TOTALS, Flaw.NOTE, Flaw.BALANCE, Flaw.STRAY, Flaw.RULE)
_SEVERAL = 2  # blank number columns
_MANY = 4  # blank columns of any kind
_SIGNS = 2  # against a row that has amounts, besides its lack of a key


def is_note(place: RowInContext) -> bool:
    """By its wording, which is asked first: "Made by: Li, Checked by: Wu" could pass for a header."""
    row, norm = place.row, place.norm
    captions = [
        text for at, text in row.texts.items() if words.CAPTION.search(text) and not norm.columns[at].has_captions
    ]
    if not (row.is_worded_as_note or len(captions) > 1):
        return False
    return norm.is_thin(row) or (not row.values and place.after_gap and place.in_foot)


def as_aside(place: RowInContext) -> Flaw | None:
    row, norm = place.row, place.norm
    if row.names_balance and (norm.lacks(row, norm.naming) or norm.count_amounts(row) < norm.fewest_amounts):
        return Flaw.BALANCE
    if row.is_lone and len(row.cells) > 1:
        is_aside = _lone_cell_is_marked(place)
    elif norm.is_thin(row) and not norm.count_amounts(row):
        is_aside = _words_are_marked(place)
    else:
        return _as_summary(place)
    if not is_aside:
        return None
    styled = _is_styled(place)
    runs_on = place.previous is Flaw.NOTE and not row.after_gap and not styled
    if place.in_foot or runs_on or _is_prose(place, times=2):
        return Flaw.NOTE if row.texts else Flaw.STRAY
    at_the_left = row.filled[0] <= norm.key + 1 and (row.texts or not norm.columns[row.filled[0]].has_values)
    return Flaw.HEADING if styled or at_the_left else Flaw.STRAY


def _lone_cell_is_marked(place: RowInContext) -> bool:
    """A lone cell that resembles its column is a record, unless something else marks it."""
    row, norm = place.row, place.norm
    at = row.filled[0]
    column, blanks = norm.columns[at], norm.lacks(row, norm.core)
    no_figures = norm.lacks(row, norm.expected) >= _SEVERAL
    marks = {
        "styled": _is_styled(place),
        "under the table's end": place.previous in _FOOT and place.in_foot,
        "a fragment": at != norm.key and (blanks >= _MANY or no_figures),
    }
    if row.texts:
        caption = words.CAPTION.search(row.text) and not column.has_captions
        marks |= {
            "words among values": column.kind in VALUES
            and column.texts.total() < 2
            and (at == norm.key or place.in_foot),
            "prose": _is_prose(place),
            "a caption": bool(caption) and (row.text.endswith((":", "：")) or place.in_foot),
            "set apart": place.after_gap and not norm.has_lone_records,
            "no figures": no_figures,
            "a subtotal closes its group": _begins_group_with_subtotal(place),
        }
    else:  # a day with no readings is a record
        marks |= {
            "a year among names": bool(row.values) and not column.has_values and no_figures,
            "a line's number with no line": column.is_serial and not column.has_years and blanks >= _SEVERAL,
            "set apart at the end": place.after_gap and place.in_foot,
        }
    return any(marks.values())


def _begins_group_with_subtotal(place: RowInContext) -> bool:
    row, page = place.row, place.page
    if not (row.after_gap or place.at_top or place.previous is not None):
        return False
    total = next((index for index in page.called_totals if index > row.index + 1), None)
    # The one total at the foot says nothing of a lone first row.
    return total is not None and (place.previous in _TOTALS or any(map(place.is_plain, page.after(page[total], 3))))


def _words_are_marked(place: RowInContext) -> bool:
    """For a row of a few cells with no amount, which is most often a record with gaps."""
    row, norm = place.row, place.norm
    misfits = norm.misfits(row)
    out_of_place = bool(misfits) and (place.after_gap or place.in_foot)
    sparse = len(row.cells) > _MANY and 2 * len(row.filled) <= len(norm.core)
    marks = {
        "styled": _is_styled(place),
        "under the table's end": place.previous in _FOOT and place.in_foot,
        "words among values": out_of_place and (norm.lacks_key(row) or sparse or _is_prose(place)),
        "set apart at the end": out_of_place and place.after_gap and place.in_foot,
        "words for a line's number": norm.key in misfits and norm.columns[norm.key].is_serial,
    }
    return any(marks.values())


def _as_summary(place: RowInContext) -> Flaw | None:
    """For a row with amounts: the tax or the average under a total, or a balance in any language."""
    row, norm = place.row, place.norm
    gappy, statistic = bool(norm.lacks(row, norm.naming)), bool(words.STATISTIC.fullmatch(row.text))
    under_total = place.previous in (*_TOTALS, Flaw.STRAY)
    if (statistic and under_total) or (under_total and (gappy or row.is_part) and place.in_foot):
        return Flaw.STRAY
    if statistic and (gappy or norm.count_amounts(row) < norm.fewest_amounts) and place.in_foot:
        return Flaw.STRAY
    if gappy and norm.is_numbered(row) and not row.text.isascii():
        return Flaw.HEADING  # with its group's sum, which does not add up
    if not norm.lacks_key(row):
        return None
    signs = {
        "set apart": place.after_gap,
        "first or last": place.at_top or place.in_foot,
        "bold": norm.marks_out(row, Mark.BOLD),
        "few amounts": norm.is_thin(row) or norm.count_amounts(row) < norm.fewest_amounts,
        "a label in the margin": any(not norm.columns[at].is_used for at in row.texts if at < norm.key),
        "says nothing": -(not row.texts and not place.after_gap),
    }
    if sum(signs.values()) < _SIGNS:
        return None
    return Flaw.BALANCE if norm.columns[norm.key].kind is CellKind.DATE else Flaw.STRAY


def _is_styled(place: RowInContext) -> bool:
    row, norm = place.row, place.norm
    numbered = norm.is_numbered(row) and not (norm.has_lone_records and row.text.isascii())
    return norm.marks_out(row, Mark.BOLD) or norm.marks_out(row, Mark.WIDE) or numbered


def _is_prose(place: RowInContext, times: int = 1) -> bool:
    """Whether a text is far longer than its column's."""
    return any(text_width(text) > times * place.norm.columns[at].prose for at, text in place.row.texts.items())
