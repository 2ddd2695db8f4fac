"""Files, tables and timed processes for the import benchmarks."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from random import Random

from gui_importer.samples.books import invent
from gui_importer.samples.files import write_books
from gui_importer.samples.tables import create_statement
from gui_importer.targets import Address
from tests.servers import with_driver

PRODUCT = [sys.executable, "-m", "gui_importer"]
COLUMNS = "isbn, title, publisher, shelf, price, stock, published, in_print"


@dataclass(frozen=True)
class Books:
    """A file of books, and what the table must hold after it."""

    path: Path
    good: int
    stock: int


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: int
    output: str


def make_books(folder, suffix, rows, bad=0.0, restocked=False):
    """The bad rows are well formed: only the table's CHECK refuses them."""
    path = folder / f"books-{rows}-{bad}{'-restocked' * restocked}{suffix}"
    tally = {"good": 0, "stock": 0}

    def books():
        random, faults = Random(1), Random(2)
        for index in range(rows):
            book = invent(index, random)
            if restocked:
                book = book._replace(stock=book.stock + 1, price=round(book.price + 1, 2))
            if faults.random() < bad:
                book = book._replace(stock=-3.0)
            else:
                tally["good"] += 1
                tally["stock"] += int(book.stock)
            yield book

    if path.exists():
        sum(1 for _ in books())
    else:
        write_books(unfinished := path.with_stem("unfinished"), books())
        unfinished.rename(path)
    return Books(path, **tally)


def timed(command):
    with tempfile.TemporaryDirectory() as home, tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            env=os.environ | {"GUI_IMPORTER_HOME": home},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.DEVNULL,
        )
        _, _, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        output.seek(0)
        return Timing(seconds, usage.ru_maxrss // 1024, output.read())


def ours(url, books, *options):
    return [*PRODUCT, "import", books.path, "--db", url, "--table", "books", "--json", *options]


def pandas(db, books, engine):
    url = with_driver(db.url)
    return [sys.executable, Path(__file__).with_name("pandas_load.py"), books.path, url, "books", engine]


def pgloader(db, books):
    server = db.server
    script = books.path.with_suffix(".load")
    if not db.rows("SELECT 1 FROM pg_roles WHERE rolname = 'loader'"):  # it cannot spell the usual user's password
        db.execute("CREATE USER loader SUPERUSER PASSWORD 'loader'")
    script.write_text(
        f"""LOAD CSV FROM '{books.path}' WITH ENCODING utf-8 ({COLUMNS})
        INTO postgresql://loader:loader@{server.host}:{server.port}/{db.name} TARGET TABLE books ({COLUMNS})
        WITH skip header = 1, fields optionally enclosed by '"', fields terminated by ',';"""
    )
    return ["pgloader", "--quiet", "--root-dir", books.path.parent / "pgloader", script]


def load(db, books, command, first=None):
    """Time one command on a fresh table, which holds `first` if given, and check the table afterwards."""
    db.execute("DROP TABLE IF EXISTS books", create_statement(Address.parse(db.url).dialect))
    if first:
        timed(ours(db.url, first))
    timing = timed(command)
    [(count, stock)] = db.rows("SELECT count(*), coalesce(sum(stock), 0) FROM books")
    if (count, stock) != (books.good, books.stock):
        raise AssertionError(f"{command[:5]} left {count} of {books.good} records: {timing.output[:300]}")
    return timing


def alternating(repeats, **contenders):
    """The median time of each contender, run in turns."""
    timings = {name: [] for name in contenders}
    for _ in range(repeats):
        for name, run in contenders.items():
            timings[name].append(run())
    return {
        name: Timing(statistics.median(t.seconds for t in own), max(t.megabytes for t in own), own[-1].output)
        for name, own in timings.items()
    }


def table(title, headers, rows):
    print(f"\n### {title}\n\n| {' | '.join(headers)} |\n|{'---|' * len(headers)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
