"""Words that add to the evidence about a row. None of them is needed, and none skips a row by itself."""

import re
from enum import IntEnum


class TotalWord(IntEnum):
    """How plainly a text calls its row a total. The value is its weight as evidence."""

    NONE = 0
    WITHIN = 1  # Total station, Total cash inflows, 累计折旧
    ENDS = 2  # Tools total, Colgate Total, 工资总额
    BARE = 3  # Total, which is also a firm, and a category of statistics
    SURE = 4  # Subtotal, 本页合计


# Searched for in whole columns, in lower case. A label of a total, a balance or a part, or a Chinese heading, has one.
SURE_STEMS = ("btotal", "b-total", "nd total", "计", "計", "계")
STEMS = (
    *("tota", "sum", "somm", "gesamt", "razem", "toplam", "balance", "saldo", "solde", "of which"),
    *("итог", "всего", "계", "计", "計", "总", "總", "共", "全", "余", "餘", "结", "結", "页", "頁", "其中", "、"),
    *("---", "==="),
)

_TOTAL = (
    r"tota(?:l[es]{0,2}|al|ux)|sum(?:me|ma|a)?|somm[ea]|(?:ins)?gesamt|razem|toplam|итого|всего"
    r"|汇总|匯總|彙總|[总總][和额額数數]"
)
_CHINESE_TOTAL = r"[合总總共小累][计計]|[합총소]계"
_AFTER = r"[\W\d]*(?:[(（:：].{0,40})?"  # Total (3 items), Total 2), 合计（大写）：壹万元
_LABELS = {
    TotalWord.SURE: rf".{{0,30}}(?:(?:sub|grand|sous)-?totals?|(?:zwischen|gesamt)summe"
    rf"|(?:{_CHINESE_TOTAL})(?:数|數|金[额額]|[数數]量|人民币.*|\d+\w)?){_AFTER}|共\d+[条笔项人件條筆項]{_AFTER}",
    TotalWord.BARE: rf"\W*(?:{_TOTAL}){_AFTER}",
}
_SQUEEZED = {label: re.compile(pattern, re.I | re.S) for label, pattern in _LABELS.items()}
_ENDS = re.compile(
    rf"(?:\b|(?=[^\0-\u2fff]))(?:{_TOTAL})[\W\d]*$|^\W*(?:totals? (?:for|of)|sum of|total amount)\b", re.I
)
_WITHIN = re.compile(rf"\b(?:sub-?)?(?:{_TOTAL})\b|{_CHINESE_TOTAL}|^全\s*[国國省市县縣区區]$", re.I)

STATISTIC = re.compile(
    r"\W*(?:average|avg|mean|median|count|m(?:ax|in)(?:imum)?|平\s*均[值数數分]?|最[大小高低][值分]?)\W*", re.I
)
COLUMN_NAME = re.compile(
    r"(?:amount|qty|quantity|price|cost|value|count|date|hours|金[额額]|[数數]量|[单單][价價]|日期)\W*", re.I
)
PART = re.compile(r"\W*(?:其\s*中|of which|thereof|davon|dont\b)", re.I)
ROW_COUNT = re.compile(
    r"\W*(?:共计?)?\s*(\d+)\s*(?:(?:row|record|item)\(?s?\)?(?: affected)?|[条笔行项人名條筆項](?:记录)?)\W*", re.I
)
BALANCE = re.compile(
    r"\b(?:opening|closing|beginning|starting|ending|previous|new|final|available)\b.{0,12}\bbalance|^\W*balance\W*$"
    r"|\bbalance (?:as|at|on|[bc]/?[fd]|forward)\b|(?:brought|carried) forward|(?:anfangs|end|schluss)saldo"
    r"|saldo (?:ini[ctz]ial|final|anterior)|(?:ancien|nouveau) solde|solde (?:initial|final|au)"
    r"|(?:[期年月][初末]|[上本][期年月日页頁])\s*(?:[余餘][额額]|[结結][存余餘转轉])|^\W*期[初末]\W*$|承[前上][页頁]|[过過转轉][次下][页頁]|[结結][转轉]下",
    re.I,
)
NOTE = re.compile(
    r"\W*(?:(?:foot)?notes?|sources?|remarks?|quelle|fuente|legend)\s*\d*\s*(?:[:：]|$)|\s*(?:[*†‡]+\s|[※©])"
    r"|\W*(?:(?:generated|exported|printed|prepared|approved|checked)(?: (?:on|by|at)\b|\W*$)|end of \w+|page \d+)"
    r"|\W*(?:[备備附]?\s*[注註]|[说說]\s*明|\w{0,4}[来來]源|[单單]\s*位|\w{0,4}(?:日期|[时時][间間]))\s*\d*\s*[:：]"
    r"|\W*(?:[制製填]\s*[表单單报報]|[审審复覆]\s*[核批]|[经經][办辦手]|\w{0,4}[负負][责責]|出[纳納]|主管|[签簽][字名章]|[盖蓋]章)人?\s*(?:[:：(（]|$)"
    r"|\W*第\s*\d+\s*[页頁]",
    re.I,
)
# 一、 （二） 第三部分 IV. (a) 1) 2.3
NUMBERING = re.compile(
    r"\s*(?:[(（]?[一二三四五六七八九十]+\s*(?:[、.．)）\s]|$)|第.{1,3}(?:部分|[章节節类類])"
    r"|[IVX]+[.、]|[(（]?(?:\d\d?|[a-z])[)）、]|\d\d?(?:\.\d\d?)*[.．]\s)"
)
CAPTION = re.compile(r"[:：]\s*(?:\\?\d)?\s*$|^[^:：\d]{1,30}(?::\s|：)")
RULE = re.compile(r"[-=_*+#~|:—─═\s]+")


def is_telling(text: str) -> bool:
    """Whether a text that has one of the stems is a reason to look at its row. Most are not: 设计, consumer."""
    text = text[:200]
    return bool(
        label_of(text) or BALANCE.search(text) or PART.match(text) or NUMBERING.match(text) or RULE.fullmatch(text)
    )


def label_of(text: str) -> TotalWord:
    lower = text.lower()
    if len(text) > 120 or not any(map(lower.__contains__, STEMS)):
        return TotalWord.NONE
    squeezed = "".join(text.split())  # 合  计
    for label, pattern in _SQUEEZED.items():
        if pattern.fullmatch(squeezed):
            return label
    return TotalWord.ENDS if _ENDS.search(text) else TotalWord.WITHIN if _WITHIN.search(text) else TotalWord.NONE
