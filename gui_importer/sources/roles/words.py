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
    *("平均", "繰越", "bestand", "bertrag"),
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
    rf"(?:\b|(?=[^\0-\u2fff]))(?:{_TOTAL})[\W\d]*$|^\W*(?:totals? (?:for|of)|sum of|total amount)\b"
    r"|^(?:[日月年]?[计計]|계|[总總](?:[分量]|造?[价價]|[费費]用|人[数數]|金[额額]|[数數]量|收入|支出|成本))$",
    re.I,
)
_WITHIN = re.compile(rf"\b(?:sub-?)?(?:{_TOTAL})\b|{_CHINESE_TOTAL}|^全\s*[国國省市县縣区區部年校]$", re.I)
_ALL = ("all", "overall")  # too common within words to be stems, so only a first or last row is known by them

STATISTIC = re.compile(
    r"\W*(?:average|avg|mean|median|count|m(?:ax|in)(?:imum)?|std?\W*dev|durchschnitt|mittelwert|平\s*均|最[大小高低]"
    r"|(?P<sure>\w{0,4}平均[值値数數分]|最[大小高低][值値分]|(?:[及合]格|[优優]秀)(?:率|人[数數])|[标標][准準]差))\W*",
    re.I,
)
COLUMN_NAME = re.compile(
    r"(?:amount|qty|quantity|price|cost|value|count|date|hours|phone|金[额額]|[数數]量|[单單][价價]|日期|[电電][话話])\W*",
    re.I,
)
# What official forms write under the columns of names, in the row that numbers the other columns.
COLUMN_MARK = re.compile(r"[甲乙丙丁]|[栏欄]\s*[次号號]")
STARS = re.compile(r"\s*\*{1,4}\s*")  # in the margin of a list from SAP, one for each level of totals
PART = re.compile(r"\W*(?:其\s*中|of which|thereof|davon|dont\b)", re.I)
ROW_COUNT = re.compile(
    r"\W*(?:共计?)?\s*(\d+)\s*(?:(?:row|record|item)\(?s?\)?(?: affected)?|[条笔行项人名條筆項](?:记录)?)\W*", re.I
)
BALANCE = re.compile(
    r"\b(?:opening|closing|beginning|starting|ending|previous|new|final|available)\b.{0,12}\bbalance|^\W*balance\W*$"
    r"|\bbalance (?:as|at|on|[bc]/?[fd]|forward)\b|(?:brought|carried) forward|^carried to\b"
    r"|(?:anfangs|end|schluss)(?:saldo|bestand)"
    r"|^\W*(?:übertrag|saldovortrag)\W*$|繰越(?:金|残高)?\W*$"
    r"|saldo (?:ini[ctz]ial|final|anterior)|(?:ancien|nouveau) solde|solde (?:initial|final|au)"
    r"|(?:[期年月][初末]|[上本][期年月日页頁])\s*(?:[余餘][额額]|[结結][存余餘转轉])|^\W*期[初末]\W*$|承[前上][页頁]|[过過转轉][次下][页頁]|[结結][转轉]下",
    re.I,
)
NOTE = re.compile(
    r"\W*(?:(?:foot)?notes?|sources?|remarks?|quelle|fuente|legend)\s*\d*\s*(?:[:：]|$)|\s*(?:[*†‡]+\s|[※©])"
    r"|\W*(?:(?:generated|exported|printed|prepared|approved|checked)(?: (?:on|by|at)\b|\W*$)|end of \w+|page \d+)"
    r"|\W*(?:[备備附]?\s*[注註]|[说說]\s*明|\w{0,4}[来來]源|[单單]\s*位|\w{0,4}(?:日期|[时時][间間]))\s*\d*\s*[:：]"
    r"|\W*(?:[制製填]\s*[表单單报報]|[审審复覆]\s*[核批]|[经經][办辦手]|\w{0,4}[负負][责責]|出[纳納]|主管|[签簽][字名章]|[盖蓋]章)人?\s*(?:[:：(（]|$)"
    r"|\W*\w{1,6}[(（]?(?:[签簽][字名章]|[盖蓋公]章)[)）]?\s*[:：]|\W*年\s+月\s+日|\W*第\s*\d+\s*[页頁]",
    re.I,
)
# Without a colon, these begin a note only where a record cannot be meant.
NOTE_WORD = re.compile(r"[备備]\s*[注註]|[说說]\s*明|\w{0,2}(?:[电電][话話]|地址)|[联聯][系繫絡]人")
EXAMPLE = re.compile(r"[(（]?(?:[示样樣范範举舉]例(?:[:：)）]|$)|(?:例如?|example|e\.g\.)[:：)）])", re.I)
# 一、 （二） 第三部分 IV. (a) 1) 2.3
NUMBERING = re.compile(
    r"\s*(?:[(（]?[一二三四五六七八九十]+\s*(?:[、.．)）\s]|$)|第.{1,3}(?:部分|[章节節类類])"
    r"|[IVX]+[.、]|[(（]?(?:\d\d?|[a-z])[)）、]|\d\d?(?:\.\d\d?)*[.．]\s)"
)
CAPTION = re.compile(r"[:：]\s*(?:\\?\d)?\s*$|^[^:：\d]{1,30}(?::\s|：)")
SENTENCE = re.compile(r"[，。；！：]|\w[,.;:!] |[.!]$")
RULE = re.compile(r"[-=_*+#~|:—─═\s]+")


def is_telling(text: str) -> bool:
    """Whether a text that has one of the stems is a reason to look at its row. Most are not: 设计, consumer."""
    text = text[:200]
    tests = (label_of, BALANCE.search, PART.match, NUMBERING.match, RULE.fullmatch, STATISTIC.fullmatch)
    return any(test(text) for test in tests)


def label_of(text: str) -> TotalWord:
    lower = text.lower()
    if len(text) > 120 or not any(map(lower.__contains__, STEMS)):
        return TotalWord.WITHIN if lower in _ALL else TotalWord.NONE
    squeezed = "".join(text.split())  # 合  计
    for label, pattern in _SQUEEZED.items():
        if pattern.fullmatch(squeezed):
            return label
    return TotalWord.ENDS if _ENDS.search(text) else TotalWord.WITHIN if _WITHIN.search(text) else TotalWord.NONE
