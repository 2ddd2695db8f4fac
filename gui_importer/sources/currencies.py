"""Currency signs, whether typed or shown by a number format."""

import re

# Spellings that are taken for one currency. Any other sign is a currency of its own.
_SAME = {
    **dict.fromkeys(("元", "圆", "人民币", "RMB", "CNY", "CN¥", "￥"), "¥"),
    **dict.fromkeys(("US$", "USD", "美元"), "$"),
    **dict.fromkeys(("EUR", "欧元"), "€"),
    **dict.fromkeys(("GBP", "英镑", "￡"), "£"),
    **dict.fromkeys(("JP¥", "円", "日元"), "JPY"),
    **dict.fromkeys(("HK$", "港元", "港币"), "HKD"),
}
_CODES = "AUD|BRL|CAD|CHF|CZK|DKK|HKD|HUF|IDR|INR|JPY|KRW|MXN|MYR|NOK|NZD|PLN|RUB|SEK|SGD|THB|TRY|TWD|VND|ZAR"
CURRENCY_SIGN = "|".join([r"[A-Z]{0,3}[$£¥฿\u20a0-\u20c0]", *map(re.escape, _SAME), _CODES, r"kr\.?|zł|Kč"])


def currency(sign: str) -> str:
    """One spelling for each currency."""
    return _SAME.get(sign, sign)
