import csv
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest

from gui_importer import rollup
from gui_importer.errors import Cancelled
from tests.cli.running import run
from tests.rollup.counting import EVENTS, address, assert_fresh, build, counts, insert, own_tables

COLUMNS = "id, at, who, unit"
ROWS = [(1, "2024-03-10 10:00:00", "ann", "=1+1"), (2, "2024-03-10 19:00:00", "ann", "007"), (3, None, "bo", None)]
DEFINITION = ("--table", "ev", "--time", "at", "--distinct", "who", "--source-tz", "UTC")
DIE_BEFORE_COMMIT = """
import os, sys
from gui_importer import rollup
from gui_importer.rollup import building
from gui_importer.targets import Address
building._check_times = lambda *_: os._exit(9)
rollup.build(Address.parse(sys.argv[1]), "r")
"""


@pytest.fixture
def shop(sqlite_db):
    sqlite_db.execute(EVENTS, "CREATE VIEW seen AS SELECT * FROM ev")
    insert(sqlite_db, ROWS, COLUMNS)
    return lambda *words: run("rollup", *words, "--db", sqlite_db.url)


def test_a_killed_or_stopped_build_leaves_the_earlier_answer(db):
    db.execute(EVENTS)
    insert(db, ROWS, COLUMNS)
    build(db)
    tables = own_tables(db)
    insert(db, [(4, "2024-03-10 10:00:00", "cy", None)], COLUMNS)
    assert subprocess.run([sys.executable, "-c", DIE_BEFORE_COMMIT, db.url]).returncode == 9

    class Stopping(rollup.Follower):
        def should_stop(self):
            return True

    with pytest.raises(Cancelled):
        build(db, group="unit", follower=Stopping())
    assert (counts(db), own_tables(db)) == ({"2024-03-10": 1}, tables)
    rollup.build(address(db), "r")
    assert counts(db) == {"2024-03-10": 2}


def test_builders_at_once(db):
    db.execute(EVENTS)
    for first in (0, 500):
        insert(
            db, [(n, f"2024-03-10 {n % 24:02}:00:00", f"p{n // 3}", None) for n in range(first, first + 500)], COLUMNS
        )
        with ThreadPoolExecutor() as pool:
            assert {built.events for built in pool.map(lambda name: build(db, name), "rrR")} == {first + 500}
        assert_fresh(db)
    rollup.drop(address(db), "r")
    assert_fresh(db, "R")
    rollup.drop(address(db), "R")
    assert own_tables(db) == ["gui_importer_rollup_buckets", "gui_importer_rollups"]


def test_a_roll_up_is_kept_in_its_table_s_schema(postgresql_db, load_postgresql):
    postgresql_db.execute('CREATE SCHEMA "Odd %s"', EVENTS.replace(" ev ", ' "Odd %s"."访问 $1" '))
    build(postgresql_db, table="Odd %s.访问 $1")
    load_postgresql(["id,at,who", "1,2024-03-10 10:00,ann"], table="Odd %s.访问 $1")
    assert (counts(postgresql_db), own_tables(postgresql_db)) == ({"2024-03-10": 1}, [])


def test_the_commands(shop, sqlite_db):
    built = shop("build", "r", *DEFINITION, "--group", "unit")
    assert (built.status, built.err) == (0, "Built r from 2 rows of ev.\nLeft out: 1 row with no at.\n")
    shown = shop("show", "r", "--by", "day", "--tz", "Asia/Kolkata", "--json")
    assert shown.json == [{"period": "2024-03-10", "distinct": 1}, {"period": "2024-03-11", "distinct": 1}]
    assert "whole range: 1." in shown.err
    assert "Last refreshed" in shown.err
    assert shop("show", "r", "--by", "month", "--tz", "UTC").out.split()[4:] == ["2024-03", "1", "Total", "1"]
    assert shop("show", "r", "--tz", "Asia/Kolkata", "--to", "9999-12", "--json").json == shown.json
    assert [(each["name"], each["stale"]) for each in shop("list", "--json").json] == [("r", False)]
    [marks] = [name for name in own_tables(sqlite_db) if "marks" in name]
    sqlite_db.execute(f"INSERT INTO {marks} SELECT 1, rollup_id, 'all' FROM gui_importer_rollups")
    stale = shop("show", "r", "--tz", "UTC")
    assert (stale.status, "Out of date" in stale.err, "out of date" in shop("list").out) == (1, True, True)
    assert [shop("build", "r").status, shop("show", "r", "--tz", "UTC").status, shop("drop", "r").status] == [0, 0, 0]
    assert shop("list", "--json").json == []


def test_files_keep_groups_as_text(shop, tmp_path):
    shop("build", "r", *DEFINITION, "--group", "unit")
    for name in ("out.csv", "out.xlsx"):
        assert shop("show", "r", "--tz", "UTC", "--each-group", "--output", tmp_path / name).status == 0
    lines = list(csv.reader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert lines == [["period", "group", "distinct"], ["2024-03-10", '="007"', "1"], ["2024-03-10", '="=1+1"', "1"]]
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert [(cell.value, cell.data_type) for cell in book["Counts"]["B"]][1:] == [("007", "s"), ("=1+1", "s")]
    assert ("Total", 1, None) in book["Summary"].values


@pytest.mark.parametrize(
    ("words", "named"),
    [
        (["build", "new"], "no roll-up new in this database; it has r."),
        (["build", "new", *DEFINITION[:6]], "--source-tz"),
        (["build", "new", *DEFINITION[:4]], "--distinct"),
        (["build", "new", *DEFINITION, "--group", "office"], "no column office"),
        (["build", "new", *("who" if word == "at" else word for word in DEFINITION)], "No value of who is a time"),
        (["build", "new", *("seen" if word == "ev" else word for word in DEFINITION)], "is a view"),
        (["show", "r", "--tz", "Beijing/Kolkatta"], "like Asia/Kolkata"),
        (["show", "r", "--tz", "UTC", "--from", "3/4/2024"], "2024-03-10"),
        (["show", "r", "--tz", "UTC", "--to", "2024-03-10T10:10"], "quarter hour"),
        (["show", "r", "--tz", "UTC", "--from", "2024-04", "--to", "2024-03"], "empty"),
        (["show", "r", "--tz", "UTC", "--each-group"], "no groups"),
        (["show", "r", "--tz", "UTC", "--output", "counts.pdf"], ".xlsx or .csv"),
    ],
)
def test_a_slip_gets_one_sentence(shop, sqlite_db, words, named):
    shop("build", "r", *DEFINITION)
    before = own_tables(sqlite_db)
    result = shop(*words)
    assert (result.status, len(result.err.splitlines())) == (2, 1)
    assert named in result.err
    assert own_tables(sqlite_db) == before
