import json
import signal
import subprocess
import sys
import time

import pytest

from tests.cli.running import PROGRAM, load, run, text_file


def codes(db):
    return [code for (code,) in db.rows("SELECT code FROM item ORDER BY id")]


def test_history_lists_the_newest_first_and_deletes(shop, items):
    assert run("history", "--json").json == []
    first, second = (load(items, shop, *options, "--json").json["run"] for options in (["--dry-run"], []))
    assert [(entry["run"], entry["state"]) for entry in run("history", "--json").json] == [
        (second, "finished"),
        (first, "finished"),
    ]
    assert "dry run" in run("history").out
    assert run("history", "--delete", first, "--delete", "nonesuch").status == 2
    assert len(run("history", "--json").json) == 2
    assert [entry["run"] for entry in run("history", "--delete", second, "--json").json] == [first]
    assert codes(shop) == ["a", "c", "e"]


@pytest.mark.parametrize("words", [["resume", "nonesuch"], ["undo", "nonesuch"], ["report", "nonesuch", "r.csv"]])
def test_an_unknown_run_is_refused(words):
    result = run(*words)
    assert result.status == 2
    assert "nonesuch" in result.err


def test_undo_removes_the_run_s_records(shop, items):
    run_id = load(items, shop, "--json").json["run"]
    result = run("undo", run_id, "--json")
    assert (result.status, result.json["removed"], result.json["left"], codes(shop)) == (0, 3, [], [])
    assert run("history", "--json").json[0]["state"] == "undone"


def test_undo_lists_what_it_left_alone(shop, items):
    run_id = load(items, shop, "--json").json["run"]
    shop.execute("UPDATE item SET qty = 99 WHERE code = 'e'")
    result = run("undo", run_id)
    assert (result.status, codes(shop)) == (1, ["e"])
    assert "Row 6: " in result.out


def test_no_undo_means_no_undo(shop, items):
    run_id = load(items, shop, "--no-undo", "--json").json["run"]
    assert (run("undo", run_id).status, len(codes(shop))) == (2, 3)


def test_a_run_stopped_by_its_limit_is_resumed_with_a_new_one(shop, tmp_path):
    file = text_file(tmp_path / "a.csv", "code,qty", *(f"c{n},{-1 if n % 10 == 0 else n}" for n in range(100)))
    trace, report = tmp_path / "t.jsonl", tmp_path / "r.csv"
    stopped = load(file, shop, "--max-failures", 2, "--trace", trace, "--json")
    run_id = stopped.json["run"]
    assert (stopped.status, stopped.json["state"]) == (3, "interrupted")
    assert f"gui-importer resume {run_id}" in stopped.err
    resumed = run("resume", run_id, "--max-failures", 50, "--trace", trace, "--report", report, "--json")
    assert (resumed.status, resumed.json["read"], resumed.failed) == (1, 100, list(range(2, 102, 10)))
    assert len(codes(shop)) == 90
    assert len(report.read_text("utf-8").splitlines()) == 11
    assert len(trace.read_text().splitlines()) == resumed.json["tries"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "sigterm"])
def test_a_signal_stops_the_run_cleanly(shop, tmp_path, number):
    wanted = [f"c{n}" for n in range(300)]
    file, trace = text_file(tmp_path / "a.csv", "code", *wanted), tmp_path / "t.jsonl"
    command = [*PROGRAM, "import", file, "--db", shop.url, "--table", "item", "--json", "--trace", trace]
    with subprocess.Popen([*command, "--max-rate", "150"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        while child.poll() is None and not (trace.exists() and run("history", "--json").json):
            time.sleep(0.01)
        child.send_signal(number)
        out, err = child.communicate()
    told = json.loads(out)
    assert (child.returncode, told["state"]) == (3, "interrupted")
    assert f"resume {told['run']}" in err.decode()
    assert len(codes(shop)) == told["inserted"] < len(wanted)
    assert run("resume", told["run"]).status == 0
    assert codes(shop) == wanted


KILLED_AT_COMMIT = """
import os
from gui_importer.cli import main
from gui_importer.targets import Database

def commit(database):
    if {landed}:
        database.execute("COMMIT")
    os._exit(9)

Database.commit = commit
main()
"""


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_rows_in_doubt_are_settled_by_the_user_s_answer(sqlite_db, tmp_path, answer):
    sqlite_db.execute("CREATE TABLE item (code TEXT)")
    file = text_file(tmp_path / "a.csv", "code", "a", "b", "c")
    program = [sys.executable, "-c", KILLED_AT_COMMIT.format(landed=answer == "yes")]
    assert subprocess.run([*program, "import", file, "--db", sqlite_db.url, "--table", "item"]).returncode == 9
    sqlite_db.execute("INSERT INTO item VALUES ('a'), ('a'), ('c'), ('c')")  # someone else's, which muddle the evidence
    run_id = run("history", "--json").json[0]["run"]
    unsure = run("resume", run_id)
    assert (unsure.status, "--landed" in unsure.err) == (2, True)
    assert run("resume", run_id, "--landed", answer).status == 0
    assert sorted(code for (code,) in sqlite_db.rows("SELECT code FROM item")) == list("aaabccc")
