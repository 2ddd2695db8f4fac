"""Which of a job's files are new, and completely written."""

import glob
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from gui_importer.errors import Refused, logged
from gui_importer.jobs.folder.receipts import FOLDER, read_receipt
from gui_importer.jobs.job import Files
from gui_importer.language import tr
from gui_importer.stepping import pause

# Hidden files, Excel's lock files, downloads under way, and what we put there ourselves.
_NEVER = re.compile(r"^\.|^~\$|\.(?:tmp|part|partial|filepart|crdownload|report\.(?:xlsx|csv|html|txt))$", re.I)


class Arrival(NamedTuple):
    """A file in a job's folder, as it was at one moment. Arrivals sort by age."""

    modified: int
    path: Path
    size: int
    changed: int  # a copy may keep the time of the original, but not this one

    @classmethod
    def of(cls, path: Path) -> "Arrival | None":
        with logged(OSError):
            stat = path.stat()
            return cls(stat.st_mtime_ns, path, stat.st_size, stat.st_ctime_ns) if path.is_file() else None
        return None


def arrivals(job: str, files: Files, should_stop: Callable[[], bool]) -> list[Arrival]:
    """The oldest first. Files are watched for `settle` seconds: a file server's clock may differ from ours."""
    if not files.folder.is_dir():
        raise Refused(tr("There is no folder {path}.").format(path=files.folder))
    paths = files.folder.glob(files.pattern.replace("[", glob.escape("[")))
    seen = (Arrival.of(path) for path in paths if not _NEVER.search(path.name) and path.parent.name != FOLDER)
    new = sorted(each for each in seen if each and each.size and not _is_done(job, each))
    pause(files.settle if new else 0, should_stop)
    return [] if should_stop() else [each for each in new if Arrival.of(each.path) == each]


def _is_done(job: str, arrival: Arrival) -> bool:
    with logged(Refused):  # it is said when the file's turn comes
        receipt = read_receipt(job, arrival.path)
        return bool(
            receipt and receipt.finished and (receipt.size, receipt.modified) == (arrival.size, arrival.modified)
        )
    return False
