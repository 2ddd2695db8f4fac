"""The one door through which every text for users passes."""

import os
import re
import sys
from collections.abc import Iterable
from enum import StrEnum
from functools import cache

VARIABLE = "GUI_IMPORTER_LANGUAGE"


class Language(StrEnum):
    """A language that the program speaks. Its value names its catalogue."""

    ENGLISH = "en"
    SIMPLIFIED = "zh_CN"
    TRADITIONAL = "zh_TW"


def tr(text: str) -> str:
    """Give `text` in the user's language. Pass a literal, and fill in its {fields} afterwards."""
    return _catalogue(_current).get(text, text)


def trn(one: str, many: str, count: int) -> str:
    """Like `tr`, for a text that depends on a count. Chinese has one form for every count."""
    return _catalogue(_current).get(one, one if count == 1 else many)


def tr_in(language: Language, text: str) -> str:
    """Like `tr`, in a language that may not be the one in use."""
    return _catalogue(language).get(text, text)


def clauses(parts: Iterable[str]) -> str:
    """Several reasons as one text."""
    return tr("; ").join(parts)


def current() -> Language:
    return _current


def use(choice: Language | None) -> None:
    global _current
    _current = resolve(choice)


def resolve(choice: Language | None) -> Language:
    """The environment variable wins over a person's choice, and that over the system."""
    return overriding() or choice or next(filter(None, map(_named, _system_tags())), Language.ENGLISH)


def overriding() -> Language | None:
    return _named(os.environ.get(VARIABLE, ""))


def _named(tag: str) -> Language | None:
    """Reads zh_TW.UTF-8 and zh-Hant-HK alike. A script says more than a region."""
    first, *rest = re.split(r"[-_.@]", tag.strip().lower())
    if first != "zh":
        return Language.ENGLISH if first in ("en", "c", "posix") else None
    traditional = "hans" not in rest and not {"hant", "cht", "tw", "hk", "mo"}.isdisjoint(rest)
    return Language.TRADITIONAL if traditional else Language.SIMPLIFIED


def _system_tags() -> list[str]:
    """The languages that the person has asked the system for, the best first."""
    if sys.platform == "win32":
        import ctypes
        import locale

        return [locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")]
    if sys.platform == "darwin":
        return _apple_tags()
    setting = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    # As in gettext, the plain C locale, which scripts set to get English, outweighs LANGUAGE.
    return [] if setting in ("C", "POSIX") else [*os.environ.get("LANGUAGE", "").split(":"), setting]


def _apple_tags() -> list[str]:
    """A program that is started from the Finder has no LANG."""
    import plistlib
    from pathlib import Path

    try:
        preferences = plistlib.loads((Path.home() / "Library/Preferences/.GlobalPreferences.plist").read_bytes())
    except (OSError, ValueError):
        return []
    return list(preferences.get("AppleLanguages", ()))


@cache
def _catalogue(language: Language) -> dict[str, str]:
    """The .po file is read as it is, so there is no compiled copy to go stale."""
    if language is Language.ENGLISH:
        return {}
    from importlib.resources import files

    import polib

    entries = polib.pofile(str(files("gui_importer.resources") / "translations" / f"{language}.po"), encoding="utf-8")
    return {entry.msgid: entry.msgstr or entry.msgstr_plural[0] for entry in entries if entry.translated()}


_current = resolve(None)
