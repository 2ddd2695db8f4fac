import doctest
import itertools
import subprocess
import sys

import pytest

from gui_importer import stepping
from gui_importer.stepping import Adaptive, Blame, Classic, Diagnosis, Stepper, process
from tests.stepping.simulation import refuse_bad

both = pytest.mark.parametrize("strategy", [Adaptive(), Classic()], ids=["adaptive", "classic"])


class Trouble(Exception):
    """Carries its own diagnosis."""


def explain(error):
    return Diagnosis(*error.args) if isinstance(error, Trouble) else Diagnosis(Blame.ROW)


def raising(*errors):
    """A function that raises each error in turn, passing for a None, and from then on passes."""
    remaining = iter(errors)

    def call(*_):
        if error := next(remaining, None):
            raise error

    return call


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr("gui_importer.stepping.back_off.time.sleep", seconds.append)
    return seconds


def test_it_loads_only_the_standard_library():
    script = (
        "import sys; before = set(sys.modules); import gui_importer.stepping;"
        "print(*{name.split('.')[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["gui_importer"]


def test_the_example_in_the_docstring():
    assert tuple(doctest.testmod(stepping)) == (0, 2)


@both
def test_no_items_take_no_tries(strategy):
    assert process([], raising(ValueError()), strategy=strategy) == stepping.Processed()


@both
def test_an_iterator_is_read_no_further_ahead_than_the_top(strategy):
    source = iter(range(30_000))
    ahead = []
    process(
        source,
        lambda items: refuse_bad([item % 9001 == 0 for item in items]),
        strategy=strategy,
        on_step=lambda step: ahead.append(30_000 - source.__length_hint__() - step.anchor),
    )
    assert max(ahead) == strategy.top


@both
@pytest.mark.parametrize("limit", [0, 2])
def test_it_stops_once_more_than_max_failures_have_failed(strategy, limit):
    outcome = process(itertools.cycle([False, True]), refuse_bad, strategy=strategy, max_failures=limit)
    assert (len(outcome.succeeded), len(outcome.failed), outcome.stopped) == (limit + 1, limit + 1, True)


def test_corrected_items_do_not_count_as_failures():
    outcome = process([True] * 3, refuse_bad, repair=raising(ValueError()), max_failures=1)
    assert (len(outcome.corrected), len(outcome.failed), outcome.stopped) == (2, 1, False)


def test_repair_gets_the_error_of_the_item_alone():
    seen = []
    process([False, False, False, True], refuse_bad, repair=lambda item, error: seen.append((item, error.args)))
    assert seen == [(True, (0, 1))]


def test_a_batch_may_use_up_the_list_that_it_gets():
    assert process("abc", list.clear).succeeded == ["a", "b", "c"]


@both
def test_a_strategy_object_starts_every_run_alike(strategy):
    first, second = (process([True] * 9, refuse_bad, strategy=strategy).tries for _ in range(2))
    assert first == second


@both
def test_it_yields_once_after_each_try_and_waits_for_the_caller(strategy):
    steps = []
    stepper = Stepper(refuse_bad, raising(ValueError()), strategy, steps.append)
    settled_so_far = 0
    for number, settled in enumerate(stepper.run([False, True, False, True, False]), start=1):
        settled_so_far += len(settled.succeeded + settled.corrected + settled.failed)
        assert (len(steps), stepper.tries, stepper.anchor) == (number, number, settled_so_far)
        assert settled.step is steps[-1]
    assert settled_so_far == 5


def test_the_next_run_keeps_the_numbers_and_the_size_and_forgets_the_search():
    stepper = Stepper(refuse_bad)
    list(stepper.run([True] * 4))
    stepper.anchor, stepper.tries = 500, 70
    step = next(stepper.run([False] * 100)).step
    assert (step.number, step.anchor, step.size) == (71, 500, 1)

    stepper = Stepper(refuse_bad)
    assert not next(stepper.run([True] * 100)).step.ok
    step = next(stepper.run([False] * 100)).step
    assert (step.number, step.in_error, step.count) == (2, False, 100)


@both
def test_a_transient_error_is_retried_with_longer_and_longer_waits(strategy, waits):
    lost = Trouble(Blame.TRANSIENT)
    steps = []
    outcome = process("abc", raising(lost, lost, lost), strategy=strategy, on_step=steps.append, explain=explain)
    assert outcome.succeeded == ["a", "b", "c"]
    assert [(step.level, step.in_error) for step in steps] == [(0, False)] * 4
    assert waits == [0.1, 0.2, 0.4]


@pytest.mark.parametrize("retries", [0, 2])
def test_retries_run_out(retries, waits):
    stepper = Stepper(raising(*[Trouble(Blame.TRANSIENT)] * (retries + 1)), explain=explain, retries=retries)
    with pytest.raises(Trouble):
        list(stepper.run("a"))
    assert (stepper.tries, stepper.anchor, len(waits)) == (retries + 1, 0, retries)
    assert [settled.succeeded for settled in stepper.run("a")] == [["a"]]


def test_only_retries_in_a_row_count(waits):
    stepper = Stepper(raising(*[Trouble(Blame.TRANSIENT), None] * 3), None, Adaptive(1), explain=explain, retries=1)
    assert [item for settled in stepper.run("abc") for item in settled.succeeded] == ["a", "b", "c"]
    assert waits == [0.1] * 3


@both
def test_a_batch_that_is_too_large_lowers_the_top_for_good(strategy):
    def at_most_20(items):
        if len(items) > 20:
            raise Trouble(Blame.TOO_LARGE)

    steps = []
    outcome = process(range(100), at_most_20, strategy=strategy, on_step=steps.append, explain=explain)
    assert outcome.succeeded == list(range(100))
    assert [step.count for step in steps] == [100, 64, 32, *[16] * 6, 4]
    assert all(step.size == strategy.top >> step.level for step in steps)


@both
@pytest.mark.parametrize("blame", [Blame.FATAL, Blame.TOO_LARGE, Blame.TRANSIENT])
def test_a_try_that_ends_the_run_gives_the_caller_no_turn_to_commit(strategy, blame):
    steps = []
    with pytest.raises(Trouble):
        next(Stepper(raising(Trouble(blame)), None, strategy, steps.append, explain, retries=0).run("a"))
    assert [step.ok for step in steps] == [False]


def test_items_kept_by_a_fatal_try_are_settled_first():
    tries = Stepper(raising(Trouble(Blame.FATAL, None, 2)), explain=explain).run("abc")
    assert next(tries).succeeded == ["a", "b"]
    with pytest.raises(Trouble):
        next(tries)


def test_a_batch_cannot_keep_more_than_it_got():
    with pytest.raises(ValueError, match="cannot have kept 4"):
        process("abc", raising(Trouble(Blame.ROW, None, 4)), explain=explain)


def test_trouble_during_a_repair_does_not_fail_the_item(waits):
    outcome = process([True], refuse_bad, raising(Trouble(Blame.TRANSIENT)), explain=explain)
    assert (outcome.corrected, outcome.tries, waits) == ([True], 3, [0.1])
    with pytest.raises(Trouble):
        process([True], refuse_bad, raising(Trouble(Blame.FATAL)), explain=explain)


def test_an_interrupt_is_not_an_items_fault():
    with pytest.raises(KeyboardInterrupt):
        process("abc", raising(KeyboardInterrupt()))
