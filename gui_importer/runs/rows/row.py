"""Rows on their way to the table: checked, and in wire values."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from gui_importer.mapping import Converter, Correction, Failure, Plan, value_text
from gui_importer.runs.results import ListedRow, Outcome, Try
from gui_importer.runs.rows import reasons
from gui_importer.runs.rows.lookups import NameFinder
from gui_importer.sources import Cell, Chunk, Flaw, cell_text
from gui_importer.stepping import Step
from gui_importer.targets import Column, Fault, Found, Records, Value, Wire, Wires


@dataclass(slots=True, eq=False)
class Row:
    number: int
    position: int
    cells: list[Cell]
    values: Wires  # one for each feed
    # Known before any try.
    settled: Outcome | None = None
    repairs: Sequence[Correction] = ()
    screened: bool = False
    was: ListedRow | None = None  # on a re-import
    # Set by each try that holds the row; the last one counts.
    outcome: Outcome | None = None
    failures: Sequence[Failure] = ()
    updates: Sequence[Correction] = ()
    handle: Wires | None = None
    old_handle: Wires | None = None
    old_values: dict[str, Wire] | None = None
    old_fingerprint: Wire = None
    found: Found | None = None  # the record that it updates, as `Decider` read it
    fingerprint: Wire = None  # of its record, if that was read back
    try_number: int = 0

    def fail(self, failures: Sequence[Failure]) -> None:
        """For good: it is not sent again."""
        self.settled = self.outcome = Outcome.FAILED
        self.failures = failures


def try_of(step: Step, sent: Sequence[Row]) -> Try:
    """What is kept of a step that sent these rows."""
    if isinstance(step.error, Fault):  # its frames would keep whole chunks alive until a collection
        step.error.__traceback__ = step.error.__context__ = None
    if step.ok and sent[-1].outcome is None:  # it was cut short
        sent = [row for row in sent if row.outcome]
    first, last, error = sent[0], sent[-1], str(step.error or "").partition("\n")[0]
    return Try(
        *(step.number, step.kind, step.level, step.size, len(sent), first.position, step.in_error, step.ok),
        *(first.number, last.number, error),
    )


def _loosely(value: Value) -> str:
    return (value_text(value) or "").rstrip().casefold()


class RowMaker:
    """Turns a chunk's cells into rows, with each failure that shows before a row is sent."""

    def __init__(self, plan: Plan, records: Records) -> None:
        self._plan = plan
        self._records = records
        self._converter = Converter(plan, records.table)
        self._columns = [records.columns[name] for name in plan.columns]
        self._finders = {
            place: NameFinder(feed, plan, records.table, records.database)
            for place, feed in enumerate(plan.feeds)
            if feed.lookup
        }

    def pieces(
        self, chunk: Chunk, positions: Sequence[int], originals: Mapping[int, list[Cell]]
    ) -> Iterator[list[Row]]:
        """As `make`, but cut before a row that looks up an earlier one's record. Write each before taking the next."""
        start = 0
        for end in self._cuts(chunk):
            yield self.make(
                Chunk(chunk.numbers[start:end], chunk.rows[start:end], chunk.flaws, chunk.merged),
                positions[start:end],
                originals,
            )
            start = end

    def _cuts(self, chunk: Chunk) -> Iterator[int]:
        names = self._plan.columns
        pairs = [
            (place, names.index(each.own_names)) for place, each in self._finders.items() if each.own_names in names
        ]
        if pairs:
            brought: set[str] = set()
            for index, values in enumerate(zip(*self._converter.convert(chunk).columns, strict=True)):
                if any(_loosely(values[asks]) in brought for asks, _ in pairs):
                    yield index
                    brought.clear()
                brought.update(_loosely(values[brings]) for _, brings in pairs if values[brings] is not None)
        yield len(chunk.rows)

    def make(self, chunk: Chunk, positions: Sequence[int], originals: Mapping[int, list[Cell]]) -> list[Row]:
        """`originals` has the sheet's own cells for the rows that were edited. Each edit is listed as a correction."""
        if not originals:
            return self._convert(chunk, positions)
        width = len(self._plan.layout.headers)
        for number, cells in zip(chunk.numbers, chunk.rows, strict=True):
            if number in originals:
                chunk.flaws.pop(number, None)
                if any(cell_text(cell).strip() for cell in cells[width:]):
                    chunk.flaws[number] = Flaw.SURPLUS
        rows = self._convert(chunk, positions)
        for row in rows:
            if original := originals.get(row.number):
                edits = [
                    reasons.edited(feed.column, feed.cell(original), feed.cell(row.cells))
                    for feed in self._plan.feeds
                    if cell_text(feed.cell(original)) != cell_text(feed.cell(row.cells))
                ]
                row.repairs = [*edits, *row.repairs]
        return rows

    def _convert(self, chunk: Chunk, positions: Sequence[int]) -> list[Row]:
        converted = self._converter.convert(chunk)
        for place, finder in self._finders.items():
            converted.columns[place] = finder.resolve(converted.columns[place], converted)
        wires = [
            self._encode(column, values, converted.failures)
            for column, values in zip(self._columns, converted.columns, strict=True)
        ]
        rows = list(map(Row, chunk.numbers, positions, chunk.rows, zip(*wires, strict=True)))
        for index, corrections in converted.corrections.items():
            rows[index].repairs = () if index in converted.failures else corrections
        for index, failures in converted.failures.items():
            rows[index].fail(failures)
        for index in converted.skipped:
            rows[index].settled = Outcome.SKIPPED
        return rows

    def _encode(self, column: Column, values: list[Value], failures: dict[int, list[Failure]]) -> list[Wire]:
        wires, faults = self._records.encode_each(column, values)
        for index, fault in faults.items():
            failures.setdefault(index, []).append(reasons.unstorable(column.name, value_text(values[index]), fault))
        return wires
