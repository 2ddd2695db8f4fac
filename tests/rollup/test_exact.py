"""A roll-up answers as COUNT(DISTINCT) over the table does."""

import datetime as dt
from random import Random
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyroaring import BitMap

from gui_importer import rollup
from gui_importer.errors import Refused
from gui_importer.rollup.query import answer
from gui_importer.targets import Address, connect
from gui_importer.targets.rollup_sql import rollup_sql
from tests.rollup.counting import EVENTS, build, counts, insert, show

ZONES = ["UTC", "Asia/Kolkata", "Asia/Kathmandu", "America/New_York", "Europe/London", "Australia/Lord_Howe"]
ZONES += ["America/Sao_Paulo", "Pacific/Apia", "Pacific/Chatham"]
# Clock changes in those zones, the day that Samoa skipped, and the start of 1970.
EVENTFUL = ["2024-03-10", "2024-11-03", "2024-03-31", "2024-04-07", "2018-02-18", "2011-12-30", "1970-01-01"]
NUMBERS = [0, 1, 7, -1, -7, 2**24 - 1, 2**24, 2**32 + 1, 2**53, 2**53 + 1, 2**63 - 1, -(2**63), None]
WORDS = ["a", "A", "a ", "á", "", "7", "007", "客户", "😀", "😁", "x" * 300 + "1", "x" * 300 + "2", None]
PERIODS = {
    "hour": lambda local: local.replace(minute=0).isoformat(timespec="minutes")[:16] + local.isoformat()[-6:],
    "day": lambda local: str(local.date()),
    "week": lambda local: str(local.date() - dt.timedelta(local.weekday())),
    "month": lambda local: str(local.date())[:7],
}


@pytest.mark.parametrize(("kind", "ids"), [("BIGINT", NUMBERS), ("TEXT", WORDS)], ids=["numbers", "words"])
def test_any_events_zone_and_period(db, kind, ids, monkeypatch):
    monkeypatch.setattr("gui_importer.rollup.tally.HELD_EVENTS", 50)
    monkeypatch.setattr("gui_importer.rollup.event_scan._PAGE_ROWS", 30)
    labels = ", ".join(f"by_{by} VARCHAR(30)" for by in PERIODS)
    db.execute(f"CREATE TABLE ev (at {{datetime}}, who {kind}, unit VARCHAR(9), {labels})")

    @settings(max_examples=6)
    @given(st.integers(0, 999), st.sampled_from(ZONES), st.sampled_from(ZONES), st.sampled_from(EVENTFUL))
    def check(seed, source, zone, day):
        random, middle = Random(seed), dt.datetime.fromisoformat(day)
        rows = []
        for _ in range(200):
            hours = random.choice([6, 30, 900])
            at = middle + dt.timedelta(
                minutes=15 * random.randint(-4 * hours, 4 * hours), seconds=random.choice([0, -1, 400])
            )
            local = at.replace(tzinfo=ZoneInfo(source)).astimezone(dt.UTC).astimezone(ZoneInfo(zone))
            unit = random.choice(["east", "west", None])
            rows.append((at, random.choice(ids), unit, *(label(local) for label in PERIODS.values())))
        db.execute("DELETE FROM ev")
        insert(db, rows, "at, who, unit, by_hour, by_day, by_week, by_month")
        build(db, source_tz=source, group="unit")
        counted = "count(DISTINCT who) FROM ev WHERE who IS NOT NULL"
        for by in PERIODS:
            found = answer(sql, "r", rollup.Query(rollup.By(by), zone)).counts
            assert {each.period: each.distinct for each in found} == dict(
                db.rows(f"SELECT by_{by}, {counted} GROUP BY 1")
            )
        last = str(middle.date() + dt.timedelta(1))
        grouped = answer(sql, "r", rollup.Query(rollup.By.WEEK, zone, day, last, each_group=True))
        counted += f" AND by_day BETWEEN '{day}' AND '{last}'"
        found = {(each.period, each.group, each.distinct) for each in grouped.counts}
        assert found == set(db.rows(f"SELECT by_week, unit, {counted} GROUP BY 1, 2"))
        assert grouped.group_totals == dict(db.rows(f"SELECT unit, {counted} GROUP BY 1"))
        assert [(grouped.total,)] == db.rows(f"SELECT {counted}")

    with connect(Address.parse(db.url)) as database:
        sql = rollup_sql(database)
        check()


