"""The retry table, receipts and roll-up tables of 0.1.0.

Of the staged rows, 2 is parked, and 3 and 4 wait for a retry. A file job has taken first.csv into `ev`, and was killed
after one of the two rows of second.csv, which left a mark on the roll-up.
"""

from dataclasses import replace

import pytest

from gui_importer import jobs, rollup, runs
from gui_importer.jobs.job_file import read_jobs
from gui_importer.jobs.server import Server
from tests.jobs.folder.inbox import job_file
from tests.rollup import counting
from tests.stored.thawing import thaw


@pytest.fixture
def shop(db, tmp_path):
    thaw(f"{db.family}/jobs", db, tmp_path)
    return db


def test_waiting_and_parked_rows_are_taken_up(shop):
    with runs.Journal() as journal:
        assert [(run.staged, run.counts.failed) for run in journal.runs()] == [(False, 0)] * 2 + [(True, 2), (True, 1)]
    job = jobs.Integration(counting.address(shop), "staging", "book", ("number",), "done", ladder=(60,))
    [row] = jobs.parked(job).rows
    [failure] = row.failures
    assert (row.number, failure.column, failure.reason) == (2, "price", "price -2 breaks the table's rule price >= 0")
    shop.execute(
        "UPDATE gui_importer_retries SET next_try = 1 WHERE next_try IS NOT NULL",  # due, whatever today's date
        "UPDATE staging SET price = 3 WHERE id = 3",
    )
    jobs.send_again(job, [row], {2: ["2" if str(cell) == "-2" else cell for cell in row.cells]})
    jobs.integrate(job)
    assert shop.rows("SELECT * FROM book ORDER BY number") == [("a", 1), ("b", 2), ("c", 3)]
    assert shop.rows("SELECT row_id, attempts, next_try FROM gui_importer_retries") == [(4, 2, None)]


def test_a_roll_up_answers_from_its_bitmaps_and_is_built_again_and_dropped(shop):
    answer = counting.show(shop, name="visits")
    assert (answer.rollup.marked, answer.rollup.no_id, answer.rollup.no_time) == (1, 1, 1)
    assert counting.counts(shop, name="visits") == {"2024-03-09": 1, "2024-03-10": 3, "2024-03-11": 1}
    assert counting.counts(shop, "month", name="visits", group="北") == {"2024-03": 1}
    assert not rollup.build(counting.address(shop), "visits").stale
    assert counting.counts(shop, "month", name="visits", group="北") == {"2024-03": 2}
    rollup.drop(counting.address(shop), "visits")
    assert counting.own_tables(shop) == ["gui_importer_rollup_buckets", "gui_importer_rollups"]
    assert shop.rows("SELECT * FROM gui_importer_rollup_buckets") == []


def test_a_file_job_goes_on_by_its_receipts_and_refreshes_the_roll_up(shop, tmp_path):
    file = read_jobs(job_file(tmp_path, shop, events="files = 'inbox/*.csv'\ntable = 'ev'\nevery = 60"))
    [job] = file.jobs
    results = Server(file, print, lambda: False).run(replace(job, source=replace(job.source, settle=0)))
    assert [(each.run, each.state, each.inserted, each.failed) for each in results] == [("4", "finished", 2, 0)]
    assert shop.rows("SELECT id FROM ev WHERE id > 6 ORDER BY id") == [(7,), (8,), (9,)]
    assert not counting.show(shop, name="visits").rollup.stale
    assert counting.counts(shop, name="visits") == {"2024-03-09": 1, "2024-03-10": 3, "2024-03-11": 2, "2024-03-12": 1}
    assert counting.counts(shop, "month", name="visits") == {"2024-03": 4}  # the old codes and the new go together
