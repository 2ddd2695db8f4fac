import codecs
import csv

import pytest

from gui_importer.mapping import REASON_HEADER, ROW_HEADER
from tests.cli.running import load, text_file, workbook

TEXTS = ["=1+1", "+86 21", "-x", "@me", '=A1&"b"', "007", "110101199003077123", "-5", "<b>", "a\x01b", "a,\r\n茶"]


@pytest.fixture
def shop(sqlite_db):
    sqlite_db.execute("CREATE TABLE item (id {serial}, qty INTEGER, note TEXT)")
    return sqlite_db


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def write(path, rows):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def test_text_stays_text_in_excel_and_comes_back_the_same(shop, tmp_path):
    report = tmp_path / "r.csv"
    load(write(tmp_path / "a.csv", [["qty", "note"], *(["x", text] for text in TEXTS)]), shop, "--report", report)
    header, *rows = read(report)
    assert report.read_bytes().startswith(codecs.BOM_UTF8)
    assert header == ["qty", "note", ROW_HEADER, REASON_HEADER]
    wrapped = ['="=1+1"', '="+86 21"', '="-x"', '="@me"', '="=A1&""b"""', '="007"', '="110101199003077123"']
    assert [row[1] for row in rows] == wrapped + TEXTS[len(wrapped) :]
    assert load(report, shop, "--json").json["failed"] == len(TEXTS)
    assert load(write(report, [header, *(["1", *row[1:]] for row in rows)]), shop).status == 0
    assert shop.rows("SELECT note FROM item ORDER BY id") == [(text,) for text in TEXTS]


def test_a_header_is_no_formula_either_and_wrapped_text_is_not_wrapped_twice(shop, tmp_path):
    report = tmp_path / "r.csv"
    load(text_file(tmp_path / "a.csv", "qty,note,=2+2", 'x,="007",y'), shop, "--report", report)
    header, row = read(report)
    assert (header[2], row[1]) == ('="=2+2"', '="007"')


def test_errors_and_lost_digits_do_not_turn_into_good_text(shop, tmp_path):
    report = tmp_path / "r.csv"
    load(workbook(tmp_path / "a.xlsx", ["qty", "note"], [1, "#N/A"], [2, 110101199003077000]), shop, "--report", report)
    assert load(report, shop, "--json").failed == [2, 3]
    header, first, _ = read(report)
    assert load(write(report, [header, ["1", "mended", *first[2:4], ""]]), shop).status == 0
    assert shop.rows("SELECT note FROM item") == [("mended",)]


def test_an_export_s_rows_come_back_exactly_or_fail(shop, tmp_path):
    report = tmp_path / "r.csv"
    file = text_file(tmp_path / "a.csv", "qty,note", 'x,""', "x,", "x, 007", "x,007", "x,=1+1")
    load(file, shop, "--exact", "--report", report)
    report.write_bytes(report.read_bytes().replace(b"\nx,", b"\n1,"))
    assert load(report, shop, "--exact", "--json").failed == [6]
    assert shop.rows("SELECT note FROM item ORDER BY id") == [("",), (None,), (" 007",), ("007",)]
