"""Where a database is and who logs in. Its text form never holds the password."""

import getpass
import re
from contextlib import suppress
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
_ROUTE_OPTIONS = ("hostaddr", "port", "service", "unix_socket", "bind_address")
_FILE_OPTIONS = ("unix_socket", "ssl_cert", "ssl_key", "sslcert", "sslkey", "passfile")
_SECRET_NAME = re.compile("pass(?!file)|pwd|secret|token", re.IGNORECASE)  # MySQL's, and misspelt ones
_HOST_NAME = re.compile(r"[^/\\,@?]*")  # not a socket's folder, nor a list
_UP_TO_OPTIONS = re.compile(r"[\w+]+://([^?]*@)?(\[[^]]*]|[^:/?@]*)(:\d+)?(/[^?@]*)?\?(?=\w+=)")
_AT_IN_DATABASE = re.compile(r"[\w+]+://[^:/]*:\d+/[^@]*@[^/]*$")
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
    """One database, and the login to it. `build` and `parse` settle at once all that the environment would add."""

    family: str
    database: str
    host: str | None = None  # for PostgreSQL, also a socket's folder or a list with commas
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
        options: tuple[tuple[str, str], ...] = (),
    ) -> "Address":
        if family == "sqlite":
            if str(database) in ("", ":memory:"):
                raise Refused(tr("Name the SQLite file, as in sqlite:///shop.db."))
            return cls(family, _absolute(database))
        ca = _absolute(ca_file) if ca_file else None
        address = cls(family, str(database), host or None, port or None, user or None, password or None, ca, options)
        return (address.through(tunnel) if tunnel else address)._completed()

    @classmethod
    def parse(cls, text: str, password: str | None = None) -> "Address":
        """Read a SQLAlchemy URL. Whichever driver it names, ours is used."""
        return cls.as_written(text, password)._completed()

    @classmethod
    def as_written(cls, text: str, password: str | None = None) -> "Address":
        """Read a URL that was kept, and add nothing from today's environment."""
        from sqlalchemy.engine import make_url
        from sqlalchemy.exc import ArgumentError

        text = text.strip()
        # SQLAlchemy would take all that stands before an @ in an option, as in ?ssh=ann@gate, for the login.
        if head := _UP_TO_OPTIONS.match(text):
            text = head[0] + text[head.end() :].replace("@", "%40")
        # The text is never echoed: a mistyped URL may have its password anywhere.
        try:
            url = make_url(text)
        except (ArgumentError, ValueError):
            raise _not_a_url() from None
        family = _FAMILIES.get(url.get_backend_name().lower())
        if family is None:
            raise Refused(tr("That kind of database is not supported: use mysql, mariadb, postgresql or sqlite."))
        if family == "sqlite":
            return cls.build(family, database=url.database or "")
        if "@" in f"{url.host}{url.database}" or any("@" in name for name in url.query) or _AT_IN_DATABASE.match(text):
            raise _not_a_url()
        options = {name: values[-1] for name, values in url.normalized_query.items()}
        in_query = options.pop("password", None)
        ca_files = [options.pop(name) for name in _CA_OPTIONS.values() if name in options]
        ca_file = _absolute(ca_files[0]) if ca_files else None
        tunnel = _take_tunnel(options)
        password = url.password or in_query or password or None
        address = cls(family, url.database or "", url.host, url.port or None, url.username or None, password, ca_file)
        address = address._with_options(options)
        return address.through(tunnel) if tunnel else address

    def _with_options(self, options: dict[str, str]) -> "Address":
        """libpq's options for the host, port, database and user win over the URL's own parts, and take their place."""
        rest = {name: _absolute(value) if name in _FILE_OPTIONS else value for name, value in options.items()}
        address = self
        if self.family == "postgresql":
            port = int(rest.pop("port")) if rest.get("port", "").isdecimal() else None if "port" in rest else self.port
            host, user = rest.pop("host", self.host), rest.pop("user", self.user)
            address = replace(self, host=host, port=port, user=user, database=rest.pop("dbname", self.database))
        return replace(address, options=tuple(sorted(rest.items())))

    def _completed(self) -> "Address":
        if self.family != "postgresql":
            return self
        from gui_importer.targets.postgresql.libpq import settings

        options = dict(self.options)
        given = {"host": self.host, "port": self.port, "dbname": self.database, "user": self.user}
        given |= {name: options[name] for name in ("hostaddr", "port", "service") if name in options}
        if self.tunnel:  # this computer's variables say nothing of the far side
            given |= {"host": self.endpoint[0], "port": self.endpoint[1], "hostaddr": "-"}
        found = settings(**{name: str(value) for name, value in given.items() if value})
        if self.tunnel:
            found.pop("hostaddr", None)
        with suppress(KeyError, OSError):  # a URL with no user stays one that colleagues can share
            if not self.user and found["user"] == getpass.getuser():
                del found["user"]
        whole = {name: found[name] for name in ("host", "hostaddr", "port", "dbname", "user") if name in found}
        return self._with_options(options | whole)

    @property
    def is_whole(self) -> bool:
        """False if the environment had a say in where this URL led. Only 0.1.0 kept such URLs."""
        named = dict(self.options)
        routed = self.tunnel or ((self.host or "hostaddr" in named) and (self.port or "port" in named))
        return self.family != "postgresql" or bool(routed and self.database)

    def each_server(self) -> "list[Address]":
        """This address alone, or one for each host where a PostgreSQL URL lists several."""
        options = dict(self.options)
        if self.family != "postgresql":
            return [self]
        lists = {"host": self.host, "hostaddr": options.pop("hostaddr", None), "port": options.pop("port", None)}
        split = {name: text.split(",") for name, text in lists.items() if text}
        count = max(map(len, split.values()), default=1)
        if any(len(values) != count for values in split.values()):
            raise Refused(tr("The URL must list as many ports and addresses as hosts."))
        ones = ({name: values[index] for name, values in split.items() if values[index]} for index in range(count))
        return [replace(self, host=None)._with_options(options | one) for one in ones]

    def through(self, tunnel: Tunnel) -> "Address":
        """The same database, with its host and port as the SSH server sees them."""
        routed = any(name in _ROUTE_OPTIONS for name, _ in self.options) or not _HOST_NAME.fullmatch(self.host or "")
        if self.family == "sqlite" or routed:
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
    def socket(self) -> str | None:
        """The socket, or for PostgreSQL its folder, if the server is reached through one."""
        options, host = dict(self.options), self.host or ""
        if self.family == "mysql":
            return options.get("unix_socket")
        is_folder = (host.startswith("@") or Path(host).is_absolute()) and "," not in host
        return host if is_folder and "hostaddr" not in options else None

    @property
    def dialled(self) -> str:
        """The host that is called, which need not be the one that its certificate is held against."""
        return dict(self.options).get("hostaddr") or self.endpoint[0]

    @property
    def place(self) -> str:
        """The same for every way to spell one database, whoever logs in."""
        if self.family == "sqlite":
            return str(Path(self.database).resolve())
        host = "localhost" if self.dialled in ("127.0.0.1", "::1") else self.dialled.lower()
        if self.socket:
            host = self.socket if self.socket.startswith("@") else str(Path(self.socket).resolve())
        port = "" if self.socket and self.family == "mysql" else f":{dict(self.options).get('port', self.endpoint[1])}"
        # Behind each SSH server, localhost is another computer.
        via = f" (SSH {self.tunnel.server})" if self.tunnel else ""
        return f"{host}{port}/{self.database}{via}"

    @property
    def secrets(self) -> list[str]:
        """All that a message must not quote."""
        return list(filter(None, [self.password, *(value for name, value in self.options if self._is_secret(name))]))

    def __str__(self) -> str:
        if self.family == "sqlite":
            return "sqlite:///" + self.database.replace("%", "%25").replace("?", "%3F")
        user = f"{quote(self.user, safe='')}@" if self.user else ""
        options = {name: value for name, value in self._query().items() if not self._is_secret(name)}
        host = self.host or ""
        if not _HOST_NAME.fullmatch(host):
            host, options = "", {"host": host} | options
        port = f":{self.port}" if self.port else ""
        if self.tunnel:
            options |= {"ssh": str(self.tunnel)} | ({"ssh_key": self.tunnel.key_file} if self.tunnel.key_file else {})
        query = urlencode(options, safe="/,")
        return f"{self.family}://{user}{_bracketed(host)}{port}/{quote(self.database)}" + (f"?{query}" if query else "")

    def _is_secret(self, option: str) -> bool:
        if self.family == "postgresql":
            from gui_importer.targets.postgresql.libpq import secret_options

            if option.lower() in secret_options():
                return True
        return bool(_SECRET_NAME.search(option))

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
