"""Puts the window, Qt's own texts and the font into a language."""

from PySide6.QtCore import QLibraryInfo, QTranslator
from PySide6.QtGui import QFontDatabase, QFontInfo
from PySide6.QtWidgets import QApplication

from gui_importer import language
from gui_importer.language import Language, tr

# Many characters are drawn differently in the two scripts. Windows' font, then macOS's, then those of Linux.
FONTS = {
    Language.SIMPLIFIED: ("Microsoft YaHei UI", "PingFang SC", "Noto Sans CJK SC", "Source Han Sans SC"),
    Language.TRADITIONAL: ("Microsoft JhengHei UI", "PingFang TC", "Noto Sans CJK TC", "Source Han Sans TC"),
}


def language_names() -> dict[Language | None, str]:
    """Each in its own words, for someone who cannot read the one in use."""
    return {
        None: tr("The &system's language"),
        Language.ENGLISH: "English",
        Language.SIMPLIFIED: "简体中文",
        Language.TRADITIONAL: "繁體中文",
    }


def apply_language(choice: Language | None) -> None:
    """Call it before any widget is made: a widget keeps the texts that it was made with."""
    language.use(choice)
    application = QApplication.instance()
    assert application
    translator = application.findChild(QTranslator) or QTranslator(application)
    application.removeTranslator(translator)
    if (now := language.current()) is not Language.ENGLISH:
        if translator.load(f"qtbase_{now}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
            application.installTranslator(translator)
        _prefer_fonts(now)


def _prefer_fonts(script: Language) -> None:
    """The system's font stays first, unless it is a Chinese one itself, and so perhaps of the other script."""
    if installed := [family for family in FONTS[script] if QFontDatabase.hasFamily(family)]:
        font = QApplication.font()
        chinese = QFontDatabase.WritingSystem.SimplifiedChinese, QFontDatabase.WritingSystem.TraditionalChinese
        own = QFontInfo(font).family()
        latin = [] if set(chinese) & set(QFontDatabase.writingSystems(own)) else [own]
        font.setFamilies([*latin, *installed])
        QApplication.setFont(font)
