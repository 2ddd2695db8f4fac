"""The commands for unattended work. Each loads its work only when it is called, which keeps --help quick."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from gui_importer.cli.commands import options as o
from gui_importer.cli.status import Status
from gui_importer.language import tr

app = typer.Typer()

Source = Annotated[str, o.option("--source", "STAGING_TABLE", tr("The table that other systems write rows into."))]
Flag = Annotated[
    str, o.option("--flag", "COLUMN", tr("Its column for 0 waiting, 1 done, 2 failed (default: handle_flag)."))
]
Blank = Annotated[
    Literal["keep", "clear"],
    o.option("--blank", "keep|clear", tr("What NULL does to a stored value on update (default: clear).")),
]
Retry = Annotated[
    str | None,
    o.option(
        "--retry", "WAITS", tr("The waits before each retry of a failed row, or none (default: 1m,5m,30m,2h,12h).")
    ),
]
Workers = Annotated[
    int, typer.Option("--workers", metavar="N", min=1, max=64, show_default=False, help=tr("Write over N connections."))
]
Shards = Annotated[
    int | None, o.option("--shards", "N", tr("Split the rows into N shards (default: to suit the workers)."), 1)
]
ShardBy = Annotated[
    str | None, o.option("--shard-by", "COLUMN", tr("Split by this staging column, not by a hash of the key."))
]
Cluster = Annotated[
    str | None, o.option("--cluster", "ADDRESS", tr("Run the shards on this Dask scheduler's workers."))
]
JobFile = Annotated[Path, typer.Argument(metavar="JOBS.toml", readable=False, help=tr("The file of jobs."))]
Once = Annotated[bool, o.option("--once", None, tr("Run every job now, once, and exit."))]


@app.command(
    "integrate",
    help=tr("Move the waiting rows of a staging table into a table."),
    epilog=o.examples(
        "integrate --db sqlite:///shop.db --source books_staging --table books --key isbn",
        "integrate --db mysql://ann@localhost/shop --source book_ti_t --table book_t --key number --workers 4",
    ),
)
@o.takes(lambda name, declared: declared.for_staging and name != "blank")
def integrate(
    db: o.Db,
    source: Source,
    table: o.Table,
    flag: Flag = "handle_flag",
    saved: o.Profile = None,
    *,
    blank: Blank = "clear",
    retry: Retry = None,
    workers: Workers = 1,
    shards: Shards = None,
    shard_by: ShardBy = None,
    cluster: Cluster = None,
    report: o.Report = None,
    as_json: o.Json = False,
    **given: object,
) -> Status:
    from gui_importer import mapping
    from gui_importer.cli.actions import jobs
    from gui_importer.home.connections import find_address
    from gui_importer.home.profiles import profile_from
    from gui_importer.jobs import Integration

    profile = profile_from(saved, given)
    job = Integration(
        *(find_address(db), source, table, profile.key, flag, profile, mapping.Blank(blank)),
        ladder=jobs.ladder(retry),
        workers=workers,
        shards=shards,
        shard_by=shard_by,
        cluster=cluster,
    )
    return jobs.integrate(job, report, as_json)


@app.command(
    "serve",
    help=tr("Run the jobs of a file by their schedules."),
    epilog=o.examples("serve jobs.toml", "serve jobs.toml --once"),
)
def serve(file: JobFile, once: Once = False) -> Status:
    from gui_importer.cli.actions import jobs

    return jobs.serve(file, once)
