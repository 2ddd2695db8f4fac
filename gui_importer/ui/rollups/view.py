"""Asks a roll-up about one or two zones, and shows the answers as a plot and a table."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtCore import QSignalBlocker, QTimeZone, Signal
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QLabel, QLineEdit, QSplitter, QWidget

from gui_importer.language import tr
from gui_importer.rollup import Answer, By, Query, Rollup
from gui_importer.ui.common import colours
from gui_importer.ui.common.lines_model import Line, LinesModel, lines_view
from gui_importer.ui.common.questions import ZoneList, ask_ticks
from gui_importer.ui.common.widgets import STRETCH, Choice, Hint, Label, across, captioned, down, fit_columns, holder
from gui_importer.ui.rollups.lines import side_by_side

if TYPE_CHECKING:
    from gui_importer.ui.rollups.plot import RollupPlot

COLOURS = (colours.BLUE, colours.AMBER)


class RollupView(QWidget):
    """The controls for a question to a roll-up, above its answers."""

    asked = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.by, self.group = Choice(self.asked.emit, 8), Choice(self._choose_groups)
        self._groups: list[str] = []
        self._chosen: tuple[str, ...] = ()
        self.zones = [ZoneList(), ZoneList()]
        self.first, self.last = QLineEdit(), QLineEdit()
        self._asked: list[Query] = []
        for zone in self.zones:
            zone.activated.connect(self._ask_if_changed)
        for field in (self.first, self.last):
            field.setPlaceholderText(tr("YYYY-MM-DD"))
        for edit in filter(None, (self.first, self.last, *(zone.lineEdit() for zone in self.zones))):
            edit.editingFinished.connect(self._ask_if_changed)
        self._grouping = captioned(tr("&Group"), self.group)
        self._legend = [Label(wrap=False), Label(wrap=False)]
        self._keys = [holder(across(_swatch(colour), text)) for colour, text in zip(COLOURS, self._legend, strict=True)]
        self.plot: RollupPlot | None = None
        self.table = lines_view(tr("Counts"), LinesModel(self, (), range(0)))
        self.table.horizontalHeader().setStretchLastSection(False)
        self._parts, self.notes = QSplitter(), Hint()
        self._parts.addWidget(self.table)
        self._parts.setChildrenCollapsible(False)
        zones = (captioned(tr("Time &zone"), self.zones[0]), captioned(tr("Be&side"), self.zones[1]))
        span = (captioned(tr("Fro&m"), self.first), captioned(tr("Up &to"), self.last))
        legend = across(*self._keys, STRETCH, gap=24)
        choices = (across(*zones, captioned(tr("B&y"), self.by), STRETCH), across(*span, self._grouping, STRETCH))
        self.setLayout(down(*choices, self._parts, legend, self.notes, grow=self._parts))
        self.show_answers([])

    def offer_zones(self, names: list[str]) -> None:
        own = bytes(QTimeZone.systemTimeZoneId().data()).decode()
        own = own if own in names and "UTC" not in own else "UTC"
        for zone, likely in zip(self.zones, (own, "Asia/Shanghai" if own == "UTC" else "UTC"), strict=True):
            with QSignalBlocker(zone):
                zone.addItems(names)
                zone.setCurrentIndex(names.index(likely))

    def turn_to(self, rollup: Rollup, groups: list[str]) -> None:
        periods = {By.HOUR: tr("Hour"), By.DAY: tr("Day"), By.WEEK: tr("Week"), By.MONTH: tr("Month")}
        if rollup.dates:
            del periods[By.HOUR]
        self.by.offer(periods, self.by.value() or By.DAY)
        self._groups = groups
        self._offer_groups(self._chosen if set(self._chosen) <= set(groups) else ())
        self._grouping.setVisible(bool(rollup.definition.group))

    def queries(self) -> list[Query]:
        """The second zone may be left empty."""
        first, second = (zone.currentText().strip() for zone in self.zones)
        span = (self.first.text().strip() or None, self.last.text().strip() or None)
        self._asked = [Query(self.by.value(), zone, *span, self._chosen) for zone in (first, *filter(None, [second]))]
        return self._asked

    def show_answers(self, answers: Sequence[Answer]) -> None:
        sides = side_by_side(answers)
        lines: list[Line] = [[side.label, *(each.distinct if each else "" for each in side.counts)] for side in sides]
        model = LinesModel(self, (tr("Period"), *(answer.query.zone for answer in answers)), range(1, 3))
        model.show_lines(lines, ["\n".join(each.period for each in side.counts if each) for side in sides])
        before = self.table.model()
        self.table.setModel(model)
        before.deleteLater()
        fit_columns(self.table)
        for column, (key, text) in enumerate(zip(self._keys, self._legend, strict=True)):
            key.setVisible(column < len(answers))
            for answer in answers[column : column + 1]:
                text.setText(
                    tr("{zone}: {total:,} different in all").format(zone=answer.query.zone, total=answer.total)
                )
        notes = [] if sides or not answers else [tr("There are no events in this range.")]
        self.notes.setText(" ".join([*notes, *(answers[0].notes() if answers else ())]))
        if answers or self.plot:
            self._shown_plot().draw(sides, COLOURS[: len(answers) or 1])
            needed = self.table.horizontalHeader().length() + self.table.verticalScrollBar().sizeHint().width() + 8
            self._parts.setSizes([max(self.width() - needed - self._parts.handleWidth(), needed), needed])

    def _shown_plot(self) -> "RollupPlot":
        if self.plot is None:
            from gui_importer.ui.rollups.plot import RollupPlot

            self.plot = RollupPlot()
            self._parts.insertWidget(0, self.plot)
            self._parts.setStretchFactor(0, 1)
        return self.plot

    def _offer_groups(self, chosen: tuple[str, ...]) -> None:
        self._chosen = chosen
        texts: dict[tuple[str, ...] | None, str] = {(): tr("(all)"), **{(name,): name for name in self._groups}}
        texts.setdefault(chosen, " + ".join(chosen))
        self.group.offer(texts | ({None: tr("Several…")} if len(self._groups) > 1 else {}), chosen)

    def _choose_groups(self) -> None:
        def take(chosen: tuple[str, ...]) -> None:
            self._offer_groups(chosen)
            self.asked.emit()

        if (chosen := self.group.value()) is not None:
            take(chosen)
        else:
            self.group.choose(self._chosen)  # which stands if the question is cancelled
            text = tr("An id that is in several of them counts once.")
            ask_ticks(self, tr("Which groups?"), text, self._groups, self._chosen or self._groups[:1], take)

    def _ask_if_changed(self) -> None:
        before = self._asked
        if before != self.queries():
            self.asked.emit()


def _swatch(colour: str) -> QLabel:
    picture, label = QPixmap(12, 12), QLabel()
    picture.fill(QColor(colour))
    label.setPixmap(picture)
    return label
