"""The formats other than .xlsx and delimited text."""

import datetime as dt
import struct

import pytest
import xlwt

from gui_importer.sources import NO_RESULT, ErrorCell, SheetInfo, Shown, cell_text, open_book
from tests.refusals import refused_with
from tests.sources.files import archive, read, relations, text_file

# Each format holds this table on a sheet called Data, with A2:A3 merged and row 3 hidden, and a hidden sheet Old.
ROWS = {
    2: ["北", "00501", "2024-03-05", "36:00:00", "#DIV/0!"],
    3: ["北", "12.3456", "10:30:00", "TRUE", "two\nlines"],
}
HEADERS = list("abcde")


def xls(folder):
    book = xlwt.Workbook()
    book.dates_1904 = True
    sheet = book.add_sheet("Data")
    book.add_sheet("Old").visibility = 1
    for column, header in enumerate(HEADERS):
        sheet.write(0, column, header)
    sheet.write_merge(1, 2, 0, 0, "北")
    cells = {(1, 1): (501, "00000"), (1, 2): (dt.date(2024, 3, 5), "M/D/YY"), (1, 3): (1.5, "[h]:mm:ss")}
    cells |= {
        (2, 1): (12.3456, "0.00"),
        (2, 2): (0.4375, "h:mm"),
        (2, 3): (True, "General"),
        (2, 4): ("two\nlines", "@"),
    }
    for place, (value, code) in cells.items():
        sheet.write(*place, value, xlwt.easyxf(num_format_str=code))
    sheet.row(1).set_cell_error(4, "#DIV/0!")
    sheet.row(2).hidden = True
    book.save(folder / "t.xls")
    return folder / "t.xls"


def xlsb(folder):
    def record(kind, body=b""):
        return b"".join(bytes([n] if n < 128 else [n & 127 | 128, n >> 7]) for n in (kind, len(body))) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    def row(index, flags=0):
        return record(0, struct.pack("<IIHBB", index, 0, 300, 0, flags))

    def cell(kind, column, style, value):
        return record(kind, struct.pack("<II", column, style) + value)

    sheet = [row(0), *(cell(6, column, 0, text(header)) for column, header in enumerate(HEADERS))]
    sheet += [row(1), cell(7, 0, 0, struct.pack("<I", 1)), cell(2, 1, 1, struct.pack("<i", 50100 << 2 | 3))]
    sheet += [
        cell(5, 2, 2, struct.pack("<d", 45356)),
        cell(2, 3, 3, struct.pack("<d", 1.5)[4:]),
        cell(11, 4, 0, b"\x07"),
    ]
    sheet += [row(2, 0x10), cell(9, 1, 4, struct.pack("<d", 12.3456)), cell(5, 2, 5, struct.pack("<d", 0.4375))]
    sheet += [record(15, bytes(4) + b"\x01"), cell(8, 4, 0, text("two\nlines"))]
    sheet += [record(146), record(176, struct.pack("<4I", 1, 2, 0, 0))]
    styles = [record(44, b"\xa4\x00" + text("00000")), record(47, bytes(4)), record(617)]
    styles += [record(47, struct.pack("<HH", 0, number)) for number in (0, 164, 31, 46, 2, 20)]
    names = [
        record(156, struct.pack("<II", n, n) + text(f"r{n}") + text(name)) for n, name in enumerate(["Data", "Old"])
    ]
    parts = [("worksheet", "one.bin"), ("worksheet", "two.bin"), ("styles", "styles.bin"), ("sharedStrings", "s.bin")]
    return archive(
        folder / "t.xlsb",
        {
            "_rels/.rels": relations(("officeDocument", "xl/workbook.bin")),
            "xl/_rels/workbook.bin.rels": relations(*parts),
            "xl/workbook.bin": b"".join(names),
            "xl/styles.bin": b"".join(styles),
            "xl/s.bin": record(19, b"\0" + text("long" * 99)) + record(19, b"\0" + text("北")),
            "xl/one.bin": b"".join(sheet),
            "xl/two.bin": record(146),
        },
    )


