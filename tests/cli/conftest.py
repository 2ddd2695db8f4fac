import pytest

from tests.cli.running import ITEM, text_file


@pytest.fixture
def shop(sqlite_db):
    sqlite_db.execute(ITEM)
    return sqlite_db


@pytest.fixture
def items(tmp_path):
    """Rows 3 and 5 fail, one in the cell and one in the database, and row 4 is corrected."""
    return text_file(tmp_path / "items.csv", "code,qty", "a,1", "b,many", "c ,3", "d,-4", "e,5")
