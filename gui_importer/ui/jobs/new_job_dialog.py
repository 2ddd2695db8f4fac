"""Asks what a new job takes, and when."""

import datetime as dt
import re
from collections.abc import Callable, Collection
from pathlib import Path

from PySide6.QtCore import QTimeZone
from PySide6.QtWidgets import QLineEdit, QWidget

from gui_importer.errors import Refused
from gui_importer.jobs.job_file import make_job
from gui_importer.language import tr
from gui_importer.runs import Request
from gui_importer.ui.common import dialogs
from gui_importer.ui.common.widgets import Choice, Hint, down, form, holder


class NewJob(QWidget):
    """The fields for a new job. They outlive the dialog, so that a refusal loses nothing that was typed."""

    def __init__(self, path: Path, request: Request, taken: Collection[str]) -> None:
        super().__init__()
        self._path, self._request, self._taken = path, request, taken
        self._save: Callable[[bool], object] = lambda _allowed: None
        file = Path(request.file).absolute()
        # The file itself has been imported, or is about to be, so the job looks in a folder of its own.
        self._suggested = {"files": str(file.parent / "inbox" / f"*{file.suffix}"), "source": ""}
        self.name = QLineEdit(re.sub(r"[^\w-]+", "-", str(request.table)))
        self.kind, self.source = Choice(self._turn_source), QLineEdit()
        self.kind.offer({"files": tr("Files like this one"), "source": tr("Rows of a staging table")})
        self.timing, self.when = Choice(self._turn_timing), QLineEdit()
        self.timing.offer({"every": tr("At an interval"), "cron": tr("By a cron line")})
        self.zone = QLineEdit(bytes(QTimeZone.systemTimeZoneId().data()).decode())
        self.callback = QLineEdit()
        self.callback.setPlaceholderText(tr("If wanted: a URL that gets each result as JSON"))
        self.verdict = Hint()
        self.verdict.setMinimumHeight(self.fontMetrics().lineSpacing() * 2)
        fields = form(
            (tr("&Name"), self.name),
            (tr("&Takes"), self.kind),
            (tr("&From"), self.source),
            (tr("&Runs"), self.timing),
            (tr("&When"), self.when),
            (tr("Time &zone"), self.zone),
            (tr("&Callback"), self.callback),
        )
        self.setLayout(down(fields, self.verdict))
        self._turn_source()
        self._turn_timing()
        for field in (self.name, self.source, self.when, self.zone, self.callback):
            field.textChanged.connect(self._judge)

    def ask(self, parent: QWidget, then: Callable[[str, dict[str, str]], object], problem: str = "") -> None:
        text = tr("It imports into {table} with the columns and options that are now chosen.")
        save = dialogs.Reply(tr("&Save"), lambda: then(self.name.text().strip(), self._keys()), default=True)
        text = problem or text.format(table=self._request.table)
        dialog = dialogs.Ask(parent, tr("New job"), text, save, dialogs.cancel(), body=holder(down(self)))
        dialog.finished.connect(lambda: self.setParent(None))
        self.show()
        self._save = dialog.buttons[0].setEnabled
        self._judge()
        self.name.setFocus()

    def _keys(self) -> dict[str, str]:
        typed = {self.kind.value(): self.source, self.timing.value(): self.when}
        typed |= {"timezone": self.zone, "callback": self.callback}
        return {key: text for key, field in typed.items() if (text := field.text().strip())}

    def _turn_source(self) -> None:
        files = self.kind.value() == "files"
        self.source.setPlaceholderText(tr("A folder and a pattern") if files else tr("The staging table's name"))
        self.source.setText(self._suggested[self.kind.value()])

    def _turn_timing(self) -> None:
        every = self.timing.value() == "every"
        self.when.setPlaceholderText(tr("Such as 30s, 5m or 2h") if every else tr("minute hour day month weekday"))
        self.when.setText("5m" if every else "30 2 * * *")

    def _judge(self) -> None:
        name, keys = self.name.text().strip(), self._keys()
        self._save(False)
        if not (name and self.source.text().strip() and self.when.text().strip()):
            return self.verdict.setText(tr("Fill in Name, From and When."))
        if name in self._taken:
            return self.verdict.setText(tr("There is a job {name} already.").format(name=name))
        try:
            job = make_job(self._path, name, {"db": str(self._request.address), "table": name, **keys})
        except Refused as mistake:
            return self.verdict.setText(str(mistake.__cause__ or mistake))
        self._save(True)
        following = job.schedule.next_after(dt.datetime.now(dt.UTC))
        text = tr("It would next run at {time:%Y-%m-%d %H:%M}.").format(time=following) if following else ""
        return self.verdict.setText(text)
