import datetime as dt
import itertools

import openpyxl
import pytest
import xlsxwriter

from gui_importer.mapping import REASON_HEADER, ROW_HEADER
from gui_importer.reports import workbook as workbook_report
from gui_importer.sources import ReadOptions, open_book
from tests.cli.running import ITEM, load, run, text_file, workbook

NOTES = "CREATE TABLE item (id {serial}, code VARCHAR(20) NOT NULL UNIQUE, qty INTEGER, note TEXT)"


@pytest.fixture
def report(tmp_path):
    return tmp_path / "report.xlsx"


def mend(path, **cells):
    book = openpyxl.load_workbook(path)
    for place, value in cells.items():
        book["Failed"][place] = value
    book.save(path)


def cells_of(path, sheet=None):
    book = open_book(path)
    return [row for chunk in book.source(ReadOptions(sheet, header_row=1)).chunks() for row in chunk.rows]


def marked(sheet):
    return [cell.coordinate for row in sheet.iter_rows(min_row=2) for cell in row if cell.fill.fill_type]


def test_mended_rows_go_in_and_the_rest_fail_again_round_after_round(db, tmp_path, report):
    db.execute(ITEM)
    rows = [["Stock"], [], ["编号", "qty", "remark"], ["a", 1, "x"], ["007", "many", "y"], ["c", -3], ["d", "#DIV/0!"]]
    assert load(workbook(tmp_path / "a.xlsx", *rows), db, "--map", "编号=code", "--report", report).status == 1
    mend(report, B2=2)
    second = tmp_path / "second.xlsx"
    assert load(report, db, "--sheet", "Failed", "--report", second, "--json").failed == [3, 4]
    assert next(openpyxl.load_workbook(second)["Failed"].values) == ("编号", "qty", "remark", ROW_HEADER, REASON_HEADER)
    mend(second, B2=3, B3=4)
    assert load(second, db, "--sheet", "Failed").status == 0
    assert db.rows("SELECT code, qty FROM item ORDER BY qty") == [("a", 1), ("007", 2), ("c", 3), ("d", 4)]


def test_the_sheets_and_their_look(sqlite_db, tmp_path, report):
    sqlite_db.execute(ITEM)
    rows = [["code", "qty"], ["a ", 1], ["007", "many"], [None, 3], [110101199003077000, 4]]
    load(workbook(tmp_path / "a.xlsx", *rows), sqlite_db, "--report", report)
    book = openpyxl.load_workbook(report)
    failed = book["Failed"]
    assert book.sheetnames == ["Summary", "Failed", "Corrected"]
    assert {("Read", 4), ("Failed", 3), ("Table", "item")} <= {row[:2] for row in book["Summary"].values}
    assert [row[2] for row in failed.values] == [ROW_HEADER, 3, 4, 5]
    assert "many" in failed["D2"].value
    assert marked(failed) == ["B2", "A3", "A4"]
    assert [cell.number_format for cell in failed["A"][1:]] == ["@"] * 3
    assert failed.freeze_panes == "A2"
    assert failed.column_dimensions["D"].width > len(failed["D2"].value)
    assert list(book["Corrected"].values)[1][:4] == (2, "code", "a ", "a")


