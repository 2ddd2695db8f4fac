"""How well TLS guards a connection, and the memory of how well it did last time, server by server."""

import ipaddress
import logging
import os
import ssl
import tomllib
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import tomli_w

from gui_importer.errors import Question, Refused, Topic
from gui_importer.files import cannot_read, home, locked, store
from gui_importer.language import tr
from gui_importer.targets.address import Address

VERSION = 1
_BUNDLES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem")


class Protection(IntEnum):
    """How well TLS guards a connection, from worst to best."""

    PLAIN = 0
    ENCRYPTED = 1
    VERIFIED = 2


@dataclass(frozen=True)
class Terms:
    """What the user's TLS options ask for: the `best` to try, the `least` to take, and what the URL has `agreed` to."""

    best: Protection = Protection.VERIFIED
    least: Protection = Protection.PLAIN
    agreed: Protection | None = None


class Lacking(Exception):
    """The server cannot give the protection that was tried, and at most `offered`. No password has been sent."""

    def __init__(self, offered: Protection, reason: str) -> None:
        super().__init__(reason)
        self.offered = offered


class KnownServer:
    """What `servers.toml` says of one server: its protection `last` time, and whether less was `refused` since."""

    def __init__(self, address: Address) -> None:
        self._address = address
        host, port = address.endpoint
        at = f" at {address.dialled}" if address.dialled != host else ""
        via = f" (SSH {address.tunnel.server})" if address.tunnel else ""
        self.name = f"{address.family}://{host.lower()}:{port}{at}{via}"
        self.last, self.refused = _read().get(self.name, (Protection.PLAIN, False))

    def reached(self, protection: Protection) -> None:
        """One URL with a lax option does not lower the bar for all, unless it comes in answer to a refusal."""
        if protection > self.last or self.refused:
            self._note(protection, False)

    def refusal(self, offered: Protection) -> Refused:
        self._note(self.last, True)
        if offered is Protection.PLAIN:
            text = tr("The connection to {place} was encrypted last time, and now would not be.")
        else:
            text = tr("The server at {place} was verified last time, and now cannot be.")
        advice = tr("Someone may be posing as the server, so ask its administrator. No password was sent.")
        text = f"{text.format(place=self._address.place)} {advice}"
        how = tr("To accept that, connect once with {option} in the URL.")
        question = Question(Topic.WEAKER_TLS, text, subject=f"{offered.name} {self.name}")
        return Refused(f"{text} {how.format(option=self._address.dialect.weaker_tls[offered])}", question)

    def _note(self, protection: Protection, refused: bool) -> None:
        try:
            _write(self.name, protection, refused)
        except Refused as refusal:  # one who only reads may have no folder to write in
            logging.getLogger(__name__).warning("%s", refusal)


def accept_weaker(question: Question) -> None:
    """Answer a WEAKER_TLS question with yes."""
    protection, _, name = question.subject.partition(" ")
    _write(name, Protection[protection], False)


def is_local(address: Address) -> bool:
    """Whether what is sent with no TLS stays inside one computer: this one, or the SSH server at a tunnel's end."""
    try:
        return bool(address.socket) or ipaddress.ip_address(address.dialled).is_loopback
    except ValueError:
        return address.dialled.lower() == "localhost"


def authorities_file() -> str | None:
    """The system's authorities. An OpenSSL that came in a wheel looks for them where they were on the build machine."""
    names = (os.environ.get("SSL_CERT_FILE"), ssl.get_default_verify_paths().cafile, *_BUNDLES)
    return next((name for name in names if name and Path(name).is_file()), None)


def _path() -> Path:
    return home() / "servers.toml"


def _read() -> dict[str, tuple[Protection, bool]]:
    try:
        document = tomllib.loads(_path().read_text(encoding="utf-8-sig"))
        if document["version"] > VERSION:
            raise Refused(tr("{file} was written by a later version of this program.").format(file=_path()))
        return {name: (Protection[one["last"].upper()], one["refused"]) for name, one in document["servers"].items()}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise cannot_read(_path(), error) from None
    except (ValueError, KeyError, TypeError, AttributeError):
        text = tr("The list of known servers, {file}, is damaged: mend or delete it.")
        raise Refused(text.format(file=_path())) from None


def _write(name: str, protection: Protection, refused: bool) -> None:
    with locked(_path()):
        known = _read() | {name: (protection, refused)}
        servers = {each: {"last": last.name.lower(), "refused": since} for each, (last, since) in known.items()}
        store(_path(), tomli_w.dumps({"version": VERSION, "servers": servers}).encode(), private=True)
