"""Where a database is and who logs in. Its text form never holds the password."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, urlencode, urlsplit

from gui_importer.errors import Refused
from gui_importer.language import tr

if TYPE_CHECKING:
    from sqlalchemy import URL

_FAMILIES = {
    "mysql": "mysql",
    "mariadb": "mysql",
    "postgresql": "postgresql",
    "postgres": "postgresql",
    "sqlite": "sqlite",
}
_DRIVERS = {"mysql": "mysql+pymysql", "postgresql": "postgresql+psycopg", "sqlite": "sqlite"}
_PORTS = {"mysql": 3306, "postgresql": 5432}
_CA_OPTIONS = {"mysql": "ssl_ca", "postgresql": "sslrootcert"}
_SECRET_OPTIONS = ("passwd", "pwd", "sslpassword", "ssl_key_password")
_ROUTE_OPTIONS = ("host", "hostaddr", "port", "service", "unix_socket", "bind_address")
SSH_PORT = 22


@dataclass(frozen=True)
class Tunnel:
    """The SSH server that a database is reached through. With no `key_file`, the agent or a password logs in."""

    host: str
    port: int = SSH_PORT
    user: str | None = None
    key_file: str | None = None
    # These two are filled in by `runs.unlocked`. The secret is the key's passphrase, or with no key the password.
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
        return cls(host, port or SSH_PORT, unquote(user) or None, _absolute(key_file) if key_file else None)

    @property
    def server(self) -> str:
        return _bracketed(self.host.lower()) + (f":{self.port}" if self.port != SSH_PORT else "")

    @property
    def account(self) -> str:
        """What the secret belongs to."""
        return f"ssh-key:{self.key_file}" if self.key_file else f"ssh://{self}"

    def __str__(self) -> str:
        return f"{quote(self.user, safe='')}@{self.server}" if self.user else self.server


@dataclass(frozen=True)
class Address:
    family: str
    database: str
    host: str | None = None
    port: int | None = None
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    ca_file: str | None = None
    options: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    tunnel: Tunnel | None = None

    @classmethod
    def build(
        cls,
        family: str,
        host: str | None = None,
        port: int | None = None,
        database: str | Path = "",
        user: str | None = None,
        password: str | None = None,
        ca_file: str | Path | None = None,
        tunnel: Tunnel | None = None,
    ) -> "Address":
        if family == "sqlite":
            if str(database) in ("", ":memory:"):
                raise Refused(tr("Name the SQLite file, as in sqlite:///shop.db."))
            return cls(family, _absolute(database))
        ca = _absolute(ca_file) if ca_file else None
        address = cls(family, str(database), host or None, port or None, user or None, password or None, ca)
        return address.through(tunnel) if tunnel else address

    @classmethod
    def parse(cls, text: str, password: str | None = None) -> "Address":
        """Read a SQLAlchemy URL. Whichever driver it names, ours is used."""
        from sqlalchemy.engine import make_url
        from sqlalchemy.exc import ArgumentError

        # The text is never echoed: a mistyped URL may have its password anywhere.
        try:
            url = make_url(text.strip())
        except (ArgumentError, ValueError):
            raise _not_a_url() from None
        family = _FAMILIES.get(url.get_backend_name().lower())
        if family is None:
            raise Refused(tr("That kind of database is not supported: use mysql, mariadb, postgresql or sqlite."))
        if family == "sqlite":
            return cls.build(family, database=url.database or "")
        if "@" in f"{url.host}{url.database}" or any("@" in name for name in url.query):
            raise _not_a_url()
        options = {name: values[-1] for name, values in url.normalized_query.items()}
        in_query = options.pop("password", None)
        ca_files = [options.pop(name) for name in _CA_OPTIONS.values() if name in options]
        ca_file = ca_files[0] if ca_files else None
        password = url.password or in_query or password
        address = cls.build(family, url.host, url.port, url.database or "", url.username, password, ca_file)
        tunnel = _take_tunnel(options)
        address = replace(address, options=tuple(sorted(options.items())))
        return address.through(tunnel) if tunnel else address

    def through(self, tunnel: Tunnel) -> "Address":
        """The same database, with its host and port as the SSH server sees them."""
        if self.family == "sqlite" or any(name in _ROUTE_OPTIONS for name, _ in self.options):
            raise Refused(tr("An SSH tunnel needs a MySQL or PostgreSQL server that is named by its host and port."))
        return replace(self, tunnel=replace(tunnel, key_file=_absolute(tunnel.key_file) if tunnel.key_file else None))

    def with_password(self, password: str | None) -> "Address":
        return replace(self, password=password or None)

    @property
    def url(self) -> "URL":
        from sqlalchemy import URL

        driver = _DRIVERS[self.family]
        return URL.create(driver, self.user, self.password, self.host, self.port, self.database, self._query())

    @property
    def endpoint(self) -> tuple[str, int]:
        return self.host or "localhost", self.port or _PORTS[self.family]

    @property
    def place(self) -> str:
        """The same for every way to spell one database, whoever logs in."""
        if self.family == "sqlite":
            return str(Path(self.database).resolve())
        host = "localhost" if self.host in (None, "127.0.0.1", "::1") else str(self.host).lower()
        # Behind each SSH server, localhost is another computer.
        via = f" (SSH {self.tunnel.server})" if self.tunnel else ""
        return f"{host}:{self.port or _PORTS[self.family]}/{self.database}{via}"

    def __str__(self) -> str:
        if self.family == "sqlite":
            return "sqlite:///" + self.database.replace("%", "%25").replace("?", "%3F")
        user = f"{quote(self.user, safe='')}@" if self.user else ""
        host = _bracketed(self.host or "")
        port = f":{self.port}" if self.port else ""
        options = {name: value for name, value in self._query().items() if name not in _SECRET_OPTIONS}
        if self.tunnel:
            options |= {"ssh": str(self.tunnel)} | ({"ssh_key": self.tunnel.key_file} if self.tunnel.key_file else {})
        query = urlencode(options, safe="/")
        return f"{self.family}://{user}{host}{port}/{quote(self.database)}" + (f"?{query}" if query else "")

    def _query(self) -> dict[str, str]:
        return dict(self.options) | ({_CA_OPTIONS[self.family]: self.ca_file} if self.ca_file else {})


def _take_tunnel(options: dict[str, str]) -> Tunnel | None:
    given = {name: options.pop(name) for name in list(options) if name.startswith("ssh")}
    if not given:
        return None
    if "ssh" not in given or given.keys() - {"ssh", "ssh_key"}:
        raise Refused(tr("A URL names its tunnel with ssh=USER@HOST:PORT and, if wanted, ssh_key=FILE."))
    return Tunnel.parse(given["ssh"], given.get("ssh_key"))


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host


def _absolute(path: str | Path) -> str:
    # A run is resumed from any folder. "system" is PostgreSQL's word for the system's own authorities.
    return "system" if path == "system" else str(Path(path).expanduser().absolute())


def _not_a_url() -> Refused:
    return Refused(
        tr(
            "That is not a database URL. Write it as postgresql://user@host/database, mysql://user@host/database "
            "or sqlite:///file.db, and an @ in a password as %40."
        )
    )