@pytest.mark.parametrize("date_1904", [False, True])
def test_every_kind_of_cell_reads_back_the_same(sqlite_db, tmp_path, report, date_1904):
    texts = ["=1+1", "<b>", "<r>x</r>", "a\x01b\x1f", "a\r\nb\tc", "_x000D_", "_x005F_", "  x ", "#N/A", "007", "😀茶"]
    values = [
        *((text, "General") for text in texts),
        *((number, "General") for number in (0.1, -5, 13800138000123, 1.10101199003077e17, 1e-9, True)),
        (7, "00000"),
        (12.3456, "0.00"),
        (0.123456, "0.0%"),
        (dt.date(2024, 2, 29), "d mmm yyyy"),
        (dt.datetime(2024, 3, 5, 10, 30, 1, 250_000), "yyyy-mm-dd hh:mm:ss.000"),
        (dt.time(23, 59, 59), "h:mm:ss"),
        (dt.timedelta(hours=36, seconds=1), "[h]:mm:ss"),
    ]
    file = tmp_path / "a.xlsx"
    with xlsxwriter.Workbook(file, {"strings_to_formulas": False, "date_1904": date_1904}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["code", "qty", "anything"])
        for row, (value, number_format) in enumerate(values, 1):
            sheet.write_row(row, 0, [f"c{row}", "bad"])
            sheet.write(row, 2, value, book.add_format({"num_format": number_format}))
    sqlite_db.execute(ITEM)
    load(file, sqlite_db, "--report", report)
    back = [row[2] for row in cells_of(report, "Failed")]
    assert back == [row[2] for row in cells_of(file)]
    assert back[: len(texts)] == texts


@pytest.mark.parametrize("saved_again", [False, True])
def test_cells_with_no_value_fail_again_even_in_a_text_column(sqlite_db, tmp_path, report, saved_again):
    file = tmp_path / "a.xlsx"
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["code", "a", "b", "c"])
        sheet.write(0, 1, "note")
        sheet.write_formula(1, 1, "=1/0", None, "#DIV/0!")
        sheet.write_formula(2, 1, "=1+1", None, "")
        sheet.write_formula(3, 1, '=DISPIMG("ID_1",1)', None, '=DISPIMG("ID_1",1)')
    sqlite_db.execute(NOTES)
    assert load(file, sqlite_db, "--report", report, "--json").failed == [2, 3, 4]
    assert openpyxl.load_workbook(report, data_only=True)["Failed"]["B2"].value == "#DIV/0!"
    if saved_again:
        mend(report)
    assert load(report, sqlite_db, "--sheet", "Failed", "--json").failed == [2, 3, 4]


def test_control_characters_and_their_look_alikes_come_back_in_any_order(sqlite_db, tmp_path, report):
    parts = ["_", "_x000D", "_x000D_", "x0041_", "_x005F", "\x00", "\x01", "\r", "\n", "\ufffe"]
    texts = ["".join(some) for some in itertools.product(parts, repeat=3)]
    sqlite_db.execute(NOTES)
    file = text_file(tmp_path / "a.csv", "code,qty,note", *(f'a,x,"{text}"' for text in texts))
    load(file, sqlite_db, "--report", report)
    assert [row[2] for row in cells_of(report, "Failed")] == texts


def test_what_the_whole_file_settled_holds_for_the_few_failed_rows(sqlite_db, tmp_path, report):
    sqlite_db.execute(
        "CREATE TABLE item (code VARCHAR(9) PRIMARY KEY, qty INTEGER, day DATE, price DECIMAL(9, 3))",
        "INSERT INTO item (code) VALUES ('007')",
    )
    file = text_file(tmp_path / "a.csv", "code;qty;day;price", "a;1;25/3/2024;2,5", '="007";x;3/4/2024;1,234')
    load(file, sqlite_db, "--mode", "upsert", "--report", report)
    mend(report, B2="2")
    assert load(report, sqlite_db, "--sheet", "Failed").status == 0
    assert sqlite_db.rows("SELECT * FROM item WHERE code = '007'") == [("007", 2, "2024-04-03", 1.234)]


def test_a_file_with_no_header_comes_back_too(sqlite_db, tmp_path, report):
    sqlite_db.execute(ITEM)
    file = text_file(tmp_path / "a.csv", "a,1", "b,x")
    load(file, sqlite_db, "--header-row", 0, "--map", "A=code", "--map", "B=qty", "--report", report)
    mend(report, B2=2)
    assert load(report, sqlite_db, "--sheet", "Failed").status == 0
    assert sqlite_db.rows("SELECT code, qty FROM item") == [("a", 1), ("b", 2)]


