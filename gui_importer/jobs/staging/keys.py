"""Which staged rows are for the same record, and which of them a later row has overtaken."""

import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Sequence

from gui_importer.jobs.staging.route import Route
from gui_importer.jobs.staging.translator import Translator, is_plain
from gui_importer.mapping import Feed
from gui_importer.runs.rows.row import Row
from gui_importer.targets import Column, Kind, Records, Table, Wire, Wires, comparable
from gui_importer.targets.rollup_sql import rollup_sql
from gui_importer.targets.staging import Staging

# What some collation holds equal and Unicode's own folding does not.
_ALIKE = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ð": "d", "ł": "l", "ħ": "h", "ı": "i"}) | {
    katakana: katakana - 0x60 for katakana in range(0x30A1, 0x30F7)
}


def loosely(text: str) -> str:
    """The same for texts that a collation may hold equal, and for a few more."""
    if not text.isascii():
        parts = unicodedata.normalize("NFKD", text).casefold().translate(_ALIKE)
        text = "".join([char for char in parts if char.isascii() or (char.isalnum() and char <= "\uffff")])
    return text.lower().replace("s", "").rstrip()  # ß is s to one collation and ss to another


class Keys:
    """The keys of staged rows, compared as the real table would compare them."""

    def __init__(self, route: Route, records: Records) -> None:
        self._route, self._records = route, records
        self._feeds = [next(feed for feed in route.plan.feeds if feed.column == name) for name in route.plan.key]
        self._targets = [route.table.column(name) for name in route.plan.key]
        self.translator = Translator(route, records, self._feeds)  # its rows' values are their keys

    def likenesses(self, rows: Sequence[Row]) -> list[Hashable]:
        """Equal wherever the real table may hold two rows' keys equal."""
        by_column = zip(self._targets, zip(*(row.values for row in rows), strict=True), strict=False)
        return list(zip(*(_likenesses(column, wires) for column, wires in by_column), strict=True))

    def overtaken(self, rows: Sequence[Row], staging: Staging) -> set[int]:
        """The ids of those rows for whose key a later row of the staging table is done."""
        rows = [row for row in rows if _has_key(row)]
        if not rows:
            return set()
        asking: dict[Hashable, list[Row]] = defaultdict(list)
        for row, likeness in zip(rows, self.likenesses(rows), strict=True):
            asking[likeness].append(row)
        latest: dict[Hashable, dict[Wires, int]] = defaultdict(dict)
        for found in staging.done_after(
            min(row.number for row in rows), self.translator.columns, self._narrowing(rows)
        ):
            done = list(filter(_has_key, self.translator.rows(found, skip=1)))
            for row, likeness in zip(done, self.likenesses(done), strict=True):
                if likeness in asking:
                    latest[likeness][row.values] = row.number
        pairs = [
            (row, key)
            for likeness, keys in latest.items()
            for row in asking[likeness]
            for key, later in keys.items()
            if later > row.number
        ]
        overtaken = {row.number for row, key in pairs if row.values == key}
        return overtaken | self._same_record([(row, key) for row, key in pairs if row.number not in overtaken])

    def _same_record(self, pairs: list[tuple[Row, Wires]]) -> set[int]:
        """Keys that are spelt differently are equal if they find the same record."""
        keys = list({key for row, other in pairs for key in (row.values, other)})
        found = self._records.find(self._route.plan.key, keys, self._route.plan.key)
        stored = {keys[record[0]]: record[2:] for record in found}
        return {row.number for row, key in pairs if key in stored and stored[key] == stored.get(row.values)}

    def _narrowing(self, rows: Sequence[Row]) -> dict[str, list[Wire]]:
        """Where the staging table compares as the real one does, the database can do the searching, by any index."""
        return {
            source.name: list({row.values[place] for row in rows})
            for place, feed in enumerate(self._feeds)
            if (source := self._route.origin(feed)) and self._compares_alike(feed, source)
        }

    def _compares_alike(self, feed: Feed, source: Column) -> bool:
        target = self._route.table.column(feed.column)
        if source.kind is not target.kind or not is_plain(feed, self._route):
            return False
        if source.kind is not Kind.TEXT:
            return source.kind in (Kind.INTEGER, Kind.UUID) and not source.holds_any_type
        own_collation = any(name.upper() != "BINARY" for key in self._route.table.keys for name in key.collations)
        staged, real = self._comparison(self._route.staging.table, source), self._comparison(self._route.table, target)
        return not own_collation and staged == real

    def _comparison(self, table: Table, column: Column) -> tuple[object, ...]:
        # Only MySQL's columns are reflected with their collations.
        collation = rollup_sql(self._records.database).type_of(table, column).partition("COLLATE")[2]
        return collation, column.fixed, column.affinity, column.ignores_case


def _has_key(row: Row) -> bool:
    return not row.failures and None not in row.values


def _likenesses(column: Column, wires: Sequence[Wire]) -> Sequence[Hashable]:
    if column.kind in (Kind.TEXT, Kind.ANY, Kind.OTHER):
        return [loosely(wire) if isinstance(wire, str) else wire for wire in wires]
    return wires if column.kind is Kind.INTEGER else [comparable(column, wire) for wire in wires]
