"""The one door through which every text for users passes."""

from gettext import NullTranslations

_catalogue = NullTranslations()


def tr(text: str) -> str:
    """Give `text` in the user's language. Pass a literal, and fill in its {fields} afterwards."""
    return _catalogue.gettext(text)


def trn(one: str, many: str, count: int) -> str:
    """Like `tr`, for a text that depends on a count."""
    return _catalogue.ngettext(one, many, count)
