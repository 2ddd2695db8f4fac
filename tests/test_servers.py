"""What the other tests take for granted about their databases."""

from contextlib import closing

import psycopg
import pymysql
import pytest

from tests.servers import MySQL, PostgreSQL, find_program


def test_a_database_holds_any_text(db):
    db.execute("CREATE TABLE t (id {serial}, word TEXT, seen {datetime})", "INSERT INTO t (word) VALUES ('书😀 5%')")
    assert db.rows("SELECT * FROM t") == [(1, "书😀 5%", None)]


@pytest.mark.parametrize("kind", [MySQL, PostgreSQL])
def test_a_crash_keeps_just_what_was_committed(kind):
    with kind() as server:
        db = server.create_database()
        db.execute("CREATE TABLE t (n INT)", "INSERT INTO t VALUES (1)")
        with closing(db.connect()) as connection:
            connection.cursor().execute("BEGIN")
            connection.cursor().execute("INSERT INTO t VALUES (2)")
            server.restart(crash=True)
        assert db.rows("SELECT n FROM t") == [(1,)]

        existing = kind(url=db.url)
        with existing:
            assert existing.create_database().rows("SELECT 1") == [(1,)]
        existing.password = "wrong"
        with pytest.raises((pymysql.OperationalError, psycopg.OperationalError), match="password"):
            existing.connect()
    assert not server.folder.exists()


def test_our_own_servers_keep_another_clock_and_take_other_locales(own_servers):
    mysql, postgresql = (own_servers(family).create_database() for family in ("mysql", "postgresql"))
    assert mysql.rows("SELECT hour(from_unixtime(0)), hour(from_unixtime(1720000800))") == [(1, 12)]
    assert postgresql.rows("SELECT to_timestamp(1720000800)::text") == [("2024-07-03 12:00:00+02",)]
    postgresql.execute(f"ALTER DATABASE {postgresql.name} SET lc_monetary = '{postgresql.server.locale('de_DE')}'")
    assert postgresql.rows("SELECT 12.5::money::text") == [("12,50 €",)]


def test_a_missing_server_is_an_error():
    with pytest.raises(FileNotFoundError, match="bootstrap"):
        find_program("no-such-server")
