"""Saved connections and trusted SSH servers, in files that are private to the user and hold no password."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tomli_w

from gui_importer.errors import Question, Refused
from gui_importer.files import cannot_read, home, locked, store
from gui_importer.home import passwords
from gui_importer.language import tr
from gui_importer.targets import Address

VERSION = 1
_URL_SIGNS = re.compile(r"[:/\\@=]")


def saved_connections() -> dict[str, Address]:
    """In the order of their names, and with no password: `unlocked` finds it."""
    urls = _read()
    return {name: Address.parse(urls[name]) for name in sorted(urls, key=str.casefold)}


def find_address(text: str) -> Address:
    """The address that a URL, or a saved connection's name, stands for."""
    if _URL_SIGNS.search(text) or not text.strip():
        return Address.parse(text)
    urls = _read()
    if name := _spelt(text, urls):
        return Address.parse(urls[name])
    message = tr("That is neither a database URL, such as sqlite:///file.db, nor the name of a saved connection.")
    saved = tr("The saved ones are: {names}.").format(names=", ".join(urls))
    raise Refused(f"{message} {saved}" if urls else message)


def check_connection_name(name: str, replace: bool = False) -> None:
    if not name.strip() or _URL_SIGNS.search(name) or not name.isprintable():
        raise Refused(tr("A connection needs a name, with none of these signs in it: : / \\ @ ="))
    if not replace and (taken := _spelt(name, _read())):
        raise Refused(tr("There is a saved connection {name} already.").format(name=taken))


def add_connection(name: str, address: Address, replace: bool = False) -> bool:
    """Save it, with the passwords that `address` holds in the keyring. False if one of them could not be kept."""
    with _changing() as urls:
        check_connection_name(name, replace)
        before = urls.pop(_spelt(name, urls) or "", None)
        urls[name.strip()] = str(address)
    if before:
        _forget_unused(before, urls)
    return passwords.save_passwords(address)


def remove_connection(name: str) -> None:
    """Its passwords leave the keyring too, unless another saved connection needs them."""
    with _changing() as urls:
        if not (found := _spelt(name, urls)):
            raise Refused(tr("There is no saved connection {name}.").format(name=name))
        url = urls.pop(found)
    _forget_unused(url, urls)


def trust_host(question: Question) -> None:
    """Answer an SSH_HOST question with yes: from now on that server must show that key."""
    path = passwords.known_hosts_file()
    with locked(path):
        lines = path.read_text(encoding="utf-8", errors="replace").splitlines() if path.exists() else []
        store(path, "\n".join([*lines, question.subject, ""]).encode(), private=True)


def _spelt(name: str, urls: dict[str, str]) -> str | None:
    return next((saved for saved in urls if saved.casefold() == name.strip().casefold()), None)


def _forget_unused(url: str, urls: dict[str, str]) -> None:
    for account in _accounts(url).difference(*map(_accounts, urls.values())):
        passwords.forget_secret(account)


def _accounts(url: str) -> set[str]:
    try:
        return passwords.accounts(Address.parse(url))
    except Refused:  # a line that was spoilt by hand can still be removed
        return set()


def _path() -> Path:
    return home() / "connections.toml"


def _read() -> dict[str, str]:
    path = _path()
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise cannot_read(path, error) from None
    except ValueError:
        document = {}
    version, urls = document.get("version"), document.get("connections")
    if isinstance(version, int) and version > VERSION:
        raise Refused(tr("{file} was written by a later version of this program.").format(file=path))
    if version != VERSION or not isinstance(urls, dict) or not all(isinstance(url, str) for url in urls.values()):
        raise Refused(tr("The list of saved connections, {file}, is damaged: mend or delete it.").format(file=path))
    return urls


@contextmanager
def _changing() -> Iterator[dict[str, str]]:
    with locked(_path()):
        urls = _read()
        yield urls
        store(_path(), tomli_w.dumps({"version": VERSION, "connections": urls}).encode(), private=True)
