"""Visits to the shop's site, for trying roll-ups."""

import datetime as dt
import sqlite3
from collections.abc import Iterator
from random import Random

TABLE = "events"
COUNT = 20_000
CUSTOMERS = 3000
# It spans the spring clock changes of America and Europe.
FIRST_DAY = dt.datetime(2024, 2, 19)
DAYS = 56

# The hour, in UTC, at which each is busiest.
_OFFICES = {"Shanghai": 12, "Kolkata": 14, "Berlin": 19, "New York": 25}
_BY_WEEKDAY = (10, 9, 9, 10, 12, 17, 15)


def make_events(connection: sqlite3.Connection) -> None:
    connection.execute(
        f"""CREATE TABLE {TABLE} (id INTEGER PRIMARY KEY, time_utc DATETIME NOT NULL, customer VARCHAR(8),
            office VARCHAR(20) NOT NULL)"""
    )
    connection.executemany(f"INSERT INTO {TABLE} VALUES (NULL, ?, ?, ?)", sorted(_visits(), key=lambda row: row[0]))


def _visits() -> Iterator[tuple[str, str | None, str]]:
    random = Random(2024)
    offices = list(_OFFICES)
    days = random.choices(range(DAYS), [_BY_WEEKDAY[day % 7] * (DAYS + day) for day in range(DAYS)], k=COUNT)
    for day in days:
        customer = int(CUSTOMERS * random.random() ** 2)  # some come often
        office = offices[customer % len(offices)]
        moment = FIRST_DAY + dt.timedelta(day, int(random.gauss(_OFFICES[office], 3) * 3600))
        signed_in = random.random() > 0.01
        yield str(moment), f"C{customer:05}" if signed_in else None, office
