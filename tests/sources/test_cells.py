import datetime as dt
import json

import pytest

from gui_importer.sources import (
    ErrorCell,
    Shown,
    cell_from_plain,
    cell_kind_value,
    cell_text,
    cell_to_plain,
    column_letter,
)
from gui_importer.sources.formats.number_formats import number_cell

FORMS = [
    (None, "", "blank", None),
    ("007", "007", "text", "007"),
    (True, "TRUE", "boolean", "true"),
    (13800138000.0, "13800138000", "integer", "13800138000"),
    (8.199999999999999, "8.2", "decimal", "8.2"),
    (1e-7, "0.0000001", "decimal", "0.0000001"),
    (-0.0, "0", "integer", "0"),
    (dt.date(987, 3, 5), "0987-03-05", "date", "0987-03-05"),
    (dt.datetime(2024, 3, 5), "2024-03-05 00:00:00", "datetime", "2024-03-05T00:00:00"),
    (dt.time(8, 0, 0, 250000), "08:00:00.25", "time", "08:00:00.25"),
    (-dt.timedelta(hours=36, seconds=5), "-36:00:05", "duration", "-PT36H0M5S"),
    (Shown(7.0, "000", "007"), "007", "text", "007"),
    (Shown(1.234, "0.0", None, 1), "1.234", "decimal", "1.234"),
    (ErrorCell("#N/A"), "#N/A", "error", "#N/A"),
]


@pytest.mark.parametrize(("cell", "text", "kind", "value"), FORMS)
def test_forms(cell, text, kind, value):
    assert (cell_text(cell), cell_kind_value(cell)) == (text, (kind, value))
    back = cell_from_plain(json.loads(json.dumps(cell_to_plain(cell))))
    assert (type(back), back) == (type(cell), cell)


def test_column_letters():
    assert [column_letter(index) for index in (0, 25, 26, 701, 702, 16383)] == ["A", "Z", "AA", "ZZ", "AAA", "XFD"]


@pytest.mark.parametrize(
    ("code", "value", "padded", "decimals"),
    [
        ("00000", 501, "00501", None),
        ("00000", 7.5, "00008", 0),
        ("00000", -7, "-00007", None),
        ("000-0000", 600001, "060-0001", None),
        (r"000\-00\-0000", 1234567890, "1234-56-7890", None),
        ('"No. "0000', 12, "No. 0012", None),
        ("000.00", 7.5, "007.50", None),
        ("[<=99999]00000;00000-0000", 5010001, "00501-0001", None),
        ("0.00", 12.3456, None, 2),
        ("0.0%", 0.12345, None, 3),
        ('[$¥-804]#,##0.00_);[Red]("¥"#,##0.0)', -1.25, None, 1),
        ('_(* #,##0.00_);_(* \\(#,##0.00\\);_(* "-"??_);_(@_)', 1.005, None, 2),
    ],
)
def test_formats_that_change_what_is_seen(code, value, padded, decimals):
    assert number_cell(str(value), code, False) == Shown(value, code, padded, decimals)


@pytest.mark.parametrize(
    ("code", "value"),
    [
        *(
            (code, 45356.0)
            for code in ("General", "G/通用格式", "G/標準", "Standard", "0 EUR", '0" days"', "General kg", "@")
        ),
        ("00000", 12345.0),
        ("0.00", 0.1 + 0.2),
        ("0.00E+00", 1.23456),
        ("# ?/?", 1.25),
        ("#,##0,", 1234.5),
        ("[Red]0.00", 1e300),
    ],
)
def test_formats_that_leave_the_number(code, value):
    assert number_cell(repr(value), code, False) == value


@pytest.mark.parametrize(
    ("code", "serial", "cell"),
    [
        ('yyyy"年"m"月"d"日"', 45356, dt.date(2024, 3, 5)),
        ("[$-F800]dddd, mmmm dd, yyyy", 45356, dt.date(2024, 3, 5)),
        ("[$-411]ggge年m月d日;@", 45356, dt.date(2024, 3, 5)),
        ("yyyy-mm-dd", 45356.5, dt.datetime(2024, 3, 5, 12)),
        ("yyyy-mm-dd", 45355.99999999999, dt.date(2024, 3, 5)),
        ("yyyy-mm-dd hh:mm:ss.000", 45356, dt.datetime(2024, 3, 5)),
        ("d/m/y", 1, dt.date(1900, 1, 1)),
        ("d/m/y", 59, dt.date(1900, 2, 28)),
        ("d/m/y", 60, "1900-02-29"),
        ("d/m/y", 61, dt.date(1900, 3, 1)),
        ("d/m/y", 0, "1900-01-00"),
        ("d/m/y", -3, ErrorCell("#####")),
        ("d/m/y", 20240305, ErrorCell("#####")),
        ("h:mm AM/PM", 0.33333333333, dt.time(8)),
        ("mm:ss.0", 0, dt.time(0)),
        ("h:mm:ss", 1, dt.timedelta(hours=24)),
        ("[mm]:ss", -0.25, dt.timedelta(hours=-6)),
    ],
)
def test_dates_and_times(code, serial, cell):
    assert number_cell(str(serial), code, False) == cell