def test_empty_text_in_an_export_does_not_turn_into_null_unasked(sqlite_db, tmp_path, report):
    sqlite_db.execute(NOTES)
    load(text_file(tmp_path / "a.csv", "code,qty,note", 'a,x,""', "b,x,"), sqlite_db, "--exact", "--report", report)
    mend(report, B2=1, B3=2)
    assert load(report, sqlite_db, "--sheet", "Failed", "--json").failed == [2]
    assert "empty text" in openpyxl.load_workbook(report)["Failed"]["F2"].value
    assert sqlite_db.rows("SELECT code, note FROM item") == [("b", None)]


def test_surplus_fields_are_kept_and_fail_until_cleared(sqlite_db, tmp_path, report):
    sqlite_db.execute(NOTES)
    file = text_file(tmp_path / "a.csv", "code,note", "a,fine", "b,red,green", "c,fine")
    load(file, sqlite_db, "--report", report)
    second = tmp_path / "second.xlsx"
    assert load(report, sqlite_db, "--sheet", "Failed", "--report", second, "--json").failed == [2]
    failed = openpyxl.load_workbook(second)["Failed"]
    assert (failed["E2"].value, marked(failed)) == ("green", ["E2"])
    mend(second, B2="red,green", E2=None)
    assert load(second, sqlite_db, "--sheet", "Failed").status == 0
    assert sqlite_db.rows("SELECT note FROM item WHERE code = 'b'") == [("red,green",)]


def test_text_too_long_for_excel_is_never_imported_cut_short(sqlite_db, tmp_path, report):
    sqlite_db.execute(NOTES)
    load(text_file(tmp_path / "a.csv", "code,qty,note", "a,x," + "y" * 40_000), sqlite_db, "--report", report)
    mend(report, B2=1)
    assert "too long for Excel" in openpyxl.load_workbook(report)["Failed"]["E2"].value
    assert load(report, sqlite_db, "--sheet", "Failed", "--json").failed == [2]


def test_more_rows_than_a_sheet_holds_go_on_to_further_sheets(sqlite_db, tmp_path, report, monkeypatch):
    monkeypatch.setattr(workbook_report, "SHEET_ROWS", 2)
    sqlite_db.execute(ITEM)
    file = text_file(tmp_path / "a.csv", "编号,qty", *(f"c{n},x" for n in range(4)))
    load(file, sqlite_db, "--map", "编号=code", "--report", report)
    book = openpyxl.load_workbook(report)
    assert book.sheetnames == ["Summary", "Failed", "Failed 2", "Corrected"]
    assert [row[0] for row in book["Failed 2"].values] == ["编号", "c2", "c3"]
    assert any("Failed 2" in str(row) for row in book["Summary"].values)
    assert load(report, sqlite_db, "--sheet", "Failed 2", "--json").failed == [2, 3]


def test_a_clean_run_has_a_report_with_nothing_to_mend(sqlite_db, tmp_path, report):
    sqlite_db.execute(ITEM)
    run_id = load(text_file(tmp_path / "a.csv", "code,qty", "a,1"), sqlite_db, "--json").json["run"]
    assert run("report", run_id, report).status == 0
    assert list(openpyxl.load_workbook(report)["Failed"].values) == [("code", "qty", ROW_HEADER, REASON_HEADER)]


def test_a_report_is_read_from_its_failed_sheet_although_another_fits_the_table_better(sqlite_db, tmp_path):
    sqlite_db.execute("CREATE TABLE item (code TEXT, qty INTEGER)")
    report, file = tmp_path / "r.xlsx", workbook(tmp_path / "a.xlsx", ["Ref", "Many"], ["a", "x"])
    load(file, sqlite_db, "--map", "Ref=code", "--map", "Many=qty", "--report", report)
    book = openpyxl.load_workbook(report)
    book["Failed"]["B2"] = 7
    scratch = book.create_sheet("Scratch")
    for row in (["code", "qty"], ["z", 1]):
        scratch.append(row)
    book.save(report)
    assert load(report, sqlite_db).status == 0
    assert sqlite_db.rows("SELECT * FROM item") == [("a", 7)]
