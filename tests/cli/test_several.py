"""Several files or sheets in one command."""

import openpyxl
import pytest

from gui_importer.runs import file_set
from tests.cli.running import run, text_file

CODES = "SELECT code FROM item ORDER BY id"


def load(db, *words, table="item"):
    return run("import", *words, "--db", db.url, "--table", table)


@pytest.mark.parametrize("kept_cells", [0, 1000])
def test_each_file_has_its_run_its_report_and_its_trace(shop, tmp_path, monkeypatch, kept_cells):
    monkeypatch.setattr(file_set, "KEPT_CELLS", kept_cells)
    (tmp_path / "b").mkdir()
    files = [
        text_file(tmp_path / "m.csv", "code,qty", "a,1"),
        text_file(tmp_path / "b/m.csv", "qty,code", "2,b", "3,a"),
    ]
    result = load(shop, *files, "--report", tmp_path / "r.csv", "--trace", tmp_path / "t.jsonl", "--json")
    assert result.status == 1
    assert [(each["file"], each["inserted"], each["failed"]) for each in result.json] == [
        (str(files[0]), 1, 0),
        (str(files[1]), 1, 1),
    ]
    assert ["In", "all", "3", "2", "0", "0", "0", "1", "0"] in map(str.split, result.err.splitlines())
    assert [len((tmp_path / f"r-{n}-m.csv").read_text("utf-8").splitlines()) for n in (1, 2)] == [1, 2]
    assert all((tmp_path / f"t-{n}-m.jsonl").read_text() for n in (1, 2))
    assert run("undo", result.json[1]["run"]).status == 0
    assert shop.rows(CODES) == [("a",)]


def test_sheets_and_files_give_their_names_and_nothing_is_read_twice(sqlite_db, tmp_path):
    sqlite_db.execute("CREATE TABLE item (code TEXT, sheet TEXT, file TEXT)")
    book = openpyxl.Workbook()
    for name in ("北", "South", "Unread"):
        sheet = book.create_sheet(name)
        sheet.append(["code"])
        sheet.append([name.upper()])
    book.save(tmp_path / "a.xlsx")
    text_file(tmp_path / "b.csv", "code", "plain")
    (tmp_path / "~$a.xlsx").write_bytes(b"lock")
    sheets = ["--sheet", "北", "--sheet", "South", "--sheet", "south"]
    names = ["--name-of", "sheet=sheet", "--name-of", "file=file"]
    assert load(sqlite_db, tmp_path / "*.xlsx", tmp_path / "a.xlsx", tmp_path / "b.csv", *sheets, *names).status == 0
    rows = sqlite_db.rows("SELECT code, sheet, file FROM item")
    assert rows[:2] == [("北", "北", "a.xlsx"), ("SOUTH", "South", "a.xlsx")]
    assert [code for code, _, _ in rows[2:]] == ["plain"]


@pytest.mark.parametrize(("lines", "said"), [(["qty", "1"], "last.csv: No header feeds"), (["code", "a"], "copies")])
def test_a_refused_file_stops_them_all_before_any_write(shop, tmp_path, lines, said):
    result = load(shop, text_file(tmp_path / "a.csv", "code", "a"), text_file(tmp_path / "last.csv", *lines))
    assert (result.status, said in result.err, shop.rows(CODES)) == (2, True, [])


def test_a_report_never_lands_on_a_file_that_is_to_be_read(shop, items):
    other = text_file(items.with_name("r-1-items.csv"), "code", "z")
    assert load(shop, items, other, "--report", items.with_name("r.csv")).status == 2


def test_after_a_run_that_stops_the_rest_are_not_begun(shop, items, tmp_path):
    result = load(shop, items, text_file(tmp_path / "z.csv", "code", "z"), "--max-failures", 0, "--json")
    assert (result.status, result.json[0]["state"], result.json[1]["run"]) == (3, "interrupted", None)
    assert ("z",) not in shop.rows(CODES)


def test_status_2_still_means_that_nothing_was_written(shop, items, tmp_path):
    bad, good = text_file(tmp_path / "bad.csv", "code,qty", "y,-1"), text_file(tmp_path / "good.csv", "code", "z")
    assert (load(shop, items, bad, "--all-or-nothing").status, shop.rows(CODES)) == (2, [])
    assert (load(shop, items, good, "--all-or-nothing").status, shop.rows(CODES)) == (1, [("z",)])


def test_a_new_table_fits_every_file(db, tmp_path):
    first = text_file(tmp_path / "a.csv", "Zip,2024", "10001,2")
    files = [first, text_file(tmp_path / "b.csv", "2024,zip", "2.5,00501"), text_file(tmp_path / "c.csv", "zip", "7")]
    wider = load(db, first, text_file(tmp_path / "d.csv", "zip,note", "1,x"), "--create", table="fresh")
    assert (wider.status, "note" in wider.err) == (2, True)
    for more in (["--dry-run"], []):
        result = load(db, *files, "--create", *more, table="fresh")
        assert (result.status, result.err.count("CREATE TABLE")) == (0, 1), result
    rows = db.rows("SELECT zip, c_2024 FROM fresh ORDER BY id")
    assert [(code, amount and float(amount)) for code, amount in rows] == [("10001", 2), ("00501", 2.5), ("7", None)]


def test_a_file_that_lacks_a_column_of_the_others_is_named(sqlite_db, tmp_path):
    sqlite_db.execute("CREATE TABLE item (code TEXT PRIMARY KEY, qty INTEGER)")
    files = text_file(tmp_path / "a.csv", "code,qty", "a,1"), text_file(tmp_path / "b.csv", "code", "b")
    result = run("import", *files, "--db", sqlite_db.url, "--table", "item")
    assert (result.status, result.err.splitlines()) == (0, ["b.csv has nothing for 'qty'."])
