"""Opens a connection to any family of database, and says why that failed or how well it is protected."""

from enum import IntEnum
from typing import TYPE_CHECKING

from gui_importer.errors import Question, Refused, Topic
from gui_importer.language import tr
from gui_importer.targets.address import Address, Tunnel
from gui_importer.targets.database import Database

if TYPE_CHECKING:
    from gui_importer.targets.tunnel import Link

CONNECT_SECONDS = 10


class Protection(IntEnum):
    """How well TLS guards a connection, from worst to best."""

    PLAIN = 0
    ENCRYPTED = 1
    VERIFIED = 2


def connect(address: Address) -> Database:
    """Open a connection, loading only that family's driver."""
    if address.family == "sqlite":
        from gui_importer.targets.sqlite.database import SqliteDatabase

        return SqliteDatabase(address)
    if not address.tunnel:
        return _connect_server(address, None)
    from gui_importer.targets.tunnel import Link

    link = Link(address.tunnel, address.endpoint)
    try:
        with link.listening():
            return _connect_server(address, link)
    except BaseException:
        link.close()
        raise


def _connect_server(address: Address, link: "Link | None") -> Database:
    if address.family == "mysql":
        from gui_importer.targets.mysql.database import MysqlDatabase

        return MysqlDatabase(address, link)
    from gui_importer.targets.postgresql.database import PostgresqlDatabase

    return PostgresqlDatabase(address, link)


def login_refused(address: Address) -> Refused:
    text = (
        tr("The server at {place} refused the user name or password.")
        if address.password
        else tr("The server at {place} wants a password.")
    ).format(place=address.place)
    return Refused(text, Question(Topic.DB_PASSWORD, text))


def cannot_connect(address: Address, reason: str) -> Refused:
    reason = " ".join(reason.split()).rstrip(".")
    if address.password:
        reason = reason.replace(address.password, "***")
    return Refused(tr("Cannot connect to {place}: {reason}.").format(place=address.place, reason=reason))


def describe_server(server: str, protection: Protection, tunnel: Tunnel | None = None) -> str:
    if tunnel and protection is Protection.PLAIN:
        text = tr("{server}. The connection is encrypted as far as the SSH server {host}, and not beyond.")
        return text.format(server=server, host=tunnel.server)
    if protection is Protection.PLAIN:
        return tr("{server}. The connection is not encrypted.").format(server=server)
    if protection is Protection.VERIFIED:
        return tr("{server}. The connection is encrypted, and the server is verified.").format(server=server)
    return tr("{server}. The connection is encrypted, but the server is not verified.").format(server=server)
