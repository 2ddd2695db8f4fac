import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gui_importer.errors import Refused, Topic
from gui_importer.sources import Flaw, ReadOptions, open_book
from gui_importer.sources.formats import delimited
from tests.refusals import refused_with
from tests.sources.files import read, text_file


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("mark", [",", ";", "\t", "|"])
def test_delimiters_and_line_ends(tmp_path, mark, end):
    text = '\ufeffa#b$1#"two$lines"$$2#" x ""y"""$3#'.replace("#", mark).replace("$", end)
    found = read(text_file(tmp_path, text, "名 单.XLS"))
    assert found.headers == ["a", "b"]
    assert found.rows == {2: ["1", f"two{end}lines"], 4: ["2", ' x "y"'], 5: ["3", None]}
    assert (found.layout.text_file, found.layout.options.delimiter, found.flaws) == (True, mark, {})


@pytest.mark.parametrize(
    ("text", "mark"),
    [
        ("a;b\n1,5;2,5\n3,5;4,5\n", ";"),
        ("Report, March\nMade by A, B\n\nname;price\nx;1,5\ny;2,5\nz;3,5\n", ";"),
        ("id,tags\n1,a;b;c\n2,d;e;f\n3,g;h;i\n", ","),
        ("id,tags\n1,a|b\n2\n3,g|h\n4,x|y\n", ","),
        ("name\na;b\nc\nd\ne\n", ","),
        ("id\t,no\t,v\n1\t,2\t,3\n4\t,5\t,6\n", ","),
        ("name\taddress\nAl\t1, High St, York\nBo\t2, Low St, Hull\n", "\t"),
        ("Statement\nAccount 1\nMarch\n\nday;text;sum;left\n1.3.;x;1,5;2\nEnd\n", ";"),
    ],
)
def test_the_delimiter_is_not_a_mark_within_the_values(tmp_path, text, mark):
    assert read(text_file(tmp_path, text)).layout.options.delimiter == mark


def test_a_sep_line_names_the_delimiter_and_is_no_row(tmp_path):
    found = read(text_file(tmp_path, "sep=^\r\na^b,c\r\n1^2,3\r\n"))
    assert (found.headers, found.rows) == (["a", "b,c"], {2: ["1", "2,3"]})


def test_short_and_surplus_lines(tmp_path):
    found = read(text_file(tmp_path, 'a,b,\n1,x,\n2\n3,Smith, John,\n4,5" nail,,,\n , \n'))
    assert found.rows == {2: ["1", "x"], 3: ["2", None], 4: ["3", "Smith", " John"], 5: ["4", '5" nail']}
    assert found.flaws == {3: Flaw.SHORT, 4: Flaw.SURPLUS}


def test_cells_are_left_as_written(tmp_path):
    assert read(text_file(tmp_path, 'a,b,c\n="007", x ,NULL\n')).rows == {2: ['="007"', " x ", "NULL"]}


@pytest.mark.parametrize(
    "rest",
    [
        "3,y,z\n",
        '3,y,z\n4,"quoted",z\n',
        '3,y,z\n4,5",z\n5,y,z\n',
        pytest.param("3,y,z\n" * 50_000, id="long"),
    ],
)
def test_an_unclosed_quote_names_its_row(tmp_path, rest):
    with pytest.raises(Refused, match="opens in row 3 "):
        read(text_file(tmp_path, 'a,b,c\n1,"x\nx",z\n2,"oops,z\n' + rest))


def test_quoted_lines_that_may_be_rows_are_pointed_out(tmp_path):
    found = read(text_file(tmp_path, 'a,b\n1,"oops\n2,5"\n3,x\n'))
    assert found.rows[2] == ["1", "oops\n2,5"]
    assert "Row 2 has quoted lines" in found.notes


