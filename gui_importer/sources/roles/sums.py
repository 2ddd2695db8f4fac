"""Running sums of a table's number columns, by which a total is known."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

_GROUPS = 48  # how many groups back a total may reach, besides the table's top
_NEARLY = 0.005  # published figures are rounded one by one, and so miss their total by a little


class Fit(NamedTuple):
    """How well a row's numbers are the sums of some rows."""

    columns: int = 0  # in how many they are
    near: int = 0  # or nearly are
    rows: int = 0
    digits: int = 0  # of the longest sum, without zeros at its ends


class _Mark(NamedTuple):
    """The sums up to some row."""

    rows: int
    every: dict[int, float]
    counted: dict[int, float]


class Sums:
    """Two sums for each column: of `every` row but totals, and of the `counted` ones, which are records on display."""

    def __init__(self) -> None:
        self._top = _Mark(0, {}, {})
        self._groups: deque[_Mark] = deque([self._top], maxlen=_GROUPS)
        self._so_far = self._top
        self._every: dict[int, list[float]] = {}
        self._counted: dict[int, list[float]] = {}
        self._index = 0

    def start_page(self, amounts: Mapping[int, list[float]], uncounted: Collection[int]) -> None:
        self._every = {column: list(numbers) for column, numbers in amounts.items()}
        self._counted = {column: list(numbers) for column, numbers in amounts.items()}
        self._index = 0
        for numbers in self._counted.values():
            for index in uncounted:
                numbers[index] = 0

    def advance(self, index: int) -> _Mark:
        """Add up the page's rows before this one."""
        rows, every, counted = self._so_far
        if index > self._index:
            part = slice(self._index, index)
            every = every | {c: every.get(c, 0) + sum(numbers[part]) for c, numbers in self._every.items()}
            counted = counted | {c: counted.get(c, 0) + sum(numbers[part]) for c, numbers in self._counted.items()}
            self._so_far, self._index = _Mark(rows + index - self._index, every, counted), index
        return self._so_far

    def leave_out(self, index: int, wholly: bool) -> None:
        """The row is no record. A total may still include it, unless it is left out `wholly`."""
        rows, every, counted = self.advance(index)
        if not wholly:
            every = every | {c: every.get(c, 0) + numbers[index] for c, numbers in self._every.items()}
        self._so_far, self._index = _Mark(rows, every, counted), index + 1

    def start_group(self, index: int) -> None:
        if (mark := self.advance(index)).rows > self._groups[-1].rows:
            self._groups.append(mark)

    def fit_above(self, index: int, claims: Mapping[int, float], any_group: bool) -> Fit:
        """The best fit to the rows since the last group began, since the top, or since `any_group` began."""
        now, best = self.advance(index), Fit()
        for start in (self._groups[-1], self._top, *(reversed(self._groups) if any_group else ())):
            for sums, before in ((now.counted, start.counted), (now.every, start.every)):
                if now.rows > start.rows:
                    found = ((claim, sums.get(c, 0) - before.get(c, 0)) for c, claim in claims.items())
                    best = max(best, _fit(found, now.rows - start.rows))
                if best.columns == len(claims):
                    return best
        return best

    def has_means(self, index: int, claims: Mapping[int, float]) -> bool:
        """Whether most of the numbers are about the averages of all the records above."""
        rows, _, counted = self.advance(index)
        means = _fit(((claim * rows, counted.get(c, 0)) for c, claim in claims.items()), rows)
        return rows > 2 and 2 * means.near > len(claims)

    def fit_below(self, rows: Iterable[int], claims: Mapping[int, float]) -> Fit:
        """The best fit to the first so many of these rows of the page."""
        rows = list(rows)
        sums = {column: list(accumulate(map(self._counted[column].__getitem__, rows))) for column in claims}
        largest = max(claims, key=lambda column: abs(claims[column]))
        low, high = sorted(claims[largest] * (1 + side * _NEARLY) for side in (-1, 1))
        ends: Iterator[int] = (end for end, total in enumerate(sums[largest]) if low <= total <= high and end)
        return max((_fit(((claims[c], sums[c][end]) for c in claims), end + 1) for end in ends), default=Fit())


def _fit(pairs: Iterable[tuple[float, float]], rows: int) -> Fit:
    columns = near = digits = 0
    for claim, total in pairs:
        if abs(claim - total) <= max(abs(claim) * _NEARLY, 0.5):
            whole, _, decimals = f"{abs(claim):.6f}".rstrip("0").partition(".")
            # A total may be rounded to the digits that it shows, unless it is so small that this would prove nothing.
            rounding = 0.501 * 10.0 ** -max(len(decimals), 0 if len(whole) > 2 else 2)
            exact = abs(claim - total) <= rounding + abs(total) * 1e-9
            near += exact or abs(claim - total) <= abs(claim) * _NEARLY
            if exact:
                columns, digits = columns + 1, max(digits, len((whole + decimals).strip("0")))
    return Fit(columns, near, rows, digits)
