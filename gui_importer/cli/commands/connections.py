"""The `connections` commands and their help."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from gui_importer.cli.commands.options import Json, examples, option
from gui_importer.language import tr

Name = Annotated[str, Argument(metavar="NAME", help=tr("The name to give to --db."))]
Url = Annotated[str, Argument(metavar="URL", help=tr("The database. Leave the password out: it is asked for."))]
Ssh = Annotated[str | None, option("--ssh", "USER@HOST[:PORT]", tr("Reach the database through this SSH server."))]
SshKey = Annotated[
    Path | None, option("--ssh-key", "FILE", tr("The private key for SSH; without it, the agent or a password."))
]
Replace = Annotated[bool, option("--replace", None, tr("Replace a connection of the same name."))]
NoTest = Annotated[bool, option("--no-test", None, tr("Save it without connecting first."))]

app = typer.Typer(rich_markup_mode=None, subcommand_metavar="[add | list | remove] ...")


@app.callback(
    invoke_without_command=True,
    help=tr("Add, list and remove saved connections."),
    epilog=examples("connections add shop postgresql://ann@db.example.com/shop", "connections list"),
)
def connections(context: typer.Context, as_json: Json = False) -> None:
    if not context.invoked_subcommand:
        list_(as_json)


@app.command(
    "add",
    help=tr("Test a connection and save it. Its passwords go to the system's keyring."),
    epilog=examples(
        "connections add shop postgresql://ann@db.example.com/shop",
        "connections add stock mysql://ann@localhost/stock --ssh ann@gate.example.com",
    ),
)
def add(
    name: Name,
    url: Url,
    ssh: Ssh = None,
    ssh_key: SshKey = None,
    replace: Replace = False,
    no_test: NoTest = False,
    as_json: Json = False,
) -> None:
    from gui_importer.cli.actions import connections

    connections.add(name, url, ssh, ssh_key, replace, not no_test, as_json)


@app.command("list", help=tr("List the saved connections."), epilog=examples("connections list --json"))
def list_(as_json: Json = False) -> None:
    from gui_importer.cli.actions import connections

    connections.show(as_json)


@app.command("remove", help=tr("Forget a connection and its passwords."), epilog=examples("connections remove shop"))
def remove(name: Name, as_json: Json = False) -> None:
    from gui_importer.cli.actions import connections

    connections.remove(name, as_json)
