"""What is kept of an address names the database that was reached, and holds no secret."""

import json
import sqlite3
from contextlib import closing

import pytest

from gui_importer import reports, runs
from gui_importer.errors import Refused
from gui_importer.files import home
from gui_importer.home.connections import add_connection
from gui_importer.home.passwords import save_password, saved_password
from gui_importer.targets import Address, connect
from tests.runs.importing import ALL, ITEM, Importer, numbered
from tests.servers import free_port


@pytest.fixture
def twin(postgresql_db):
    """Another database, with the very records that the import is to make."""
    other = postgresql_db.server.create_database()
    for each in (postgresql_db, other):
        each.execute(ITEM)
    other.execute("INSERT INTO item (code, v) VALUES ('c00000', 0), ('c00001', 1)")
    yield other
    other.server.drop_database(other)


@pytest.mark.parametrize("way", ["variables", "service variable", "service option"])
def test_undo_goes_where_the_run_went_whatever_the_environment_says(load_postgresql, twin, way, monkeypatch, tmp_path):
    db, server = load_postgresql.db, twin.server

    def point_at(name):
        parts = {"host": server.host, "port": server.port, "user": server.user, "dbname": name}
        if way == "variables":
            for part, value in parts.items():
                monkeypatch.setenv("PGDATABASE" if part == "dbname" else f"PG{part.upper()}", str(value))
        else:
            (tmp_path / "services").write_text("[shop]\n" + "".join(f"{k}={v}\n" for k, v in parts.items()))
            monkeypatch.setenv("PGSERVICEFILE", str(tmp_path / "services"))
            if way == "service variable":
                monkeypatch.setenv("PGSERVICE", "shop")

    monkeypatch.setenv("GUI_IMPORTER_DB_PASSWORD", server.password)
    point_at(db.name)
    run = load_postgresql(numbered(2), url="postgresql://" + "?service=shop" * (way == "service option"))
    assert db.rows(ALL) == twin.rows(ALL)
    point_at(twin.name)
    with monkeypatch.context() as patch:
        patch.setenv("PGHOSTADDR", "127.0.0.2")
        runs.undo(run.id)
    assert (len(db.rows(ALL)), len(twin.rows(ALL))) == (0, 2)


def test_an_old_run_with_part_of_a_url_is_undone_only_in_a_place_that_is_confirmed(load_postgresql, twin, monkeypatch):
    db = load_postgresql.db
    run = load_postgresql(numbered(2))
    with closing(sqlite3.connect(runs.Journal().path)) as journal, journal:
        header = json.loads(journal.execute("SELECT header FROM runs").fetchone()[0])
        header |= {name: header[name].removesuffix(db.name) for name in ("database", "place")}
        journal.execute("UPDATE runs SET header = ?", [json.dumps(header | {"identity": ""})])
    monkeypatch.setenv("PGDATABASE", twin.name)
    with pytest.raises(Refused, match=f"leads to .*{twin.name}"):
        load_postgresql.undo(run)
    monkeypatch.setenv("PGDATABASE", db.name)
    load_postgresql.undo(run, anyway=True)
    assert (len(db.rows(ALL)), len(twin.rows(ALL))) == (0, 2)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann@/shop?host={}.example",
        "postgresql://ann@/shop?host=/srv/{}",
        "postgresql://ann@/shop?host={}.example,c.example",
        "postgresql://ann@db.example/shop?hostaddr=2001:db8::{}",
        "postgresql://ann@db.example/?dbname={}",
        "postgresql://db.example/shop?user={}",
        "mysql://ann@/shop?unix_socket=/srv/{}.sock",
    ],
)
@pytest.mark.usefixtures("kept")
def test_two_logins_never_share_a_password(url):
    one, other = (Address.parse(url.format(name)) for name in "ab")
    save_password(one, "for one")
    assert (saved_password(Address.parse(str(one))), saved_password(other)) == ("for one", None)


def test_an_old_keyring_entry_serves_the_systems_own_socket_only(kept):
    kept["gui-importer", "mysql://ann@localhost:3306/shop"] = "old"
    url = "mysql://ann@/shop?unix_socket="
    assert saved_password(Address.parse(f"{url}/run/mysqld/mysqld.sock")) == "old"
    assert saved_password(Address.parse(f"{url}/tmp/other.sock")) is None


def test_the_first_host_that_answers_is_used(postgresql_db):
    server = postgresql_db.server
    url = f"{postgresql_db.url}?host=127.0.0.1,{server.host}&port={free_port()},{server.port}"
    with connect(Address.parse(str(Address.parse(url)), server.password)) as database:
        assert database.execute("SELECT current_database()") == [(postgresql_db.name,)]


@pytest.mark.parametrize(
    ("url", "user", "password", "tunnel", "options"),
    [
        ("postgresql://localhost:5432/stock?ssh=ann@gate", None, None, "ann@gate", {}),
        ("postgresql://bob@localhost:5432/stock?ssh=ann@gate:2222", "bob", None, "ann@gate:2222", {}),
        ("postgresql://bob@localhost?dbname=stock&ssh=ann@gate", "bob", None, "ann@gate", {}),
        ("mysql://[::1]:3306/stock?ssh=ann@gate", None, None, "ann@gate", {}),
        ("mysql://bob:a/b?c=d@localhost/stock?ssh=ann@gate", "bob", "a/b?c=d", "ann@gate", {}),
        ("postgresql://localhost:5432/stock?user=ann@corp&password=p@ss", "ann@corp", "p@ss", None, {}),
        ("postgresql://localhost:5432/stock?application_name=a@b", None, None, None, {"application_name": "a@b"}),
    ],
)
def test_an_at_sign_in_an_option_is_no_login(url, user, password, tunnel, options):
    address = Address.parse(url)
    assert address.place.startswith("localhost:") and address.database == "stock"
    assert (address.user, address.password, dict(address.options)) == (user, password, options)
    assert (address.tunnel and str(address.tunnel)) == tunnel


def test_an_at_sign_in_the_database_is_no_host():
    with pytest.raises(Refused, match="not a database URL"):
        Address.parse("postgresql://localhost:5432/stock@gate")


def test_secret_options_are_kept_nowhere(postgresql_db, tmp_path):
    postgresql_db.execute(ITEM)
    url = f"{postgresql_db.url}?oauth_client_secret=hush&sslpassword=hush"
    run = Importer(postgresql_db, tmp_path)(numbered(2), url=url)
    add_connection("shop", Address.parse(f"{url}&scram_client_key=hush&scram_server_key=hush&Password=hush"))
    reports.write_report(run.id, home() / "report.html")
    assert [file.name for file in home().rglob("*") if file.is_file() and b"hush" in file.read_bytes()] == []
