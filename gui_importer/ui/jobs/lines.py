"""A job file as the lines of a table."""

import datetime as dt
from dataclasses import dataclass
from pathlib import Path

from gui_importer.jobs.job import Files, Job
from gui_importer.jobs.job_file import read_jobs
from gui_importer.jobs.results import last_result
from gui_importer.language import tr
from gui_importer.ui.common.lines_model import Line


@dataclass(frozen=True)
class Entry:
    """One job of the file, with its line in the table."""

    name: str
    job: Job | None  # none where the file has a mistake in it
    line: Line
    tip: str


def captions() -> tuple[str, ...]:
    return tr("Job"), tr("Takes"), tr("Table"), tr("Schedule"), tr("Next run"), tr("Last run"), tr("Result")


def read_entries(path: Path) -> list[Entry]:
    """For a worker to call. Raises `Refused`."""
    if not path.exists():
        return []
    file = read_jobs(path)
    broken = [
        Entry(name, None, [name, "", "", "", tr("never"), "", text], text) for name, text in file.mistakes.items()
    ]
    return [*(_entry(job, path) for job in file.jobs), *broken]


def _entry(job: Job, path: Path) -> Entry:
    last = last_result(path, job.name)
    source = Path(job.source.folder.name, job.source.pattern) if isinstance(job.source, Files) else job.source
    following = _time(job.schedule.next_after(dt.datetime.now(dt.UTC)))
    past = (_time(dt.datetime.fromisoformat(last.started)), str(last)) if last else (tr("never"), "")
    line = [job.name, str(source), job.table, str(job.schedule), following, *past]
    return Entry(job.name, job, line, f"{job.source}\n{job.address}\n{past[1]}".strip())


def _time(moment: dt.datetime | None) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}" if moment else tr("never")
