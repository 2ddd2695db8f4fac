"""After another program's write, a roll-up is right or says that it is out of date."""

import csv
import time
from contextlib import closing

import openpyxl
import pytest

from gui_importer import rollup
from gui_importer.jobs import integrate
from tests.cli.running import run, text_file
from tests.rollup.counting import EVENTS, address, assert_fresh, build, counts, insert, own_tables, show
from tests.rollup.test_fresh import FIRST, HEADER, many, stage

COLUMNS = "id, at, who, unit"
ROWS = [(1, "2024-03-10 10:00:00", "ann", "US"), (2, "2024-03-10 11:00:00", "bo", "DE")]
ADD = "INSERT INTO ev (id, at, who) VALUES (50, '2024-05-01 10:00:00', 'zed')"


def other(db, *statements):
    """Writes, and has the statistics show it without their delay."""
    db.execute(*statements, *["SELECT pg_stat_force_next_flush()"] * (db.family == "postgresql"))


def unrelated(load, number):
    load([HEADER, f"{number},2025-01-01 00:00,p{number},east,1"], table="ev")


def assert_stale(db):
    assert show(db).rollup.warnings()[0].startswith("Out of date")


def built(db):
    db.execute(EVENTS)
    insert(db, ROWS, COLUMNS)
    build(db, group="unit")
    assert_fresh(db)


def test_each_kind_of_write_is_told_and_then_counted_by_an_unrelated_import(db, load):
    built(db)
    writes = [
        [ADD],
        ["UPDATE ev SET who = 'ann', at = '2024-03-10 10:00:00' WHERE id = 2"],
        ["UPDATE ev SET who = 'cy' WHERE id = 2"],  # as many rows as before, at the same times
        ["DELETE FROM ev WHERE id = 50"],
        ["DELETE FROM ev" if db.family == "sqlite" else "TRUNCATE ev"],
        ["DROP TABLE ev", EVENTS, ADD],
    ]
    for number, statements in enumerate(writes, 100):
        other(db, *statements)
        assert_stale(db)
        unrelated(load, number)
        assert_fresh(db)
    other(db, "ALTER TABLE ev RENAME TO gone")
    assert_stale(db)
    other(db, "DROP TABLE gone")
    assert_stale(db)
    rollup.drop(address(db), "r")


def test_a_write_through_a_view_and_one_to_another_table(db):
    db.execute("CREATE TABLE beside (n INTEGER)")
    built(db)
    other(db, "CREATE VIEW seen AS SELECT * FROM ev", "INSERT INTO beside VALUES (1)")
    assert_fresh(db)
    if db.family == "sqlite":
        db.execute("CREATE TRIGGER passing INSTEAD OF DELETE ON seen BEGIN DELETE FROM ev WHERE id = OLD.id; END")
    other(db, "DELETE FROM seen WHERE id = 1")
    assert_stale(db)
    rollup.drop(address(db), "r")
    db.execute(ADD)  # no trigger is left that needs the roll-up's tables


@pytest.mark.parametrize("family", ["mysql", "postgresql"])
def test_partitions(family, request):
    db = request.getfixturevalue(f"{family}_db")
    if family == "mysql":
        parts = "PARTITION low VALUES LESS THAN (2), PARTITION high VALUES LESS THAN MAXVALUE"
        db.execute(f"{EVENTS} PARTITION BY RANGE (id) ({parts})")
        writes = [ADD, "ALTER TABLE ev TRUNCATE PARTITION low", "ALTER TABLE ev DROP PARTITION high"]
    else:
        low = "CREATE TABLE low PARTITION OF ev FOR VALUES FROM (0) TO (2)"
        db.execute(f"{EVENTS} PARTITION BY RANGE (id)", low, "CREATE TABLE high PARTITION OF ev DEFAULT")
        writes = [ADD.replace(" ev ", " high "), "TRUNCATE low", "ALTER TABLE ev DETACH PARTITION high"]
    insert(db, ROWS, COLUMNS)
    for write in writes:
        build(db)
        assert_fresh(db)
        other(db, write)
        assert_stale(db)


def test_a_dry_run_and_failed_tries_hide_nothing_and_outdate_nothing(db, load):
    built(db)
    lines = [HEADER, *many(30, bad={20})[4:]]
    load(lines, table="ev", dry_run=True)
    assert_fresh(db)
    other(db, ADD)
    load(lines, table="ev", dry_run=True)
    assert_stale(db)
    done = load(lines, table="ev")
    assert_fresh(db)
    other(db, "DELETE FROM ev WHERE id = 50")
    load.undo(done)
    assert_fresh(db)


