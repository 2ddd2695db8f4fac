"""Sources that have no file of their own get one beside the journal, for as long as a run refers to it."""

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gui_importer.errors import logged
from gui_importer.files import home, make_home, write_to_disk, writing
from gui_importer.runs.journal.store import KEPT_FOLDER, Journal, JournalError


@contextmanager
def kept_file(stem: str, content: Iterable[bytes]) -> Iterator[Path]:
    """A private file to import within the block. If no run comes of it, it is removed again. Raises `Refused`."""
    path = home() / KEPT_FOLDER / f"{stem}-{secrets.token_hex(6)}"
    with Journal() as journal:
        try:
            with journal.claim(path.name):
                with writing(path):
                    make_home(KEPT_FOLDER)
                    path.touch(mode=0o600)
                    write_to_disk(path, content)
                yield path
        finally:
            with logged(JournalError):  # the next run removes it
                journal.remove_unused_files()
