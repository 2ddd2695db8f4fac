"""A table's shape, writing to it, and what its errors mean."""

from gui_importer.targets.address import Address
from gui_importer.targets.database import Database, connect
from gui_importer.targets.faults import Cause, Fault, diagnose, refusing
from gui_importer.targets.records import Found, Names, Records, Update
from gui_importer.targets.shape import Column, Key, Kind, Reference, Table, TableName, Value
from gui_importer.targets.wire import Wire, Wires, comparable, decode

__all__ = [
    "Address",
    "Cause",
    "Column",
    "Database",
    "Fault",
    "Found",
    "Key",
    "Kind",
    "Names",
    "Records",
    "Reference",
    "Table",
    "TableName",
    "Update",
    "Value",
    "Wire",
    "Wires",
    "comparable",
    "connect",
    "decode",
    "diagnose",
    "refusing",
]
