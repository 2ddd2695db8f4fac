import keyring
import keyring.backend
import pytest

from tests.ui.driving import User


@pytest.fixture
def user(qtbot):
    """A person at a new window. `user.restart()` closes it and opens another."""
    person = User(qtbot)
    yield person
    person.leave()


class MemoryKeyring(keyring.backend.KeyringBackend):
    priority = 1

    def __init__(self):
        self.kept = {}

    def get_password(self, service, username):
        return self.kept.get((service, username))

    def set_password(self, service, username, password):
        self.kept[service, username] = password

    def delete_password(self, service, username):
        self.kept.pop((service, username), None)


@pytest.fixture
def _with_keyring():
    before = keyring.get_keyring()
    keyring.set_keyring(MemoryKeyring())
    yield
    keyring.set_keyring(before)
