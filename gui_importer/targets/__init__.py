"""A table's shape, writing to it, and what its errors mean.

The SQL of roll-ups (`rollup_sql`, `buckets`) and of jobs (`staging`, `retries`) is taken from those modules.
"""

from gui_importer.targets.address import Address, Tunnel
from gui_importer.targets.database import Database
from gui_importer.targets.faults import Cause, Fault, Interrupted, diagnose, dropped, refusing
from gui_importer.targets.fingerprints import Fingerprinting
from gui_importer.targets.login import connect
from gui_importer.targets.names import distinct_values, named
from gui_importer.targets.new_table import MOST_DECIMALS, MOST_DIGITS, NAME_BYTES, NEW_KINDS, NewColumn, NewTable
from gui_importer.targets.protection import accept_weaker
from gui_importer.targets.records import Found, Lock, Names, Records, Update
from gui_importer.targets.schema import Column, Key, Kind, Reference, Table, TableName, Value
from gui_importer.targets.wire import Wire, Wires, as_single, comparable, decode, shortest_single

__all__ = [
    "MOST_DECIMALS",
    "MOST_DIGITS",
    "NAME_BYTES",
    "NEW_KINDS",
    "Address",
    "Cause",
    "Column",
    "Database",
    "Fault",
    "Fingerprinting",
    "Found",
    "Interrupted",
    "Key",
    "Kind",
    "Lock",
    "Names",
    "NewColumn",
    "NewTable",
    "Records",
    "Reference",
    "Table",
    "TableName",
    "Tunnel",
    "Update",
    "Value",
    "Wire",
    "Wires",
    "accept_weaker",
    "as_single",
    "comparable",
    "connect",
    "decode",
    "diagnose",
    "distinct_values",
    "dropped",
    "named",
    "refusing",
    "shortest_single",
]
