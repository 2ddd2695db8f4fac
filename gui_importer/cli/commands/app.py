"""The commands and their help. Each loads its work only when it is called, which keeps --help quick."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gui_importer import __version__
from gui_importer.cli import terminal
from gui_importer.cli.commands import connections, jobs, rollups
from gui_importer.cli.commands import options as o
from gui_importer.cli.status import Status
from gui_importer.language import tr

if TYPE_CHECKING:
    from gui_importer.sources import ReadOptions


def _statuses() -> str:
    return tr("Exit status: 0 no row failed; 1 some rows failed; 2 refused, nothing written; 3 stopped part way.")


def _show_version(wanted: bool) -> None:
    if wanted:
        terminal.show(f"gui-importer {__version__}")
        raise typer.Exit


app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    subcommand_metavar="[FILE | COMMAND ...]",
)


@app.callback(
    help=tr(
        "Import spreadsheets into MySQL, MariaDB, PostgreSQL and SQLite tables. Every row is stored as you saw it, "
        "or listed with the reason. With no command, the window opens, on FILE if one is given."
    ),
    epilog=o.examples(
        "demo",
        "books.xlsx",
        "import books.xlsx --db sqlite:///shop.db --table books --report failed.xlsx",
        "import --help",
    )
    + f"\n\n{_statuses()}",
)
def root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help=tr("Show the version and exit."))
    ] = False,
) -> None:
    pass


@app.command("window", hidden=True)
def window(file: Annotated[Path | None, typer.Argument(readable=False)] = None) -> int:
    from gui_importer.cli.actions import window

    return window.open_window(file)


@app.command("demo", help=tr("Try it out on a sample workbook and database."), epilog=o.examples("demo"))
def demo() -> int:
    from gui_importer.cli.actions import samples

    return samples.demo()


@app.command(
    "import",
    help=tr("Import files into a table."),
    epilog=o.examples(
        "import books.xlsx --db sqlite:///shop.db --table books --dry-run",
        "import prices.csv --db mysql://ann@localhost/shop --table books --mode upsert --key isbn",
        'import list.xls --db postgresql://ann@localhost/shop --table sales.books --map "Cost=price"',
        "import jan.xlsx feb.xlsx --db shop --table sales --profile sales.toml --name-of source=file",
        "import failed.xlsx --sheet Failed --db sqlite:///shop.db --table books",
    )
    + f"\n\n{_statuses()}",
)
def import_(
    files: o.Files,
    db: o.Db,
    table: o.Table,
    sheets: o.Sheets = None,
    header_row: o.HeaderRow = None,
    encoding: o.Encoding = None,
    delimiter: o.Delimiter = None,
    escape: o.Escape = None,
    exact: o.Exact = False,
    skip_hidden: o.SkipHidden = False,
    date_order: o.DateOrder = None,
    decimal: o.DecimalMark = None,
    tz: o.Zone = None,
    maps: o.Maps = None,
    rules: o.Rules = None,
    nulls: o.Nulls = None,
    lookups: o.Lookups = None,
    constants: o.Constants = None,
    names: o.NamesOf = None,
    saved: o.Profile = None,
    save_profile: o.SaveProfile = None,
    create: o.Create = False,
    mode: o.Mode = None,
    keys: o.Keys = None,
    blank: o.Blank = None,
    dry_run: o.DryRun = False,
    all_or_nothing: o.AllOrNothing = False,
    again: o.Again = False,
    strategy: o.Strategy = "adaptive",
    max_failures: o.MaxFailures = None,
    max_rate: o.MaxRate = None,
    no_undo: o.NoUndo = False,
    report: o.Report = None,
    trace: o.Trace = None,
    as_json: o.Json = False,
) -> Status:
    from gui_importer.cli import choices
    from gui_importer.cli.actions import imports
    from gui_importer.mapping import Blank, DateOrder, DecimalMark, Mode, Profile
    from gui_importer.runs import Request, Settings, Strategy, find_address, load_profile, requests_for

    profile = Profile(
        reading=_reading(None, header_row, encoding, delimiter, escape, exact, skip_hidden),
        maps=choices.maps(maps or ()),
        columns=choices.columns(rules or (), lookups or (), constants or (), names or ()),
        nulls=tuple(nulls or ()),
        date_order=DateOrder(date_order) if date_order else None,
        decimal=DecimalMark(decimal) if decimal else None,
        tz=tz,
        mode=Mode(mode or "insert"),
        key=tuple(keys or ()),
        blank=Blank(blank or "keep"),
        stated=frozenset(name for name, typed in (("mode", mode), ("blank", blank)) if typed),
    )
    if saved is not None:
        profile = choices.over(load_profile(saved).profile, profile)
    settings = Settings(
        strategy=Strategy(strategy),
        dry_run=dry_run,
        all_or_nothing=all_or_nothing,
        max_failures=max_failures,
        max_rate=choices.rate(max_rate),
        undo=not no_undo,
        again=again,
    )
    request = Request(files[0], find_address(db), table, profile, settings, create=create)
    requests = requests_for(request, choices.files(files), sheets or ())
    place = None if save_profile is None else choices.profile_place(save_profile)
    return imports.import_files(requests, imports.Outputs(report, trace, as_json, place))


@app.command(
    "preview",
    help=tr("Show what is read from a file."),
    epilog=o.examples("preview books.xlsx --sheet 2024", "preview list.csv --encoding gb18030 --limit 0 --json"),
)
def preview(
    file: o.File,
    sheet: o.Sheet = None,
    header_row: o.HeaderRow = None,
    encoding: o.Encoding = None,
    delimiter: o.Delimiter = None,
    escape: o.Escape = None,
    exact: o.Exact = False,
    skip_hidden: o.SkipHidden = False,
    limit: o.Limit = 20,
    as_json: o.Json = False,
) -> Status:
    from gui_importer.cli.actions import preview

    reading = _reading(sheet, header_row, encoding, delimiter, escape, exact, skip_hidden)
    return preview.preview(file, reading, limit, as_json)


@app.command("history", help=tr("List the runs, newest first."), epilog=o.examples("history", "history --delete RUN"))
def history(delete: o.Delete = None, as_json: o.Json = False) -> Status:
    from gui_importer.cli.actions import history

    return history.history(delete or [], as_json)


@app.command(
    "resume",
    help=tr("Finish a run that was interrupted."),
    epilog=o.examples("resume RUN", "resume RUN --max-failures 500 --report failed.xlsx") + f"\n\n{_statuses()}",
)
def resume(
    run: o.RunId,
    landed: o.Landed = None,
    max_failures: o.MaxFailures = None,
    report: o.Report = None,
    trace: o.Trace = None,
    as_json: o.Json = False,
) -> Status:
    from gui_importer.cli.actions import imports

    answer = None if landed is None else landed == "yes"
    return imports.resume(run, answer, max_failures, imports.Outputs(report, trace, as_json))


@app.command("undo", help=tr("Remove what a run inserted, and restore what it updated."), epilog=o.examples("undo RUN"))
def undo(run: o.RunId, as_json: o.Json = False) -> Status:
    from gui_importer.cli.actions import history

    return history.undo(run, as_json)


@app.command(
    "report",
    help=tr("Write a run's failed and corrected rows to a file."),
    epilog=o.examples("report RUN failed.xlsx", "report RUN summary.html"),
)
def report(run: o.RunId, file: o.ReportFile) -> Status:
    from gui_importer.cli.actions import history

    return history.report(run, file)


@app.command(
    "template",
    help=tr("Write a blank workbook for a table, to be filled in and imported."),
    epilog=o.examples("template books.xlsx --db sqlite:///shop.db --table books"),
)
def template(file: o.TemplateFile, db: o.Db, table: o.Table) -> Status:
    from gui_importer.cli.actions import connections

    return connections.template(file, db, table)


@app.command(
    "sample",
    help=tr("Make test data: a file of books, and a table for it."),
    epilog=o.examples("sample books.xlsx --db sqlite:///shop.db", "sample books.csv --rows 1000000 --bad 0.001"),
)
def sample(
    file: o.SampleFile = None, db: o.SampleDb = None, rows: o.Rows = 1000, bad: o.Bad = 0.01, seed: o.Seed = 0
) -> Status:
    from gui_importer.cli.actions import samples

    return samples.sample(file, db, rows, bad, seed)


def _reading(
    sheet: str | None,
    header_row: int | None,
    encoding: str | None,
    delimiter: str | None,
    escape: str | None,
    exact: bool,
    skip_hidden: bool,
) -> "ReadOptions":
    from gui_importer.sources import ReadOptions

    # A tab is hard to type into a shell.
    delimiter = "\t" if delimiter in ("\\t", "tab") else delimiter
    return ReadOptions(sheet, header_row, encoding, delimiter, escape, exact, skip_hidden)


app.add_typer(connections.app, name="connections")
app.add_typer(jobs.app)
app.add_typer(rollups.app, name="rollup")
