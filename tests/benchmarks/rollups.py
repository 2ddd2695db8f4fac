"""Times a daily count in a new zone against COUNT(DISTINCT), and measures the build and the stored size.

    python -m tests.benchmarks.rollups [--events 5000000] [--databases sqlite mysql postgresql] [--words]

It starts servers of its own, as the tests do. Both queries are timed on an open connection, and their answers compared.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from gui_importer import rollup
from gui_importer.rollup.query import answer
from gui_importer.targets import Address, connect
from gui_importer.targets.rollup_sql import PREFIX, rollup_sql
from tests.servers import Database, MySQL, PostgreSQL

IDS, SECONDS = 200_000, 90 * 86_400
START = "2024-01-01 00:00:00"
ZONE = "Asia/Kathmandu"
# A fixed offset gives the SQL its quickest form, and needs no zone tables in the server.
DAY = {
    "sqlite": "date(at, '+345 minutes')",
    "mysql": "DATE(at + INTERVAL 345 MINUTE)",
    "postgresql": "(at + interval '345 minutes')::date",
}
HEADERS = ["Database", "SQL", "Roll-up", "Faster", "Build", "Build's memory", "Table", "Stored", "Import of 1,000 rows"]


def fill(db, events, words):
    """Events in the order of their times, with ids from a scramble that each database can compute."""
    scrambled = "(n * 48271 % 2147483647)"
    who = f"{scrambled} * {scrambled} % 2147483629 % {IDS}"
    if words:
        who = f"CONCAT('customer-', {who})" if db.family == "mysql" else f"'customer-' || ({who})"
    second = f"(n * {SECONDS} {'DIV' if db.family == 'mysql' else '/'} {events})"
    at = {
        "sqlite": f"datetime('{START}', {second} || ' seconds')",
        "mysql": f"'{START}' + INTERVAL {second} SECOND",
        "postgresql": f"timestamp '{START}' + {second} * interval '1 second'",
    }[db.family]
    db.execute(
        f"CREATE TABLE events (id BIGINT PRIMARY KEY, at {{datetime}}, who {'VARCHAR(20)' if words else 'BIGINT'})"
        if db.family != "sqlite"
        else f"CREATE TABLE events (id INTEGER PRIMARY KEY, at DATETIME, who {'TEXT' if words else 'BIGINT'})",
        "CREATE TABLE thousand (k BIGINT PRIMARY KEY)",
        f"INSERT INTO thousand VALUES {', '.join(f'({k})' for k in range(1000))}",
    )
    for first in range(0, events, 1_000_000):
        blocks = f"a.k * 1000 < {events - first}"
        numbers = f"SELECT {first} + a.k * 1000 + b.k AS n FROM thousand a CROSS JOIN thousand b WHERE {blocks}"
        db.execute(f"INSERT INTO events SELECT n, {at}, {who} FROM ({numbers}) numbers WHERE n < {events} ORDER BY n")
    if db.family == "postgresql":
        db.execute("VACUUM ANALYZE events")


def size(db, pattern):
    """In bytes, with indexes."""
    if db.family == "mysql":
        for (name,) in db.rows(f"SHOW TABLES LIKE '{pattern}'"):
            db.rows(f"ANALYZE TABLE {name}")
    query = {
        "sqlite": "SELECT sum(pgsize) FROM dbstat JOIN sqlite_master USING (name) WHERE tbl_name",
        "mysql": "SELECT sum(data_length + index_length) FROM information_schema.tables"
        " WHERE table_schema = database() AND table_name",
        "postgresql": "SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relkind = 'r' AND relname",
    }[db.family]
    return int(db.rows(f"{query} LIKE '{pattern}'")[0][0])


def command(*words):
    """Its seconds, and its peak memory in bytes."""
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "gui_importer", *words], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - began, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def best_of_three(work):
    times = []
    for _ in range(3):
        began = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - began)
    return min(times), result


def measure(db, events, words, folder):
    fill(db, events, words)
    definition = ["--table", "events", "--time", "at", "--distinct", "who", "--source-tz", "UTC"]
    build, memory = command("rollup", "build", "visits", "--db", db.url, *definition)
    with connect(Address.parse(db.url)) as database:
        plain = f"SELECT {DAY[db.family]}, count(DISTINCT who) FROM events GROUP BY 1"
        slow, expected = best_of_three(lambda: database.execute(plain))
        query = rollup.Query(rollup.By.DAY, ZONE)
        quick, found = best_of_three(lambda: answer(rollup_sql(database), "visits", query))
    assert {each.period: each.distinct for each in found.counts} == {str(day): int(n) for day, n in expected}
    sizes = [size(db, "events"), size(db, f"{PREFIX}%")]
    file = folder / "more.csv"
    file.write_text("id,at,who\n" + "".join(f"{events + n},2024-03-30 {n % 24:02}:00:00,{n}\n" for n in range(1000)))
    refresh, _ = command("import", str(file), "--db", db.url, "--table", "events")
    figures = [f"{slow:.2f} s", f"{quick * 1000:.0f} ms", f"{slow / quick:.0f}×", f"{build:.1f} s"]
    return [*figures, *(f"{each / 1e6:.0f} MB" for each in (memory, *sizes)), f"{refresh:.1f} s"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--events", type=int, default=5_000_000)
    parser.add_argument("--databases", nargs="+", choices=list(DAY), default=list(DAY))
    parser.add_argument("--words", action="store_true", help="text ids, which go through the dictionary")
    options = parser.parse_args()
    print(f"{options.events:,} events over 90 days, with {IDS:,} {'text' if options.words else 'integer'} ids.\n")
    print(f"| {' | '.join(HEADERS)} |\n|{'---|' * len(HEADERS)}", flush=True)
    for family in options.databases:
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            os.environ["GUI_IMPORTER_HOME"] = str(folder)
            if family == "sqlite":
                db = Database(str(folder / "events.db"))
                name = f"SQLite {db.rows('SELECT sqlite_version()')[0][0]}"
            else:
                server = stack.enter_context(MySQL() if family == "mysql" else PostgreSQL())
                db, name = server.create_database(), server.version
            print(f"| {name} | {' | '.join(measure(db, options.events, options.words, folder))} |", flush=True)


if __name__ == "__main__":
    main()
