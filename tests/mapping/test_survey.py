import datetime as dt
from dataclasses import replace
from decimal import Decimal as D
from pathlib import PurePath

import pytest

from gui_importer.errors import Cancelled, Refused, Topic
from gui_importer.mapping import (
    REASON_HEADER,
    ROW_HEADER,
    Blank,
    ColumnOptions,
    Converter,
    DateOrder,
    DecimalMark,
    Mode,
    NameOf,
    Profile,
    Rule,
    plan_from_json,
    plan_to_json,
    survey,
)
from gui_importer.sources import Flaw, ReadOptions, Shown, open_book
from gui_importer.targets import Key, Kind
from tests.mapping.making import Fails, Fixed, Rows, chunk, column, layout, outcomes, table
from tests.refusals import refused_with
from tests.sources.files import workbook

DATE, NUMBER, STAMP = column(Kind.DATE), column(Kind.DECIMAL), column(Kind.DATETIME)
KEYED = table("id", "code", "name", keys=(Key("p", ("id",), primary=True), Key("u", ("code",))))


def of_column(target, cells, flaws=None, **profile):
    rows = Rows(layout("v", text_file=True), [[cell] for cell in cells], flaws or {})
    return survey(rows, table(target, server_zone="Asia/Tokyo"), Profile(**profile))


def of_headers(target, *headers, **profile):
    return survey(Rows(layout(*headers), []), target, Profile(**profile))


def read(target, cells, **profile):
    plan = of_column(target, cells, **profile).plan
    return outcomes(Converter(plan, table(target)).convert(chunk([[cell] for cell in cells])))


def test_the_last_row_can_settle_the_date_order():
    found = of_column(DATE, ["03/04/2024"] * 9 + ["2024-01-02", "31/31/2024", ' ="04/25/2024"'])
    assert found.plan.feeds[0].date_order is DateOrder.MDY
    assert found.notes == ["Dates in 'v' are read with the month first, as '04/25/2024' shows."]


def test_an_open_date_order_is_asked_with_the_users_values():
    with refused_with("--date-order") as refusal:
        of_column(DATE, ["03/03/2024", "03/04/2024"])
    question = refusal.value.question
    assert (question.topic, question.column, question.samples) == (Topic.DATE_ORDER, "v", ("03/04/2024",))
    assert question.choices == {"dmy": ("2024-04-03",), "mdy": ("2024-03-04",)}


def test_conflicting_dates_are_asked_and_the_answer_wins():
    cells = ["25/03/2024", "03/26/2024"]
    with refused_with("--date-order") as refusal:
        of_column(DATE, cells)
    assert refusal.value.question.choices == {"dmy": ("2024-03-25", "(fails)"), "mdy": ("(fails)", "2024-03-26")}
    own = {"V": ColumnOptions(date_order=DateOrder.DMY)}
    assert read(DATE, cells, date_order=DateOrder.MDY, columns=own) == [dt.date(2024, 3, 25), Fails("date-order")]


def test_nothing_is_asked_when_nothing_is_open():
    assert of_column(DATE, ["03/03/2024", "5 Mar 2024", dt.date(2024, 1, 2), "soon"]).notes == []
    assert of_column(column(), ["03/04/2024", "1,234"]).notes == []


def test_skipped_rows_shifted_rows_and_null_markers_are_no_evidence():
    cells = ["25/03/2024", "03/26/2024", "03/27/2024", "12/31/9999"]
    found = of_column(DATE, cells, {3: Flaw.HIDDEN, 4: Flaw.SURPLUS}, nulls=("12/31/9999",))
    assert found.plan.feeds[0].date_order is DateOrder.DMY


def test_dates_that_seem_to_begin_with_a_short_year_are_not_read_day_first_unasked():
    cells = ["24/03/05", "24/03/16", "24/04/09", "24/04/11"]
    with pytest.raises(Refused, match="begin with the year"):
        of_column(DATE, cells)
    assert read(DATE, cells, date_order=DateOrder.DMY)[0] == read(DATE, [*cells, "24/4/99"])[0] == dt.date(2005, 3, 24)


