"""Waiting for a fault to pass. Every retry in the program waits through this."""

import time
from collections.abc import Callable


class BackOff:
    """The waits between attempts at something that fails for a while. Each is twice the last, up to `longest`."""

    def __init__(self, first: float = 0.1, longest: float = 5.0) -> None:
        self.seconds = self._first = first  # of the next wait
        self._longest = longest
        self._since: float | None = None

    @property
    def lasted(self) -> float:
        """The seconds since the first of these waits began."""
        return 0 if self._since is None else time.monotonic() - self._since

    def wait(self, should_stop: Callable[[], bool] | None = None) -> None:
        self._since = self._since or time.monotonic()
        pause(self.seconds, should_stop) if should_stop else time.sleep(self.seconds)
        self.seconds = min(self.seconds * 2, self._longest)

    def reset(self) -> None:
        """The work has got somewhere, so the next fault starts anew."""
        self.seconds, self._since = self._first, None


def pause(seconds: float, should_stop: Callable[[], bool]) -> None:
    """Sleep, but no longer than until `should_stop`."""
    end = time.monotonic() + seconds
    while not should_stop() and (left := end - time.monotonic()) > 0:
        time.sleep(min(left, 0.05))
