"""The tables in which roll-ups are kept, beside the tables that they count. docs/rollups.md describes them."""

import datetime as dt
import json
import secrets
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, fields

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.rollup.definition import Definition
from gui_importer.targets import TableName, Wire
from gui_importer.targets.buckets import NO_TIME, UNREADABLE
from gui_importer.targets.database import Pages
from gui_importer.targets.dialect import listed
from gui_importer.targets.rollup_sql import NO_STAMP, PREFIX, RollupSql, digest, marks_of

FORMAT = 2  # 1 had no stamps or checksums
CATALOG = f"{PREFIX}s"
BUCKETS = f"{PREFIX}_buckets"

_ALL, _UNKNOWN, _BUILDING = "all", "unknown", "building"


def number_of(name: str) -> int:
    """A key under which names differ as they do here, whatever the database's collation."""
    return int(digest(name), 16) >> 1


@dataclass(frozen=True)
class SourceTraits:
    """What a build found out about the table."""

    ids: str  # the dictionaries' tables
    groups: str | None
    dates: bool  # the time column holds days
    zoned: bool  # or instants
    triggers: bool  # an importing user may be unable to see them
    insert_triggers: bool


@dataclass(frozen=True)
class Totals:
    """How many rows a roll-up counted and left out, and the size of its bitmaps."""

    events: int = 0  # the rows that count; the next three are left out
    no_id: int = 0
    no_time: int = 0
    unreadable: int = 0
    bitmap_bytes: int = 0


@dataclass(frozen=True)
class StoredRollup:
    """A roll-up's entry in the catalogue table."""

    name: str
    table: TableName
    definition: Definition
    layout: SourceTraits
    built: dt.datetime
    refreshed: dt.datetime
    stamp: int = NO_STAMP  # the table's, just before the last refresh read it
    totals: Totals = Totals()

    @property
    def number(self) -> int:
        return number_of(self.name)

    def is_at(self, stamp: int) -> bool:
        """Whether a table with this stamp is as it was at the last refresh, apart from what is marked."""
        return stamp == self.stamp != NO_STAMP


@dataclass(frozen=True)
class Marks:
    """What has been written to the table since a roll-up was refreshed."""

    tokens: tuple[int, ...]  # of the marks that a refresh settles
    buckets: frozenset[int]
    everything: bool


