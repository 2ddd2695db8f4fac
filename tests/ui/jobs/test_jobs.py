from gui_importer.jobs import integrate
from gui_importer.runs import Request
from gui_importer.targets import Address
from gui_importer.ui.common.page import PageId
from gui_importer.ui.jobs.new_job_dialog import NewJob
from tests.jobs.staging.tables import TABLES, flags, job, prices, put
from tests.ui.driving import numbers, text_file, texts


def open_jobs(user):
    user.window.go(PageId.JOBS)
    user.settle()
    return user.window.jobs_page.page


def test_the_current_import_becomes_a_job_that_runs(user, sqlite_db, tmp_path):
    sqlite_db.execute(*TABLES)
    file = text_file(tmp_path / "books.csv", "number,cost", "a,1")
    user.restart(request=Request(file, Address.parse(sqlite_db.url), "book_t"))
    user.window.draft.feed(1, "price")
    page = open_jobs(user)
    user.press("New job from this import…")
    fields = user.dialog.findChild(NewJob)
    user.type(fields.when, "soon")
    assert "Save" not in user.buttons()
    assert "not a length of time" in user.sees()
    user.type(fields.when, "2h")
    user.press("Save")
    assert [texts(page.model, column) for column in (0, 3, 5)] == [["book_t"], ["every 2h"], ["never"]]

    text_file(tmp_path / "inbox" / "monday.csv", "number,cost", "b,7")
    page.path.write_text(page.path.read_text() + "settle = 1\n")
    page.load()
    user.settle()
    user.press("Run now")
    assert prices(sqlite_db) == {"b": 7}
    assert "1 handled" in texts(page.model, 6)[0]

    user.press("New job from this import…")
    fields = user.dialog.findChild(NewJob)
    user.type(fields.name, "staged")
    user.pick(fields.kind, "Rows of a staging table")
    user.type(fields.source, "book_ti")
    user.press("Save")
    assert "There is no table book_ti " in user.sees()
    user.type(fields.source, "book_ti_t")
    user.press("Save")
    assert texts(page.model, 1)[1] == "book_ti_t"


def test_parked_rows_are_mended_in_the_table(user, postgresql_db, tmp_path):
    db = postgresql_db
    db.execute(*TABLES)
    put(db, (7, "a", "nobody", 1), (8, "b", "nobody", 2))
    integrate(job(db, ladder=()))
    keys = f"db = '{Address.parse(db.url)}'\nsource = 'book_ti_t'\ntable = 'book_t'\nevery = '1m'\nretry = []"
    page = open_jobs(user)
    page.open_file(text_file(tmp_path / "jobs.toml", "version = 1", "[jobs.books]", keys, "[jobs.broken]"))
    user.settle()
    assert "jobs.broken.db" in texts(page.model, 6)[1]
    user.press("Parked rows")
    user.answer(db.server.password)
    model = page.parked.table.model
    assert [str(number) for number in numbers(model)] == ["7", "8"]
    assert model.setData(model.index(0, 3), "ann")
    user.press("Re-import")
    assert (prices(db), flags(db), [row.number for row in model.rows]) == ({"a": 1}, [1, 2], [8])
