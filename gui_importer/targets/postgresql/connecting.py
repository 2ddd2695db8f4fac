"""Logs in to PostgreSQL."""

from typing import TYPE_CHECKING, Any

import psycopg

from gui_importer.targets.address import Address
from gui_importer.targets.connecting import CONNECT_SECONDS, Protection, cannot_connect, login_refused

if TYPE_CHECKING:
    from gui_importer.targets.tunnel import Link


def open_connection(address: Address, link: "Link | None") -> tuple[psycopg.Connection[Any], Protection]:
    options: dict[str, Any] = {
        "application_name": "gui-importer",
        "connect_timeout": CONNECT_SECONDS,
        "keepalives_idle": 15,
        "keepalives_interval": 5,
        "keepalives_count": 3,
        **{name: value for name, value in vars(address).items() if name in ("host", "port", "user", "password")},
        "dbname": address.database or None,
        **dict(address.options),
        "client_encoding": "utf8",
    }
    if address.ca_file:
        options |= {"sslrootcert": address.ca_file, "sslmode": "verify-full", "gssencmode": "disable"}
    if link:
        # libpq dials `hostaddr`, and holds the certificate against `host`.
        options |= {"host": address.endpoint[0], "hostaddr": link.entrance[0], "port": link.entrance[1]}
    try:
        connection = psycopg.connect(
            psycopg.conninfo.make_conninfo(**options),
            autocommit=True,
            prepare_threshold=None,
            cursor_factory=psycopg.RawCursor,
        )
    except psycopg.Error as error:
        # A failed login has no code.
        if "password authentication failed" in str(error) or (error.pgconn and error.pgconn.needs_password):
            raise login_refused(address) from None
        raise cannot_connect(address, str(error).partition("\n")[0].rpartition("failed: ")[2]) from None
    if not connection.pgconn.ssl_in_use:
        return connection, Protection.PLAIN
    verified = connection.info.get_parameters().get("sslmode") == "verify-full"
    return connection, Protection.VERIFIED if verified else Protection.ENCRYPTED
