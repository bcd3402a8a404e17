"""Units in cells, in column names and in descriptions."""

import re

_SIGNS = {"€": "EUR", "£": "GBP", "₩": "KRW", "￦": "KRW", "원": "KRW", "円": "JPY", "元": "CNY", "₹": "INR"}
_SIGNS |= {"US$": "USD", "R$": "BRL", "A$": "AUD", "C$": "CAD", "HK$": "HKD", "zł": "PLN", "Kč": "CZK"}
_SIGNS |= {"₽": "RUB", "₺": "TRY", "₪": "ILS", "₫": "VND", "฿": "THB", "₱": "PHP", "％": "%", "￥": "¥"}
# These signs stand for several currencies, so they stay as written.
_SIGNS |= {sign: sign for sign in ("$", "¥", "kr", "%")}
_CODES = "USD EUR GBP JPY CNY KRW INR CHF CAD AUD NZD SEK NOK DKK PLN CZK HUF BRL MXN ZAR SGD HKD TWD IDR AED"
_MEASURES = "kg g mg lb lbs oz km cm mm mi ft ml mL kWh MWh kW ms sec min hrs days pcs units °C °F m² ㎡"
_MEASURES += " 개 명 건 人 個"
_LONE_LETTERS = "m t l L h s"


def unit_named(text: str, *, before: bool = False, apart: bool = True) -> str:
    """The unit that `text` names, or "". A lone letter must stand apart: `5m` may be millions."""
    if text in _SIGNS or text in _CODES.split():
        return _SIGNS.get(text, text)
    known = f"{_MEASURES} {_LONE_LETTERS}" if apart else _MEASURES
    return text if not before and text in known.split() else ""


def is_measure(unit: str) -> bool:
    return unit in f"{_MEASURES} {_LONE_LETTERS}".split()


def unit_in_name(name: str) -> str:
    if bracketed := re.search(r"[(\[]\s*(?:in )?([^()\[\]]+?)\s*[)\]]$", name):
        inner = bracketed[1]
        if unit := unit_named(inner, apart=name[: bracketed.start()].endswith(" ")):
            return unit
        if re.search(
            r"000|'0|\b(?i:k|m|mn|mio|bn|tsd|thousands?|millions?|billions?)\b|[천만억千万億]", inner
        ):
            return inner if re.search(rf"[$€£¥₩원円元]|{_CODES.replace(' ', '|')}", inner) else ""
    words = re.split(r"[\s_]+", name)
    if len(words) > 1 and words[-1].upper() in _CODES.split():
        return words[-1].upper()
    if "%" in name and "%ile" not in name:
        return "%"
    return _SIGNS.get(words[-1], "") if len(words) > 1 else ""


def unit_in_description(description: str) -> str:
    found = re.search(
        r"(?i:\bunits?|\beinheit|\bunité|단위|単位|单位)\s*[:：=]\s*([^,;()（）\n]{1,20})", description
    )
    unit = found[1].strip().rstrip(".") if found else ""
    return _SIGNS.get(unit, unit)
