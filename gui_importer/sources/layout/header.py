"""Finds the table among a sheet's first rows: its header, its columns and its first data row."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeAlias

from gui_importer.errors import Question, Refused, Remedy, Topic
from gui_importer.language import tr
from gui_importer.sources.area import Area
from gui_importer.sources.cell_forms import cell_text, column_letter
from gui_importer.sources.grid import Line
from gui_importer.sources.layout import looks
from gui_importer.sources.source import Layout, ReadOptions

Knows: TypeAlias = Callable[[str], bool]

TOP_ROWS = 150  # how many filled rows are looked at
_CAPTION_ROWS = 15
_STRAY_GAP = 30  # so many empty columns end a table


@dataclass(frozen=True)
class Top:
    """A sheet's first rows that show something."""

    lines: list[Line]
    merges: Sequence[Area] = ()
    delimited: bool = False


def find_layout(top: Top, options: ReadOptions, knows: Knows | None) -> Layout:
    lines = top.lines
    if options.header_row == 0:
        return _without_header(top, options)
    if options.header_row is not None:
        index = _index_of(lines, options.header_row)
    else:
        index = 0 if options.exact else _find_header(top, knows)
    first, last = (index, index) if options.exact else _header_rows(top, index, options.header_row is None)
    labels = _labels(top, lines[first : last + 1], knows)
    body = lines[last + 1 :]
    first_row = lines[last].number + 1
    columns = _columns(set(labels), body, top.delimited)
    headers = tuple(labels.get(column) or unnamed(column) for column in columns)
    options = replace(options, header_row=lines[last].number)
    return Layout(
        options, headers, columns.start, first_row, header_height=lines[last].number - lines[first].number + 1
    )


def find_layout_within(area: Area, top: Top, options: ReadOptions, knows: Knows | None) -> Layout:
    """The layout of just that range. Its first filled row is the header, unless the options name another."""
    lines = [
        Line(number, cells)
        for number, whole in top.lines
        if area.top <= number <= area.bottom and (cells := {c: cell for c, cell in whole.items() if c in area.columns})
    ]
    if not lines:
        raise Refused(tr("The range {range} is empty.").format(range=area))
    header_row = lines[0].number if options.header_row is None else options.header_row
    layout = find_layout(replace(top, lines=lines), replace(options, header_row=header_row), knows)
    found, name = dict(zip(layout.columns, layout.headers, strict=True)), unnamed if header_row else column_letter
    # A range of whole rows, such as a print area, must not give thousands of columns.
    columns = area.columns if len(area.columns) <= _STRAY_GAP else range(area.left, layout.columns.stop)
    return replace(
        layout,
        headers=tuple(found.get(column) or name(column) for column in columns),
        first_column=area.left,
        first_row=max(layout.first_row, area.top),
        last_row=area.bottom,
    )


def takes_record_for_header(top: Top, layout: Layout) -> bool:
    """Whether the table seems to have no header at all."""
    lines = (line for line in top.lines if line.number >= (layout.options.header_row or 0))
    header, *body = (Line(n, {c: cell for c, cell in cells.items() if c in layout.columns}) for n, cells in lines)
    return layout.header_height == 1 and looks.is_record(header, body) and not looks.is_over_other_values(header, body)


def unnamed(column: int) -> str:
    """The same in every language, since profiles and --map name a column by it."""
    return f"Column {column_letter(column)}"


def _without_header(top: Top, options: ReadOptions) -> Layout:
    filled = {column for line in top.lines for column in line.cells}
    columns = _columns(filled, top.lines, top.delimited)
    if top.delimited:
        columns = range(columns.stop)
    return Layout(options, tuple(map(column_letter, columns)), columns.start, 1)


def _index_of(lines: list[Line], number: int) -> int:
    for index, line in enumerate(lines):
        if line.number == number:
            return index
    problem = tr("Row {row} is empty, so it cannot be the header.").format(row=number)
    remedy = Remedy(tr("Name another with {how}, or 0 for none."), "header_row")
    raise Refused(problem, Question(Topic.HEADER_ROW, problem), remedy)


def _find_header(top: Top, knows: Knows | None) -> int:
    lines, index = top.lines, _by_looks(top)
    if knows is None:
        return index
    hits = [sum(knows(cell.strip()) for cell in set(line.cells.values()) if isinstance(cell, str)) for line in lines]
    best = hits.index(max(hits))
    line = lines[best]
    # One known word further down may well be a value.
    above = best < index and looks.all_labels(line) and not looks.is_caption(line)
    convincing = hits[best] > 1 or above or len(line.cells) == len(looks.usual_columns(lines)) == 1
    return best if convincing and hits[best] > hits[index] else index


def _by_looks(top: Top) -> int:
    """The first row that spans the table, unless it is plainly a caption or plainly data."""
    lines = top.lines
    usual = looks.usual_columns(lines)
    spans = [len(usual & line.cells.keys()) / len(usual) for line in lines]
    index = next((index for index, span in enumerate(spans) if span >= 0.6), spans.index(max(spans)))
    for later in range(index + 1, min(index + _CAPTION_ROWS, len(lines))):
        if _outranks(lines, spans, later, index):
            index = later
    if index and looks.is_record(lines[index], lines[index + 1 :]):
        above = lines[index - 1]  # a header with many blanks?
        telling = top.delimited or len(above.cells) > 1 or min(above.cells) > min(usual)
        if telling and looks.all_labels_or_years(above) and not looks.is_caption(above):
            return index - 1
    return index


