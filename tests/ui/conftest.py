import pytest

from tests.ui.driving import User


@pytest.fixture
def user(qtbot):
    """A person at a new window. `user.restart()` closes it and opens another."""
    person = User(qtbot)
    yield person
    person.leave()
