"""A connection belongs to one thread, and a commit is one or raises."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from gui_importer.runs import Counts
from gui_importer.targets import Address, Fault, connect
from tests.runs.importing import ALL, ITEM, failures

INSERT = "INSERT INTO item (code, v) VALUES ('{}', 1)"


def test_another_thread_cannot_use_a_connection(db):
    db.execute(ITEM)
    with connect(Address.parse(db.url)) as database, ThreadPoolExecutor(1) as other:
        database.begin()
        database.execute(INSERT.format("ours"))
        for use in (lambda: database.execute(INSERT.format("theirs")), database.commit, database.rollback):
            with pytest.raises(RuntimeError, match="thread"):
                other.submit(use).result()
        database.commit()
    assert db.rows(ALL) == [("ours", 1)]


def lose_a_deadlock(db, database):
    db.execute("CREATE TABLE pair (id INT PRIMARY KEY, v INT)", "INSERT INTO pair VALUES (1, 0), (2, 0)")
    with closing(db.connect()) as other:
        cursor = other.cursor()
        cursor.execute("BEGIN")
        for number in range(3, 30):  # the transaction that has done less is given up
            cursor.execute(f"INSERT INTO pair VALUES ({number}, 0)")
        cursor.execute("UPDATE pair SET v = 1 WHERE id = 2")
        database.execute("UPDATE pair SET v = 1 WHERE id = 1")
        rival = threading.Thread(target=cursor.execute, args=["UPDATE pair SET v = 2 WHERE id = 1"])
        rival.start()
        with pytest.raises(Fault, match="Deadlock"):
            database.execute("UPDATE pair SET v = 2 WHERE id = 2")
        rival.join()


@pytest.mark.parametrize("goes_on", [False, True])
def test_a_transaction_that_the_database_gave_up_does_not_pass_for_committed(db, goes_on):
    db.execute(ITEM)
    with connect(Address.parse(db.url)) as database:
        if db.family == "mysql":  # a table that is made later is closed to a snapshot
            database.execute("START TRANSACTION")
        else:
            database.begin()
        database.execute(INSERT.format("lost"))
        if db.family == "mysql":
            lose_a_deadlock(db, database)
        else:
            with pytest.raises(Fault):
                database.execute(INSERT.format("lost").replace("INSERT", "INSERT OR ROLLBACK", db.family == "sqlite"))
        if goes_on:
            with suppress(Fault):
                database.execute(INSERT.format("alone"))
        with pytest.raises(Fault, match="rolled the transaction back"):
            database.commit()
        assert database.rollback()
        database.execute(INSERT.format("next"))
    assert db.rows(ALL) == [("next", 1)]


@pytest.mark.parametrize(("kind", "good"), [("inet", "10.0.0.1"), ("int[]", "{1}")])
def test_bad_values_that_only_the_server_can_check_lose_no_chunk(load_postgresql, kind, good):
    load, bad = load_postgresql, range(8200, 17_000, 4000)
    load.db.execute(f"CREATE TABLE item (code INT PRIMARY KEY, v {kind})")
    run = load(["code,v", *(f"{n},{'x' if n in bad else good}" for n in range(17_000))])
    assert (run.counts, list(failures(run))) == (Counts(inserted=16_997, failed=3), [n + 2 for n in bad])
    assert load.db.rows("SELECT count(v) FROM item") == [(16_997,)]
