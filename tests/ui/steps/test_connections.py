import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from gui_importer.files import home
from gui_importer.home.connections import saved_connections
from gui_importer.targets import Address
from gui_importer.ui.common.page import PageId
from tests.sshd import PASSPHRASE, Sshd
from tests.ui.driving import text_file, texts


@pytest.mark.usefixtures("kept")
def test_a_connection_is_saved_used_forgotten_and_removed(user, mysql_db):
    address = Address.parse(mysql_db.url)
    user.restart()
    user.fill_in(mysql_db)
    user.press("Remember password")
    user.choose("Save this connection…")
    user.answer("Shop", "Save")
    assert all(address.password.encode() not in file.read_bytes() for file in home().glob("*.toml"))

    user.restart()
    user.go(PageId.DATABASE)
    page = user.window.database_page
    user.pick(page.saved.choice, "Shop")
    assert "The connection works." in user.sees()
    user.type(page.form.database, "another")
    assert page.saved.choice.currentText() == "New connection"

    user.pick(page.saved.choice, "Shop")
    user.choose("Forget its password")
    user.press("Connect")
    assert "wants a password" in user.sees()
    user.choose("Remove from the list…")
    user.press("Remove")
    assert saved_connections() == {}


def test_an_ssh_server_is_asked_about_once(user, postgresql_db, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    postgresql_db.execute("CREATE TABLE t (a INT PRIMARY KEY)")
    user.drop(text_file(tmp_path / "a.csv", "a", "1"))
    user.fill_in(postgresql_db)
    form = user.window.database_page.form
    with Sshd() as sshd:
        user.press("Through an SSH tunnel")
        user.type(form.ssh_server, f"{sshd.user}@{sshd.host}:{sshd.port}")
        user.type(form.ssh_key, str(sshd.locked_key))
        user.press("Connect")
        assert "SHA256:" in user.sees()
        QTest.keyClick(user.dialog, Qt.Key.Key_Return)
        assert "is not known yet" in user.window.database_page.banner.text()
        user.press("Connect", "Trust and connect")
        assert "passphrase" in user.sees()
        user.answer(PASSPHRASE)
        user.press("Next", "Next", "Import")
        assert "Accepted publickey" in sshd.log
    assert postgresql_db.rows("SELECT * FROM t") == [(1,)]


def test_the_list_narrows_to_a_schema(user, postgresql_db):
    postgresql_db.execute("CREATE SCHEMA shop", "CREATE TABLE shop.t (a INT)", "CREATE TABLE u (a INT)")
    user.fill_in(postgresql_db)
    user.press("Connect")
    tables = user.window.database_page.tables
    assert texts(tables.view.model(), 0) == ["u", "shop.t"]
    user.pick(tables.schema, "shop")
    assert texts(tables.view.model(), 0) == ["shop.t"]


def test_a_template_is_saved_for_the_chosen_table(user, sqlite_db, tmp_path):
    sqlite_db.execute("CREATE TABLE t (code TEXT NOT NULL, note TEXT)")
    user.fill_in(sqlite_db)
    user.press("Connect", "Save a template…")
    user.name_file(tmp_path / "blank")
    assert [cell.value for cell in openpyxl.load_workbook(tmp_path / "blank.xlsx").active[1]] == ["code *", "note"]


def test_less_protection_than_last_time_is_asked_about(user, postgresql_db):
    postgresql_db.execute("CREATE TABLE t (a INT)")
    server = postgresql_db.server
    last_time = f'"postgresql://{server.host}:{server.port}" = {{ last = "verified", refused = false }}'
    (home() / "servers.toml").write_text(f"version = 1\n[servers]\n{last_time}")
    user.fill_in(postgresql_db)
    user.press("Connect")
    assert "posing as the server" in user.sees()
    QTest.keyClick(user.dialog, Qt.Key.Key_Return)
    assert "last time" in user.window.database_page.banner.text()
    user.press("Connect", "Connect anyway")
    assert texts(user.window.database_page.tables.view.model(), 0) == ["t"]
