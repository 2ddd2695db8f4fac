"""Whatever is accepted reads back equal, for each type on each real database."""

import csv
import datetime as dt
import json
import struct
import uuid
from decimal import Decimal

import pytest
import xlsxwriter
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from gui_importer import runs
from gui_importer.mapping import Profile
from gui_importer.targets import Address

SAMPLES = 60
MOOD = "CREATE TYPE mood AS ENUM ('2', '1', '汉')"


def integers(bits):
    edges = [sign * 2**power + step for sign in (1, -1) for power in (0, bits - 1, bits) for step in (-1, 0)]
    return st.sampled_from(edges) | st.integers(-(2**bits), 2**bits) | st.decimals(-9, 9, places=1)


def decimals(digits):
    return st.builds(
        lambda whole, places: Decimal(f"{whole}e-{places}"),
        st.integers(-999, 999) | st.integers(-(10**digits), 10**digits),
        st.integers(0, 4),
    )


def as_text(stored):
    return str(stored)


def as_decimal(stored):
    return Decimal(str(stored))


def as_single(stored):
    # MySQL shows six digits of a float, so it is fetched as a double.
    shorter = (f"{stored:.{digits}g}" for digits in range(1, 10))
    return Decimal(next(text for text in shorter if struct.pack("f", float(text)) == struct.pack("f", stored)))


def as_moment(stored):
    return dt.datetime.fromisoformat(str(stored))


def as_time(stored):
    return (dt.datetime.min + stored).time() if isinstance(stored, dt.timedelta) else dt.time.fromisoformat(str(stored))


def as_instant(stored):
    return dt.datetime.fromtimestamp(int(stored), dt.UTC)


def as_json(stored):
    return json.dumps(json.loads(str(stored)), sort_keys=True)


TEXTS = st.text(st.sampled_from("a0 7.,'\"\\%\t\n\r\x01é€汉🙂"), max_size=7).map(str.strip).filter(bool)
DIGITS = st.text("017.e-", min_size=1, max_size=4)
MOMENTS = st.builds(
    lambda moment, micro: moment.replace(microsecond=micro),
    st.datetimes(dt.datetime(1901, 1, 1)),
    st.sampled_from([0, 0, 500_000, 123_456]),
)
INSTANTS = st.builds(
    lambda moment, minutes: moment.replace(microsecond=0, tzinfo=dt.timezone(dt.timedelta(minutes=minutes))),
    st.datetimes(dt.datetime(1960, 1, 1), dt.datetime(2050, 1, 1)),
    st.sampled_from([0, 480, -210]),
)
SPANS = st.integers(-900 * 3600, 900 * 3600).map(lambda seconds: dt.timedelta(seconds=seconds))
DOCUMENTS = st.dictionaries(st.sampled_from("ab汉"), st.integers() | TEXTS | st.none()).map(
    lambda document: json.dumps(document, sort_keys=True)
)

# The declared type, what is sent, how to compare what comes back, and the SQL that fetches it if not the plain column.
EVERYWHERE = [
    ("SMALLINT", integers(16), as_decimal),
    ("INTEGER", integers(32), as_decimal),
    ("BIGINT", integers(64), as_decimal),
    ("DECIMAL(8,2)", decimals(9), as_decimal),
    ("DECIMAL(22,3)", decimals(23), as_decimal),
    ("DOUBLE PRECISION", decimals(19), as_decimal),
    ("VARCHAR(5)", TEXTS, as_text),
    ("CHAR(4)", TEXTS, lambda stored: stored.rstrip(" ")),
    ("TEXT", TEXTS | DIGITS, as_text),
    ("BOOLEAN", st.booleans(), bool),
    ("DATE", st.dates(dt.date(1901, 1, 1)), lambda stored: as_moment(stored).date()),
    ("TIME(3)", MOMENTS.map(dt.datetime.time), as_time),
]
TYPES = {
    "sqlite": [
        *EVERYWHERE,
        ("DATETIME", MOMENTS, as_moment),
        ("NUMERIC", decimals(19), as_decimal),
        ("STRING", DIGITS, as_text),
        ("", DIGITS, as_text),
        ("JSON", DOCUMENTS, as_json),
        ("UUID", st.uuids(), uuid.UUID),
    ],
    "mysql": [
        *EVERYWHERE,
        ("TINYINT", integers(8), as_decimal),
        ("MEDIUMINT UNSIGNED", integers(24), as_decimal),
        ("BIGINT UNSIGNED", integers(64), as_decimal),
        ("FLOAT", decimals(9), as_single, "{} + 0e0"),
        ("DOUBLE(8,2)", decimals(9), as_decimal),
        ("VARCHAR(5) CHARACTER SET latin1", TEXTS, as_text),
        ("VARCHAR(5) CHARACTER SET gbk", TEXTS, as_text),
        ("VARCHAR(5) CHARACTER SET utf8mb3", TEXTS, as_text),
        *((f"{size}TEXT", TEXTS, as_text) for size in ("TINY", "MEDIUM", "LONG")),
        *((f"{size}BLOB", TEXTS, bytes.decode) for size in ("TINY", "", "MEDIUM", "LONG")),
        ("VARBINARY(4)", TEXTS, bytes.decode),
        ("BINARY(4)", TEXTS | DIGITS, bytes.decode),
        ("DATETIME", MOMENTS, as_moment),
        ("DATETIME(6)", MOMENTS, as_moment),
        ("TIMESTAMP NULL", INSTANTS, as_instant, "UNIX_TIMESTAMP({})"),
        ("TIME", SPANS, lambda stored: stored),
        ("YEAR", st.integers(0, 99) | st.integers(1890, 2170), int),
        ("BIT(5)", st.integers(0, 40), int.from_bytes),
        ("ENUM('2','1','汉')", st.sampled_from("123汉x"), as_text),
        ("SET('a','b')", st.sampled_from(["a", "a,b", "a,c", "3"]), as_text),
        ("JSON", DOCUMENTS, as_json),
    ],
    "postgresql": [
        *EVERYWHERE,
        ("NUMERIC", decimals(40), as_decimal),
        ("MONEY", decimals(9), as_decimal, "{}::numeric"),
        ("REAL", decimals(9), as_decimal),
        ("BYTEA", TEXTS, bytes.decode),
        ("TIMESTAMP(0)", MOMENTS, as_moment),
        ("TIMESTAMP", MOMENTS, as_moment),
        ("TIMESTAMPTZ", INSTANTS, as_instant, "extract(epoch FROM {})"),
        ("INTERVAL", SPANS, lambda stored: stored),
        ("BIT(3)", st.text("01", min_size=2, max_size=4), as_text),
        ("VARBIT(3)", st.text("012", min_size=1, max_size=4), as_text),
        ("mood", st.sampled_from("123汉x"), as_text),
        ("UUID", st.uuids(), lambda stored: stored),
        ("JSONB", DOCUMENTS, as_json, "{}::text"),
        ("INET", st.ip_addresses(v=4).map(str) | st.just("nowhere"), as_text),
    ],
}


