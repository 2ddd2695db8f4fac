"""The options of the one column that is selected."""

from PySide6.QtWidgets import QCheckBox, QWidget

from gui_importer.language import tr
from gui_importer.mapping import Rule
from gui_importer.targets import Column, Kind
from gui_importer.ui import words
from gui_importer.ui.draft import Draft
from gui_importer.ui.widgets import STRETCH, Choice, Hint, Label, button, down, form, shorten, tip

NUMBERS = {Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT}
DATES = {Kind.DATE, Kind.DATETIME}
RULE_KINDS = {
    Rule.ROUND: NUMBERS | DATES | {Kind.TIME, Kind.INTERVAL},
    Rule.TRUNCATE: {Kind.TEXT, Kind.DATE, Kind.BINARY},
    Rule.EMPTY: {Kind.TEXT, Kind.ANY},
}


class ColumnPanel(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft = draft
        self._row = -1
        self._column: Column | None = None
        self._title, self._about = Label(bold=True), Hint()
        self.take_near = button(tr("&Use this match"), lambda: draft.feed(self._row, draft.matching.near[self._row]))
        self.rules = {
            Rule.ROUND: self._rule(
                tr("&Round what is too precise"), tr("Otherwise a row with more decimals than the column keeps fails.")
            ),
            Rule.TRUNCATE: self._rule(
                tr("&Cut off what is too long"), tr("Otherwise a row with more than the column holds fails.")
            ),
            Rule.EMPTY: self._rule(
                tr("Store a blank as &empty text"), tr("Otherwise a blank gives the column's default, or NULL.")
            ),
        }
        self.date_order = Choice(lambda: self._change(date_order=self.date_order.value()), 10)
        self.date_order.offer({None: tr("Automatic"), **words.date_orders()})
        self.decimal = Choice(lambda: self._change(decimal=self.decimal.value()), 10)
        self.decimal.offer({None: tr("Automatic"), **words.decimal_marks()})
        self._form = form((tr("&Dates"), self.date_order), (tr("Decima&ls"), self.decimal))
        self.setLayout(down(self._title, self._about, self.take_near, *self.rules.values(), self._form, STRETCH))
        self.setFixedWidth(
            max(self.fontMetrics().averageCharWidth() * 34, *(box.sizeHint().width() for box in self.rules.values()))
        )

    def show_column(self, row: int, column: Column | None) -> None:
        self._row, self._column = row, column
        draft = self._draft
        header = draft.headers[row] if 0 <= row < len(draft.headers) else ""
        near = draft.matching.near.get(row)
        self._title.setText(shorten(f"{header} → {column.name}" if column else header, 120))
        if column:
            self._about.setText(_describe(column))
        elif near:
            self._about.setText(
                tr("Not imported. Its name is close to that of the column {column}.").format(column=near)
            )
        else:
            self._about.setText(tr("Not imported. To import it, choose a column under “Goes into”."))
        self.take_near.setVisible(near is not None and column is None)
        kind = column.kind if column else None
        options = draft.options(column.name if column else "")
        for rule, box in self.rules.items():
            box.setChecked(rule in options.rules)
            box.setVisible(kind in RULE_KINDS[rule] or rule in options.rules)
        self.date_order.choose(options.date_order)
        self.decimal.choose(options.decimal)
        self._form.setRowVisible(self.date_order, kind in DATES)
        self._form.setRowVisible(self.decimal, kind in NUMBERS)

    def _rule(self, text: str, hint: str) -> QCheckBox:
        box = QCheckBox(text)
        box.setToolTip(tip(hint))
        box.clicked.connect(
            lambda: self._change(rules=tuple(rule for rule, its in self.rules.items() if its.isChecked()))
        )
        return box

    def _change(self, **choices: object) -> None:
        if self._column:
            self._draft.change_column(self._column.name, **choices)


def _describe(column: Column) -> str:
    if column.required:
        blank = tr("Required: a new record needs a value here.")
    elif column.generates_ids:
        blank = tr("Where it is blank, the database gives a number.")
    elif column.has_default:
        blank = tr("Where it is blank, the column's default is used.")
    else:
        blank = tr("It may be blank.")
    return "\n".join(filter(None, (shorten(column.declared, 120), shorten(column.comment, 200), blank)))