def ods_cell(attributes, text=""):
    return f"<table:table-cell {attributes}>{text and f'<text:p>{text}</text:p>'}</table:table-cell>"


def ods_of(folder, rows):
    numbers = {
        "zip": '<number:number number:decimal-places="0" number:min-integer-digits="5"/>',
        "cents": '<number:number number:decimal-places="2" number:min-integer-digits="1"/>',
        "post": '<number:number number:decimal-places="0" number:min-integer-digits="7">'
        '<number:embedded-text number:position="4">-</number:embedded-text></number:number>',
    }
    styles = "".join(
        f'<number:number-style style:name="N{name}">{xml}</number:number-style>'
        f'<style:style style:name="{name}" style:family="table-cell" style:data-style-name="N{name}"/>'
        for name, xml in numbers.items()
    )
    styles += '<style:style style:name="gone"><style:table-properties table:display="false"/></style:style>'
    columns = '<table:table-column/><table:table-column table:default-cell-style-name="zip"/>'
    tables = f'<table:table table:name="Data">{columns}{rows}</table:table>'
    tables += '<table:table table:name="Old" table:style-name="gone"/>'
    content = f"<office:document-content>{styles}<office:body>{tables}</office:body></office:document-content>"
    return archive(folder / "t.ods", {"content.xml": content})


def ods(folder):
    comment = "<office:annotation><text:p>check this</text:p></office:annotation>"
    rows = [
        "<table:table-row>",
        *(ods_cell("", header) for header in HEADERS),
        "</table:table-row><table:table-row>",
        f'<table:table-cell table:number-rows-spanned="2">{comment}<text:p>北</text:p></table:table-cell>',
        ods_cell('office:value-type="float" office:value="501"'),
        ods_cell('office:value-type="date" office:date-value="2024-03-05"'),
        ods_cell('office:value-type="time" office:time-value="PT36H00M00S"'),
        ods_cell('table:formula="of:=1/0" office:value-type="float" office:value="0"', "#DIV/0!"),
        '</table:table-row><table:table-row table:visibility="filter"><table:covered-table-cell/>',
        ods_cell('table:style-name="cents" office:value-type="currency" office:value="12.3456"', "12.35"),
        ods_cell('office:value-type="time" office:time-value="PT10H30M00S"'),
        ods_cell('office:value-type="boolean" office:boolean-value="true"'),
        ods_cell("", "two</text:p><text:p>lines"),
        '</table:table-row><table:table-row table:number-rows-repeated="1048573">',
        '<table:table-cell table:number-columns-repeated="16384"/></table:table-row>',
    ]
    return ods_of(folder, "".join(rows))


def xml2003(folder):
    def cell(kind, value, attributes=""):
        return f'<Cell {attributes}><Data ss:Type="{kind}">{value}</Data></Cell>'

    codes = {"zip": "00000", "day": "Short Date", "span": "[h]:mm", "cents": "Fixed", "time": "Short Time"}
    xml = [
        '<?xml version="1.0" encoding="GB2312"?>',
        '<Workbook xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet"><Styles>',
        *(f'<Style ss:ID="{name}"><NumberFormat ss:Format="{code}"/></Style>' for name, code in codes.items()),
        '</Styles><Worksheet ss:Name="Data"><Table><Column ss:Index="2" ss:StyleID="zip"/><Row>',
        *(cell("String", header) for header in HEADERS),
        '</Row><Row><Cell ss:MergeDown="1"><Data ss:Type="String"><B>北</B></Data>',
        "<Comment><ss:Data>check this</ss:Data></Comment></Cell>",
        cell("Number", 501),
        cell("DateTime", "2024-03-05T00:00:00.000", 'ss:StyleID="day"'),
        cell("DateTime", "1900-01-01T12:00:00.000", 'ss:StyleID="span"'),
        cell("Error", "#DIV/0!"),
        '</Row><Row ss:Hidden="1">',
        cell("Number", 12.3456, 'ss:Index="2" ss:StyleID="cents"'),
        cell("DateTime", "1899-12-31T10:30:00.000", 'ss:StyleID="time"'),
        cell("Boolean", 1),
        cell("String", "two&#10;lines"),
        '</Row></Table></Worksheet><Worksheet ss:Name="Old">',
        "<WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions></Worksheet></Workbook>",
    ]
    return text_file(folder, "".join(xml), "t.xls", "gbk")


