import datetime as dt
from decimal import Decimal as D

import pytest

from gui_importer.mapping import DecimalMark, Rule
from gui_importer.sources import Shown
from gui_importer.targets import Kind
from tests.mapping.making import Fails, Fixed, column, outcome

MONEY = column(Kind.DECIMAL, precision=12, scale=2)
BIGINT = column(Kind.INTEGER, minimum=-(2**63), maximum=2**63 - 1)
NO_NUMBER = Fails("not-a-number")


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (8.199999999999999, D("8.2")),
        (0.1 + 0.2, D("0.3")),
        ("1.500", D("1.5")),
        (".5", D("0.5")),
        ("+5", D(5)),
        ("15%", D("0.15")),
        ("15 %", D("0.15")),
        ("(12.50)", D("-12.5")),
        ("12.50-", D("-12.5")),
        ("−3", D(-3)),
        ("1.5e3", D(1500)),
        ("0,5", D("0.5")),
        ("1,234.50", Fixed(D("1234.5"), "separators")),
        ("1.234,50", Fixed(D("1234.5"), "separators")),
        ("1\u202f234,50", Fixed(D("1234.5"), "separators")),
        ("1’234.50", Fixed(D("1234.5"), "separators")),
        ("12,34,567.00", Fixed(D(1234567), "separators")),
        ("１２３．５", Fixed(D("123.5"), "full-width")),
        (" 12 ", Fixed(D(12), "trimmed")),
        ("￥99", Fixed(D(99), "currency")),
        ("¥99元", Fixed(D(99), "currency")),
        ("-$5", Fixed(D(-5), "currency")),
        ("$-5", Fixed(D(-5), "currency")),
        ("$     (1,200.00)", Fixed(D(-1200), "currency")),
        ("12,50 €", Fixed(D("12.5"), "currency")),
        ("CHF 12.50", Fixed(D("12.5"), "currency")),
        (Shown(12.3456, "0.00", decimals=2), Fixed(D("12.35"), "as-shown")),
        (Shown(12.34, "0", decimals=0), D("12.34")),
        (Shown(12.3456, "0.000", decimals=3), Fails("too-many-decimals")),
        (Shown(12.3456, "0.0", decimals=1), Fails("too-many-decimals")),
        (Shown(9999999999.999, "0.00", decimals=2), Fails("out-of-range")),
        (2.665, Fails("too-many-decimals")),
        ("9999999999.99", D("9999999999.99")),
        (1e10, Fails("out-of-range")),
        ("-1e10", Fails("out-of-range")),
        ("1,234", Fails("ambiguous-number")),
        *[(text, NO_NUMBER) for text in ("12 apples", "NaN", "inf", "1_000", "5²", "--5", "(-5)", "(5", "-", "1 2")],
        *[(text, NO_NUMBER) for text in ("1,23,4", "1.2.3", "$5€", "$5%", "3万", "1/2", "0x10", "10-20", "٣")],
        *[(cell, NO_NUMBER) for cell in (True, dt.date(2024, 3, 5), float("nan"))],
    ],
)
def test_decimal(cell, expected):
    assert outcome(MONEY, cell) == expected


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (3.0, 3),
        ("4.0", 4),
        ("007", 7),
        ("1.5E+12", 1_500_000_000_000),
        ("9.787111213826E+12", 9787111213826),
        ("9223372036854775807", 2**63 - 1),
        ("9223372036854775808", Fails("out-of-range")),
        (3.5, Fails("not-whole")),
        (Shown(3.5, "0", decimals=0), Fixed(4, "as-shown")),
        (999999999999999.0, 999999999999999),
        (1234567890123456.0, Fails("lost-digits")),
        ("1.10101E+17", Fails("lost-digits")),
        ("1.1e17", Fails("lost-digits")),
        ("9.78711E+12", Fails("lost-digits")),
    ],
)
def test_integer(cell, expected):
    assert outcome(BIGINT, cell) == expected


def test_unsigned_columns_refuse_a_minus():
    for kind, limits in [
        (Kind.INTEGER, {"maximum": 255}),
        (Kind.DECIMAL, {"precision": 5, "scale": 2}),
        (Kind.FLOAT, {}),
    ]:
        assert outcome(column(kind, minimum=0, **limits), -1.0) == Fails("out-of-range")


def test_rules_round_as_excel_does_or_cut():
    assert outcome(MONEY, -2.665, rules=(Rule.ROUND,)) == Fixed(D("-2.67"), "rounded")
    assert outcome(MONEY, -2.669, rules=(Rule.TRUNCATE,)) == Fixed(D("-2.66"), "truncated")
    assert outcome(BIGINT, 2.5, rules=(Rule.ROUND,)) == Fixed(3, "rounded")
    assert outcome(MONEY, "9999999999.999", rules=(Rule.ROUND,)) == Fails("out-of-range")


