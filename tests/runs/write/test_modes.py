import ast
import re
from pathlib import Path

import pytest

import gui_importer
from gui_importer import runs
from gui_importer.options import Mode, NewKey
from gui_importer.runs import Counts
from tests.runs.importing import ALL, ITEM, KEYLESS, corrected, failures, numbered

STOCK = "INSERT INTO item (code, v) VALUES ('A', 1), ('B', 2)"
ANY_CASE = {"sqlite": "TEXT COLLATE NOCASE", "mysql": "VARCHAR(9) CHARACTER SET latin1", "postgresql": "citext"}


@pytest.mark.parametrize(
    ("mode", "counts", "table"),
    [
        ("insert", Counts(inserted=1, failed=2), [("A", 1), ("B", 2), ("C", 3)]),
        ("upsert", Counts(inserted=1, updated=1, unchanged=1, corrected=1), [("A", 9), ("B", 2), ("C", 3)]),
        ("update", Counts(updated=1, unchanged=1, failed=1, corrected=1), [("A", 9), ("B", 2)]),
        ("skip-existing", Counts(inserted=1, skipped=2), [("A", 1), ("B", 2), ("C", 3)]),
    ],
)
def test_each_mode(db, load, mode, counts, table):
    db.execute(ITEM, STOCK)
    assert load(["code,v", "A,9", "B,2", "C,3"], mode=mode).counts == counts
    assert db.rows(ALL) == table


def test_reasons_are_plain_and_keep_the_databases_message(db, load):
    db.execute(
        "CREATE TABLE shelf (id INTEGER PRIMARY KEY)",
        "CREATE TABLE room (id INTEGER PRIMARY KEY)",
        "INSERT INTO room VALUES (1)",
        """CREATE TABLE item (code VARCHAR(9) PRIMARY KEY, v INTEGER NOT NULL, shelf INTEGER, room INTEGER,
        CONSTRAINT positive CHECK (v >= 0),
        FOREIGN KEY (shelf) REFERENCES shelf (id), FOREIGN KEY (room) REFERENCES room (id))""",
    )
    run = load(["code,v,shelf,room", "A,1,,", "A,1,,", "B,-4,,", "C,,,", "D,1,7,1"])
    assert failures(run) == {
        3: "code A is already in the table; the mode upsert would update that record",
        4: "v -4 breaks the table's rule v >= 0",
        5: "v: the cell is blank, and a value is required",
        6: "shelf 7 is not in the table shelf",
    }
    with runs.Journal() as journal:
        listed = [row.failures[0] for row in journal.failed(run.id)]
    assert [each.column for each in listed] == ["code", "v", "v", "shelf"]
    assert "positive" in listed[1].detail


def test_an_update_lists_before_and_after(db, load):
    db.execute(ITEM, STOCK)
    [correction] = corrected(load(["code,v", "A,9"], mode="upsert"))[2].corrections
    assert (correction.column, correction.before, correction.after) == ("v", "1", "9")


@pytest.mark.parametrize("unique", ["UNIQUE", ""])
def test_the_database_decides_which_keys_are_equal(db, load, unique):
    if db.family == "postgresql":
        db.execute("CREATE EXTENSION citext")
    db.execute(f"CREATE TABLE item (id {{serial}}, code {ANY_CASE[db.family]} {unique}, v INTEGER, w INTEGER NOT NULL)")
    run = load(["code,v,w", "é,1,1", "abc,1,1", "ABC,2,", "Abc,3,1", "x,1,1"], mode="upsert", key=("code",))
    assert run.counts == Counts(inserted=3, updated=2, corrected=2)
    assert set(db.rows(ALL)) == {("é", 1), ("abc", 3), ("x", 1)}


def test_text_keys_are_not_compared_as_numbers(db, load):
    db.execute(ITEM, "INSERT INTO item (code, v) VALUES ('007', 1), ('7x', 1)")
    assert load(["code,v", "7,2"], mode="upsert").counts == Counts(inserted=1)


