"""Cells that can be read in two ways: what settles them, and what is said if nothing does."""

import datetime as dt
import subprocess
import sys
from dataclasses import replace
from decimal import Decimal as D

import pytest

from gui_importer.cli.terminal import advised
from gui_importer.errors import Refused
from gui_importer.mapping import Converter, Feed, Plan, Profile, survey
from gui_importer.sources import ReadOptions, open_book
from gui_importer.targets import Kind
from tests.mapping.making import Fails, chunk, column, converter, layout, outcome, outcomes, table
from tests.sources.files import text_file, workbook

DATE, STAMP, WHOLE = column(Kind.DATE), column(Kind.DATETIME), column(Kind.INTEGER)
NUMBER, CENTS = column(Kind.DECIMAL), column(Kind.DECIMAL, precision=12, scale=2)


def read(path, target, *others):
    """The outcomes in the column v, and the notes."""
    source, into = open_book(path).source(ReadOptions(header_row=1)), table(target, *others)
    found = survey(source, into, Profile())
    converted = Converter(replace(found.plan, feeds=found.plan.feeds[:1]), into).convert(next(source.chunks()))
    return [getattr(each, "value", each) for each in outcomes(converted)], " ".join(found.notes)


@pytest.mark.parametrize("fed", [True, False])
@pytest.mark.parametrize(
    ("target", "text", "value", "note"),
    [
        (CENTS, "v;w\n2.000 €;40,5", 2000, "decimal comma, as '40,5' in 'w' shows"),
        (NUMBER, "v\tw\n1.234\t0,5", 1234, "decimal comma, as '0,5' in 'w' shows"),
        (WHOLE, 'v,w\n"1,500","1,234.50"', 1500, "decimal point, as '1,234.50' in 'w' shows"),
        (NUMBER, "v;w\n1.234;0.5", D("1.234"), "decimal point, as '0.5' in 'w' shows"),
        (NUMBER, "v;w\n1.5;2,5", D("1.5"), ""),
        (NUMBER, "v;w\n1.234E+02;2,5", D("123.4"), ""),
        (DATE, "v,w\n3/4/2024,25/4/2024", dt.date(2024, 4, 3), "day first, as '25/4/2024' in 'w' shows"),
        (DATE, "v,w\n3/4/2024,4/25/2024", dt.date(2024, 3, 4), "month first, as '4/25/2024' in 'w' shows"),
    ],
)
def test_other_columns_settle_what_a_column_leaves_open(tmp_path, target, text, value, note, fed):
    other = [column(Kind.DATE if target is DATE else Kind.DECIMAL, "w")] * fed
    values, notes = read(text_file(tmp_path, text), target, *other)
    assert values == [value]
    assert note in notes


@pytest.mark.parametrize(
    ("target", "text"),
    [
        (NUMBER, "v;w\n1.234;x"),
        (NUMBER, "v,w\n2.125 €,x"),
        (WHOLE, "v,w\n25.000,x"),
        (CENTS, "v,w\n2.500,x"),
        (WHOLE, "v;w;x\n1,500;0,5;0.5"),
        (WHOLE, "v;w\n1,500;0.5\n2;see note"),
        (DATE, "v,w,x\n3/4/2024,25/4/2024,4/25/2024"),
    ],
)
def test_the_user_is_asked_if_they_disagree_or_show_nothing(tmp_path, target, text):
    with pytest.raises(Refused) as refused:
        read(text_file(tmp_path, text), target)
    assert refused.value.question.column == "v"


def test_a_point_with_nothing_against_it_is_a_decimal_point(tmp_path):
    assert read(text_file(tmp_path, "v,w\n25.000,x\n1.234,y"), NUMBER)[0] == [25, D("1.234")]


@pytest.mark.parametrize(("typed", "last"), [("€5", Fails("mixed-currencies")), ("$5", 5)])
def test_a_typed_sign_is_compared_with_its_column_s_number_format(tmp_path, typed, last):
    dollars = '"$"#,##0.00'
    assert read(workbook(tmp_path, [["v"], [(7, dollars)], [typed]]), CENTS)[0] == [7, last]
    assert read(workbook(tmp_path, [["v", "w"], [7, (1, dollars)], [typed, (2, dollars)]]), CENTS)[0] == [7, 5]


