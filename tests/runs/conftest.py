import pytest

from tests.runs.importing import Importer


@pytest.fixture
def load(db, tmp_path):
    return Importer(db, tmp_path)


@pytest.fixture
def load_mysql(mysql_db, tmp_path):
    return Importer(mysql_db, tmp_path)


@pytest.fixture
def load_postgresql(postgresql_db, tmp_path):
    return Importer(postgresql_db, tmp_path)


@pytest.fixture
def load_sqlite(sqlite_db, tmp_path):
    return Importer(sqlite_db, tmp_path)


@pytest.fixture
def short_waits(monkeypatch):
    """One second for a lock, in place of five."""
    for family in ("mysql", "postgresql", "sqlite"):
        monkeypatch.setattr(f"gui_importer.targets.{family}.database.LOCK_SECONDS", 1)


@pytest.fixture
def limited_user():
    """Gives the URL of a new user with only these grants. The user goes with the server."""

    def create(db, *grants):
        name, password = f"u_{db.name}", "pässwörd 密码"
        if db.family == "mysql":
            db.execute(f"CREATE USER {name} IDENTIFIED BY '{password}'")
        else:
            db.execute(f"CREATE USER {name} PASSWORD '{password}'")
        db.execute(*(f"GRANT {grant} TO {name}" for grant in grants))
        return f"{db.family}://{name}:{password}@{db.server.host}:{db.server.port}/{db.name}"

    return create