def _outranks(lines: list[Line], spans: list[float], later: int, index: int) -> bool:
    """Whether a later row is so clearly the header that those from `index` on can only be notes."""
    line, earlier = lines[later], lines[index]
    if spans[later] < max(spans[index:later]) or not looks.all_labels(line) or looks.is_caption(line):
        return False
    wider = spans[later] > max(spans[index:later])
    apart = line.number > lines[later - 1].number + 1
    captions = all(map(looks.is_caption, lines[index:later]))
    if looks.contrast(line, lines[later + 1 :]):
        return wider or captions or (apart and (len(line.cells) == 1 or not looks.all_labels(earlier)))
    # Over mere text, any row could be the header. A header with blanks mostly has them on the left or within.
    flush_left = list(earlier.cells) == list(line.cells)[: len(earlier.cells)]
    return (wider and (captions or (apart and flush_left))) or (apart and captions and later - index > 1)


def _header_rows(top: Top, index: int, found: bool) -> tuple[int, int]:
    """The first and last line of a header that has group labels above its own."""
    first = last = index
    while last + 1 < len(top.lines) and _groups(top, last, from_above=True) and (found or top.merges):
        last += 1
    while first and _groups(top, first - 1, from_above=False):
        first -= 1
    return first, last


def _groups(top: Top, index: int, from_above: bool) -> bool:
    """Whether the line at `index` holds group labels for the next one.

    Coming `from_above`, the next line would otherwise be data, so more evidence is needed.
    """
    upper, lower, below = top.lines[index], top.lines[index + 1], top.lines[index + 2 :]
    if lower.number != upper.number + 1:
        return False
    merges = [merge for merge in top.merges if merge.top <= upper.number <= merge.bottom]
    tall = {merge.left for merge in merges if merge.bottom > upper.number}
    wide = [
        merge
        for merge in merges
        if merge.bottom == upper.number
        and merge.left in upper.cells
        and sum(merge.left <= column <= merge.right for column in lower.cells) > 1
    ]
    if wide and tall & upper.cells.keys():
        return True
    if looks.is_caption(upper) or not looks.all_labels(lower):
        return False
    if tall & upper.cells.keys():
        return True
    if from_above and not looks.contrast(lower, below):
        return False
    if wide:
        return len(upper.cells) > 1 or (looks.has_repeats(lower) and wide[0].left > min(lower.cells))
    # Saved as text, a merged label stands over the first of its columns.
    spread = any(c in lower.cells and c + 1 in lower.cells and c + 1 not in upper.cells for c in upper.cells)
    gaps = any(column not in lower.cells for column in upper.cells)
    return spread and len(upper.cells) > 1 and (gaps or looks.has_repeats(lower))


def _labels(top: Top, lines: list[Line], knows: Knows | None) -> dict[int, str]:
    """Each column's header: its labels from the top down, or just one of them where only that feeds a column."""
    parts: dict[int, list[str]] = {}
    for index, line in enumerate(lines):
        below = {column for lower in lines[index + 1 :] for column in lower.cells}
        for column, cell in line.cells.items():
            for covered in _reach(top, line, column, below):
                if (text := cell_text(cell).strip()) not in parts.setdefault(covered, []):
                    parts[covered].append(text)
    uses = Counter(text for texts in parts.values() for text in texts)
    labels = {column: " ".join(texts) for column, texts in parts.items()}
    for column, texts in parts.items():
        if knows and not knows(labels[column]):
            labels[column] = next((text for text in reversed(texts) if uses[text] == 1 and knows(text)), labels[column])
    return labels


def _reach(top: Top, line: Line, column: int, below: set[int]) -> list[int]:
    """The columns that a label stands over, given those that have a label further down."""
    if not below:
        return [column]
    if merges := [merge for merge in top.merges if merge.top <= line.number <= merge.bottom]:
        right = next((merge.right for merge in merges if merge.left == column), column)
        return [column, *(other for other in below if column < other <= right)]
    reach = [column]
    while column in below and reach[-1] + 1 in below and reach[-1] + 1 not in line.cells:
        reach.append(reach[-1] + 1)
    return reach


def _columns(labelled: set[int], body: list[Line], delimited: bool) -> range:
    """The labelled columns without far strays, and the unlabelled ones beside them that the rows fill."""
    groups = [[min(labelled)]]
    filled = Counter(column for line in body for column in line.cells)
    for before, column in pairwise(sorted(labelled)):
        if column - before > _STRAY_GAP and filled[column] < 2 and not delimited:
            groups.append([])
        groups[-1].append(column)
    group = max(groups, key=len)
    left, right = group[0], group[-1]
    # Beyond an empty column, one cell is a remark, and so are cells in rows that the table does not have.
    beside = Counter(c for line in body if any(left <= c <= right for c in line.cells) for c in line.cells)
    apart = [column for column, count in beside.items() if count >= min(2, len(body))]
    left = min([left, *(column for column in apart if left - column <= _STRAY_GAP)])
    while filled[left - 1]:
        left -= 1
    if not delimited:  # there, it is a field too many unless the header line has a place for it
        right = max([right, *(column for column in apart if column - right <= _STRAY_GAP)])
    return range(left, right + 1)
