import pytest

from gui_importer.stepping import Adaptive, Blame, Diagnosis, process
from tests.stepping.simulation import ROWS, bound, count_tries, name_the_row, refuse_bad, scattered


def sends(flags, **options):
    steps = []
    process(flags, refuse_bad, on_step=steps.append, **options)
    return [(step.anchor, step.count, step.ok) for step in steps]


def test_clean_rows_run_at_the_top():
    assert count_tries(scattered(0), Adaptive()) == 13


def test_the_top_is_a_power_of_two():
    assert sends([False] * 100, strategy=Adaptive(top=100)) == [(0, 64, True), (64, 36, True)]
    with pytest.raises(ValueError, match="at least 1"):
        Adaptive(top=0)


@pytest.mark.parametrize("chunk", [ROWS, 8192])
@pytest.mark.parametrize("share", [0.001, 0.01, 0.1])
def test_tries_stay_near_the_bound(share, chunk):
    flags = scattered(share)
    assert count_tries(flags, Adaptive(), chunk) <= 1.25 * bound(flags)


@pytest.mark.parametrize("chunk", [ROWS, 8192])
@pytest.mark.parametrize("share", [0.5, 1])
def test_hopeless_rows_take_one_try_each(share, chunk):
    assert count_tries(scattered(share, 20_000), Adaptive(), chunk) <= 1.05 * 20_000


def test_the_size_falls_and_recovers_quickly_around_a_bad_stretch():
    assert count_tries([False] * 40_000 + [True] * 1000 + [False] * 59_000, Adaptive()) <= 1120


def test_a_half_known_to_be_bad_is_not_sent_but_the_bad_row_is():
    assert sends([False] * 7 + [True]) == [(0, 8, False), (0, 4, True), (4, 2, True), (6, 1, True), (7, 1, False)]


def test_it_goes_straight_to_a_named_row():
    flags = [row == 700 for row in range(1000)]
    assert sends(flags, explain=name_the_row) == [(0, 1000, False), (0, 700, True), (700, 1, False), (701, 299, True)]


@pytest.mark.parametrize("share", [0.001, 0.01, 0.1])
def test_a_named_row_costs_about_three_tries(share):
    flags = scattered(share)
    assert count_tries(flags, Adaptive(), 8192, explain=name_the_row) <= 3.3 * sum(flags)


@pytest.mark.parametrize(
    "hint",
    [lambda bad, count: 0, lambda bad, count: count - 1, lambda bad, count: bad - 1, lambda bad, count: bad + 1],
    ids=["first", "last", "before", "after"],
)
def test_wrong_hints_cost_only_a_few_tries_for_each_bad_row(hint):
    flags = scattered(0.001)
    misled = count_tries(flags, Adaptive(), explain=lambda error: Diagnosis(Blame.ROW, hint(*error.args)))
    assert misled <= count_tries(flags, Adaptive()) + 3 * sum(flags)


def test_a_kept_front_points_at_the_bad_row():
    steps = sends([False] * 5 + [True, False], explain=lambda error: Diagnosis(Blame.ROW, kept=error.args[0]))
    assert steps == [(0, 7, False), (5, 1, False), (6, 1, True)]
