"""What a column's texts show about its date order, decimal mark, currencies and zones."""

import datetime as dt
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from enum import StrEnum
from itertools import filterfalse
from typing import Generic, TypeVar

from gui_importer.errors import Question, Refused, Remedy, Topic
from gui_importer.language import tr
from gui_importer.mapping.casts.cast import bare
from gui_importer.mapping.casts.moments import read_clock, read_moment, year_first
from gui_importer.mapping.casts.numerals import Numeral, read_numeral
from gui_importer.mapping.casts.zones import zone_remedy
from gui_importer.mapping.plan import Feed, Plan
from gui_importer.mapping.value_text import listed, quoted, value_text
from gui_importer.options import DateOrder, DecimalMark
from gui_importer.sources import Cell, Shown
from gui_importer.targets import Column, Kind, Value

_SAMPLES = 3
_MOST_CURRENCIES = 10
_REMEMBERED_TEXTS = 20_000

_PLAIN_NUMBER = {
    None: re.compile(r"-?\d+"),
    DecimalMark.POINT: re.compile(r"-?\d+(?:\.\d+)?"),
    DecimalMark.COMMA: re.compile(r"-?\d+(?:,\d+)?"),
}
_HUNDREDS = re.compile(r"[1-9]\d{0,2}")
_ONES = str.maketrans("23456789", "11111111")
_PLAIN_CLOCK = re.compile(r"[\d:.]+")
_PLAIN_MOMENT = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?(?:[ T][\d:.]+)?")
_CLOCK = re.compile(r"[ T](?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?")

Way = TypeVar("Way", bound=StrEnum)


class Ballot(Generic[Way]):
    """Texts that can be read in two ways, or in only one of them. It keeps the first few of each sort."""

    def __init__(self, ways: Iterable[Way]) -> None:
        self.only: dict[Way, list[str]] = {way: [] for way in ways}
        self.either: list[str] = []
        self._readings: dict[str, Mapping[Way, Value]] = {}

    def add(self, text: str, readings: Mapping[Way, Value]) -> None:
        if len(readings) == 1:
            samples = self.only[next(iter(readings))]
        elif len(set(readings.values())) > 1:
            samples = self.either
        else:
            return
        if len(samples) < _SAMPLES and text not in samples:
            samples.append(text)
            self._readings[text] = readings

    @property
    def shown(self) -> list[Way]:
        """The ways that some text can only be read in."""
        return [way for way, samples in self.only.items() if samples]

    def against(self, way: Way | None) -> str | None:
        """A text that rules `way` out, if none speaks for it."""
        return self.only[self.shown[0]][0] if way and self.shown and way not in self.shown else None

    def question(self, topic: Topic, text: str, column: str) -> Question:
        samples = (*(sample for samples in self.only.values() for sample in samples[:2]), *self.either)
        choices = {
            way.value: tuple(value_text(self._readings[sample].get(way)) or tr("(fails)") for sample in samples)
            for way in self.only
        }
        return Question(topic, text, column, samples, choices)


class Evidence(ABC):
    """What one column's cells show about how they are to be read, gathered chunk by chunk."""

    def __init__(self, column: Column, feed: Feed, plan: Plan) -> None:
        self.column = column
        self.feed = feed
        self.plan = plan
        self._seen: set[str] = set()

    @abstractmethod
    def look(self, cells: list[Cell]) -> None:
        """Take in the next cells of the column."""

    @abstractmethod
    def settle(self, notes: list[str]) -> Feed:
        """The feed with its open choices made, which are added to `notes`. Raises Refused with a question."""

    @abstractmethod
    def check_remembered(self, remembered: Collection[str]) -> None:
        """Raise Refused with a question if the values can only be read against a choice that a profile remembers."""

    @abstractmethod
    def likeness(self, text: str) -> str:
        """What is the same in texts that show the same, so that only one of them need be read."""

    def new_texts(self, cells: list[Cell], is_dull: Callable[[str], object]) -> Iterator[str]:
        """The texts that may show something new, trimmed."""
        if len(self._seen) > _REMEMBERED_TEXTS:
            self._seen.clear()
        nulls = {*self.plan.nulls, *self.feed.nulls, *dict(self.feed.values)}
        for text in filterfalse(is_dull, dict.fromkeys([cell for cell in cells if type(cell) is str])):
            if (likeness := self.likeness(text)) not in self._seen:
                content = bare(text, self.plan.layout.text_file, [])
                if content not in nulls and text not in nulls:
                    self._seen.add(likeness)
                    yield content


