"""Roll-ups of a test's table `ev`, and the counts that they must equal."""

from gui_importer import rollup
from gui_importer.targets import Address, connect

EVENTS = """CREATE TABLE ev (id INTEGER PRIMARY KEY, at {datetime}, who VARCHAR(20), unit VARCHAR(20),
    v INTEGER CHECK (v >= 0))"""


def address(db):
    return Address.parse(db.url)


def build(db, name="r", source_tz="UTC", group=None, follower=None, table="ev"):
    return rollup.build(address(db), name, rollup.Definition(table, "at", "who", group, source_tz), follower)


def show(db, by="day", zone="UTC", name="r", group=None, **options):
    query = rollup.Query(rollup.By(by), zone, groups=() if group is None else (group,), **options)
    return rollup.show(address(db), name, query)


def counts(db, *arguments, **options):
    return {each.period: each.distinct for each in show(db, *arguments, **options).counts}


def insert(db, rows, columns="at, who"):
    def literal(value):
        return "NULL" if value is None else str(value) if isinstance(value, int | float) else f"'{value}'"

    values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
    db.execute(f"INSERT INTO ev ({columns}) VALUES {values}")


def own_tables(db):
    with connect(address(db)) as database:
        return [
            name.name for name in database.tables() if not name.schema and name.name.startswith("gui_importer_roll")
        ]


def assert_fresh(db, name="r"):
    """By the hour, for a table whose times are in UTC."""
    hour = "substr(CAST(at AS CHAR(30)), 1, 13)"
    found = db.rows(f"SELECT {hour}, count(DISTINCT who) FROM ev WHERE at IS NOT NULL AND who IS NOT NULL GROUP BY 1")
    answer = show(db, "hour", name=name)
    assert {each.period[:13].replace("T", " "): each.distinct for each in answer.counts} == dict(found)
    assert answer.rollup.warnings() == []
    left_out = answer.rollup.no_id + answer.rollup.no_time
    assert [(left_out,)] == db.rows("SELECT count(*) FROM ev WHERE at IS NULL OR who IS NULL")
