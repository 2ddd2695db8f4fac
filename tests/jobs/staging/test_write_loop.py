"""What a staging job has from sharing the write loop with files."""

from gui_importer.jobs import integrate
from gui_importer.runs import Counts, Journal, State
from gui_importer.stepping import Blame
from gui_importer.targets import Fault
from tests.jobs.staging.tables import flags, job, prices, put, put_many, retries
from tests.runs.importing import Waits, failures

DEFERRED = (
    "CREATE TABLE known (price DECIMAL(8, 2) PRIMARY KEY)",
    "CREATE TABLE sold (price DECIMAL(8, 2) REFERENCES known DEFERRABLE INITIALLY DEFERRED)",
)


def test_a_row_that_only_the_commit_refuses_fails_alone(sqlite_shop):
    bad = (8, 9, 290)
    sqlite_shop.execute(
        *DEFERRED,
        "CREATE TRIGGER t AFTER INSERT ON book_t BEGIN INSERT INTO sold VALUES (NEW.price); END",
        "INSERT INTO known VALUES " + ", ".join(f"({n})" for n in range(1, 301) if n not in bad),
    )
    expected = put_many(sqlite_shop, 300, keys=300)
    run = integrate(job(sqlite_shop))
    assert (run.state, run.counts, tuple(failures(run))) == (State.FINISHED, Counts(inserted=297, failed=3), bad)
    assert prices(sqlite_shop) == {number: price for number, price in expected.items() if price not in bad}
    assert flags(sqlite_shop) == [2 if n in bad else 1 for n in range(1, 301)]
    assert [row_id for row_id, _, _ in retries(sqlite_shop)] == list(bad)
    with Journal() as journal:
        assert [made.number for made in journal.tries(run.id)] == list(range(1, run.tries + 1))


def test_so_does_an_unchanged_row_whose_write_step_it_refuses(sqlite_shop):
    sqlite_shop.execute(*DEFERRED, "INSERT INTO known VALUES (1)")
    sqlite_shop.execute("INSERT INTO book_t (number, author, price) VALUES ('b', 'bo', 2)")
    put(sqlite_shop, (1, "a", "ann", 1), (2, "b", "bo", 2), (3, "c", "cy", 1))

    def sell(database, rows):
        for row in rows:
            database.execute("INSERT INTO sold VALUES (?)", [int(row.values["price"])])

    assert integrate(job(sqlite_shop, steps=(sell,))).counts == Counts(inserted=2, failed=1)
    assert flags(sqlite_shop) == [1, 2, 1]
    assert sqlite_shop.rows("SELECT price FROM sold") == [(1,), (1,)]


def test_a_flag_that_the_staging_table_refuses_fails_no_row(sqlite_shop):
    refuse = "WHEN NEW.handle_flag = 1 BEGIN SELECT RAISE(ABORT, 'closed'); END"
    sqlite_shop.execute(f"CREATE TRIGGER t BEFORE UPDATE ON book_ti_t {refuse}")
    put(sqlite_shop, (1, "a", "ann", 1), (2, "b", "bo", 2))
    run = integrate(job(sqlite_shop))
    assert (run.state, flags(sqlite_shop), prices(sqlite_shop)) == (State.INTERRUPTED, [0, 0], {})
    assert "closed" in run.stop_reason


def test_a_single_row_that_times_out_is_tried_again(sqlite_shop):
    put(sqlite_shop, (1, "a", "ann", 1))
    faults, waits = [Fault(Blame.TOO_LARGE, "statement timeout")], Waits()

    def time_out_once(database, rows):
        if faults:
            raise faults.pop()

    assert integrate(job(sqlite_shop, steps=(time_out_once,)), waits).counts == Counts(inserted=1)
    assert (prices(sqlite_shop), flags(sqlite_shop)) == ({"a": 1}, [1])
    assert "statement timeout" in waits.messages[0]
