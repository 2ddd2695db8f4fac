"""The modes, as data. The rest of the program asks what a mode does, and never which one it is."""

from collections.abc import Callable
from enum import Enum, StrEnum, auto
from typing import Self

from gui_importer.language import tr


class NewKey(Enum):
    """What becomes of a row whose key is not in the table."""

    INSERT = auto()
    SKIP = auto()
    FAIL = auto()


class KnownKey(Enum):
    """What becomes of a row whose key is in the table."""

    UPDATE = auto()
    SKIP = auto()
    FAIL = auto()  # by the table's own keys: nothing is looked up, so this goes only with `NewKey.INSERT`


class Mode(StrEnum):
    """What an import does with each row. A member is its name, its two actions, and what the window calls it."""

    INSERT = "insert", NewKey.INSERT, KnownKey.FAIL, lambda: tr("Add every row as a new record")
    UPSERT = "upsert", NewKey.INSERT, KnownKey.UPDATE, lambda: tr("Add new records and update existing ones (upsert)")
    UPDATE = "update", NewKey.FAIL, KnownKey.UPDATE, lambda: tr("Only update existing records")
    SKIP_EXISTING = "skip-existing", NewKey.INSERT, KnownKey.SKIP, lambda: tr("Add new records and skip existing ones")

    new_key: NewKey
    known_key: KnownKey
    label: Callable[[], str]

    def __new__(cls, name: str, new_key: NewKey, known_key: KnownKey, label: Callable[[], str]) -> Self:
        mode = str.__new__(cls, name)
        mode._value_, mode.new_key, mode.known_key, mode.label = name, new_key, known_key, label
        return mode

    @property
    def inserts(self) -> bool:
        return self.new_key is NewKey.INSERT

    @property
    def updates(self) -> bool:
        return self.known_key is KnownKey.UPDATE

    @property
    def looks_up(self) -> bool:
        """Whether a row's record is looked for before the row is written."""
        return self.known_key is not KnownKey.FAIL

    @property
    def needs_key(self) -> bool:
        """Whether it works on stored records. A mode that only adds can do with no key, but needs whole records."""
        return self.updates or not self.inserts


def modes_help() -> str:
    default, *others, last = Mode
    text = tr("{default} (the default), {others} or {last}.")
    return text.format(default=default, others=", ".join(others), last=last)
