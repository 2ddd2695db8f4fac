"""Values in PostgreSQL's own spelling, for the types that only the server can read."""

import re
from collections.abc import Collection, Sequence
from typing import Any

from gui_importer.language import tr
from gui_importer.stepping import Blame
from gui_importer.targets.faults import Fault
from gui_importer.targets.postgresql.database import PostgresqlDatabase
from gui_importer.targets.schema import Column
from gui_importer.targets.wire import Wire

_PLAIN_NUMBERS = re.compile(r"(?:[-{}\d.,\s]|NULL)*")


def respell(database: PostgresqlDatabase, column: Column, wires: Collection[Wire]) -> dict[Wire, Wire]:
    """Each value as the column would print it. Raises a row's `Fault` if the column would refuse or alter one."""
    meant, kept = f"v::{column.bare_type}", f"v::{column.declared}"
    same = f"{meant} = {kept}"
    if column.bare_type == "money[]" and all(_PLAIN_NUMBERS.fullmatch(str(wire)) for wire in wires):
        meant, kept = "v::numeric[]", f"v::numeric[]::{column.declared}"  # or the locale would decide what 1.5 means
        same = f"{meant} = {kept}::numeric[]"
    # Only a transaction of ours has the settings by which stored values are printed.
    own_transaction = not database.connection.info.transaction_status
    try:
        if own_transaction:
            database.begin()
        read = _each(database, f"v, concat({meant}), concat({kept})", list(wires))
        # Not every type can be compared, but those that print a value in two ways can.
        if unlike := [wire for wire, as_meant, as_kept in read if as_meant != as_kept]:
            for stored, unaltered in _each(database, f"concat({kept}), {same}", unlike):
                if not unaltered:
                    raise Fault(Blame.ROW, tr("the column would change it to {value}").format(value=stored))
    except Fault as fault:
        if fault.blame is not Blame.TRANSIENT and not own_transaction:
            database.discard()
        raise
    finally:
        if own_transaction:
            database.rollback()
    return {wire: as_kept for wire, _, as_kept in read}


def array(wires: Sequence[Any]) -> str:
    """The literal of a text array."""
    if wires and None not in wires and '"' not in (whole := "".join(wires)) and "\\" not in whole:
        return '{"' + '","'.join(wires) + '"}'
    items = ["NULL" if wire is None else '"' + wire.replace("\\", "\\\\").replace('"', '\\"') + '"' for wire in wires]
    return "{" + ",".join(items) + "}"


def _each(database: PostgresqlDatabase, expressions: str, wires: Sequence[Wire]) -> list[tuple[Any, ...]]:
    return database.execute(f"SELECT {expressions} FROM unnest($1::text[]) v", [array(wires)])
