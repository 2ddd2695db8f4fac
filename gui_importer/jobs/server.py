"""Running the jobs of a file: each once, or by their schedules."""

import datetime as dt
import logging
import math
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path

from gui_importer import rollup
from gui_importer.errors import Cancelled, Refused, logged
from gui_importer.jobs.folder.intake import take_files
from gui_importer.jobs.job import Files, Job, Rebuild
from gui_importer.jobs.job_file import JobFile, advised
from gui_importer.jobs.results import Ending, Result, keep_result
from gui_importer.jobs.staging.coordinator import integrate
from gui_importer.language import tr
from gui_importer.runs import Journal, Run, Watcher
from gui_importer.stepping import pause


class Server:
    """The runner of a job file, which logs each result, keeps it, and posts it to the callback."""

    def __init__(self, file: JobFile, say: Callable[[str], None], should_stop: Callable[[], bool]) -> None:
        """`say` gets the lines for a log. Both are called from the jobs' threads."""
        self._file, self._say, self._should_stop = file, say, should_stop

    def run_once(self) -> list[Result]:
        """Every job in the file's order, whatever its schedule."""
        return [result for job in self._file.jobs if not self._should_stop() for result in self.run(job)]

    def serve(self) -> None:
        """Until `should_stop`. Runs that are under way then stop at their next commit."""
        from apscheduler.executors.pool import ThreadPoolExecutor
        from apscheduler.schedulers.background import BackgroundScheduler

        # It would warn of every tick that is dropped because the last run is still at work.
        logging.getLogger("apscheduler").setLevel(logging.ERROR)
        scheduler = BackgroundScheduler(
            timezone=dt.UTC,
            executors={"default": ThreadPoolExecutor(len(self._file.jobs))},
            job_defaults={"coalesce": True, "max_instances": 1, "misfire_grace_time": None},
        )
        now = dt.datetime.now(dt.UTC)
        for job in self._file.jobs:
            first = now if job.schedule.every else job.schedule.next_after(now)
            scheduler.add_job(self.run, job.schedule.trigger(), [job], name=job.name, next_run_time=first)
            when = first.astimezone(job.schedule.zone).isoformat(" ", "seconds") if first else tr("never")
            self._log(job, tr("Runs {schedule}, first at {time}.").format(schedule=job.schedule, time=when))
        scheduler.start()
        try:
            pause(math.inf, self._should_stop)
        finally:
            scheduler.shutdown()

    def run(self, job: Job) -> list[Result]:
        """One tick: a result for each file or, at least, one. Whatever goes wrong is in it, and is not raised."""
        results = []
        started = _now(job)
        for ending in self._endings(job):
            result = Result.of(job, started, ending)
            results.append(result)
            keep_result(self._file.path, result)
            self._log(job, f"{Path(result.file).name}: {result}" if result.file else str(result))
            if job.callback and (problem := job.callback.post(asdict(result), self._should_stop)):
                self._log(job, problem)
            started = _now(job)
        return results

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
