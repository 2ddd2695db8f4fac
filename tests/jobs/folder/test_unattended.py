"""With nobody watching, the table is right or the job says so: once, and with what to do."""

import hmac
import shutil
import time

import pytest

from gui_importer import runs
from gui_importer.jobs.folder import intake
from gui_importer.targets import Address
from tests.cli.running import run
from tests.faults.saboteur import killed
from tests.jobs.folder.inbox import Inbox

KEYED = "code VARCHAR(9) PRIMARY KEY, qty INTEGER"
UPSERT = "mode = 'upsert'"
HEAD = "code,qty\n"


def sold(db):
    return sorted(db.rows("SELECT code, qty FROM sale"))


@pytest.fixture
def move(monkeypatch, tmp_path):
    """To another machine, which has a history of its own."""
    return lambda: monkeypatch.setenv("GUI_IMPORTER_HOME", str(tmp_path / "another machine"))


def test_a_renamed_header_is_refused_until_it_is_mapped_or_may_lack(db, tmp_path, move):
    sales = Inbox(tmp_path, db, columns="code VARCHAR(9), email VARCHAR(20)")
    sales.put("1.csv", "code,email\na,a@x\n")
    sales.tick()
    move()
    sales.put("2.csv", "code,note,email_address\nb,hi,b@x\n")
    assert sales.tick() == [("refused", 0)]
    assert sales.logged('map = "email_address=email"') == sales.logged('may_lack = "email"') == 1
    sales.set_keys("may_lack = 'email'")
    assert sales.tick() == [("finished", 1)]
    sales.set_keys("")
    sales.put("3.csv", "code,email_address\nc,c@x\n")
    assert sales.tick() == [("refused", 0)]
    sales.set_keys("map = 'email_address=email'")
    assert sales.tick() == [("finished", 1)]
    assert sorted(db.rows("SELECT * FROM sale")) == [("a", "a@x"), ("b", None), ("c", "c@x")]


def test_a_file_that_is_open_for_writing_waits_and_keeps_its_turn(db, tmp_path):
    sales = Inbox(tmp_path, db, UPSERT, KEYED)
    with sales.put("1.csv", HEAD + "a,1\nb,12").open("a") as writer:
        assert sales.tick() == []
        sales.put("2.csv", HEAD + "a,2\n")
        assert (sales.tick(), sold(db)) == ([("refused", 0)], [])
        writer.write("34\n")
    with (sales.folder / "1.csv").open():  # a reader holds nothing up
        assert sales.tick() == [("finished", 2), ("finished", 1)]
    assert sold(db) == [("a", 2), ("b", 1234)]


@pytest.mark.parametrize("keys", ["", UPSERT, "mode = 'skip-existing'"])
def test_a_file_that_grows_ends_as_if_it_had_been_taken_once(db, tmp_path, keys):
    sales = Inbox(
        tmp_path,
        db,
        keys,
        KEYED
        if keys
        else "id SERIAL PRIMARY KEY, code VARCHAR(9), qty INTEGER".replace(
            "SERIAL", "INTEGER" if db.family == "sqlite" else "SERIAL"
        ),
    )
    whole = "qty,code\n1,a\n2,bcd\n3,e\n4,f\n"
    for size in (whole.index("cd"), whole.index("4"), len(whole)):
        sales.put("1.csv", whole[:size])
        assert [state for state, _ in sales.tick()] == ["finished"]
    assert (sales.tick(), sold(db)) == ([], [("a", 1), ("bcd", 2), ("e", 3), ("f", 4)])


def test_a_grown_file_whose_run_cannot_be_undone_is_refused_naming_the_row(db, tmp_path):
    sales = Inbox(tmp_path, db, "no_undo = true")
    sales.put("1.csv", HEAD + '"a\nz",1\nb,12')
    sales.tick()
    sales.put("1.csv", HEAD + '"a\nz",1\nb,1234\n')
    assert sales.tick() == sales.tick() == [("refused", 0)]
    assert (sales.logged("Check the record of row 3"), sold(db)) == (1, [("a\nz", 1), ("b", 12)])


def test_a_record_that_was_changed_since_is_not_doubled_by_growth(db, tmp_path):
    sales = Inbox(tmp_path, db, columns=KEYED)
    sales.put("1.csv", HEAD + "a,1\nb,1")
    sales.tick()
    db.execute("UPDATE sale SET qty = 7 WHERE code = 'a'")
    for rest in ("2", "23\n"):
        sales.put("1.csv", HEAD + "a,1\nb,1" + rest)
        assert sales.tick() == [("finished", 2)]
    assert (sold(db), sales.logged("first that of row 2")) == ([("a", 7), ("b", 123)], 1)