def test_a_key_in_several_records_fails_the_row(db, load):
    db.execute(KEYLESS, "INSERT INTO item VALUES ('A', 1), ('A', 2), ('B', 3)")
    run = load(["code,v", "A,9", "B,9", ",9"], mode="upsert", key=("code",))
    assert "in 2 records" in failures(run)[2]
    assert "key is needed" in failures(run)[4]
    assert db.rows(ALL) == [("A", 1), ("A", 2), ("B", 9)]


def test_rows_with_no_id_are_new_records(db, load):
    db.execute(ITEM, STOCK)
    run = load(["id,code,v", "1,A,5", "40,C,6", ",D,7", ",E,8"], mode="upsert", key=("id",))
    assert run.counts == Counts(inserted=3, updated=1, corrected=1)
    assert db.rows("SELECT code FROM item WHERE id >= 40 ORDER BY id") == [("C",), ("D",), ("E",)]


def test_a_unique_value_is_handed_over_in_file_order(db, load):
    db.execute(
        "CREATE TABLE item (code VARCHAR(9) PRIMARY KEY, v INTEGER UNIQUE)",
        "INSERT INTO item VALUES ('A', 1), ('B', 2)",
    )
    run = load(["code,v", "C,2", "B,3", "A,2", "D,1"], mode="upsert", key=("code",))
    assert list(failures(run)) == [2]
    assert db.rows(ALL) == [("A", 2), ("B", 3), ("D", 1)]


def test_equal_values_spelt_otherwise_are_unchanged(db, load):
    zoned = {"postgresql": "TIMESTAMPTZ", "mysql": "TIMESTAMP NULL", "sqlite": "DATETIME"}[db.family]
    single, document = ("FLOAT" if db.family == "mysql" else "REAL"), ("JSONB" if db.family == "postgresql" else "JSON")
    db.execute(
        f"""CREATE TABLE item (code VARCHAR(9) PRIMARY KEY, d DECIMAL(8,2), f {single}, b BOOLEAN, t TIME(3),
        z {zoned}, j {document}, c CHAR(5))"""
    )
    lines = ["code,d,f,b,t,z,j,c", ["A", "1.5", "1.1", "yes", "08:00:00.5", "2024-03-01 10:00", '{"b":1,"a":2}', "x"]]
    assert load(lines).counts == Counts(inserted=1)
    assert load(lines, mode="upsert").counts == Counts(unchanged=1)


def test_exact_makes_a_blank_null_and_not_the_default(db, load):
    db.execute("CREATE TABLE item (code VARCHAR(9), v INTEGER DEFAULT 5, w INTEGER NOT NULL DEFAULT 6)")
    assert list(failures(load(["code,v,w", "A,,1", "B,1,"], exact=True))) == [3]
    load(["code,v,w", "C,,"])
    assert db.rows("SELECT * FROM item ORDER BY code") == [("A", None, 1), ("C", 5, 6)]


def test_overlapping_statements_load_once_and_equal_payments_both_stay(db, load):
    db.execute("CREATE TABLE item (id {serial}, code VARCHAR(9), v DECIMAL(6,2), state VARCHAR(9) DEFAULT 'new')")
    assert load(["code,v,state", "tea,3,", "tea,3,", "bus,,"], mode="skip-existing").counts == Counts(inserted=3)
    run = load(["code,v,state", "tea,3.00,", "bus,,", "tea,3,", "tea,3,", "TEA,3,"], mode="skip-existing")
    assert run.counts == Counts(inserted=2, skipped=3)
    assert sorted(code for code, _ in db.rows(ALL)) == ["TEA", "bus", "tea", "tea", "tea"]


def test_keys_in_the_table_are_counted_beforehand(db, load):
    db.execute(ITEM, STOCK)
    assert runs.count_existing(runs.prepare(load.request(["code,v", "A,1", "C,1", "D,1"]))) == runs.Existing(
        ("code",), 1, 2
    )
    db.execute("DROP TABLE item", KEYLESS)
    assert runs.count_existing(runs.prepare(load.request(["code,v", "A,1"]))) is None


