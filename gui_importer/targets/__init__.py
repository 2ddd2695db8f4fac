"""A table's shape, writing to it, and what its errors mean."""

from gui_importer.targets.shape import Column, Key, Kind, Reference, Table, TableName, Value

__all__ = ["Column", "Key", "Kind", "Reference", "Table", "TableName", "Value"]
