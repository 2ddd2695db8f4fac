"""A date format that the user spells out, such as DD.MM.YY or YYYYMMDDhhmm."""

import re

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.mapping.casts.cast import Unfit
from gui_importer.mapping.casts.moments import MONTHS, full_year
from gui_importer.mapping.value_text import ordinary, quoted

_TOKEN = re.compile(r"yyyy|yy|m{1,4}|dd?|hh?|ss?|am/pm|.", re.DOTALL)
_PARTS = {"y": "year", "m": "month", "d": "day", "h": "hour", "s": "second"}
_PERCENT_CODES = {"Y": "yyyy", "y": "yy", "m": "mm", "b": "mmm", "B": "mmm", "d": "dd", "p": "am/pm"}
_PERCENT_CODES |= {"H": "hh", "I": "hh", "M": "mm", "S": "ss"}
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[ T].*)?", re.ASCII)


class DateFormat:
    """Reads dates in one format. Its letters are Excel's: m is the minute after an hour, and else the month."""

    def __init__(self, spelt: str) -> None:
        """Raises `Refused`."""
        self._spelt = spelt
        letters = re.sub("%(.)", lambda code: _PERCENT_CODES.get(code[1], "x"), ordinary(spelt).strip())
        tokens = _TOKEN.findall(letters.lower())
        parts = _parts(tokens)
        named = [part for part in parts if part]
        stray = any(re.fullmatch("[a-su-z]", token) for token, part in zip(tokens, parts, strict=True) if not part)
        if stray or len(set(named)) < len(named) or not {"year", "month"} <= set(named):
            text = tr("{format} is not a date format. Write one like DD/MM/YYYY, YY.MM.DD or YYYYMMDD hh:mm.")
            raise Refused(text.format(format=quoted(spelt)))
        # With nothing between two numbers, only their widths tell where one ends.
        packed = [any(parts[max(at - 1, 0) : at] + parts[at + 1 : at + 2]) for at in range(len(parts))]
        pattern = "".join(map(_pattern, tokens, parts, packed))
        self._pattern = re.compile(pattern + ("" if "hour" in named else "(?P<rest>[ t].*)?"), re.ASCII)

    def as_iso(self, text: str) -> str:
        """The same moment with its date in ISO form, which is also taken as it is. Raises `Unfit`."""
        found = self._pattern.fullmatch(ordinary(text).lower())
        parts = found.groupdict("") if found else {}
        month = parts.get("month", "")
        if not month.isdigit() and month not in MONTHS:
            if _ISO.fullmatch(text):
                return text
            raise Unfit("date-format", tr("{value} is not a date in the format {format}"), format=self._spelt)
        date = f"{full_year(parts['year']):04}-{MONTHS.get(month, month)}-{parts.get('day', 1)}"
        if "hour" not in parts:
            return date + parts["rest"]
        clock = f"{parts['hour']}:{parts.get('minute', ''):0>2}:{parts.get('second', ''):0>2}"
        return f"{date} {clock}{parts.get('half', '')}"


def _parts(tokens: list[str]) -> list[str]:
    """What each token stands for, or "" where it stands for itself."""
    parts: list[str] = []
    for token in tokens:
        part = "half" if token == "am/pm" else "" if token == "y" else _PARTS.get(token[0], "")
        after_hour = next(filter(None, reversed(parts)), "") == "hour"
        parts.append("minute" if part == "month" and after_hour else part)
    return parts


def _pattern(token: str, part: str, packed: bool) -> str:
    if not part:
        return " +" if token == " " else re.escape(token)
    if part == "half":
        return "(?P<half>[ap]m)"
    if token.startswith("mmm"):
        return f"(?P<{part}>[a-z]+)"
    width = len(token) if part == "year" else 2 if packed else "1,2"
    return rf"(?P<{part}>\d{{{width}}})"
