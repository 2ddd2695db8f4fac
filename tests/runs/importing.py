"""Running imports as the window and the command line do."""

import csv
from dataclasses import fields

from gui_importer import runs
from gui_importer.mapping import Blank, Mode, Profile
from gui_importer.options import Settings
from gui_importer.sources import ReadOptions
from gui_importer.targets import Address

ITEM = "CREATE TABLE item (id {serial}, code VARCHAR(20) NOT NULL UNIQUE, v INTEGER, CHECK (v >= 0))"
KEYLESS = "CREATE TABLE item (code VARCHAR(20), v INTEGER, CHECK (v >= 0))"
ALL = "SELECT code, v FROM item ORDER BY code, v"


def numbered(count, bad=()):
    """Lines for `ITEM`. Those at the indexes `bad` break its rule."""
    return ["code,v", *(f"c{index:05},{-1 if index in bad else index}" for index in range(count))]


class Importer:
    def __init__(self, db, folder):
        self.db = db
        self.file = folder / "rows.csv"

    def request(self, lines, table="item", url=None, exact=False, **options):
        """`lines` are text or lists of fields; None leaves the file as it is."""
        if lines is not None:
            with self.file.open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(line.split(",") if isinstance(line, str) else line for line in lines)
        settings = {f.name: options.pop(f.name) for f in fields(Settings) if f.name in options}
        options |= {"mode": Mode(options.get("mode", "insert")), "blank": Blank(options.get("blank", "keep"))}
        profile = Profile(ReadOptions(header_row=1, delimiter=",", exact=exact), **options)
        return runs.Request(self.file, Address.parse(url or self.db.url), table, profile, Settings(**settings))

    def __call__(self, lines, watcher=None, **options):
        return runs.start(runs.prepare(self.request(lines, **options)), watcher)

    @property
    def password(self):
        return Address.parse(self.db.url).password

    def resume(self, run, **options):
        return runs.resume(run.id, password=self.password, **options)

    def undo(self, run, **options):
        return runs.undo(run.id, password=self.password, **options)

    def reimport(self, run, edits, **options):
        with runs.Journal() as journal:
            journal.save_edits(run.id, edits)
        return runs.reimport(run.id, password=self.password, **options)


def failures(run):
    with runs.Journal() as journal:
        return {row.number: "; ".join(each.reason for each in row.failures) for row in journal.failed(run.id)}


def corrected(run):
    with runs.Journal() as journal:
        return {row.number: row for row in journal.corrected(run.id)}


class StopAfter(runs.Watcher):
    def __init__(self, tries):
        self.left = tries

    def on_try(self, made):
        self.left -= 1

    def should_stop(self):
        return self.left <= 0


class Waits(runs.Watcher):
    def __init__(self, then=None):
        self.messages = []
        self.then = then

    def on_wait(self, message):
        self.messages.append(message)
        if self.then:
            self.then()


def trigger(db, event, column, value, more=""):
    """Statements for a trigger on `item` that gives `column` a value at each INSERT or UPDATE."""
    name = f"{column}_{event}"
    if db.family == "mysql":
        return [f"CREATE TRIGGER {name} BEFORE {event} ON item FOR EACH ROW SET NEW.{column} = {value}"]
    if db.family == "sqlite":
        change = f"UPDATE item SET {column} = {value} WHERE rowid = NEW.rowid"
        return [f"CREATE TRIGGER {name} AFTER {event} ON item BEGIN {change}; END"]
    body = f"BEGIN NEW.{column} := {value}; {more} RETURN NEW; END"
    return [
        f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ {body} $$",
        f"CREATE TRIGGER {name} BEFORE {event} ON item FOR EACH ROW EXECUTE FUNCTION {name}()",
    ]


def postgresql_trigger(when, body, table="item"):
    return [
        f"CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {body} END $$",
        f"CREATE TRIGGER t {when} ON {table} FOR EACH ROW EXECUTE FUNCTION f()",
    ]


def empty(db):
    """Empty `item`, so that its ids begin again."""
    emptying = {"sqlite": "DELETE FROM item", "mysql": "TRUNCATE item", "postgresql": "TRUNCATE item RESTART IDENTITY"}
    db.execute(emptying[db.family])
