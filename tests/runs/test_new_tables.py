"""Importing into a table that the run makes."""

import datetime as dt
from dataclasses import replace

import pytest
from openpyxl import Workbook

from gui_importer import runs
from gui_importer.errors import Refused
from gui_importer.mapping import value_text
from gui_importer.options import Settings
from gui_importer.targets import Address, Kind, connect, decode, records_of
from tests.refusals import refused_with

COLUMNS = {
    "Zip code": (Kind.TEXT, "10001", "02134"),
    "order": (Kind.INTEGER, "7", "-3"),
    "Card": (Kind.TEXT, "7", "6222021234567890123"),
    "金额（元）": (Kind.DECIMAL, "2.25", "19.99"),
    "Phone": (Kind.TEXT, "+4420", "555"),
    "Price": (Kind.TEXT, "$5", "€5"),
    "2024 %": (Kind.TEXT, "1E5", "2"),
    "Day": (Kind.DATE, "2024-01-05", "2024-02-29"),
    "day": (Kind.TEXT, "2024-01-05", "2024-02-30"),
    "At": (Kind.DATETIME, "2024-01-05 10:30:00.123456", "2024-01-05 00:00:00"),
    "Zoned": (Kind.TEXT, "2024-01-05T10:30:00+08:00", "2024-01-05T10:30:00Z"),
    "Host": (Kind.TEXT, "192.168.100.200", "172.168.100.201"),
    "Version": (Kind.TEXT, "1.2.10", "1.3.11"),
    "ID": (Kind.BOOLEAN, "TRUE", "FALSE"),
    'a"`b; --' + "长" * 30: (Kind.TEXT, "😀" * 300, "x"),
}


def tables(db):
    with connect(Address.parse(db.url)) as database:
        return [name.name for name in database.tables() if not name.schema]


def stored(db, names):
    with connect(Address.parse(db.url)) as database:
        records = records_of(database, database.table("item"))
        database.begin()
        return [
            [value_text(decode(records.columns[n], w)) for n, w in zip(names, r, strict=True)]
            for r in records.scan(names)
        ]


def test_a_new_table_loses_nothing(db, load):
    kinds, *rows = map(list, zip(*COLUMNS.values(), strict=True))
    request = replace(load.request([list(COLUMNS), *rows]), create=True)
    new = runs.propose_table(request)
    names = tuple(column.name for column in new.columns)
    assert [column.kind for column in new.columns] == kinds
    assert names[:4] == ("zip_code", "order", "card", "金额_元")
    assert (names[6], names[8], new.id_column) == ("c_2024", "day_2", "row_id")
    prepared = runs.prepare(request)
    assert tables(db) == []
    run = runs.start(prepared)
    assert stored(db, names) == rows
    with pytest.raises(Refused, match="there already"):
        runs.prepare(request)
    assert load.undo(run).removed == 2


def test_a_workbook_keeps_its_own_types(db, tmp_path):
    book = Workbook()
    book.active.append(["text", "third", "at", "span", "padded"])
    book.active.append(["12", 1 / 3, dt.date(2024, 3, 5), dt.timedelta(hours=26), 7])
    book.active.append(["13", 1234.5, dt.datetime(2024, 3, 5, 1, 2, 3), dt.timedelta(hours=1), 8])
    book.active["E2"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    runs.start(runs.prepare(runs.Request(tmp_path / "a.xlsx", Address.parse(db.url), "item", create=True)))
    first = stored(db, ("text", "third", "at", "span", "padded"))[0]
    assert first == ["12", "0.333333333333333", "2024-03-05 00:00:00", "26:00:00", "007"]


def test_a_run_that_keeps_nothing_leaves_no_table(db, load):
    with refused_with("--date-order"):
        runs.prepare(replace(load.request(["day", "3/4/2024"]), create=True))
    request = replace(load.request(["code,v", "a,1", "a,2"], key=("Code",), all_or_nothing=True), create=True)
    assert runs.start(runs.prepare(request)).counts.failed == 1
    assert tables(db) == []
    new = runs.propose_table(request)
    new = replace(new, columns=(new.columns[0], replace(new.columns[1], name="Worth", kind=Kind.TEXT)))
    run = runs.start(runs.prepare(replace(request, create=new, settings=Settings(dry_run=True))))
    assert tables(db) == []
    load.reimport(run, {3: ["b", "two"]})
    assert stored(db, ("code", "Worth")) == [["a", "1"], ["b", "two"]]


def test_a_sqlite_file_is_made_only_for_good(load_sqlite, tmp_path):
    path = tmp_path / "new.db"
    for dry_run in (True, False):
        request = load_sqlite.request(["code", "a"], url=f"sqlite:///{path}", dry_run=dry_run)
        assert runs.start(runs.prepare(replace(request, create=True))).counts.inserted == 1
        assert path.exists() is not dry_run
