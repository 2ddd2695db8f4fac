"""Runs the command line as a user would, and makes files for it."""

import io
import json
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass

import openpyxl

from gui_importer.cli import main

PROGRAM = [sys.executable, "-m", "gui_importer"]
ITEM = "CREATE TABLE item (id {serial}, code VARCHAR(20) NOT NULL UNIQUE, qty INTEGER, CHECK (qty >= 0))"


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def failed(self):
        return sorted({failure["row"] for failure in self.json["failures"]})


def run(*words):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        status = main([str(word) for word in words])
    assert "unexpected error" not in err.getvalue(), err.getvalue()
    return Result(status, out.getvalue(), err.getvalue())


def load(file, db, *options, table="item"):
    return run("import", file, "--db", db.url, "--table", table, *options)


def text_file(path, *lines, encoding="utf-8"):
    path.write_bytes("".join(f"{line}\n" for line in lines).encode(encoding))
    return path


def workbook(path, *rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path
