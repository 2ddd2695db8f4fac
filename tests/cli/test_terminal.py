"""What happens only on a terminal, and passwords on and off one."""

import os
import pty
import select
import subprocess
from contextlib import suppress

import pytest
from msoffcrypto.format.ooxml import OOXMLFile
from sqlalchemy import make_url

from tests.cli.running import ITEM, PROGRAM, load, run, text_file, workbook

PATIENCE = 60


def on_terminal(words, answers=()):
    """The exit status and everything shown, typing each answer when a password is asked for."""
    ours, theirs = pty.openpty()
    answers, shown, answered = list(answers), b"", 0
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    environment = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen([*PROGRAM, *map(str, words)], **streams, env=environment, start_new_session=True) as child:
        os.close(theirs)
        with suppress(OSError):  # the child has closed its end
            while select.select([ours], [], [], PATIENCE)[0] and (more := os.read(ours, 4096)):
                shown += more
                if answers and shown.count(b" password: ") > answered:
                    answered += 1
                    os.write(ours, answers.pop(0).encode() + b"\n")
        os.close(ours)
    return child.returncode, shown.decode()


@pytest.fixture
def protected(tmp_path):
    plain = workbook(tmp_path / "plain.xlsx", ["code", "qty"], ["a", 1])
    with plain.open("rb") as source, (tmp_path / "locked.xlsx").open("wb") as target:
        OOXMLFile(source).encrypt("open sesame", target)
    return tmp_path / "locked.xlsx"


def test_the_bar_shows_only_on_a_terminal(shop, items):
    status, shown = on_terminal(["import", items, "--db", shop.url, "--table", "item", "--dry-run"])
    assert (status, "rows/s" in shown) == (1, True)
    assert load(items, shop).err == ""


def test_a_message_above_the_bar_is_one_plain_line(sqlite_db, items):
    name = "[red]" + "x" * 90
    sqlite_db.execute(f'CREATE TABLE "{name}" (code TEXT)')
    _, shown = on_terminal(["import", items, "--db", sqlite_db.url, "--table", name])
    assert any("undone" in line and name in line for line in shown.splitlines())


def test_a_terminal_asks_for_both_passwords_and_shows_neither(postgresql_db, protected):
    postgresql_db.execute(ITEM)
    url = make_url(postgresql_db.url)
    words = ["import", protected, "--db", url._replace(password=None), "--table", "item"]
    status, shown = on_terminal(words, ["wrong", "open sesame", url.password])
    assert status == 0, shown
    assert url.password not in shown
    assert "sesame" not in shown
    assert postgresql_db.rows("SELECT code FROM item") == [("a",)]


def test_a_script_is_told_the_file_password_s_variable(protected, monkeypatch):
    result = run("preview", protected)
    assert (result.status, result.err.count("GUI_IMPORTER_FILE_PASSWORD")) == (2, 1)
    monkeypatch.setenv("GUI_IMPORTER_FILE_PASSWORD", "open sesame")
    assert run("preview", protected, "--json").json["row_count"] == 1


def test_a_script_is_told_the_database_password_s_variable(mysql_db, tmp_path, monkeypatch):
    mysql_db.execute(ITEM)
    url = make_url(mysql_db.url)
    words = [
        "import",
        text_file(tmp_path / "a.csv", "code", "a"),
        "--db",
        url._replace(password=None),
        "--table",
        "item",
    ]
    result = run(*words)
    assert (result.status, result.err.count("GUI_IMPORTER_DB_PASSWORD")) == (2, 1)
    monkeypatch.setenv("GUI_IMPORTER_DB_PASSWORD", url.password)
    assert run(*words).status == 0


@pytest.mark.parametrize(
    "url",
    [
        "mysq://ann:hunter2@localhost/shop",
        "mysql:/ann:hunter2@localhost/shop",
        "mysql//ann:hunter2@localhost/shop",
        "mysql://ann:hunter2@localhost:port/shop",
        "ann:hunter2@localhost/shop",
        "postgre://localhost/shop?password=hunter2",
    ],
)
def test_a_mistyped_or_misplaced_url_is_not_echoed_with_its_password(shop, items, url):
    for words in (
        ["import", items, "--db", url, "--table", "item", "--json"],
        ["import", items, url, "--db", shop.url, "--table", "item"],
        ["import", items, "--db", shop.url, "--table", "item", "--mode", url],
        ["import", url, "--db", shop.url, "--table", "item"],
        ["sample", url],
    ):
        result = run(*words)
        assert result.status == 2
        assert "hunter2" not in result.out + result.err
