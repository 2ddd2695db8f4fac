import pytest

from gui_importer.stepping import Classic, process
from tests.stepping.simulation import count_tries, refuse_bad, scattered


@pytest.fixture(scope="module")
def reference():
    items = [str(i) if i % 129 else f"{i}.1{'abc' if i % 2 else ''}" for i in range(1000)]
    steps = []
    outcome = process(
        items,
        batch=lambda texts: [int(text) for text in texts],
        repair=lambda text, _: float(text),
        strategy=Classic(),
        on_step=steps.append,
    )
    return outcome, steps


def test_the_reference_case_takes_120_tries(reference):
    outcome, steps = reference
    assert outcome.tries == 120
    assert [step.number for step in steps] == list(range(1, 121))
    assert [step.number for step in steps if step.kind == "repair"] == list(range(9, 115, 15))


def test_the_reference_case_settles_every_item(reference):
    outcome, _ = reference
    assert outcome.succeeded == [str(i) for i in range(1000) if i % 129]
    assert outcome.corrected == ["0.1", "258.1", "516.1", "774.1"]
    assert [failed.item for failed in outcome.failed] == ["129.1abc", "387.1abc", "645.1abc", "903.1abc"]
    assert all("float" in str(failed.error) for failed in outcome.failed)


def test_steps_show_the_state_before_each_try(reference):
    _, steps = reference
    assert [(step.size, step.anchor, step.in_error, step.ok) for step in steps[9:25]] == [
        *[(size, size - 1, False, True) for size in (2, 4, 8, 16, 32, 64)],
        (128, 127, False, False),
        *[(size, 127, True, False) for size in (64, 32, 16, 8, 4)],
        (2, 127, True, True),
        (1, 129, True, False),
        (1, 129, True, False),  # the repair
        (2, 130, False, True),
    ]
    assert all(step.size == 128 >> step.level for step in steps)
    assert (steps[-1].size, steps[-1].count) == (64, 34)


def test_the_ladders_size_drives_the_search_and_not_the_count():
    steps = []
    process([True], refuse_bad, strategy=Classic(), on_step=steps.append)
    assert [(step.size, step.count) for step in steps] == [(128 >> level, 1) for level in range(8)]


def test_it_leaves_the_error_state_when_the_failure_does_not_come_back():
    steps = []

    def fail_once(_):
        if not steps:
            raise ConnectionError

    outcome = process(range(1000), fail_once, strategy=Classic(), on_step=steps.append)
    assert outcome.succeeded == list(range(1000))
    assert [step.size for step in steps[:17]] == [128, 64, 32, 16, 8, 4, 2, 1, 1, 2, 4, 8, 16, 32, 64, 128, 128]
    assert [step.number for step in steps if step.in_error] == list(range(2, 10))


@pytest.mark.parametrize(("share", "rows", "tries"), [(0, 100_000, 782), (1, 1000, 3006)])
def test_tries_at_the_extremes(share, rows, tries):
    assert count_tries(scattered(share, rows), Classic(), repair=lambda *_: None) == tries
