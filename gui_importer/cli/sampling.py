"""`sample` and `demo`."""

from pathlib import Path

from gui_importer import runs, samples, ui
from gui_importer.cli import terminal
from gui_importer.cli.importing import Outputs, import_file
from gui_importer.cli.passwords import Passwords, with_passwords
from gui_importer.cli.status import Status
from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.mapping import Mode, Profile
from gui_importer.runs import Request
from gui_importer.targets import Address


def sample(file: Path | None, url: str | None, rows: int, bad: float, seed: int) -> Status:
    if file is None and url is None:
        raise Refused(tr("Give a FILE to write, --db URL to make its table, or both."))
    wanted = samples.Sample(rows, bad, seed)
    if file:
        wanted.check_path(file)
    if url is not None:
        address = Address.parse(url)

        def make_table(passwords: Passwords) -> None:
            samples.make_table(address.with_password(passwords.database) if passwords.database else address)

        with_passwords(make_table)
        terminal.say(tr("Made the empty table {table} in {database}").format(table=samples.TABLE, database=address))
    if file:
        wanted.write(file)
        terminal.say(
            tr("Wrote {path}; books: {rows:,}, bad: {bad:,}.").format(path=file, rows=rows, bad=wanted.bad_count)
        )
    return Status.DONE


def demo() -> int:
    made = samples.make_demo(runs.home() / "demo")
    if ui.has_display():
        return ui.main(request=Request(made.file, made.address, made.table))
    terminal.say(tr("There is no display, so the demo runs here, and updates the books that are already in the table."))
    request = Request(made.file, made.address, made.table, Profile(mode=Mode.UPSERT))
    status = import_file(request, Outputs(report=made.report))
    if status is not Status.SOME_LEFT:
        return status
    again = ("import", made.report, "--sheet", "Failed", "--db", made.address, "--table", made.table)
    terminal.show(tr("Mend its Failed sheet, then: {command}").format(command=terminal.command_line(*again)))
    return Status.DONE  # its rows fail on purpose
