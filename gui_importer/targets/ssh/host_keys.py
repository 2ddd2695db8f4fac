"""Whether an SSH server is the one that was met before, by OpenSSH's known_hosts files."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import paramiko

from gui_importer.errors import Question, Refused, Topic
from gui_importer.files import cannot_read
from gui_importer.language import tr
from gui_importer.targets.ssh.tunnel import SSH_PORT, Tunnel


class _Line(NamedTuple):
    file: Path
    revoked: bool
    hosts: str
    kind: str
    key: str


class KnownHost:
    """What the user's own known_hosts and ours say of one server."""

    def __init__(self, tunnel: Tunnel) -> None:
        self._server = tunnel.server
        self._name = (tunnel.host if tunnel.port == SSH_PORT else f"[{tunnel.host}]:{tunnel.port}").lower()
        files = filter(None, (Path.home() / ".ssh" / "known_hosts", tunnel.known_hosts))
        lines = [line for file in files for line in _read(file)]
        self._revoked = {line.key for line in lines if line.revoked}
        self._known = [line for line in lines if not line.revoked and self._is_named(line.hosts)]

    def knows_kind(self, algorithm: str) -> bool:
        """A server has keys of several kinds, and must be asked for one that can be recognised."""
        kind = "ssh-rsa" if algorithm.startswith("rsa-sha2") else algorithm
        return any(line.kind == kind for line in self._known)

    def check(self, key: paramiko.PKey) -> None:
        """Raises `Refused`, with a question only where the server has never been met."""
        fields = {"host": self._server, "fingerprint": key.fingerprint, "kind": key.get_name()}
        if key.get_base64() in self._revoked:
            raise Refused(tr("The key of the SSH server {host} ({fingerprint}) is revoked.").format(**fields))
        if any(line.key == key.get_base64() for line in self._known):
            return
        if self._known:
            text = tr(
                "The SSH server {host} shows another key than before ({fingerprint}), so someone may be posing as "
                "it. If its administrator confirms the change, remove the server's line from {file}."
            )
            raise Refused(text.format(**fields, file=self._known[0].file))
        text = tr(
            "The SSH server {host} is not known yet. Its {kind} key has the fingerprint {fingerprint}. "
            "Trust it only if its administrator gives you the same one."
        ).format(**fields)
        line = f"{self._name} {key.get_name()} {key.get_base64()}"
        raise Refused(text, Question(Topic.SSH_HOST, text, samples=(key.fingerprint,), subject=line))

    def _is_named(self, hosts: str) -> bool:
        if not hosts.startswith("|1|"):
            return self._name in hosts.lower().split(",")
        try:
            return paramiko.HostKeys.hash_host(self._name, hosts) == hosts
        except (ValueError, AssertionError):  # a damaged line
            return False


def _read(file: Path) -> Iterator[_Line]:
    # paramiko's own reader gives up on the whole file at a line with a marker, and drops keys of unknown kinds.
    try:
        text = file.read_text(encoding="utf-8-sig", errors="replace")
    except FileNotFoundError:
        return
    except OSError as error:
        raise cannot_read(file, error) from None
    for words in map(str.split, text.splitlines()):
        match words:
            case ["@revoked", hosts, kind, key, *_]:
                yield _Line(file, True, hosts, kind, key)
            case [hosts, kind, key, *_] if hosts[0] not in "#@":
                yield _Line(file, False, hosts, kind, key)
