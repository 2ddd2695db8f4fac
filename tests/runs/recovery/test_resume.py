"""Stopping, the brakes, resuming, and importing a file again."""

import sqlite3
import stat

import pytest

from gui_importer import runs
from gui_importer.errors import Refused, Topic
from gui_importer.runs import Counts, State
from gui_importer.runs.journal.entry import JournalEntry
from gui_importer.runs.write.session import Session
from tests.refusals import refused_with
from tests.runs.importing import ALL, ITEM, KEYLESS, StopAfter, failures, numbered

BAD = range(5, 600, 50)


@pytest.mark.parametrize("mode", ["insert", "skip-existing"])
def test_a_stopped_run_resumes_to_the_same_table(db, load, mode):
    db.execute(KEYLESS)
    run = load([*numbered(600, BAD), "c00001,1"], StopAfter(9), mode=mode)
    assert run.state is State.INTERRUPTED
    assert 0 < run.counts.inserted == len(db.rows(ALL)) < 500
    run = load.resume(load.resume(run, watcher=StopAfter(9)))
    assert (run.state, run.counts, run.stop_reason) == (State.FINISHED, Counts(inserted=589, failed=12), None)
    assert len(db.rows(ALL)) == 589
    assert load.resume(run) == run


def test_a_changed_file_is_refused(load_sqlite):
    load = load_sqlite
    load.db.execute(KEYLESS)
    run = load(numbered(600, BAD), StopAfter(9))
    prepared = runs.prepare(load.request(None, again=True))
    load.request(numbered(600))
    for attempt in (lambda: load.resume(run), lambda: runs.start(prepared)):
        with pytest.raises(Refused, match="has changed"):
            attempt()
    assert len(load.db.rows(ALL)) == run.counts.inserted


@pytest.mark.parametrize("table", [KEYLESS, KEYLESS.replace("(code", "(id {serial}, code")])
def test_a_file_does_not_silently_go_in_twice(db, load, table):
    db.execute(table)
    run = load(numbered(600, BAD), StopAfter(9))
    with refused_with(rf"resume {run.id}.*--again") as refused:
        load(None)
    assert refused.value.question.topic is Topic.AGAIN
    load.resume(run)
    with refused_with("--again"):
        load(None)
    load(None, again=True)
    assert len(db.rows(ALL)) == 2 * 588
    db.execute("DELETE FROM item")
    assert load(None).counts.inserted == 588


def test_a_key_with_blanks_stops_no_repeat(load_sqlite):
    load_sqlite.db.execute("CREATE TABLE item (code TEXT UNIQUE, v INT)")
    load_sqlite(["code,v", "A,1"])
    assert load_sqlite(None).counts == Counts(failed=1)
    load_sqlite(["code,v", ",1"])
    with refused_with("--again"):
        load_sqlite(None)


@pytest.mark.parametrize("bad", ["-1", "abc"])
def test_max_failures_stops_at_the_row_that_passes_it(db, load, bad):
    db.execute(ITEM)
    run = load(["code,v", *(f"c{index},{bad if index % 2 else 1}" for index in range(10))], max_failures=2)
    assert (run.state, run.counts) == (State.INTERRUPTED, Counts(inserted=3, failed=3))
    assert len(db.rows(ALL)) == 3
    assert list(failures(load.resume(run))) == [3, 5, 7, 9, 11]


@pytest.mark.parametrize(("bad", "state"), [(range(20000), State.INTERRUPTED), (range(0, 20000, 3), State.FINISHED)])
def test_the_user_is_asked_when_most_first_rows_fail(load_sqlite, bad, state):
    class Refusing(runs.Watcher):
        def go_on_failing(self, progress):
            load_sqlite.db.execute("INSERT INTO item (code) VALUES ('no transaction is open')")
            return False

    load_sqlite.db.execute(ITEM)
    assert load_sqlite(numbered(400, bad), Refusing()).state is state


def test_max_rate_spaces_small_transactions_out(load_sqlite, monkeypatch):
    slept = []
    monkeypatch.setattr(Session, "sleep", lambda self, seconds: slept.append((seconds, len(load_sqlite.db.rows(ALL)))))
    load_sqlite.db.execute(ITEM)
    load_sqlite(numbered(20), max_rate=10)
    assert [rows for _, rows in slept] == [5, 10, 15, 20]
    assert all(seconds <= 0.5 for seconds, _ in slept)


def test_a_full_journal_stops_the_run_and_loses_nothing(db, load, monkeypatch):
    db.execute(KEYLESS)
    add = JournalEntry.add

    def add_until_full(entry, commit, *rest):
        if commit.position > 300:
            entry.journal.query("PRAGMA max_page_count = 1")
        add(entry, commit, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(JournalEntry, "add", add_until_full)
        run = load(numbered(2000, range(0, 2000, 9)))
    assert run.state is State.INTERRUPTED
    assert "full" in run.stop_reason
    assert load.resume(run).counts == Counts(inserted=1777, failed=223)
    assert len(db.rows(ALL)) == 1777


def test_a_run_at_work_cannot_be_resumed_undone_or_deleted(load_sqlite):
    class Meddler(runs.Watcher):
        def on_try(self, made):
            with runs.Journal() as journal:
                [run] = journal.runs()
                assert run.state is State.RUNNING
                with pytest.raises(Refused, match="at work"):
                    journal.delete(run.id)

    load_sqlite.db.execute(ITEM)
    run = load_sqlite(numbered(1), Meddler())
    with runs.Journal() as journal:
        journal.delete(run.id)
        assert journal.runs() == []


def test_the_journal_is_private_and_a_later_one_is_refused():
    with runs.Journal() as journal:
        path = journal.path
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    connection = sqlite3.connect(path)
    connection.execute("PRAGMA user_version = 99")
    connection.close()
    with pytest.raises(Refused, match="later version"):
        runs.Journal()


def test_a_run_is_not_resumed_once_its_file_has_been_imported_anew(load_sqlite):
    load_sqlite.db.execute(KEYLESS)
    run = load_sqlite(numbered(5), StopAfter(0))
    load_sqlite(None)
    with pytest.raises(Refused, match="could double"):
        load_sqlite.resume(run)


def test_a_resumed_run_does_not_take_its_own_record_for_a_later_row(load_sqlite):
    load_sqlite.db.execute("CREATE TABLE item (code TEXT DEFAULT 'cash', v INT)")
    run = load_sqlite(["code,v", ",3", ",x", "cash,3"], mode="skip-existing", max_failures=0)
    assert load_sqlite.resume(run).counts == Counts(inserted=2, failed=1)
