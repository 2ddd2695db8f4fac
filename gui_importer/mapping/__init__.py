"""Which cell feeds which column, and what value, correction or failure it becomes."""

from gui_importer.mapping.carrying import carry
from gui_importer.mapping.converter import Converted, Converter
from gui_importer.mapping.findings import Correction, Failure
from gui_importer.mapping.keys import mapped_keys
from gui_importer.mapping.matching import Matching, knows, match
from gui_importer.mapping.plan import (
    FAILED_SHEET,
    PLAN_LABEL,
    REASON_HEADER,
    ROW_HEADER,
    Feed,
    Plan,
    plan_from_json,
    plan_to_json,
)
from gui_importer.mapping.profile import (
    Blank,
    ColumnOptions,
    DateOrder,
    DecimalMark,
    Lookup,
    Mode,
    NameOf,
    Profile,
    Rule,
)
from gui_importer.mapping.profile_toml import ProfileFile, profile_from_toml, profile_to_toml
from gui_importer.mapping.spelling import value_text
from gui_importer.mapping.surveying import Survey, survey

__all__ = [
    "FAILED_SHEET",
    "PLAN_LABEL",
    "REASON_HEADER",
    "ROW_HEADER",
    "Blank",
    "ColumnOptions",
    "Converted",
    "Converter",
    "Correction",
    "DateOrder",
    "DecimalMark",
    "Failure",
    "Feed",
    "Lookup",
    "Matching",
    "Mode",
    "NameOf",
    "Plan",
    "Profile",
    "ProfileFile",
    "Rule",
    "Survey",
    "carry",
    "knows",
    "mapped_keys",
    "match",
    "plan_from_json",
    "plan_to_json",
    "profile_from_toml",
    "profile_to_toml",
    "survey",
    "value_text",
]
