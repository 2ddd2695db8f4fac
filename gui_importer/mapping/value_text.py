"""Values written as text, and typed text rid of what a person cannot see."""

import datetime as dt
from collections.abc import Iterable
from decimal import Decimal

from gui_importer.sources import MARKS, SPACES, Cell, ErrorCell, Shown
from gui_importer.targets import Value

# Narrower than NFKC on purpose, which would turn 5² into 52.
_FULL_WIDTH = {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
_ORDINARY = (
    _FULL_WIDTH
    | {ord(odd): usual for odd, usual in zip("￥￡￦−–‐‑’", "¥£₩----'", strict=True)}
    | dict.fromkeys(map(ord, SPACES), " ")
    | dict.fromkeys(map(ord, MARKS), "")
)
_QUOTED_LENGTH = 60


def ordinary(text: str) -> str:
    """`text` with the ordinary form of each digit, sign and space, to read a number or a date from."""
    return text if text.isascii() else text.translate(_ORDINARY)


def has_full_width(text: str) -> bool:
    return not text.isascii() and not _FULL_WIDTH.keys().isdisjoint(map(ord, text))


def excel_number(number: float) -> Decimal:
    """The number at Excel's 15 significant digits, which leaves out binary noise."""
    return Decimal(f"{number + 0.0:.15g}")


def value_text(value: Value) -> str | None:
    """A value in ISO or plain notation. None stays None."""
    match value:
        case None | str():
            return value
        case bool():
            return "TRUE" if value else "FALSE"
        case float():
            return format(Decimal(repr(value).removesuffix(".0")), "f")
        case Decimal():
            return format(value, "f")
        case bytes():
            return "\\x" + value.hex()
        case dt.datetime() | dt.time():
            whole_milliseconds = value.microsecond and not value.microsecond % 1000
            return value.isoformat(timespec="milliseconds" if whole_milliseconds else "auto").replace("T", " ")
        case dt.timedelta():
            return _duration_text(value)
    return str(value)


def _duration_text(span: dt.timedelta) -> str:
    hours, rest = divmod(abs(span), dt.timedelta(hours=1))
    minutes_on = str(value_text((dt.datetime.min + rest).time()))[2:]
    return f"{'-' if span.days < 0 else ''}{hours:02}{minutes_on}"


def full_text(cell: Cell) -> str:
    """All that a cell holds: unlike its display, this has the decimals that a format hides."""
    match cell:
        case Shown():
            return cell.padded if cell.padded is not None and cell.decimals is None else full_text(cell.value)
        case float():
            return format(excel_number(cell), "f")
        case ErrorCell():
            return cell.code
    return value_text(cell) or ""


def quoted(text: str) -> str:
    """A user's text inside a message: short, on one line, and with control characters spelt out."""
    short = text if len(text) <= _QUOTED_LENGTH else text[: _QUOTED_LENGTH - 1] + "…"
    return "'" + "".join(char if char.isprintable() else repr(char)[1:-1] for char in short) + "'"


def quote_all(texts: Iterable[str], most: int = 20) -> str:
    every = list(texts)
    return ", ".join(map(quoted, every[:most])) + (", …" if len(every) > most else "")