def test_exact_keeps_empty_text_apart_from_null_and_skips_nothing(tmp_path):
    found = read(text_file(tmp_path, 'a,b\n"",\n,\n , \na,b\n"x""",2\nTotal,2\n'), exact=True)
    assert list(found.rows.values()) == [["", None], [None, None], [" ", " "], ["a", "b"], ['x"', "2"], ["Total", "2"]]
    assert found.flaws == {}
    assert read(text_file(tmp_path, "a\n1\n\n2\n"), exact=True).column(0) == ["1", None, "2"]


def test_escapes_as_databases_write_them(tmp_path):
    text = 'a,b\n"say \\"hi\\"",\\N\nx\\,y,C:\\\\new\\tline\n"two\\\nlines",\\\\N\n'
    found = read(text_file(tmp_path, text), escape="\\")
    assert list(found.rows.values()) == [['say "hi"', None], ["x,y", "C:\\new\tline"], ["two\nlines", "\\N"]]


@pytest.mark.parametrize("encoding", ["gb18030", "big5", "utf-16-le"])
def test_other_encodings_are_refused_until_named(tmp_path, encoding):
    path = text_file(tmp_path, "a,b\n" + "1,x\n" * 50_000 + "2,李四\n", encoding=encoding)
    with refused_with("--encoding") as refusal:
        open_book(path).source(ReadOptions()).row_count()
    assert refusal.value.question.topic is Topic.ENCODING
    assert "2,李四" in refusal.value.question.choices[encoding.removesuffix("-le")]
    *_, last = open_book(path).source(ReadOptions(encoding=encoding)).chunks()
    assert last.rows[-1] == ["2", "李四"]


@pytest.mark.parametrize(
    "options", [{"encoding": "klingon"}, {"encoding": "zip"}, {"delimiter": "ab"}, {"escape": "ab"}]
)
def test_impossible_options_are_refused_by_name(tmp_path, options):
    with pytest.raises(Refused, match=next(iter(options))):
        read(text_file(tmp_path, "a,b\n1,2\n"), **options)


def test_a_file_that_changes_between_passes_is_refused(tmp_path):
    source = open_book(text_file(tmp_path, "a,b\n1,2\n")).source(ReadOptions())
    text_file(tmp_path, "b,a\n1,2\n3,4\n")
    with pytest.raises(Refused, match="changed"):
        source.row_count()


def test_long_rows_make_short_chunks(tmp_path):
    source = open_book(text_file(tmp_path, "a,b\n" + f"1,{'x' * 300_000}\n" * 60)).source(ReadOptions())
    sizes = [len(chunk.rows) for chunk in source.chunks()]
    assert (sum(sizes), len(sizes) > 1) == (60, True)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.lists(st.text('a八 ,"\r\n', max_size=6), min_size=2, max_size=2), max_size=12), st.integers(1, 9))
def test_records_survive_any_cut_between_pieces(rows, piece):
    text = io.StringIO(newline="")
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(rows)
    text.seek(0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_PIECE", piece)
        batches = list(delimited.DelimitedRecords(text, delimited.Punctuation(",", None, exact=True)))
    assert [pair for batch in batches for pair in zip(*batch, strict=True)] == list(enumerate(rows, 1))


@pytest.mark.parametrize("option", ["quote", "escape"])
@pytest.mark.parametrize(("top", "mark"), [("", ","), ("", ";"), ("", "\t"), ("sep=:\n", ":")])
def test_a_quote_or_escape_that_is_the_file_s_own_delimiter_is_refused(tmp_path, option, top, mark):
    with pytest.raises(Refused, match="must be one character"):
        read(text_file(tmp_path, f"{top}code{mark}name\na{mark}saw\nb{mark}axe\n"), **{option: mark})


def test_a_usual_delimiter_may_be_the_quote_of_a_file_that_has_another(tmp_path):
    found = read(text_file(tmp_path, "|code|,|name|\n|a|,|saw, long|\n|b|,|axe|\n"), quote="|")
    assert found.column(1) == ["saw, long", "axe"]
