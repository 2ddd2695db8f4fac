"""A fault in the program: it is shown, and written to a log file."""

import datetime as dt
import platform
import traceback
from pathlib import Path

from PySide6.QtCore import QObject, qVersion
from PySide6.QtWidgets import QWidget

from gui_importer import __version__
from gui_importer.files import home
from gui_importer.language import tr
from gui_importer.ui.common import dialogs
from gui_importer.ui.common.tasks import Lane, Tasks

# Their messages name code. Any other's may quote a value, such as a password or a user's cell.
_SAFE_TO_QUOTE = (AttributeError, ImportError, IndexError, NameError, RecursionError, ZeroDivisionError)
MOST_LOG_BYTES = 1_000_000


class CrashReporter(QObject):
    """Shows an unexpected exception to the user, and logs it."""

    def __init__(self, window: QWidget, tasks: Tasks) -> None:
        super().__init__(window)
        self._window, self._tasks = window, tasks
        self._showing = False
        tasks.crashed.connect(self.show)

    def show(self, error: BaseException) -> None:
        """One at a time: a fault in painting would otherwise open dialogs without end."""
        if self._showing:
            return
        self._showing = True
        log, details = home() / "errors.log", _describe(error)
        text = tr(
            "This is a fault in the program, not in your file. An import that it cut short is in History, where it can "
            "be resumed. If you report the fault, please include the text below. It is also written to {log}."
        )
        dialog = dialogs.tell(self._window, tr("Something went wrong"), text.format(log=log), details)
        dialog.finished.connect(self._seen)
        self._tasks.start(Lane.EDITS, lambda: _append(log, details))

    def _seen(self) -> None:
        self._showing = False


def _describe(error: BaseException) -> str:
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and link not in chain:
        chain.append(link)
        link = link.__cause__ or link.__context__
    lines = [f"gui-importer {__version__}, Python {platform.python_version()}, Qt {qVersion()}, {platform.system()}\n"]
    for link in reversed(chain):
        lines += traceback.format_tb(link.__traceback__)
        lines.append(type(link).__name__ + (f": {link}\n" if isinstance(link, _SAFE_TO_QUOTE) else "\n"))
    return "".join(lines)


def _append(log: Path, details: str) -> None:
    log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if log.exists() and log.stat().st_size > MOST_LOG_BYTES:
        log.replace(log.with_suffix(".old.log"))
    with log.open("a", encoding="utf-8") as file:
        file.write(f"{dt.datetime.now().astimezone():%Y-%m-%d %H:%M:%S %z} {details}\n")
