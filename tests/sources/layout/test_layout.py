import pytest
import xlsxwriter

from gui_importer.errors import Refused, Topic
from gui_importer.sources import Flaw, ReadOptions, TableHint, open_book, seen_rows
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
def test_a_units_row_is_skipped_and_listed(saved, units):
    found = read(saved(f"code,qty,day\n{units}\n{BODY}"))
    assert (found.flaws, found.notes) == ({2: Flaw.UNITS}, "Row 2 holds units or dashes and is skipped.")


@pytest.mark.parametrize("first", ["z,kg,", ",n/a,", "z,-,-", "m,5,", ",(5),", ",(none),"])
def test_a_record_is_not_taken_for_units(saved, first):
    assert read(saved(f"code,qty,day\n{first}\n{BODY}")).flaws.get(2) is not Flaw.UNITS


def test_a_header_repeated_on_each_page_is_skipped(saved):
    found = read(saved(TABLE + "\ufeff" + TABLE))
    assert (found.flaws, found.notes) == ({5: Flaw.HEADER_AGAIN}, "Row 5 repeats the header and is skipped.")


@pytest.mark.parametrize(
    "foot", ["Total,6,", "合 计：,6,", "总计,¥6.00,", "Grand Total,6,-", "TOTAL (3 items),6,", "Total,6"]
)
def test_a_totals_row_is_flagged(saved, foot):
    found = read(saved(f"{TABLE}{foot}\n"))
    assert (found.flaws, found.notes) == ({5: Flaw.TOTALS}, "Row 5 holds totals and is skipped.")


@pytest.mark.parametrize("last", ["d,7,", "Total Recall,7,2024-03-08", "综合计算器,6,2024-03-08", "Total,6,2024-03-08"])
def test_a_last_record_is_not_taken_for_totals(saved, last):
    found = read(saved(f"{TABLE}{last}\n"))
    assert (len(found.rows), found.flaws) == (4, {})


def test_totals_with_decimal_commas_reach_over_many_pages(tmp_path):
    text = "a;b\n" + "x;1.000,25\n" * 9000 + "Subtotal;9.002.250,00\ny;0,5\n\nTotal;9.002.250,50\nSource: our books;\n"
    assert read(text_file(tmp_path, text)).flaws == {9002: Flaw.TOTALS, 9005: Flaw.TOTALS, 9006: Flaw.NOTE}


def test_totals_of_the_rows_that_a_filter_shows(tmp_path):
    assert read(workbook(tmp_path, typed(TABLE + "Total,4"), hidden=[3])).flaws == {5: Flaw.TOTALS}


def test_an_amount_that_is_merged_over_rows_counts_once_in_a_total(tmp_path):
    found = read(workbook(tmp_path, typed("order,item,freight\nA,bolt,30\nA,nut,\nB,saw,12\nTotal,,42"), ["C2:C3"]))
    assert (found.column(2), found.flaws) == ([30, 30, 12, 42], {5: Flaw.TOTALS})


def test_a_column_with_no_header_is_read_beyond_an_empty_one(saved):
    found = read(saved(",,unit,qty,,\nbolt,,box,4,,old\nnut,,box,9,,\nsaw,,each,2,,new\n"))
    assert found.headers == ["Column A", "Column B", "unit", "qty", "Column E", "Column F"]
    assert (found.rows[4][0], found.rows[4][5], found.flaws) == ("saw", "new", {})


@pytest.mark.parametrize("rows", [1, 500])
def test_a_header_that_ends_in_a_comma_has_a_column_there_only_if_a_row_uses_it(tmp_path, rows):
    top = "what,amount,\n" + "shop,5,\n" * rows
    source = open_book(text_file(tmp_path, top + "refund,7,CR\n")).source(ReadOptions())
    *_, last = seen_rows(source)
    assert (source.layout.headers[2:], last.cells, last.flaw) == (("Column C",), ["refund", "7", "CR"], None)
    found = read(text_file(tmp_path, top + "shop, main street,7,\n"))
    assert (found.headers, found.flaws) == (["what", "amount"], {rows + 2: Flaw.SURPLUS})


