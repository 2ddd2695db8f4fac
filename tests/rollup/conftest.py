import pytest

from gui_importer.targets.mysql import rollup_sql
from tests.runs.conftest import limited_user, load, load_mysql, load_postgresql, load_sqlite, short_waits

__all__ = ["limited_user", "load", "load_mysql", "load_postgresql", "load_sqlite", "short_waits"]


@pytest.fixture(autouse=True)
def _no_wait_for_the_next_second(request, monkeypatch):
    """That wait only lets MySQL tell a later write by another program, which one module tests."""
    if request.path.name != "test_others.py":
        monkeypatch.setattr(rollup_sql, "_TICK_SECONDS", 0)
