import pytest

from gui_importer.jobs.staging import pager
from tests.jobs.staging.tables import TABLES


@pytest.fixture
def shop(db):
    db.execute(*TABLES)
    return db


@pytest.fixture(params=["mysql", "postgresql"])
def server_shop(request):
    db = request.getfixturevalue(f"{request.param}_db")
    db.execute(*TABLES)
    return db


@pytest.fixture
def sqlite_shop(sqlite_db):
    sqlite_db.execute(*TABLES)
    return sqlite_db


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr(pager, "SHARD_ROWS", 25)
