"""The user's own folder, files that are replaced whole, and the words for a file that cannot be used."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path

from gui_importer.errors import Refused
from gui_importer.language import tr


def home() -> Path:
    return Path(os.environ.get("GUI_IMPORTER_HOME") or user_data_path("gui-importer", appauthor=False)).absolute()


def make_home(*folders: str) -> None:
    """Make `home`, and these folders in it, private to the user. Raises `OSError`."""
    for folder in ("", *folders):
        (home() / folder).mkdir(mode=0o700, parents=True, exist_ok=True)


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[Path]:
    """Give a file to write beside `path`, and put it in its place if all goes well. Raises `OSError`."""
    target = path.resolve()
    draft = target.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        draft.touch(mode=0o600 if private else 0o666, exist_ok=False)
        if target.exists() and not private:
            shutil.copymode(target, draft)
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other processes from changing this file in `home`. Raises `Refused`."""
    from filelock import FileLock

    try:
        make_home()
        with FileLock(path.with_suffix(".lock"), mode=0o600):
            yield
    except OSError as error:
        raise cannot_write(path, error) from None


def write_private(path: Path, text: str) -> None:
    with replacing(path, private=True) as draft:
        draft.write_text(text, "utf-8")


def cannot_read(path: Path, error: OSError) -> Refused:
    return Refused(tr("{file} cannot be read: {reason}.").format(file=path, reason=error.strerror))


def cannot_write(path: Path, error: OSError) -> Refused:
    return Refused(tr("{path} cannot be written: {cause}.").format(path=path, cause=error.strerror))
