"""Where passwords come from. The system keyring is the only place where one is ever kept."""

import os
from contextlib import suppress
from pathlib import Path

from gui_importer.sources import Book, open_book
from gui_importer.targets import Address

_SERVICE = "gui-importer"


def unlocked(address: Address) -> Address:
    """`address` with a password: its own, else the environment's, else the saved one."""
    if address.password or address.family == "sqlite":
        return address
    return address.with_password(os.environ.get("GUI_IMPORTER_DB_PASSWORD") or saved_password(address))


def open_file(path: Path, password: str | None = None) -> Book:
    return open_book(path, password or os.environ.get("GUI_IMPORTER_FILE_PASSWORD"))


def can_save_passwords() -> bool:
    import keyring

    # Below 1 are the backends that fail, forget, or keep plain text in a file.
    backend = keyring.get_keyring()
    return bool(getattr(backend, "backends", [backend])[0].priority >= 1)


def saved_password(address: Address) -> str | None:
    import keyring.errors

    with suppress(keyring.errors.KeyringError):
        return keyring.get_password(_SERVICE, _account(address))
    return None


def save_password(address: Address, password: str) -> bool:
    import keyring.errors

    if can_save_passwords():
        with suppress(keyring.errors.KeyringError):
            keyring.set_password(_SERVICE, _account(address), password)
            return True
    return False


def forget_password(address: Address) -> None:
    import keyring.errors

    with suppress(keyring.errors.KeyringError):
        keyring.delete_password(_SERVICE, _account(address))


def _account(address: Address) -> str:
    return f"{address.family}://{address.user or ''}@{address.place}"
