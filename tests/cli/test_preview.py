import datetime as dt
import os
import subprocess

from rich.cells import cell_len

from tests.cli.running import PROGRAM, run, text_file, workbook


def test_json_has_typed_cells_under_their_row_numbers(tmp_path):
    rows = [["Stock list"], [], ["code", "qty", "day"], ["007", 2, dt.date(2024, 3, 5)], ["b", 1.5, None]]
    result = run("preview", workbook(tmp_path / "a.xlsx", *rows), "--json")
    read = result.json
    assert result.status == 0
    assert (read["sheet"], read["sheets"], read["header_row"]) == ("Sheet", ["Sheet"], 3)
    assert (read["columns"], read["row_count"]) == (["code", "qty", "day"], 2)
    assert {row["row"]: [(cell["kind"], cell["value"]) for cell in row["cells"]] for row in read["rows"]} == {
        4: [("text", "007"), ("integer", "2"), ("date", "2024-03-05")],
        5: [("text", "b"), ("decimal", "1.5"), ("blank", None)],
    }


def test_the_limit_cuts_the_rows_but_not_the_count(tmp_path):
    file = text_file(tmp_path / "a.csv", "code,qty", *(f"c{n},{n}" for n in range(30)))
    for options, shown in [((), 20), (("--limit", 3), 3), (("--limit", 0), 30)]:
        read = run("preview", file, "--json", *options).json
        assert (len(read["rows"]), read["row_count"]) == (shown, 30)
    assert "The first 20 of 30 rows" in run("preview", file).out


def test_reading_options_reach_the_reader(tmp_path):
    file = text_file(tmp_path / "a.txt", "书,名\t1", "茶,馆\t2", encoding="gb18030")
    refused = run("preview", file)
    assert refused.status == 2
    assert "--encoding" in refused.err
    read = run("preview", file, "--encoding", "gb18030", "--delimiter", "\\t", "--header-row", 0, "--json").json
    assert (read["columns"], read["rows"][0]["cells"][0]["value"]) == (["A", "B"], "书,名")


def test_the_table_is_aligned_and_shows_text_as_text(tmp_path):
    file = text_file(tmp_path / "a.csv", "name,qty", "茶馆,11", "[red]x[/red],22", '"\x1b[2J\nz",33')
    out = run("preview", file).out
    assert "[red]x[/red]" in out
    assert r"\x1b[2J\nz" in out
    assert len({cell_len(line) for line in out.splitlines() if line.endswith(("11", "22", "33"))}) == 1


def test_a_console_without_chinese_shows_codes(tmp_path):
    file = text_file(tmp_path / "a.csv", "name,qty", "茶,1")
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*PROGRAM, "preview", file], env=environment, capture_output=True, check=True)
    assert rb"\u8336" in done.stdout


def test_a_reader_that_leaves_early_is_no_error(tmp_path):
    file = text_file(tmp_path / "a.csv", "code,qty", *(f"code {n},{n}" for n in range(10_000)))
    command = [*PROGRAM, "preview", file, "--limit", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.readline()
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 0)


def test_a_refusal_is_json_too(tmp_path):
    result = run("preview", tmp_path / "nowhere.xlsx", "--json")
    assert result.status == 2
    assert "nowhere.xlsx" in result.err
    assert result.json == {"error": result.err.strip()}
