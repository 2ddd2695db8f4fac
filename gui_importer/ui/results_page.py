"""Step 5: the run as it goes, and afterwards its failed and corrected rows."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QSplitter, QStackedWidget, QTabWidget, QWidget

from gui_importer.language import tr
from gui_importer.mapping import Plan
from gui_importer.runs import Counts, Outcome, Prepared, Progress, State, Undone
from gui_importer.targets import TableName
from gui_importer.ui import dialogs, questions, verdict
from gui_importer.ui.banner import Tone
from gui_importer.ui.chart import Chart, Trace
from gui_importer.ui.page import Page, Step
from gui_importer.ui.rows_table import RowsTable
from gui_importer.ui.runner import Runner, Work
from gui_importer.ui.snapshot import Snapshot, can_resume
from gui_importer.ui.tally import Tally
from gui_importer.ui.watcher import News
from gui_importer.ui.widgets import Empty, across, button, down, heading, holder, shorten


class ResultsPage(Page):
    def __init__(self, runner: Runner) -> None:
        super().__init__()
        self._runner = runner
        self._title = heading()
        self.chart, self.tally = Chart(), Tally()
        upper = across(self.chart, self.tally, grow=self.chart)
        upper.setSpacing(16)
        upper.setContentsMargins(0, 0, 0, 4)
        splitter = QSplitter(Qt.Orientation.Vertical)
        splitter.addWidget(holder(upper))
        splitter.addWidget(self._make_tabs())
        splitter.setCollapsible(1, False)
        splitter.setSizes([2650, 3100])
        top = across(self._title, *self._make_buttons(), grow=self._title)
        self._stack = QStackedWidget()
        self._stack.addWidget(
            Empty(
                tr("No results yet"),
                tr("An import's progress appears here, then the rows that failed, for you to mend."),
                self.link(tr("Go to &Import"), Step.IMPORT),
                self.link(tr("&Open an earlier import"), Step.HISTORY),
            )
        )
        self._stack.addWidget(holder(down(top, self.banner, splitter, grow=splitter)))
        self.setLayout(down(self._stack))
        runner.starting.connect(self._starting)
        runner.shown.connect(self._show)
        runner.news.connect(self._follow)
        runner.working_changed.connect(self._working_changed)
        runner.problem.connect(self.show_problem)
        runner.undone.connect(self._tell_undone)
        runner.exported.connect(
            lambda path: self.banner.say(tr("The report is in {path}").format(path=path), Tone.GOOD)
        )
        self._offer()

    def commit(self) -> None:
        self.failed.commit()
        self.corrected.commit()

    def _make_buttons(self) -> list[QWidget]:
        self.stop = button(tr("&Stop"), self._runner.stop, hint=tr("Rows that are done stay. You can resume later."))
        self.resume = button(tr("Res&ume"), self._resume, primary=True)
        self.undo = button(tr("Un&do import…"), self._confirm_undo)
        self.export = button(tr("&Export report…"), self._export)
        self.reimport = button(
            tr("&Re-import"), self._reimport, primary=True, hint=tr("Send the failed and the edited rows.")
        )
        self.import_now = button(
            tr("&Import now"), self._reimport, primary=True, hint=tr("Import the whole file, with your edits.")
        )
        return [self.undo, self.export, self.reimport, self.import_now, self.resume, self.stop]

    def _make_tabs(self) -> QTabWidget:
        self.failed = RowsTable(
            tr("Failed rows"),
            tr("Reason"),
            tr("Double-click a marked cell to mend it. Edits are saved as you go, and sent when you press Re-import."),
        )
        self.corrected = RowsTable(
            tr("Corrected rows"),
            tr("Before → after"),
            tr(
                "These rows are stored, but not just as the sheet shows them. Edit one and press Re-import to change "
                "its record."
            ),
        )
        for table in (self.failed, self.corrected):
            table.model.edited.connect(self._runner.save_edit)
        self.notes = QPlainTextEdit()
        self.notes.setReadOnly(True)
        self.notes.setAccessibleName(tr("Notes"))
        self.notes.setPlaceholderText(tr("There is nothing to note about this import."))
        self.tabs = QTabWidget()
        for tab in (self.failed, self.corrected, self.notes):
            self.tabs.addTab(tab, "")
        return self.tabs

    def _starting(self, prepared: Prepared) -> None:
        self.commit()
        self._name(prepared.request.file, prepared.table.name)
        self._clear(prepared.plan)
        self._set_notes(list(prepared.notes))
        self.tabs.setCurrentIndex(0)

    def _clear(self, plan: Plan) -> None:
        self.chart.show_trace(Trace(), 0)
        self.tally.show_progress(Progress("", Counts(), 0, 0, 0, 0))
        self._count(Counts())
        for table in (self.failed, self.corrected):
            table.model.show_rows(plan, [], {})

    def _show(self, found: Snapshot | None) -> None:
        self._stack.setCurrentIndex(int(found is not None))
        if found:
            run = found.run
            self._name(run.file, run.table)
            self.chart.show_trace(found.trace, run.total)
            self.tally.show_run(run)
            self.failed.model.show_rows(run.plan, found.failed, found.edits)
            self.corrected.model.show_rows(run.plan, found.corrected, found.edits)
            self._count(run.counts)
            self._set_notes(verdict.notes(run))
            self.banner.say(*verdict.verdict(run))
        self._offer()

    def _name(self, file: Path, table: TableName) -> None:
        self._title.setText(f"{shorten(file.name, 40)} → {shorten(str(table), 40)}")
        self._stack.setCurrentIndex(1)

    def _count(self, counts: Counts) -> None:
        self.tabs.setTabText(0, tr("Failed ({count:,})").format(count=counts.failed))
        self.tabs.setTabText(1, tr("Corrected ({count:,})").format(count=counts.corrected))

    def _set_notes(self, notes: list[str]) -> None:
        self.notes.setPlainText("\n".join(f"• {note}" for note in notes))
        self.tabs.setTabText(2, tr("Notes ({count:,})").format(count=len(notes)))

    def _follow(self, news: News) -> None:
        # A re-import lists rows that the tables already hold; they are read anew when it ends.
        listed = news.listed if self._runner.working in (Work.IMPORT, Work.CHECK) else []
        self.failed.model.append([row for row in listed if row.outcome is Outcome.FAILED])
        self.corrected.model.append([row for row in listed if row.outcome is not Outcome.FAILED])
        self.chart.extend(news.tries, listed, news.progress.total if news.progress else 0)
        if news.progress:
            self.tally.show_progress(news.progress)
            self._count(news.progress.counts)
        self._say_working(news.waiting)

    def _working_changed(self) -> None:
        self._say_working("")
        self._offer()

    def _say_working(self, waiting: str) -> None:
        if self._runner.stopping:
            self.banner.say(tr("Stopping…"))
        elif waiting:
            self.banner.say(waiting, Tone.WARNING)
        elif work := self._runner.working:
            texts = {
                Work.IMPORT: tr("Importing…"),
                Work.CHECK: tr("Checking… The table will be left as it is."),
                Work.REIMPORT: tr("Re-importing…"),
                Work.UNDO: tr("Undoing…"),
            }
            self.banner.say(texts[work])

    def _offer(self) -> None:
        """Show the buttons that apply to the run as it stands."""
        working = self._runner.working is not None
        run = None if working else self._runner.run
        open_to_edits = run is not None and run.state not in (State.UNDONE, State.RUNNING)
        unwritten = run is not None and (run.rolled_back or run.settings.dry_run)
        resumable = run is not None and can_resume(run)
        self.stop.setVisible(working)
        self.stop.setEnabled(not self._runner.stopping)
        self.resume.setVisible(resumable)
        self.export.setVisible(run is not None)
        self.import_now.setVisible(open_to_edits and unwritten)
        self.reimport.setVisible(open_to_edits and not unwritten and not resumable)
        self.reimport.setEnabled(bool(self.failed.model.rows or self.corrected.model.rows))
        self.undo.setVisible(open_to_edits and not unwritten)
        self.failed.model.locked = self.corrected.model.locked = not open_to_edits
        self.failed.empty.title.setText(tr("No row has failed so far") if working else tr("No failed rows"))
        self.corrected.empty.title.setText(tr("No corrected rows"))
        self.corrected.empty.text.setText(
            tr("A row is listed here if a value was repaired, or if it updated a record.")
        )

    def _resume(self) -> None:
        self.commit()
        self._runner.resume()

    def _reimport(self) -> None:
        self.commit()
        run = self._runner.run
        assert run

        def send() -> None:
            if run.rolled_back:
                self._clear(run.plan)
            self._runner.reimport()

        if run.rolled_back and run.settings.undo and run.no_undo:
            questions.warn_of_no_undo(self, run.no_undo, send)
        elif run.rolled_back or self.failed.model.rows or self.corrected.model.edits:
            send()
        else:
            self.banner.say(tr("There is nothing to send: no row has failed, and none is edited."))

    def _export(self) -> None:
        self.commit()
        if run := self._runner.run:
            name = tr("{file} report").format(file=run.file.stem.replace(".", " "))
            dialogs.choose_report(self, run.file.with_name(name), self._runner.export)

    def _confirm_undo(self) -> None:
        run = self._runner.run
        assert run
        if run.no_undo:
            dialogs.tell(self, tr("This import cannot be undone"), run.no_undo)
            return
        text = tr(
            "In {table}, the records that it inserted ({inserted:,}) are removed, and those that it updated "
            "({updated:,}) get their old values back. A record that has changed since, or that others now refer to, "
            "is left alone and listed."
        ).format(table=run.table, inserted=run.counts.inserted, updated=run.counts.updated)
        dialogs.confirm(self, tr("Undo this import?"), text, tr("&Undo the import"), self._runner.undo)

    def _tell_undone(self, undone: Undone) -> None:
        left = "\n".join(tr("Row {row}: {reason}").format(row=row, reason=reason) for row, reason in undone.left)
        title = tr("The undo is not finished") if undone.stop_reason else tr("The import is undone")
        dialogs.tell(self, title, verdict.undo_summary(undone), left)
