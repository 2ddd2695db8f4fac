"""Saved connections."""

import pytest

from gui_importer.files import home
from gui_importer.targets import Address
from tests.cli.running import ITEM, run


def test_a_name_stands_for_the_url_and_the_password_is_only_in_the_keyring(mysql_db, items, kept):
    mysql_db.execute(ITEM)
    address = Address.parse(mysql_db.url)
    assert [run("connections", "add", name, mysql_db.url).status for name in ("门店", "Shop", "shop")] == [0, 0, 2]
    listed = [{"name": name, "url": str(address)} for name in ("Shop", "门店")]
    assert run("connections", "list", "--json").json == run("connections", "--json").json == listed
    file = home() / "connections.toml"
    assert (file.stat().st_mode & 0o777, "Tr1cky" in file.read_text("utf-8")) == (0o600, False)
    assert run("connections", "remove", "SHOP").status == 0
    assert list(kept.values()) == [address.password]
    assert run("import", items, "--db", "门店", "--table", "item", "--json").json["inserted"] == 3
    assert "门店" in run("import", items, "--db", "shop", "--table", "item").err
    assert (run("connections", "remove", "门店").status, kept) == (0, {})


def test_with_no_keyring_the_password_is_not_kept(mysql_db):
    assert "not saved" in run("connections", "add", "shop", mysql_db.url).err
    assert "GUI_IMPORTER_DB_PASSWORD" in run("sample", "--db", "shop").err


def test_what_does_not_connect_is_saved_only_when_asked(tmp_path):
    adding = ["connections", "add", "shop", f"sqlite:///{tmp_path}/absent.db"]
    assert (run(*adding).status, run("connections", "--json").json) == (2, [])
    assert run(*adding, "--no-test").status == 0


@pytest.mark.parametrize(("text", "said"), [("version = 2", "later version"), ("[connections", "damaged")])
def test_a_list_that_cannot_be_read_is_left_alone(sqlite_db, text, said):
    (home() / "connections.toml").write_text(text)
    assert said in run("connections", "add", "shop", sqlite_db.url).err
    assert (home() / "connections.toml").read_text() == text
