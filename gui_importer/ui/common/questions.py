"""Puts a `Question` to the user, with their own values read each way."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any
from zoneinfo import available_timezones

from PySide6.QtCore import QDate, QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QButtonGroup,
    QComboBox,
    QCompleter,
    QGridLayout,
    QListWidget,
    QListWidgetItem,
    QRadioButton,
    QWidget,
)

from gui_importer.errors import Question, Topic
from gui_importer.language import tr, trn
from gui_importer.options import DateOrder, DecimalMark, Mode
from gui_importer.runs import Existing, Progress, Run
from gui_importer.ui.common import words
from gui_importer.ui.common.dialogs import Ask, Reply, cancel
from gui_importer.ui.common.tasks import Lane, Tasks
from gui_importer.ui.common.widgets import (
    STRETCH,
    Hint,
    Label,
    across,
    as_caption,
    button,
    captioned,
    down,
    holder,
    one_line,
    shorten,
)

SAMPLES = 5


class Readings(QWidget):
    """One radio button per answer, over the samples as that answer reads them. None is chosen for the user."""

    def __init__(self, question: Question, names: dict[Any, str]) -> None:
        super().__init__()
        self._answers = list(question.choices)
        self.group = QButtonGroup(self)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(28)
        side_by_side = bool(question.samples) and len(self._answers) <= 4
        if side_by_side:
            grid.addWidget(Label(tr("In your file"), wrap=False, bold=True), 0, 0)
            for row, sample in enumerate(question.samples[:SAMPLES], 1):
                grid.addWidget(Label(shorten(one_line(sample), 40), wrap=False), row, 0)
        for place, (answer, readings) in enumerate(question.choices.items()):
            radio = QRadioButton(as_caption(names.get(answer, answer)))
            self.group.addButton(radio, place)
            if side_by_side:
                grid.addWidget(radio, 0, place + 1)
                for row, reading in enumerate(readings[:SAMPLES], 1):
                    grid.addWidget(Label(shorten(one_line(reading), 40), wrap=False), row, place + 1)
            else:
                grid.addWidget(radio, place, 0)
                grid.addWidget(Hint(shorten(one_line(", ".join(readings)), 70), wrap=False), place, 1)
        grid.setColumnStretch(grid.columnCount(), 1)

    def answer(self) -> str:
        return self._answers[self.group.checkedId()]


def ask_choice(
    parent: QWidget, title: str, question: Question, names: dict[Any, str], then: Callable[[str], object]
) -> None:
    readings = Readings(question, names)
    go_on = Reply(tr("Continue"), lambda: then(readings.answer()), default=True)
    dialog = Ask(parent, title, question.text, go_on, cancel(), body=readings)
    dialog.buttons[0].setEnabled(False)
    readings.group.idToggled.connect(lambda: dialog.buttons[0].setEnabled(True))


def ask_column(parent: QWidget, question: Question, then: Callable[[dict[str, Any]], object]) -> None:
    """A column's date order or decimal mark. `then` gets the answer as fields of its `ColumnOptions`."""

    def answer(**choice: object) -> None:
        then({**choice, "answered": True})

    if question.topic is Topic.DATE_ORDER:
        title = tr("Day or month first?")
        spelt = {order: tuple(map(_with_month_name, dates)) for order, dates in question.choices.items()}
        question = replace(question, choices=spelt)
        ask_choice(parent, title, question, words.date_orders(), lambda order: answer(date_order=DateOrder(order)))
    else:
        title = tr("Decimal point or decimal comma?")
        ask_choice(parent, title, question, words.decimal_marks(), lambda mark: answer(decimal=DecimalMark(mark)))


def _with_month_name(reading: str) -> str:
    """To someone unsure about 03/04, 2024-04-03 is no clearer."""
    day = QDate.fromString(reading[:10], Qt.DateFormat.ISODate)
    return day.toString(tr("d MMMM yyyy")) + reading[10:] if day.isValid() else reading


def ask_key(
    parent: QWidget, question: Question, keys: list[tuple[str, ...]], then: Callable[[tuple[str, ...]], object]
) -> None:
    named = {" + ".join(key): key for key in keys}
    question = replace(question, choices=dict.fromkeys(named, ()))
    ask_choice(parent, tr("What identifies a record?"), question, {}, lambda name: then(named[name]))


