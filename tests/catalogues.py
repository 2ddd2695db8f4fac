"""Brings the catalogues into line with the source: `python -m tests.catalogues`.

New texts get an empty entry and are listed. Texts that are gone are dropped.
"""

from pathlib import Path

import polib
from babel.messages.extract import extract_from_dir

from gui_importer.language import Language

ROOT = Path(__file__).parent.parent
CATALOGUES = {
    language: ROOT / "resources" / "translations" / f"{language}.po"
    for language in Language
    if language is not Language.ENGLISH
}
KEYWORDS = {"tr": None, "trn": (1, 2), "tr_in": (2,)}
SOURCES = {"gui_importer": ("**.py", "python"), "resources/templates": ("**.html", "jinja2.ext:babel_extract")}


def source_texts():
    """Every text, with its plural or an empty string."""
    return dict(
        message if isinstance(message, tuple) else (message, "")
        for folder, method in SOURCES.items()
        for _file, _line, message, _comments, _context in extract_from_dir(ROOT / folder, [method], keywords=KEYWORDS)
    )


def translation(entry):
    return entry.msgstr or entry.msgstr_plural.get(0, "")


def update(language, texts):
    """Sorted, and with no line numbers or dates, a catalogue changes only when a text does."""
    path = CATALOGUES[language]
    known = {entry.msgid: entry for entry in polib.pofile(path)} if path.exists() else {}
    catalogue = polib.POFile(wrapwidth=0)
    catalogue.metadata = {
        "Language": language.value,
        "Content-Type": "text/plain; charset=UTF-8",
        "Plural-Forms": "nplurals=1; plural=0;",
    }
    for text, plural in sorted(texts.items()):
        old = known.get(text, polib.POEntry())
        forms = {"msgid_plural": plural, "msgstr_plural": {0: translation(old)}}
        words = forms if plural else {"msgstr": translation(old)}
        catalogue.append(polib.POEntry(msgid=text, tcomment=old.tcomment, flags=old.flags, **words))
    path.write_text(str(catalogue), encoding="utf-8", newline="\n")
    return [entry.msgid for entry in catalogue if not entry.translated()]


if __name__ == "__main__":
    found = source_texts()
    for each in CATALOGUES:
        for missing in update(each, found):
            print(f"{each}: {missing}")
