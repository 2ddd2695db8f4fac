import openpyxl
import pytest

from tests.cli.running import load, run, text_file

MEMBERS = ["007", "a, b", "=1+1", *(f"size number {n}" for n in range(40))]
ENUM = ", ".join(f"'{member}'" for member in MEMBERS)
TABLES = {
    "mysql": [
        f"""CREATE TABLE item (id {{serial}}, code VARCHAR(9) NOT NULL COMMENT '编号', size ENUM({ENUM}),
        ok BOOLEAN, qty INT, big BIGINT, twice INT AS (qty * 2))"""
    ],
    "postgresql": [
        f"CREATE TYPE size AS ENUM ({ENUM})",
        """CREATE TABLE item (id {serial}, code VARCHAR(9) NOT NULL, size size, ok BOOLEAN, qty INT, big BIGINT,
        twice INT GENERATED ALWAYS AS (qty * 2) STORED)""",
        "COMMENT ON COLUMN item.code IS '编号'",
    ],
}


def template(db, path):
    return run("template", path, "--db", db.url, "--table", "item")


@pytest.mark.parametrize("db", TABLES, indirect=True)
def test_a_template_guides_and_imports_as_it_is(db, tmp_path):
    db.execute(*TABLES[db.family])
    path = tmp_path / "item.xlsx"
    assert template(db, path).status == 0
    book = openpyxl.load_workbook(path)
    sheet = book["item"]
    assert [cell.value for cell in sheet[1]] == ["code *", "size", "ok", "qty", "big"]
    assert sheet["A1"].comment.text.startswith("编号\nRequired.")
    assert [sheet.column_dimensions[letter].number_format for letter in "ABE"] == ["@"] * 3
    lists = {str(rule.sqref): rule.formula1 for rule in sheet.data_validations.dataValidation}
    assert lists == {"B2:B1048576": f"Lists!$B$1:$B${len(MEMBERS)}", "C2:C1048576": '"TRUE,FALSE"'}
    assert [cell.value for cell in book["Lists"]["B"]] == MEMBERS
    sheet.append(["007", "a, b", True, 2, "1234567890123456789"])
    book.save(path)
    result = load(path, db, "--json")
    assert (result.status, result.json["corrected"]) == (0, 0)
    assert db.rows("SELECT * FROM item") == [(1, "007", "a, b", True, 2, 1234567890123456789, 4)]


def test_names_that_differ_only_in_punctuation_still_match(sqlite_db, tmp_path):
    sqlite_db.execute('CREATE TABLE item (a_b TEXT NOT NULL, ab TEXT NOT NULL, "=c" TEXT NOT NULL)')
    template(sqlite_db, tmp_path / "t.xlsx")
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    book.active.append(["x", "y", "z"])
    book.active["C1"].data_type = "s"
    book.save(tmp_path / "t.xlsx")
    load(tmp_path / "t.xlsx", sqlite_db)
    assert sqlite_db.rows("SELECT * FROM item") == [("x", "y", "z")]


def test_a_filled_in_file_is_not_replaced(sqlite_db, tmp_path):
    sqlite_db.execute("CREATE TABLE item (code TEXT)")
    path = text_file(tmp_path / "t.xlsx", "work")
    assert (template(sqlite_db, path).status, path.read_text()) == (2, "work\n")
