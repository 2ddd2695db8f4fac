"""A file finds its columns and its records again, however their names are spelt."""

from tests.cli.running import load, text_file

ONE, TWO = "Jos\u00e9", "Jose\u0301"


def test_a_created_table_takes_its_own_file(db, tmp_path):
    long = "本年度各地区固定资产投资完成情况及同比增长率统计"
    headers = [
        "2023",
        "#",
        "Qty",
        "qty",
        "qty_2",
        "",
        "金额",
        "金额",
        long + "甲",
        long + "乙",
        "x" * 80,
        "a 11",
        "a1 1",
    ]
    headers += ["xmin", "id", "%"]
    row = [f"t{place}" for place in range(len(headers))]
    file = text_file(tmp_path / "a.csv", *(",".join(["", *cells]) for cells in (headers, row)))
    assert load(file, db, "--create").status == 0
    assert load(file, db, "--again").status == 0
    assert [list(record[1:]) for record in db.rows("SELECT * FROM item")] == [row, row]


def test_a_key_finds_its_record_in_either_spelling_of_an_accent(db, tmp_path):
    db.execute("CREATE TABLE item (code VARCHAR(9) PRIMARY KEY, qty INTEGER)")
    db.execute(f"INSERT INTO item VALUES ('{ONE}', 1), ('a{TWO}', 1)")
    file = text_file(tmp_path / "a.csv", "code,qty", f"{TWO},2", f"a{ONE},3", f"b{TWO},4", f"b{ONE},5")
    assert load(file, db, "--mode", "upsert").status == 0
    assert db.rows("SELECT code, qty FROM item ORDER BY qty") == [(ONE, 2), (f"a{TWO}", 3), (f"b{TWO}", 5)]


def test_look_alike_ideographs_stay_two_keys(sqlite_db, tmp_path):
    sqlite_db.execute("CREATE TABLE item (code TEXT PRIMARY KEY, qty INTEGER)", "INSERT INTO item VALUES ('\u795e', 1)")
    assert load(text_file(tmp_path / "a.csv", "code,qty", "\ufa19,2"), sqlite_db, "--mode", "upsert").status == 0
    assert sqlite_db.rows("SELECT * FROM item ORDER BY qty") == [("\u795e", 1), ("\ufa19", 2)]


def test_a_spelling_that_the_column_cannot_hold_is_not_asked_for(mysql_db, tmp_path):
    mysql_db.execute("CREATE TABLE item (code VARCHAR(9) CHARACTER SET latin1 PRIMARY KEY, qty INTEGER)")
    assert load(text_file(tmp_path / "a.csv", "code,qty", f"{ONE},2"), mysql_db, "--mode", "upsert").status == 0
    assert mysql_db.rows("SELECT * FROM item") == [(ONE, 2)]


def test_a_lookup_finds_either_spelling(db, tmp_path):
    db.execute("CREATE TABLE person (id INTEGER PRIMARY KEY, name VARCHAR(9))", "CREATE TABLE item (who INTEGER)")
    db.execute(f"INSERT INTO person VALUES (1, '{ONE}'), (2, 'a{TWO}')")
    assert load(text_file(tmp_path / "a.csv", "who", TWO, f"a{ONE}"), db, "--lookup", "who=person.name").status == 0
    assert db.rows("SELECT who FROM item ORDER BY who") == [(1,), (2,)]


def test_a_blank_in_required_text_offers_the_rule_that_stores_it(sqlite_db, tmp_path):
    sqlite_db.execute("CREATE TABLE item (qty INTEGER, note TEXT NOT NULL)")
    file = text_file(tmp_path / "a.csv", "qty,note", "1,")
    assert load(file, sqlite_db, "--json").json["failures"][0]["reason"].endswith("use --rule note=empty.")
    assert load(file, sqlite_db, "--rule", "note=empty", "--again").status == 0
    assert sqlite_db.rows("SELECT * FROM item") == [(1, "")]
