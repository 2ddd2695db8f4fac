"""Tells the rows at a table's foot that are not records: totals and footnotes."""

import datetime as dt
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from gui_importer.sources.cell_forms import cell_text, is_blank
from gui_importer.sources.cells import NO_RESULT, Cell, ErrorCell, Shown
from gui_importer.sources.layout.looks import is_label
from gui_importer.sources.source import Chunk

FOOT_ROWS = 12

_TOTAL = re.compile(
    r"\W*(?:(?:.{0,20} |sub-?)?totals?"
    r"(?: (?:amounts?|sum|qty|quantity|sales|costs?|price|value|due|paid|items|units|stock|hours|count|balance"
    r"|revenue|income|expenses|g[eé]n[eé]ral|(?:for|of|all) .*))?|共\s*\d+\s*[条笔项人件條筆項]"
    r"|sum(?: of .*)?|summe|gesamt(?:summe)?|insgesamt|totale|totaal|totales|somme|suma|итого|всего|합계|총계"
    r"|.{0,8}(?:[合总總共小累]\s*[计計]|汇\s*总|总\s*[和额数])(?:数|金额|数量|\s*\d+\s*\w)?)"
    r"\W*(?:[(（:：].{0,30})?",
    re.I | re.S,
)
_STATISTIC = re.compile(
    r"\W*(?:average|avg|mean|median|count|m(?:ax|in)(?:imum)?|平均[值数數]?|最[大小高低]值?)\W*", re.I
)
_COUNT = re.compile(r"\W*共?\s*\d+\s*(?:items?|rows?|records?|lines?|entries|[条笔项人件條筆項])\W*", re.I)
_FOOTNOTE = re.compile(
    r"\s*(?:[-=*#_]{3}|\*\s|(?:notes?|sources?|remarks?)\s*[:：]|(?:generated|exported|printed|prepared) (?:on|by|at)\b"
    r"|end of (?:report|file|statement)|page \d+ of \d+\s*$|(?:generated|exported|printed)\W*$"
    r"|(?:注|备注|说明|(?:数据|资料)?来源|制表人?|填表人|审核人?|(?:导出|打印)时间)\s*[:：])",
    re.I,
)
_ROW_COUNT = re.compile(r"\(\d+ (?:rows?|row\(s\))(?: affected)?\)")  # from a database's console
_AMOUNT = re.compile(r"([-(]?)[$€£¥]?(-?)([\d.,']*\d)([-)]?)[$€£元]?")


@dataclass
class Foot:
    """Row numbers."""

    totals: list[int] = field(default_factory=list)
    footnotes: list[int] = field(default_factory=list)
    not_sums: list[int] = field(default_factory=list)  # labelled as totals, but data for all that can be shown


def find_foot(last: Chunk, every_row: Callable[[], Iterable[Chunk]], hidden: set[int]) -> Foot:
    """Judge the table's last rows from the bottom up. The whole table is added up only if a label calls for it."""
    foot = Foot()
    remarks: list[tuple[int, list[Cell]]] = []
    statistics: list[int] = []  # they go with a totals row above them, and are data without one
    for number, row in zip(reversed(last.numbers), reversed(last.rows), strict=True):
        if _has_label(row) and (not _is_remark(row) or any(_amounts(cell) != (None, None) for cell in row)):
            if not _adds_up(number, row, every_row(), hidden):
                foot.not_sums.append(number)
                break
            foot.totals = [number, *statistics, *foot.totals]
            statistics = []
        elif not foot.totals and _is_statistic(row):
            statistics.insert(0, number)
        elif _is_remark(row) and not (foot.totals or statistics):
            remarks.insert(0, (number, row))
        else:
            break
    # A sparse last row may be a record. It takes a totals row above, or the wording of a note and a gap or a rule.
    for index, (number, row) in enumerate(remarks):
        text = str(next(cell for cell in row if not is_blank(cell)))
        apart = number - 1 not in last.numbers or text.startswith(("---", "==="))
        if (foot.totals or (apart and _FOOTNOTE.match(text)) or _ROW_COUNT.fullmatch(text)) and len(row) > 1:
            foot.footnotes = [number for number, _ in remarks[index:]]
            break
    return foot


