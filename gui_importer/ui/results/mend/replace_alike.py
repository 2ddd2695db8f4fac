"""Changes every cell of a column that says what one cell said."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QCompleter, QLineEdit

from gui_importer.language import tr, trn
from gui_importer.runs import ListedRow
from gui_importer.sources import Cell, ErrorCell, cell_text
from gui_importer.ui.common.dialogs import Ask, Reply, cancel
from gui_importer.ui.common.sliced_work import PIECE, Chore, paced
from gui_importer.ui.common.widgets import shorten
from gui_importer.ui.results.mend.edits import Change, alike, at
from gui_importer.ui.results.mend.sheet import MendGrid
from gui_importer.ui.results.words import quoted


@dataclass(frozen=True)
class Offer:
    """An offer to repeat an edit in the rows on show whose cell at `place` says `old`."""

    rows: list[ListedRow]
    place: int
    old: Cell
    new: Cell

    @property
    def title(self) -> str:
        """It counts the cell that was typed in, too."""
        count = len(self.rows) + 1
        return trn("Change all {count:,} like this", "Change all {count:,} like this", count).format(count=count)

    @property
    def sentence(self) -> str:
        return trn(
            "You changed {old} to {new}. {count:,} more row on show has the same value in that column.",
            "You changed {old} to {new}. {count:,} more rows on show have the same value in that column.",
            len(self.rows),
        ).format(old=_named(self.old), new=_named(self.new), count=len(self.rows))


class AlikeReplacer(QObject):
    """After a cell is mended, offers the same change for the column's other cells that said the same."""

    changed = Signal()

    def __init__(self, sheet: MendGrid) -> None:
        super().__init__(sheet)
        self._sheet, self._model, self._editing = sheet, sheet.model, sheet.model.editing
        self.offer: Offer | None = None
        sheet.typed.connect(lambda before: self._editing.chores.add(self._look_for_likes(before)))
        sheet.model.edited.connect(self._withdraw)
        sheet.model.modelReset.connect(self._withdraw)
        sheet.view.selectionModel().currentColumnChanged.connect(self._withdraw)

    def change_all(self) -> None:
        """Take up the offer or, where there is none, ask for the new value of the current cell and its likes."""
        row, index = self._sheet.current(), self._sheet.view.currentIndex()
        if self.offer:
            self._change(self.offer, self.offer.new)
        elif row and (column := index.column() or self._model.marked_column(index.row())):
            self._editing.chores.add(self._ask(row, column - 1))

    def _change(self, offer: Offer, new: Cell) -> None:
        self._sheet.view.setFocus()
        self._sheet.change((row, offer.place, new) for row in offer.rows)

    def _gather(self, offer: Offer, unedited: bool = False) -> Chore:
        for piece in paced(self._model.shown):
            offer.rows.extend(
                row
                for row in piece
                if row.editable and alike(at(self._editing.cells(row), offer.place), offer.old)
                if not unedited or alike(at(row.cells, offer.place), offer.old)
            )
            if len(piece) == PIECE:
                yield

    def _look_for_likes(self, before: Change) -> Chore:
        """Two blanks, or two cells that show an error, need not stand for the same value."""
        row, place, _typed_over = before
        old = at(row.cells, place)
        shown, offer = self._model.shown, Offer([], place, old, self._editing.cell(row, place))
        has_value = cell_text(old).strip() and not isinstance(old, ErrorCell)
        if has_value and not (alike(offer.old, offer.new) or self._model.fails_at(row, place)):
            yield from self._gather(offer, unedited=True)
            if offer.rows and shown is self._model.shown:
                self.offer = offer
                self.changed.emit()

    def _ask(self, row: ListedRow, place: int) -> Chore:
        offer = Offer([], place, self._editing.cell(row, place), None)
        yield from self._gather(offer)
        field = QLineEdit(cell_text(offer.old))
        field.setAccessibleName(tr("New value"))
        field.setCompleter(QCompleter(list(self._model.choices(place + 1)), field))
        text = trn(
            "{count:,} row on show has {old} in this column. What should it have instead?",
            "{count:,} rows on show have {old} in this column. What should they have instead?",
            len(offer.rows),
        ).format(count=len(offer.rows), old=_named(offer.old))
        change = Reply(tr("Change"), lambda: self._change(offer, field.text()), default=True)
        Ask(self._sheet.view.window(), tr("Change all like this"), text, change, cancel(), body=field)
        field.selectAll()
        field.setFocus()

    def _withdraw(self) -> None:
        if self.offer:
            self.offer = None
            self.changed.emit()


def _named(cell: Cell) -> str:
    return quoted(shorten(cell_text(cell), 30) or None)
