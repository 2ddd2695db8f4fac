"""The manual's examples work as they are printed."""

import json
import re
import shutil
from dataclasses import fields
from pathlib import Path

from gui_importer.jobs.job_file import read_jobs
from gui_importer.jobs.results import Result
from tests.cli.running import text_file
from tests.servers import Database

MANUAL = (Path(__file__).parents[2] / "docs/jobs.md").read_text("utf-8")


def example(language):
    return re.search(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)[1]


def test_a_new_source_and_write_step(sqlite_shop, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    db = Database(shutil.copy(sqlite_shop.name, "shop.db"))
    db.execute("CREATE TABLE label_queue (number TEXT)")
    books = [{"number": "a", "name": "A", "price": 1.1}, {"number": "b"}, {"number": "c", "name": "C"}]
    text_file(tmp_path / "books.jsonl", *map(json.dumps, books))

    exec(example("python"), {})

    assert capsys.readouterr().out == "2 inserted, 1 failed\n"
    assert db.rows("SELECT number, price FROM book_t") == [("a", 1.1), ("c", None)]
    assert db.rows("SELECT number FROM label_queue") == [("a",), ("c",)]
    assert db.rows("SELECT row_id, reason FROM gui_importer_retries") == [(2, "a label needs a name")]


def test_the_job_file_and_the_callback(tmp_path):
    file = read_jobs(text_file(tmp_path / "jobs.toml", example("toml")))
    assert (file.mistakes, [job.name for job in file.jobs]) == ({}, ["books", "prices", "visits"])
    assert list(json.loads(example("json"))) == [field.name for field in fields(Result)]