def test_two_digit_years_are_noted():
    assert "'15/04/45' is 1945-04-15" in of_column(DATE, ["15/04/45"]).notes[-1]


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["1.234"], D("1.234")),
        (["1.234", "7", "8", "0,5"], Fixed(D(1234), "separators")),
        (["1.234", "1.234.567"], Fixed(D(1234), "separators")),
        (["1,234", "7", "8", "0.5"], Fixed(D(1234), "separators")),
        (["1,234", "1,234,567"], Fixed(D(1234), "separators")),
        (["1,234", "0,125"], D("1.234")),
        (["1,234", "1234,567"], D("1.234")),
    ],
)
def test_the_column_shows_its_decimal_mark(cells, first):
    assert read(NUMBER, cells)[0] == first


@pytest.mark.parametrize("cells", [["1,234"], ["1,234", 0.5, "1.234"], ["1.5", "7", "2,5"], ["2,5", "7", "1.5"]])
def test_an_open_decimal_mark_is_asked(cells):
    with refused_with("--decimal") as refusal:
        of_column(NUMBER, cells)
    question = refusal.value.question
    assert question.topic is Topic.DECIMAL
    assert question.choices["point"] != question.choices["comma"]
    assert of_column(NUMBER, cells, decimal=DecimalMark.COMMA).plan.feeds[0].decimal is DecimalMark.COMMA


def test_a_thousand_is_not_taken_for_one_among_grouped_whole_numbers():
    count = column(Kind.INTEGER)
    with refused_with("--decimal") as refusal:
        of_column(count, ["1.000", "750", "2.500"])
    assert refusal.value.question.choices == {"point": ("1.000", "2.500"), "comma": ("1000", "2500")}
    with refused_with("--decimal"):
        of_column(count, ["750", "20", "1.000"])
    assert read(count, ["1.000", "750.000"], decimal=DecimalMark.POINT) == [1, 750]
    assert read(count, ["1.234", "750"]) == [Fails("not-whole"), 750]


def test_with_different_currencies_every_signed_amount_fails():
    assert read(NUMBER, ["$1", "2", "3", "4 €"]) == [Fails("mixed-currencies"), D(2), D(3), Fails("mixed-currencies")]
    assert read(NUMBER, ["¥1", "￥2", "3元"]) == [Fixed(D(n), "currency") for n in (1, 2, 3)]


def test_currencies_that_only_the_formats_show_are_compared_too(tmp_path):
    rows = [
        ["mixed", "one"],
        [(1, '"$"0'), (1, "[$€-407]0")],
        [(2, "0\\ [$€-40C]"), (2, '0" EUR"')],
        [3, (3, "[$-409]0")],
    ]
    source = open_book(workbook(tmp_path, rows)).source(ReadOptions())
    target = table(column(Kind.INTEGER, "mixed"), column(Kind.INTEGER, "one"))
    converted = Converter(survey(source, target, Profile()).plan, target).convert(next(source.chunks()))
    assert outcomes(converted) == [Fails("mixed-currencies"), Fails("mixed-currencies"), 3]
    assert (converted.columns[1], converted.corrections) == ([1, 2, 3], {})


def test_a_float_written_out_in_full_is_read_as_excel_reads_it():
    cells = ["8.199999999999999", "0.30000000000000004", "8.19999999999999", "1234567890123.451"]
    too_fine = Fails("too-many-decimals")
    expected = [Fixed(D("8.2"), "noise"), Fixed(D("0.3"), "noise"), too_fine, too_fine]
    assert read(column(Kind.DECIMAL, precision=20, scale=2), cells) == expected


def test_the_formula_of_a_picture_is_no_text():
    assert isinstance(read(column(), ['=DISPIMG("ID_4F2A",1)'])[0], Fails)


def test_a_blank_text_also_names_a_date_or_a_formatted_number():
    assert read(DATE, [dt.date(9999, 12, 31), 2958465.0], nulls=("9999-12-31",)) == [None, dt.date(9999, 12, 31)]
    assert (
        read(NUMBER, [Shown(-999.0, "$0", currency="$"), Shown(0.0, "000", "000")], nulls=("-999", "000")) == [None] * 2
    )


