"""What the strategies share: a ladder of powers of two, and the range that failed last."""

from abc import ABC, abstractmethod


def rung_at_most(count: float) -> int:
    return 1 << max(int(count).bit_length() - 1, 0)


def rung_at_least(count: int) -> int:
    return 1 << (count - 1).bit_length()


class SizeStrategy(ABC):
    """Chooses how many items to send next. It sees only counts, so a poor choice costs tries and never items."""

    def __init__(self, top: int) -> None:
        if top < 1:
            raise ValueError(f"the top size must be at least 1, not {top}")
        self.top = self._level_zero = rung_at_most(top)
        self._suspects = 0  # unsettled items of the last failed batch

    @property
    def in_error(self) -> bool:
        return self._suspects > 0

    def level(self, size: int) -> int:
        """A size keeps its level when the top is lowered, so a chart has one scale."""
        return self._level_zero.bit_length() - size.bit_length()

    def too_large(self, count: int) -> None:
        self.top = rung_at_most(count - 1)

    def advance(self, count: int) -> None:
        """`count` items went in."""
        self._suspects = max(self._suspects - count, 0)

    def forget(self) -> None:
        """Drop the search under way; keep what has been learnt about sizes."""
        self._suspects = 0

    def succeeded(self, count: int) -> None:
        """A whole batch went in."""
        self.advance(count)

    @abstractmethod
    def wanted(self) -> int:
        """How many items to send next, if the top allows."""

    @abstractmethod
    def isolates(self, size: int, count: int) -> bool:
        """Whether a failed batch like this ends the search. Never true of more than one item."""

    @abstractmethod
    def failed(self, count: int, named: int | None) -> None:
        """The next `count` items hold a bad one, and the error says that it is the one at `named`."""

    @abstractmethod
    def passed_bad_item(self) -> None:
        """The isolated item has been settled, as corrected or failed."""
