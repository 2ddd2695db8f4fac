"""Tables, plans and sources made by hand."""

from dataclasses import dataclass, field

from gui_importer.mapping import Converter, Feed, Plan
from gui_importer.sources import Chunk, Layout, ReadOptions
from gui_importer.targets import Column, Kind, Table, TableName


def column(kind=Kind.TEXT, name="v", **limits):
    return Column(name, kind, kind.value.upper(), **limits)


def table(*columns, **more):
    return Table(TableName("item"), tuple(column(name=c) if isinstance(c, str) else c for c in columns), **more)


def layout(*headers, exact=False, **more):
    return Layout(ReadOptions(exact=exact), headers, 0, 2, **more)


def chunk(rows, flaws=None, first=2):
    return Chunk(list(range(first, first + len(rows))), [list(row) for row in rows], flaws or {})


@dataclass
class Rows:
    """A source that gives two rows at a time, so that evidence has to outlast a chunk."""

    layout: Layout
    rows: list
    flaws: dict = field(default_factory=dict)

    def chunks(self, size=2):
        for start in range(0, len(self.rows), size):
            yield chunk(self.rows[start : start + size], self.flaws, start + 2)


@dataclass(frozen=True)
class Fails:
    kind: str


@dataclass(frozen=True)
class Fixed:
    value: object
    kind: str


def outcomes(converted):
    """For each row of a one-column chunk: its value, Fixed or Fails."""
    return [
        Fails(converted.failures[index][0].kind)
        if index in converted.failures
        else Fixed(value, converted.corrections[index][0].kind)
        if index in converted.corrections
        else value
        for index, value in enumerate(converted.columns[0])
    ]


def converter(target, *, nulls=(), tz=None, server_zone="UTC", exact=False, text_file=False, date_1904=False, **feed):
    where = layout("v", exact=exact, text_file=text_file, date_1904=date_1904)
    plan = Plan(where, (Feed(0, "v", **feed),), nulls=nulls, tz=tz)
    return Converter(plan, table(target, server_zone=server_zone))


def outcome(target, cell, **choices):
    return outcomes(converter(target, **choices).convert(chunk([[cell]])))[0]
