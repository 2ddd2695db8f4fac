"""Logs in to MySQL or MariaDB."""

import socket
import ssl
from typing import TYPE_CHECKING, Any

import pymysql
from pymysql.constants import CLIENT, ER

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.targets.address import Address
from gui_importer.targets.connecting import CONNECT_SECONDS, Protection, cannot_connect, login_refused

if TYPE_CHECKING:
    from gui_importer.targets.tunnel import Link

_ANSWER_SECONDS = 300  # a connection that says nothing for so long counts as lost
_NO_DECODERS: Any = pymysql.converters.encoders  # so that results stay text
_PASSED_ON = ("unix_socket", "server_public_key", "bind_address")
_TLS_OPTIONS = ("ssl_cert", "ssl_key", "ssl_key_password", "ssl_disabled", "ssl_verify_cert", "ssl_verify_identity")
_SET_BY_US = ("charset", "autocommit", "connect_timeout", "read_timeout", "write_timeout", "ssl_check_hostname")


def open_connection(address: Address, link: "Link | None") -> "tuple[pymysql.Connection[Any], Protection]":
    options: dict[str, Any] = dict(address.options)
    # One that was passed over might have asked for encryption.
    if unknown := sorted(options.keys() - {*_PASSED_ON, *_TLS_OPTIONS, *_SET_BY_US}):
        text = tr("The URL's option {option} is not known. For a verified connection, use ssl_ca=FILE.")
        raise Refused(text.format(option=unknown[0]))
    try:
        tls = _tls_context(address, options)
        connection = pymysql.connect(
            host=address.host,
            port=address.port or 0,
            user=address.user,
            password=(address.password or "").encode(),
            database=address.database or None,
            charset="utf8mb4",
            conv=_NO_DECODERS,
            autocommit=True,
            client_flag=CLIENT.FOUND_ROWS | CLIENT.MULTI_STATEMENTS,
            connect_timeout=CONNECT_SECONDS,
            read_timeout=_ANSWER_SECONDS,
            write_timeout=_ANSWER_SECONDS,
            program_name="gui-importer",
            ssl=tls,
            ssl_disabled=not tls and _is_on(options.get("ssl_disabled")),
            defer_connect=True,
            **{name: options[name] for name in _PASSED_ON if name in options},
        )
        # PyMySQL keeps the real host's name, which is the one that the certificate must bear.
        _greet(connection, link.dial() if link else None)
    except (pymysql.Error, OSError, RuntimeError) as error:
        if error.args and error.args[0] in (ER.ACCESS_DENIED_ERROR, 1698):
            raise login_refused(address) from None
        raise cannot_connect(address, str(error.args[-1] if error.args else error)) from None
    if not isinstance(vars(connection)["_sock"], ssl.SSLSocket):
        return connection, Protection.PLAIN
    return connection, Protection.VERIFIED if tls and tls.check_hostname else Protection.ENCRYPTED


def _greet(connection: Any, through: socket.socket | None) -> None:
    # PyMySQL's connect_timeout ends with the TCP handshake, and a port that is not MySQL's may never greet.
    connection._read_timeout = CONNECT_SECONDS
    connection.connect(through)
    connection._read_timeout = _ANSWER_SECONDS


def _is_on(option: str | None) -> bool:
    return (option or "").lower() in ("1", "true", "yes", "on")


def _tls_context(address: Address, options: dict[str, Any]) -> ssl.SSLContext | None:
    """With a context PyMySQL insists on TLS; with none it uses TLS, unverified, if the server offers it."""
    verify = bool(address.ca_file) or any(_is_on(options.get(f"ssl_verify_{what}")) for what in ("cert", "identity"))
    if not verify and "ssl_cert" not in options:
        return None
    try:
        context = ssl.create_default_context(cafile=None if address.ca_file == "system" else address.ca_file)
    except OSError:
        raise Refused(tr("The CA file {path} is missing, or is no certificate.").format(path=address.ca_file)) from None
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # MySQL's own certificates lack the extensions that it wants
    if not verify:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    if "ssl_cert" in options:
        context.load_cert_chain(options["ssl_cert"], options.get("ssl_key"), options.get("ssl_key_password"))
    return context