def test_a_settled_mark_decides_and_contradictions_fail():
    assert outcome(MONEY, "1.200", decimal=DecimalMark.COMMA) == Fixed(D(1200), "separators")
    assert outcome(MONEY, "1,200", decimal=DecimalMark.COMMA) == D("1.2")
    assert outcome(MONEY, 1.25, decimal=DecimalMark.COMMA) == D("1.25")
    assert outcome(MONEY, "1.5", decimal=DecimalMark.COMMA) == Fails("decimal-mark")
    assert outcome(MONEY, "0,500", decimal=DecimalMark.POINT) == Fails("decimal-mark")


def test_an_edit_cannot_bring_in_a_second_currency():
    assert outcome(MONEY, "5 USD", currencies=("$",)) == Fixed(D(5), "currency")
    assert outcome(MONEY, "€5", currencies=("$",)) == Fails("mixed-currencies")


def test_decimals_of_unusual_shape():
    long = "1234567890123456789012345678901234567890.123456789"
    assert outcome(column(Kind.DECIMAL), long) == D(long)
    assert outcome(column(Kind.DECIMAL, precision=49, scale=9), long) == D(long)
    hundreds = column(Kind.DECIMAL, precision=3, scale=-2)
    assert [outcome(hundreds, cell) for cell in (99900.0, 150.0, 1e5)] == [
        D(99900),
        Fails("too-many-decimals"),
        Fails("out-of-range"),
    ]
    tiny = column(Kind.DECIMAL, precision=2, scale=4)
    assert [outcome(tiny, cell) for cell in (0.0099, 0.01)] == [D("0.0099"), Fails("out-of-range")]


def test_sqlite_keeps_decimals_as_floats():
    wide = column(Kind.DECIMAL, precision=20, scale=2, affinity="numeric")
    assert outcome(wide, "12345678901234567.89") == Fails("would-be-altered")
    assert outcome(wide, "12345678901234567") == D(12345678901234567)
    assert outcome(column(Kind.DECIMAL, affinity="numeric"), "007") == Fails("would-be-altered")


@pytest.mark.parametrize(
    ("single", "cell", "expected"),
    [
        (False, 8.199999999999999, 8.2),
        (False, "0.30000000000000004", 0.30000000000000004),
        (False, "0.10000000000000001", 0.1),
        (False, 1e300, 1e300),
        (False, "9007199254740993", Fails("too-many-digits")),
        (False, "1e999", Fails("out-of-range")),
        (False, "1e-999", Fails("out-of-range")),
        (True, 0.1, 0.1),
        (True, "3.1415927", 3.1415927),
        (True, 16777217.0, Fails("too-many-digits")),
        (True, 1234567.89, Fails("too-many-digits")),
        (True, 1e39, Fails("out-of-range")),
    ],
)
def test_float(single, cell, expected):
    assert outcome(column(Kind.FLOAT, single=single), cell) == expected


def test_a_rule_lets_a_float_lose_digits():
    assert outcome(column(Kind.FLOAT, single=True), 1234567.89, rules=(Rule.ROUND,)) == Fixed(1234567.9, "rounded")


def test_boolean():
    flag = column(Kind.BOOLEAN)
    assert all(outcome(flag, cell) is True for cell in (True, 1.0, "1", "1.0", "Yes", "TRUE", "t", "是", "Ｙ"))
    assert all(outcome(flag, cell) is False for cell in (False, 0.0, "0", "no", "否"))
    assert {outcome(flag, cell) for cell in ("maybe", 2.0, -1.0, 0.5)} == {Fails("not-yes-or-no")}


def test_mysql_boolean_also_takes_small_integers():
    tiny = column(Kind.BOOLEAN, minimum=-128, maximum=127)
    assert [outcome(tiny, cell) for cell in ("yes", 5.0, "-1", 128.0, "maybe")] == [
        True,
        5,
        -1,
        Fails("out-of-range"),
        Fails("not-yes-or-no"),
    ]


def test_year():
    year = column(Kind.YEAR)
    assert [outcome(year, cell) for cell in (2024.0, "2024年", "45", 2156.0)] == [
        2024,
        2024,
        *[Fails("out-of-range")] * 2,
    ]


def test_bits():
    byte = column(Kind.BIT, length=8, minimum=0, maximum=255)
    assert [outcome(byte, cell) for cell in (101.0, "b'101'", "10000001", "00000101", "0")] == [101, 5, 129, 5, 0]
    assert outcome(byte, 256.0) == Fails("out-of-range")
    assert outcome(column(Kind.BIT, length=1, minimum=0, maximum=1), "yes") == 1
    three = column(Kind.BIT, length=3, fixed=True)
    assert [outcome(three, cell) for cell in ("011", 101.0, "11", "5")] == [
        "011",
        "101",
        Fails("wrong-length"),
        Fails("not-bits"),
    ]
