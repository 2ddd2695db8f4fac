"""Journals hold fingerprints, so no way of fetching them may change one."""

import hashlib
from array import array
from zlib import crc32

import pytest
from msgspec.msgpack import encode

from gui_importer.targets.fingerprints import Fingerprinting
from tests.targets.contract import writing

NUMBERS = ["NULL", "0", "-7", "1.5", "9e999"]
VALUES = [*NUMBERS, "''", "' '", "'12'", "'1.50'", "'A'", "'汉'", "x''", "x'ff'", "CAST(x'ff00' AS TEXT)"]


@pytest.mark.parametrize("declared", ["", "TEXT", "TEXT COLLATE RTRIM", "TEXT COLLATE NOCASE", "INT", "REAL", "DATE"])
def test_a_digest_is_of_the_stored_value_with_text_as_its_bytes(sqlite_db, declared):
    filling = "INSERT INTO item (v) VALUES " + ", ".join(f"({value})" for value in VALUES)
    sqlite_db.execute(f"CREATE TABLE item (id INTEGER PRIMARY KEY, v {declared})", filling)
    stored = sqlite_db.rows("SELECT iif(typeof(v) = 'text', CAST(v AS BLOB), v) FROM item ORDER BY id")
    handles = [(number + 1,) for number in range(len(VALUES))]
    with writing(sqlite_db) as records:
        records.fingerprinting = Fingerprinting(("v",))
        assert records.fingerprints(("id",), handles) == [array("I", [crc32(encode(v))]).tobytes() for (v,) in stored]
        records.fingerprinting = Fingerprinting(("v",), by_column=False)
        whole = [hashlib.blake2b(encode(record), digest_size=8).digest() for record in stored]
        assert records.fingerprints(("id",), handles) == whole