def _label(row: list[Cell]) -> str:
    return next((cell.strip() for cell in row if isinstance(cell, str) and any(map(str.isalpha, cell))), "")


def _has_label(row: list[Cell]) -> bool:
    return bool(_TOTAL.fullmatch(_label(row)))


def _is_statistic(row: list[Cell]) -> bool:
    """Whether the row is a word such as "Average", and numbers."""
    return bool(_STATISTIC.fullmatch(_label(row))) and sum(map(is_label, row)) == 1 and not _is_remark(row)


def _is_remark(row: list[Cell]) -> bool:
    """Whether the row is one text, or captions such as "Checked by: Li"."""
    filled = [cell for cell in row if not is_blank(cell)]
    if not filled or not is_label(filled[0]):
        return False
    captions = [is_label(cell) and re.search("[:：]", str(cell)) for cell in filled]
    if len(filled) == 2 < len(row) and _FOOTNOTE.match(str(filled[0])):
        return True
    return len(filled) == 1 or all(captions) or bool(captions[0] and 2 * len(filled) <= len(row))


def _adds_up(number: int, row: list[Cell], table: Iterable[Chunk], hidden: set[int]) -> bool:
    claimed = {column: amounts for column, cell in enumerate(row) if (amounts := _amounts(cell)) != (None, None)}
    others = {cell for column, cell in enumerate(row) if column not in claimed and not isinstance(cell, ErrorCell)}
    words = [text for text in map(cell_text, others) if re.search(r"\w", text) and not _COUNT.fullmatch(text)]
    if not claimed:
        return NO_RESULT in row and len(words) <= 1
    sums = _sums(number, list(claimed), table, hidden)
    matches = (
        [amount for amount, totals in zip(amounts, sums[column], strict=True) if _among(amount, totals)]
        for column, amounts in claimed.items()
    )
    right = [match[0] for match in matches if match]
    if len(words) > 1:  # a name and other texts: it could be a record of a firm called Total
        return len(right) == len(claimed) and sum(map(bool, right)) > 1
    return any(right) and 2 * len(right) >= len(claimed)  # the others may be averages or counts


def _among(amount: float | None, sums: list[float]) -> bool:
    return amount is not None and any(abs(amount - total) <= 0.00501 + abs(total) * 1e-9 for total in sums)


def _sums(before: int, columns: list[int], table: Iterable[Chunk], hidden: set[int]) -> dict[int, list[list[float]]]:
    """For each column and decimal mark, the sum of all rows, of those but subtotals, and of those on display."""
    sums = {column: [[0.0] * 3, [0.0] * 3] for column in columns}
    for chunk in table:
        for number, row in zip(chunk.numbers, chunk.rows, strict=True):
            if number >= before:
                break
            plain = not _has_label(row)
            shown = plain and number not in hidden
            for column in columns:
                for amount, totals in zip(
                    _amounts(row[column]) if column < len(row) else (), sums[column], strict=False
                ):
                    if amount:
                        totals[0] += amount
                        totals[1] += amount * plain
                        totals[2] += amount * shown
    return sums


def _amounts(cell: Cell) -> tuple[float | None, float | None]:
    """The cell as a number, read with a decimal point and with a decimal comma."""
    if isinstance(cell, Shown):
        cell = cell.value
    elif isinstance(cell, dt.timedelta):
        cell = cell.total_seconds()
    elif isinstance(cell, dt.time):
        cell = cell.hour * 3600.0 + cell.minute * 60 + cell.second
    if isinstance(cell, float):
        return cell, cell
    found = isinstance(cell, str) and _AMOUNT.fullmatch("".join(unicodedata.normalize("NFKC", cell).split()))
    if not found:
        return None, None
    digits = ("-" if found[1] or found[2] or found[4] else "") + found[3].replace("'", "")
    return _float(digits.replace(",", "")), _float(digits.replace(".", "").replace(",", "."))


def _float(text: str) -> float | None:
    return float(text) if text.count(".") < 2 else None
