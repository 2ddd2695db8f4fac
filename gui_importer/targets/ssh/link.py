"""Carries one database connection through an SSH server."""

import logging
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import paramiko

from gui_importer.errors import Refused, logged
from gui_importer.language import tr
from gui_importer.targets.ssh.host_keys import KnownHost
from gui_importer.targets.ssh.login import log_in
from gui_importer.targets.ssh.tunnel import Tunnel
from gui_importer.targets.watchdog import CONNECT_SECONDS

_BROKEN = (OSError, EOFError, paramiko.SSHException)
_PIECE = 1 << 16
_FAREWELL_SECONDS = 1
# The drivers' own probes reach only our end of the tunnel, so it is for the tunnel to notice a dead line.
_TCP_OPTIONS = {"TCP_NODELAY": 1, "TCP_KEEPIDLE": 15, "TCP_KEEPINTVL": 5, "TCP_KEEPCNT": 3}

# With no handler, paramiko's thread would print a traceback for every cut line.
logging.getLogger("paramiko").addHandler(logging.NullHandler())


class Link:
    """An SSH session with a channel to `target`. When either ends, the driver sees its connection lost."""

    entrance: tuple[str, int]

    def __init__(self, tunnel: Tunnel, target: tuple[str, int]) -> None:
        """Raises `Refused`."""
        self._target = target
        self._senders: list[threading.Thread] = []
        self._transport = _open_session(tunnel)
        try:
            self._first: paramiko.Channel | None = self._open_channel()
        except _BROKEN:
            self._transport.close()
            text = tr("The SSH server {host} cannot reach {target}, or does not allow tunnels to it.")
            raise Refused(text.format(host=tunnel.server, target=f"{target[0]}:{target[1]}")) from None

    @contextmanager
    def listening(self) -> Iterator[None]:
        """Open `entrance` only while the driver connects, since any program on this computer could use it."""
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.entrance = listener.getsockname()
            done = threading.Event()
            acceptor = threading.Thread(target=self._accept, args=(listener, done), daemon=True)
            acceptor.start()
            try:
                yield
            finally:
                done.set()
                self.dial().close()  # wakes it
                acceptor.join(_FAREWELL_SECONDS)

    def dial(self) -> socket.socket:
        near = socket.create_connection(self.entrance, CONNECT_SECONDS)
        near.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return near

    def close(self) -> None:
        for sender in self._senders:  # the driver's goodbye is still on its way
            sender.join(_FAREWELL_SECONDS)
        self._transport.close()

    def _open_channel(self) -> paramiko.Channel:
        return self._transport.open_channel("direct-tcpip", self._target, ("127.0.0.1", 0), timeout=CONNECT_SECONDS)

    def _accept(self, listener: socket.socket, done: threading.Event) -> None:
        # libpq dials again when its first choice of encryption is turned down.
        with logged(OSError):
            while not done.is_set():
                near, _ = listener.accept()
                if done.is_set():
                    near.close()
                else:
                    self._carry(near)

    def _carry(self, near: socket.socket) -> None:
        try:
            near.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            far, self._first = self._first or self._open_channel(), None
        except _BROKEN:
            near.close()
            return
        sender = threading.Thread(target=_pump, args=(near, far), daemon=True)
        sender.start()
        self._senders.append(sender)
        threading.Thread(target=_pump, args=(far, near), daemon=True).start()


def _pump(source: socket.socket | paramiko.Channel, sink: socket.socket | paramiko.Channel) -> None:
    with logged(*_BROKEN):
        while piece := source.recv(_PIECE):
            sink.sendall(piece)
    with logged(*_BROKEN):
        sink.shutdown(socket.SHUT_RDWR)
    with logged(*_BROKEN):
        sink.close()


def _open_session(tunnel: Tunnel) -> paramiko.Transport:
    known = KnownHost(tunnel)
    try:
        transport = paramiko.Transport(_dial(tunnel))
        try:
            offer = transport.get_security_options()
            offer.key_types = sorted(offer.key_types, key=lambda algorithm: not known.knows_kind(algorithm))
            transport.start_client(timeout=CONNECT_SECONDS)
            known.check(transport.get_remote_server_key())
            log_in(transport, tunnel)
        except BaseException:
            transport.close()
            raise
    except (*_BROKEN, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or str(error).rstrip(".") or tr("it hung up")
        text = tr("Cannot connect to the SSH server {host}: {reason}.")
        raise Refused(text.format(host=tunnel.server, reason=reason)) from None
    return transport


def _dial(tunnel: Tunnel) -> socket.socket:
    line = socket.create_connection((tunnel.host, tunnel.port), CONNECT_SECONDS)
    line.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for name, value in _TCP_OPTIONS.items():
        with logged(AttributeError, OSError):  # not every system has each
            line.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    return line
