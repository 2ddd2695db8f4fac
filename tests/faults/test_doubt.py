"""Commits whose answer is lost, in the cases that chance seldom reaches."""

import threading
from functools import partial

import pytest

from gui_importer import runs
from gui_importer.errors import Refused, Topic
from gui_importer.runs import Counts, State
from gui_importer.runs.journal.entry import JournalEntry
from tests.faults import saboteur
from tests.proxy import Proxy
from tests.runs.importing import ALL, ITEM, KEYLESS, Importer, Waits, numbered

BEFORE_COMMIT, AFTER_COMMIT = 2, 3


def killed_run(load, lines, step, **options):
    assert saboteur.killed(partial(saboteur.start, load.request(lines, **options)), step)
    with runs.Journal() as journal:
        return journal.runs()[0]


@pytest.mark.parametrize("family", ["sqlite", "mysql"])
def test_rows_in_doubt_are_named_and_never_guessed(request, family):
    load = request.getfixturevalue(f"load_{family}")
    load.db.execute(KEYLESS)
    run = killed_run(load, numbered(5), AFTER_COMMIT)
    load.db.execute("INSERT INTO item VALUES ('c00004', 4)")
    with pytest.raises(Refused, match="rows 2 to 6") as refused:
        load.resume(run)
    assert refused.value.question.topic is Topic.DOUBT
    assert load.resume(run, landed=True).counts == Counts(inserted=5)
    assert len(load.db.rows(ALL)) == 6


def test_another_writers_equal_row_is_not_taken_for_ours(load_sqlite):
    load_sqlite.db.execute(KEYLESS)
    run = killed_run(load_sqlite, numbered(3), BEFORE_COMMIT)
    load_sqlite.db.execute("INSERT INTO item VALUES ('c00000', 0), ('c00002', 2)")
    with pytest.raises(Refused, match="rows 2 to 4"):
        load_sqlite.resume(run)
    assert load_sqlite.resume(run, landed=False).counts == Counts(inserted=3)
    assert len(load_sqlite.db.rows(ALL)) == 5


def test_deleting_the_few_counted_rows_does_not_double_the_others(load_sqlite):
    load_sqlite.db.execute(KEYLESS)
    run = killed_run(load_sqlite, numbered(4), AFTER_COMMIT)
    load_sqlite.db.execute("DELETE FROM item WHERE v IN (1, 3)")
    with pytest.raises(Refused, match="rows 2 to 5"):
        load_sqlite.resume(run)


@pytest.mark.parametrize("step", [BEFORE_COMMIT, AFTER_COMMIT])
def test_postgresql_after_a_crash_with_ids_given_out_again(own_servers, tmp_path, step):
    load = Importer(own_servers("postgresql").create_database(), tmp_path)
    load.db.execute(KEYLESS, "INSERT INTO item VALUES ('c00004', 4)")
    run = killed_run(load, numbered(5), step)
    load.db.server.restart(crash=True)
    load.db.execute(*["INSERT INTO item VALUES ('other', 1)"] * 5)
    assert load.resume(run).counts == Counts(inserted=5)
    assert len(load.db.rows(ALL)) == 11


@pytest.mark.parametrize("step", range(2, 8))
def test_all_or_nothing_is_killed_around_its_one_commit(db, load, step):
    db.execute(KEYLESS)
    run = killed_run(load, numbered(5), step, all_or_nothing=True)
    assert len(db.rows(ALL)) in (0, 5)
    assert load.resume(run).counts == Counts(inserted=5)
    assert len(db.rows(ALL)) == 5


@pytest.mark.parametrize("step", [BEFORE_COMMIT, AFTER_COMMIT])
def test_a_killed_reimport_doubles_nothing(db, load, step):
    db.execute(KEYLESS)
    run = load(numbered(3, bad=[1]))
    with runs.Journal() as journal:
        journal.save_edits(run.id, {3: ["c00001", "1"]})
    assert saboteur.killed(partial(runs.reimport, run.id, password=load.password), step)
    assert load.reimport(run, {}).counts == Counts(inserted=3, corrected=1)
    assert len(db.rows(ALL)) == 3


@pytest.mark.parametrize(("table", "mode"), [(KEYLESS, "insert"), (ITEM, "upsert")])
def test_a_table_without_transactions_is_killed_or_cut_off(load_mysql, table, mode):
    load, db = load_mysql, load_mysql.db
    db.execute(f"{table} ENGINE=MyISAM")
    lines, expected = numbered(50, bad=[20, 21]), Counts(inserted=48, failed=2)
    assert load.resume(killed_run(load, lines, 0, mode=mode)).counts == expected
    assert len(db.rows(ALL)) == 48

    def cut_once(link, data):
        if b"INSERT INTO" not in data or watcher.messages:
            return True
        link.cut(server_lingers=True)
        link.server.sendall(data)
        return False

    db.execute("DELETE FROM item")
    watcher = Waits()
    with Proxy(db, cut_once) as proxy:
        assert load(lines, watcher, url=proxy.url, mode=mode).counts == expected
    assert watcher.messages
    assert len(db.rows(ALL)) == 48


