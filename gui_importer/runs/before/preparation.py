"""Everything that comes before a run and writes nothing: reading, reflecting, and the survey."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from gui_importer.errors import Refused, logged
from gui_importer.home.passwords import open_file, unlocked
from gui_importer.language import tr
from gui_importer.mapping import (
    FAILED_SHEET,
    PLAN_LABEL,
    REASON_HEADER,
    Plan,
    Profile,
    find_headers,
    knows,
    plan_from_json,
    profile_for,
    propose,
    survey,
)
from gui_importer.options import Settings
from gui_importer.runs.before.finder import cannot_undo, choose_finder, undo_gap, why_no_undo
from gui_importer.runs.before.leftover_table import TableMaking
from gui_importer.runs.before.repeat_guard import RepeatGuard
from gui_importer.runs.journal.format import Finder
from gui_importer.runs.journal.store import Journal
from gui_importer.runs.results import Watcher
from gui_importer.runs.rows.file_supply import FileState
from gui_importer.runs.rows.lookups import check_lookups
from gui_importer.sources import Book, FileSource, Layout, ReadOptions, Source, Target, cell_text
from gui_importer.targets import (
    Address,
    Dialect,
    Kind,
    NewColumn,
    NewTable,
    Table,
    TableName,
    connect,
    records_of,
    refusing,
)


@dataclass(frozen=True)
class Request:
    """An import as the user asked for it: a file, a table, and the options."""

    file: Path
    address: Address
    table: TableName | str
    profile: Profile = field(default_factory=Profile)
    settings: Settings = field(default_factory=Settings)
    file_password: str | None = field(default=None, repr=False)
    create: NewTable | bool = False  # make the table: as given, or with True as `propose_table` would


@dataclass(frozen=True)
class Prepared:
    """A request that has passed its survey, with all that `start` needs to run it."""

    request: Request
    table: Table
    source: Source
    plan: Plan
    notes: list[str]  # sentences for the summary
    file: FileState
    finder: Finder = field(default_factory=Finder)
    seconds: float = 0  # that preparing took
    no_undo: str | None = None  # a sentence to show before the import
    undo_gap: str | None = None  # a sentence to show before the import, if only some of its rows can be undone


def prepare(request: Request, watcher: Watcher | None = None, book: Book | None = None) -> Prepared:
    """Raises `Refused` or `Cancelled`. An open `book` of the request's file spares reading it again."""
    started = time.monotonic()
    watcher = watcher or Watcher()
    book = current_book(request, book)
    file = FileState(Path(request.file))
    if book.is_stale():
        raise Refused(tr("{file} is being saved; try again when that is done.").format(file=request.file))
    request = replace(request, address=unlocked(request.address))
    table, source, profile, new = open_target(request, book, watcher)
    if request.settings.all_or_nothing and not table.transactional:
        text = tr("{table} cannot roll back, so it cannot be imported into all or nothing.")
        raise Refused(text.format(table=table.name))
    surveyed = survey(source, table, profile, watcher.should_stop, carried_plan(book, source.layout), file.path)
    plan = replace(surveyed.plan, new_table=new)
    file.check()
    notes = [*source.notes(), *surveyed.notes]
    planned = Prepared(replace(request, create=new or False), table, source, plan, notes, file)
    return with_database_checks(planned, started, watcher)


def with_database_checks(planned: Prepared, started: float, watcher: Watcher) -> Prepared:
    """Ask the database what is left once the plan is settled. `started` is on the monotonic clock."""
    request, table, source, plan = planned.request, planned.table, planned.source, planned.plan
    settings = request.settings
    if request.create:
        if any(feed.lookup for feed in plan.feeds):
            with connect(request.address, watcher) as database, refusing():
                check_lookups(plan, table, database)
        finder = Finder(())
        no_undo = None if table.keys else cannot_undo(tr("the new table has no key"))
    else:
        # A new connection: a large file takes long enough for an idle one to be dropped.
        with connect(request.address, watcher) as database, refusing():
            check_lookups(plan, table, database)
            records = records_of(database, table)
            finder = choose_finder(plan, records)
            no_undo = why_no_undo(finder, records, settings)
            if not (settings.again or settings.dry_run):
                with Journal() as journal:
                    guard = RepeatGuard(journal, planned.file, plan, source, records, watcher)
                    guard.refuse_same()
                    guard.refuse_mended()
    gap = None if no_undo else undo_gap(finder, plan, source, table)
    notes, seconds = [*planned.notes, gap] if gap else planned.notes, time.monotonic() - started
    return replace(planned, notes=notes, finder=finder, seconds=seconds, no_undo=no_undo, undo_gap=gap)


