"""`connections` and `template`: work on a database that imports nothing."""

from pathlib import Path

from gui_importer import reports
from gui_importer.cli import terminal
from gui_importer.cli.passwords import with_address
from gui_importer.cli.status import Status
from gui_importer.errors import Refused
from gui_importer.home.connections import (
    Connection,
    add_connection,
    check_connection_name,
    find_address,
    remove_connection,
    saved_connections,
)
from gui_importer.language import tr
from gui_importer.targets import Address, Table, Tunnel, connect


def add(name: str, url: str, ssh: str | None, ssh_key: Path | None, replace: bool, test: bool, as_json: bool) -> Status:
    check_connection_name(name, replace)
    address = find_address(url)
    if ssh is not None:
        address = address.through(Tunnel.parse(ssh, ssh_key))
    elif ssh_key:
        raise Refused(tr("--ssh-key goes with --ssh USER@HOST."))
    if test:
        address = with_address(address, _tested)
    kept = add_connection(name, address, replace)
    terminal.say(tr("Saved. To use it: --db {name}").format(name=name.strip()))
    if not kept:
        terminal.say(tr("No system keyring took the password, so it is not saved and will be asked for each time."))
    elif address.password or (address.tunnel and address.tunnel.secret):
        terminal.say(tr("The password is in the system's keyring."))
    if as_json:
        terminal.show_json(_as_json(Connection(name.strip(), address)))
    return Status.DONE


def _tested(address: Address) -> Address:
    with connect(address) as database:
        terminal.say(database.about())
    return address


def show(as_json: bool) -> Status:
    saved = saved_connections()
    if as_json:
        terminal.show_json([_as_json(each) for each in saved])
    elif saved:
        terminal.show_table([[tr("Name"), tr("Database")], *([each.name, str(each.address)] for each in saved)])
    else:
        terminal.say(tr("No connection is saved yet. To save one: gui-importer connections add NAME URL"))
    return Status.DONE


def remove(name: str, as_json: bool) -> Status:
    remove_connection(name)
    terminal.say(tr("The connection {name} is removed.").format(name=name))
    if as_json:
        terminal.show_json({"removed": name})
    return Status.DONE


def _as_json(connection: Connection) -> dict[str, object]:
    return {"name": connection.name, "url": str(connection.address)}


def template(file: Path, db: str, name: str) -> Status:
    def reflect(address: Address) -> Table:
        with connect(address) as database:
            return database.table(name)

    # It may be last month's template, filled in.
    if file.exists():
        raise Refused(tr("{path} exists already; choose another name.").format(path=file))
    reports.write_template(with_address(db, reflect), file)
    terminal.say(tr("The template is in {path}. A star marks the columns that must be filled in.").format(path=file))
    return Status.DONE
