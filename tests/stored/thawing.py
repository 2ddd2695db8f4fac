"""Setting up a frozen sample: files and tables as a release left them.

The samples are never written again, since every later release must open them. In their text, $FOLDER, $DATABASE and
the like stand for what differs between machines. The servers kept Berlin's time.
"""

import datetime as dt
import shutil
import socket
import sqlite3
from contextlib import closing
from pathlib import Path
from string import Template

import msgspec

from gui_importer.files import home

SAMPLES = Path(__file__).with_name("0.1.0")


def thaw(sample, db, folder, crashed=False):
    """The sample's files go into `folder`, its tables into `db`, and its journal or settings into the user's folder."""
    shutil.copytree(SAMPLES / sample, folder, dirs_exist_ok=True)
    if (folder / "home").exists():
        shutil.copytree(folder / "home", home(), dirs_exist_ok=True)
    now = dt.datetime.now(dt.UTC).isoformat(timespec="seconds")  # or the undo data would have expired
    places = {"FOLDER": folder, "DATABASE": db.name, "NOW": now, "MACHINE": socket.gethostname()}
    if server := db.server:
        place = "localhost" if server.host == "127.0.0.1" else server.host
        places |= {"USER": server.user, "HOST": server.host, "PLACE": place, "PORT": server.port}

    def filled(path):
        return Template(path.read_text("utf-8")).safe_substitute(places)

    for receipt in folder.glob("**/.gui-importer/*.json"):
        receipt.write_text(filled(receipt), "utf-8")
    statements = (folder / "database.sql").read_text("utf-8").split(";\n")[:-1]
    with closing(db.connect()) as connection:
        for statement in ["BEGIN", *statements, "COMMIT"] if db.family == "postgresql" else statements:
            connection.cursor().execute(statement)
    if (folder / "journal.sql").exists():
        with closing(sqlite3.connect(home() / "journal.sqlite", isolation_level=None)) as journal:
            journal.executescript(filled(folder / "journal.sql"))
            if db.family == "postgresql":
                _renumber_transactions(journal, db, crashed)


def _renumber_transactions(journal, db, crashed):
    """A witness names a transaction of the server that the sample was made on. Name one here that had its fate.

    After a crash, that id may have been given to another transaction, which committed.
    """
    [(committed,)] = db.rows("SELECT max(xmin::text::bigint) FROM pg_class")
    with closing(db.connect()) as connection, connection.transaction(force_rollback=True):
        [(aborted,)] = connection.execute("SELECT txid_current()")
    [(another,)] = db.rows("SELECT txid_current()")
    unlanded = another if crashed else aborted
    [(last_crash,)] = db.rows("SELECT extract(epoch FROM stats_reset)::text FROM pg_stat_bgwriter")
    for column in ("witness", "undoing"):
        pending = f"""SELECT c.id, json_extract(header, '$.table.name'), {column}
            FROM commits c JOIN runs r ON r.id = run WHERE {column} IS NOT NULL"""
        for commit, table, packed in journal.execute(pending).fetchall():
            unpacked = msgspec.msgpack.decode(packed)
            witness = unpacked if column == "witness" else unpacked[0]
            witness["token"] = [unlanded if "unlanded" in table else committed, "0" if crashed else last_crash]
            journal.execute(f"UPDATE commits SET {column} = ? WHERE id = ?", [msgspec.msgpack.encode(unpacked), commit])
