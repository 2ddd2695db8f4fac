"""`integrate` and `serve`."""

import signal
import threading
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from gui_importer import jobs, reports
from gui_importer.cli import summary, terminal
from gui_importer.cli.passwords import with_address
from gui_importer.cli.status import Status
from gui_importer.cli.watcher import TerminalWatcher, watching
from gui_importer.errors import Refused
from gui_importer.jobs.durations import read_ladder
from gui_importer.jobs.integration import LADDER
from gui_importer.language import tr
from gui_importer.runs import Run, State
from gui_importer.targets import Address


def ladder(typed: str | None) -> tuple[int, ...]:
    if typed is None:
        return LADDER
    try:
        return () if typed.strip().lower() == "none" else read_ladder(typed.split(","))
    except Refused as refused:
        raise Refused(str(refused), about="retry") from None


def integrate(job: jobs.Integration, report: Path | None, as_json: bool) -> Status:
    if report:
        reports.check_report_path(report, Path(str(job.source)), job.address)

    def work(address: Address) -> Run:
        with watching(tr("Looking for rows")) as watcher:
            return jobs.integrate(replace(job, address=address), watcher)

    run = with_address(job.address, work)
    told = summary.figures(run)
    # The rows are in by now, so what fails from here on must not pass for a refusal.
    try:
        if report:
            reports.write_report(run.id, report)
    except Refused as refusal:
        terminal.say(str(refusal))
        report = None
    try:
        for line in summary.lines(run, report):
            (terminal.say if as_json else terminal.show)(line)
        told = summary.as_json(run) if as_json else told
    except Refused as refusal:
        terminal.say(str(refusal))
    for line in summary.stop_lines(run):
        terminal.say(line)
    if as_json:
        terminal.show_json(told)
    return Status.STOPPED if run.state is not State.FINISHED else Status.SOME_LEFT if run.counts.failed else Status.DONE


def serve(path: Path, once: bool) -> Status:
    from gui_importer.jobs.job_file import read_jobs
    from gui_importer.jobs.serving import Server

    file = read_jobs(path)
    if not file.jobs:
        raise Refused(" ".join(file.mistakes.values()) or tr("{file} has no job.").format(file=path))
    for name, mistake in file.mistakes.items():
        terminal.say(tr("The job {job} does not run. {mistake}").format(job=name, mistake=mistake))
    lock, watcher = threading.Lock(), TerminalWatcher(None)

    def say(line: str) -> None:
        with lock:
            terminal.say(line)

    server = Server(file, say, watcher.should_stop)
    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.signal(number, watcher.on_signal))
        if not once:
            server.serve()
            return Status.DONE
        results = server.run_once()
    if all(result.state == "refused" for result in results):
        return Status.REFUSED
    if file.mistakes or watcher.should_stop() or any(result.error for result in results):
        return Status.STOPPED
    return Status.SOME_LEFT if any(result.failed for result in results) else Status.DONE
