"""A connection to MySQL or MariaDB."""

import hashlib
import socket
import ssl
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import pymysql
from pymysql.constants import CLIENT, ER

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.targets.address import Address
from gui_importer.targets.database import (
    CONNECT_SECONDS,
    LOCK_SECONDS,
    Database,
    already_locked,
    cannot_connect,
    describe_server,
    login_refused,
)
from gui_importer.targets.faults import Fault, refusing
from gui_importer.targets.mysql import catalog
from gui_importer.targets.mysql.errors import explain
from gui_importer.targets.mysql.records import MysqlRecords
from gui_importer.targets.shape import Table, TableName

if TYPE_CHECKING:
    from gui_importer.targets.tunnel import Link

_ANSWER_SECONDS = 300  # a connection that says nothing for so long counts as lost
_NO_DECODERS: Any = pymysql.converters.encoders  # so that results stay text
_PASSED_ON = ("unix_socket", "server_public_key", "bind_address")
_TLS_OPTIONS = ("ssl_cert", "ssl_key", "ssl_key_password", "ssl_disabled", "ssl_verify_cert", "ssl_verify_identity")
_SET_BY_US = ("charset", "autocommit", "connect_timeout", "read_timeout", "write_timeout", "ssl_check_hostname")
_TIMEOUTS = ("max_statement_time", "max_execution_time")  # MariaDB's and MySQL's
# The time zone stays the server's: defaults and triggers that read the clock depend on it.
_SESSION = """SET SESSION
    sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,ERROR_FOR_DIVISION_BY_ZERO,NO_ENGINE_SUBSTITUTION',
    innodb_lock_wait_timeout = {seconds}, lock_wait_timeout = {seconds}, sql_safe_updates = 0,
    group_concat_max_len = 1073741824,
    sql_quote_show_create = 1, sql_select_limit = 18446744073709551615, foreign_key_checks = 1, unique_checks = 1;
    SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ"""


class MysqlDatabase(Database):
    def __init__(self, address: Address, link: "Link | None" = None) -> None:
        super().__init__(address, link)
        options: dict[str, Any] = dict(address.options)
        # One that was passed over might have asked for encryption.
        if unknown := sorted(options.keys() - {*_PASSED_ON, *_TLS_OPTIONS, *_SET_BY_US}):
            text = tr("The URL's option {option} is not known. For a verified connection, use ssl_ca=FILE.")
            raise Refused(text.format(option=unknown[0]))
        try:
            self._tls = _tls_context(address, options)
            self.connection = pymysql.connect(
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
                ssl=self._tls,
                ssl_disabled=not self._tls and _is_on(options.get("ssl_disabled")),
                defer_connect=True,
                **{name: options[name] for name in _PASSED_ON if name in options},
            )
            # PyMySQL keeps the real host's name, which is the one that the certificate must bear.
            _greet(self.connection, link.dial() if link else None)
        except (pymysql.Error, OSError, RuntimeError) as error:
            if error.args and error.args[0] in (ER.ACCESS_DENIED_ERROR, 1698):
                raise login_refused(address) from None
            raise cannot_connect(address, str(error.args[-1] if error.args else error)) from None
        with refusing():
            self.execute(_SESSION.format(seconds=LOCK_SECONDS))
            [(self.version, packet)] = self.execute("SELECT VERSION(), @@max_allowed_packet")
            timeouts = self.execute(f"SHOW SESSION VARIABLES WHERE variable_name IN {_TIMEOUTS}")
        self._timeouts = {name: value for name, value in timeouts if float(value)}
        self.max_packet = int(packet)

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except (pymysql.Error, UnicodeEncodeError) as error:
            raise explain(error) from None

    def execute(self, sql: str, parameters: Sequence[Any] | None = None) -> list[tuple[Any, ...]]:
        with self.explained(), self.connection.cursor() as cursor:
            cursor.execute(sql, parameters)
            return list(cursor.fetchall())

    def begin(self) -> None:
        # The snapshot is what tells our generated ids from those of other writers.
        timeouts = "".join(f"SET SESSION {name} = {value}; " for name, value in self._timeouts.items())
        self.execute(f"{timeouts}START TRANSACTION WITH CONSISTENT SNAPSHOT; SAVEPOINT try")

    def lift_timeout(self) -> None:
        for name in self._timeouts:
            self.execute(f"SET SESSION {name} = 0")

    def keep(self) -> None:
        self.execute("SAVEPOINT try")

    def lock(self, table: Table, run_token: str) -> None:
        # A session holds a lock named after its run as well: connection ids repeat after a restart.
        own = f"gui-importer run {run_token}"
        [(stale,)] = self.execute("SELECT IS_USED_LOCK(%s)", [own])
        if stale:
            with suppress(Fault):  # it may have ended by itself
                self.execute(f"KILL {int(stale)}")
        whole_name = f"{table.name.schema or self.address.database}.{table.name.name}"
        name = f"gui-importer {hashlib.sha256(whole_name.encode()).hexdigest()[:40]}"
        [(taken, holder)] = self.execute(f"SELECT GET_LOCK(%s, {LOCK_SECONDS}), IS_USED_LOCK(%s)", [name, name])
        if taken != "1":
            seen = self.execute("SELECT user, host FROM information_schema.processlist WHERE id = %s", [holder])
            user = "@".join(seen[0]) if seen else tr("another user")
            raise already_locked(table, tr("{user}, connection {id}").format(user=user, id=holder))
        self.execute(f"SELECT GET_LOCK(%s, {LOCK_SECONDS})", [own])

    def records(self, table: Table) -> MysqlRecords:
        return MysqlRecords(self, table)

    def about(self) -> str:
        with refusing():
            [(_, cipher)] = self.execute("SHOW SESSION STATUS LIKE 'Ssl_cipher'")
        server = f"{'MariaDB' if 'MariaDB' in self.version else 'MySQL'} {self.version.partition('-')[0]}"
        return describe_server(server, bool(cipher), bool(self._tls and self._tls.check_hostname), self.address.tunnel)

    def close(self) -> None:
        with suppress(pymysql.Error):
            self.connection.close()
        super().close()

    def _table_names(self) -> list[TableName]:
        return catalog.table_names(self)

    def _default_schema(self) -> str:
        return self.address.database

    def _reflect(self, name: TableName) -> Table:
        return catalog.reflect(self, name)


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
