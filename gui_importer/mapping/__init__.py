"""Which cell feeds which column, and what value, correction or failure it becomes."""

from gui_importer.mapping.findings import Correction, Failure
from gui_importer.mapping.plan import Feed, Plan
from gui_importer.mapping.profile import Blank, ColumnOptions, DateOrder, DecimalMark, Mode, Profile, Rule

__all__ = [
    "Blank",
    "ColumnOptions",
    "Correction",
    "DateOrder",
    "DecimalMark",
    "Failure",
    "Feed",
    "Mode",
    "Plan",
    "Profile",
    "Rule",
]
