import datetime as dt
import time
from zoneinfo import ZoneInfo

import pytest

from gui_importer.errors import Refused
from gui_importer.jobs.schedule import Schedule

BERLIN = "CET-1CEST,M3.5.0,M10.5.0/3"


@pytest.fixture
def machine_zone(monkeypatch):
    def set_zone(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    yield set_zone
    monkeypatch.undo()
    time.tzset()


def times(schedule, start, count):
    """In UTC."""
    found = [dt.datetime.fromisoformat(f"{start}Z")]
    for _ in range(count):
        found.append(schedule.next_after(found[-1]).astimezone(dt.UTC))
    return [f"{each:%m-%d %H:%M}" for each in found[1:]]


@pytest.mark.parametrize(
    ("cron", "following"),
    [
        ("30 2 * * *", ["06-06 02:30", "06-07 02:30"]),
        ("0 9 * * 0", ["06-09 09:00"]),
        ("0 9 * * 7", ["06-09 09:00"]),
        ("0 9 * * 1-2", ["06-10 09:00"]),
        ("0 9 * * FRI-SUN", ["06-07 09:00", "06-08 09:00", "06-09 09:00", "06-14 09:00"]),
        ("0 9 12 * 1", ["06-10 09:00", "06-12 09:00"]),
        ("0 9 last * *", ["06-30 09:00"]),
        ("*/20 * * * *", ["06-05 12:20"]),
        ("*/60 * * * *", ["06-05 13:00", "06-05 14:00"]),
        ("0 0 1 jan-dec/3 *", ["07-01 00:00", "10-01 00:00", "01-01 00:00"]),
    ],
)
def test_cron_lines_mean_what_they_mean_to_cron(cron, following):
    assert times(Schedule(cron, zone=dt.UTC), "2024-06-05 12:01", len(following)) == following


@pytest.mark.parametrize("cron", ["* * * *", "0 0 0 * * *", "0 0 * * 8", "*/0 * * * *"])
def test_what_is_no_cron_line_is_refused(cron):
    with pytest.raises(Refused, match="not a cron line"):
        times(Schedule(cron), "2024-06-05 12:01", 1)


@pytest.mark.parametrize("zone", [ZoneInfo("Europe/Berlin"), None])
def test_a_time_of_day_comes_once_when_the_clocks_change(zone, machine_zone):
    machine_zone("UTC0" if zone else BERLIN)
    nightly, hourly = Schedule("30 2 * * *", zone=zone), Schedule("30 * * * *", zone=zone)
    assert times(nightly, "2024-10-26 12:00", 2) == ["10-27 00:30", "10-28 01:30"]
    assert times(nightly, "2024-10-27 01:10", 1) == ["10-28 01:30"]  # from within the repeated hour
    assert times(nightly, "2024-03-30 12:00", 2) == ["03-31 01:00", "04-01 00:30"]
    assert times(hourly, "2024-10-27 00:00", 3) == ["10-27 00:30", "10-27 01:30", "10-27 02:30"]


def test_the_machine_s_zone_may_be_a_posix_rule(machine_zone):
    machine_zone("CST-8")
    assert times(Schedule("30 2 * * *"), "2024-06-05 12:00", 1) == ["06-05 18:30"]
    assert times(Schedule(every=86_400), "2024-06-05 12:00", 2) == ["06-05 16:00", "06-06 16:00"]
