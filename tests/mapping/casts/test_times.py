import datetime as dt
from zoneinfo import ZoneInfo

import pytest

from gui_importer.mapping import DateOrder, Rule
from gui_importer.targets import Column, Kind
from tests.mapping.making import Fails, Fixed, column, outcome

DATE = column(Kind.DATE)
STAMP = column(Kind.DATETIME, scale=0)
ZONED = column(Kind.DATETIME, zoned=True)
TIME = column(Kind.TIME, scale=0)
DAY = dt.date(2024, 3, 5)


@pytest.mark.parametrize(
    "cell",
    [
        *(DAY, dt.datetime(2024, 3, 5), 45356.0, "45356", 20240305.0, "20240305", "2024-03-05", "2024/3/5"),
        *("2024.3.5", "2024. 3. 5.", "5.3.2024", "5. 3. 2024", "05-03-24", "5 Mar 2024", "5-Mar-24", "05MAR2024"),
        *("5th of March, 2024", "March 5, 2024", "Mar. 5th 2024", "Tuesday, March 5, 2024", "2024-Mar-05"),
        *(
            "2024年3月5日",
            "2024年03月05号",
            "24年3月5日",
            "2024年3月5日 星期二",
            "2024년 3월 5일",
            "2024-03-05 00:00:00",
        ),
    ],
)
def test_forms_of_a_date(cell):
    assert outcome(DATE, cell, date_order=DateOrder.DMY) == DAY


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-02-30", "0000-00-00", "2024-13-01", "2024-03", "March 2024", "Mar-24", "3月5日", "5/3", "2024-W10-2"),
        *("5 Marx 2024", "2024-03-05 to 2024-03-06", "today", "2024", 2024.0, 202403.0, 7.0, -1.0, True, dt.time(9)),
    ],
)
def test_what_is_not_a_date(cell):
    assert outcome(DATE, cell) == Fails("not-a-date")


def test_date_order():
    assert outcome(DATE, "03/05/2024", date_order=DateOrder.MDY) == DAY
    assert outcome(DATE, "25/03/2024", date_order=DateOrder.MDY) == Fails("date-order")
    assert outcome(DATE, "25/03/2024") == dt.date(2024, 3, 25)
    assert outcome(DATE, "03/03/2024") == dt.date(2024, 3, 3)
    assert outcome(DATE, "03/05/2024") == Fails("ambiguous-date")


def test_two_digit_years_turn_at_30():
    assert [outcome(DATE, f"15/04/{year}").year for year in ("00", "29", "30", "99")] == [2000, 2029, 1930, 1999]


def test_a_serial_number_follows_the_date_system():
    assert outcome(DATE, 45356.0 - 1462, date_1904=True) == DAY


def test_a_time_of_day_is_dropped_only_by_rule():
    for cell in (dt.datetime(2024, 3, 5, 18), "2024-03-05 18:00", 45356.75, "2024-03-05 00:00:00.0000001"):
        assert outcome(DATE, cell) == Fails("time-of-day")
        for rule in (Rule.ROUND, Rule.TRUNCATE):
            assert outcome(DATE, cell, rules=(rule,)) == Fixed(DAY, "time-dropped")


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-05T14:30:00", "2024-03-05 14:30", "2024/3/5 2:30 PM", "March 5, 2024 at 2:30pm", "20240305143000"),
        *("20240305T143000", "2024年3月5日 下午2:30", "2024年3月5日14时30分", "2024-03-05 14:30:00.0000000"),
        *("5 Mar 2024, 2:30:00\u202fp.m.", 45356.604166666664),
    ],
)
def test_forms_of_a_timestamp(cell):
    assert outcome(STAMP, cell) == dt.datetime(2024, 3, 5, 14, 30)


def test_decimals_of_a_second():
    last = "2024-03-05 23:59:59.6"
    assert outcome(STAMP, last) == Fails("too-many-decimals")
    assert outcome(STAMP, last, rules=(Rule.ROUND,)) == Fixed(dt.datetime(2024, 3, 6), "rounded")
    assert outcome(STAMP, last, rules=(Rule.TRUNCATE,)) == Fixed(dt.datetime(2024, 3, 5, 23, 59, 59), "truncated")
    assert outcome(column(Kind.DATETIME, scale=3), last) == dt.datetime(2024, 3, 5, 23, 59, 59, 600000)
    assert outcome(column(Kind.DATETIME), "2024-03-05 10:00:00.1234567") == Fails("too-many-decimals")
    assert outcome(STAMP, "9999-12-31 23:59:59.9", rules=(Rule.ROUND,)) == Fails("out-of-range")


