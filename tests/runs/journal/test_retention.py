"""What the journal lets go of, and what it keeps."""

import datetime as dt

from gui_importer import runs
from tests.runs.importing import ALL, ITEM, StopAfter, numbered


def ids_after_copying(run, copies, days_ago=0, staged=False):
    """Add runs like `run` that changed nothing, as a frequent job does, and give the ids of all."""
    started = (dt.datetime.now().astimezone() - dt.timedelta(days=days_ago)).isoformat(timespec="seconds")
    with runs.Journal() as journal, journal.transaction():
        journal.query("UPDATE runs SET started = ?", started)
        copy = """INSERT INTO runs (started, state, header, plan, notes, seconds)
            SELECT started, state, json_set(header, '$.staged', json(?)), plan, notes, 0 FROM runs WHERE id = ?"""
        journal.write_many(copy, [(str(staged).lower(), run.id)] * copies)
    return ids()


def ids():
    with runs.Journal() as journal:
        return [str(number) for (number,) in journal.query("SELECT id FROM runs ORDER BY id")]


def test_a_run_that_can_be_undone_or_resumed_outlasts_any_number_of_later_ones(load_sqlite):
    load, db = load_sqlite, load_sqlite.db
    db.execute(ITEM, ITEM.replace("item", "other"))
    elsewhere = load(numbered(1, bad=[0]), table="other")
    undoable, idle, stopped = load(numbered(1)), load(None), load(None, StopAfter(0))
    later = ids_after_copying(idle, 510, days_ago=2)[4:]
    last = load(None)
    assert ids() == [elsewhere.id, undoable.id, stopped.id, *later[-500:], last.id]
    assert load.undo(undoable).removed == 1
    assert db.rows(ALL) == []


def test_a_command_keeps_all_its_runs_to_report_them(load_sqlite):
    load_sqlite.db.execute(ITEM)
    before = ids_after_copying(load_sqlite(numbered(1, bad=[0])), 510)
    last = load_sqlite(None)
    assert ids() == [*before, last.id]


def test_a_job_that_stops_at_every_tick_leaves_a_bounded_history(load_sqlite):
    load_sqlite.db.execute(ITEM)
    ids_after_copying(load_sqlite(numbered(1), StopAfter(0)), 600, staged=True)
    load_sqlite(None)
    assert len(ids()) == 502
