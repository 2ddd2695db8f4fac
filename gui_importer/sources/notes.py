"""What a pass through a table left out or noticed, in sentences for the summary."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from gui_importer.language import tr, trn
from gui_importer.sources.cell_forms import column_letter
from gui_importer.sources.layout.foot import Foot
from gui_importer.sources.source import Layout

_NAMED = 20


class Places:
    """Counts rows or cells and keeps the first few, so that memory stays constant."""

    def __init__(self, rows: Iterable[int] = ()) -> None:
        self.count = 0
        self._runs: list[list[int]] = []
        self._cells: list[str] = []
        self._more = False
        for row in rows:
            self.add_row(row)

    def add_row(self, row: int) -> None:
        self.count += 1
        if self._runs and self._runs[-1][1] == row - 1:
            self._runs[-1][1] = row
        elif len(self._runs) < _NAMED:
            self._runs.append([row, row])
        else:
            self._more = True

    def add_cell(self, row: int, column: int) -> None:
        self.count += 1
        if len(self._cells) < _NAMED:
            self._cells.append(f"{column_letter(column)}{row}")
        else:
            self._more = True

    def __str__(self) -> str:
        rows = [str(first) if first == last else f"{first}-{last}" for first, last in self._runs]
        return ", ".join([*rows, *self._cells, *(["…"] if self._more else [])])


@dataclass
class Tally:
    rows: int = 0
    before: list[int] = field(default_factory=list)  # the filled rows above the first data row
    outside: Places = field(default_factory=Places)
    hidden: Places = field(default_factory=Places)
    repeated_headers: Places = field(default_factory=Places)
    doubtful_quotes: Places = field(default_factory=Places)
    foot: Foot = field(default_factory=Foot)


def sentences(tally: Tally, layout: Layout) -> list[str]:
    header = layout.options.header_row or 0
    header_top = header - layout.header_height + 1
    above = Places(row for row in tally.before if row < header_top)
    units = Places(row for row in tally.before if row > header)
    joined = Places(range(header_top, header + 1) if header_top < header else ())
    totals, footnotes, not_sums = map(Places, (tally.foot.totals, tally.foot.footnotes, tally.foot.not_sums))
    repeated, outside, quotes = tally.repeated_headers, tally.outside, tally.doubtful_quotes
    notes = [
        (
            above,
            trn(
                "Row {at} is above the header and is left out.",
                "Rows {at} are above the header and are left out.",
                above.count,
            ),
        ),
        (joined, tr("Rows {at} are read together as the header.")),
        (units, tr("Row {at} holds units or dashes and is left out.")),
        (
            repeated,
            trn(
                "Row {at} repeats the header and is left out.",
                "Rows {at} repeat the header and are left out.",
                repeated.count,
            ),
        ),
        (
            outside,
            trn(
                "Cell {at} is outside the table and is left out.",
                "{count:,} cells are outside the table and are left out: {at}.",
                outside.count,
            ),
        ),
        (tally.hidden, _hidden_text(tally.hidden.count, layout.options.skip_hidden)),
        (
            quotes,
            trn(
                "Row {at} has quoted lines that look like rows of their own; check its quotes.",
                "Rows {at} have quoted lines that look like rows of their own; check their quotes.",
                quotes.count,
            ),
        ),
        (not_sums, tr("Row {at} is labelled as a total, but does not hold the columns' sums, so it is read as data.")),
        (totals, trn("Row {at} holds totals and is skipped.", "Rows {at} hold totals and are skipped.", totals.count)),
        (
            footnotes,
            trn(
                "Row {at} is a note below the table and is left out.",
                "Rows {at} are notes below the table and are left out.",
                footnotes.count,
            ),
        ),
    ]
    return [text.format(at=places, count=places.count) for places, text in notes if places.count]


def _hidden_text(count: int, skipped: bool) -> str:
    if skipped:
        return trn("{count:,} hidden row is skipped: {at}.", "{count:,} hidden rows are skipped: {at}.", count)
    return trn("{count:,} hidden row is read too: {at}.", "{count:,} hidden rows are read too: {at}.", count)