def ask_ticks(
    parent: QWidget,
    title: str,
    text: str,
    names: Sequence[str],
    ticked: Sequence[str],
    then: Callable[[tuple[str, ...]], object],
) -> None:
    """Ask for one or more of `names`."""
    view = QListWidget()
    view.setAccessibleName(title)
    items = {name: QListWidgetItem(name, view) for name in names}

    def tick(wanted: Sequence[str]) -> None:
        for name, item in items.items():
            item.setCheckState(Qt.CheckState.Checked if name in wanted else Qt.CheckState.Unchecked)

    def chosen() -> tuple[str, ...]:
        return tuple(name for name, item in items.items() if item.checkState() == Qt.CheckState.Checked)

    body = holder(down(view, across(button(tr("Tick &all"), lambda: tick(names), slim=True), STRETCH)))
    dialog = Ask(parent, title, text, Reply(tr("Continue"), lambda: then(chosen()), default=True), cancel(), body=body)
    view.itemChanged.connect(lambda: dialog.buttons[0].setEnabled(bool(chosen())))
    tick(ticked)
    view.setFocus()


class ZoneList(QComboBox):
    """Time zones, found by typing any part of a name."""

    def __init__(self) -> None:
        super().__init__()
        self.setEditable(True)
        self.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(22)
        self.completer().setFilterMode(Qt.MatchFlag.MatchContains)
        self.completer().setCompletionMode(QCompleter.CompletionMode.PopupCompletion)

    def load(self, tasks: Tasks) -> None:
        if not self.count():
            tasks.start(Lane.ZONES, available_timezones, self._offer)

    def _offer(self, names: set[str]) -> None:
        typed = self.currentText()
        with QSignalBlocker(self):
            self.addItems(sorted(names))
            self.setCurrentIndex(-1)
            self.setEditText(typed)


def ask_zone(parent: QWidget, tasks: Tasks, question: Question, then: Callable[[str], object]) -> None:
    zones = ZoneList()
    samples = Label("\n".join(one_line(sample) for sample in question.samples[:SAMPLES]))
    body = holder(down(samples, captioned(tr("Time &zone"), zones)))
    go_on = Reply(tr("Continue"), lambda: then(zones.currentText().strip()), default=True)
    dialog = Ask(parent, tr("Which time zone?"), question.text, go_on, cancel(), body=body)
    dialog.buttons[0].setEnabled(False)
    dialog.finished.connect(lambda: tasks.cancel(Lane.ZONES))
    zones.editTextChanged.connect(lambda text: dialog.buttons[0].setEnabled(bool(text.strip())))
    zones.load(tasks)
    zones.setFocus()


def ask_existing(parent: QWidget, found: Existing, then: Callable[[Mode], object]) -> None:
    text = trn(
        "Going by {key}, {existing:,} row of the file is already in the table. New rows: {new:,}.",
        "Going by {key}, {existing:,} rows of the file are already in the table. New rows: {new:,}.",
        found.existing,
    ).format(existing=found.existing, new=found.new, key=" + ".join(found.key))
    Ask(
        parent,
        tr("Some records already exist"),
        text + "\n\n" + tr("The new rows are added either way. What should happen to the records that exist?"),
        Reply(tr("&Update them"), lambda: then(Mode.UPSERT)),
        Reply(tr("&Skip them"), lambda: then(Mode.SKIP_EXISTING)),
        Reply(tr("&List them as failed"), lambda: then(Mode.INSERT), default=True),
        cancel(),
    )


def ask_repeat(parent: QWidget, earlier: Sequence[Run], go_on: Callable[[], object]) -> None:
    text = tr("{file} was imported into {table} on {day}.")
    shown = earlier[:SAMPLES]
    lines = [text.format(file=run.file.name, table=run.table, day=run.started[:16].replace("T", " ")) for run in shown]
    lines += ["", tr("Importing it again overwrites whatever has been changed in those records since.")]
    again = Reply(tr("Import it &again"), go_on)
    Ask(parent, tr("This file was imported before"), "\n".join(lines), again, cancel(default=True))


def warn_of_no_undo(parent: QWidget, reason: str, go_on: Callable[[], object], whole: bool = True) -> None:
    title = tr("This import cannot be undone") if whole else tr("Some rows cannot be undone")
    Ask(parent, title, reason, Reply(tr("&Import anyway"), go_on), cancel(default=True))


def ask_to_go_on(parent: QWidget, progress: Progress, go_on: Callable[[], object], stop: Callable[[], object]) -> None:
    text = tr(
        "{failed:,} of the first {done:,} rows failed. That usually means that a column goes to the wrong place, "
        "or that the header row is wrong. The import is paused."
    ).format(failed=progress.counts.failed, done=progress.done)
    look = Reply(tr("&Stop and look"), stop, default=True, escapes=True)
    Ask(parent, tr("Most rows are failing"), text, Reply(tr("&Go on"), go_on), look)
