"""Several files or sheets into one table with one mapping: all are surveyed first, then each has a run of its own."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from gui_importer.errors import Cancelled, Note, Question, Refused, Remedy, Topic
from gui_importer.home.passwords import open_file, unlocked
from gui_importer.language import tr
from gui_importer.mapping import ADDED_HEADERS, Plan, listed, profile_for, safe_name
from gui_importer.runs.before.preparation import (
    Prepared,
    Request,
    existing_name,
    prepare,
    propose_table,
    source_for_new,
)
from gui_importer.runs.launch import start
from gui_importer.runs.results import Counts, Run, State, Watcher
from gui_importer.sources import Layout
from gui_importer.targets import NewTable

KEPT_CELLS = 2_000_000  # sheets beyond so many cells in all are let go after the survey, and read again in turn


@dataclass
class Part:
    """One file or sheet. Once `start_parts` is through, it has a `run`, or a `problem` that says why not."""

    request: Request
    name: str  # as it is shown: the file, with the sheet if one was named
    rows: int = 0
    no_undo: str | None = None
    undo_gap: str | None = None
    plan: Plan | None = None  # as it was surveyed
    run: Run | None = None
    problem: str | None = None
    prepared: Prepared | None = field(default=None, repr=False)


class PartRefused(Refused):
    """One of several parts refused them all. `part` says which, for an answer that concerns only that one."""

    def __init__(self, part: Part, refusal: Refused) -> None:
        question = refusal.question and replace(refusal.question, text=_about(part, refusal.question.text))
        super().__init__(_about(part, str(refusal)), question, *refusal.remedies, about=refusal.about)
        self.part = part


def requests_for(request: Request, files: Sequence[Path], sheets: Sequence[str] = ()) -> list[Request]:
    """`request` for each of the `sheets` in each of the `files`. With no `sheets`, its own choice holds."""
    readings = [replace(request.profile.reading, sheet=sheet) for sheet in sheets] or [request.profile.reading]
    return [
        replace(request, file=file, profile=replace(request.profile, reading=reading))
        for file in files
        for reading in readings
    ]


def prepare_parts(requests: Sequence[Request], watcher: Watcher | None = None) -> list[Part]:
    """Survey every part, and write nothing. Raises `Cancelled`, or `Refused` if any one of them is refused."""
    parts: dict[tuple[Path, str | None], Part] = {}
    contents: dict[tuple[str, str | None], Part] = {}
    room = KEPT_CELLS
    new = requests[0].create
    if new is True and len(requests) > 1:
        new = propose_table(requests[0], None, watcher, requests[1:])
    for request in requests:
        if watcher and watcher.should_stop():
            raise Cancelled
        part = Part(request, _name(request, requests))
        with _naming(part, len(requests) > 1):
            book = open_file(request.file, request.file_password)
            if parts and isinstance(new, NewTable):
                own = _rearranged(new, next(iter(parts.values())), source_for_new(request, book).layout)
                prepared = prepare(replace(request, create=own), watcher, book)
            else:
                prepared = prepare(replace(request, create=new), watcher, book)
        part.request = replace(request, create=prepared.request.create)
        part.plan, part.rows, part.no_undo = prepared.plan, prepared.source.row_count(), prepared.no_undo
        part.undo_gap = prepared.undo_gap
        layout = prepared.plan.layout
        # A text file has no sheets, so naming two must not import it twice.
        sheet = layout.options.sheet if len(book.sheets) > 1 else None
        if parts.setdefault((prepared.file.path.resolve(), sheet), part) is not part:
            continue
        twin = contents.setdefault((prepared.file.digest, sheet), part)
        if twin is not part and part.rows and not request.settings.again:
            raise _copies(twin, part)
        room -= part.rows * len(layout.headers)
        if len(requests) == 1 or (room >= 0 and not new):
            part.prepared = prepared
        del book, prepared  # before the next one is read
    return list(parts.values())


def start_parts(parts: Sequence[Part], watcher: Watcher | None = None) -> Iterator[Part]:
    """Import the parts in order, and yield each as it ends. After one that does not finish, no other is begun.

    Raises `Refused` or `Cancelled` only for the first part, when nothing has been written.
    """
    watcher = watcher or Watcher()
    halted = False
    for part in parts:
        first = part is parts[0]
        if halted or (not first and watcher.should_stop()):
            part.problem = tr("Not begun, since the import stopped before it.")
        else:
            try:
                with _naming(part, first and len(parts) > 1):
                    part.run = start(part.prepared or prepare(_in_turn(part, first), watcher), watcher)
            except (Refused, Cancelled) as error:
                if first:
                    raise
                part.problem = (
                    Note(str(error), *error.remedies) if isinstance(error, Refused) else tr("Stopped on request.")
                )
        part.prepared = None
        halted = part.run is None or part.run.state is not State.FINISHED
        yield part


def uneven(parts: Sequence[Part]) -> list[str]:
    """A warning for each part that has nothing for columns which the others fill."""
    filled = {part.name: part.plan.columns for part in parts if part.plan}
    every = dict.fromkeys(column for columns in filled.values() for column in columns)
    return [
        tr("{part} has nothing for {columns}.").format(part=name, columns=listed(lacking))
        for name, columns in filled.items()
        if (lacking := [column for column in every if column not in columns])
    ]


def total_counts(parts: Sequence[Part]) -> Counts:
    return sum((part.run.counts for part in parts if part.run), Counts())


def _rearranged(new: NewTable, first: Part, layout: Layout) -> NewTable:
    """`new`, whose columns know their places in the first part, for a part with its headers in another order."""
    assert first.plan
    spelt = [safe_name(header) for header in first.plan.layout.headers]
    places: dict[int | None, int] = {}
    for place, header in enumerate(layout.headers):
        before = next((at for at, name in enumerate(spelt) if name == safe_name(header) and at not in places), None)
        if before is not None:
            places[before] = place
        elif header not in ADDED_HEADERS:
            text = tr("The new table has no column for the header {header}, since {first} lacks it.")
            raise Refused(text.format(header=header, first=first.name))
    return replace(new, columns=tuple(replace(column, index=places.get(column.index)) for column in new.columns))


def _in_turn(part: Part, first: bool) -> Request:
    """A new table is made by the first run, and again only after one that left nothing, such as a dry run."""
    request, new = part.request, part.request.create
    if isinstance(new, NewTable) and part.plan and not first and existing_name(new.name, unlocked(request.address)):
        profile = profile_for(new, request.profile, part.plan.layout)
        # What an earlier run imported went into a table that has since been dropped.
        settings = replace(request.settings, again=True)
        return replace(request, table=new.name, profile=profile, settings=settings, create=False)
    return request


def _name(request: Request, requests: Sequence[Request]) -> str:
    namesakes = {other.file for other in requests if other.file.name == request.file.name}
    file = str(request.file) if len(namesakes) > 1 else request.file.name
    sheet = request.profile.reading.sheet
    return f"{file} [{sheet}]" if sheet else file


def _about(part: Part, text: str) -> str:
    return tr("{part}: {problem}").format(part=part.name, problem=text)


@contextmanager
def _naming(part: Part, among_several: bool) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        logins = (Topic.DB_PASSWORD, Topic.SSH_SECRET, Topic.SSH_HOST, Topic.WEAKER_TLS)
        if not among_several or (refusal.question and refusal.question.topic in logins):
            raise
        raise PartRefused(part, refusal) from None


def _copies(first: Part, second: Part) -> Refused:
    text = tr("{first} and {second} are copies of one file.").format(first=first.name, second=second.name)
    return Refused(text, Question(Topic.AGAIN, text), Remedy(tr("To import both, add {how}."), "again", (True,)))
