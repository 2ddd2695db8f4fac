"""Small files that are replaced whole, so that a crash leaves the old one or the new."""

import hashlib
import os
from pathlib import Path

from gui_importer.files import cannot_write, replacing


def store(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft, draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise cannot_write(path, error) from None


def file_name(*parts: object) -> str:
    """A name that any file system takes."""
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:32] + ".json"
