"""A profile's date order and decimal mark were chosen for another file."""

import pytest

from gui_importer.cli import main


@pytest.mark.parametrize(
    ("saved", "kind", "cells", "answer", "stored"),
    [
        ('date_order = "dmy"', "DATE", ["04/05/2024", "04/25/2024"], ["--date-order", "mdy"], "2024-04-05"),
        ('decimal = "point"', "DECIMAL(8,3)", ["1,234", "0,5"], ["--decimal", "comma"], 1.234),
    ],
)
def test_a_file_that_contradicts_them_is_asked_about(sqlite_db, tmp_path, capsys, saved, kind, cells, answer, stored):
    sqlite_db.execute(f"CREATE TABLE item (code INT PRIMARY KEY, v {kind})")
    (tmp_path / "p.toml").write_text(f"version = 1\n{saved}\n")
    (tmp_path / "rows.csv").write_text(f"code;v\n1;{cells[0]}\n2;{cells[1]}\n")
    command = [
        "import",
        f"{tmp_path}/rows.csv",
        "--db",
        sqlite_db.url,
        "--table",
        "item",
        "--profile",
        f"{tmp_path}/p.toml",
    ]
    assert main(command) == 2
    assert answer[0] in capsys.readouterr().err
    assert main(command + answer) == 0
    assert sqlite_db.rows("SELECT v FROM item WHERE code = 1") == [(stored,)]
