"""Calls of the program with small chunks and transactions, and what befalls them on the way."""

import threading
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from unittest.mock import patch

from gui_importer import runs
from gui_importer.errors import Refused
from gui_importer.sources.table import FileSource
from gui_importer.stepping import BackOff
from tests.faults import saboteur


@contextmanager
def small(chunk, tries):
    with ExitStack() as stack:
        stack.enter_context(patch.object(FileSource.chunks, "__defaults__", (chunk,)))
        stack.enter_context(patch("gui_importer.runs.write.loop.MOST_TRIES", tries))
        stack.enter_context(patch("gui_importer.runs.write.session.BackOff", partial(BackOff, 0.002)))
        stack.enter_context(patch("gui_importer.runs.write.session.PATIENCE_SECONDS", 10))
        yield


@dataclass
class Ending:
    """How a call ended."""

    result: object = None
    refusal: str | None = None
    topic: str | None = None  # of the refusal's question
    killed: bool = False
    stopped: bool = False  # it was asked to stop
    cut: bool = False


class Follower(runs.Watcher):
    """Notes where a run goes on from in a file, which outlasts a kill, and brings the trouble that is not a kill."""

    def __init__(self, note: Path, stop_after=None, cutter=None, between=None):
        """`between` is called with the follower and the progress, whenever no transaction is open."""
        note.unlink(missing_ok=True)
        self.note, self.left, self.cutter, self.between = note, stop_after, cutter, between
        self.begun = self.stopped = False

    def take_note(self):
        """How many rows were settled when the work began. It says so once, and only if it has begun."""
        position = int(self.note.read_text()) if self.note.exists() else None
        self.note.unlink(missing_ok=True)
        return position

    def on_try(self, made):
        self._count()

    def on_commit(self, progress, listed):
        if not self.begun:
            self.begun = True
            self.note.write_text(str(progress.done))
        if self.cutter:
            self.cutter.armed = True  # before the work has begun, a cut is a plain refusal
        if self.between:
            self.between(self, progress)
        self._count()

    def should_stop(self):
        return self.stopped

    def _count(self):
        if self.left is not None:
            self.left -= 1
            self.stopped = self.left < 0


def start(request, watcher):
    return runs.start(runs.prepare(request), watcher)


def call(work, sizes, follower, kill_at=None):
    """`work` is given the follower as its watcher."""
    if kill_at is None:
        before = set(threading.enumerate())
        ending = _ending(work, sizes, follower)
        # One that is left to the garbage collector can deadlock the program.
        assert not [each for each in threading.enumerate() if not each.daemon and each not in before], (
            "A thread is left"
        )
    else:
        ending = saboteur.outcome(partial(_ending, work, sizes, follower), kill_at) or Ending(killed=True)
    ending.stopped, ending.cut = follower.stopped, bool(follower.cutter and follower.cutter.cuts)
    return ending


def _ending(work, sizes, follower):
    try:
        with small(*sizes):
            return Ending(work(watcher=follower))
    except Refused as refusal:
        return Ending(None, str(refusal), refusal.question and refusal.question.topic)
