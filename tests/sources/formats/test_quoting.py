"""Quotes as people type them, byte order marks, and the databases' own text formats."""

import os
import subprocess
from dataclasses import replace

import pytest

from gui_importer.errors import Refused
from gui_importer.options import TextDialect
from gui_importer.sources import ReadOptions, open_book
from gui_importer.sources.formats import delimited, dumps
from tests.cli.running import load
from tests.servers import find_program
from tests.sources.files import read, text_file


def remedies(path, **options):
    with pytest.raises(Refused) as refused:
        read(path, **options)
    return [(remedy.option, *remedy.values) for remedy in refused.value.remedies]


@pytest.mark.parametrize(
    ("line", "options", "cells"),
    [
        ('1,"Eine" Serenade', {}, ["1", '"Eine" Serenade']),
        ('1,"Eine" Serenade', {"exact": True}, ["1", '"Eine" Serenade']),
        ('"A" und "B","x ""y"""', {}, ['"A" und "B"', 'x "y"']),
        ('1, "y, z"', {}, ["1", "y, z"]),
        ('  "y, z" , 1', {}, ["y, z ", " 1"]),
        ('1, "y\nz"', {}, ["1", "y\nz"]),
        ('1, "y"', {"exact": True}, ["1", ' "y"']),
        ('"1","a', {"quote": "none"}, ['"1"', '"a']),
        ("'it''s, 1',\"", {"quote": "'"}, ["it's, 1", '"']),
        ('"a\\,b",\\N', {"quote": "none", "escape": "\\"}, ['"a,b"', None]),
    ],
)
@pytest.mark.parametrize("piece", [7, 1000])
def test_quotes(tmp_path, monkeypatch, piece, line, options, cells):
    monkeypatch.setattr(delimited, "_PIECE", piece)
    found = read(text_file(tmp_path, f"a,b\n x,y\n{line}\nx,\n"), delimiter=",", header_row=1, **options)
    assert list(found.rows.values()) == [[" x", "y"], cells, ["x", None]]


def test_bare_quotes_swallow_no_rows_of_an_export(tmp_path):
    path = text_file(tmp_path, 'a\tb\n1\t"Heroes\n2\tvinyl 12"\n')
    assert remedies(path, exact=True) == [("quote", "none"), ("quote", '"')]
    assert read(path, exact=True, quote="none").column(1) == ['"Heroes', 'vinyl 12"']
    assert read(path, exact=True, quote='"').column(1) == ["Heroes\n2\tvinyl 12"]


@pytest.mark.parametrize(("field", "meant"), [(r'"say \"hi\" now"', 'say "hi" now'), (r'"5\""', '5"')])
def test_escaped_quotes_ask_for_the_escape(tmp_path, field, meant):
    path = text_file(tmp_path, f"a,b\n1,{field}\n")
    assert remedies(path)[0] == ("escape", "\\")
    assert read(path, escape="\\").column(1) == [meant]


@pytest.mark.parametrize(
    ("text", "exact", "rows"),
    [
        ('a,b\n"Eine" Serenade,1\n2, "y, z"\n', False, [["Eine Serenade", "1"], ["2", ' "y', ' z"']]),
        ('a\tb\n1\t"Heroes\n2\t12"\n', True, [["1", "Heroes\n2\t12"]]),
    ],
)
def test_a_plan_of_version_1_splits_its_file_as_it_did(tmp_path, text, exact, rows):
    book = open_book(text_file(tmp_path, text))
    layout = book.source(ReadOptions(exact=exact, quote="none", header_row=1)).layout
    old = replace(layout, has_roles=False, options=replace(layout.options, quote=None))
    assert next(book.source_by(old).chunks()).rows == rows


@pytest.mark.parametrize("named", [None, "cp1252"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-8"])
def test_a_byte_order_mark_names_the_encoding(tmp_path, encoding, named):
    found = read(text_file(tmp_path, "\ufeff编号\t姓名\r\n1\t王五\r\n", encoding=encoding), encoding=named)
    assert (found.headers, found.rows) == (["编号", "姓名"], {2: ["1", "王五"]})


def test_an_html_table_that_is_cut_off_is_refused(tmp_path):
    page = "<table><tr><th>a</th><th>b</th></tr><tr><td>x</td><td>1250</td></tr>"
    assert read(text_file(tmp_path, page)).rows == {2: ["x", "1250"]}
    assert read(text_file(tmp_path, "<table><tr><td>a<td>b<tr><td>x<td>1250\n")).rows == {2: ["x", "1250"]}
    with pytest.raises(Refused, match="ends in the middle of a row"):
        read(text_file(tmp_path, "<table><tr><td>a<td>b<tr><td>x<td>12"))
    for kept in ("<td>12", "<td>x</td>"):
        with pytest.raises(Refused, match="ends in the middle of a row"):
            read(text_file(tmp_path, page[: page.index(kept) + len(kept)]))


def test_a_dump_with_windows_line_ends_and_an_escaped_line_break(tmp_path, monkeypatch):
    monkeypatch.setattr(dumps, "_PIECE", 6)
    path = text_file(tmp_path, "a\tb\r\n1\tx\\\r\ny\\\\\r\n\\N\t")
    assert read(path, dialect=TextDialect.MYSQL).rows == {2: ["1", "x\r\ny\\"], 3: [None, ""]}


TEXTS = ['"40"', '"open', None, "", " a ", "a\tb\\", "l\nm", "c\rd\r", "e\r\n", "\\N", "\\.", "\b\f\v\x1a", "王😀"]


def fill(db, texts):
    db.execute(*(f"CREATE TABLE {name} (n INTEGER, v VARCHAR(20), w INTEGER)" for name in ("origin", "item")))
    with db.connect() as connection, connection.cursor() as cursor:
        cursor.executemany("INSERT INTO origin (n, v) VALUES (%s, %s)", list(enumerate(texts)))
    return [(number, text, None) for number, text in enumerate(texts)]


def test_what_the_mysql_client_writes(mysql_db, tmp_path):
    rows, server = fill(mysql_db, [*TEXTS, "\0"]), mysql_db.server
    command = [find_program("mariadb", "mysql"), "--no-defaults", "--batch", "--default-character-set=utf8mb4"]
    command += [f"--host={server.host}", f"--port={server.port}", f"--user={server.user}", mysql_db.name]
    with (path := tmp_path / "dump.tsv").open("wb") as file:
        secret = os.environ | {"MYSQL_PWD": server.password}
        subprocess.run([*command, "-e", "SELECT * FROM origin"], stdout=file, env=secret, check=True)
    assert load(path, mysql_db, "--dialect", "mysql").status == 0
    assert mysql_db.rows("SELECT * FROM item ORDER BY n") == rows


def test_what_copy_writes(postgresql_db, tmp_path):
    rows = fill(postgresql_db, [*TEXTS, "NULL"])
    with postgresql_db.connect() as connection, connection.cursor().copy("COPY origin TO STDOUT (HEADER)") as copy:
        (path := tmp_path / "dump.tsv").write_bytes(b"".join(copy))
    assert load(path, postgresql_db, "--dialect", "postgresql").status == 0
    assert postgresql_db.rows("SELECT * FROM item ORDER BY n") == rows
