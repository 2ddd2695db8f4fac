"""Where a report goes: never over what the run depends on, and never half written."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.targets import Address


def check_output_path(path: Path, file: Path, address: Address) -> None:
    """Refuse a `path` that cannot be written, or that is the imported `file` or the database."""
    with _refusing(path):
        if _is_same(path, file):
            raise Refused(tr("{path} is the file being imported; choose another name.").format(path=path))
        if address.family == "sqlite" and any(
            _is_same(path, Path(f"{address.database}{part}")) for part in ("", "-journal", "-wal", "-shm")
        ):
            raise Refused(tr("{path} is the database; choose another name.").format(path=path))
        if path.is_dir():
            raise Refused(tr("{path} is a folder; name a file.").format(path=path))
        if not path.parent.is_dir():
            raise Refused(tr("{path} cannot be written: its folder does not exist.").format(path=path))
        if not path.exists():
            path.open("ab").close()
            path.resolve().unlink()
        elif path.is_file():
            path.open("ab").close()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a file to write beside `path`, and put it in its place if all goes well."""
    with _refusing(path):
        target = path.resolve()
        draft = target.with_name(f".report-{secrets.token_hex(4)}.tmp")
        try:
            draft.touch(exist_ok=False)
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _is_same(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return os.path.normcase(one.resolve()) == os.path.normcase(other.resolve())


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        message = tr("{path} cannot be written: it is open in another program, or you lack the right.")
        raise Refused(message.format(path=path)) from None
    except OSError as error:
        raise Refused(tr("{path} cannot be written: {cause}.").format(path=path, cause=error.strerror)) from None
