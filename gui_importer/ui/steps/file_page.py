"""Step 1: the file, the sheet, and a look at what is read."""

from PySide6.QtWidgets import QApplication, QCheckBox, QLineEdit, QSpinBox, QTableView

from gui_importer.language import tr
from gui_importer.sources import usual_encodings
from gui_importer.ui.common import dialogs, words
from gui_importer.ui.common.page import Content, Empty, Page, Step, heading
from gui_importer.ui.common.preferences import Preferences
from gui_importer.ui.common.widgets import (
    STRETCH,
    Advanced,
    Choice,
    Hint,
    across,
    button,
    captioned,
    down,
    fit_columns,
    holder,
    table_view,
    tip,
)
from gui_importer.ui.draft.draft import Draft
from gui_importer.ui.draft.file_loader import FileLoader
from gui_importer.ui.draft.preview_model import PreviewModel
from gui_importer.ui.steps.parts_bar import PartsBar
from gui_importer.ui.steps.recent_files import RecentFiles


class FilePage(Page):
    """The page on which a file is opened, and the way to read it is chosen."""

    def __init__(self, draft: Draft, loader: FileLoader, preferences: Preferences) -> None:
        super().__init__()
        self._draft, self._loader = draft, loader
        self._title = heading()
        self.model = PreviewModel(self)
        self.preview = table_view(tr("Preview of the file"))
        self.preview.setModel(self.model)
        self.preview.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.preview.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.preview.selectionModel().selectionChanged.connect(self._offer_header)
        self.parts = PartsBar(draft, loader)
        self._make_options()
        self._caption = Hint()
        self.next = self.next_to(Step.DATABASE)
        self.recent = RecentFiles(preferences, lambda path: loader.open_all([path]))
        invitation = Empty(
            tr("Drop a spreadsheet here, or several"),
            tr("Excel workbooks (.xlsx, .xlsm, .xls, .xlsb), OpenDocument (.ods) and CSV files all work.")
            + "\n"
            + tr("Your file is only read, never changed."),
            button(tr("&Open a file…"), self.choose, primary=True),
            icon=QApplication.windowIcon(),
        )
        empty = holder(down(STRETCH, invitation, self.recent, STRETCH))
        self._content = Content(
            empty, down(self.parts, self._options, self.preview, self._caption, self._advanced, grow=self.preview)
        )
        self._tools = holder(
            across(
                button(tr("Re&load"), loader.reload, hint=tr("Read the file again after you have changed it.")),
                button(tr("&Add files…"), self._add, hint=tr("Import more files into the same table, in one go.")),
                button(tr("&Open another…"), self.choose),
            )
        )
        top = across(self._title, self._tools, grow=self._title)
        self.setLayout(down(top, self.banner, self._content, across(STRETCH, self.next), grow=self._content))
        loader.problem.connect(self.show_problem)
        draft.changed.connect(self.refresh)
        self.refresh()

    def choose(self) -> None:
        dialogs.choose_spreadsheets(self, tr("Open spreadsheets"), self._loader.open_all)

    def _add(self) -> None:
        dialogs.choose_spreadsheets(self, tr("Add files"), self._loader.add)

    def _make_options(self) -> None:
        change = self._loader.change
        self.sheet = Choice(lambda: change(sheet=self.sheet.value(), header_row=None), 20)
        self.encoding = Choice(lambda: change(encoding=self.encoding.value()), 22)
        self.delimiter = Choice(lambda: change(delimiter=self.delimiter.value()), 9)
        self.header_row = QSpinBox()
        self.header_row.setRange(0, 1_048_576)
        self.header_row.setSpecialValueText(tr("No header"))
        self.header_row.setKeyboardTracking(False)
        self.header_row.setToolTip(tip(tr("The row that holds the column names. Choose 0 if there is none.")))
        self.header_row.valueChanged.connect(lambda number: change(header_row=number))
        self.use_row = button(tr("&Use the selected row as header"), self._use_selected_row, slim=True)
        self._more_sheets = button(tr("Several sheets…"), self.parts.ask_sheets, slim=True)
        self._for_workbook = holder(across(captioned(tr("&Sheet"), self.sheet), self._more_sheets))
        self._for_text = holder(
            across(captioned(tr("&Encoding"), self.encoding), captioned(tr("Se&parator"), self.delimiter))
        )
        self._for_text.hide()
        header = captioned(tr("Header &row"), self.header_row)
        self._options = across(self._for_workbook, self._for_text, header, self.use_row, STRETCH)

        self.skip_hidden = QCheckBox(tr("Leave out hi&dden rows"))
        self.skip_hidden.clicked.connect(lambda on: change(skip_hidden=on))
        self.exact = QCheckBox(tr("Read e&xactly, as for a database export"))
        self.exact.setToolTip(tip(tr("Nothing is trimmed or skipped, and a blank is stored as NULL, not the default.")))
        self.exact.clicked.connect(lambda on: change(exact=on))
        self.escape = QLineEdit()
        self.escape.setMaxLength(1)
        self.escape.setFixedWidth(40)
        self.escape.textEdited.connect(lambda text: change(escape=text or None))
        self._escape = captioned(tr("Escape &character"), self.escape)
        self._advanced = Advanced(across(self.skip_hidden, self.exact, self._escape, STRETCH))

    def refresh(self) -> None:
        file, head = self._draft.file, self._draft.head
        self._content.show_if(file)
        self._tools.setVisible(file is not None)
        self._title.setText(file.book.path.name if file else tr("Choose the file to import"))
        self.next.setEnabled(head is not None)
        # When the row named as header will not do, the rows stay on show for another to be picked.
        picking = head is None and self._draft.profile.reading.header_row is not None
        if head is not self.model.head and not picking:
            self.model.show_head(head)
            fit_columns(self.preview)
        self._offer_header()
        if file:
            self._show_options()

    def _show_options(self) -> None:
        file, head, asked = self._draft.file, self._draft.head, self._draft.profile.reading
        assert file
        options = head.layout.options if head else asked
        sheets = {
            sheet.name: tr("{sheet} (hidden)").format(sheet=sheet.name) if sheet.hidden else sheet.name
            for sheet in file.book.sheets
            if sheet.name in self._draft.sheets or not self._draft.sheets
        }
        only_text = head.layout.text_file if head else len(sheets) == 1 and options.header_row is None
        delimited = only_text and options.sheet is None
        self._for_workbook.setVisible(not delimited)
        self.skip_hidden.setVisible(not delimited)
        self._for_text.setVisible(only_text)
        self.delimiter.setEnabled(delimited)
        self._escape.setVisible(delimited)
        self._more_sheets.setVisible(len(file.book.sheets) > 1)
        self.sheet.offer(sheets, options.sheet)
        encoding = (options.encoding or "utf-8").removesuffix("-sig")
        self.encoding.offer({name: words.encoding(name) for name in (*usual_encodings(), encoding)}, encoding)
        delimiters = words.delimiters()
        if options.delimiter:
            delimiters.setdefault(options.delimiter, repr(options.delimiter))
        self.delimiter.offer(delimiters, options.delimiter)
        self.header_row.blockSignals(True)
        self.header_row.setValue(options.header_row or 0)
        self.header_row.blockSignals(False)
        self.skip_hidden.setChecked(asked.skip_hidden)
        self.exact.setChecked(asked.exact)
        self.escape.setText(asked.escape or "")
        self._caption.setText(self._explain())

    def _explain(self) -> str:
        head = self._draft.head
        if not head:
            return ""
        text = tr("The first rows, numbered as in Excel. The import starts at row {row}.").format(
            row=head.layout.first_row
        )
        if (
            self._draft.file
            and len(self._draft.file.book.sheets) > 1
            and not (self._draft.carried or self._draft.sheets)
        ):
            text += " " + tr("Of this workbook's sheets, only the one chosen above is imported.")
        if self._draft.carried:
            text += " " + tr("This is a report's Failed sheet: the matches and options of that import are used.")
        return text

    def _offer_header(self) -> None:
        self.use_row.setEnabled(self.preview.selectionModel().hasSelection())

    def _use_selected_row(self) -> None:
        self._loader.change(header_row=self.model.number(self.preview.selectionModel().selectedRows()[0].row()))
