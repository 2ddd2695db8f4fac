"""Running the jobs of a file: each once, or by their schedules."""

import datetime as dt
import math
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from pathlib import Path

from gui_importer import rollup
from gui_importer.errors import Cancelled, Refused, logged
from gui_importer.jobs.folder.turns import take_files
from gui_importer.jobs.job import Files, Job, Rebuild
from gui_importer.jobs.job_file import JobFile, advised
from gui_importer.jobs.results import Ending, Result, Told, keep_result
from gui_importer.jobs.staging.coordinator import integrate
from gui_importer.language import tr
from gui_importer.runs import Journal, Run, Watcher
from gui_importer.stepping import pause

_GLANCE = 10  # seconds between looks at the clock


class Server:
    """The runner of a job file, which logs each result, keeps it, and posts it to the callback."""

    def __init__(self, file: JobFile, say: Callable[[str], None] | None, should_stop: Callable[[], bool]) -> None:
        """`say` gets the lines for a log, if there is one. Both are called from the jobs' threads."""
        self._file, self._say, self._should_stop = file, say, should_stop

    def run_once(self) -> list[Result]:
        """Every job in the file's order, whatever its schedule."""
        return [result for job in self._file.jobs if not self._should_stop() for result in self.run(job)]

    def serve(self) -> None:
        """Until `should_stop`. Runs that are under way then stop at their next commit."""
        self.log_afresh()
        with ThreadPoolExecutor(len(self._file.jobs), "job") as threads:
            endings = threads.map(self._keep_schedule, self._file.jobs)
            pause(math.inf, self._should_stop)  # on Windows, no signal reaches a thread that waits for others
            list(endings)

    def log_afresh(self) -> None:
        """Have the next tick log the problems that still stand, for a new reader."""
        for job in self._file.jobs:
            Told(self._file.path, job.name, "log").forget()

    def run(self, job: Job) -> list[Result]:
        """One tick: a result for each file or, at least, one. Whatever goes wrong is in it, and is not raised."""
        ways = {"log": self._say and self._log_result, "callback": job.callback and self._post}
        audiences = [(Told(self._file.path, job.name, name), partial(way, job)) for name, way in ways.items() if way]
        results = []
        started = _now(job)
        for ending in self._endings(job):
            result = Result.of(job, started, ending)
            results.append(result)
            keep_result(self._file.path, result)
            for told, deliver in audiences:
                told.tell(result, deliver)
            started = _now(job)
        cut_short = self._should_stop() or any(each.state == "refused" and not each.file for each in results)
        for told, _ in audiences:
            told.keep(whole=not cut_short)
        return results

    def _keep_schedule(self, job: Job) -> None:
        """A time that passes while the job is at work is dropped."""
        due = _now(job) if job.schedule.every else job.schedule.next_after(_now(job))
        when = due.isoformat(" ", "seconds") if due else tr("never")
        self._log(job, tr("Runs {schedule}, first at {time}.").format(schedule=job.schedule, time=when))
        while not self._should_stop():
            if due and due.timestamp() <= time.time():
                self.run(job)
                due = job.schedule.next_after(_now(job))
            else:  # the clock may be set, or the computer sleep
                pause(min(due.timestamp() - time.time(), _GLANCE) if due else _GLANCE, self._should_stop)

    def _log_result(self, job: Job, result: Result) -> bool:
        for line in (str(result), *result.notes):
            self._log(job, f"{Path(result.file).name}: {line}" if result.file else line)
        return True

    def _post(self, job: Job, result: Result) -> bool:
        assert job.callback
        if problem := job.callback.post(asdict(result), self._should_stop):
            self._log(job, problem)
        return not problem

    def _endings(self, job: Job) -> Iterator[Ending]:
        watcher = _Follower(lambda message: self._log(job, message), self._should_stop)
        try:
            if isinstance(job.source, Files):
                taken = take_files(job, job.source, watcher)
                yield next(taken, Ending())
                yield from taken
            elif isinstance(job.source, Rebuild):
                yield Ending(built=rollup.build(job.unlocked(), job.source.rollup, follower=watcher))
            else:
                yield _unless_idle(integrate(job.integration(), watcher))
        except Refused as refused:
            yield Ending(problem=advised(refused))
        except Cancelled:
            yield Ending(problem=tr("Stopped on request."))
        except Exception as error:
            text = tr("An unexpected error stopped the work ({error}).").format(
                error=f"{type(error).__name__}: {error}"
            )
            yield Ending(problem=text.replace(job.address.password, "***") if job.address.password else text)

    def _log(self, job: Job, message: str) -> None:
        if self._say:
            with logged(OSError):  # a log that is closed or full stops no job
                self._say(f"{_now(job).isoformat(' ', 'seconds')} {job.name}: {message}")


class _Follower(Watcher, rollup.Follower):
    def __init__(self, say: Callable[[str], None], should_stop: Callable[[], bool]) -> None:
        self._say, self._should_stop = say, should_stop

    def on_wait(self, message: str) -> None:
        self._say(message)

    def should_stop(self) -> bool:
        return self._should_stop()


def _unless_idle(run: Run) -> Ending:
    """Ticks that move nothing would crowd every real run out of the history."""
    if run.counts.read:
        return Ending(run)
    with logged(Refused), Journal() as journal:
        journal.delete(run.id)
    return Ending(problem=run.stop_reason)


def _now(job: Job) -> dt.datetime:
    return dt.datetime.now(dt.UTC).astimezone(job.schedule.zone)
