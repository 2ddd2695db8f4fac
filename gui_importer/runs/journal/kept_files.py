"""Sources that have no file of their own get one beside the journal, for as long as a run refers to it."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from gui_importer.files import cannot_write, home, make_home
from gui_importer.runs.journal.store import KEPT_FOLDER, Journal, JournalError


@contextmanager
def kept_file(stem: str, content: Iterable[bytes]) -> Iterator[Path]:
    """A private file to import within the block. If no run comes of it, it is removed again. Raises `Refused`."""
    path = home() / KEPT_FOLDER / f"{stem}-{secrets.token_hex(6)}"
    with Journal() as journal:
        try:
            with journal.claim(path.name):
                try:
                    make_home(KEPT_FOLDER)
                    path.touch(mode=0o600)
                    with path.open("wb") as file:
                        file.writelines(content)
                        file.flush()
                        os.fsync(file.fileno())  # a resume after a power cut needs every row
                except OSError as error:
                    raise cannot_write(path, error) from None
                yield path
        finally:
            with suppress(JournalError):  # the next run removes it
                journal.remove_unused_files()
