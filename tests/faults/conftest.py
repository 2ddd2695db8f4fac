from tests.runs.conftest import load, load_mysql, load_postgresql, load_sqlite, short_waits  # noqa: F401
