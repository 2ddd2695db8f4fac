"""A file that is not what its profile was made for, or that was cut off."""

import pytest

import gui_importer
from gui_importer.errors import Refused
from tests.cli.running import run, text_file


@pytest.mark.parametrize(("old", "maps"), [("email", []), ("Mail address", ["--map", "Mail address=email"])])
def test_a_profile_s_column_must_still_be_fed(db, tmp_path, old, maps):
    db.execute("CREATE TABLE person (code VARCHAR(9), email VARCHAR(20))")
    profile, where = tmp_path / "people.toml", ("--db", db.url, "--table", "person")
    run("import", text_file(tmp_path / "1.csv", f"code,{old}", "a,a@x"), *where, *maps, "--save-profile", profile)

    def renamed(code, *options):
        file = text_file(tmp_path / "2.csv", "code,email_address", f"{code},{code}@x")
        return run("import", file, *where, "--profile", profile, *options)

    refused = renamed("b")
    assert (refused.status, "It may now be 'email_address'" in " ".join(refused.err.split())) == (2, True)
    with pytest.raises(Refused, match="fed the column 'email'"):
        gui_importer.import_file(tmp_path / "2.csv", db=db.url, table="person", profile=profile)
    assert renamed("c", "--may-lack", "email").status == renamed("d", "--map", "email_address=email").status == 0
    assert sorted(db.rows("SELECT * FROM person")) == [("a", "a@x"), ("c", None), ("d", "d@x")]


@pytest.mark.parametrize(("end", "stored"), [("", 0), ("\n", 1), ("\r", 1), (",", 1)])
def test_a_last_line_that_is_short_and_unended_fails(db, tmp_path, end, stored):
    db.execute("CREATE TABLE sale (code VARCHAR(9), qty INTEGER, note VARCHAR(9))")
    rows = 9000 if db.family == "sqlite" else 3
    file = tmp_path / "1.csv"
    file.write_text(
        "code,qty,note\n" + "".join(f"k{n},{n},some text\n" for n in range(rows)) + "z,12" + end, newline=""
    )
    result = run("import", file, "--db", db.url, "--table", "sale")
    assert (result.status, db.rows("SELECT count(*) FROM sale")) == (1 - stored, [(rows + stored,)])
    assert ("cut off" in " ".join((result.out + result.err).split())) == (not stored)
