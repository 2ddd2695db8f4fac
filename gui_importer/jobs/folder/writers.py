"""Which files some program is still writing, where the system can tell."""

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

if sys.platform == "win32":
    import _winapi

    _SHARE_READ = 1
    _SHARING_VIOLATION = 32

    def open_for_writing(paths: Sequence[Path]) -> set[Path]:
        """Windows refuses to open a file for readers alone while it has a writer."""
        found = set()
        for path in paths:
            try:
                file = _winapi.CreateFile(str(path), _winapi.GENERIC_READ, _SHARE_READ, 0, _winapi.OPEN_EXISTING, 0, 0)
                _winapi.CloseHandle(file)
            except OSError as error:
                if error.winerror == _SHARING_VIOLATION:
                    found.add(path)
        return found

else:

    def open_for_writing(paths: Sequence[Path]) -> set[Path]:
        """Linux shows the files of this user's programs. A lease would show more, but NFS grants none."""
        wanted, found = {str(path.resolve()): path for path in paths}, set()
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):  # it is another user's, or has ended
                for link in (process / "fd").iterdir():
                    with suppress(OSError):
                        if path := wanted.get(str(link.readlink())):
                            flags = (process / "fdinfo" / link.name).read_text().partition("flags:")[2].split()[0]
                            if int(flags, 8) & (os.O_WRONLY | os.O_RDWR):
                                found.add(path)
        return found
