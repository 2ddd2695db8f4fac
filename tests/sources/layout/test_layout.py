import pytest
import xlsxwriter

from gui_importer.errors import Refused, Topic
from gui_importer.sources import Flaw, ReadOptions, open_book
from tests.refusals import refused_with
from tests.sources.files import read, text_file, workbook

BODY = "a,1,2024-03-05\nb,2,2024-03-06\nc,3,2024-03-07\n"
TABLE = "code,qty,day\n" + BODY


def typed(text):
    return [
        [float(field) if field.isdigit() else field or None for field in line.split(",")] for line in text.splitlines()
    ]


@pytest.fixture(params=["text", "workbook"])
def saved(request, tmp_path):
    """Saves lines of fields in either kind of file."""
    return lambda text: text_file(tmp_path, text) if request.param == "text" else workbook(tmp_path, typed(text))


@pytest.mark.parametrize(
    ("text", "header_row"),
    [
        ("Stock list\n\n" + TABLE, 3),
        ("Stock list,,\n,,\n" + TABLE, 3),
        ("Stock list,,March\n" + TABLE, 2),
        ("Account:,123\nPeriod:,March\n" + TABLE, 3),
        ("Account,123\nOwner,Li Si\n\n" + TABLE, 4),
        ("单位：某公司,部门：财务,日期：2024-03-05\n" + TABLE, 2),
        ("Owner,Li Si,2024\n\n" + TABLE, 3),
        ("in,out\n5,6\n\n" + TABLE, 4),
        ("note\n" * 40 + TABLE, 41),
        ("Title\nNote\nday,text,sum,left\n2024-03-05,x,1,2\n" + "small print\n" * 9, 3),
        ("Title\n\nname,town,land\n", 3),
        ("Title\nname,town\nAl,York\nBo,Hull\n", 2),
        ("Made by,Li Si\n\nname,town,land\nAl,York,UK\nBo,Hull,UK\n", 3),
        ("Title\nland,2023,2024\nUK,1,2\nFR,3,4\n", 2),
        ("Parcel numbers\n\nnumber\n1\n2\n3\n", 3),
        # The first row is the header, however much a later one looks like it.
        ("code,qty\na,lots\nb,2\nc,3\n", 1),
        ("code,qty\n\na,lots\nb,2\nc,3\n", 1),
        ("name,,land\nAl,York,UK\nBo,Hull,UK\n", 1),
        ("name,town,note\nAl,,\nBo,Hull,x\nCy,York,y\n", 1),
        (",value\n0,5\n1,6\n", 1),
        (",,mean\na,x,5\nb,y,6\nc,z,7\n", 1),
        ("name\nAl\n\nBo\nCy\n", 1),
        ("Name:,Town:\nAl,York\nBo,Hull\n", 1),
    ],
)
def test_the_header_is_found(saved, text, header_row):
    found = read(saved(text))
    assert found.layout.options.header_row == header_row
    assert list(found.rows) == [n for n, line in enumerate(text.splitlines(), 1) if n > header_row and line]


def test_a_single_column_keeps_its_header_above_lines_with_commas(tmp_path):
    found = read(text_file(tmp_path, "name\nAl\nSmith, John\nDoe, Jane\nBo\nCy\n"))
    assert (found.headers, found.flaws) == (["name"], {3: Flaw.SURPLUS, 4: Flaw.SURPLUS})


def test_rows_above_the_header_are_listed(saved):
    assert read(saved("Title\nMarch\n\nNote\n" + TABLE)).notes == "Rows 1-2, 4 are above the header and are left out."


def test_a_header_that_looks_like_data_is_pointed_out(saved):
    assert "looks like data" in read(saved(BODY)).notes


def test_the_targets_columns_settle_what_looks_cannot(saved):
    path = saved("姓名,城市\nname,town\nAl,York\ntown,Hull\n")
    assert read(path).layout.options.header_row == 1
    assert read(path, {"name", "town"}.__contains__).layout.options.header_row == 2
    assert read(path, {"Hull"}.__contains__).layout.options.header_row == 1


def test_a_named_header_row_wins(saved):
    assert read(saved("x,y,z\n" * 400 + TABLE), header_row=401).headers == ["code", "qty", "day"]
    with pytest.raises(Refused, match="Row 2 is empty") as refusal:
        read(saved("Title\n\n" + TABLE), header_row=2)
    assert refusal.value.question.topic is Topic.HEADER_ROW