def drawn(strategy):
    """Seeded samples. They go into one file, since a run for each would take minutes."""
    values = []

    @settings(max_examples=SAMPLES, phases=[Phase.generate])
    @given(strategy)
    def collect(value):
        values.append(value)

    collect()
    return values


def typed(value):
    if isinstance(value, dt.timedelta):
        seconds = abs(int(value.total_seconds()))
        return f"{'-' * (value.days < 0)}{seconds // 3600}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return format(value, "f") if isinstance(value, Decimal) else str(value)


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([None if value is None else typed(value) for value in row] for row in rows)


def write_xlsx(path, rows):
    """A value goes into a cell of its own kind wherever Excel has one that holds it."""
    with xlsxwriter.Workbook(path) as book:
        sheet, stamp = book.add_worksheet(), book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        for at, row in enumerate(rows):
            for place, value in enumerate(row):
                if isinstance(value, bool):
                    sheet.write_boolean(at, place, value)
                elif isinstance(value, int | Decimal) and len(Decimal(value).as_tuple().digits) <= 15:
                    sheet.write_number(at, place, float(value))
                elif type(value) is dt.date or (
                    type(value) is dt.datetime and not value.tzinfo and not value.microsecond
                ):
                    sheet.write_datetime(at, place, value, stamp)
                elif value is not None:
                    sheet.write_string(at, place, typed(value))


@pytest.mark.parametrize(("name", "write"), [("values.csv", write_csv), ("values.xlsx", write_xlsx)])
def test_an_accepted_value_reads_back_equal(db, tmp_path, name, write):
    types = TYPES[db.family]
    names = [f"c{index}" for index in range(len(types))]
    if db.family == "postgresql":
        db.execute(MOOD)
    declared = ", ".join(f"{column} {each[0]}" for column, each in zip(names, types, strict=True))
    db.execute(f"CREATE TABLE item (n INTEGER PRIMARY KEY, {declared})")
    # One value to a row, so that a row that fails takes no other value with it.
    sent = [(index, value) for index, each in enumerate(types) for value in drawn(each[1])]
    rows = [[n, *(value if at == index else None for at in range(len(types)))] for n, (index, value) in enumerate(sent)]
    write(tmp_path / name, [["n", *names], *rows])

    run = runs.start(runs.prepare(runs.Request(tmp_path / name, Address.parse(db.url), "item", Profile())))

    fetched = ", ".join((*each, "{}")[3].format(column) for column, each in zip(names, types, strict=True))
    stored = db.rows(f"SELECT n, {fetched} FROM item")
    assert (len(stored), run.counts.failed) == (run.counts.inserted, len(sent) - len(stored))
    for n, *record in stored:
        index, value = sent[n]
        assert types[index][2](record[index]) == value, types[index][0]
    accepted = {sent[n][0] for n, *_ in stored}
    assert [each[0] for index, each in enumerate(types) if index not in accepted] == []
