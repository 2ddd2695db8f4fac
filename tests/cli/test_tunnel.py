"""Databases behind an SSH server."""

import io
import socket
import subprocess
import threading
from dataclasses import replace
from types import SimpleNamespace

import paramiko
import pytest

from gui_importer import runs
from gui_importer.errors import Refused, Topic
from gui_importer.files import home
from gui_importer.home import passwords
from gui_importer.home.connections import trust_host
from gui_importer.home.passwords import unlocked
from gui_importer.targets import Address, connect
from gui_importer.targets.address import Tunnel
from tests.cli.running import ITEM, run
from tests.proxy import Proxy
from tests.runs import importing
from tests.servers import MySQL, PostgreSQL, free_port
from tests.sshd import PASSPHRASE, PasswordServer, Sshd, make_key, public, wait_until
from tests.targets.test_connecting import certificate

FAMILIES = pytest.mark.parametrize("db", ["mysql", "postgresql"], indirect=True)


@pytest.fixture(scope="module")
def sshd():
    with Sshd() as server:
        yield server


@pytest.fixture(autouse=True)
def known_hosts(tmp_path, monkeypatch):
    """The user's own file, in a home with no keys and no agent."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    monkeypatch.delenv("GUI_IMPORTER_SSH_PASSWORD", raising=False)
    monkeypatch.setattr(passwords, "_ssh_secrets", {})
    (tmp_path / ".ssh").mkdir()
    return tmp_path / ".ssh/known_hosts"


@pytest.fixture
def tunnel(sshd, known_hosts):
    known_hosts.write_text(f"[127.0.0.1]:{sshd.port} {public(sshd.host_key)}\n")
    return Tunnel(sshd.host, sshd.port, sshd.user, str(sshd.key))


def about(url, tunnel):
    with connect(unlocked(Address.parse(url).through(tunnel))) as database:
        return database.about()


def refusal(url, tunnel):
    with pytest.raises(Refused) as refused:
        about(url, tunnel)
    return refused.value


def sessions():
    return [thread for thread in threading.enumerate() if isinstance(thread, paramiko.Transport)]


@FAMILIES
def test_a_saved_connection_imports_resumes_and_undoes_through_it(db, sshd, tunnel, items, monkeypatch):
    db.execute(ITEM)
    address = Address.parse(db.url)
    monkeypatch.setenv("GUI_IMPORTER_DB_PASSWORD", address.password)
    adding = ["connections", "add", "far", address, "--ssh", tunnel, "--ssh-key", sshd.locked_key]
    assert "GUI_IMPORTER_SSH_PASSWORD" in run(*adding).err
    monkeypatch.setenv("GUI_IMPORTER_SSH_PASSWORD", PASSPHRASE)
    assert run(*adding).status == 0
    stopped = run("import", items, "--db", "far", "--table", "item", "--max-failures", 0, "--json")
    assert stopped.status == 3
    for command, status, left in (("resume", 1, 3), ("undo", 0, 0)):
        logins = sshd.log.count("Accepted publickey")
        assert run(command, stopped.json["run"]).status == status
        assert sshd.log.count("Accepted publickey") > logins
        assert db.rows("SELECT count(*) FROM item") == [(left,)]
    wait_until(lambda: not sessions())
    kept = b"".join(path.read_bytes() for path in home().rglob("*") if path.is_file())
    assert PASSPHRASE.encode() not in kept
    assert b"Tr1cky" not in kept


@FAMILIES
def test_a_cut_tunnel_is_opened_again_and_no_row_is_lost_or_doubled(db, sshd, known_hosts, tmp_path):
    db.execute(importing.KEYLESS)
    sent, waits = [0], []

    def cut_now_and_then(link, data):
        sent[0] += len(data)
        if sent[0] > 150_000 and len(waits) < 2:
            sent[0] = 0
            link.cut()
            return False
        return True

    class Waiting(runs.Watcher):
        on_wait = waits.append

    with Proxy(SimpleNamespace(server=sshd, url=db.url), cut_now_and_then) as proxy:
        port = Address.parse(proxy.url).port
        known_hosts.write_text(f"[127.0.0.1]:{port} {public(sshd.host_key)}\n")
        url = f"{db.url}?ssh={sshd.user}@127.0.0.1:{port}&ssh_key={sshd.key}"
        done = importing.Importer(db, tmp_path)(importing.numbered(30_000), Waiting(), url=url)
    assert (done.state, len(waits)) == (runs.State.FINISHED, 2)
    assert db.rows("SELECT count(*), count(DISTINCT code) FROM item") == [(30_000, 30_000)]


def test_an_unknown_host_is_asked_about_before_any_login(sshd, postgresql_db, known_hosts, monkeypatch):
    adding = ["connections", "add", "far", postgresql_db.url, "--ssh", f"{sshd.user}@127.0.0.1:{sshd.port}"]
    adding += ["--ssh-key", sshd.key]
    listed = subprocess.run(["ssh-keygen", "-lf", sshd.host_key.with_suffix(".pub")], capture_output=True, text=True)
    logins = sshd.log.count("Accepted")

    def answering(text, terminal=True):
        typed = io.StringIO(text)
        typed.isatty = lambda: terminal
        monkeypatch.setattr("sys.stdin", typed)
        return run(*adding, "--replace")

    for result in (answering("yes\n", terminal=False), answering("no\n"), answering("")):
        assert result.status == 2
        assert listed.stdout.split()[1] in result.err
    assert sshd.log.count("Accepted") == logins
    assert answering("yes\n").status == 0
    assert answering("", terminal=False).status == 0
    assert public(sshd.host_key) in (home() / "known_hosts").read_text()
    assert not known_hosts.exists()


@pytest.mark.parametrize("kind", ["ed25519", "rsa"])
@pytest.mark.parametrize("ours", [False, True])
def test_a_changed_key_is_refused_and_never_offered(sshd, tunnel, postgresql_db, known_hosts, tmp_path, kind, ours):
    known_hosts.unlink()
    file = passwords.known_hosts_file() if ours else known_hosts
    before = public(make_key(tmp_path / "before")).replace("ssh-ed25519", f"ssh-{kind}")
    file.write_text(f"[127.0.0.1]:{sshd.port} {before}\n")
    refused = refusal(postgresql_db.url, tunnel)
    assert (refused.question, "another key" in str(refused), str(file) in str(refused)) == (None, True, True)


def test_known_hosts_is_read_as_openssh_writes_it(sshd, tunnel, postgresql_db, known_hosts):
    known_hosts.write_text(f"other,[127.0.0.1]:{sshd.port} {public(sshd.other_host_key)} a comment\n")
    subprocess.run(["ssh-keygen", "-Hf", known_hosts], capture_output=True, check=True)
    hashed = known_hosts.read_text()
    known_hosts.write_text(f"@cert-authority *.example.com {public(sshd.key)}\n|1|x|y a b\nrubbish\n{hashed}")
    assert "as far as the SSH server" in about(postgresql_db.url, tunnel)
    known_hosts.write_text(f"{hashed}@revoked * {public(sshd.other_host_key)}\n")
    assert "revoked" in str(refusal(postgresql_db.url, tunnel))


def test_the_agent_logs_in(sshd, tunnel, mysql_db, monkeypatch):
    keyless = replace(tunnel, key_file=None)
    assert "wants a key" in str(refusal(mysql_db.url, keyless))
    with sshd.agent() as agent:
        monkeypatch.setenv("SSH_AUTH_SOCK", agent)
        assert "connection is encrypted" in about(mysql_db.url, keyless)


def test_a_password_logs_in_and_a_passphrase_is_never_sent(sshd, postgresql_db):
    url = postgresql_db.url
    with PasswordServer("open sesame", Address.parse(url).endpoint) as server:
        tunnel = Tunnel("127.0.0.1", server.port, "ann")
        trust_host(refusal(url, replace(tunnel, secret="open sesame")).question)
        assert "refused the key" in str(refusal(url, replace(tunnel, key_file=sshd.locked_key, secret=PASSPHRASE)))
        assert server.heard == []
        for typed in ("wrong", "open sesame"):
            question = refusal(url, tunnel).question
            assert question.topic is Topic.SSH_SECRET
            passwords.give_ssh_secret(question.subject, typed)
        assert "PostgreSQL" in about(url, tunnel)


def test_each_reason_for_no_tunnel_is_named_and_leaves_nothing_open(sshd, tunnel, postgresql_db, tmp_path):
    url = postgresql_db.url
    for change, said in (
        ({"port": free_port()}, "Cannot connect to the SSH server"),
        ({"key_file": tmp_path / "absent"}, "cannot be read"),
        ({"key_file": sshd.key.with_suffix(".pub")}, "not a private key"),
        ({"key_file": make_key(tmp_path / "stranger")}, "refused the key"),
        ({"key_file": sshd.locked_key, "secret": "wrong"}, "not the passphrase"),
    ):
        assert said in str(refusal(url, replace(tunnel, **change)))
    assert "cannot reach" in str(refusal(f"postgresql://127.0.0.1:{free_port()}/x", tunnel))
    assert refusal(str(Address.parse(url)), tunnel).question.topic is Topic.DB_PASSWORD
    wait_until(lambda: not sessions())


def test_the_local_end_is_shut_once_the_driver_is_in(tunnel, postgresql_db):
    with connect(Address.parse(postgresql_db.url).through(tunnel)) as database:
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", database.connection.info.port))
        assert database.execute("SELECT 1") == [(1,)]


@pytest.mark.parametrize("family", ["mysql", "postgresql"])
def test_tls_checks_the_real_host_s_name(family, tunnel, tmp_path):
    ca = certificate(tmp_path, "for-localhost")
    files = {"pem": ca.read_bytes(), "key": ca.with_suffix(".key").read_bytes()}
    with {
        "mysql": MySQL(["--ssl-cert={folder}/pem", "--ssl-key={folder}/key"], files),
        "postgresql": PostgreSQL(["--ssl=on", "--ssl-cert-file={folder}/pem", "--ssl-key-file={folder}/key"], files),
    }[family] as server:
        by_number = f"{server.create_database().url}?ssl_ca={ca}"
        assert "the server is verified" in about(by_number.replace("127.0.0.1", "localhost"), tunnel)
        assert "certificate" in str(refusal(by_number, tunnel))


def test_the_address_s_text_keeps_the_tunnel_and_no_secret(tmp_path):
    tunnel = Tunnel("::1", 2222, "ann@corp", str(tmp_path / "my key&+"), secret="hunter2")
    address = Address.parse("mysql://ann@localhost/shop").through(tunnel)
    assert Address.parse(str(address)) == address
    assert "hunter2" not in f"{address} {address!r}"
    assert address.place != address.through(Tunnel("127.0.0.1")).place
    for query in ("ssh=ann:hunter2@gate", "ssh=gate&ssh_password=hunter2", "ssh_key=k", "ssh=gate&unix_socket=/s"):
        with pytest.raises(Refused) as refused:
            Address.parse(f"mysql://ann@localhost/shop?{query}")
        assert "hunter2" not in str(refused.value)
