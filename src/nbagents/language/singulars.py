"""What a unit is called after the number 1."""

import re

from babel.units import format_unit

from nbagents.language.phrases import EAST_ASIAN, locale_of
from nbagents.language.units import PERIODS, Unit, canonical

_ENGLISH = {
    "^people$": "person",
    "^children$": "child",
    "^(wo)?men$": r"\1man",
    "^(series|species|news)$": r"\1",
    "(movie|cookie|calorie|cache|niche|tranche)s$": r"\1",
    "(?<=[a-z]{2})ies$": "y",
    "(ss|sh|ch|x|^bus|status|bonus|campus)es$": r"\1",
    "(?<=[a-z]{2}[^siu])s$": "",
}
_ENDINGS = {
    "de": {"(ung|heit|keit|schaft|ion|person)en$": r"\1", "(?<=[a-z]{2}[^siu])s$": ""},
    "es": {"iones$": "ión", "(dad|dor|tud)es$": r"\1", "(?<=[ao])s$|(?<=[jtl]e)(?<!ale)s$": ""},
    "fr": {"(?<=eau)x$": "", "(?<=[a-zé]{2}[^siuoay])(?<!cour)(?<!temp)s$": ""},
    "pt": {"ões$": "ão", "ns$": "m", "(?<=or)es$": "", "(?<=[aoe])s$": ""},
}
_PLURAL_ENDING = {"de": "(e|en|er|ln)$", "es": "s$", "fr": "aux$", "pt": "s$"}


def after_one(unit: str, language: str) -> str:
    """Such as "order" for "orders". A plural whose singular can't be told is set in brackets."""
    locale = locale_of(language)
    if locale.language in EAST_ASIAN or not unit:
        return unit
    noun, rest = _head_of(unit, locale.language)
    name = canonical(noun)
    if name in PERIODS and len(noun) > 2 and not noun.lower().startswith(name):
        return format_unit(1, f"duration-{name}", locale=locale).split(maxsplit=1)[-1] + rest
    for ending, one in _ENDINGS.get(locale.language, _ENGLISH).items():
        if re.search(ending, noun, re.IGNORECASE):
            return re.sub(ending, one, noun, flags=re.IGNORECASE) + rest
    is_plural = re.search(_PLURAL_ENDING.get(locale.language, "^$"), noun) and Unit.of(noun).counts_things
    return f"({unit})" if is_plural else unit


def _head_of(unit: str, language: str) -> tuple[str, str]:
    """Up to the end of the noun that is counted, and what follows it."""
    end = re.search(
        r"[/ ]"
        if language in ("es", "fr", "pt")
        else r"/| (per|of|in|pro|je) | (\w+ed|sold|lost|won|sent|paid)$",
        unit,
    )
    return (unit[: end.start()], unit[end.start() :]) if end else (unit, "")