@pytest.mark.parametrize(
    ("spelt", "cell", "value"),
    [
        ("yy/m/d", "45/3/5 2:30 PM", dt.datetime(1945, 3, 5, 14, 30)),
        ("YYYYMMDDhhmm", 202403051430.0, dt.datetime(2024, 3, 5, 14, 30)),
        ("%d-%b-%y %I.%M.%S %p", "05-MAR-24 02.30.09 PM", dt.datetime(2024, 3, 5, 14, 30, 9)),
        ("YYYY年M月", "２０２４年3月", dt.datetime(2024, 3, 1)),
        ("YYYY-DD-MM", "2024-03-05", dt.datetime(2024, 5, 3)),
        ("YYYY-DD-MM", "2024-03-25", Fails("not-a-date")),
        ("DDMMYY", "11124", Fails("date-format")),
    ],
)
def test_a_date_format_is_followed_to_the_letter(spelt, cell, value):
    assert read(STAMP, [cell], columns={"v": ColumnOptions(date_format=spelt)}) == [value]


@pytest.mark.parametrize(("target", "cell"), [(STAMP, "2023-09-26T04:21:10Z"), (column(Kind.TIME), "04:21-07:00")])
def test_offsets_need_a_zone(target, cell):
    with refused_with("--tz") as refusal:
        of_column(target, [None, None, cell])
    assert (refusal.value.question.topic, refusal.value.question.samples) == (Topic.ZONE, (cell,))
    assert "Asia/Shanghai" in of_column(target, [cell], tz="Asia/Shanghai").notes[0]


def test_the_notes_name_the_zone_of_plain_times():
    zoned = column(Kind.DATETIME, zoned=True)
    assert "server's zone, Asia/Tokyo" in of_column(zoned, ["2024-03-05 10:00"]).notes[0]
    assert "Europe/Paris" in of_column(zoned, [dt.datetime(2024, 3, 5)], tz="Europe/Paris").notes[0]
    assert of_column(zoned, ["2024-03-05T10:00Z", None]).notes == []


@pytest.mark.parametrize(
    ("profile", "named"),
    [
        ({"maps": (("Nope", "code"),)}, "no header 'Nope'"),
        ({"maps": (("code", "nope"),)}, "no column 'nope'"),
        ({"maps": (("code", "name"), ("name", "name"))}, "More than one header would feed 'name'"),
        ({"maps": (("code", None), ("name", None))}, "No header matches"),
        ({"columns": {"nope": ColumnOptions(rules=(Rule.ROUND,))}}, "no column 'nope'"),
        ({"mode": Mode.UPSERT, "key": ("nope",)}, "no column 'nope'"),
        ({"mode": Mode.UPSERT, "key": ("id",)}, "key needs 'id'"),
        *[({"tz": zone}, "not a time zone") for zone in ("Mars/Base", "Asia", "", "../x")],
    ],
)
def test_a_profile_that_does_not_fit_is_refused(profile, named):
    with pytest.raises(Refused, match=named):
        of_headers(KEYED, "code", "name", **profile)


def test_the_empty_rule_is_only_for_text():
    with pytest.raises(Refused, match="'empty' is for text"):
        of_column(NUMBER, [], columns={"v": ColumnOptions(rules=(Rule.EMPTY,))})


def test_a_column_letter_tells_equal_headers_apart():
    with refused_with("--map A=code"):
        of_headers(KEYED, "code", "code")
    assert [feed.index for feed in of_headers(KEYED, "code", "code", maps=(("B", "code"),)).plan.feeds] == [1]


@pytest.mark.parametrize("mode", Mode)
def test_only_modes_that_must_insert_need_the_required_columns(mode):
    target = table("code", column(name="publisher", nullable=False), keys=(Key("u", ("code",)),))
    if mode in (Mode.INSERT, Mode.SKIP_EXISTING):
        with pytest.raises(Refused, match=r"required column 'publisher'.*'Publishers' may be meant"):
            of_headers(target, "code", "Publishers", mode=mode)
    else:
        assert of_headers(target, "code", mode=mode).plan.key == ("code",)


