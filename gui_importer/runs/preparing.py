"""Everything that comes before a run and writes nothing: reading, reflecting, and the survey."""

import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.mapping import PLAN_LABEL, REASON_HEADER, Plan, Profile, knows, plan_from_json, survey
from gui_importer.runs.file_supply import FileState
from gui_importer.runs.finding import choose_finder, why_no_undo
from gui_importer.runs.journal_format import Finder
from gui_importer.runs.passwords import open_file, unlocked
from gui_importer.runs.records import Settings, Watcher
from gui_importer.runs.repeats import refuse_repeat
from gui_importer.sources import Book, Layout, ReadOptions, Source, cell_text
from gui_importer.targets import Address, Table, TableName, connect, refusing


@dataclass(frozen=True)
class Request:
    file: Path
    address: Address
    table: TableName | str
    profile: Profile = field(default_factory=Profile)
    settings: Settings = field(default_factory=Settings)
    file_password: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Prepared:
    request: Request
    table: Table
    source: Source
    plan: Plan
    notes: list[str]  # sentences for the summary
    no_undo: str | None  # a sentence to show before the import
    file: FileState
    finder: Finder
    seconds: float


def prepare(request: Request, watcher: Watcher | None = None, book: Book | None = None) -> Prepared:
    """Raises `Refused` or `Cancelled`. An open `book` of the request's file spares reading it again."""
    started = time.monotonic()
    watcher = watcher or Watcher()
    settings = request.settings
    book = book or open_file(request.file, request.file_password)
    file = FileState(Path(request.file))
    request = replace(request, address=unlocked(request.address))
    with connect(request.address) as database:
        table = database.table(request.table)
    if settings.all_or_nothing and not table.transactional:
        text = tr("{table} cannot roll back, so it cannot be imported into all or nothing.")
        raise Refused(text.format(table=table.name))
    source = book.source(request.profile.reading, knows(table, request.profile))
    surveyed = survey(source, table, request.profile, watcher.should_stop, carried_plan(book, source.layout))
    plan = surveyed.plan
    file.check()
    # A new connection: a large file takes long enough for an idle one to be dropped.
    with connect(request.address) as database, refusing():
        records = database.records(table)
        finder = choose_finder(plan, records)
        no_undo = why_no_undo(finder, records, settings)
        if not (settings.again or settings.dry_run):
            refuse_repeat(file, request.address, plan, source, records)
    notes = [*source.notes(), *surveyed.notes, *dry_run_notes(table, settings)]
    return Prepared(request, table, source, plan, notes, no_undo, file, finder, time.monotonic() - started)


def carried_plan(book: Book, layout: Layout) -> Plan | None:
    """The plan in a report workbook, if `layout` is that of its Failed sheet."""
    if REASON_HEADER not in layout.headers:
        return None
    for sheet in book.sheets[:1]:
        if sheet.name != layout.options.sheet and layout.options.sheet is not None:
            for _, cells in book.head(ReadOptions(sheet.name, header_row=0), rows=1000).grid:
                if cells and cells[0] == PLAN_LABEL:
                    return plan_from_json("".join(map(cell_text, cells[1:])))
    return None


def dry_run_notes(table: Table, settings: Settings) -> list[str]:
    if not settings.dry_run:
        return []
    if table.transactional:
        return [tr("A dry run writes the rows and rolls them back: it holds locks meanwhile, and may use up ids.")]
    text = tr(
        "{table} cannot roll back, so this dry run writes nothing. Values and keys are checked; not checked are "
        "the table's own rules and triggers, and keys in the file that only the database holds equal."
    )
    return [text.format(table=table.name)]
