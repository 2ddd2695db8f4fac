"""Step 3: which column feeds which, and what a row does to the table."""

from PySide6.QtCore import QModelIndex, QSignalBlocker
from PySide6.QtWidgets import QHeaderView, QLineEdit, QStackedWidget, QTableView, QWidget

from gui_importer.language import tr, trn
from gui_importer.mapping import Mode
from gui_importer.ui import words
from gui_importer.ui.banner import Banner, Tone
from gui_importer.ui.column_panel import ColumnPanel
from gui_importer.ui.draft import Draft
from gui_importer.ui.match_model import ColumnChooser, MatchModel, Part
from gui_importer.ui.obstacles import caution, obstacle
from gui_importer.ui.page import Page, Step
from gui_importer.ui.questions import ZoneList, ask_key_columns
from gui_importer.ui.tasks import Tasks
from gui_importer.ui.widgets import (
    STRETCH,
    Advanced,
    Choice,
    Empty,
    Hint,
    across,
    captioned,
    down,
    heading,
    holder,
    table_view,
    tip,
)


class ColumnsPage(Page):
    def __init__(self, draft: Draft, tasks: Tasks) -> None:
        super().__init__()
        self._draft = draft
        self.model = MatchModel(self, draft)
        self.matches = self._make_table()
        self.panel = ColumnPanel(draft)
        self.near = Banner()
        self._unfed = Hint()
        middle = across(down(self.matches, self._unfed, grow=self.matches), self.panel)
        middle.setSpacing(16)
        self._stack = QStackedWidget()
        self._stack.addWidget(
            Empty(
                tr("First choose a file and a table"),
                tr("The file's headers are then matched to the table's columns here."),
                self.link(tr("Choose a fi&le"), Step.FILE),
                self.link(tr("Choose a &table"), Step.DATABASE),
            )
        )
        body = down(self.banner, self.near, middle, self._make_mode(), self._make_advanced(tasks), grow=middle)
        self._stack.addWidget(holder(body))
        self.next = self.next_to(Step.IMPORT)
        footer = across(self.back_to(Step.DATABASE), STRETCH, self.next)
        self.setLayout(down(heading(tr("Check where each column goes")), self._stack, footer, grow=self._stack))
        draft.changed.connect(self._refresh)
        self._refresh()

    def _make_table(self) -> QTableView:
        view = table_view(tr("Column matches"))
        view.setModel(self.model)
        view.setItemDelegateForColumn(Part.COLUMN, ColumnChooser(view, self.model))
        view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        view.setEditTriggers(QTableView.EditTrigger.EditKeyPressed | QTableView.EditTrigger.AnyKeyPressed)
        view.setShowGrid(False)
        view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 14)
        unit = view.fontMetrics().averageCharWidth()
        for part, characters in ((Part.COLUMN, 24), (Part.TYPE, 18), (Part.REMARK, 24)):
            view.setColumnWidth(part, unit * characters)
        view.horizontalHeader().setSectionResizeMode(Part.SAMPLES, QHeaderView.ResizeMode.Stretch)
        self.model.modelReset.connect(
            lambda: view.setColumnWidth(
                Part.HEADER, max(unit * 16, min(view.sizeHintForColumn(Part.HEADER) + 12, unit * 32))
            )
        )
        view.clicked.connect(lambda index: self._edit(index) if index.column() == Part.COLUMN else None)
        view.activated.connect(self._edit)
        view.selectionModel().currentRowChanged.connect(self._show_column)
        return view

    def _make_mode(self) -> QWidget:
        change = self._draft.change
        self.mode = Choice(lambda: change(mode=self.mode.value()), 32)
        self.mode.offer(words.modes())
        self.key = Choice(self._choose_key, 14)
        self.key.setToolTip(tip(tr("A row and a record are the same if they agree in these columns.")))
        self.blank = Choice(lambda: change(blank=self.blank.value()), 18)
        self.blank.offer(words.blanks())
        self._key, self._blank = captioned(tr("&Key"), self.key), captioned(tr("&A blank cell"), self.blank)
        row = across(captioned(tr("&Mode"), self.mode), self._key, self._blank, STRETCH)
        row.setSpacing(18)
        return holder(row)

    def _make_advanced(self, tasks: Tasks) -> QWidget:
        change = self._draft.change
        self.nulls = QLineEdit()
        self.nulls.setPlaceholderText(tr("For example: N/A, NULL, -"))
        self.nulls.setMinimumWidth(self.fontMetrics().averageCharWidth() * 40)
        self.nulls.textEdited.connect(lambda text: change(nulls=_nulls(text)))
        self.zone = ZoneList()
        if typed := self.zone.lineEdit():
            typed.setPlaceholderText(tr("The server's own"))
        self.zone.editTextChanged.connect(lambda text: change(tz=text.strip() or None))
        row = across(
            captioned(tr("&Texts that mean blank"), self.nulls), captioned(tr("Time &zone"), self.zone), STRETCH
        )
        row.setSpacing(18)
        self.advanced = Advanced(row)
        self.advanced.toggle.toggled.connect(lambda: self.zone.load(tasks))
        return self.advanced

    def _edit(self, index: QModelIndex) -> None:
        index = index.siblingAtColumn(Part.COLUMN)
        self.matches.setCurrentIndex(index)
        if not self.matches.indexWidget(index):
            self.matches.edit(index)

    def _show_column(self) -> None:
        row = self.matches.currentIndex().row()
        self.panel.show_column(row, self.model.column_at(row))

    def _refresh(self) -> None:
        draft = self._draft
        self._stack.setCurrentIndex(int(bool(draft.head and draft.table)))
        self.next.setEnabled(bool(draft.matched))
        if not self.matches.currentIndex().isValid():
            self.matches.setCurrentIndex(self.model.index(0, Part.COLUMN))
        self._show_column()
        self._show_options()
        self.banner.say(obstacle(draft) or caution(draft), Tone.WARNING)
        self._offer_near()
        columns = draft.table.columns if draft.table else ()
        unfed = [column.name for column in columns if column.name not in draft.matched]
        self._unfed.setText(tr("Columns that the file does not fill: {names}").format(names=words.listing(unfed)))
        self._unfed.setVisible(bool(unfed))

    def _show_options(self) -> None:
        profile, keys = self._draft.profile, self._draft.keys
        self.mode.choose(profile.mode)
        self.blank.choose(profile.blank)
        texts: dict[tuple[str, ...] | None, str] = {}
        if len(keys) != 1:
            texts[()] = tr("The whole row") if profile.mode is Mode.SKIP_EXISTING and not keys else tr("Not chosen")
        texts |= {key: " + ".join(key) for key in (*keys, profile.key) if key}
        self.key.offer({**texts, None: tr("Other columns…")}, profile.key)
        self._key.setVisible(profile.mode is not Mode.INSERT)
        self._blank.setVisible(profile.mode in (Mode.UPSERT, Mode.UPDATE))
        if not self.nulls.hasFocus():
            self.nulls.setText(", ".join(profile.nulls))
        if self.zone.currentText().strip() != (profile.tz or ""):
            with QSignalBlocker(self.zone):
                self.zone.setEditText(profile.tz or "")

    def _choose_key(self) -> None:
        draft, key = self._draft, self.key.value()
        if key is None:
            self._show_options()
            ask_key_columns(self, draft.matched, draft.key, lambda columns: draft.change(key=columns))
        else:
            draft.change(key=key)

    def _offer_near(self) -> None:
        draft = self._draft
        near = dict(draft.matching.near)

        def take() -> None:
            for index, column in near.items():
                draft.feed(index, column)

        pairs = words.listing([f"{draft.headers[index]} → {column}" for index, column in near.items()])
        text = tr("These names are close, but not the same: {pairs}").format(pairs=pairs) if near else ""
        self.near.say(text, Tone.NOTE, (trn("Match it", "Match them", len(near)), take))


def _nulls(typed: str) -> tuple[str, ...]:
    return tuple(text for part in typed.replace("，", ",").split(",") if (text := part.strip()))
