"""The options that commands take. Choices are literals, so that --help need not load the enums' packages."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from gui_importer.language import tr


def option(name: str, metavar: str | None, text: str, least: int | None = None) -> Any:
    return Option(name, metavar=metavar, help=text, min=least, show_default=False)


def examples(*lines: str) -> str:
    # \b keeps the paragraph from being re-wrapped.
    return "\n".join(["\b", tr("Examples:"), *(f"  gui-importer {line}" for line in lines)])


# Whether a file can be read is for `sources` to say.
File = Annotated[Path, Argument(metavar="FILE", readable=False, help=tr("A workbook or a delimited text file."))]
Files = Annotated[
    list[Path],
    Argument(metavar="FILE...", readable=False, help=tr("Workbooks or delimited text files: a run for each.")),
]
RunId = Annotated[str, Argument(metavar="RUN", help=tr("A run's number, as history lists it."))]
Json = Annotated[bool, option("--json", None, tr("Print the result as one JSON value."))]

Db = Annotated[
    str,
    option(
        "--db", "URL|NAME", tr("A saved connection, sqlite:///FILE, or mysql:// or postgresql://USER@HOST/DATABASE.")
    ),
]
Table = Annotated[str, option("--table", "[SCHEMA.]NAME", tr("The table to import into."))]

Sheet = Annotated[str | None, option("--sheet", "NAME", tr("The sheet to read."))]
Sheets = Annotated[list[str] | None, option("--sheet", "NAME", tr("The sheet to read. Repeatable: a run for each."))]
HeaderRow = Annotated[
    int | None, option("--header-row", "N", tr("The header's row number; 0 for none, with columns A, B, C."), 0)
]
Encoding = Annotated[
    str | None, option("--encoding", "NAME", tr("A text file's encoding, if not UTF-8: gb18030, big5, cp1252..."))
]
Delimiter = Annotated[str | None, option("--delimiter", "CHAR", tr("What separates fields; \\t for a tab."))]
Escape = Annotated[str | None, option("--escape", "CHAR", tr("What escapes the next character in a text file."))]
Exact = Annotated[bool, option("--exact", None, tr("For database exports: trim and skip nothing; a blank is NULL."))]
SkipHidden = Annotated[bool, option("--skip-hidden", None, tr("Leave hidden rows out."))]

DateOrder = Annotated[
    Literal["dmy", "mdy"] | None, option("--date-order", "dmy|mdy", tr("Whether 3/4/2024 has the day or month first."))
]
DecimalMark = Annotated[
    Literal["point", "comma"] | None, option("--decimal", "point|comma", tr("The decimal mark of numbers in text."))
]
Zone = Annotated[str | None, option("--tz", "ZONE", tr("The time zone of the file's times, such as Asia/Shanghai."))]
Maps = Annotated[
    list[str] | None,
    option("--map", "HEADER=COLUMN", tr("Feed a column from a header; HEADER= leaves it out. Repeatable.")),
]
Rules = Annotated[
    list[str] | None,
    option("--rule", "COLUMN=RULE", tr("Let a column round, truncate, or store blanks as empty text (empty).")),
]
Lookups = Annotated[
    list[str] | None,
    option("--lookup", "COLUMN=TABLE.COLUMN", tr("The cells hold names from another table; store their keys.")),
]
Constants = Annotated[list[str] | None, option("--constant", "COLUMN=TEXT", tr("Give every row this value."))]
NamesOf = Annotated[
    list[str] | None, option("--name-of", "COLUMN=file|sheet", tr("Give every row its file's or sheet's name."))
]
Profile = Annotated[
    str | None, option("--profile", "FILE|NAME", tr("Start from a saved profile; other options add to it or win."))
]
SaveProfile = Annotated[
    str | None, option("--save-profile", "FILE|NAME", tr("Save the mapping and its options as a profile."))
]
Create = Annotated[bool, option("--create", None, tr("Make the table, with types that fit every row."))]
Nulls = Annotated[list[str] | None, option("--null", "TEXT", tr("Read this text as a blank. Repeatable."))]

Mode = Annotated[
    Literal["insert", "upsert", "update", "skip-existing"] | None,
    option("--mode", "MODE", tr("insert (the default), upsert, update or skip-existing.")),
]
Keys = Annotated[list[str] | None, option("--key", "COLUMN", tr("A column that identifies a record. Repeatable."))]
Blank = Annotated[
    Literal["keep", "clear"] | None,
    option("--blank", "keep|clear", tr("What a blank does to a stored value on update (default: keep).")),
]

DryRun = Annotated[bool, option("--dry-run", None, tr("Check every row, and leave the table as it was."))]
AllOrNothing = Annotated[
    bool, option("--all-or-nothing", None, tr("Write nothing of a file if any of its rows fails."))
]
Again = Annotated[bool, option("--again", None, tr("Import a file that was imported before."))]
Strategy = Annotated[
    Literal["adaptive", "classic"],
    option("--strategy", "adaptive|classic", tr("How batch sizes are chosen (default: adaptive).")),
]
MaxFailures = Annotated[int | None, option("--max-failures", "N", tr("Stop once more than N rows have failed."), 0)]
MaxRate = Annotated[float | None, option("--max-rate", "ROWS_PER_SECOND", tr("Go no faster than this."))]
NoUndo = Annotated[bool, option("--no-undo", None, tr("Keep nothing for undo."))]
Report = Annotated[Path | None, option("--report", "FILE", tr("Write a report: .xlsx, .csv or .html."))]
Trace = Annotated[Path | None, option("--trace", "FILE", tr("Write each try as a line of JSON."))]

Landed = Annotated[
    Literal["yes", "no"] | None, option("--landed", "yes|no", tr("Whether the rows in doubt are in the table."))
]
Limit = Annotated[int, option("--limit", "N", tr("How many rows to show; 0 for all (default: 20)."), 0)]
Delete = Annotated[
    list[str] | None, option("--delete", "RUN", tr("Forget a run; its records stay in the table. Repeatable."))
]
ReportFile = Annotated[Path, Argument(metavar="FILE", help=tr("The report to write: .xlsx, .csv or .html."))]

TemplateFile = Annotated[Path, Argument(metavar="FILE", help=tr("The workbook to write: .xlsx."))]

SampleFile = Annotated[Path | None, Argument(metavar="[FILE]", help=tr("The file to write: .xlsx or .csv."))]
SampleDb = Annotated[str | None, option("--db", "URL|NAME", tr("Make the empty table books, and fill books_staging."))]
Rows = Annotated[int, option("--rows", "N", tr("How many books (default: 1000)."), 1)]
Bad = Annotated[float, option("--bad", "FRACTION", tr("The share of bad rows, from 0 to 1 (default: 0.01)."))]
Seed = Annotated[int, option("--seed", "N", tr("The same seed gives the same rows (default: 0)."))]
