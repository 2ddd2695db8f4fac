"""Counts tries on simulated rows. `python -m tests.stepping.simulation` prints the table in docs/algorithm.md."""

import math
import random

from gui_importer.stepping import Adaptive, Blame, Classic, Diagnosis, Stepper

ROWS = 100_000
SHARES = (0, 0.0001, 0.001, 0.01, 0.1, 0.5, 1)


def scattered(share, rows=ROWS, seed=0):
    """A flag for each row, true for the bad ones."""
    bad = set(random.Random(seed).sample(range(rows), round(rows * share)))
    return [row in bad for row in range(rows)]


def bound(flags):
    """The least number of pass/fail answers that can tell which rows are bad."""
    return math.log2(math.comb(len(flags), sum(flags)))


def refuse_bad(flags):
    if True in flags:
        raise ValueError(flags.index(True), len(flags))


def name_the_row(error):
    return Diagnosis(Blame.ROW, index=error.args[0])


def count_tries(flags, strategy, chunk=ROWS, **options):
    stepper = Stepper(refuse_bad, strategy=strategy, **options)
    found = 0
    for start in range(0, len(flags), chunk):
        for settled in stepper.run(flags[start : start + chunk]):
            found += len(settled.corrected) + len(settled.failed)
    assert found == sum(flags)
    return stepper.tries


def main():
    lines = {
        "Classic, repairs included": lambda flags: count_tries(flags, Classic(), repair=lambda *_: None),
        "Adaptive": lambda flags: count_tries(flags, Adaptive()),
        "Adaptive, in chunks of 8,192": lambda flags: count_tries(flags, Adaptive(), chunk=8192),
        "Adaptive, errors name the row": lambda flags: count_tries(flags, Adaptive(), explain=name_the_row),
        "Bound": bound,
    }
    print("| Bad rows |", " | ".join(f"{share * 100:g}%" for share in SHARES), "|")
    print("|---|" + "--:|" * len(SHARES))
    samples = [scattered(share) for share in SHARES]
    for name, measure in lines.items():
        print(f"| {name} |", " | ".join(f"{measure(flags):,.0f}" for flags in samples), "|")


if __name__ == "__main__":
    main()
