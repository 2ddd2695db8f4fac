"""What MySQL's and MariaDB's errors mean. PyMySQL's exception classes do not tell, so the codes do."""

import re

import pymysql

from gui_importer.stepping import Blame
from gui_importer.targets.faults import Cause, Fault

_CAUSES = {
    **dict.fromkeys((1062, 1586), Cause.DUPLICATE),
    **dict.fromkeys((1216, 1452), Cause.NO_PARENT),
    **dict.fromkeys((1217, 1451), Cause.REFERRED_TO),
    **dict.fromkeys((3819, 4025), Cause.CHECK),
    **dict.fromkeys((1048, 1364, 1423), Cause.REQUIRED),
}
_BLAMES = {
    **dict.fromkeys((*_CAUSES, 1118, 1265, 1292, 1366, 1369, 1411, 1416, 1526, 1643, 1644, 1977), Blame.ROW),
    **dict.fromkeys((1040, 1053, 1158, 1159, 1160, 1161, 1180, 1205, 1213, 1927, 4031), Blame.TRANSIENT),
    **dict.fromkeys((0, 1020, 1047, 1412, 2003, 2006, 2013, 2014), Blame.TRANSIENT),
    **dict.fromkeys((1969, 3024), Blame.TOO_LARGE),
    **dict.fromkeys((167, 1467), Blame.FATAL),  # the ids have run out
    # Rights, room and a DBA's KILL. They may spare one row and not the next, and are still no row's fault.
    **dict.fromkeys((1044, 1045, 1142, 1143, 1227, 1290, 1370, 1449, 1792, 1836), Blame.FATAL),
    **dict.fromkeys((3, 1021, 1026, 1030, 1037, 1041, 1114, 1194, 1197, 1206, 1226, 1317), Blame.FATAL),
}
_MISSING_OBJECT = (1054, 1136, 1146, 1305, 1356, 1442, 1471)
_CONSTRAINT = {
    Cause.DUPLICATE: re.compile(r"for key '(?:[^'.]*\.)?([^']*)'$"),
    Cause.NO_PARENT: re.compile(r"CONSTRAINT `([^`]*)`"),
    Cause.CHECK: re.compile(r"[`']([^`']*)[`']"),
}
_COLUMN = re.compile(r"(?:[Cc]olumn|Field) (?:`[^`]*`\.)*[`']([^`']*)[`']")


def explain(error: pymysql.Error | UnicodeEncodeError) -> Fault:
    if isinstance(error, UnicodeEncodeError):
        return Fault(Blame.ROW, str(error))
    coded = len(error.args) > 1 and isinstance(error.args[0], int)
    code, message = (int(error.args[0]), str(error.args[1])) if coded else (0, str(error))
    state = getattr(error, "sqlstate", None) or ""
    blame = _BLAMES.get(code, Blame.ROW if state[:2] in ("22", "23", "45") else Blame.FATAL)
    fault = Fault(blame, message or "Lost connection to the server", _CAUSES.get(code, Cause.OTHER), code=code)
    fault.unknown, fault.missing_object = blame is Blame.FATAL and code not in _BLAMES, code in _MISSING_OBJECT
    if fault.cause in _CONSTRAINT:
        named = _CONSTRAINT[fault.cause].search(message)
        fault.constraint = named[1] if named else None
    elif column := _COLUMN.search(message):
        fault.columns = (column[1],)
    if row := re.search(r" at row (\d+)$", message):
        fault.index = int(row[1]) - 1
    return fault