def test_date_cells_that_excel_may_have_swapped_are_pointed_out(tmp_path):
    rows = [["v"], [(dt.date(2024, 5, 3), "m/d/yy")], ["25/03/2024"]]
    assert "2024-05-03 was meant as 2024-03-05" in read(workbook(tmp_path, rows), DATE)[1]
    assert "swapped" not in read(workbook(tmp_path, [*rows, [(dt.date(2024, 3, 26), "m/d/yy")]]), DATE)[1]


@pytest.mark.parametrize(
    "text",
    [
        *("7 mars 2024", "7. März 2024", "07-Mrz-24", "7 de marzo de 2024", "7 марта 2024 г.", "2024. március 7."),
        *("jeudi 7 mars 2024", "Donnerstag, 7. Ma\u0308rz 2024", "7 Μαρτίου 2024", "7 มี.ค. 2024", "7 MARCO 2024"),
    ],
)
def test_month_names_of_other_languages(text):
    assert outcome(DATE, text) == dt.date(2024, 3, 7)


@pytest.mark.parametrize(
    ("beside", "first"),
    [
        ("1 styczeń 2024", dt.date(2024, 11, 5)),
        ("1 siječanj 2024", dt.date(2024, 10, 5)),
        ("1 Jan 2024", Fails("ambiguous-date")),
    ],
)
def test_a_name_that_clashes_needs_its_column_to_show_the_language(tmp_path, beside, first):
    assert read(text_file(tmp_path, f"v\n5 listopad 2024\n{beside}"), DATE)[0] == [first, dt.date(2024, 1, 1)]


def test_english_dates_do_not_load_babel():
    code = "import sys, gui_importer.mapping.casts.moments as m; m.read_moment('5 Mar 2024'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "babel" not in loaded


@pytest.mark.parametrize("target", [DATE, STAMP])
@pytest.mark.parametrize(
    "text",
    [
        *("2567-02-25", "25/02/2567", "2567/2/25 0:00", "25 ก.พ. 2567"),
        *("113/02/25", "0113-02-25", "民國113年2月25日", "1130225"),
    ],
)
def test_a_year_of_another_era_fails_and_names_the_format_that_reads_it(target, text):
    (failure,) = converter(target).convert(chunk([[text]])).failures[0]
    assert failure.kind == "other-era"
    spelt = failure.reason.remedies[0].values[0].removeprefix("v=")
    assert outcome(target, text, date_format=spelt).isoformat().startswith("2024-02-25")


def test_years_that_stay_as_they_are():
    assert outcome(DATE, "2567-03-25", exact=True) == dt.date(2567, 3, 25)
    version_1 = Plan(layout("v"), (Feed(0, "v"),), version=1)
    assert outcomes(Converter(version_1, table(DATE)).convert(chunk([["2567-03-25"]]))) == [dt.date(2567, 3, 25)]
    assert outcome(DATE, "9999-12-31") == dt.date.max
    assert outcome(DATE, "29/02/67", date_format="DD/MM/BB") == dt.date(2024, 2, 29)


@pytest.mark.parametrize(
    ("row", "advice"),
    [
        (["-"], "v: '-' is not a number. If that stands for no value, use --null -."),
        (["a\\", "b"], "use --escape '\\'."),
        (["'a", "b'"], "If single quotes enclose this file's fields, use --quote"),
    ],
)
def test_a_reason_offers_its_remedy(tmp_path, row, advice):
    source = open_book(text_file(tmp_path, "v\n" + ",".join(row))).source(ReadOptions(header_row=1))
    plan = survey(source, table(WHOLE), Profile()).plan
    assert advice in advised(Converter(plan, table(WHOLE)).convert(next(source.chunks())).failures[0][0].reason)
