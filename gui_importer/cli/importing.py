"""`import` and `resume`."""

from dataclasses import dataclass, replace
from pathlib import Path

from gui_importer import reports, runs
from gui_importer.cli import summary, terminal
from gui_importer.cli.passwords import Passwords, with_passwords
from gui_importer.cli.status import Status
from gui_importer.cli.watching import Trace, watching
from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.runs import Journal, Request, Run, State
from gui_importer.targets import Address


@dataclass(frozen=True)
class Outputs:
    report: Path | None = None
    trace: Path | None = None
    as_json: bool = False

    def check(self, file: Path, address: Address) -> None:
        """Refuse now what would only fail, or do harm, after the import."""
        if self.report:
            reports.check_report_path(self.report, file, address)
        if self.trace:
            reports.check_output_path(self.trace, file, address)
        if self.report and self.trace and self.report.resolve() == self.trace.resolve():
            raise Refused(tr("--report and --trace name the same file."))


def import_file(request: Request, outputs: Outputs) -> Status:
    outputs.check(request.file, request.address)

    def work(passwords: Passwords) -> Run:
        address = request.address.with_password(passwords.database) if passwords.database else request.address
        trace = Trace(outputs.trace, append=False) if outputs.trace else None
        with watching(tr("Reading the file"), trace) as watcher:
            prepared = runs.prepare(replace(request, address=address, file_password=passwords.file), watcher)
            if prepared.no_undo and not request.settings.dry_run:
                terminal.say(prepared.no_undo)
            return runs.start(prepared, watcher)

    return _conclude(with_passwords(work), outputs)


def resume(run_id: str, landed: bool | None, max_failures: int | None, outputs: Outputs) -> Status:
    with Journal() as journal:
        before = journal.run(run_id)
    outputs.check(before.file, Address.parse(before.database))

    def work(passwords: Passwords) -> Run:
        trace = Trace(outputs.trace, append=True) if outputs.trace else None
        with watching(tr("Reading the file"), trace) as watcher:
            return runs.resume(before.id, watcher, passwords.database, passwords.file, landed, max_failures)

    return _conclude(with_passwords(work), outputs)


def _conclude(run: Run, outputs: Outputs) -> Status:
    report = _write_report(run, outputs.report) if outputs.report else None
    say = terminal.say if outputs.as_json else terminal.show
    try:
        for line in summary.lines(run, report):
            say(line)
        told = summary.as_json(run) if outputs.as_json else {}
    except Refused as refusal:  # the journal cannot be read, but the run's own status still stands
        terminal.say(str(refusal))
        told = {**summary.figures(run), "error": str(refusal)}
    for line in summary.stop_lines(run):
        terminal.say(line)
    if outputs.as_json:
        terminal.show_json(told)
    return _status(run)


def _write_report(run: Run, path: Path) -> Path | None:
    """The rows are in by now, so a report that cannot be written must not pass for a refused import."""
    try:
        reports.write_report(run.id, path)
    except Refused as refusal:
        terminal.say(str(refusal))
        return None
    return path


def _status(run: Run) -> Status:
    if run.state is not State.FINISHED:
        return Status.STOPPED
    if not run.counts.failed:
        return Status.DONE
    return Status.REFUSED if run.rolled_back and not run.settings.dry_run else Status.SOME_LEFT