def test_no_header(saved):
    found = read(saved(BODY), header_row=0)
    assert (found.headers, list(found.rows), found.notes) == (["A", "B", "C"], [1, 2, 3], "")


def test_a_table_away_from_the_corner_with_blank_and_repeated_headers(saved):
    found = read(saved("\n,, a ,,b,,b,\n,,p,,q,r,s,t\n\n,,u,,v,w,x,y\n"))
    assert (found.layout.first_column, found.headers) == (2, ["a", "Column D", "b", "Column F", "b", "Column H"])
    assert found.rows == {3: ["p", None, "q", "r", "s", "t"], 5: ["u", None, "v", "w", "x", "y"]}


def test_cells_beside_the_table_are_listed(tmp_path):
    found = read(workbook(tmp_path, typed("a,b\n1,2,,,check\n3,4\n5,6\n,,,,later")))
    assert (found.headers, list(found.rows)) == (["a", "b"], [2, 3, 4])
    assert found.notes == "2 cells are outside the table and are left out: E2, E5."


@pytest.mark.parametrize(
    ("top", "merges", "headers"),
    [
        ("name,Price,\n,min,max", ["A1:A2", "B1:C1"], ["name", "Price min", "Price max"]),
        ("name,Price,\n,min,max", [], ["name", "Price min", "Price max"]),
        ("name,Sales,\n,2023,2024", ["A1:A2", "B1:C1"], ["name", "Sales 2023", "Sales 2024"]),
        (",Price,\nname,min,max", ["B1:C1"], ["name", "min", "max"]),
        ("name,Weight\n,(kg)", ["A1:A2"], ["name", "Weight (kg)"]),
        (",2023,,2024,\nname,in,out,in,out", [], ["name", "2023 in", "2023 out", "2024 in", "2024 out"]),
        (
            "id,Sales,,\n,Home,,Abroad\n,N,S,",
            ["A1:A3", "B1:D1", "B2:C2", "D2:D3"],
            ["id", "Sales Home N", "Sales Home S", "Sales Abroad"],
        ),
        ("Stock list,,\nname,min,max", ["A1:C1"], ["name", "min", "max"]),
        ("单位：甲,,日期：今天,\nname,a,b,c", ["A1:B1", "C1:D1"], ["name", "a", "b", "c"]),
    ],
)
def test_headers_of_several_rows(tmp_path, top, merges, headers):
    body = [["x", *range(1, len(headers))]] * 3
    found = read(workbook(tmp_path, typed(top) + body, merges))
    assert (found.headers, list(found.rows.values())) == (headers, body)


def test_a_sub_label_stands_alone_where_that_feeds_a_column(tmp_path):
    path = workbook(tmp_path, typed("name,Contact,\n,phone,mail\nAl,x,y"), ["A1:A2", "B1:C1"])
    found = read(path, {"name", "phone"}.__contains__)
    assert found.headers == ["name", "phone", "Contact mail"]
    assert found.notes == "Rows 1-2 are read together as the header."


def test_a_header_merged_sideways_does_not_take_the_first_record(tmp_path):
    found = read(workbook(tmp_path, typed("name,address,,note\nAl,High St,York,\nBo,Low St,Hull,x"), ["B1:C1"]))
    assert list(found.rows) == [2, 3]


@pytest.mark.parametrize("units", [",kg,yyyy-mm-dd", "单位,万元,", "-,(m/s),-", "[text],[mg/L],"])
def test_a_units_row_is_left_out_and_listed(saved, units):
    found = read(saved(f"code,qty,day\n{units}\n{BODY}"))
    assert (list(found.rows), found.notes) == ([3, 4, 5], "Row 2 holds units or dashes and is left out.")


@pytest.mark.parametrize("first", ["z,kg,", ",n/a,", "z,-,-", "m,5,", ",(5),", ",(none),"])
def test_a_record_is_not_taken_for_units(saved, first):
    assert list(read(saved(f"code,qty,day\n{first}\n{BODY}")).rows) == [2, 3, 4, 5]