def test_a_write_beside_a_staging_job(db):
    job = stage(db, 20)
    build(db)
    other(db, ADD)
    integrate(job)
    assert_fresh(db)


@pytest.mark.parametrize("family", ["mysql", "postgresql"])
def test_a_write_that_is_open_throughout_an_import(family, request):
    db, load = request.getfixturevalue(f"{family}_db"), request.getfixturevalue(f"load_{family}")
    db.execute(EVENTS)
    build(db)
    with closing(db.connect()) as connection:
        cursor = connection.cursor()
        time.sleep(1.02 - time.time() % 1)  # both transactions begin in one second, which is all that MariaDB notes
        cursor.execute("BEGIN")
        cursor.execute(ADD)
        load(FIRST, table="ev")
        if family == "postgresql":
            cursor.execute("SELECT pg_stat_force_next_flush()")
        cursor.execute("COMMIT")
    assert_stale(db)
    unrelated(load, 100)
    assert_fresh(db)


@pytest.mark.parametrize("engine", ["MyISAM", "Aria", "MEMORY"])
def test_other_engines(mysql_db, engine):
    mysql_db.execute(f"{EVENTS} ENGINE = {engine}", ADD)
    build(mysql_db)
    assert_fresh(mysql_db)
    mysql_db.execute("UPDATE ev SET at = '2024-06-01'")
    assert_stale(mysql_db)


@pytest.mark.parametrize("family", ["mysql", "postgresql"])
def test_statistics_that_are_lost_hide_no_write(family, own_servers):
    db = own_servers(family).create_database()
    built(db)
    losses = [lambda: db.server.restart(crash=True)] * 2
    losses += [lambda: db.execute("SELECT pg_stat_reset()")] * (family == "postgresql")
    for number, lose in enumerate(losses):  # from the second on, they are the same before and after
        other(db, f"UPDATE ev SET who = 'p{number}'")
        lose()
        assert_stale(db)
        build(db, group="unit")
        assert_fresh(db)


@pytest.mark.parametrize("family", ["mysql", "postgresql"])
def test_a_user_who_may_not_read_the_events_is_told_too(family, request, limited_user):
    db = request.getfixturevalue(f"{family}_db")
    built(db)
    grants = [f"SELECT ON {name}" for name in own_tables(db)] + ["REFERENCES ON ev"] * (family == "mysql")
    asking = ["rollup", "show", "r", "--db", limited_user(db, *grants), "--tz", "UTC"]
    assert run(*asking).status == 0
    other(db, "TRUNCATE ev")
    assert run(*asking).status == 1


def test_every_output_says_it(db, tmp_path):
    built(db)
    asking = ["rollup", "show", "r", "--db", db.url, "--tz", "UTC"]
    assert run(*asking, "--json").json == [{"period": "2024-03-10", "distinct": 2}]
    assert run("rollup", "list", "--db", db.url).status == 0
    other(db, ADD)
    table, book, empty = tmp_path / "c.csv", tmp_path / "c.xlsx", tmp_path / "none.csv"
    ways = [["--json"], [], ["--output", table], ["--output", book], ["--output", empty, "--from", "2030-01"]]
    results = [run(*asking, *way) for way in ways] + [run("rollup", "list", "--db", db.url, "--json")]
    assert {(result.status, "Out of date" in result.err) for result in results} == {(1, True)}
    assert "Out of date" in results[0].json[0]["warning"]
    assert results[-1].json[0]["stale"]
    for file in (table, empty):
        assert "Out of date" in next(csv.DictReader(file.read_text("utf-8-sig").splitlines()))["warning"]
    assert "Out of date" in openpyxl.load_workbook(book).active["B1"].value
    more = text_file(tmp_path / "more.csv", "id,at,who", "60,2024-05-01 11:00,yu")
    assert run("import", more, "--db", db.url, "--table", "ev").status == 0
    assert (run(*asking).status, counts(db)["2024-05-01"]) == (0, 2)


def test_several_groups_give_their_union(db):
    db.execute(EVENTS)
    more = [(3, ROWS[0][1], "ann", "DE"), (4, ROWS[0][1], "cy", "US"), (5, ROWS[0][1], "di", "FR")]
    insert(db, ROWS + more, COLUMNS)
    build(db, group="unit")
    asking = ["rollup", "show", "r", "--db", db.url, "--tz", "UTC", "--json", "--group", "US", "--group", "DE"]
    assert run(*asking).json == [{"period": "2024-03-10", "distinct": 3}]
    assert [(each["group"], each["distinct"]) for each in run(*asking, "--each-group").json] == [("DE", 2), ("US", 2)]
    assert run(*asking, "--group", "Mars").status == 2