@pytest.mark.parametrize(
    "text",
    ["land,2023,2024\nUK,1,2\nFR,3,4\n", "land,2023\nUK,1\nFR,3\n", "who,2024-03-05,2024-03-01\nAl,8,7\nBo,6,8\n"],
)
def test_years_and_days_over_amounts_are_a_header(saved, text):
    found = read(saved(text))
    assert (list(found.rows), found.notes) == ([2, 3], "")


def book_of(folder, **sheets):
    with xlsxwriter.Workbook(folder / "t.xlsx") as book:
        for name, text in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(typed(text)):
                sheet.write_row(index, 0, row)
            if name == "Old":
                sheet.hide()
    return folder / "t.xlsx"


@pytest.fixture
def sheets(tmp_path):
    return book_of(tmp_path, Blank="", Old=TABLE, Orders="code,qty\nx,1", Stock=TABLE, Categories=TABLE)


def meant_for(table, *columns):
    return TableHint(table, set(columns).__contains__)


def test_the_sheet_that_is_named_like_the_table_or_matches_it_best_is_read(sheets):
    assert [sheet.hidden for sheet in open_book(sheets).sheets] == [False, True, False, False, False]
    assert read(sheets).layout.options.sheet == "Orders"
    found = read(sheets, meant_for("category", "code", "qty", "day"))
    assert found.notes == "The sheet Categories is read. These sheets are not: Old, Orders, Stock."
    assert read(sheets, TableHint("stock")).layout.options.sheet == "Stock"
    assert read(sheets, sheet="old").layout.options.sheet == "Old"
    better = book_of(sheets.parent, Orders="code,qty\nx,1", Stock=TABLE)
    assert read(better, meant_for("item", "code", "qty", "day")).layout.options.sheet == "Stock"


def test_a_close_call_between_sheets_is_refused(sheets):
    with refused_with(r"More than one sheet.*--sheet: Stock, Categories\."):
        read(sheets, meant_for("item", "code", "qty", "day"))


@pytest.mark.parametrize(
    "front",
    [
        {"目录": "序号,名称\n1,存货"},
        {"Start": "Table,Title\nStock,What we hold\nSales,What went"},
        {"Start": "Annual report"},
    ],
)
def test_a_contents_page_is_not_read(tmp_path, front):
    assert read(book_of(tmp_path, **front, Stock=TABLE, Sales=TABLE)).layout.options.sheet == "Stock"


@pytest.mark.parametrize("name", ["Nowhere", "Blank"])
def test_a_missing_or_empty_sheet_is_a_question(sheets, name):
    with refused_with(f"{name}.*--sheet.*Stock") as refusal:
        open_book(sheets).source(ReadOptions(sheet=name))
    assert refusal.value.question.topic is Topic.SHEET


@pytest.mark.parametrize(
    "text",
    [
        "1,5,20,300\n2,6,21,305\n3,4,22,310\n",
        "2024-01-05,2024-01-09,Ann\n2024-01-06,2024-02-01,Bob\n",
        "张三,N/A,100\n李四,5,200\n王五,6,250\n",
        "Ann,ann@example.com\nBob,bob@example.com\n",
    ],
)
def test_a_first_record_that_could_pass_for_a_header_is_not_lost(tmp_path, text):
    with pytest.raises(Refused, match="looks like data"):
        open_book(text_file(tmp_path, text)).source(ReadOptions()).check_header()


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("填表须知", [["1. 请勿修改表头"], ["2. 金额保留两位"]]),
        ("Sheet1", [["年度报表"], ["编制单位：", "华星"], ["编制日期：", "2024-03-01"]]),
    ],
)
def test_instructions_and_a_cover_are_passed_over(tmp_path, name, rows):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        for sheet, lines in ((book.add_worksheet(name), rows), (book.add_worksheet("明细"), [["品名"], ["米"]])):
            for index, line in enumerate(lines):
                sheet.write_row(index, 0, line)
    assert read(path).rows == {2: ["米"]}
