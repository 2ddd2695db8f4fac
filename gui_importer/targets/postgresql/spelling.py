"""Values in PostgreSQL's own spelling, for the types that only the server can read."""

import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import Any

from gui_importer.language import tr
from gui_importer.stepping import Blame
from gui_importer.targets.faults import Fault
from gui_importer.targets.postgresql.database import PostgresqlDatabase
from gui_importer.targets.schema import Column
from gui_importer.targets.wire import Wire

_PLAIN_NUMBERS = re.compile(r"(?:[-{}\d.,\s]|NULL)*")
_NUMBER = re.compile(r"\d*\.\d+(?:e[-+]?\d+)?|\d+(?:e[-+]?\d+)?", re.IGNORECASE)
_DAY_OR_MONTH = re.compile(r"\b\d\d?([-/.])\d\d?\1\d{4}\b")
_CLOCK, _OFFSET = re.compile(r"(?!00:00(?::00)?\b(?!:))\b\d\d?:\d\d(?::\d\d)?"), re.compile(r":\d\d(?:\.\d+)? ?[-+Z]")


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
                    raise _would_change(stored)
        # An interval's numbers change with their units, and money's marks with the locale.
        for wire, _, stored in read if "interval" not in column.bare_type and "::numeric[]" not in meant else ():
            if wire != stored and stored.startswith(("{", "(", "[")) and _loses_detail(wire, stored):
                raise _would_change(stored)
    except Fault as fault:
        if fault.blame is not Blame.TRANSIENT and not own_transaction:
            database.discard()
        raise
    finally:
        if own_transaction:
            database.rollback()
    return {wire: as_kept for wire, _, as_kept in read}


def _would_change(stored: str) -> Fault:
    return Fault(Blame.ROW, tr("the column would change it to {value}").format(value=stored))


def _loses_detail(sent: str, stored: str) -> bool:
    """Whether an array, a range or a composite has rounded a number inside it, or dropped a time of day or its zone.

    No cast shows that, since the types of the parts come with the type of the whole.
    """
    if _DAY_OR_MONTH.search(sent) and not _DAY_OR_MONTH.search(stored):
        return True  # the server's setting would choose which is which
    kept = set(map(Decimal, _NUMBER.findall(stored)))
    precise = {Decimal(text) for text in _NUMBER.findall(sent) if "." in text or (len(text) > 7 and "-" not in stored)}
    if ":" in sent and not _OFFSET.search(stored):
        return bool(_OFFSET.search(sent) or (":" not in stored and _CLOCK.search(sent)))
    return ":" not in sent and not precise <= kept


def array(wires: Sequence[Any]) -> str:
    """The literal of a text array."""
    if wires and None not in wires and '"' not in (whole := "".join(wires)) and "\\" not in whole:
        return '{"' + '","'.join(wires) + '"}'
    items = ["NULL" if wire is None else '"' + wire.replace("\\", "\\\\").replace('"', '\\"') + '"' for wire in wires]
    return "{" + ",".join(items) + "}"


def _each(database: PostgresqlDatabase, expressions: str, wires: Sequence[Wire]) -> list[tuple[Any, ...]]:
    return database.execute(f"SELECT {expressions} FROM unnest($1::text[]) v", [array(wires)])