def current_book(request: Request, book: Book | None) -> Book:
    """`book`, unless the file has been saved again since it was opened."""
    if book and book.path.absolute() == Path(request.file).absolute() and not book.is_stale():
        return book
    return open_file(request.file, request.file_password)


def open_target(request: Request, book: Book, watcher: Watcher) -> tuple[Table, Source, Profile, NewTable | None]:
    """The table's shape, what the file has for it, the profile that joins them, and the table to make, if any."""
    profile = request.profile
    if not request.create:
        with connect(request.address, watcher) as database:
            table = database.table(request.table)
        source = book.source(profile.reading, knows(table, profile))
        if source.layout.options.sheet != FAILED_SHEET and (reading := report_reading(book, profile.reading)):
            source = book.source(reading)
        source.check_header()
        return table, source, profile, None
    new = request.create if isinstance(request.create, NewTable) else propose_table(request, book, watcher)
    _refuse_taken(new.name, request.address, watcher)
    source = source_for_new(request, book)
    return new.shape(), source, profile_for(new, profile, source.layout), new


def source_for_new(request: Request, book: Book) -> FileSource:
    """What the file has for a table that is still to be made."""
    # A table that is designed already was designed for the sheet that is read without regard to its name.
    target = Target(_new_name(request.table, request.address.dialect).name) if request.create is True else None
    source = book.source(request.profile.reading, target)
    source.check_header(header for header, _ in request.profile.maps)
    return source


def propose_table(
    request: Request, book: Book | None = None, watcher: Watcher | None = None, others: Iterable[Request] = ()
) -> NewTable:
    """A table for every row of the file, and of `others` that are to follow it. Its `sql` is for showing."""
    address = unlocked(request.address)
    name = _new_name(request.table, address.dialect)
    _refuse_taken(name, address, watcher)
    first = current_book(request, book)
    every = [request, *others]
    every = [replace(each, create=False) for each in every] if every[1:] else every
    sources = (source_for_new(each, current_book(each, first)) for each in every)
    new = propose(sources, name, address.dialect, request.profile, (watcher or Watcher()).should_stop)
    columns = list(new.columns)
    for wanted, options in request.profile.columns.items():
        if options.lookup:
            with connect(address, watcher) as database:
                parent = database.table(options.lookup.table)
            numbered = parent.keys and parent.column(parent.keys[0].columns[0]).kind is Kind.INTEGER
            for at in find_headers(wanted, [column.name for column in columns]):
                columns[at] = NewColumn(columns[at].name, Kind.INTEGER if numbered else Kind.TEXT, columns[at].index)
    return replace(new, columns=tuple(columns))


def _new_name(wanted: TableName | str, dialect: Dialect) -> TableName:
    if isinstance(wanted, TableName):
        return wanted
    return dialect.table_name(wanted.replace('"', "").replace("`", "").strip())


def existing_name(name: TableName, address: Address, watcher: Watcher | None = None) -> TableName | None:
    """The table that `name` would be taken for, if there is one."""
    if address.lacks_file:
        return None
    with connect(address, watcher) as database, logged(Refused):
        return database.table(name).name
    return None


def _refuse_taken(name: TableName, address: Address, watcher: Watcher | None) -> None:
    if not (there := existing_name(name, address, watcher)):
        return
    making = TableMaking(address, name)
    with connect(address, watcher) as database, refusing():
        table = database.table(there)
        if making.left_empty(table, database):
            return
    if run := making.stopped_run(table):
        text = tr(
            "Run {run} made the table {table}, and stopped part way. Resume that run, or undo it and import again."
        )
        raise Refused(text.format(run=run.id, table=there))
    text = tr("The table {table} is there already. Import into it, or choose another name.")
    raise Refused(text.format(table=there))


def report_reading(book: Book, options: ReadOptions) -> ReadOptions | None:
    """How to read a report workbook whose sheet is not named: its rows to import are on the Failed sheet."""
    if options.sheet is None and any(sheet.name == FAILED_SHEET for sheet in book.sheets):
        failed = replace(options, sheet=FAILED_SHEET)
        with logged(Refused):  # someone's own sheet of that name, which may be empty
            if REASON_HEADER in book.head(failed).layout.headers:
                return failed
    return None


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
