"""A folder job that is killed at any step ends, at its next tick, as one that never was."""

from itertools import count

from gui_importer.jobs.folder.intake import Intake
from gui_importer.jobs.folder.memory import Memory
from tests.faults import saboteur
from tests.jobs.folder.inbox import Inbox

STEPS = [(Intake, "on_commit"), (Memory, "_write"), (Intake, "write_report"), (Intake, "close_receipt")]


def test_a_folder_job_is_killed_at_every_step(db, tmp_path):
    """The steps are those of taking back a file that has grown, and of importing it anew. No key stops a double."""
    serial = "INTEGER" if db.family == "sqlite" else "SERIAL"
    sales = Inbox(tmp_path, db, "report = 'csv'", f"id {serial} PRIMARY KEY, code VARCHAR(9), qty INTEGER")
    # A kill takes half a second, and the steps are alike on each database, so the servers share a sample of them.
    for step in count(*{"sqlite": (0, 1), "mysql": (1, 5), "postgresql": (3, 5)}[db.family]):
        text = f"code,qty\ns{step},1\ns{step},1\ns{step},12"
        sales.put(f"{step}.csv", text)
        sales.tick()
        sales.put(f"{step}.csv", text + "34\n")
        was_killed = saboteur.killed(sales.tick, step, more_steps=STEPS)
        assert sales.tick() in ([], [("finished", 3)]), step
        assert db.rows(f"SELECT qty FROM sale WHERE code = 's{step}' ORDER BY qty") == [(1,), (1,), (1234,)], step
        if not was_killed:
            break
    assert (step > 20, sales.tick(), db.rows("SELECT code FROM sale GROUP BY code HAVING count(*) <> 3")) == (
        True,
        [],
        [],
    )
