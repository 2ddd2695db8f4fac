"""What SQLite's errors mean."""

import sqlite3

from gui_importer.stepping import Blame
from gui_importer.targets.faults import Cause, Fault, Interrupted

# The stand-ins for deferred foreign keys raise these.
NO_PARENT = "FOREIGN KEY constraint failed"
REFERRED_TO = "FOREIGN KEY constraint failed: other records refer to this one"

_BLAMES = {
    sqlite3.SQLITE_CONSTRAINT: Blame.ROW,
    sqlite3.SQLITE_MISMATCH: Blame.ROW,
    sqlite3.SQLITE_TOOBIG: Blame.ROW,
    sqlite3.SQLITE_BUSY: Blame.TRANSIENT,
    sqlite3.SQLITE_LOCKED: Blame.TRANSIENT,
}
_CAUSES = {
    sqlite3.SQLITE_CONSTRAINT_UNIQUE: Cause.DUPLICATE,
    sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY: Cause.DUPLICATE,
    sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY: Cause.NO_PARENT,
    sqlite3.SQLITE_CONSTRAINT_CHECK: Cause.CHECK,
    sqlite3.SQLITE_CONSTRAINT_NOTNULL: Cause.REQUIRED,
}


def explain(error: Exception) -> Fault:
    message = str(error)
    if not isinstance(error, sqlite3.Error):
        return Fault(Blame.ROW, message)
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR)
    if code == sqlite3.SQLITE_INTERRUPT:
        return Interrupted()
    cause = {NO_PARENT: Cause.NO_PARENT, REFERRED_TO: Cause.REFERRED_TO}.get(message, _CAUSES.get(code, Cause.OTHER))
    fault = Fault(_BLAMES.get(code & 255, Blame.FATAL), message, cause, unknown=code == sqlite3.SQLITE_ERROR)
    subject = message.partition(": ")[2]
    if cause is Cause.CHECK:
        fault.constraint = subject
    elif cause in (Cause.DUPLICATE, Cause.REQUIRED) and not subject.startswith("index "):
        fault.columns = tuple(part.partition(".")[2] for part in subject.split(", "))
    return fault
