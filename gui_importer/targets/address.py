"""Where a database is and who logs in. Its text form never holds the password."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, urlencode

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
_SECRET_OPTIONS = ("passwd", "sslpassword", "ssl_key_password")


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
    ) -> "Address":
        if family == "sqlite":
            if str(database) in ("", ":memory:"):
                raise Refused(tr("Name the SQLite file, as in sqlite:///shop.db."))
            return cls(family, _absolute(database))
        ca = _absolute(ca_file) if ca_file else None
        return cls(family, str(database), host or None, port or None, user or None, password or None, ca)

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
        password = url.password or in_query or password
        address = cls.build(family, url.host, url.port, url.database or "", url.username, password, *ca_files[:1])
        return replace(address, options=tuple(sorted(options.items())))

    def with_password(self, password: str | None) -> "Address":
        return replace(self, password=password or None)

    @property
    def url(self) -> "URL":
        from sqlalchemy import URL

        driver = _DRIVERS[self.family]
        return URL.create(driver, self.user, self.password, self.host, self.port, self.database, self._query())

    @property
    def place(self) -> str:
        """The same for every way to spell one database, whoever logs in."""
        if self.family == "sqlite":
            return str(Path(self.database).resolve())
        host = "localhost" if self.host in (None, "127.0.0.1", "::1") else str(self.host).lower()
        return f"{host}:{self.port or _PORTS[self.family]}/{self.database}"

    def __str__(self) -> str:
        if self.family == "sqlite":
            return "sqlite:///" + self.database.replace("%", "%25").replace("?", "%3F")
        user = f"{quote(self.user, safe='')}@" if self.user else ""
        host = f"[{self.host}]" if ":" in (self.host or "") else self.host or ""
        port = f":{self.port}" if self.port else ""
        query = urlencode({name: value for name, value in self._query().items() if name not in _SECRET_OPTIONS})
        return f"{self.family}://{user}{host}{port}/{quote(self.database)}" + (f"?{query}" if query else "")

    def _query(self) -> dict[str, str]:
        return dict(self.options) | ({_CA_OPTIONS[self.family]: self.ca_file} if self.ca_file else {})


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
