"""`connections` and `template`: work on a database that imports nothing."""

from pathlib import Path

from gui_importer import reports
from gui_importer.cli import terminal
from gui_importer.cli.passwords import with_address
from gui_importer.errors import Refused
from gui_importer.home import connections
from gui_importer.language import tr
from gui_importer.targets import Address, Table, Tunnel, connect


def add(name: str, url: str, ssh: str | None, ssh_key: Path | None, replace: bool, test: bool, as_json: bool) -> None:
    connections.check_connection_name(name, replace)
    address = connections.find_address(url)
    if ssh is not None:
        address = address.through(Tunnel.parse(ssh, ssh_key))
    elif ssh_key:
        raise Refused(tr("--ssh-key goes with --ssh USER@HOST."))
    if test:
        address = with_address(address, _tested)
    kept = connections.add_connection(name, address, replace)
    terminal.say(tr("Saved. To use it: --db {name}").format(name=name.strip()))
    if not kept:
        terminal.say(tr("No system keyring took the password, so it is not saved and will be asked for each time."))
    elif address.password or (address.tunnel and address.tunnel.secret):
        terminal.say(tr("The password is in the system's keyring."))
    if as_json:
        terminal.show_json({"name": name.strip(), "url": str(address)})


def _tested(address: Address) -> Address:
    with connect(address) as database:
        terminal.say(database.about())
    return address


def show(as_json: bool) -> None:
    saved = connections.saved_connections()
    if as_json:
        terminal.show_json([{"name": name, "url": str(url)} for name, url in saved.items()])
    elif saved:
        terminal.show_table([[tr("Name"), tr("Database")], *([name, str(url)] for name, url in saved.items())])
    else:
        terminal.say(tr("No connection is saved yet. To save one: gui-importer connections add NAME URL"))


def remove(name: str, as_json: bool) -> None:
    connections.remove_connection(name)
    terminal.say(tr("The connection {name} is removed.").format(name=name))
    if as_json:
        terminal.show_json({"removed": name})


def template(file: Path, db: str, name: str) -> None:
    def reflect(address: Address) -> Table:
        with connect(address) as database:
            return database.table(name)

    # It may be last month's template, filled in.
    if file.exists():
        raise Refused(tr("{path} exists already; choose another name.").format(path=file))
    reports.write_template(with_address(db, reflect), file)
    terminal.say(tr("The template is in {path}. A star marks the columns that must be filled in.").format(path=file))
