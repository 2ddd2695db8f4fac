"""Small files that are replaced whole, so that a crash leaves the old one or the new."""

import hashlib
import os
import secrets
from pathlib import Path

from gui_importer.errors import Refused
from gui_importer.language import tr


def store(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    except OSError as error:
        raise Refused(tr("{path} cannot be written: {cause}.").format(path=path, cause=error.strerror)) from None


def file_name(*parts: object) -> str:
    """A name that any file system takes."""
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:32] + ".json"
