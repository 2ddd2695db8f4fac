"""No file and no output of a run holds a password."""

import os
import subprocess
import sys
import zipfile
from urllib.parse import quote

import pytest

from gui_importer.files import home
from gui_importer.home.passwords import accounts, can_save_passwords, forget_secret, save_password, saved_password
from gui_importer.targets import Address
from tests.runs.importing import ITEM, numbered


@pytest.mark.parametrize("family", ["mysql", "postgresql"])
def test_nothing_that_a_run_produces_holds_its_password(request, family, tmp_path):
    load = request.getfixturevalue(f"load_{family}")
    db, password = load.db, load.password
    db.execute(ITEM)
    load.request(numbered(9, bad=[1, 4]))
    outputs = []

    def command(*arguments, **environment):
        done = subprocess.run(
            [sys.executable, "-m", "gui_importer", *arguments],
            cwd=tmp_path,
            env=os.environ | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        outputs.append(done.stdout + done.stderr)
        return done.returncode

    def into(url, *options):
        return command("import", "rows.csv", "--db", url, "--table", "item", *options)

    bare = str(Address.parse(db.url))
    assert into(db.url, "--max-failures", "0", "--trace", "trace.jsonl", "--report", "first.xlsx", "--json") == 3
    assert command("resume", "1", "--report", "second.html", GUI_IMPORTER_DB_PASSWORD=password) == 1
    assert into(f"{bare}?password={quote(password, safe='')}", "--report", "third.csv") == 1
    assert into(db.url + "_gone") == 2
    assert into(db.url.replace(quote(password, safe=""), password)) == 2
    assert command("history", "--json") == 0
    files = [path for folder in (tmp_path, home()) for path in folder.rglob("*") if path.is_file()]
    assert {"journal.sqlite", "trace.jsonl", "first.xlsx", "second.html", "third.csv"} <= {path.name for path in files}
    with zipfile.ZipFile(tmp_path / "first.xlsx") as workbook:
        outputs += map(workbook.read, workbook.namelist())
    for content in [*outputs, *(path.read_bytes() for path in files)]:
        for part in (password, quote(password, safe=""), password[:6], password[7:]):
            assert part.encode() not in content


def test_a_password_is_saved_in_the_keyring_or_nowhere(load_postgresql, request):
    load = load_postgresql
    load.db.execute(ITEM)
    address = Address.parse(load.db.url).with_password(None)
    assert not can_save_passwords()
    assert not save_password(address, load.password)
    request.getfixturevalue("kept")
    assert save_password(address, load.password)
    assert load(numbered(1), url=str(address)).counts.inserted == 1
    forget_secret(*accounts(address))
    assert saved_password(address) is None
