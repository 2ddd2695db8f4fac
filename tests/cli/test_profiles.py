"""Profiles, lookups and constants as options, and an import copied as a command."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from gui_importer import runs
from gui_importer.errors import Refused
from gui_importer.mapping import ColumnOptions, Lookup, Mode, NameOf, Profile, Rule
from gui_importer.options import Settings, shell_line
from gui_importer.runs.before.preparation import propose_table
from gui_importer.runs.command import as_command
from gui_importer.sources import ReadOptions
from gui_importer.targets import Address
from tests.cli.running import load, run, text_file

TABLES = (
    "CREATE TABLE region (id INTEGER PRIMARY KEY, name VARCHAR(20))",
    "INSERT INTO region VALUES (1, 'North'), (2, 'South')",
    """CREATE TABLE item (code VARCHAR(20) PRIMARY KEY, qty INTEGER, region_id INTEGER REFERENCES region (id),
    note VARCHAR(40), source VARCHAR(40))""",
)
ALL = "SELECT * FROM item ORDER BY code"


def in_shell(line):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(line, shell=True, env={**os.environ, "PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_options_are_saved_then_added_to_and_overridden(sqlite_db, tmp_path):
    sqlite_db.execute(*TABLES)
    file = text_file(tmp_path / "a.csv", "Ref,Many,Few,Area", "a,1.6,1.2,South")
    maps = ["--map", "Ref=code", "--map", "Many=qty", "--map", "Area=region_id"]
    options = ["--rule", "qty=round", "--lookup", "region_id=region.name", "--constant", "note=x=1", "--mode", "upsert"]
    assert load(file, sqlite_db, *maps, *options, "--save-profile", "monthly").status == 0
    assert sqlite_db.rows(ALL) == [("a", 2, 2, "x=1", None)]
    changes = ["--map", "Few=QTY", "--name-of", "NOTE=file"]
    assert load(file, sqlite_db, "--profile", "monthly", *changes).status == 0
    assert sqlite_db.rows(ALL) == [("a", 1, 2, "a.csv", None)]
    assert load(file, sqlite_db, "--profile", "monthly", "--mode", "insert", "--json").failed == [2]
    assert load(file, sqlite_db, *maps, "--save-profile", file).status == 2


def test_a_new_table_s_profile_follows_the_headers_and_not_their_order(sqlite_db, tmp_path):
    profile = tmp_path / "p.toml"
    load(text_file(tmp_path / "a.csv", "2023,2024", "1,2"), sqlite_db, "--create", "--save-profile", profile)
    load(text_file(tmp_path / "b.csv", "2024,2023", "4,3"), sqlite_db, "--profile", profile)
    assert sqlite_db.rows("SELECT c_2023, c_2024 FROM item") == [(1, 2), (3, 4)]


def test_typed_defaults_win_over_a_report_s_plan(shop, tmp_path):
    report = tmp_path / "r.xlsx"
    file = text_file(tmp_path / "a.csv", "code,qty", "a,")
    load(file, shop, "--mode", "update", "--blank", "clear", "--report", report)
    assert load(report, shop, "--sheet", "Failed").status == 1
    assert load(report, shop, "--sheet", "Failed", "--mode", "insert").status == 0
    shop.execute("UPDATE item SET qty = 5")
    assert load(report, shop, "--sheet", "Failed", "--blank", "keep").status == 0
    assert shop.rows("SELECT code, qty FROM item") == [("a", 5)]


@pytest.mark.parametrize("by_profile", [False, True])
def test_a_copied_command_gives_the_same_import(postgresql_db, tmp_path, monkeypatch, by_profile):
    postgresql_db.execute(*TABLES)
    lines = ["title", "it's $HOME=?\t数量\tArea", "a\t1.6\tSouth", "b\t-\tNorth"]
    file = text_file(tmp_path / "a b&c.csv", *lines, encoding="gb18030")
    columns = {
        "qty": ColumnOptions(rules=(Rule.ROUND,)),
        "region_id": ColumnOptions(lookup=Lookup("region", "name"), values=(("North", "South"),) * by_profile),
        "note": ColumnOptions(constant="-`x`; y=z"),
        "source": ColumnOptions(name_of=NameOf.FILE),
    }
    maps = (("it's $HOME=?", "code"), ("数量", "qty"), ("Area", "region_id"))
    profile = Profile(ReadOptions(None, 2, "gb18030", "\t"), maps, columns, ("-",), mode=Mode.UPSERT)
    request = runs.Request(file, Address.parse(postgresql_db.url), "item", profile, Settings(undo=False))
    assert runs.start(runs.prepare(request)).counts.inserted == 2
    wanted = postgresql_db.rows(ALL)
    postgresql_db.execute("UPDATE item SET qty = NULL, region_id = NULL, note = NULL, source = NULL")
    line = as_command(request)
    assert ("--profile" in line, "Tr1cky" in line, "--no-undo" in line) == (by_profile, False, True)
    monkeypatch.setenv("GUI_IMPORTER_DB_PASSWORD", request.address.password)
    in_shell(line)
    assert postgresql_db.rows(ALL) == wanted


def test_a_command_never_drops_the_changes_to_a_new_table(sqlite_db, tmp_path):
    run("connections", "add", "shop", sqlite_db.url)
    request = runs.Request(text_file(tmp_path / "a.csv", "code", "a"), Address.parse(sqlite_db.url), "fresh")
    new = propose_table(request)
    assert "--db shop --table fresh --create" in as_command(replace(request, create=new))
    edited = replace(request, create=replace(new, columns=(replace(new.columns[0], name="renamed"),)))
    with pytest.raises(Refused, match="Import once"):
        as_command(edited)
    runs.start(runs.prepare(edited))
    in_shell(f"{as_command(edited)} --again")
    assert sqlite_db.rows("SELECT renamed FROM fresh") == [("a",), ("a",)]


def test_powershell_quoting():
    line = shell_line(["import", r"C:\in\a.csv", "--null", "007", "--map", "it's $x=a", "a,b"], windows=True)
    assert line == r"gui-importer import C:\in\a.csv --null '007' --map 'it''s $x=a' 'a,b'"
