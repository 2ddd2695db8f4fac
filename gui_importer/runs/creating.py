"""Making the table that a run is to fill, and removing it again if the run leaves nothing in it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.runs.finding import choose_finder, why_no_undo
from gui_importer.runs.preparing import Prepared
from gui_importer.runs.records import Run, State
from gui_importer.storing import cannot_write
from gui_importer.targets import Address, Fault, NewTable, connect, refusing


def into_new_table(prepared: Prepared, start: Callable[[Prepared], Run]) -> Run:
    """Make the plan's new table, and `start` the run. MySQL cannot roll a new table back, so it is dropped."""
    new, request = prepared.plan.new_table, prepared.request
    assert new
    address = request.address
    new_file = _make_file(address)
    made = keep = False
    try:
        with connect(address) as database:
            try:
                database.execute(new.sql)
            except Fault as fault:
                text = tr("The table {table} could not be created: {message}.")
                raise Refused(text.format(table=new.name, message=fault.headline)) from None
            made = True
            with refusing():
                records = database.records(database.table(new.name))
                finder = choose_finder(prepared.plan, records)
                no_undo = why_no_undo(finder, records, request.settings)
        # An earlier run of this file filled a table that has since been dropped.
        request = replace(request, create=False, settings=replace(request.settings, again=True))
        run = start(replace(prepared, request=request, table=records.table, finder=finder, no_undo=no_undo))
        keep = not run.settings.dry_run and not (run.rolled_back and run.state is State.FINISHED)
        return run
    finally:
        if not keep and (not made or _drop_if_empty(new, address)) and new_file:
            with suppress(OSError):
                new_file.unlink()


def _make_file(address: Address) -> Path | None:
    """The SQLite file, if it had to be made."""
    path = Path(address.database)
    if address.family != "sqlite" or path.exists():
        return None
    try:
        path.touch(exist_ok=False)
    except OSError as error:
        raise cannot_write(path, error) from None
    return path


def _drop_if_empty(new: NewTable, address: Address) -> bool:
    with suppress(Fault, Refused), connect(address) as database:
        if database.records(database.table(new.name)).is_empty():
            database.execute(new.drop_sql)
            return True
    return False
