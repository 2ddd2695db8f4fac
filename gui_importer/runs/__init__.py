"""One import from start to end, and its journal: history, re-import, resume and undo."""

from gui_importer.runs.existing import Existing, count_existing
from gui_importer.runs.journal import Journal, home
from gui_importer.runs.passwords import (
    can_save_passwords,
    forget_password,
    open_file,
    save_password,
    saved_password,
    unlocked,
)
from gui_importer.runs.preparing import Prepared, Request, carried_plan, prepare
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
from gui_importer.runs.undoing import undo

__all__ = [
    "Counts",
    "Existing",
    "Journal",
    "ListedRow",
    "Outcome",
    "Prepared",
    "Progress",
    "Request",
    "Run",
    "Settings",
    "State",
    "Strategy",
    "Try",
    "Undone",
    "Watcher",
    "can_save_passwords",
    "carried_plan",
    "count_existing",
    "discard",
    "forget_password",
    "home",
    "open_file",
    "prepare",
    "reimport",
    "resume",
    "save_password",
    "saved_password",
    "start",
    "undo",
    "unlocked",
]
