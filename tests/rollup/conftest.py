from tests.runs.conftest import limited_user, load, load_mysql, load_postgresql, load_sqlite, short_waits

__all__ = ["limited_user", "load", "load_mysql", "load_postgresql", "load_sqlite", "short_waits"]