class NumberEvidence(Evidence):
    """What a column of numbers shows about its decimal mark and its currencies."""

    def __init__(self, column: Column, feed: Feed, plan: Plan) -> None:
        super().__init__(column, feed, plan)
        self._marks = Ballot(DecimalMark)
        self._currencies = set(feed.currencies)
        self._open_points: dict[bool, tuple[str, Numeral]] = {}  # one that ends in .000, and one that does not
        self._has_hundreds = False  # a whole number below 1000, with no point

    def likeness(self, text: str) -> str:
        return text.translate(_ONES)

    def look(self, cells: list[Cell]) -> None:
        self._currencies.update({cell.currency for cell in cells if type(cell) is Shown and cell.currency})
        if self.column.kind is Kind.INTEGER and not self._has_hundreds:
            self._has_hundreds = any(type(cell) is str and _HUNDREDS.fullmatch(cell) for cell in cells)
        # Once a mark is known, further plain numbers with that mark can change nothing.
        known = self.feed.decimal or next(iter(self._marks.shown), None)
        for text in self.new_texts(cells, _PLAIN_NUMBER[known].fullmatch):
            if numeral := read_numeral(text):
                if numeral.currency and len(self._currencies) < _MOST_CURRENCIES:
                    self._currencies.add(numeral.currency)
                if "," in numeral.body or len(numeral.readings) == 1:
                    self._marks.add(text, numeral.readings)
                elif "." in numeral.body:
                    self._open_points.setdefault(numeral.body.endswith(".000"), (text, numeral))

    def settle(self, notes: list[str]) -> Feed:
        name, mark = self.column.name, self.feed.decimal or self._mark()
        if mark is DecimalMark.COMMA and self.feed.decimal is None:
            note = tr("Numbers in {column} are read with a decimal comma, as {sample} shows.")
            notes.append(note.format(column=quoted(name), sample=quoted(self._marks.only[mark][0])))
        currencies = tuple(sorted(self._currencies))
        if len(currencies) > 1:
            note = tr("Amounts in {column} are in different currencies ({signs}), so each one with a sign fails.")
            notes.append(note.format(column=quoted(name), signs=listed(currencies)))
        return replace(self.feed, decimal=mark, currencies=currencies)

    def _may_group_by_points(self) -> bool:
        """1.000 would go in as 1. Beside 750 or 2.500, in a column of whole numbers, it is more likely a thousand."""
        return True in self._open_points and (self._has_hundreds or False in self._open_points)

    def _mark(self) -> DecimalMark | None:
        marks, name = self._marks, self.column.name
        if len(marks.shown) == 1:
            return marks.shown[0]
        if marks.shown:
            message = tr("{column} has numbers with a decimal point ({point}) and with a decimal comma ({comma}).")
            message = message.format(
                column=quoted(name), **{way.value: quoted(marks.only[way][0]) for way in DecimalMark}
            )
        elif marks.either:
            message = tr("In {column}, the comma in {sample} could separate thousands or decimals.")
            message = message.format(column=quoted(name), sample=quoted(marks.either[0]))
        elif self.column.kind is Kind.INTEGER and self._may_group_by_points():
            for sample, numeral in self._open_points.values():
                marks.add(sample, numeral.readings)
            message = tr("{column} holds whole numbers, so the point in {sample} may separate thousands.")
            message = message.format(column=quoted(name), sample=quoted(self._open_points[True][0]))
        else:
            return DecimalMark.POINT if self._open_points else None
        raise self._ask(message)

    def check_remembered(self, remembered: Collection[str]) -> None:
        if "decimal" in remembered and (sample := self._marks.against(self.feed.decimal)):
            raise self._ask(_unlike_profile(self.column, sample))

    def _ask(self, message: str) -> Refused:
        name = self.column.name
        text = tr("Do the numbers in {column} have a decimal point or a decimal comma?").format(column=quoted(name))
        remedy = Remedy(tr("Say which is the decimal mark with {how}."), "decimal", ("point", "comma"))
        return Refused(message, self._marks.question(Topic.DECIMAL, text, name), remedy)


