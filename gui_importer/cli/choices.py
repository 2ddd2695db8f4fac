"""Turns what was typed after an option into the value that it stands for."""

import glob
from collections.abc import Iterable
from pathlib import Path

from gui_importer.errors import Refused
from gui_importer.language import tr
from gui_importer.mapping import ColumnOptions, Rule


def files(typed: Iterable[Path]) -> list[Path]:
    """Windows shells leave *.xlsx to the program. Beside each open workbook, Excel keeps a lock file named ~$..."""
    found = [path for each in typed for path in _matching(each) or [each]]
    return [path for path in found if not path.name.startswith("~$")] or found


def _matching(path: Path) -> list[Path]:
    if "*" not in path.name and "?" not in path.name:
        return []
    return sorted(path.parent.glob(path.name.replace("[", glob.escape("["))))


def maps(typed: Iterable[str]) -> tuple[tuple[str, str | None], ...]:
    pairs = (_split(text, "--map", "HEADER=COLUMN") for text in typed)
    return tuple((header, column or None) for header, column in pairs)


def rules(typed: Iterable[str]) -> dict[str, ColumnOptions]:
    chosen: dict[str, list[Rule]] = {}
    for text in typed:
        column, name = _split(text, "--rule", "COLUMN=RULE")
        try:
            chosen.setdefault(column, []).append(Rule(name.lower()))
        except ValueError:
            message = tr("--rule {text}: the rule must be round, truncate or empty.")
            raise Refused(message.format(text=text)) from None
    return {column: ColumnOptions(rules=tuple(dict.fromkeys(found))) for column, found in chosen.items()}


def rate(typed: float | None) -> float | None:
    if typed is not None and not typed > 0:
        raise Refused(tr("--max-rate must be more than 0."))
    return typed


def _split(text: str, option: str, form: str) -> tuple[str, str]:
    # At the last sign, as a header may well hold one: "Sex (1=M)=sex".
    left, _, right = (part.strip() for part in text.rpartition("="))
    if not left:
        raise Refused(tr("{option} {text}: write it as {form}.").format(option=option, text=text, form=form))
    return left, right