def test_a_server_that_stays_away_interrupts_the_run(own_servers, tmp_path, monkeypatch):
    monkeypatch.setattr("gui_importer.runs.write.session.PATIENCE_SECONDS", 0.3)
    load = Importer(own_servers("postgresql").create_database(), tmp_path)
    load.db.execute(KEYLESS)
    land = JournalEntry.land
    with monkeypatch.context() as patch:
        patch.setattr(JournalEntry, "land", lambda entry: (land(entry), load.db.server.stop()))
        run = load(numbered(9000))
    load.db.server.start()
    assert (run.state, run.counts.failed) == (State.INTERRUPTED, 0)
    assert "did not become available" in run.stop_reason
    assert load.resume(run).counts == Counts(inserted=9000)
    assert len(load.db.rows(ALL)) == 9000


def test_a_table_without_transactions_is_cut_off_while_the_server_answers(load_mysql):
    def cut_soon(link, data):
        if b"INSERT INTO" in data and not timers:
            timers.append(threading.Timer(0.02, link.cut))
            timers[0].start()

    timers = []
    load_mysql.db.execute(f"{KEYLESS} ENGINE=MyISAM")
    with Proxy(load_mysql.db, cut_soon) as proxy:
        assert load_mysql(numbered(4000), url=proxy.url).counts == Counts(inserted=4000)
    assert len(load_mysql.db.rows(ALL)) == 4000


def test_a_cut_between_the_two_locks_does_not_lock_the_run_out(load_mysql):
    def cut_at_second(link, data):
        asked.extend([link] * (b"GET_LOCK" in data))
        if asked == [link, link]:
            link.cut(server_lingers=True)
            return False
        return True

    asked = []
    load_mysql.db.execute(ITEM)
    with Proxy(load_mysql.db, cut_at_second) as proxy:
        load_mysql(numbered(3), url=proxy.url)
    assert (len(set(asked)), len(load_mysql.db.rows(ALL))) == (2, 3)


def test_rows_sent_through_a_mysql_view_are_not_lost_with_a_commit(load_mysql):
    load_mysql.db.execute(KEYLESS.replace("item", "base"), "CREATE VIEW item AS SELECT * FROM base")
    run = killed_run(load_mysql, numbered(3), BEFORE_COMMIT)
    assert load_mysql.resume(run).counts == Counts(inserted=3)
    assert len(load_mysql.db.rows(ALL)) == 3


def test_another_writers_inserts_are_not_taken_for_ours_where_nothing_rolls_back(load_mysql):
    load, db = load_mysql, load_mysql.db
    db.execute(f"{KEYLESS} ENGINE=MyISAM")
    run = killed_run(load, numbered(10), 0)
    db.execute("UPDATE item SET code = 'theirs' WHERE v >= 6")  # as if six of ours had gone in, and four of theirs
    assert load.resume(run).counts == Counts(inserted=10)
    assert db.rows("SELECT v FROM item WHERE code <> 'theirs' ORDER BY v") == [(n,) for n in range(10)]


@pytest.mark.parametrize("family", ["sqlite", "mysql"])
def test_deleting_the_sampled_records_does_not_double_the_others(request, family):
    load = request.getfixturevalue(f"load_{family}")
    load.db.execute("CREATE TABLE item (id {serial}, code VARCHAR(20), v INTEGER)")
    run = killed_run(load, numbered(60), AFTER_COMMIT)
    with JournalEntry.claimed(run.id) as entry:
        load.db.execute(*(f"DELETE FROM item WHERE id = {handle[0]}" for handle, _, _ in entry.witness().samples))
    with pytest.raises(Refused, match="cannot be told"):
        load.resume(run)


@pytest.mark.parametrize("change", ["ALTER TABLE item DROP COLUMN v", "UPDATE item SET v = -1"])
@pytest.mark.parametrize("family", ["sqlite", "mysql"])
def test_one_deleted_record_does_not_disown_the_changed_rest_of_its_commit(request, family, change):
    load = request.getfixturevalue(f"load_{family}")
    load.db.execute("CREATE TABLE item (id {serial}, code VARCHAR(20), v INTEGER)")
    run = killed_run(load, numbered(3), AFTER_COMMIT)
    load.db.execute("DELETE FROM item WHERE id = 1", change)
    with pytest.raises(Refused, match="cannot be told"):
        load.undo(run)


def test_another_runs_records_are_not_taken_for_a_lost_commit(db, load):
    db.execute("CREATE TABLE item (code VARCHAR(9) PRIMARY KEY, v INT)")
    first = killed_run(load, ["code,v", "a,1", "b,2"], BEFORE_COMMIT)
    load.file = load.file.with_name("other.csv")
    assert load(["code,v", "a,1", "b,2", "c,3"]).counts == Counts(inserted=3)
    assert load.resume(first).counts == Counts(failed=2)
    load.undo(first)
    assert len(db.rows(ALL)) == 3


@pytest.mark.parametrize("step", [1, 3])
def test_a_killed_undo_is_judged_record_by_record(db, load, step):
    db.execute(ITEM, "INSERT INTO item (code, v) VALUES ('a', 0), ('b', 0)")
    run = load(["code,v", "a,1", "b,1", "c,2", "d,2"], mode="upsert")
    assert saboteur.killed(partial(runs.undo, run.id, password=load.password), step)
    db.execute("DELETE FROM item WHERE code = 'c'", "UPDATE item SET v = 9 WHERE code = 'b'")
    assert {number for number, _ in load.undo(run).left} <= {3, 4}
    assert db.rows(ALL) == [("a", 0), ("b", 9)]
