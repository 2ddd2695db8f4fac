"""TLS by default, the memory of what a server gave last time, and passwords as clear text."""

import socket
import ssl
import threading
from contextlib import contextmanager

import pytest

from gui_importer import targets
from gui_importer.errors import Refused
from gui_importer.files import home
from gui_importer.targets import Address, connect
from tests.runs.importing import ALL, ITEM, Importer, numbered
from tests.servers import PASSWORD, MySQL, PostgreSQL
from tests.targets.test_connecting import certificate

VERIFIED, ENCRYPTED, PLAIN = "the server is verified", "is not verified", "not encrypted"
TLS = {
    "mysql": ["--ssl-cert={folder}/pem", "--ssl-key={folder}/key"],
    "postgresql": ["--ssl=on", "--ssl-cert-file={folder}/pem", "--ssl-key-file={folder}/key"],
}
NO_TLS = {"mysql": ["--skip-ssl"], "postgresql": []}
UNVERIFIED_OPTION = {"mysql": "ssl_verify_cert=false", "postgresql": "sslmode=require"}
PLAIN_OPTION = {"mysql": "ssl_disabled=true", "postgresql": "sslmode=disable"}


@pytest.fixture(scope="module")
def authorities(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    return certificate(folder, "right"), certificate(folder, "wrong")


@pytest.fixture(scope="module", params=[MySQL, PostgreSQL])
def server(request, authorities):
    files = {"pem": authorities[0].read_bytes(), "key": authorities[0].with_suffix(".key").read_bytes()}
    with request.param(TLS[request.param.family], files) as started:
        yield started


@pytest.fixture
def db(server, authorities, monkeypatch):
    """A database whose server the system's authorities vouch for."""
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    monkeypatch.setenv("SSL_CERT_FILE", str(authorities[0]))
    database = server.create_database()
    database.url = database.url.replace("127.0.0.1", "localhost")
    return database


@contextmanager
def without_tls(server):
    server.options = NO_TLS[server.family]
    server.restart()
    yield
    server.options = TLS[server.family]
    server.restart()


def about(url):
    with connect(Address.parse(url)) as database:
        return database.about()


def test_a_server_is_verified_where_it_can_be_and_then_must_be(db, authorities, monkeypatch, tmp_path):
    assert ENCRYPTED in about(db.url.replace("localhost", "127.0.0.1"))  # a name that the certificate does not bear
    db.execute(ITEM)
    load = Importer(db, tmp_path)
    run = load(numbered(3))
    assert VERIFIED in about(db.url)
    assert PLAIN in about(f"{db.url}?{PLAIN_OPTION[db.family]}")  # which lowers the bar for no other URL

    monkeypatch.setenv("SSL_CERT_FILE", str(authorities[1]))
    for work in (lambda: about(db.url), lambda: load(["code,v", "new,1"]), lambda: load.undo(run)):
        with pytest.raises(Refused, match=f"verified last time.*{UNVERIFIED_OPTION[db.family]}"):
            work()
    assert len(db.rows(ALL)) == 3
    assert ENCRYPTED in about(f"{db.url}?{UNVERIFIED_OPTION[db.family]}")
    load.undo(run)
    assert db.rows(ALL) == []


def test_a_server_that_stops_encrypting_is_refused_until_the_user_agrees(db, authorities, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(authorities[1]))
    assert ENCRYPTED in about(db.url)
    with without_tls(db.server):
        with pytest.raises(Refused, match="encrypted last time") as refused:
            about(db.url)
        with pytest.raises(Refused):
            about(f"{db.url}?{UNVERIFIED_OPTION[db.family]}")
        if db.family == "postgresql":
            with monkeypatch.context() as patch, pytest.raises(Refused, match="encrypted last time"):
                patch.setenv("PGSSLMODE", "disable")
                about(db.url)
        targets.accept_weaker(refused.value.question)
        assert PLAIN in about(db.url)
    assert ENCRYPTED in about(db.url)


@pytest.mark.parametrize("server", [PostgreSQL], indirect=True)
def test_libpq_is_shown_where_the_systems_authorities_are(db, authorities, monkeypatch):
    paths = ssl.get_default_verify_paths()
    monkeypatch.delenv("SSL_CERT_FILE")
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: paths._replace(cafile=str(authorities[0])))
    assert VERIFIED in about(f"{db.url}?sslrootcert=system")


def test_a_damaged_memory_is_not_taken_for_none(postgresql_db):
    (home() / "servers.toml").write_text("version = 1\nservers = 3")
    with pytest.raises(Refused, match=r"servers\.toml, is damaged"):
        about(postgresql_db.url)


def far_away(monkeypatch):
    monkeypatch.setattr("gui_importer.targets.protection.is_local", lambda _address: False)


def test_postgresql_gets_a_clear_password_only_nearby_or_inside_tls(authorities, monkeypatch):
    files = {"pem": authorities[0].read_bytes(), "key": authorities[0].with_suffix(".key").read_bytes()}
    files["hba"] = b"hostssl template1 all all password\nhostnossl postgres all all password\n"
    with PostgreSQL([*TLS["postgresql"], "--hba-file={folder}/hba"], files) as server:
        url = server.url("postgres")
        assert PLAIN in about(url)
        far_away(monkeypatch)
        for options in ("", "?sslmode=disable", "?require_auth=password", "?require_auth=!md5"):
            with pytest.raises(Refused, match="clear text"):
                about(url + options)
        assert ENCRYPTED in about(server.url("template1"))


@pytest.mark.parametrize("request_", [b"mysql_clear_password\0", b"dialog\0\x05Password: "])
@pytest.mark.parametrize("far", [False, True])
def test_mysql_gets_a_clear_password_only_nearby(mysql_db, monkeypatch, request_, far):
    """The server's own greeting, and then the request of a PAM plugin, which Debian's server package lacks."""
    heard, server = [], mysql_db.server

    def ask(listener):
        with listener.accept()[0] as client, socket.create_connection((server.host, server.port)) as real:
            client.sendall(real.recv(1024))
            client.recv(1024)
            client.sendall(bytes([len(request_) + 1, 0, 0, 2, 0xFE]) + request_)
            heard.append(client.recv(1024))

    if far:
        far_away(monkeypatch)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        asker = threading.Thread(target=ask, args=[listener], daemon=True)
        asker.start()
        with pytest.raises(Refused, match="clear text" if far else "Lost"):
            connect(Address.parse(f"mysql://ann@127.0.0.1:{listener.getsockname()[1]}/x?ssl_disabled=1", PASSWORD))
        asker.join()
    assert (PASSWORD.encode() in heard[0]) is not far


@pytest.mark.parametrize(
    ("url", "local"),
    [
        ("mysql://localhost/x", True),
        ("mysql://[::1]/x", True),
        ("mysql://db.example/x?unix_socket=/run/mysqld/mysqld.sock", True),
        ("mysql://localhost/x?ssh=gate.example", True),
        ("mysql://db.example/x?ssh=gate.example", False),
        ("mysql://localhost.example/x", False),
        ("postgresql://localhost/x?hostaddr=192.0.2.1", False),
        ("postgresql://localhost/x?host=db.example", False),
    ],
)
def test_what_counts_as_one_computer(url, local):
    assert targets.protection.is_local(Address.parse(url)) is local