class TimeEvidence(Evidence):
    """What a column of dates or times shows about its date order and its zone."""

    def __init__(self, column: Column, feed: Feed, plan: Plan) -> None:
        super().__init__(column, feed, plan)
        self._orders = Ballot(DateOrder)
        self._with_offset: list[str] = []
        self._short_year: tuple[str, Mapping[DateOrder, Value]] | None = None
        self._has_plain = False
        self._year_first: set[dt.date | None] = set()

    def likeness(self, text: str) -> str:
        return _CLOCK.sub("@", text)

    def look(self, cells: list[Cell]) -> None:
        is_dull = (_PLAIN_CLOCK if self.column.kind is Kind.TIME else _PLAIN_MOMENT).fullmatch
        if self.column.zoned and not self._has_plain:
            self._has_plain = any(is_dull(cell) if type(cell) is str else cell is not None for cell in cells)
        if self.feed.date_format:
            self._has_plain = True
            return
        for text in self.new_texts(cells, is_dull):
            clock = read_clock(text) if self.column.kind is Kind.TIME else None
            if self.column.kind is not Kind.TIME and (moment := read_moment(text)) and moment.days:
                clock = moment.clock
                self._orders.add(text, moment.days)
                if moment.short_year:
                    self._short_year = self._short_year or (text, moment.days)
                if len(moment.days) == 1:
                    self._year_first.add(year_first(text))
            if clock and clock.offset is None:
                self._has_plain = True
            elif clock and len(self._with_offset) < _SAMPLES:
                self._with_offset.append(text)

    def settle(self, notes: list[str]) -> Feed:
        name, order = quoted(self.column.name), self.feed.date_order or self._order()
        if order and self.feed.date_order is None:
            if order is DateOrder.DMY:
                note = tr("Dates in {column} are read with the day first, as {sample} shows.")
            else:
                note = tr("Dates in {column} are read with the month first, as {sample} shows.")
            notes.append(note.format(column=name, sample=quoted(self._orders.only[order][0])))
        if self._short_year:
            text, days = self._short_year
            note = tr("Two-digit years in {column} are read as Excel reads them, from 1930 to 2029: {sample} is {day}.")
            day = days.get(order or DateOrder.DMY) or next(iter(days.values()))
            notes.append(note.format(column=name, sample=quoted(text), day=day))
        if self._with_offset and not self.column.zoned:
            note = tr("Times with an offset in {column} are stored as the time in {zone}.")
            notes.append(note.format(column=name, zone=self.plan.tz or self._ask_for_zone()))
        return replace(self.feed, date_order=order)

    @property
    def needs_zone(self) -> bool:
        """The column has a zone, and some of its times have none."""
        return self.column.zoned and self._has_plain

    def _order(self) -> DateOrder | None:
        orders, name = self._orders, self.column.name
        if orders.shown == [DateOrder.DMY] and self._may_be_year_first():
            message = tr(
                "The dates in {column}, such as {sample}, seem to begin with the year. If they do, write the years"
                " with four digits."
            ).format(column=quoted(name), sample=quoted(orders.only[DateOrder.DMY][0]))
            remedy = Remedy(tr("If the day is first, say so with {how}."), "date_order", ("dmy",))
            raise Refused(message, orders.question(Topic.DATE_ORDER, message, name), remedy)
        if len(orders.shown) == 1:
            return orders.shown[0]
        if orders.shown:
            message = tr("{column} has dates with the day first ({dmy}) and with the month first ({mdy}).")
            message = message.format(
                column=quoted(name), **{way.value: quoted(orders.only[way][0]) for way in DateOrder}
            )
        elif orders.either:
            message = tr("In {column}, nothing shows whether {sample} has the day or the month first.")
            message = message.format(column=quoted(name), sample=quoted(orders.either[0]))
        else:
            return None
        raise self._ask(message)

    def check_remembered(self, remembered: Collection[str]) -> None:
        if "date_order" in remembered and (sample := self._orders.against(self.feed.date_order)):
            raise self._ask(_unlike_profile(self.column, sample))

    def _ask(self, message: str) -> Refused:
        name = self.column.name
        text = tr("Do the dates in {column} have the day or the month first?").format(column=quoted(name))
        remedy = Remedy(tr("Say which with {how}."), "date_order", ("dmy", "mdy"))
        return Refused(message, self._orders.question(Topic.DATE_ORDER, text, name), remedy)

    def _may_be_year_first(self) -> bool:
        """24/03/05, 24/03/06, 24/03/09, 24/03/11 are more likely days of one year than the 24th of four years."""
        days = [day for day in self._year_first if day]
        years, days_of_month = {day.year for day in days}, {day.day for day in days}
        return None not in self._year_first and len(days_of_month) > 2 * len(years) + 1 and max(years) < 2030

    def _ask_for_zone(self) -> str:
        fields = {"column": quoted(self.column.name), "sample": quoted(self._with_offset[0])}
        message = tr("{column} has times with an offset, such as {sample}, but the table keeps no zone there.")
        text = tr("The times in {column} have offsets, and the table keeps none. Which zone's time should be stored?")
        question = Question(Topic.ZONE, text.format(**fields), self.column.name, tuple(self._with_offset))
        raise Refused(message.format(**fields), question, zone_remedy())


def evidence_for(column: Column, feed: Feed, plan: Plan) -> Evidence | None:
    """None for a column whose cells leave nothing open."""
    if feed.lookup or feed.constant is not None:
        return None
    if column.kind in (Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT):
        return NumberEvidence(column, feed, plan)
    if column.kind in (Kind.DATE, Kind.DATETIME, Kind.TIME):
        return TimeEvidence(column, feed, plan)
    return None


def _unlike_profile(column: Column, sample: str) -> str:
    text = tr("In {column}, {sample} is not written the way that the profile expects.")
    return text.format(column=quoted(column.name), sample=quoted(sample))