@pytest.mark.parametrize("offset", ["-07:00", "-0700", "-07", " -07:00", " GMT-7"])
def test_offsets(offset):
    cell = "2023-09-26T04:21:10" + offset
    assert outcome(STAMP, cell) == Fails("time-zone")
    assert outcome(STAMP, cell, tz="Asia/Shanghai") == dt.datetime(2023, 9, 26, 19, 21, 10)
    assert outcome(ZONED, cell, tz="Asia/Shanghai") == dt.datetime(2023, 9, 26, 11, 21, 10, tzinfo=dt.UTC)


def test_plain_times_in_a_column_with_a_zone():
    noon = dt.datetime(2024, 3, 5, 12)
    assert outcome(ZONED, noon, tz="asia/shanghai") == noon.replace(tzinfo=ZoneInfo("Asia/Shanghai"))
    assert outcome(ZONED, noon, tz="UTC+8") == noon.replace(tzinfo=ZoneInfo("Asia/Shanghai"))
    assert outcome(ZONED, noon, server_zone="America/New_York") == noon


@pytest.mark.parametrize("wall", [dt.datetime(2024, 3, 10, 2, 30), dt.datetime(2024, 11, 3, 1, 30)])
def test_a_time_that_the_zone_skips_or_repeats(wall):
    assert outcome(ZONED, wall, tz="America/New_York") == Fails("time-zone")
    assert outcome(ZONED, wall, server_zone="America/New_York") == Fails("time-zone")
    assert outcome(ZONED, wall, server_zone="Eastern Standard Time") == wall
    assert outcome(STAMP, wall, tz="America/New_York") == wall


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("9:30", dt.time(9, 30)),
        ("12:05 AM", dt.time(0, 5)),
        ("12:05 PM", dt.time(12, 5)),
        ("3 pm", dt.time(15)),
        ("9：30", dt.time(9, 30)),
        ("晚上8点", dt.time(20)),
        (0.5, dt.time(12)),
        (dt.timedelta(hours=2), dt.time(2)),
        (dt.timedelta(hours=30), Fails("out-of-range")),
        ("25:00", Fails("out-of-range")),
        *[(cell, Fails("not-a-time")) for cell in ("9:60", "14:00 AM", "9", 9.3, dt.datetime(2024, 3, 5, 9))],
    ],
)
def test_time(cell, expected):
    assert outcome(TIME, cell) == expected


def test_mysql_time_holds_durations():
    elapsed = column(Kind.TIME, scale=0, elapsed=True)
    assert outcome(elapsed, "26:30:00") == dt.timedelta(hours=26.5)
    assert outcome(elapsed, "-0:30") == dt.timedelta(minutes=-30)
    assert outcome(elapsed, "839:00:00") == Fails("out-of-range")


def test_a_time_with_no_date_needs_a_steady_zone():
    zoned = column(Kind.TIME, zoned=True)
    assert outcome(TIME, "10:00Z", tz="Asia/Shanghai") == dt.time(18)
    assert outcome(TIME, "10:00Z", tz="Europe/Berlin") == Fails("time-zone")
    assert outcome(zoned, "10:00", tz="Asia/Shanghai").isoformat() == "10:00:00+08:00"
    assert outcome(zoned, "10:00-03:30").isoformat() == "10:00:00-03:30"


def test_interval():
    interval = column(Kind.INTERVAL)
    assert outcome(interval, "26:30") == outcome(interval, dt.timedelta(hours=26.5)) == dt.timedelta(hours=26.5)
    assert outcome(interval, dt.time(1, 30)) == dt.timedelta(minutes=90)
    assert outcome(interval, "1 year") == "1 year"
    assert outcome(interval, 5.0) == outcome(interval, "5") == Fails("not-a-duration")


def test_an_interval_that_ends_at_a_larger_unit():
    minutes = Column("v", Kind.INTERVAL, "interval hour to minute")
    assert outcome(minutes, "26:30") == dt.timedelta(hours=26.5)
    assert outcome(minutes, "26:30:40") == Fails("too-many-decimals")
    assert outcome(minutes, "26:29:40", rules=(Rule.ROUND,)) == Fixed(dt.timedelta(hours=26.5), "rounded")
    assert outcome(Column("v", Kind.INTERVAL, "interval day"), "48:00") == Fails("too-many-decimals")
