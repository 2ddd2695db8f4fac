"""Logging in to an SSH server: by a key file, by the agent's keys, or by password."""

import getpass
import io
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

import paramiko

from gui_importer.errors import Question, Refused, Topic, logged
from gui_importer.files import cannot_read
from gui_importer.language import tr
from gui_importer.targets.ssh.tunnel import Tunnel


def log_in(transport: paramiko.Transport, tunnel: Tunnel) -> None:
    """Raises `Refused`. A key's passphrase is never sent to the server."""
    user = tunnel.user or getpass.getuser()
    if tunnel.key_file:
        _by_key_file(transport, user, tunnel, tunnel.key_file)
    # The password goes first, since a server hangs up after a few keys that it does not know.
    elif not (_by_password(transport, user, tunnel.secret) or _by_agent(transport, user)):
        if not _takes_password(transport, user):
            text = tr("The SSH server {host} wants a key for {user}: name the key file, or add it to the SSH agent.")
            raise Refused(text.format(host=tunnel.server, user=user))
        text = (
            tr("The SSH server {host} refused the password of {user}.")
            if tunnel.secret
            else tr("The SSH server {host} wants the password of {user}.")
        )
        raise _asking(tunnel, text.format(host=tunnel.server, user=user))


def _by_key_file(transport: paramiko.Transport, user: str, tunnel: Tunnel, file: str) -> None:
    key = _load_key(file, tunnel.secret)
    if key is None:
        if _by_agent(transport, user):  # it may hold that key, unlocked
            return
        text = (
            tr("That is not the passphrase of {file}.") if tunnel.secret else tr("The key {file} needs its passphrase.")
        )
        raise _asking(tunnel, text.format(file=file))
    if not _by_keys(transport, user, [key]):
        text = tr("The SSH server {host} refused the key {file} for {user}.")
        raise Refused(text.format(host=tunnel.server, file=file, user=user))


def _load_key(file: str, passphrase: str | None) -> paramiko.PKey | None:
    """None if it stays locked."""
    try:
        text = Path(file).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise cannot_read(Path(file), error) from None
    locked = False
    for password in dict.fromkeys((None, passphrase or None)):
        for kind in (paramiko.Ed25519Key, paramiko.ECDSAKey, paramiko.RSAKey):
            try:
                return kind.from_private_key(io.StringIO(text), password)
            except paramiko.PasswordRequiredException:
                locked = True
            except (paramiko.SSHException, ValueError, IndexError):
                continue
    if not locked:
        raise Refused(tr("{file} is not a private key in OpenSSH's format.").format(file=file))
    return None


def _by_agent(transport: paramiko.Transport, user: str) -> bool:
    with closing(paramiko.Agent()) as agent:
        return _by_keys(transport, user, agent.get_keys())


def _by_keys(transport: paramiko.Transport, user: str, keys: Iterable[paramiko.PKey]) -> bool:
    for key in keys:
        with logged(paramiko.SSHException):
            transport.auth_publickey(user, key)
        if transport.is_authenticated():
            return True
    return _is_in(transport)


def _by_password(transport: paramiko.Transport, user: str, password: str | None) -> bool:
    if password:
        with logged(paramiko.AuthenticationException):
            transport.auth_password(user, password)
    return _is_in(transport)


def _is_in(transport: paramiko.Transport) -> bool:
    """A line that is cut during the login must not pass for a refusal."""
    if not transport.is_active():
        raise EOFError
    return transport.is_authenticated()


def _takes_password(transport: paramiko.Transport, user: str) -> bool:
    try:
        transport.auth_none(user)
    except paramiko.BadAuthenticationType as refusal:
        return bool({"password", "keyboard-interactive"} & set(refusal.allowed_types))
    except paramiko.AuthenticationException:
        pass
    return True


def _asking(tunnel: Tunnel, text: str) -> Refused:
    return Refused(text, Question(Topic.SSH_SECRET, text, subject=tunnel.account))
