"""How a file is read."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated

from gui_importer.language import tr
from gui_importer.options.declaration import Option

NO_QUOTE = "none"


class TextDialect(StrEnum):
    """The database whose own text format a file is in."""

    MYSQL = "mysql"
    POSTGRESQL = "postgresql"


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. None leaves the choice to the reader."""

    sheet: Annotated[str | None, Option("NAME", tr("The sheet to read."))] = None
    header_row: Annotated[
        int | None, Option("N", tr("The header's row number; 0 for none, with columns A, B, C."), least=0)
    ] = None
    encoding: Annotated[
        str | None, Option("NAME", tr("A text file's encoding, if not UTF-8: gb18030, big5, cp1252..."))
    ] = None
    delimiter: Annotated[
        str | None, Option("CHAR", tr("What separates fields; \\t for a tab."), spellings={"tab": "\t", "\\t": "\t"})
    ] = None
    escape: Annotated[str | None, Option("CHAR", tr("What escapes the next character in a text file."))] = None
    exact: Annotated[bool, Option(None, tr("For database exports: trim and skip nothing; a blank is NULL."))] = False
    skip_hidden: Annotated[bool, Option(None, tr("Leave hidden rows out."))] = False
    range: Annotated[
        str | None, Option("RANGE", tr("Read only these cells, such as D1:F40, or a range or table by its name."))
    ] = None
    keep_rows: Annotated[
        tuple[str, ...], Option("ROWS", tr("Import these rows whatever they look like: 8,20-25, or all."), adds=True)
    ] = ()
    skip_rows: Annotated[
        tuple[str, ...], Option("ROWS", tr("Leave these rows out: 8,20-25, or doubtful."), adds=True)
    ] = ()
    quote: Annotated[
        str | None, Option("CHAR|none", tr("What encloses a field in a text file; none if quotes are plain text."))
    ] = None
    dialect: Annotated[
        TextDialect | None,
        Option("mysql|postgresql", tr("Read the tab-separated text that the mysql client or COPY writes.")),
    ] = None
