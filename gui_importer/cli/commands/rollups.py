"""The `rollup` commands and their help."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument

from gui_importer.cli.commands.options import Db, Json, examples, option
from gui_importer.cli.status import Status
from gui_importer.language import tr

Name = Annotated[str, Argument(metavar="NAME", help=tr("The roll-up's name."))]
Table = Annotated[str | None, option("--table", "[SCHEMA.]NAME", tr("The table of events."))]
Time = Annotated[str | None, option("--time", "COLUMN", tr("When each event happened."))]
Distinct = Annotated[str | None, option("--distinct", "COLUMN", tr("The ids to count: whole numbers or text."))]
SourceZone = Annotated[
    str | None, option("--source-tz", "ZONE", tr("The zone of the times; needed if the column has none."))
]
GroupColumn = Annotated[str | None, option("--group", "COLUMN", tr("Keep a series for each value of this column."))]

By = Annotated[
    Literal["hour", "day", "week", "month"],
    option("--by", "hour|day|week|month", tr("The period (default: day). Weeks start on Monday.")),
]
Zone = Annotated[str, option("--tz", "ZONE", tr("Whose days and hours, such as Asia/Shanghai."))]
First = Annotated[str | None, option("--from", "WHEN", tr("The first month, day or time: 2024-03-10T14:00."))]
Last = Annotated[str | None, option("--to", "WHEN", tr("The last month or day, included; or the time to stop at."))]
Groups = Annotated[list[str] | None, option("--group", "VALUE", tr("Count only this group. Repeatable: their union."))]
EachGroup = Annotated[bool, option("--each-group", None, tr("Count each group by itself."))]
Output = Annotated[Path | None, option("--output", "FILE", tr("Write the counts to a file: .xlsx or .csv."))]

_BUILD = "rollup build visits --db shop --table events --time at --distinct customer --source-tz UTC"
_SHOW = "rollup show visits --db shop --by day --tz Asia/Kolkata"

app = typer.Typer(
    rich_markup_mode=None,
    subcommand_metavar="build | show | list | drop ...",
    help=tr("Count different ids by the hour, day, week or month of any time zone."),
    epilog=examples(_BUILD, _SHOW),
)


@app.command(
    "build",
    help=tr("Read a table's events into a roll-up. With only NAME and --db, build an existing one again."),
    epilog=examples(_BUILD, "rollup build visits --db shop"),
)
def build(
    name: Name,
    db: Db,
    table: Table = None,
    time: Time = None,
    distinct: Distinct = None,
    source_tz: SourceZone = None,
    group: GroupColumn = None,
    as_json: Json = False,
) -> Status:
    from gui_importer.cli.actions import rollups

    return rollups.build(name, db, rollups.definition(table, time, distinct, group, source_tz), as_json)


@app.command(
    "show",
    help=tr("Show a roll-up's counts. The exit status is 1 if they are out of date."),
    epilog=examples(_SHOW, "rollup show visits --db shop --by hour --tz UTC --from 2024-03-10 --to 2024-03-10"),
)
def show(
    name: Name,
    db: Db,
    tz: Zone,
    by: By = "day",
    first: First = None,
    last: Last = None,
    groups: Groups = None,
    each_group: EachGroup = False,
    output: Output = None,
    as_json: Json = False,
) -> Status:
    from gui_importer import rollup
    from gui_importer.cli.actions import rollups

    query = rollup.Query(rollup.By(by), tz, first, last, tuple(groups or ()), each_group)
    return rollups.show(name, db, query, output, as_json)


@app.command("list", help=tr("List a database's roll-ups."), epilog=examples("rollup list --db shop"))
def list_(db: Db, as_json: Json = False) -> Status:
    from gui_importer.cli.actions import rollups

    return rollups.list_all(db, as_json)


@app.command(
    "drop", help=tr("Remove a roll-up. Its table of events stays."), epilog=examples("rollup drop visits --db shop")
)
def drop(name: Name, db: Db, as_json: Json = False) -> Status:
    from gui_importer.cli.actions import rollups

    return rollups.drop(name, db, as_json)
