"""How a job's run ended: what the callback gets, and what the window shows as the last run."""

import datetime as dt
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

import msgspec

from gui_importer.errors import Refused
from gui_importer.jobs.storing import file_name, store
from gui_importer.language import tr
from gui_importer.runs import Run, State, home


@dataclass(frozen=True)
class Result:
    job: str
    state: Literal["finished", "interrupted", "refused"]
    started: str  # ISO, with the offset
    seconds: float
    run: str | None = None  # none where nothing was found or begun
    file: str | None = None
    found: int = 0
    handled: int = 0
    failed: int = 0
    inserted: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: int = 0
    corrected: int = 0
    error: str | None = None
    version: int = 1

    @classmethod
    def of(cls, job: str, started: dt.datetime, run: Run | None, problem: str | None, file: Path | None) -> "Result":
        seconds = round((dt.datetime.now(dt.UTC) - started).total_seconds(), 3)
        when, name = started.isoformat(timespec="seconds"), str(file) if file else None
        if run is None:
            return cls(job, "refused" if problem else "finished", when, seconds, file=name, error=problem)
        counts = run.counts
        return cls(
            *(job, "finished" if run.state is State.FINISHED else "interrupted", when, seconds, run.id, name),
            found=max(run.total, counts.read),
            handled=counts.read - counts.failed,
            error=run.stop_reason or problem,
            **asdict(counts),
        )

    def __str__(self) -> str:
        if self.state == "refused":
            return self.error or ""
        if not (self.run or self.error):
            return tr("Nothing to do.")
        text = tr("{found:,} found, {handled:,} handled, {failed:,} failed in {seconds:.1f} s (run {run}).")
        return " ".join(filter(None, [text.format(**asdict(self)), self.error]))


def keep_result(job_file: Path, result: Result) -> None:
    with suppress(Refused, OSError):  # only the window misses it
        home().mkdir(mode=0o700, parents=True, exist_ok=True)
        store(_path(job_file, result.job), msgspec.json.encode(result))


def last_result(job_file: Path, job: str) -> Result | None:
    """Of this user's runs on this computer."""
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(_path(job_file, job).read_bytes(), type=Result)
    return None


def _path(job_file: Path, job: str) -> Path:
    return home() / "job-results" / file_name(job_file.resolve(), job)
