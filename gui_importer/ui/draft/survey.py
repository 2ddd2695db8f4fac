"""The look through the files before an import, for a worker to call."""

from dataclasses import dataclass, field, replace

from gui_importer import runs
from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.runs import Existing, Prepared, Request, Watcher
from gui_importer.runs.file_set import QueuedFile, prepare_queue
from gui_importer.sources import Head
from gui_importer.ui.draft.draft import OpenFile, stamp


class Outdated(Refused):
    """The preview, and the choices made by it, are of a file that has been saved again since."""

    def __init__(self) -> None:
        super().__init__(tr("The file has changed since you opened it. Reload it and look it over, then import."))


@dataclass(frozen=True)
class Surveyed:
    """The files once they have passed the survey, with what the user should be asked before they go in."""

    queue: list[QueuedFile]
    existing: Existing | None  # only where the rows are to be inserted
    uneven: list[str] = field(default_factory=list)  # a line for each file that lacks columns which others fill


def check_unchanged(file: OpenFile) -> None:
    if stamp(file.book.path) != file.stamp:
        raise Outdated


def survey_one(request: Request, file: OpenFile, head: Head, watcher: Watcher) -> Surveyed:
    check_unchanged(file)
    with file.lock:
        prepared = runs.prepare(request, watcher, file.book)
        shown, read = head.layout.options, prepared.plan.layout.options
        if (read.sheet, read.header_row) != (shown.sheet, shown.header_row):
            # The matches that the user made belong to the table in the preview.
            request = replace(request, profile=replace(request.profile, reading=shown))
            prepared = runs.prepare(request, watcher, file.book)
        queued = QueuedFile(
            request, request.file.name, no_undo=prepared.no_undo, undo_gap=prepared.undo_gap, prepared=prepared
        )
        return Surveyed([queued], _existing(prepared, watcher))


def survey_several(requests: list[Request], file: OpenFile, watcher: Watcher) -> Surveyed:
    check_unchanged(file)
    queue = prepare_queue(requests, watcher)
    inserting = (
        queued for queued in queue if queued.plan and not queued.plan.mode.looks_up and not queued.request.create
    )
    counts = [_existing(queued.prepared or runs.prepare(queued.request, watcher), watcher) for queued in inserting]
    return Surveyed(queue, _added([count for count in counts if count]), runs.uneven(queue))


def _existing(prepared: Prepared, watcher: Watcher) -> Existing | None:
    return None if prepared.plan.mode.looks_up else runs.count_existing(prepared, watcher)


def _added(counts: list[Existing]) -> Existing | None:
    if not counts:
        return None
    key = max(counts, key=lambda count: count.existing).key
    return Existing(key, sum(count.existing for count in counts), sum(count.new for count in counts))