def test_a_file_of_clashing_keys_costs_few_tries(db, load):
    db.execute(ITEM)
    load(numbered(3000))
    run = load(None)
    assert run.counts == Counts(failed=3000)
    assert run.tries < 40


def test_rows_with_no_parent_cost_few_tries(db, load):
    db.execute(
        "CREATE TABLE shelf (id INTEGER PRIMARY KEY)",
        "INSERT INTO shelf VALUES (0), (1)",
        "CREATE TABLE item (code VARCHAR(9), v INTEGER, FOREIGN KEY (v) REFERENCES shelf (id))",
    )
    run = load(["code,v", *(f"c{index},{index % 3}" for index in range(3000))])
    assert (run.counts, failures(run)[2998]) == (Counts(inserted=2000, failed=1000), "v 2 is not in the table shelf")
    assert run.tries < 40


def test_an_error_that_names_its_row_spares_the_search(db, load):
    db.execute(ITEM)
    run = load(numbered(4000, bad=range(150, 4000, 200)))
    assert run.counts.failed == 20
    assert run.tries < (200 if db.family == "mysql" and "MariaDB" not in db.server.version else 80)


def test_text_that_means_something_to_sql_stays_text(db, load):
    db.execute("CREATE TABLE item (code VARCHAR(30) PRIMARY KEY, v VARCHAR(30))")
    texts = [r"\N", "\\.", "a\tb", "a\r\nb", "O'N\\", '"{x,NULL}"', "NULL", "%s $1 ?", "x'); DROP TABLE item; --"]
    first = load(["code,v", *([text, text] for text in texts)])
    assert sorted(db.rows(ALL)) == sorted(zip(texts, texts, strict=True))
    second = load(["code,v", *([text, text + "'"] for text in texts)], mode="update")
    assert sorted(db.rows(ALL)) == sorted((text, text + "'") for text in texts)
    assert (load.undo(second).restored, load.undo(first).removed) == (len(texts), len(texts))


def test_many_updates_by_a_key_with_no_index(db, load):
    db.execute("CREATE TABLE item (code VARCHAR(9), part INTEGER, v INTEGER)")
    load(["code,part,v", *(f"c{index // 2},{index % 2},0" for index in range(3000))])
    run = load(["code,part,v", *(f"c{index},1,{index}" for index in range(1600))], mode="upsert", key=("code", "part"))
    assert run.counts == Counts(inserted=100, updated=1499, unchanged=1, corrected=1499)
    assert db.rows("SELECT sum(v), sum(v * part) FROM item") == [(sum(range(1600)),) * 2]


def test_a_mode_is_declared_in_one_place_and_nothing_asks_which_it_is():
    """Code may choose a mode, as a default or for a button, but never compare with one or keep a table of them."""

    def names_a_mode(node):
        if isinstance(node, ast.Constant):
            return node.value in ("upsert", "skip-existing")
        return isinstance(node, ast.Attribute) and ast.unparse(node.value).split(".")[-1] == "Mode"

    def asked(node):
        if isinstance(node, ast.Dict):
            return filter(None, node.keys)
        return ast.walk(node) if isinstance(node, ast.Compare | ast.MatchValue | ast.Set) else ()

    asking = [
        f"{path.name}:{each.lineno}"
        for path in Path(gui_importer.__file__).parent.rglob("*.py")
        if re.search(r"\bMode\b|upsert|skip-existing", text := path.read_text("utf-8"))
        for node in ast.walk(ast.parse(text))
        for each in asked(node)
        if names_a_mode(each)
    ]
    assert asking == []


def test_the_engine_does_what_a_mode_declares(load_sqlite, monkeypatch):
    """As for a new mode that updates known keys and skips new ones."""
    monkeypatch.setattr(Mode.UPDATE, "new_key", NewKey.SKIP)
    load_sqlite.db.execute(ITEM, "INSERT INTO item (code, v) VALUES ('a', 1)")
    assert load_sqlite(["code,v", "a,2", "b,3"], mode="update").counts == Counts(updated=1, skipped=1, corrected=1)
    assert load_sqlite.db.rows(ALL) == [("a", 2)]
