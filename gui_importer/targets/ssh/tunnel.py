"""The SSH server's part of an address. Unlike the rest of this folder, it loads no SSH library."""

from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.targets.url import absolute, bracketed

SSH_PORT = 22


@dataclass(frozen=True)
class Tunnel:
    """The SSH server that a database is reached through. With no `key_file`, the agent or a password logs in."""

    host: str
    port: int = SSH_PORT
    user: str | None = None
    key_file: str | None = None
    # These two are filled in by `unlocked`. The secret is the key's passphrase, or with no key the password.
    secret: str | None = field(default=None, repr=False, compare=False)
    known_hosts: Path | None = field(default=None, repr=False, compare=False)

    @classmethod
    def parse(cls, text: str, key_file: str | Path | None = None) -> "Tunnel":
        """Read [USER@]HOST[:PORT]."""
        user, _, server = text.strip().removeprefix("ssh://").rpartition("@")
        try:
            parts = urlsplit(f"//{server}")
            host, port = parts.hostname, parts.port
        except ValueError:
            host = port = None
        if not host or ":" in user or "/" in server or " " in server:
            raise Refused(tr("Write the SSH server as USER@HOST or USER@HOST:PORT, with no password."))
        return cls(host, port or SSH_PORT, unquote(user) or None, absolute(key_file) if key_file else None)

    @property
    def server(self) -> str:
        return bracketed(self.host.lower()) + (f":{self.port}" if self.port != SSH_PORT else "")

    @property
    def account(self) -> str:
        """What the secret belongs to."""
        return f"ssh-key:{self.key_file}" if self.key_file else f"ssh://{self}"

    def __str__(self) -> str:
        return f"{quote(self.user, safe='')}@{self.server}" if self.user else self.server
