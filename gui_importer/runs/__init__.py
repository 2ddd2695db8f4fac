"""One import from start to end, and its journal: history, re-import, resume and undo."""

from gui_importer.runs.checking import Checked, ColumnCheck, Example, Trouble, check_ahead, check_row
from gui_importer.runs.existing import Existing, count_existing
from gui_importer.runs.journal import Journal
from gui_importer.runs.lookups import lookup_choices, offered_lookups
from gui_importer.runs.passwords import (
    can_save_passwords,
    forget_password,
    open_file,
    save_password,
    saved_password,
    unlocked,
)
from gui_importer.runs.preparing import Prepared, Request, carried_plan, prepare, propose_table
from gui_importer.runs.profiles import SavedProfile, load_profile, profiles_for, save_profile, saved_profiles
from gui_importer.runs.records import (
    Counts,
    ListedRow,
    Outcome,
    Progress,
    Run,
    Settings,
    State,
    Strategy,
    Try,
    Undone,
    Watcher,
)
from gui_importer.runs.reimporting import discard, reimport
from gui_importer.runs.starting import resume, start
from gui_importer.runs.storing import cannot_read, cannot_write, home, make_home, replacing
from gui_importer.runs.undoing import undo
from gui_importer.targets.creating import NEW_KINDS, NewColumn, NewTable

__all__ = [
    "NEW_KINDS",
    "Checked",
    "ColumnCheck",
    "Counts",
    "Example",
    "Existing",
    "Journal",
    "ListedRow",
    "NewColumn",
    "NewTable",
    "Outcome",
    "Prepared",
    "Progress",
    "Request",
    "Run",
    "SavedProfile",
    "Settings",
    "State",
    "Strategy",
    "Trouble",
    "Try",
    "Undone",
    "Watcher",
    "can_save_passwords",
    "cannot_read",
    "cannot_write",
    "carried_plan",
    "check_ahead",
    "check_row",
    "count_existing",
    "discard",
    "forget_password",
    "home",
    "load_profile",
    "lookup_choices",
    "make_home",
    "offered_lookups",
    "open_file",
    "prepare",
    "profiles_for",
    "propose_table",
    "reimport",
    "replacing",
    "resume",
    "save_password",
    "save_profile",
    "saved_password",
    "saved_profiles",
    "start",
    "undo",
    "unlocked",
]
