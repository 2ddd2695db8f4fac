"""What becomes of rows that are no records, from the command line to the table."""

import openpyxl
import pytest

from gui_importer import import_file, runs
from tests.cli.running import load, run, text_file
from tests.sources.files import workbook

STOCK = "CREATE TABLE item (item VARCHAR(40), unit VARCHAR(9), qty INTEGER)"
LINES = ["item,unit,qty", "一、工具,,", "saw,each,2", "axe,each,3", "小计,,5", "nut,box,x", "注：三月盘点,,"]
ITEMS = "SELECT item FROM item ORDER BY item"


@pytest.fixture
def file(tmp_path, sqlite_db):
    sqlite_db.execute(STOCK)
    return text_file(tmp_path / "a.csv", *LINES)


def test_totals_are_skipped_and_doubtful_rows_fail_as_the_preview_says(sqlite_db, file):
    result = load(file, sqlite_db, "--json")
    assert (result.status, result.failed, result.json["skipped"]) == (1, [2, 6, 7], 1)
    assert "Row 5 holds totals and is skipped." in result.json["notes"]
    assert sqlite_db.rows(ITEMS) == [("axe",), ("saw",)]
    rows = run("preview", file, "--json").json["rows"]
    assert [row["role"] for row in rows] == ["doubtful", "record", "record", "skipped", "record", "doubtful"]
    assert rows[0]["reason"] == result.json["failures"][0]["reason"] == "the row looks like a heading, not a record"


def test_a_new_table_s_types_owe_nothing_to_other_rows(sqlite_db, tmp_path):
    file = text_file(tmp_path / "a.csv", "no,qty", "1,20", "2,31", "3,4", "合计,55", "制表人：王,审核：李")
    assert load(file, sqlite_db, "--create", "--skip-rows", "doubtful").status == 0
    assert sqlite_db.rows("SELECT no, qty FROM item") == [(1, 20), (2, 31), (3, 4)]


def test_a_re_import_sends_a_doubtful_row_only_if_it_is_picked_or_mended(sqlite_db, file):
    number = load(file, sqlite_db, "--json").json["run"]
    assert runs.reimport(number).counts.failed == 3
    with runs.Journal() as journal:
        journal.save_edits(number, {6: ["nut", "box", "9"], 7: ["glue", None, None]})
    assert runs.reimport(number).counts.failed == 1
    assert sqlite_db.rows(ITEMS) == [("axe",), ("glue",), ("nut",), ("saw",)]
    assert runs.reimport(number, rows=[2]).counts.failed == 0
    assert ("一、工具",) in sqlite_db.rows(ITEMS)


def test_a_report_lets_a_doubtful_row_in_only_once_its_last_cell_is_cleared(sqlite_db, file, tmp_path):
    load(file, sqlite_db, "--report", report := tmp_path / "report.xlsx")
    book = openpyxl.load_workbook(report)
    book["Failed"]["C3"], book["Failed"]["F2"] = 9, None
    book.save(report)
    assert load(report, sqlite_db, "--json").failed == [4]
    assert sqlite_db.rows(ITEMS) == [("axe",), ("nut",), ("saw",), ("一、工具",)]


def test_a_profile_keeps_rules_and_no_numbers(sqlite_db, file, tmp_path):
    load(file, sqlite_db, "--skip-rows", "2,6-7", "--save-profile", profile := tmp_path / "p.toml")
    later = text_file(
        tmp_path / "b.csv", LINES[0], "glue,tube,7", "二、五金,,", "nut,box,1", "bolt,box,4", "注：四月,,"
    )
    assert load(later, sqlite_db, "--profile", profile).status == 0
    assert sqlite_db.rows(ITEMS) == [("axe",), ("bolt",), ("glue",), ("saw",)]


def test_a_profile_s_range_has_room_for_a_longer_table(sqlite_db, file, tmp_path):
    first = text_file(tmp_path / "b.csv", LINES[0], "saw,each,2", "axe,each,3")
    load(first, sqlite_db, "--range", "A1:C3", "--dry-run", "--save-profile", profile := tmp_path / "p.toml")
    later = text_file(tmp_path / "c.csv", LINES[0], "glue,tube,7", "nut,box,1", "bolt,box,4")
    assert load(later, sqlite_db, "--profile", profile).status == 0
    assert sqlite_db.rows(ITEMS) == [("bolt",), ("glue",), ("nut",)]


def test_records_under_a_range_are_named_when_its_profile_is_saved(sqlite_db, file, tmp_path):
    first = text_file(tmp_path / "b.csv", LINES[0], "saw,each,2", "axe,each,3", "nut,box,1")
    said, profile = "no rule tells these rows from the others: 4.", tmp_path / "p.toml"
    assert said in load(first, sqlite_db, "--range", "A1:C3", "--dry-run", "--save-profile", profile).err
    done = import_file(first, db=sqlite_db.url, table="item", range="A1:C3", save_profile=profile)
    assert done.notes[-1].endswith(said)
    assert sqlite_db.rows(ITEMS) == [("axe",), ("saw",)]


def test_a_first_row_that_is_a_record_is_not_lost_as_the_header(sqlite_db, tmp_path):
    file = text_file(tmp_path / "a.csv", "2024-03-14,Bakery,3.20", "2024-03-15,Bus,2.10", "2024-03-16,Wage,900")
    refused = load(file, sqlite_db, "--create")
    assert (refused.status, "--header-row 0" in refused.err) == (2, True)
    assert run("preview", file).status == 0
    assert load(file, sqlite_db, "--create", "--header-row", "0").status == 0
    assert len(sqlite_db.rows("SELECT * FROM item")) == 3


def test_an_amount_that_is_merged_over_rows_is_listed_as_corrected(sqlite_db, tmp_path):
    sqlite_db.execute(STOCK)
    file = workbook(
        tmp_path, [["item", "unit", "qty"], ["saw", "each", 2], ["axe"], ["nut", "box", 9]], ["B2:B3", "C2:C3"]
    )
    corrections = load(file, sqlite_db, "--json").json["corrections"]
    assert [(made["row"], made["column"], made["after"]) for made in corrections] == [(3, "qty", "2")]
    assert sqlite_db.rows("SELECT sum(qty) FROM item") == [(13,)]
