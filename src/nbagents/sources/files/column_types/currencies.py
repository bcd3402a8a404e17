"""Currencies by their signs, codes and names, from CLDR."""

import re
from collections import defaultdict
from functools import cache, lru_cache

from babel import Locale
from babel.core import get_global
from babel.numbers import get_currency_name, get_territory_currencies

_HOMES = "en_US en_GB en_IN en_PK en_NG en_KE en_ZA en_PH de_DE de_CH fr_FR fr_CH es_MX es_PE pt_BR pl_PL"
_HOMES += " cs_CZ hu_HU ro_RO ru_RU uk_UA tr_TR sv_SE da_DK id_ID ms_MY vi_VN th_TH he_IL ja_JP ko_KR zh_CN"
_NOUN_FIRST = ("fr", "es", "pt", "pl", "ro", "id", "ms")
"""As in "franc suisse"."""
_USUAL = {"€": "EUR", "£": "GBP", "₩": "KRW", "￦": "KRW", "원": "KRW", "円": "JPY", "元": "CNY", "￥": "¥"}
_USUAL |= {"US$": "USD", "C$": "CAD", "zł": "PLN", "Kč": "CZK", "$": "$", "¥": "¥", "kr": "kr", "kr.": "kr"}
"""CLDR shares these among currencies, or has them in one locale only. $, ¥ and kr do stay open."""
_SHARED = {
    "$": "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU BRL DOP CUP JMD TTD BBD BSD BZD BMD KYD XCD FJD "
    "NAD LRD GYD SRD BND SBD MOP NIO CVE",
    "¥": "JPY CNY",
    "kr": "SEK NOK DKK ISK",
}
_UNLISTED = {
    "tl": "TRY",
    "rmb": "CNY",
    "руб": "RUB",
    "грн": "UAH",
    "sfr": "CHF",
    "fr": "",
    "rs": "",
    "lei": "",
}
_PLAIN_CODES = (
    "USD EUR GBP JPY CNY KRW INR CHF CAD AUD NZD SEK NOK DKK PLN CZK HUF BRL MXN ZAR SGD HKD TWD IDR AED"
)
"""The codes that mean nothing else, as ALL, TOP and PHP do."""


def is_minor_unit(unit: str) -> bool:
    """Whether it is a fraction of a currency, as cents are."""
    return bool(re.search(r"(?i)\b(cents?|pence|minor units?)$", unit))


@lru_cache(maxsize=4096)
def plain_currency(text: str) -> str:
    """The ISO code of a sign or a code that can only be money, or a shared sign as it is; else ""."""
    if text in _USUAL or text in _PLAIN_CODES.split():
        return _USUAL.get(text, text)
    if not re.fullmatch(r"[A-Z]{0,3}[$¥฿\u20a0-\u20c0]", text):
        return ""
    known = (code for code, sign in Locale("en").currency_symbols.items() if sign == text)
    return next(known, "") or _only(_words().get(text, set())) or (text if len(text) == 1 else "")


@lru_cache(maxsize=4096)
def currency_named(text: str) -> str:
    """Also knows words and letters, such as euros and Rs. One that several currencies share is kept."""
    if found := plain_currency(text) or (text if text in _current_codes() else ""):
        return found
    word = text.rstrip(".")
    if word.upper() in _PLAIN_CODES.split():
        return word.upper()
    if word.lower() in _UNLISTED:
        return _UNLISTED[word.lower()] or word
    codes = _words().get(word) or _words().get(word.lower()) or set()
    return (_only(codes) if len(word) > 1 else "") or (word if codes else "")


def is_sign_of(sign: str, code: str) -> bool:
    """Whether a sign that currencies share can stand for this one, as $ can for CAD and can't for EUR."""
    return code in _SHARED.get(sign, "").split()


def _only(codes: set[str]) -> str:
    return min(codes) if len(codes) == 1 else ""


@cache
def _current_codes() -> frozenset[str]:
    territories = get_global("territory_currencies")
    return frozenset(code for territory in territories for code in get_territory_currencies(territory))


@cache
def _words() -> dict[str, set[str]]:
    """The currencies that each local sign, name or name's noun can mean."""
    found: dict[str, set[str]] = defaultdict(set)
    homes = [Locale.parse(home) for home in _HOMES.split()]
    own = [get_territory_currencies(home.territory or "")[0] for home in homes]
    for home, code in zip(homes, own, strict=True):
        found[home.currency_symbols.get(code, code).rstrip(".")].add(code)
        for other in {*own, "CAD", "AUD", "NOK", "ARS"}:
            for name in {get_currency_name(other, count, home).lower() for count in (1, 2, 5)}:
                found[name].add(other)
                found[name.split()[0 if home.language in _NOUN_FIRST else -1]].add(other)
    # These name weights, or are everyday words, so they never become a code.
    for word in found.keys() & {"pound", "pounds", "livre", "livres", "libra", "libras", "pfund", "real"}:
        found[word].add("")
    return dict(found)
