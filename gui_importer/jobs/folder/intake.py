"""Importing a job's files, each once."""

import hashlib
import socket
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from gui_importer import reports
from gui_importer.errors import Cancelled, Refused, logged
from gui_importer.files import store
from gui_importer.jobs.folder.inbox import Arrival, arrivals
from gui_importer.jobs.folder.receipts import Receipt, read_receipt, receipt_path, write_receipt
from gui_importer.jobs.job import Files, Job
from gui_importer.jobs.job_file import advised
from gui_importer.jobs.results import Ending
from gui_importer.language import tr
from gui_importer.runs import Journal, ListedRow, Progress, Request, Run, State, Watcher, prepare, resume, start
from gui_importer.runs.rows.file_supply import FileState
from gui_importer.targets import connect


class _Unfit(Refused):
    """The file's own fault, which need not hold up the next one."""


def take_files(job: Job, files: Files, watcher: Watcher) -> Iterator[Ending]:
    """A fault that is not one file's raises `Refused`, so that no later file gets in before an earlier one."""
    for arrival in arrivals(job.name, files, watcher.should_stop):
        if watcher.should_stop():
            return
        path = arrival.path
        refusal = path.with_name(f"{path.name}.report.txt")
        try:
            run = _Intake(job, arrival, watcher).run()
        except Cancelled:
            return
        except _Unfit as unfit:
            with logged(Refused):
                store(refusal, f"{unfit}\n".encode(errors="replace"))
            yield Ending(None, str(unfit), path)
            continue
        if run is None:
            continue
        with logged(OSError):
            refusal.unlink()
        yield Ending(run, _conclude(job, files, path, run), path)
        if run.state is not State.FINISHED:
            return


def _conclude(job: Job, files: Files, path: Path, run: Run) -> str | None:
    """The receipt says finished only once the report is there, so a report that fails is tried again."""
    try:
        reports.write_report(run.id, path.with_name(f"{path.name}.report.{files.report}"))
        receipt = read_receipt(job.name, path)
        if receipt and receipt.run == run.id and run.state is State.FINISHED:
            write_receipt(replace(receipt, finished=True), path)
    except Refused as refused:
        return str(refused)
    return None


class _Intake(Watcher):
    """Imports one file. It watches its own run, so as to sign the file's receipt before the first row goes in."""

    def __init__(self, job: Job, arrival: Arrival, watcher: Watcher) -> None:
        self._job, self._arrival, self._path, self._watcher = job, arrival, arrival.path, watcher
        self._signed = self._beaten = False

    def run(self) -> Run | None:
        """None if there is nothing to do after all."""
        try:
            self._before = before = read_receipt(self._job.name, self._path)
            self._digest = FileState(self._path).digest
        except Refused as refused:
            raise _Unfit(advised(refused)) from None
        if Arrival.of(self._path) != self._arrival:
            return None
        if not before or before.digest != self._digest:
            return self._start()
        if before.finished:  # it was only touched, or copied in again
            write_receipt(replace(before, modified=self._arrival.modified), self._path)
            return None
        return self._resume(before)

    def on_commit(self, progress: Progress, listed: list[ListedRow]) -> None:
        """First called before any row is written, and under the table's lock, which keeps other machines out."""
        if self._signed:
            return
        if read_receipt(self._job.name, self._path) != self._before:
            self._beaten = True
            raise Refused(tr("Another run has taken {file}.").format(file=self._path.name))
        with Journal() as journal:
            token = journal.header(progress.run).token
        about = self._path.name, self._arrival.size, self._arrival.modified, self._digest
        write_receipt(Receipt(self._job.name, *about, socket.gethostname(), progress.run, token), self._path)
        self._signed = True

    def on_wait(self, message: str) -> None:
        self._watcher.on_wait(message)

    def should_stop(self) -> bool:
        return self._watcher.should_stop()

    def _start(self) -> Run | None:
        address, profile = self._job.unlocked(), self._job.file_profile()
        if not profile.mode.looks_up and self._has_grown():
            text = tr("{file} has grown since it was imported. Put the new rows in a file of their own.")
            raise _Unfit(text.format(file=self._path.name))
        try:
            prepared = prepare(Request(self._path, address, self._job.table, profile), self)
        except Refused as refused:
            with connect(address, self) as database:
                database.table(self._job.table)
            raise _Unfit(advised(refused)) from None
        if prepared.file.digest != self._digest:
            return None
        run = start(prepared, self)
        if self._signed:
            return run
        with Journal() as journal:
            journal.delete(run.id)
        if self._beaten:
            return None
        raise Refused(run.stop_reason or "")

    def _resume(self, receipt: Receipt) -> Run:
        with Journal() as journal:
            try:
                run = journal.run(receipt.run) if journal.header(receipt.run).token == receipt.token else None
            except Refused:
                run = None
        if not run:
            text = tr(
                "{file} was begun as run {run} on {machine}, and only there can it be finished."
                " To import it from the start, delete {receipt}."
            )
            path = receipt_path(receipt.job, self._path)
            raise Refused(text.format(file=self._path.name, run=receipt.run, machine=receipt.machine, receipt=path))
        if run.state is State.UNDONE:  # a person has decided
            write_receipt(replace(receipt, finished=True), self._path)
            return run
        self._signed = True
        return resume(receipt.run, self, self._job.unlocked().password)

    def _has_grown(self) -> bool:
        """Its first rows would go in a second time."""
        if not self._before or self._arrival.size <= self._before.size:
            return False
        digest, left = hashlib.sha256(), self._before.size
        with logged(OSError), self._path.open("rb") as file:
            while left and (block := file.read(min(left, 1 << 20))):
                digest.update(block)
                left -= len(block)
        return digest.hexdigest() == self._before.digest
