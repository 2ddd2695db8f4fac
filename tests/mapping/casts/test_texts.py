import datetime as dt

import pytest

from gui_importer.mapping import Rule
from gui_importer.sources import Shown
from gui_importer.targets import Kind
from tests.mapping.making import Fails, Fixed, column, outcome

TEXT = column()


@pytest.mark.parametrize("text", ["007", "NA", "NULL", "=x", "C  D", "a\r\nb", "a\xa0b", "１２", "❤️", "12E45", "+86 1"])
def test_text_stays_as_it_is(text):
    assert outcome(TEXT, text, text_file=True) == text


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (13800138000.0, "13800138000"),
        (8.199999999999999, "8.2"),
        (1e-7, "0.0000001"),
        (-0.0, "0"),
        (Shown(42.0, "00000", padded="00042"), "00042"),
        (Shown(42.5, "00000", padded="00043", decimals=0), Fixed("00043", "as-shown")),
        (True, "TRUE"),
        (dt.date(2024, 3, 5), "2024-03-05"),
        (dt.datetime(2024, 3, 5, 10, 30, 0, 250000), "2024-03-05 10:30:00.250"),
        (dt.timedelta(hours=26.5), "26:30:00"),
        (dt.timedelta(minutes=-90), "-01:30:00"),
        ("\xa0Ann\u3000", Fixed("Ann", "trimmed")),
        ("\ufeff1234\u200b\n", Fixed("1234", "trimmed")),
        (" \u3000\t", None),
        *[(cell, Fails("lost-digits")) for cell in (9.90101199001011e17, "9.90101E+17", "1,1E+17", "9.78711E+12")],
        (Shown(1.1e17, "0" * 18, padded="110000000000000000"), Fails("lost-digits")),
    ],
)
def test_cells_into_text(cell, expected):
    assert outcome(TEXT, cell) == expected


def test_only_a_text_file_wraps_its_values():
    assert outcome(TEXT, '="007"', text_file=True) == Fixed("007", "unwrapped")
    assert outcome(TEXT, '=""', text_file=True) is None
    assert outcome(TEXT, '="a"&"b"', text_file=True) == '="a"&"b"'
    assert outcome(TEXT, '="007"') == '="007"'


@pytest.mark.parametrize("text", [" a ", "", " ", '="007"', "1.10101E+17"])
def test_exact_leaves_text_alone(text):
    assert outcome(TEXT, text, text_file=True, exact=True) == text


def test_length_in_characters_and_in_bytes():
    assert outcome(column(length=5), "一二三四五") == "一二三四五"
    assert outcome(column(length=5), "abcdef") == outcome(column(length=5), 123456.0) == Fails("too-long")
    assert outcome(column(length=5), "abcdef", rules=(Rule.TRUNCATE,)) == Fixed("abcde", "truncated")
    assert outcome(column(max_bytes=8), "一二三") == Fails("too-long")
    assert outcome(column(max_bytes=8), "一二三", rules=(Rule.TRUNCATE,)) == Fixed("一二", "truncated")
    assert outcome(column(max_bytes=8, codec="gbk"), "一二三四") == "一二三四"


@pytest.mark.parametrize(
    ("limits", "good", "bad"),
    [
        ({"bmp_only": True}, "汉字", "ok 🙂"),
        ({"codec": "cp1252"}, "café €", "汉字"),
        ({"holds_nul": False}, "a\x01b", "a\0b"),
        ({}, "a\0b", "a\ud800b"),
    ],
)
def test_characters_that_a_column_cannot_hold(limits, good, bad):
    assert outcome(column(**limits), good) == good
    assert outcome(column(**limits), bad) == Fails("bad-character")


def test_text_that_sqlite_would_turn_into_another_number():
    string = column(Kind.OTHER, affinity="numeric")
    for kept in ("7", "-1.5", "abc", "0x10", "9223372036854775807"):
        assert outcome(string, kept) == kept
    for altered in ("007", "1.50", "1.0", "1e3", "+7", "-0", "990101199001011234567"):
        assert outcome(string, altered) == Fails("would-be-altered")


def test_an_untyped_column_keeps_the_kind_of_cell():
    values = [outcome(column(Kind.ANY, affinity="blob"), cell) for cell in ("007", 7.0, 0.1 + 0.2, True)]
    assert [(type(value), value) for value in values] == [(str, "007"), (int, 7), (float, 0.3), (int, 1)]


def test_enum():
    state = column(Kind.ENUM, members=("new", "Sold", "5", "ab", "AB"))
    assert [outcome(state, cell) for cell in ("new", 5.0, "AB", "SOLD")] == [
        "new",
        "5",
        "AB",
        Fixed("Sold", "letter-case"),
    ]
    assert {outcome(state, cell) for cell in ("old", 2.0, "Ab")} == {Fails("not-a-choice")}


def test_set():
    colours = column(Kind.SET, members=("red", "green", "蓝"))
    assert outcome(colours, "蓝，green, red,red") == "red,green,蓝"
    assert outcome(colours, "RED") == Fixed("red", "letter-case")
    assert outcome(colours, "red,pink") == outcome(colours, 3.0) == Fails("not-a-choice")


def test_uuid():
    usual = "6f9619ff-8b86-d011-b42d-00c04fc964ff"
    for form in (usual, usual.upper(), usual.replace("-", ""), f"{{{usual}}}"):
        assert outcome(column(Kind.UUID), form) == usual
    assert outcome(column(Kind.UUID), usual[:-1]) == Fails("not-a-uuid")


def test_json():
    json = column(Kind.JSON)
    assert [outcome(json, cell) for cell in ('{"a": [1.10]}', 5.0, True)] == ['{"a": [1.10]}', "5", "true"]
    for bad in ("{'a': 1}", "abc", "NaN", '{"a": 1, "a": 2}', "[" * 100_000):
        assert outcome(json, bad) == Fails("not-json")


def test_binary():
    two = column(Kind.BINARY, length=2, fixed=True)
    assert [outcome(two, cell) for cell in ("ab", "\\x00ff", "0x00FF")] == [b"ab", b"\0\xff", b"\0\xff"]
    assert [outcome(two, cell) for cell in ("a", "abc")] == [Fails("wrong-length"), Fails("too-long")]
