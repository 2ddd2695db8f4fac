from contextlib import ExitStack
from functools import cache

import pytest

from tests.runs.conftest import load, load_mysql, load_postgresql, load_sqlite, short_waits  # noqa: F401
from tests.servers import MySQL, PostgreSQL


@pytest.fixture(scope="session")
def own_servers():
    """Servers that the tests may crash, started when first asked for."""
    with ExitStack() as stack:
        yield cache(lambda family: stack.enter_context({"mysql": MySQL, "postgresql": PostgreSQL}[family]()))