def test_zones_agree_with_the_server_s_own(postgresql_db):
    db = postgresql_db
    db.execute(
        """CREATE TABLE ev AS SELECT timestamptz '2024-03-01 00:00+00' + n * interval '37 min 59.999999 s' AS at,
        n * 7919 % 61 AS who FROM generate_series(1, 10000) n"""
    )
    build(db, source_tz=None)
    for zone in ZONES:
        day = f"date(at AT TIME ZONE '{zone}')::text"
        assert counts(db, "day", zone) == dict(db.rows(f"SELECT {day}, count(DISTINCT who) FROM ev GROUP BY 1"))


def test_ids_and_groups_are_equal_by_the_column_s_collation(db):
    if db.family == "postgresql":
        db.execute("CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false)")
    loose = {"sqlite": "COLLATE NOCASE", "mysql": "CHARACTER SET gbk", "postgresql": "COLLATE loose"}[db.family]
    db.execute(f"CREATE TABLE ev (at {{datetime}}, who VARCHAR(9) {loose}, unit VARCHAR(9) {loose})")
    rows = [("2024-03-10 10:00:00", "ann", "east"), ("2024-03-10 12:00:00", "ANN", "EAST")]
    insert(db, [*rows, ("2024-03-10 12:00:00", "客户", "east"), ("2024-03-10 13:00:00", "bo", "west")], "at, who, unit")
    build(db, group="unit")
    assert counts(db) == {"2024-03-10": 3}
    assert counts(db, group="East") == {"2024-03-10": 2}
    assert len(show(db, each_group=True).counts) == 2


def test_a_word_names_no_group_of_numbers(db):
    db.execute(EVENTS)
    insert(db, [(1, "2024-03-10 10:00:00", "ann", 12), (2, "2024-03-11 10:00:00", "bo", 0)], "id, at, who, v")
    build(db, group="v")
    assert counts(db, group="12") == {"2024-03-10": 1}
    for word in ("12b", "b"):
        with pytest.raises(Refused, match="has no v"):
            counts(db, group=word)


def test_the_repeated_hour_is_two_periods(sqlite_db):
    sqlite_db.execute("CREATE TABLE ev (at DATETIME, who INTEGER)")
    insert(sqlite_db, [("2024-11-03 05:30:00", 1), ("2024-11-03 06:30:00", 1), ("2024-11-03 06:45:00", 2)])
    build(sqlite_db)
    both = [("2024-11-03T01:00-04:00", 1), ("2024-11-03T01:00-05:00", 2)]
    assert list(counts(sqlite_db, "hour", "America/New_York").items()) == both
    assert counts(sqlite_db, "hour", "America/New_York", first="2024-11-03T01:00-05:00") == dict(both[1:])
    assert counts(sqlite_db, "day", last="2024-11-03 06:45") == {"2024-11-03": 1}


def test_a_zoneless_time_in_a_clock_change_is_said(sqlite_db):
    sqlite_db.execute("CREATE TABLE ev (at DATETIME, who INTEGER)")
    insert(sqlite_db, [("2024-11-03 01:30:00", 1), ("2024-03-10 02:30:00", 2), ("2024-03-10 03:00:00", 3)])
    build(sqlite_db, source_tz="america/new_york")
    assert counts(sqlite_db, "hour") == {"2024-03-10T07:00+00:00": 2, "2024-11-03T05:00+00:00": 1}
    assert "2 rows have times that America/New_York had twice or never" in show(sqlite_db).notes()[-1]


