"""The algorithm as published by alabo1999 in "framework_algoset"."""

from gui_importer.stepping.strategy import SizeStrategy


class Classic(SizeStrategy):
    """The published strategy, with sizes 128 to 1: double while all is well, and after a failure halve at every try.

    Unlike the published form, it also leaves the error state once the failed range has all gone in.
    A failure that does not come back would otherwise hold it at size 1 to the end.
    """

    def __init__(self) -> None:
        super().__init__(top=128)
        self._size = self.top

    def wanted(self) -> int:
        return min(self._size, self.top)

    def succeeded(self, count: int) -> None:
        self.advance(count)
        self._size = self._smaller() if self.in_error else self.wanted() * 2

    def isolates(self, size: int, count: int) -> bool:
        return size == 1

    def failed(self, count: int, named: int | None) -> None:
        self._suspects = count
        self._size = self._smaller()

    def passed_bad_item(self) -> None:
        self.forget()
        self._size = 2

    def _smaller(self) -> int:
        return max(self.wanted() // 2, 1)
