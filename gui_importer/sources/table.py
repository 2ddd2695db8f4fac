"""A table's data rows in chunks, whatever kind of file they come from."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from operator import length_hint
from typing import Protocol

from gui_importer.sources.cell_forms import is_blank
from gui_importer.sources.cells import Cell
from gui_importer.sources.layout.foot import FOOT_ROWS, Foot, find_foot
from gui_importer.sources.notes import Tally, sentences
from gui_importer.sources.source import CHUNK_ROWS, Chunk, Flaw, Layout
from gui_importer.sources.unseen import UNSEEN

_CHUNK_WEIGHT = 8_000_000  # characters, counting each cell as 16 more
_UNSEEN = frozenset(UNSEEN)


class Rows(Protocol):
    """A sheet or a text file."""

    @property
    def hidden(self) -> set[int]: ...

    def batches(self, layout: Layout, tally: Tally) -> Iterator[tuple[Sequence[int], list[list[Cell]]]]:
        """Numbered rows from the very top, starting at the table's first column. Some may be empty."""


class Table:
    """The `Source` that a `Book` gives."""

    def __init__(self, layout: Layout, rows: Rows, other_notes: Callable[[], list[str]] = list) -> None:
        self.layout = layout
        self._rows, self._other_notes = rows, other_notes
        self._tally: Tally | None = None

    def chunks(self, size: int = CHUNK_ROWS) -> Iterator[Chunk]:
        tally = Tally()
        waiting = Chunk([], [])
        weight = 0
        for batch in self._data(tally):
            waiting.numbers += batch.numbers
            waiting.rows += batch.rows
            waiting.flaws |= batch.flaws
            weight += _weight(batch.rows)
            # The last rows wait, since only the end shows whether they are the foot.
            while (ready := len(waiting.rows) - FOOT_ROWS) >= size or (ready > 0 and weight > _CHUNK_WEIGHT):
                weight = weight * (len(waiting.rows) - min(ready, size)) // len(waiting.rows)
                yield _take(waiting, min(ready, size))
        tally.foot = self._tally.foot if self._tally else self._foot(waiting)
        for number in tally.foot.footnotes:
            waiting.flaws.pop(number, None)
            del waiting.numbers[-1], waiting.rows[-1]
            tally.rows -= 1
        waiting.flaws |= dict.fromkeys(tally.foot.totals, Flaw.TOTALS)
        self._tally = tally
        while waiting.rows:
            yield _take(waiting, size)

    def row_count(self) -> int:
        return self._whole_tally().rows

    def notes(self) -> list[str]:
        return self._other_notes() + sentences(self._whole_tally(), self.layout)

    def _whole_tally(self) -> Tally:
        if self._tally is None:
            for _ in self.chunks():
                pass
        assert self._tally is not None
        return self._tally

    def _foot(self, waiting: Chunk) -> Foot:
        if self.layout.options.exact:
            return Foot()
        last = Chunk(waiting.numbers[-FOOT_ROWS:], waiting.rows[-FOOT_ROWS:])
        return find_foot(last, lambda: self._data(Tally()), self._rows.hidden)

    def _data(self, tally: Tally) -> Iterator[Chunk]:
        for numbers, rows in self._rows.batches(self.layout, tally):
            start = bisect_left(numbers, self.layout.first_row)
            chunk = Chunk(list(numbers[start:]), rows[start:])
            self._drop_what_is_no_data(chunk, tally)
            self._even_out(chunk)
            if hidden := self._rows.hidden:
                for number in filter(hidden.__contains__, chunk.numbers):
                    tally.hidden.add_row(number)
                    if self.layout.options.skip_hidden:
                        chunk.flaws[number] = Flaw.HIDDEN
            tally.rows += len(chunk.rows)
            yield chunk

    def _drop_what_is_no_data(self, chunk: Chunk, tally: Tally) -> None:
        """Drop empty rows, and the header where it comes again on a new page."""
        layout = self.layout
        if layout.options.exact:
            # In an export a line of separators is a record of NULLs, and so is an empty line if there is one column.
            if layout.options.delimiter:
                drop = {i for i, row in enumerate(chunk.rows) if not row and len(layout.headers) > 1}
            else:
                drop = {i for i, row in enumerate(chunk.rows) if row.count(None) == len(row)}
        else:
            drop, headers, empty = set(), list(layout.headers), [None] * len(layout.headers)
            first_header = headers[0] if len(headers) > 1 and layout.options.header_row else None
            for index, row in enumerate(chunk.rows):
                first = row[0] if row else None
                if first is None or (type(first) is str and first[:1] in _UNSEEN):
                    if row == empty or all(map(is_blank, row)):
                        drop.add(index)
                    elif first:
                        first = first.strip(UNSEEN)  # files that were joined end to end each keep their BOM
                if first and first == first_header and row[1 : len(headers)] == headers[1:]:
                    drop.add(index)
                    tally.repeated_headers.add_row(chunk.numbers[index])
        if drop:
            chunk.numbers = [number for index, number in enumerate(chunk.numbers) if index not in drop]
            chunk.rows = [row for index, row in enumerate(chunk.rows) if index not in drop]

    def _even_out(self, chunk: Chunk) -> None:
        """Give each text line one cell per header."""
        width = len(self.layout.headers)
        if set(map(len, chunk.rows)) <= {width}:
            return
        for number, row in zip(chunk.numbers, chunk.rows, strict=True):
            while len(row) > width and is_blank(row[-1]):
                row.pop()
            if len(row) > width:
                chunk.flaws[number] = Flaw.SURPLUS
            elif len(row) < width:
                if row:
                    chunk.flaws[number] = Flaw.SHORT
                row += [None] * (width - len(row))


def _weight(rows: list[list[Cell]]) -> int:
    """Roughly how much room the rows take, judged from a few of them."""
    sample = rows[:: len(rows) // 8 + 1]
    return sum(sum(map(length_hint, row)) + 16 * len(row) for row in sample) * len(rows) // max(len(sample), 1)


def _take(waiting: Chunk, count: int) -> Chunk:
    chunk = Chunk(waiting.numbers[:count], waiting.rows[:count])
    del waiting.numbers[:count], waiting.rows[:count]
    if waiting.flaws:
        chunk.flaws = {number: waiting.flaws.pop(number) for number in chunk.numbers if number in waiting.flaws}
    return chunk
