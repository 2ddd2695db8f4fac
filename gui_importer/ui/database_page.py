"""Step 2: the database and the table."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from gui_importer import reports
from gui_importer.errors import Refused
from gui_importer.language import tr, trn
from gui_importer.targets import Address, Table
from gui_importer.ui import dialogs, words
from gui_importer.ui.banner import Tone
from gui_importer.ui.connection_form import ConnectionForm
from gui_importer.ui.connector import Connector, Listing
from gui_importer.ui.draft import Draft
from gui_importer.ui.page import Page, Step
from gui_importer.ui.saved_connections import SavedConnections
from gui_importer.ui.table_list import TableList
from gui_importer.ui.tasks import Lane, Tasks
from gui_importer.ui.widgets import STRETCH, Empty, Hint, across, button, down, heading, holder, scrolling


class DatabasePage(Page):
    new_table_pressed = Signal()

    def __init__(self, draft: Draft, connector: Connector, tasks: Tasks) -> None:
        super().__init__()
        self._draft, self._connector, self._tasks = draft, connector, tasks
        self.saved = SavedConnections(tasks)
        self.form = ConnectionForm((tr("Connect&ion"), self.saved))
        test = button(tr("&Test"), lambda: self._with_address(connector.test), hint=tr("Only try the connection."))
        buttons = across(STRETCH, test, button(tr("&Connect"), self._connect, primary=True))
        self._stack = QStackedWidget()
        self._stack.addWidget(
            Empty(
                tr("The tables will be listed here"),
                tr("Fill in the form and press Connect. Whoever looks after the database can give you the details."),
            )
        )
        self._stack.addWidget(self._make_list())
        self.next = self.next_to(Step.COLUMNS)
        right = down(self.banner, self._stack, grow=self._stack)
        middle = across(scrolling(down(self.form, buttons, STRETCH), 68), right, grow=right)
        middle.setSpacing(20)
        footer = across(self.back_to(Step.FILE), STRETCH, self.next)
        self.setLayout(down(heading(tr("Choose the database and the table")), middle, footer, grow=middle))
        self._wire()
        self._refresh()

    def fill(self, address: Address | None) -> None:
        self.form.fill(address)
        self._follow_form()

    def _make_list(self) -> QWidget:
        self.tables = TableList()
        self._about_table = Hint()
        self._new_table = button(
            tr("New table…"), self.new_table_pressed.emit, hint=tr("Make a table that fits the open file.")
        )
        self.template = button(
            tr("Save a template…"),
            self._choose_template,
            hint=tr("A blank workbook with this table's columns, for someone to fill in."),
        )
        buttons = across(self._new_table, self.template, STRETCH)
        return holder(down(self.tables, self._about_table, buttons, grow=self.tables))

    def _wire(self) -> None:
        connector, saved = self._connector, self.saved
        self.form.edited.connect(self._edited)
        self.form.submitted.connect(self._connect)
        saved.chosen.connect(self._take_saved)
        saved.save_pressed.connect(
            lambda: self._with_address(lambda to: saved.save(to, self.form.remember.isChecked()))
        )
        saved.forget_pressed.connect(lambda: self._with_address(saved.forget))
        saved.said.connect(self.banner.say)
        self.tables.chosen.connect(connector.choose)
        self.tables.activated.connect(lambda: self.go.emit(Step.COLUMNS))
        connector.tested.connect(self._say_connected)
        connector.listed.connect(self._list)
        connector.problem.connect(self.show_problem)
        connector.password_refused.connect(self._select_password)
        self._draft.changed.connect(self._refresh)

    def _take_saved(self, address: Address | None) -> None:
        self.form.fill(address)
        self._edited()
        if address:
            self._connect()

    def _connect(self) -> None:
        self._with_address(lambda address: self._connector.list_tables(address, self.form.remember.isChecked()))

    def _with_address(self, call: Callable[[Address], None]) -> None:
        self.banner.clear()
        try:
            call(self.form.address())
        except Refused as refusal:
            self.show_problem(str(refusal))

    def _edited(self) -> None:
        self.banner.clear()
        self._connector.forget()
        self._follow_form()

    def _follow_form(self) -> None:
        try:
            self.saved.follow(self.form.address())
        except Refused:
            self.saved.follow(None)

    def _select_password(self) -> None:
        self.form.password.setFocus()
        self.form.password.selectAll()

    def _say_connected(self, about: str) -> None:
        self.banner.say(tr("The connection works.") + "\n" + about, Tone.GOOD)

    def _list(self, listing: Listing | None) -> None:
        self.tables.show_names(listing.tables if listing else [])
        self._stack.setCurrentIndex(int(listing is not None))
        if listing:
            self._say_connected(listing.about)
            if self.isVisible():
                self.tables.setFocus()

    def _choose_template(self) -> None:
        table = self._draft.table
        assert table

        def write(path: Path) -> None:
            def done(_none: None) -> None:
                self.go.emit(Step.DATABASE)
                self.banner.say(tr("The template is in {path}").format(path=path), Tone.GOOD)

            text = tr("Writing {file}…").format(file=path.name)
            self._tasks.start(Lane.REPORT, lambda: reports.write_template(table, path), done, text=text)

        kinds = {tr("Workbook (*.xlsx)"): "xlsx"}
        dialogs.choose_destination(self, tr("Save a template"), kinds, Path(f"{table.name.name}.xlsx"), write)

    def _refresh(self) -> None:
        table = self._draft.table
        self.next.setEnabled(table is not None)
        self.template.setEnabled(table is not None)
        self._about_table.setText(_describe(table) if table else tr("Choose the table that the rows go into."))
        if table:
            self.tables.mark(table.name)


def _describe(table: Table) -> str:
    names = [column.name for column in table.columns]
    text = trn("{table} has {count} column: {names}", "{table} has {count} columns: {names}", len(names))
    return text.format(table=table.name, count=len(names), names=words.listing(names, 12))