@pytest.mark.parametrize(("end", "state", "more"), [("\n", "finished", [("c", 1)]), ("", "refused", [])])
def test_a_grown_file_s_old_rows_never_overwrite_a_newer_file_s(sqlite_db, tmp_path, end, state, more):
    sales = Inbox(tmp_path, sqlite_db, UPSERT, KEYED)
    sales.put("1.csv", HEAD + "a,1\nb,1" + end)
    sales.put("2.csv", HEAD + "a,2\n")
    sales.tick()
    sales.put("1.csv", HEAD + "a,1\nb,1" + (end or "1\n") + "c,1\n")
    assert (sales.tick()[0][0], sold(sqlite_db)) == (state, [("a", 2), ("b", 1), *more])


@pytest.mark.parametrize("mended", [True, False])
def test_a_refused_file_keeps_its_place_where_files_update(db, tmp_path, move, mended):
    sales = Inbox(tmp_path, db, UPSERT, KEYED)
    first = sales.put("1.csv", "kode,menge\na,1\nb,1\n")
    sales.put("2.csv", HEAD + "a,2\n")
    assert sales.tick() == sales.tick() == [("refused", 0)]
    assert (sold(db), sales.logged("Later files wait")) == ([], 1)
    move()
    sales.put("1.csv", HEAD + "a,1\nb,1\n") if mended else first.unlink()
    sales.tick()
    assert sold(db) == [("a", 2), *[("b", 1)] * mended]


@pytest.mark.parametrize("older_version", [False, True])
def test_the_same_content_under_another_name_is_not_inserted_again(db, tmp_path, move, older_version):
    sales = Inbox(tmp_path, db)
    first = sales.put("1.csv", HEAD + "a,1\n")
    sales.tick()
    for note in (sales.folder / ".gui-importer").glob("*-*") if older_version else ():
        note.unlink()
    move()
    shutil.move(first, sales.folder / "copy.csv")
    assert (sales.tick(), sales.logged("same content as 1.csv"), sold(db)) == ([("refused", 0)], 1, [("a", 1)])
    db.execute("DELETE FROM sale")
    assert (sales.tick(), sold(db)) == ([("finished", 1)], [("a", 1)])


def test_notes_and_a_standing_refusal_are_told_once_and_signed(db, tmp_path, listener, monkeypatch):
    monkeypatch.setenv("HOOK_SECRET", "hunter2")
    keys = f"callback = '{listener.url}'\ncallback_secret_env = 'HOOK_SECRET'\ncallback_retries = 0\nmin_rows = 2"
    sales = Inbox(tmp_path, db, keys)
    sales.put("1.csv", HEAD)
    sales.put("2.csv", "code,qty,colour\na,1,red\nb,2,blue\n")
    listener.statuses = [503]
    for _ in range(3):
        sales.tick()
    lost, taken, refused = listener.posts
    assert (lost["error"], taken["notes"]) == (refused["error"], ["The header 'colour' feeds no column."])
    assert (sales.logged("too few rows"), sales.logged("'colour' feeds no"), sales.logged("hunter2")) == (1, 1, 0)
    headers, body = listener.last
    assert headers["X-Gui-Importer-Signature"] == "sha256=" + hmac.new(b"hunter2", body, "sha256").hexdigest()
    monkeypatch.delenv("HOOK_SECRET")
    sales.put("1.csv", HEAD + "c,3\n")
    sales.tick()
    assert (len(listener.posts), sales.logged("too few rows"), sales.logged("was not sent")) == (3, 2, 1)


def test_a_file_that_never_came_is_reported_once(db, tmp_path, monkeypatch):
    sales = Inbox(tmp_path, db, "expect_every = '1d'")
    clock, hours = time.time, [0]
    monkeypatch.setattr(time, "time", lambda: clock() + 3600 * hours[0])
    for hours[0], expected in [(0, []), (23, []), (25, [("overdue", 0)]), (26, [("overdue", 0)])]:
        assert sales.tick() == expected
    sales.put("1.csv", HEAD + "a,1\n")
    assert (sales.tick(), sales.tick(), sales.logged("No file has come")) == ([("finished", 1)], [], 1)
    hours[0] = 51
    assert (sales.tick(), sales.logged("No file has come")) == ([("overdue", 0)], 2)


@pytest.mark.parametrize("limit", ["all_or_nothing = true", "max_failures = 0"])
def test_a_file_with_too_many_failures_waits_to_be_mended(db, tmp_path, limit):
    sales = Inbox(tmp_path, db, f"{UPSERT}\n{limit}", KEYED)
    sales.put("1.csv", HEAD + "a,1\nb,many\nc,1\n")
    sales.put("2.csv", HEAD + "a,2\n")
    sales.tick()
    assert sales.tick() == sales.tick() == [("refused", 0)]
    with runs.Journal() as journal:
        assert (len(journal.runs()), sales.logged("Later files wait")) == (1, 1)
    assert "max" in limit or sold(db) == []
    sales.put("1.csv", HEAD + "a,1\nb,1\nc,1\n")
    assert (sales.tick(), sold(db)) == ([("finished", 3), ("finished", 1)], [("a", 2), ("b", 1), ("c", 1)])


