"""Whatever the strategy and the trouble, the table ends as if each row had been applied alone, in order."""

import itertools
from typing import NamedTuple
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gui_importer.stepping import Adaptive, Blame, Classic, Diagnosis, Stepper


class Row(NamedTuple):
    number: int
    key: int
    parent: int | None
    valid: bool


class Refusal(Exception):
    """Carries a diagnosis and the rows that were sent."""


class Table:
    """Has a unique key, a reference to itself and a check. Its repair updates the record of a duplicate."""

    def __init__(self, troubles=(), hints=(0,), transactional=True, capacity=1000):
        self.records = {}
        self.writes = []
        self.troubles, self.hints = iter(troubles), itertools.cycle(hints)
        self.transactional, self.capacity = transactional, capacity

    def sound(self, row, records):
        return row.valid and (row.parent is None or row.parent in records)

    def batch(self, rows):
        if len(rows) > self.capacity:
            raise Refusal(Diagnosis(Blame.TOO_LARGE), rows)
        blame, at = next(self.troubles, None) or (None, 0)
        if blame is Blame.ROW and len(rows) == 1:
            blame = None  # nothing could tell that from a bad row
        records = dict(self.records)
        for index, row in enumerate(rows):
            if blame and index == at % len(rows):
                self.refuse(rows, blame, index)
            if row.key in records or not self.sound(row, records):
                self.refuse(rows, Blame.ROW, index)
            records[row.key] = row
        self.write(rows)

    def refuse(self, rows, blame, index):
        kept = 0 if self.transactional else index
        self.write(rows[:kept])
        off_by = next(self.hints)
        raise Refusal(Diagnosis(blame, None if off_by is None else index + off_by, kept), rows)

    def repair(self, row, error):
        blame, _ = next(self.troubles, None) or (None, 0)
        if blame is Blame.TRANSIENT:
            raise Refusal(Diagnosis(blame), [row])
        if not self.sound(row, self.records):
            raise error
        self.write([row])

    def write(self, rows):
        self.records.update({row.key: row for row in rows})
        self.writes += rows


def row_by_row(rows, repairs):
    table, fates = Table(), []
    for row in rows:
        if not table.sound(row, table.records) or (row.key in table.records and not repairs):
            fates.append((row, "failed"))
        else:
            fates.append((row, "corrected" if row.key in table.records else "succeeded"))
            table.write([row])
    return table, fates


@st.composite
def files(draw):
    """From clean to hopeless, with references to earlier rows, later rows and the row itself."""
    random = draw(st.randoms(use_true_random=True))
    share = draw(st.sampled_from([0.05, 0.01, 0.3, 0, 1]))

    def near(number):
        return number + random.randint(-5, 2) if random.random() < share else None

    count = draw(st.integers(0, 400))
    return [Row(number, near(number) or number, near(number), random.random() >= share / 2) for number in range(count)]


tables = st.builds(
    Table,
    troubles=st.lists(st.none() | st.tuples(st.sampled_from([Blame.ROW, Blame.TRANSIENT]), st.integers(0, 99))),
    hints=st.lists(st.none() | st.just(0) | st.integers(-20, 20), min_size=1),
    transactional=st.booleans(),
    capacity=st.sampled_from([1000, 50, 3, 1]),
)


@pytest.mark.parametrize("strategy", [Adaptive(), Adaptive(top=8), Classic()], ids=["adaptive", "top 8", "classic"])
@settings(max_examples=250)
@given(
    rows=files(),
    table=tables,
    repairs=st.booleans(),
    chunk=st.sampled_from([1000, 64, 7]),
    abandon_after=st.lists(st.integers(1, 12), max_size=5),
    retries=st.sampled_from([0, 3]),
)
def test_the_table_ends_as_row_by_row(strategy, rows, table, repairs, chunk, abandon_after, retries):
    expected_table, expected_fates = row_by_row(rows, repairs)
    stepper = Stepper(
        table.batch, table.repair if repairs else None, strategy, explain=lambda error: error.args[0], retries=retries
    )
    fates = []
    limits = iter(abandon_after)
    with mock.patch("gui_importer.stepping.back_off.time.sleep"):
        while stepper.anchor < len(rows):
            tries = stepper.run(iter(rows[stepper.anchor : stepper.anchor + chunk]))
            try:
                for settled in itertools.islice(tries, next(limits, None)):
                    fates += [(row, "succeeded") for row in settled.succeeded]
                    fates += [(row, "corrected") for row in settled.corrected]
                    fates += [(failed.item, "failed") for failed in settled.failed]
                    assert all(failed.error.args[1] == [failed.item] for failed in settled.failed), "not sent alone"
            except Refusal as refusal:
                assert refusal.args[0].blame is Blame.TRANSIENT

    assert fates == expected_fates
    assert table.writes == expected_table.writes
