"""Profiles, a report's plan, connections and a job file of 0.1.0, which between them have every option."""

from zoneinfo import ZoneInfo

import openpyxl
import pytest

from gui_importer.home.connections import saved_connections
from gui_importer.home.profiles import load_profile, profiles_for
from gui_importer.jobs.job_file import read_jobs
from gui_importer.mapping import Blank, Mode
from tests.cli.running import load, run
from tests.stored.thawing import thaw

CONSTANTS = ("ACME", "suppliers.csv", "suppliers")
A = ("A", "M", 1, 1.01, 1200, "2024-03-05", "2024-04-03", "2024-03-04", "2024-03-05 22:30:00", "abc", "a;b", None)
B = ("B", "F", 2, 2.67, 2500, "2024-03-06", "2024-06-05", "2024-05-06", "2024-03-06 22:30:00", "uvw", "", None)


@pytest.fixture
def shop(sqlite_db, tmp_path):
    thaw("settings", sqlite_db, tmp_path)
    return sqlite_db


def test_a_profile_for_a_text_file(shop, tmp_path):
    result = load(tmp_path / "suppliers.csv", shop, "--profile", "suppliers", "--json", table="supplier")
    assert result.failed == [4]  # there is no such region
    assert shop.rows("SELECT * FROM supplier WHERE code = 'A'") == [A + CONSTANTS]
    saved = load_profile("suppliers")
    assert (saved.table, len(saved.headers), saved.profile.key) == ("supplier", 13, ("code",))
    assert profiles_for(saved.headers) == [saved]


def test_a_profile_for_a_workbook(shop, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["X", "on another sheet"])
    sheet = book.create_sheet("数据")
    sheet.append(["C", " as it is "])
    sheet.append(["D", "hidden"])
    sheet.row_dimensions[2].hidden = True
    book.save(tmp_path / "export.xlsx")
    assert load(tmp_path / "export.xlsx", shop, "--profile", "导出", table="supplier").status == 0
    assert shop.rows("SELECT code, remark FROM supplier WHERE code > 'B'") == [("C", " as it is ")]
    assert load_profile("导出").profile.stated == {"mode", "blank"}


def test_a_report_is_mended_and_brings_its_plan(shop, tmp_path):
    book = openpyxl.load_workbook(tmp_path / "report.xlsx")
    book["Failed"]["C2"] = "南"
    book.save(tmp_path / "report.xlsx")
    assert load(tmp_path / "report.xlsx", shop, "--sheet", "Failed", table="supplier").status == 0
    assert shop.rows("SELECT * FROM supplier WHERE code = 'B'") == [B + CONSTANTS]


@pytest.mark.usefixtures("shop")
def test_connections():
    assert [each["name"] for each in run("connections", "list", "--json").json] == [
        "Head office",
        "local",
        "shop",
        "仓库",
    ]
    office, local, file, stock = saved_connections().values()
    assert (office.family, office.user, office.host, office.database) == (
        "postgresql",
        "ann@corp",
        "localhost",
        "books",
    )
    assert (office.ca_file, dict(office.options)) == ("system", {"application_name": "ledger"})
    tunnel = office.tunnel
    assert (tunnel.user, tunnel.host, tunnel.port, tunnel.key_file) == (
        "ann",
        "gate.example.com",
        2222,
        "/data/id_ed25519",
    )
    assert (local.database, local.host or dict(local.options)["host"]) == ("books", "/run/postgresql")
    assert (file.family, file.database) == ("sqlite", "/data/shop.db")
    assert (stock.family, stock.user, stock.endpoint, stock.database) == (
        "mysql",
        "ann",
        ("db.example.com", 3307),
        "stock",
    )
    assert stock.ca_file == "/data/ca.pem"
    assert dict(stock.options) == {"ssl_cert": "/data/ann.pem", "ssl_key": "/data/ann.key"}


def test_a_job_file(shop, tmp_path, monkeypatch):
    """It is only read: its servers do not exist."""
    monkeypatch.setenv("SHOP_PASSWORD", "secret")
    file = read_jobs(tmp_path / "jobs.toml")
    assert (file.mistakes, [job.name for job in file.jobs]) == ({}, ["books", "供应商", "visits"])
    books, suppliers, visits = file.jobs

    work = books.integration()
    assert (work.address.host, work.address.password) == ("db.example.com", "secret")
    assert (work.source, work.table, work.key, work.flag) == ("staging", "book", ("number", "edition"), "done")
    assert (work.blank, work.ladder, books.schedule.every) == (Blank.KEEP, (30, 600, 86_400), 300)
    assert (work.workers, work.shards, work.shard_by, work.cluster) == (2, 4, "shard", "tcp://dask.example.com:8786")
    callback = books.callback
    assert (callback.url, callback.timeout, callback.retries) == ("https://ops.example.com/hooks/books", 20, 5)

    files, profile = suppliers.source, suppliers.file_profile()
    assert (suppliers.address.database, suppliers.table) == (str(tmp_path / "shop.db"), "supplier")
    assert (files.folder, files.pattern, files.settle, files.report) == (tmp_path, "supp*.csv", 1, "html")
    assert (profile.mode, profile.key, profile.blank, profile.nulls) == (Mode.UPDATE, ("code",), Blank.KEEP, ("N/A",))
    assert (suppliers.schedule.cron, suppliers.schedule.zone) == ("30 2 * * 1-5", ZoneInfo("Asia/Shanghai"))

    assert (visits.address.database, visits.source.rollup, visits.schedule.every) == ("stock", "visits", 3600)
