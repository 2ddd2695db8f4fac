"""A PostgreSQL URL, read as libpq reads it."""

import getpass
from dataclasses import replace
from pathlib import Path

from gui_importer.errors import Refused, logged
from gui_importer.language import tr
from gui_importer.targets.address import Address
from gui_importer.targets.postgresql import libpq


class PostgresqlAddress(Address):
    """Where a PostgreSQL database is. Its host may also be a socket's folder, or a list with commas."""

    route_options = ("hostaddr", "port", "service")
    file_options = ("sslcert", "sslkey", "passfile")

    def _with_options(self, options: dict[str, str]) -> Address:
        """libpq's options for the host, port, database and user win over the URL's own parts, and take their place."""
        rest = dict(options)
        port = int(rest.pop("port")) if rest.get("port", "").isdecimal() else None if "port" in rest else self.port
        host, user, database = (
            rest.pop("host", self.host),
            rest.pop("user", self.user),
            rest.pop("dbname", self.database),
        )
        return replace(super()._with_options(rest), host=host, port=port, user=user, database=database)

    def _completed(self) -> Address:
        options = dict(self.options)
        given = {"host": self.host, "port": self.port, "dbname": self.database, "user": self.user}
        given |= {name: options[name] for name in ("hostaddr", "port", "service") if name in options}
        if self.tunnel:  # this computer's variables say nothing of the far side
            given |= {"host": self.endpoint[0], "port": self.endpoint[1], "hostaddr": "-"}
        found = libpq.settings(**{name: str(value) for name, value in given.items() if value})
        if self.tunnel:
            found.pop("hostaddr", None)
        with logged(KeyError, OSError):  # a URL with no user stays one that colleagues can share
            if not self.user and found["user"] == getpass.getuser():
                del found["user"]
        whole = {name: found[name] for name in ("host", "hostaddr", "port", "dbname", "user") if name in found}
        return self._with_options(options | whole)

    @property
    def is_whole(self) -> bool:
        named = dict(self.options)
        routed = self.tunnel or ((self.host or "hostaddr" in named) and (self.port or "port" in named))
        return bool(routed and self.database)

    def each_server(self) -> list[Address]:
        options = dict(self.options)
        lists = {"host": self.host, "hostaddr": options.pop("hostaddr", None), "port": options.pop("port", None)}
        split = {name: text.split(",") for name, text in lists.items() if text}
        count = max(map(len, split.values()), default=1)
        if any(len(values) != count for values in split.values()):
            raise Refused(tr("The URL must list as many ports and addresses as hosts."))
        ones = ({name: values[index] for name, values in split.items() if values[index]} for index in range(count))
        return [replace(self, host=None)._with_options(options | one) for one in ones]

    @property
    def socket(self) -> str | None:
        host = self.host or ""
        is_folder = (host.startswith("@") or Path(host).is_absolute()) and "," not in host
        return host if is_folder and "hostaddr" not in dict(self.options) else None

    def _is_secret(self, option: str) -> bool:
        return option.lower() in libpq.secret_options() or super()._is_secret(option)
