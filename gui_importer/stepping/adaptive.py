"""The default strategy: sizes follow the distance between bad items, and errors that name an item are believed."""

import math
from collections import deque

from gui_importer.stepping.strategy import SizeStrategy, rung_at_most

# A batch this share of the usual gap fails about half the time, which is when a pass or fail tells most.
SHARE = 0.6
# An error that names its item needs no search, so then it pays to reach past the next bad item.
SHARE_WITH_HINTS = 3.0
GAPS_REMEMBERED = 16
# Three gaps in a row that average under this share of the usual one are no accident: a bad stretch has begun.
SUDDEN_DROP = 1 / 16


class Adaptive(SizeStrategy):
    """The default strategy. Clean stretches run at `top`, rounded down to a power of two, and hopeless ones at 1."""

    def __init__(self, top: int = 8192) -> None:
        super().__init__(top)
        self._gaps: deque[int] = deque(maxlen=GAPS_REMEMBERED)  # good items between one bad item and the next
        self._usual_gap = math.inf
        self._gap = 0  # good items since the last bad one
        self._named: int | None = None  # how far ahead the item is that the last error named
        self._misled = False  # by a hint, in this search
        self._hints_work = False

    def wanted(self) -> int:
        if self._named is not None:
            return self._named or 1  # the items before it, then the item alone
        if self.in_error:
            # Always a front part: the whole range is known to fail. Its last item is still sent, for evidence.
            return rung_at_most(self._suspects - 1)
        # A gap that has already outgrown the usual one says that the bad stretch is over.
        gap = max(self._usual_gap, self._gap / 2)
        size = self._nearest_rung(gap * SHARE)
        return self._nearest_rung(gap * SHARE_WITH_HINTS) if self._hints_work and size > 1 else size

    def advance(self, count: int) -> None:
        super().advance(count)
        self._gap += count
        if self._named is not None:
            self._named -= count
            if self._named < 0:
                self._named, self._misled = None, True
        if not self.in_error:
            self.forget()

    def forget(self) -> None:
        super().forget()
        self._named, self._misled = None, False

    def isolates(self, size: int, count: int) -> bool:
        return count == 1

    def failed(self, count: int, named: int | None) -> None:
        # One wrong hint ends the trust for this search: following more could cost a try for every item.
        self._misled |= self._named is not None
        self._named = None if self._misled else named
        self._suspects = count

    def passed_bad_item(self) -> None:
        if self.in_error:
            self._hints_work = self._named == 0
        self.forget()
        self._remember(self._gap)
        self._gap = 0

    def _remember(self, gap: int) -> None:
        gaps = self._gaps
        gaps.append(gap)
        if len(gaps) > 3 and (gaps[-1] + gaps[-2] + gaps[-3]) / 3 + 1 < self._usual_gap * SUDDEN_DROP:
            while len(gaps) > 3:
                gaps.popleft()
        self._usual_gap = sum(gaps) / len(gaps)

    def _nearest_rung(self, count: float) -> int:
        return rung_at_most(min(count * math.sqrt(2), self.top))