def test_keys():
    assert of_headers(KEYED, "id", "code", key=("id",)).plan.key == ()
    assert of_headers(KEYED, "id", "name", mode=Mode.UPDATE, key=("Name",)).plan.key == ("name",)
    assert of_headers(KEYED, "name", mode=Mode.SKIP_EXISTING).plan.key == ()
    with refused_with("--key") as refusal:
        of_headers(KEYED, "id", "code", mode=Mode.UPSERT)
    assert (refusal.value.question.topic, list(refusal.value.question.choices)) == (Topic.KEY, ["id", "code"])
    with refused_with("--key"):
        of_headers(KEYED, "name", mode=Mode.UPSERT)


def test_idle_headers_and_computed_columns_are_noted():
    found = of_headers(
        table("code", column(name="total", computed=True)),
        "code",
        "Remarks",
        "",
        "Total",
        ROW_HEADER,
        REASON_HEADER,
        "Column G",
    )
    assert found.plan.columns == ("code",)
    assert found.notes[0] == "The headers 'Remarks', 'C' feed no column."
    assert "computes 'total'" in found.notes[1]


def test_a_survey_can_be_stopped():
    with pytest.raises(Cancelled):
        survey(Rows(layout("v"), [["a"]]), table("v"), Profile(), should_stop=lambda: True)


ORDERS = table("code", "name", column(Kind.DATE, "due"), column(Kind.DECIMAL, "price"), keys=(Key("u", ("code",)),))


@pytest.fixture
def first_plan():
    rows = [["a", "x", "25/03/2024", "0,5 €"]]
    profile = Profile(
        maps=(("编号", "code"), ("name", None)),
        columns={
            "price": ColumnOptions(rules=(Rule.ROUND,), nulls=("?",), values=(("free", "0"),)),
            "name": ColumnOptions(name_of=NameOf.FILE),
        },
        nulls=("-",),
        tz="UTC",
        mode=Mode.UPSERT,
        blank=Blank.CLEAR,
    )
    source = Rows(layout("编号", "name", "due", "price", text_file=True, exact=True, date_1904=True), rows)
    return survey(source, ORDERS, profile, file=PurePath("May.csv")).plan


def test_a_report_is_read_as_its_first_file_was(first_plan):
    headers = (*first_plan.layout.headers, ROW_HEADER, REASON_HEADER)
    report = Rows(layout(*headers), [["a", "x", "03/04/2024", "1.200", 2.0, "why"]])
    plan = survey(report, ORDERS, Profile(), carried=first_plan).plan
    assert plan == replace(first_plan, layout=replace(first_plan.layout, headers=headers))


def test_the_profile_wins_over_a_carried_plan_and_headers_may_move(first_plan):
    report = Rows(layout("due", "编号", "name", "new"), [])
    profile = Profile(maps=(("new", "code"),), date_order=DateOrder.MDY, mode=Mode.UPDATE)
    plan = survey(report, ORDERS, profile, carried=first_plan).plan
    assert [(feed.index, feed.column) for feed in plan.feeds] == [(0, "due"), (3, "code"), (-1, "name")]
    assert (plan.feeds[0].date_order, plan.mode) == (DateOrder.MDY, Mode.UPDATE)
    plan = survey(report, ORDERS, Profile(stated=frozenset({"mode", "blank"})), carried=first_plan).plan
    assert (plan.mode, plan.blank, plan.feeds[-1].constant) == (Mode.INSERT, Blank.KEEP, "May.csv")


def test_a_plan_is_stored_whole(first_plan):
    assert plan_from_json(plan_to_json(first_plan)) == first_plan


@pytest.mark.parametrize(
    ("text", "said"),
    [('{"version": 99, "feeds": 0}', "later version"), ('{"version": 1}', "damaged"), ("{", "damaged")],
)
def test_a_plan_that_cannot_be_read_is_refused(text, said):
    with pytest.raises(Refused, match=said):
        plan_from_json(text)
