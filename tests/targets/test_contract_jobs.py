"""Every adapter: staging tables, and the table of retries."""

from decimal import Decimal

from gui_importer.targets.retries import Retries, Retry
from gui_importer.targets.staging import Flag, Staging, StagingShape
from tests.targets.contract import AWKWARD, opened

STAGED = "CREATE TABLE staged (id {serial}, v VARCHAR(20), flag INTEGER NOT NULL DEFAULT 0)"


def staging_on(database):
    return Staging(database, StagingShape(database.table("staged"), "id", "flag"))


def test_a_flag_is_set_only_on_a_row_that_is_as_it_was_read(db):
    db.execute(STAGED, "INSERT INTO staged (v) VALUES ('a'), (NULL), ('c'), ('d'), ('e')")
    with opened(db) as database:
        staging = staging_on(database)
        staging.share()
        assert staging.waiting() == (5, 1, 5)
        database.begin()
        page = staging.page(0, 5, 4, ("v",))
        database.rollback()
        assert [(int(row_id), v) for row_id, _, v in page] == [(1, "a"), (2, None), (3, "c"), (4, "d")]
        stamps = {int(row_id): stamp for row_id, stamp, _ in page}
        db.execute("UPDATE staged SET v = 'changed' WHERE id = 4")
        database.begin()
        assert [n for n, stamp in staging.free_stamps([3, 4]).items() if stamp == stamps[n]] == [3]
        assert staging.mark([1, 2, 3], stamps, Flag.DONE)
        assert not staging.mark([4], stamps, Flag.DONE)
        assert staging.mark([5], staging.free_stamps([5]), Flag.FAILED)
        for row_id in (1, 5):
            staging.mend(row_id, {"v": AWKWARD})
        assert (staging.has_flag(5, Flag.FAILED), staging.has_flag(4, Flag.DONE)) == (True, False)
        assert [int(row[0]) for page in staging.done_after(1, ("v",), {"v": ["a", "c"]}) for row in page] == [3]
        assert staging.last_done(0) == 3
        database.commit()
    assert db.rows("SELECT v, flag FROM staged ORDER BY id") == [
        ("a", 1),
        (None, 1),
        ("c", 1),
        ("changed", 0),
        (AWKWARD, 2),
    ]


def test_mended_money_does_not_depend_on_the_locale(own_servers):
    db = own_servers("postgresql").create_database()
    db.execute(f"ALTER DATABASE {db.name} SET lc_monetary = '{db.server.locale('de_DE')}'")
    db.execute(STAGED.replace("VARCHAR(20)", "MONEY"), "INSERT INTO staged (flag) VALUES (2)")
    with opened(db) as database:
        staging_on(database).mend(1, {"v": "12.50"})
    assert db.rows("SELECT v::numeric FROM staged") == [(Decimal("12.50"),)]


def test_retries_are_kept_and_come_due(db):
    db.execute(STAGED)
    late, soon = Retry(1, 1, 0, 90, "v", "refused", AWKWARD), Retry(2, 1, 0, 60, None, "refused", "")
    parked = Retry(3, 5, 0, None, None, "refused", "no")
    with opened(db) as database:
        retries = Retries(database, database.table("staged"))
        for there in (False, True):
            assert retries.exists() is there
            retries.create()
        retries.add([late, soon, parked])
        assert (retries.count_due(60), retries.due(90, None, 9), retries.due(90, soon, 9)) == (1, [soon, late], [late])
        assert retries.parked(9) == retries.between(3, 9) == [parked]
        retries.make_due([3])
        retries.remove([1, 2])
    assert db.rows("SELECT source, row_id, next_try FROM gui_importer_retries") == [("staged", 3, 0)]
