"""Which of a workbook's sheets to read, when the user has not said."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from gui_importer.errors import Refused
from gui_importer.sources.cell_forms import cell_text
from gui_importer.sources.layout import looks
from gui_importer.sources.layout.header import Knows, Top, find_layout
from gui_importer.sources.source import REASON_HEADER, ReadOptions

_CLOSE = 0.8  # an earlier sheet with more than this share of the best one's matches may as well be meant
_FRONT_PAGE = re.compile(
    r"(?:tableof)?contents?|toc|index|cover(?:page|sheet)?|readme|notes?|instructions?|about|inhalt|sommaire"
    r"|目[录錄]|封面|索引|首[页頁]|.{0,4}(?:[说說]明|[须須]知|指南)"
)


@dataclass(frozen=True)
class TableHint:
    """The table that a file is meant for, as far as it helps to find the sheet and the header."""

    name: str
    knows: Knows | None = None  # a table that is still to be made knows no header

    def __call__(self, header: str) -> bool:
        return bool(self.knows and self.knows(header))


def likeliest_sheets(
    names: Sequence[str], top_of: Callable[[str], Top], options: ReadOptions, knows: Knows | None
) -> list[str]:
    """One of the visible sheets, or several if it is a close call, or none if all are empty."""
    wanted = _stem(knows.name) if isinstance(knows, TableHint) else None
    headers: dict[str, tuple[str, ...]] = {}
    tables: list[str] = []
    for name in names:
        if (top := top_of(name)).lines:
            headers[name] = _headers(top, options, knows)
            if not _is_front_page(name, top, names):
                if knows is None:
                    return [name]
                tables.append(name)
    hits = {name: sum(map(knows, set(found))) if knows else 0 for name, found in headers.items()}
    best = max(hits.values(), default=0)
    # A cover sheet may share a word or two with the table.
    fit = [name for name, count in hits.items() if 2 * count > best or not best]
    reports = [name for name in fit if REASON_HEADER in headers[name]]
    if namesakes := [name for name in fit if _stem(name) == wanted] or reports:
        return namesakes[:1]
    return _best_matches({name: hits[name] for name in fit}) if best else (tables or fit)[:1]


def _best_matches(hits: Mapping[str, int]) -> list[str]:
    names, best = list(hits), max(hits.values())
    winner = list(hits.values()).index(best)
    return [name for at, name in enumerate(names) if hits[name] == best or (at < winner and hits[name] > _CLOSE * best)]


def _headers(top: Top, options: ReadOptions, knows: Knows | None) -> tuple[str, ...]:
    try:
        return find_layout(top, options, knows).headers
    except Refused:
        return ()  # the header row that the user named is empty on this sheet


def _is_front_page(name: str, top: Top, names: Sequence[str]) -> bool:
    """Whether the sheet is a cover, or lists the other sheets, or has only prose."""
    if _FRONT_PAGE.fullmatch(_letters(name)):
        return True
    others = {_letters(other) for other in names if other != name} - {""}
    texts = [cell for line in top.lines for cell in line.cells.values() if isinstance(cell, str)]
    starts = [_letters(text[:80]) for text in texts]
    listed = [other for other in others if not other.isdigit() and any(start.startswith(other) for start in starts)]
    # A list of orders may well name the other sheets, but it has amounts or dates, besides any column of line numbers.
    short = len(top.lines) < 3 * len(others) + 20
    if short and len(listed) >= max(2, len(others) / 2) and len(looks.value_columns(top.lines)) < 2:
        return True
    # Under its title, a cover has only lines such as "Made by: | Li".
    wide = [line for line in top.lines if len(line.cells) > 1]
    firsts = (cell_text(line.cells[min(line.cells)]).strip() for line in wide)
    if wide and len(top.lines) < 30 and all(first.endswith((":", "：")) for first in firsts):
        return True
    only_lone_texts = len(texts) == len(top.lines) == sum(len(line.cells) for line in top.lines)
    return only_lone_texts and (len(texts) == 1 or (len(texts) < 30 and max(map(len, texts)) > 60))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _stem(name: str) -> str:
    """So that the sheet `Order lines` is named like the table `order_line`."""
    return re.sub(r"(?<=.)(?:ie|y|e|表)$", "", _letters(name).removesuffix("s"))
