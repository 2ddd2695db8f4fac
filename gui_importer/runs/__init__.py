"""One import from start to end, and its journal: history, re-import, resume and undo.

`jobs` puts a run of its own together from the parts (`Session`, `Log`, `Writer`), and takes those from their modules.
"""

from gui_importer.files import cannot_write, home, replacing
from gui_importer.home.connections import (
    Connection,
    add_connection,
    check_connection_name,
    find_address,
    remove_connection,
    saved_connections,
    trust_host,
)
from gui_importer.home.passwords import (
    can_save_passwords,
    forget_password,
    forget_secret,
    give_ssh_secret,
    known_hosts_file,
    open_file,
    save_password,
    save_ssh_secret,
    saved_password,
    unlocked,
)
from gui_importer.home.profiles import (
    SavedProfile,
    load_profile,
    profile_from,
    profile_place,
    profiles_for,
    save_profile,
    saved_profiles,
)
from gui_importer.runs.before.existing_keys import Existing, count_existing
from gui_importer.runs.before.forecast import Checked, ColumnCheck, Example, Trouble, check_ahead, check_row
from gui_importer.runs.before.preparation import Prepared, Request, carried_plan, prepare, propose_table, report_reading
from gui_importer.runs.command import as_command, request_from, save_profile_of
from gui_importer.runs.file_set import Part, PartRefused, prepare_parts, requests_for, start_parts, total_counts, uneven
from gui_importer.runs.journal.kept_files import kept_file
from gui_importer.runs.journal.store import Journal
from gui_importer.runs.launch import resume, start
from gui_importer.runs.mended_rows import discard, reimport
from gui_importer.runs.recovery.undo import undo
from gui_importer.runs.results import (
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
from gui_importer.runs.rows.lookups import MOST_CHOICES, lookup_choices, offered_lookups
from gui_importer.targets import NEW_KINDS, NewColumn, NewTable

__all__ = [
    "MOST_CHOICES",
    "NEW_KINDS",
    "Checked",
    "ColumnCheck",
    "Connection",
    "Counts",
    "Example",
    "Existing",
    "Journal",
    "ListedRow",
    "NewColumn",
    "NewTable",
    "Outcome",
    "Part",
    "PartRefused",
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
    "add_connection",
    "as_command",
    "can_save_passwords",
    "cannot_write",
    "carried_plan",
    "check_ahead",
    "check_connection_name",
    "check_row",
    "count_existing",
    "discard",
    "find_address",
    "forget_password",
    "forget_secret",
    "give_ssh_secret",
    "home",
    "kept_file",
    "known_hosts_file",
    "load_profile",
    "lookup_choices",
    "offered_lookups",
    "open_file",
    "prepare",
    "prepare_parts",
    "profile_from",
    "profile_place",
    "profiles_for",
    "propose_table",
    "reimport",
    "remove_connection",
    "replacing",
    "report_reading",
    "request_from",
    "requests_for",
    "resume",
    "save_password",
    "save_profile",
    "save_profile_of",
    "save_ssh_secret",
    "saved_connections",
    "saved_password",
    "saved_profiles",
    "start",
    "start_parts",
    "total_counts",
    "trust_host",
    "undo",
    "uneven",
    "unlocked",
]