class Store:
    """The roll-ups of one schema."""

    def __init__(self, sql: RollupSql, schema: str | None) -> None:
        self.sql = sql
        self.schema = schema
        self._execute = sql.database.execute
        self._catalog, self._buckets = self.quoted(CATALOG), self.quoted(BUCKETS)

    def quoted(self, name: str) -> str:
        return self.sql.quote_table(self.named(name))

    def named(self, name: str) -> TableName:
        return TableName(name, self.schema)

    def create(self, table: TableName, present: Collection[TableName]) -> None:
        text, blob = self.sql.text_type, self.sql.blob_type
        wanted = {
            self.named(BUCKETS): f"""rollup_id BIGINT NOT NULL, bucket BIGINT NOT NULL, series BIGINT NOT NULL,
                events BIGINT NOT NULL, no_id BIGINT NOT NULL, ids {blob} NOT NULL,
                PRIMARY KEY (rollup_id, bucket, series)""",
            self.named(CATALOG): f"""rollup_id BIGINT PRIMARY KEY, format INTEGER NOT NULL, name {text} NOT NULL,
                table_name {text} NOT NULL, definition {text} NOT NULL, built VARCHAR(32) NOT NULL,
                refreshed VARCHAR(32) NOT NULL, table_written BIGINT NOT NULL, totals {text} NOT NULL""",
            marks_of(table): f"token BIGINT PRIMARY KEY, rollup_id BIGINT NOT NULL, buckets {text} NOT NULL",
        }
        for name, columns in wanted.items():
            if name not in present:  # even IF NOT EXISTS needs the right to create
                self.sql.create(name, columns)

    def all(self) -> list[StoredRollup]:
        return sorted(self._select("1 = 1"), key=lambda stored: stored.name)

    def of_table(self, table: TableName) -> list[StoredRollup]:
        found = self._select(f"table_name = {self.sql.literal(table.name)}")
        return [stored for stored in found if stored.table == table]

    def get(self, name: str) -> StoredRollup | None:
        return next(self._select(f"rollup_id = {number_of(name)}"), None)

    def lock(self, name: str) -> StoredRollup | None:
        """Until the transaction ends, no one else builds, refreshes or drops this roll-up."""
        self._execute(f"UPDATE {self._catalog} SET format = format WHERE rollup_id = {number_of(name)}")
        return self.get(name)

    def save(self, stored: StoredRollup, new: bool = False) -> None:
        definition = asdict(stored.definition) | asdict(stored.layout)
        del definition["table"]
        values: dict[str, Wire] = {
            "format": FORMAT,
            "name": stored.name,
            "table_name": stored.table.name,
            "definition": json.dumps(definition),
            "built": stored.built.isoformat(),
            "refreshed": stored.refreshed.isoformat(),
            "table_written": stored.stamp,
            "totals": json.dumps(asdict(stored.totals)),
        }
        if new:
            self.sql.insert(self.named(CATALOG), [(stored.number, *values.values())])
        else:
            assignments = ", ".join(f"{name} = {self.sql.literal(value)}" for name, value in values.items())
            self._execute(f"UPDATE {self._catalog} SET {assignments} WHERE rollup_id = {stored.number}")

    def remove(self, stored: StoredRollup) -> None:
        for table in (self._buckets, self._marks(stored.table), self._catalog):
            self._execute(f"DELETE FROM {table} WHERE rollup_id IN ({stored.number}, {~stored.number})")

    def stamp(self, stored: StoredRollup, settle: bool = False) -> int:
        """The table's stamp as it is now."""
        return self.sql.stamp(stored.table, stored.definition.columns, settle)

    def checksums(self, stored: StoredRollup) -> dict[int, str]:
        """Of each bucket's records, as they were counted."""
        found = self._execute(f"SELECT buckets FROM {self._marks(stored.table)} WHERE rollup_id = {~stored.number}")
        pairs = (pair.split(":") for (text,) in found for pair in text.split(","))
        return {int(bucket): checksum for bucket, checksum in pairs}

    def save_checksums(self, stored: StoredRollup, checksums: Mapping[int, str]) -> None:
        self._execute(f"DELETE FROM {self._marks(stored.table)} WHERE rollup_id = {~stored.number}")
        for part in listed((f"{bucket}:{checksum}" for bucket, checksum in checksums.items()), 200_000):
            self._mark(stored.table, ~stored.number, part)

    def replace_buckets(
        self, stored: StoredRollup, which: Collection[int] | None, rows: Iterable[Sequence[Wire]]
    ) -> None:
        own = f"DELETE FROM {self._buckets} WHERE rollup_id = {stored.number}"
        if which is None:
            self._execute(own)
        for part in listed(map(str, sorted(which or ())), 50_000):
            self._execute(f"{own} AND bucket IN ({part})")
        self.sql.insert(self.named(BUCKETS), ((stored.number, *row) for row in rows))

    def bitmaps(self, stored: StoredRollup, condition: str, series: bool) -> Pages:
        """Bucket, bitmap and, if asked for, series: each column costs the drivers time."""
        wanted = f"bucket, ids{', series' if series else ''}"
        where = f"rollup_id = {stored.number} AND events > 0 AND {condition}"
        return self.sql.database.pages(f"SELECT {wanted} FROM {self._buckets} WHERE {where}", 1000)

    def sums(self, stored: StoredRollup, expressions: Sequence[str], condition: str = "1 = 1") -> list[int]:
        sums = ", ".join(f"SUM({expression})" for expression in expressions)
        [found] = self._execute(f"SELECT {sums} FROM {self._buckets} WHERE rollup_id = {stored.number} AND {condition}")
        return [int(total or 0) for total in found]

    def add_up(self, stored: StoredRollup) -> Totals:
        timed = f"bucket NOT IN ({NO_TIME}, {UNREADABLE})"
        expressions = [
            f"CASE WHEN {timed} THEN events END",
            f"CASE WHEN {timed} THEN no_id END",
            f"CASE WHEN bucket = {NO_TIME} THEN events + no_id END",
            f"CASE WHEN bucket = {UNREADABLE} THEN events + no_id END",
            "length(ids)",
        ]
        return Totals(*self.sums(stored, expressions))

    def mark(self, stored: StoredRollup, buckets: Collection[int] | None) -> None:
        """None marks them all. A mark is a new record, so writers never wait for each other or for a builder."""
        self._mark(stored.table, stored.number, _ALL if buckets is None else " ".join(map(str, sorted(buckets))))

    def announce(self, table: TableName, name: str) -> None:
        """Tell writers of a definition that they cannot see yet."""
        self._mark(table, number_of(name), _BUILDING)

    def mark_announced(self, table: TableName) -> None:
        marks = self._marks(table)
        for (number,) in self._execute(f"SELECT DISTINCT rollup_id FROM {marks} WHERE buckets = '{_BUILDING}'"):
            self._mark(table, int(number), _ALL)

    def withdraw(self, table: TableName, name: str) -> None:
        self.unmark(table, self.announcements(table, name))

    def announcements(self, table: TableName, name: str) -> list[int]:
        where = f"rollup_id = {number_of(name)} AND buckets = '{_BUILDING}'"
        return [int(token) for (token,) in self._execute(f"SELECT token FROM {self._marks(table)} WHERE {where}")]

    def try_marking(self, table: TableName) -> None:
        """Raises the `Fault` that reading or adding a mark would."""
        marks = self._marks(table)
        self._execute(f"INSERT INTO {marks} SELECT * FROM {marks} WHERE 1 = 0")

    def marks(self, stored: StoredRollup) -> Marks:
        tokens: list[int] = []
        words: set[str] = set()
        own = f"rollup_id = {stored.number} AND buckets <> '{_BUILDING}'"
        for page in self.sql.database.pages(f"SELECT token, buckets FROM {self._marks(stored.table)} WHERE {own}", 100):
            for token, text in page:
                tokens.append(int(token))
                words.update(text.split())
        everything = words & {_ALL, _UNKNOWN}
        return Marks(tuple(tokens), frozenset(map(int, words - everything)), bool(everything))

    def unmark(self, table: TableName, tokens: Collection[int]) -> None:
        for part in listed(map(str, sorted(tokens)), 50_000):
            self._execute(f"DELETE FROM {self._marks(table)} WHERE token IN ({part})")

    def _mark(self, table: TableName, number: int, text: str) -> None:
        self.sql.insert(marks_of(table), [(secrets.randbits(63), number, text)])

    def _marks(self, table: TableName) -> str:
        return self.sql.quote_table(marks_of(table))

    def _select(self, condition: str) -> Iterator[StoredRollup]:
        for _, version, name, *rest in self._execute(f"SELECT * FROM {self._catalog} WHERE {condition}"):
            if int(version) > FORMAT:
                text = tr("The roll-up {name} was made by a later version of gui-importer; upgrade to use it.")
                raise Refused(text.format(name=name))
            table, own = self.named(rest[0]), json.loads(rest[1])
            definition = Definition(table, own["time"], own["distinct"], own["group"], own["source_tz"])
            layout = SourceTraits(*(own[field.name] for field in fields(SourceTraits)))
            built, refreshed = map(dt.datetime.fromisoformat, rest[2:4])
            stamp = int(rest[4]) if int(version) == FORMAT else NO_STAMP
            yield StoredRollup(name, table, definition, layout, built, refreshed, stamp, Totals(**json.loads(rest[5])))


def stores(sql: RollupSql) -> list[Store]:
    """Those of this database, the default schema's first."""
    found = [name for name in sql.database.tables() if name.name == CATALOG]
    # Those in other schemas may be other people's.
    return [Store(sql, name.schema) for name in found if not name.schema or sql.is_in_reach(name)]