def test_a_header_repeated_on_each_page_is_left_out(saved):
    found = read(saved(TABLE + TABLE))
    assert (len(found.rows), found.notes) == (6, "Row 5 repeats the header and is left out.")


@pytest.mark.parametrize(
    "foot", ["Total,6,", "合 计：,6,", "总计,¥6.00,", "Grand Total,6,-", "TOTAL (3 items),6,", "Total,6"]
)
def test_a_totals_row_is_flagged(saved, foot):
    found = read(saved(f"{TABLE}{foot}\n"))
    assert (found.flaws, found.notes) == ({5: Flaw.TOTALS}, "Row 5 holds totals and is skipped.")


@pytest.mark.parametrize(
    "last", ["Total,7,", "d,6,", "Total Recall,6,", "综合计算器,6,", "Total,6,Paris", "Total,6,2024-03-08"]
)
def test_a_last_record_is_not_taken_for_totals(saved, last):
    found = read(saved(f"{TABLE}{last}\n"))
    assert (len(found.rows), found.flaws) == (4, {})


@pytest.mark.parametrize(
    ("foot", "skipped", "last"),
    [
        ("Total stock,6,3 items", [5], 5),
        ("共3条,6,", [5], 5),
        ("Total,6,\nAverage,2,", [5, 6], 6),
        ("Total,6,\nThank you,,\nPrinted,2024-03-08,", [5], 5),
        ("Max,2,", [], 5),
        ("Subtotal,6,\nMax,2,\nTotal,8,", [7], 7),
        ("(3 rows affected),,", [], 4),
        ("\u200b,,", [], 4),
        ("\ufeffcode,qty,day", [], 4),
    ],
)
def test_what_reports_and_consoles_add_at_the_foot_is_no_record(tmp_path, foot, skipped, last):
    found = read(text_file(tmp_path, f"code,qty,day\n{BODY}{foot}\n"))
    assert (list(found.flaws), max(found.rows)) == (skipped, last)


def test_a_line_of_dashes_under_the_header_is_left_out(saved):
    assert list(read(saved(f"code,qty,day\n----,--,---\n{BODY}")).rows) == [3, 4, 5]


def test_totals_with_decimal_commas_subtotals_and_a_footnote(tmp_path):
    text = "a;b\n" + "x;1.000,25\n" * 9000 + "Subtotal;9.002.250,00\ny;0,5\n\nTotal;9.002.250,50\nSource: our books\n"
    found = read(text_file(tmp_path, text))
    assert (found.flaws, max(found.rows)) == ({9005: Flaw.TOTALS}, 9005)
    assert "Row 9006 is a note below the table" in found.notes


def test_totals_of_the_rows_that_a_filter_shows(tmp_path):
    assert read(workbook(tmp_path, typed(TABLE + "Total,4"), hidden=[3])).flaws == {5: Flaw.TOTALS}


def test_only_what_is_worded_and_placed_like_a_footnote_is_left_out(saved):
    assert list(read(saved(TABLE + "\n注：仅供参考\n第二行\n")).rows) == [2, 3, 4]
    assert list(read(saved(TABLE + "\nd\n")).rows) == [2, 3, 4, 6]


@pytest.fixture
def sheets(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        for name, text in {"Blank": "", "Old": TABLE, "Cover": "code,by\nx,y", "Stock": TABLE, "More": TABLE}.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(typed(text)):
                sheet.write_row(index, 0, row)
        book.get_worksheet_by_name("Old").hide()
    return tmp_path / "t.xlsx"


def test_the_first_visible_sheet_that_matches_is_read(sheets):
    assert [sheet.hidden for sheet in open_book(sheets).sheets] == [False, True, False, False, False]
    assert read(sheets).layout.options.sheet == "Cover"
    found = read(sheets, {"code", "qty", "day"}.__contains__)
    assert found.notes == "The sheet Stock is read. These sheets are not: Old, Cover, More."
    assert read(sheets, sheet="old").layout.options.sheet == "Old"


@pytest.mark.parametrize("name", ["Nowhere", "Blank"])
def test_a_missing_or_empty_sheet_is_a_question(sheets, name):
    with refused_with(f"{name}.*--sheet.*Stock") as refusal:
        open_book(sheets).source(ReadOptions(sheet=name))
    assert refusal.value.question.topic is Topic.SHEET
