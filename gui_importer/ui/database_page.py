"""Step 2: the database and the table."""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex, QSortFilterProxyModel, QStringListModel, Qt
from PySide6.QtWidgets import QLineEdit, QListView, QStackedWidget, QWidget

from gui_importer.errors import Refused
from gui_importer.language import tr, trn
from gui_importer.targets import Address, Table, TableName
from gui_importer.ui import words
from gui_importer.ui.banner import Tone
from gui_importer.ui.connection_form import ConnectionForm
from gui_importer.ui.connector import Connector, Listing
from gui_importer.ui.draft import Draft
from gui_importer.ui.page import Page, Step
from gui_importer.ui.widgets import STRETCH, Empty, Hint, across, button, captioned, down, heading, holder


class DatabasePage(Page):
    def __init__(self, draft: Draft, connector: Connector) -> None:
        super().__init__()
        self._draft, self._connector = draft, connector
        self._names: list[TableName] = []
        self._following = False
        self.form = ConnectionForm()
        test = button(tr("&Test"), lambda: self._with_address(connector.test), hint=tr("Only try the connection."))
        buttons = across(STRETCH, test, button(tr("&Connect"), self._connect, primary=True))
        left = holder(down(self.form, buttons, self.banner, STRETCH))
        left.setFixedWidth(self.fontMetrics().averageCharWidth() * 64)
        self._stack = QStackedWidget()
        self._empty = Empty("", "")
        self._stack.addWidget(self._empty)
        self._stack.addWidget(self._make_list())
        self.next = self.next_to(Step.COLUMNS)
        middle = across(left, self._stack, grow=self._stack)
        middle.setSpacing(24)
        footer = across(self.back_to(Step.FILE), STRETCH, self.next)
        self.setLayout(down(heading(tr("Choose the database and the table")), middle, footer, grow=middle))
        self.form.edited.connect(self._edited)
        self.form.submitted.connect(self._connect)
        connector.tested.connect(self._say_connected)
        connector.listed.connect(self._list)
        connector.problem.connect(self.show_problem)
        connector.password_refused.connect(self._select_password)
        draft.changed.connect(self._refresh)
        self._list(None)
        self._refresh()

    def _make_list(self) -> QWidget:
        self._model = QStringListModel(self)
        self._found = QSortFilterProxyModel(self)
        self._found.setSourceModel(self._model)
        self._found.setFilterCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.search = QLineEdit()
        self.search.setPlaceholderText(tr("Type part of a table's or schema's name"))
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._take_first)
        self.tables = QListView()
        self.tables.setAccessibleName(tr("Tables"))
        self.tables.setModel(self._found)
        self.tables.setUniformItemSizes(True)
        self.tables.setSpacing(2)
        self.tables.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.tables.selectionModel().selectionChanged.connect(self._selected)
        self.tables.doubleClicked.connect(lambda: self.go.emit(Step.COLUMNS))
        self._about_table = Hint()
        return holder(down(captioned(tr("&Search"), self.search), self.tables, self._about_table, grow=self.tables))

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

    def _select_password(self) -> None:
        self.form.password.setFocus()
        self.form.password.selectAll()

    def _say_connected(self, about: str) -> None:
        self.banner.say(tr("The connection works.") + "\n" + about, Tone.GOOD)

    def _list(self, listing: Listing | None) -> None:
        self._names = listing.tables if listing else []
        self._model.setStringList([str(name) for name in self._names])
        self.search.clear()
        self._stack.setCurrentIndex(int(bool(self._names)))
        if listing:
            self._say_connected(listing.about)
            self._empty.title.setText(tr("No tables here"))
            self._empty.text.setText(tr("This database has no table that you may see. Is it the right one?"))
            self.search.setFocus()
        else:
            self._empty.title.setText(tr("The tables will be listed here"))
            self._empty.text.setText(
                tr("Fill in the form and press Connect. Whoever looks after the database can give you the details.")
            )

    def _filter(self, text: str) -> None:
        # Hiding the selected row makes the view select a neighbour, which the user did not choose.
        self._following = True
        self._found.setFilterFixedString(text.strip())
        self._following = False
        self._select(QModelIndex())
        self._refresh()

    def _take_first(self) -> None:
        self.tables.setCurrentIndex(self._found.index(0, 0))

    def _selected(self) -> None:
        chosen = self.tables.selectionModel().selectedIndexes()
        if chosen and not self._following:
            self._connector.choose(self._names[self._found.mapToSource(chosen[0]).row()])

    def _refresh(self) -> None:
        table = self._draft.table
        self.next.setEnabled(table is not None)
        self._about_table.setText(_describe(table) if table else tr("Choose the table that the rows go into."))
        if table and table.name in self._names:
            self._select(self._found.mapFromSource(self._model.index(self._names.index(table.name))))

    def _select(self, index: QModelIndex) -> None:
        self._following = True
        self.tables.setCurrentIndex(index)
        self._following = False


def _describe(table: Table) -> str:
    names = [column.name for column in table.columns]
    text = trn("{table} has {count} column: {names}", "{table} has {count} columns: {names}", len(names))
    return text.format(table=table.name, count=len(names), names=words.listing(names, 12))
