"""Follows a run from the terminal: progress, waits, the trace, and Ctrl-C."""

import json
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, TextIO

from gui_importer.cli import terminal
from gui_importer.language import tr
from gui_importer.runs import ListedRow, Progress, Try, Watcher

if TYPE_CHECKING:
    from gui_importer.cli.progress_bar import Bar

# Launchers pass on a signal that we have already had, so only a later one is the user insisting.
ECHO_SECONDS = 1.0


class TraceFile:
    """Each try as a line of JSON. The file is left alone until the run has begun, and never stops a run."""

    def __init__(self, path: Path, append: bool) -> None:
        self._path = path
        self._append = append
        self._file: TextIO | None = None
        self._broken = False

    def write(self, made: Try | None = None) -> None:
        if self._broken:
            return
        try:
            if self._file is None:
                self._file = self._path.open("a" if self._append else "w", encoding="utf-8", buffering=1)
            if made:
                self._file.write(json.dumps(asdict(made)) + "\n")
        except OSError as error:
            self._broken = True
            message = tr("The trace {path} cannot be written ({cause}); the import goes on without it.")
            terminal.say(message.format(path=self._path, cause=error.strerror))

    def close(self) -> None:
        if self._file:
            with suppress(OSError):  # said when the write failed
                self._file.close()


class TerminalWatcher(Watcher):
    """Shows a run's progress and waits in the terminal, and stops the run on Ctrl-C."""

    def __init__(self, bar: "Bar | None") -> None:
        self._trace: TraceFile | None = None
        self._bar = bar
        self._stop_asked: float | None = None
        self._stop_said = False

    def trace_to(self, trace: TraceFile | None) -> None:
        if self._trace:
            self._trace.close()
        self._trace = trace

    def on_try(self, made: Try) -> None:
        if self._trace:
            self._trace.write(made)

    def on_commit(self, progress: Progress, listed: list[ListedRow]) -> None:
        if self._trace:
            self._trace.write()
        if self._bar:
            self._bar.advance(progress)

    def on_wait(self, message: str) -> None:
        terminal.say(message)

    def should_stop(self) -> bool:
        if self._stop_asked is not None and not self._stop_said:
            self._stop_said = True
            terminal.say(tr("Stopping..."))
        return self._stop_asked is not None

    def heeding_signals(self) -> ExitStack:
        """Within this context, Ctrl-C and SIGTERM ask the work to stop."""
        stack = ExitStack()
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.signal(number, self._on_signal))
        return stack

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        if self._stop_asked is None:
            self._stop_asked = time.monotonic()
        elif time.monotonic() - self._stop_asked > ECHO_SECONDS:
            # Ending at once is as safe as a power cut, which the journal is made for.
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)


@contextmanager
def watching(activity: str, trace: TraceFile | None = None) -> Iterator[TerminalWatcher]:
    """A watcher for the length of one piece of work. `activity` is shown until rows are being counted."""
    with ExitStack() as stack:
        bar = None
        if sys.stderr.isatty():
            from gui_importer.cli.progress_bar import Bar

            bar = Bar(activity)
            stack.callback(bar.close)
        watcher = TerminalWatcher(bar)
        watcher.trace_to(trace)
        stack.callback(watcher.trace_to, None)
        with watcher.heeding_signals():
            yield watcher