def test_an_odd_offset_is_refused_only_where_it_cuts_a_bucket(sqlite_db):
    sqlite_db.execute("CREATE TABLE ev (at DATETIME, who INTEGER)")
    insert(sqlite_db, [("1960-05-01 12:00:00", 1), ("1960-05-03 00:40:00", 2)])
    build(sqlite_db)
    with pytest.raises(Refused, match="cannot be exact around 1960-05-02"):
        show(sqlite_db, "day", "Africa/Monrovia")  # 44 minutes and 30 seconds behind
    assert counts(sqlite_db, "day", "Africa/Monrovia", last="1960-05-01") == {"1960-05-01": 1}
    assert counts(sqlite_db, "month", "Africa/Monrovia") == {"1960-05": 2}
    build(sqlite_db, source_tz="Africa/Monrovia")
    assert counts(sqlite_db, "day", "Africa/Monrovia") == {"1960-05-01": 1, "1960-05-03": 1}


def test_dates_are_the_same_in_every_zone(db):
    db.execute("CREATE TABLE ev (at DATE, who INTEGER)")
    insert(db, [("1969-12-31", 1), ("2024-03-10", 1), ("2024-03-10", 2), ("9999-12-31", 3), (None, 4)])
    built = build(db, source_tz=None)
    assert (built.events, built.no_time, built.unreadable) == (3, 1, 1)
    assert counts(db, "day", "America/New_York") == {"1969-12-31": 1, "2024-03-10": 2}
    with pytest.raises(Refused, match="whole days"):
        show(db, "hour")


def test_sqlite_s_ways_to_keep_a_time(sqlite_db):
    sqlite_db.execute("CREATE TABLE ev (at DATETIME, who)")
    times = ["2024-03-10 23:59:59.9999", "2024-03-10T23:00", "2024-03-10T15:10:00Z", "2024-03-11 00:10:00+09:00"]
    insert(
        sqlite_db,
        zip([*times, 1710083400, 2460380.125, "soon", 1710083400000], [1, 1.0, "1", 2, 3, 4, 5, 6], strict=True),
    )
    assert build(sqlite_db, source_tz="Asia/Shanghai").unreadable == 2
    assert counts(sqlite_db, "hour") == {"2024-03-10T15:00+00:00": 5}


def test_a_timestamp_is_an_instant_whatever_the_session_s_zone(mysql_db):
    mysql_db.execute(
        "CREATE TABLE ev (at TIMESTAMP(6) NULL, who BIGINT UNSIGNED)",
        "SET time_zone = '+08:00', sql_mode = ''",
        f"INSERT INTO ev VALUES ('2024-03-10 07:59:59.999999', {2**64 - 1}), ('2024-03-10 08:00:00', 1), (0, 2)",
    )
    assert build(mysql_db, source_tz=None).unreadable == 1
    assert counts(mysql_db) == {"2024-03-09": 1, "2024-03-10": 1}


def test_the_stored_format_and_that_the_table_is_not_read(db):
    db.execute("CREATE TABLE ev (at {datetime}, who INTEGER)")
    insert(db, [("1970-01-01 00:20:00", 7), ("1970-01-01 00:29:59", -7), ("1970-01-01 00:15:00", None)])
    build(db)
    db.execute("DROP TABLE ev")
    [(*row, ids)] = db.rows("SELECT bucket, series, events, no_id, ids FROM gui_importer_rollup_buckets")
    assert (row, list(BitMap.deserialize(bytes(ids)))) == ([900, -1, 2, 1], [7, 2**24])
    assert counts(db) == {"1970-01-01": 2}
    db.execute("UPDATE gui_importer_rollups SET format = 3")
    with pytest.raises(Refused, match="later version"):
        rollup.rollups(Address.parse(db.url))