def test_a_job_can_make_its_table_and_a_dry_run_takes_nothing(db, tmp_path):
    sales = Inbox(tmp_path, db, "create = true\ndry_run = true", columns=None)
    sales.put("1.csv", HEAD + "a,1\n")
    assert (sales.tick(), sales.tick()) == ([("finished", 1)], [])
    sales.set_keys("create = true")
    sales.put("2.csv", HEAD + "b,2\n")
    assert (sales.tick(), sold(db)) == ([("finished", 1)] * 2, [("a", 1), ("b", 2)])


def test_a_mended_copy_is_refused_once_and_holds_up_no_insert(db, tmp_path):
    sales = Inbox(tmp_path, db)
    sales.put("1.csv", HEAD + "a,1\nb,many\nc,3\n")
    sales.tick()
    sales.put("1 mended.csv", HEAD + "a,1\nb,2\nc,3\n")
    sales.put("2.csv", HEAD + "d,4\n")
    assert (sales.tick(), sales.tick()) == ([("refused", 0), ("finished", 1)], [("refused", 0)])
    assert (sales.logged("has the same rows"), sold(db)) == (1, [("a", 1), ("c", 3), ("d", 4)])


@pytest.mark.parametrize("command", [("resume", "--anyway"), ("undo",)])
def test_a_run_whose_records_are_gone_waits_for_a_person(db, tmp_path, monkeypatch, command):
    sales = Inbox(tmp_path, db, "max_rate = 1000", KEYED)
    sales.put("1.csv", HEAD + "".join(f"k{n},1\n" for n in range(150)))
    sales.put("2.csv", HEAD + "z,2\n")
    sign = intake.Intake.on_commit

    def empty_the_table(self, progress, listed):
        sign(self, progress, listed)
        if 0 < progress.done < 150:
            db.execute("DELETE FROM sale")

    with monkeypatch.context() as patch:
        patch.setattr(intake.Intake, "on_commit", empty_the_table)
        assert sales.tick() == [("interrupted", 150)]
    number = sales.results[0].run
    assert sales.tick() == sales.tick() == [("refused", 0)]
    assert sales.logged("no longer in") == sales.logged(f"resume {number} --anyway") == 1
    assert ("z", 2) not in sold(db)
    monkeypatch.setenv("GUI_IMPORTER_DB_PASSWORD", Address.parse(db.url).password or "")
    run(command[0], number, *command[1:])
    sales.tick()
    assert (("z", 2) in sold(db), sales.tick()) == (True, [])


@pytest.mark.parametrize("change", ["columns", "database"])
def test_a_resume_that_is_refused_is_told_once_with_its_command(postgresql_db, tmp_path, listener, change):
    db = postgresql_db
    sales = Inbox(tmp_path, db, f"callback = '{listener.url}'")
    sales.put("1.csv", HEAD + "a,1\n")
    sales.put("2.csv", HEAD + "b,2\n")
    assert killed(sales.tick, 1)
    if change == "columns":
        db.execute("ALTER TABLE sale ALTER qty TYPE SMALLINT")
    else:
        with runs.Journal() as journal:
            journal.query("UPDATE runs SET header = json_set(header, '$.identity', 'a database that is gone')")
    assert sales.tick() == sales.tick() == [("refused", 0)]
    [post] = listener.posts
    assert ("gui-importer resume 1 --anyway" in post["error"], sales.logged("--anyway"), sold(db)) == (True, 1, [])
    (sales.folder / "1.csv").unlink()
    assert (sales.tick(), sold(db)) == ([("finished", 1)], [("b", 2)])


def test_doubtful_rows_are_told_with_the_job_s_own_key_and_hold_nothing_up(sqlite_db, tmp_path):
    sales = Inbox(tmp_path, sqlite_db, UPSERT, KEYED)
    sales.put("1.csv", HEAD + "a,1\nb,2\nc,3\nd,4\nTotal,99\n")
    sales.put("2.csv", HEAD + "a,2\n")
    assert (sales.tick(), sales.tick()) == ([("finished", 4), ("finished", 1)], [])
    assert sales.logged('skip_rows = "doubtful"') == 1


def test_a_cut_record_that_cannot_be_taken_back_is_an_error(sqlite_db, tmp_path):
    sales = Inbox(tmp_path, sqlite_db, columns=KEYED + ", seen INTEGER")
    sales.put("1.csv", HEAD + "a,1\nb,12")
    sales.tick()
    sqlite_db.execute("UPDATE sale SET seen = 1 WHERE code = 'b'")
    sales.put("1.csv", HEAD + "a,1\nb,1234\nc,3\n")
    sales.tick()
    assert "Check the record of row 3" in sales.results[0].error
    assert sold(sqlite_db) == [("a", 1), ("b", 12), ("c", 3)]
