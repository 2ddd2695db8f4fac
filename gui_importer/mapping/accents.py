"""An accent may be one character with its letter, or a second one, as a Mac types it. Both spellings look the same.

Text is stored as it is spelt. Only the search for its record tries the other spelling.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import Literal

from gui_importer.mapping.casts.cast import Unfit
from gui_importer.mapping.casts.texts import TextCast
from gui_importer.mapping.plan import Feed, Plan
from gui_importer.targets import Kind, Table, Wires

# Normalising would replace these ideographs, which tell Chinese and Japanese names apart, with look-alikes.
_OTHER_TEXT = re.compile("[^\uf900-\ufaff\U0002f800-\U0002fa1f]+")
_Form = Literal["NFC", "NFD"]
_FORMS: tuple[_Form, ...] = ("NFC", "NFD")


def _spelt(form: _Form, text: str) -> str:
    if unicodedata.is_normalized(form, text):
        return text
    return _OTHER_TEXT.sub(lambda run: unicodedata.normalize(form, run[0]), text)


def other_spellings(text: str) -> list[str]:
    return [other for other in dict.fromkeys(_spelt(form, text) for form in _FORMS) if other != text]


class KeySpellings:
    """The spellings of a plan's keys."""

    def __init__(self, plan: Plan, table: Table) -> None:
        columns = enumerate(map(table.column, plan.key))
        self._texts = {
            at: TextCast(column, Feed(0, column.name), plan, table)
            for at, column in columns
            if column.kind in (Kind.TEXT, Kind.ANY, Kind.OTHER)
        }

    def unified(self, keys: list[Wires]) -> list[Wires]:
        """The keys in one spelling, to compare them with each other."""
        return keys if unicodedata.is_normalized("NFC", self._joined(keys)) else [_key("NFC", key) for key in keys]

    def others(self, keys: list[Wires], indexes: list[int]) -> Iterator[tuple[int, Wires]]:
        """The other spellings of the keys at `indexes`, as far as their columns could hold them."""
        asked = self._joined([keys[index] for index in indexes] if self._texts else [])
        for form in _FORMS:
            for index in () if unicodedata.is_normalized(form, asked) else indexes:
                if (other := _key(form, keys[index])) != keys[index] and self._fits(other):
                    yield index, other

    def _joined(self, keys: list[Wires]) -> str:
        """All their texts, so that one test can clear a whole batch."""
        return " ".join([text for at in self._texts for key in keys if type(text := key[at]) is str])

    def _fits(self, key: Wires) -> bool:
        try:
            for at, cast in self._texts.items():
                if type(text := key[at]) is str:
                    cast.cast(text, [])
        except Unfit:
            return False
        return True


def _key(form: _Form, key: Wires) -> Wires:
    return tuple(_spelt(form, wire) if type(wire) is str else wire for wire in key)