@pytest.mark.parametrize("make", [xls, xlsb, ods, xml2003])
def test_each_format_gives_the_same_table_under_any_name(tmp_path, make):
    path = make(tmp_path).rename(tmp_path / "报表 3.CSV")
    assert open_book(path).sheets == [SheetInfo("Data"), SheetInfo("Old", hidden=True)]
    found = read(path)
    assert found.headers == HEADERS
    assert {number: list(map(cell_text, row)) for number, row in found.rows.items()} == ROWS
    assert list(map(type, found.rows[2])) == [str, Shown, dt.date, dt.timedelta, ErrorCell]
    assert list(map(type, found.rows[3])) == [str, Shown, dt.time, bool, str]
    assert found.rows[3][1].decimals == 2
    assert found.notes == "1 hidden row is read too: 3."


def test_an_xls_formula_that_was_never_calculated(tmp_path):
    book = xlwt.Workbook()
    book.add_sheet("Data").write(0, 0, xlwt.Formula("1+1"))
    book.save(tmp_path / "t.xls")
    assert read(tmp_path / "t.xls", header_row=0).rows == {1: [NO_RESULT]}


def test_a_bare_xls_stream_that_does_not_say_its_code_page(tmp_path):
    def label(row, text):
        return struct.pack("<6H", 0x204, 8 + len(text), row, 0, 0, len(text)) + text

    path = tmp_path / "t.xls"
    start, end = struct.pack("<6H", 0x809, 8, 0, 0x10, 0, 0), struct.pack("<2H", 10, 0)
    path.write_bytes(start + label(0, b"name") + label(1, "李四".encode("gbk")) + end)
    with refused_with("--encoding"):
        read(path)
    assert read(path, encoding="gb18030").rows == {2: ["李四"]}


def test_ods_repeats_spaces_embedded_text_and_missing_results(tmp_path):
    cells = ods_cell('table:number-columns-repeated="2"', 'a<text:s text:c="2"/>b') + ods_cell('table:formula="of:=1"')
    cells += ods_cell('table:style-name="post" office:value-type="float" office:value="600001"')
    found = read(
        ods_of(tmp_path, f'<table:table-row table:number-rows-repeated="2">{cells}</table:table-row>'), header_row=0
    )
    assert [list(map(cell_text, row)) for row in found.rows.values()] == [
        ["a  b", "a  b", NO_RESULT.code, "060-0001"]
    ] * 2


@pytest.mark.parametrize("frame", ["{}", "<table><tr><td>{}</td></tr></table>"])
@pytest.mark.parametrize(("encoding", "meta"), [("utf-8", ""), ("utf-16", ""), ("gbk", '<meta charset="gb2312">')])
def test_html(tmp_path, frame, encoding, meta):
    table = """<table><caption>Stock</caption><TR><th>area<th>code<th>note
        <tr><td rowspan=2>北 喆<td style="mso-number-format:'\\@'">007<td> a &amp;\n <b>b</b><br>c
        <tr style="display: none"><td>&nbsp;<td><table><tr><td>x<td>y</table></table>"""
    page = f"<html><head>{meta}<title>Export</title><style>td {{}}</style></head><body>{frame.format(table)}"
    found = read(text_file(tmp_path, page, "t.xls", encoding))
    assert found.headers == ["area", "code", "note"]
    assert found.rows == {3: ["北 喆", "007", "a & b\nc"], 4: ["北 喆", None, "x y"]}
    assert "1 hidden row" in found.notes


def test_html_that_does_not_say_its_encoding(tmp_path):
    path = text_file(tmp_path, "<table><tr><td>名称</td></tr><tr><td>书</td></tr></table>", "t.xls", "gbk")
    with refused_with("--encoding"):
        read(path)
    assert read(path, encoding="gb18030").rows == {2: ["书"]}
