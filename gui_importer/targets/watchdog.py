"""Every wait for a database is shown, can be stopped, and has an end.

A clock cannot tell a slow statement from a network that has gone silent, so a second connection asks the server.
"""

import math
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from gui_importer.language import tr
from gui_importer.stepping import Blame
from gui_importer.targets.faults import Fault, Interrupted

CONNECT_SECONDS = 10
SLOW_SECONDS = 2.0  # a shorter wait is left alone; during a longer one the server is asked so often
LOCKED_SECONDS = 5.0  # for a lock that the server's own limit does not cover
SILENT_SECONDS = 30.0  # with no answer, and no sign that one is being worked on
BLIND_SECONDS = 3600.0  # where the server is there, but lets no second connection in to ask
_CANCEL_SECONDS = 2.0  # for the server to give a statement up, before the connection is cut
TICK_SECONDS = 0.1


class Waiter(Protocol):
    """Whoever waits for the work. During a slow statement it is called from another thread."""

    def on_wait(self, message: str) -> None: ...

    def should_stop(self) -> bool: ...


class Activity(Enum):
    """What the server says that a session is doing."""

    WORKING = auto()
    LOCKED = auto()
    IDLE = auto()  # or gone, or itself waiting for the network, or the server cannot be reached
    UNKNOWN = auto()


@dataclass(eq=False)
class Wait:
    """One use of the connection, as the working thread and those that watch it share it."""

    began: float
    over: bool = False
    activity: Activity | None = None  # None until the server has said
    said: float = math.inf  # when
    verdict: Fault | None = None  # why it is being broken off


class Watchdog:
    """Watches one connection's statements from a thread that lasts only while there are any."""

    def __init__(self, cut: Callable[[], None], ask: Callable[[Wait, threading.Event], None] | None) -> None:
        self.waiter: Waiter | None = None
        self.asks = True  # but not about the connection that does the asking
        self._cut, self._ask = cut, ask
        self._lock = threading.Lock()
        self._wait = Wait(0, over=True)
        self._awake = False

    @property
    def verdict(self) -> Fault | None:
        """Why the latest statement was broken off, if it was."""
        return self._wait.verdict

    def begin(self) -> None:
        with self._lock:
            self._wait.over, self._wait = True, Wait(time.monotonic())
            if not self._awake:
                self._awake = True
                threading.Thread(target=self._watch, name="watchdog", daemon=True).start()

    def end(self) -> None:
        with self._lock:
            self._wait.over = True

    def _watch(self) -> None:
        while True:
            time.sleep(SLOW_SECONDS / 4)
            with self._lock:
                wait = self._wait
                slow = time.monotonic() - wait.began > SLOW_SECONDS
                if wait.over and slow:
                    self._awake = False
                    return
            if slow:
                self._attend(wait)

    def _attend(self, wait: Wait) -> None:
        judged = threading.Event()
        if not self._ask:
            wait.activity = Activity.WORKING
        elif self.asks:
            threading.Thread(target=self._ask, args=(wait, judged), name="asking", daemon=True).start()
        wait.verdict = self._judge(wait)
        judged.set()
        end = time.monotonic() + (_CANCEL_SECONDS if self._ask and wait.activity is not Activity.IDLE else 0)
        while not wait.over and time.monotonic() < end:
            time.sleep(TICK_SECONDS)
        with self._lock:
            if not wait.over:
                self._cut()

    def _judge(self, wait: Wait) -> Fault | None:
        """Follow the wait until it is over, or there is a reason to break it off."""
        state, since, shown = Activity.IDLE, wait.began, ""
        while not wait.over:
            now = time.monotonic()
            lapsed = now - wait.said > 3 * SLOW_SECONDS  # the second connection has fallen silent too
            if (activity := Activity.IDLE if lapsed else wait.activity or Activity.IDLE) is not state:
                state, since = activity, now
            if self.waiter and self.waiter.should_stop():
                return Interrupted()
            if state is Activity.LOCKED and now - since > LOCKED_SECONDS:
                return Fault(Blame.TRANSIENT, _in_words(state))
            most = {Activity.IDLE: SILENT_SECONDS, Activity.UNKNOWN: BLIND_SECONDS}.get(state, math.inf)
            if now - since > most:
                return Fault(Blame.TRANSIENT, tr("no answer came for {seconds:g} s").format(seconds=most))
            if self.waiter and (wait.activity or now - wait.began > 2 * SLOW_SECONDS) and shown != _in_words(state):
                shown = _in_words(state)
                show_wait(self.waiter, state)
            time.sleep(TICK_SECONDS)
        return None


def show_wait(waiter: Waiter, activity: Activity) -> None:
    waiter.on_wait(tr("Waiting for the database ({message}).").format(message=_in_words(activity)))


def _in_words(activity: Activity) -> str:
    if activity is Activity.WORKING:
        return tr("it is still at work on a statement")
    return tr("another session holds a lock") if activity is Activity.LOCKED else tr("it has not answered yet")
