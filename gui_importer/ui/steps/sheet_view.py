"""The whole sheet on the File step: its counts, its rows, and what can be done with a selection."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QPushButton, QWidget

from gui_importer.language import tr, trn
from gui_importer.sources import ENDLESS, Area, Role, Span, as_cells, cell_text
from gui_importer.ui.common import row_words, words
from gui_importer.ui.common.widgets import (
    STRETCH,
    Hint,
    Label,
    across,
    button,
    down,
    fit_columns,
    letters,
    selected_ranges,
    shorten,
    table_view,
)
from gui_importer.ui.draft.draft import Draft
from gui_importer.ui.draft.file_loader import FileLoader
from gui_importer.ui.draft.preview_model import PreviewModel
from gui_importer.ui.draft.whole_sheet import WholeSheet

SAMPLE_ROWS = 200  # that are looked at for a selection's filled columns


class SheetView(QWidget):
    """The grid of the sheet's rows, with a button, a key and an entry on a right click for each command."""

    def __init__(self, draft: Draft, loader: FileLoader, sheet: WholeSheet) -> None:
        super().__init__()
        self._draft, self._loader, self._sheet = draft, loader, sheet
        self._shown: object = None
        self._wanted: int | None = None
        self._actions: dict[QPushButton, QAction] = {}
        self.model = PreviewModel(self)
        self.view = view = table_view(tr("Preview of the file"))
        view.setModel(self.model)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        # To paint a selected column's header, Qt would ask the model about each of its rows.
        view.horizontalHeader().setSelectionModel(QItemSelectionModel(self.model, view))
        view.selectionModel().selectionChanged.connect(self._offer)
        view.selectionModel().currentChanged.connect(self._offer)
        self.counts, self.story, self.choices = Label(bold=True), Hint(), Label()
        command = self._command
        self.keep = command(tr("&Keep rows"), "Ins", partial(self._choose, True), tr("Import the selected rows."))
        self.skip = command(tr("Skip ro&ws"), "Del", partial(self._choose, False), tr("Leave the selected rows out."))
        self.take_back = command(
            tr("Take &back"), "Backspace", partial(self._choose, None), tr("Undo Keep or Skip for the selected rows.")
        )
        self.use_row = command(tr("&Use as header"), "", self._use_row, tr("The selected row has the columns' names."))
        self.read_only = command(
            tr("Read only the selection"), "", self._read_selection, tr("Select a table's cells with its header.")
        )
        odd = tr("Go to a row that is skipped or doubtful.")
        self.previous = command(tr("Previous odd row"), "Shift+F8", partial(self._step, -1), odd)
        self.next = command(tr("Next odd row"), "F8", partial(self._step, 1), odd)
        self.forget = button(tr("Take all back"), draft.forget_rows, slim=True)
        tools = across(self.keep, self.skip, self.take_back, self.use_row, self.read_only, STRETCH, gap=6)
        top = across(self.counts, self.previous, self.next, grow=self.counts, gap=6)
        chosen = across(self.choices, self.forget, grow=self.choices)
        self.setLayout(down(top, view, chosen, self.story, tools, grow=view, gap=6))
        sheet.changed.connect(self._refresh)
        self._refresh()

    def reach(self, number: int) -> None:
        """Go to a row, as soon as the sheet has been read."""
        self._wanted = number
        self._refresh()

    def _command(self, text: str, keys: str, work: Callable[[], object], hint: str) -> QPushButton:
        def run() -> None:
            self.view.setFocus()  # or a button that is now disabled would take the keyboard's place with it
            work()

        action = QAction(text, self.view)
        action.setShortcut(QKeySequence(keys))
        context = Qt.ShortcutContext
        action.setShortcutContext(context.WindowShortcut if "F8" in keys else context.WidgetShortcut)
        action.triggered.connect(run)
        self.view.addAction(action)
        made = button(text, run, hint=words.aside(hint, keys) if keys else hint, slim=True)
        self._actions[made] = action
        return made

    def _refresh(self) -> None:
        draft, sheet = self._draft, self._sheet
        shown = draft.file and (draft.file, draft.place, draft.head and as_cells(draft.head.layout.options))
        anew = shown != self._shown and not (sheet.pages and not draft.head)
        self.model.show_sheet(draft.head, sheet.pages, sheet.roles, anew)
        if anew:
            self._shown = shown
            fit_columns(self.view)
            self.view.setColumnWidth(0, letters(self, 30))
        if self._wanted is not None and sheet.pages:
            self._go_to(self._wanted)
            self._wanted = None
        self.counts.setText(self._count())
        said = row_words.choices(replace(draft.reading, range=None))
        self.choices.setText(shorten(" ".join(said), 300))
        for each in (self.choices, self.forget):
            each.setVisible(bool(said))
        self._offer()

    def _count(self) -> str:
        sheet = self._sheet
        if not (sheet.roles and sheet.counted):
            return tr("Reading every row…") if self._draft.head and not sheet.problem else ""
        counts = sheet.roles.counts
        texts = {
            Role.RECORD: trn("{count:,} record", "{count:,} records", counts[Role.RECORD]),
            Role.SKIPPED: tr("{count:,} skipped"),
            Role.DOUBTFUL: tr("{count:,} doubtful"),
        }
        return "      ".join(
            f"{row_words.SIGNS[role]} {text.format(count=counts[role])}"
            for role, text in texts.items()
            if counts[role] or role is Role.RECORD
        )

    def _offer(self) -> None:
        parts, spans, roles, row = (
            selected_ranges(self.view),
            self._spans(),
            self._sheet.roles,
            self.view.currentIndex().row(),
        )
        chosen = self.model.choices
        numbered = chosen.keep.spans + chosen.skip.spans
        height = max(part.bottom() for part in parts) - min(part.top() for part in parts) + 1 if parts else 0
        for made, enabled in (
            (self.keep, spans),
            (self.skip, spans),
            (self.take_back, any(low <= last and first <= high for low, high in spans for first, last in numbered)),
            (self.use_row, height == 1),
            (self.read_only, height > 1 and self._sheet.pages),
            (self.previous, roles and roles.odd),
            (self.next, roles and roles.odd),
        ):
            made.setEnabled(bool(enabled))
            self._actions[made].setEnabled(bool(enabled))
        if parts and 0 <= row < self.model.rowCount() and (reason := self.model.standing(row).reason):
            self.story.setText(tr("Row {row}: {reason}").format(row=self.model.numbers[row], reason=reason))
        else:
            self.story.setText(tr("Select rows to keep or skip them, or cells to read only those."))

    def _spans(self) -> list[Span]:
        """The selected rows that are under the header."""
        head, numbers = self._draft.head, self.model.numbers
        if not head:
            return []
        first, last = head.layout.first_row, head.layout.last_row or ENDLESS
        spans = (
            (max(numbers[part.top()], first), min(numbers[part.bottom()], last)) for part in selected_ranges(self.view)
        )
        return [(low, high) for low, high in spans if low <= high]

    def _choose(self, keep: bool | None) -> None:
        self._draft.choose_rows(self._spans(), keep)

    def _use_row(self) -> None:
        self._loader.choose_header(self.model.numbers[selected_ranges(self.view)[0].top()])

    def _read_selection(self) -> None:
        """Whole rows stand for their filled columns, and a selection down to the last row is left open there."""
        parts, model = selected_ranges(self.view), self.model
        top, bottom = min(part.top() for part in parts), max(part.bottom() for part in parts)
        left, right = min(part.left() for part in parts) - 1, max(part.right() for part in parts) - 1
        if left < 0 and right in (-1, model.columnCount() - 2):
            rows = map(model.cells, range(top, min(bottom + 1, top + SAMPLE_ROWS)))
            filled = [place for cells in rows for place, cell in enumerate(cells) if cell_text(cell).strip()] or [0]
            left, right = min(filled), max(filled)
        last = ENDLESS if bottom == model.rowCount() - 1 else model.numbers[bottom]
        self.view.clearSelection()
        self._loader.choose_range(str(Area(model.numbers[top], max(left, 0), last, right)))

    def _step(self, direction: int) -> None:
        """Past the last odd row it starts again from the other end."""
        assert self._sheet.roles
        odd, row = self._sheet.roles.odd, self.view.currentIndex().row()
        here = self.model.numbers[row] if row >= 0 else 0
        self._go_to(odd[(bisect_right(odd, here) if direction > 0 else bisect_left(odd, here) - 1) % len(odd)])

    def _go_to(self, number: int) -> None:
        index, select = self.model.index(self.model.position(number), 0), QItemSelectionModel.SelectionFlag
        self.view.selectionModel().setCurrentIndex(index, select.ClearAndSelect | select.Rows)
        self.view.scrollTo(index, self.view.ScrollHint.PositionAtCenter)
        self.view.setFocus()
