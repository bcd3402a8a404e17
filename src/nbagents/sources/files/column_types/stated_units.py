"""Units in cells, in column names and in descriptions."""

import re

from nbagents.sources.files.column_types.currencies import currency_named, plain_currency

_MEASURES = {
    "mass": "kg g mg lb lbs oz t",
    "length": "km cm mm mi ft m",
    "volume": "ml mL cl l L",
    "energy": "kWh MWh",
    "time": "ms sec min hrs days h s",
    "temperature": "°C °F",
    "area": "m² ㎡",
    "power": "kW",
    "count": "pcs units 개 명 건 人 個",
}
DIMENSIONS = {unit: dimension for dimension, units in _MEASURES.items() for unit in units.split()}
_SCALES = {
    3: "k thousand thousands tsd tys тыс 천 千",
    4: "만 万",
    5: "lakh lakhs",
    6: "m mm mn mio mln млн million millions millionen millones milhões 백만 百万",
    7: "crore crores",
    8: "억 億 亿",
    9: "b bn mrd mld млрд billion billions milliarden milliards",
}
_POWERS = {word: power for power, words in _SCALES.items() for word in words.split()}
_SCALE_WORDS = {3: "thousand", 6: "million", 9: "billion"}
_ZEROS = r"['’‘]?000(?:[ ,.'’]?000)*(?:['’]?s\b)?"
_SCALE = rf"(?:{_ZEROS}|(?i:{'|'.join(sorted(_POWERS, key=len, reverse=True))})\.?)"


def unit_in_cell(text: str, *, before: bool = False, apart: bool = True) -> str:
    """The unit that `text` beside a number names, or "". A lone letter stands apart: `5m` may be millions."""
    if text in ("%", "％"):
        return "%"
    is_lone_letter = len(text) == 1 and text.isascii()
    is_measure = text in DIMENSIONS and not before and (apart or not is_lone_letter)
    return text if is_measure else plain_currency(text)


def unit_named(text: str, *, apart: bool = True) -> str:
    """The unit that a heading states, or "". Its scale is spelt so that it reads rightly after a number."""
    return unit_in_cell(text, apart=apart) or _scaled(text)


def dimension_of(unit: str) -> str:
    """What a unit measures, such as mass or money, or ""."""
    return DIMENSIONS.get(unit) or ("money" if unit not in ("", "%") and currency_named(unit) else "")


def split_scale(text: str) -> tuple[int, str]:
    """The power of ten that starts `text`, as in "Mio. €" or "만원", and the rest."""
    found = re.fullmatch(rf"({_SCALE})(?![a-zA-Z])\s*(.*)", text)
    power = _POWERS.get(found[1].rstrip(".").lower(), 0) if found else 0
    return (power, found[2]) if found and power else (0, text)


def _scaled(text: str) -> str:
    """ "000 Hours" as "thousand hours", and "EUR m" as "million EUR"."""
    text = re.sub(r"^(?i:in|en|em) ", "", text)
    if re.fullmatch(r"T(EUR|€|CHF|USD)", text):
        return f"Tsd. {plain_currency(text[1:])}"
    if re.fullmatch(r"(?:천|만|백만|억|千|万|百万|億|亿)(?:원|円|元|명|人|개|個|건|톤|달러|ドル|美元)", text):
        return text
    if first := re.fullmatch(rf"({_SCALE})(?:\s+(?:of )?|(?![a-z]))(\D*)", text):
        scale, rest = first.groups()
        # "K" and "M Smith" are no units, so a short scale needs one that is known.
        is_spelt = bool(re.match(rf"{_ZEROS}|\w{{5}}|(?i:mio|mrd|tsd)", scale))
        words = rest.lower() if rest.istitle() and re.fullmatch(_ZEROS, scale) else rest
        if (unit := plain_currency(rest)) or is_spelt:
            return f"{_scale_word(scale)} {unit or words}".strip()
    last = re.fullmatch(rf"(\D+?),?\s*(?:in )?({_SCALE})", text)
    if last and (unit := (unit_in_cell if last[2][0] in "'’‘0" else plain_currency)(last[1])):
        return f"{_scale_word(last[2])} {unit}"
    return ""


def _scale_word(scale: str) -> str:
    """Words of other languages, such as Mio., already read rightly."""
    if re.fullmatch(_ZEROS, scale):
        return _SCALE_WORDS.get(scale.count("0"), scale)
    word = scale.rstrip(".").lower()
    is_english = word.isascii() and (len(word) <= 2 or word.removesuffix("s") in _SCALE_WORDS.values())
    return _SCALE_WORDS[_POWERS[word]] if is_english else scale


def unit_in_name(name: str) -> str:
    if bracketed := re.search(r"[(\[（]\s*(?:in )?([^()\[\]（）]+?)\s*[)\]）]$", name):
        inner = bracketed[1]
        if unit := unit_named(inner, apart=name[: bracketed.start()].endswith(" ")):
            return unit
        # A scale with more beside it, as in "USD m, 2020 prices", is kept as written.
        is_scaled = re.search(rf"(?<![^\W\d])(?<!\d){_SCALE}(?!\w)|[천만억千万億]", inner)
        if is_scaled and any(map(plain_currency, re.findall(r"[A-Z]{3}|[^A-Za-z]", inner))):
            return inner
    words = re.split(r"[\s_]+", name)
    for start in range(max(1, len(words) - 3), len(words)):
        tail = " ".join(words[start:])
        if (scaled := _scaled(tail)) and (plain_currency(scaled.split()[-1]) or re.match("in |['’]", tail)):
            return scaled
    if "%" in name and "%ile" not in name:
        return "%"
    return (plain_currency(words[-1]) or plain_currency(words[-1].upper())) if len(words) > 1 else ""


def unit_in_description(description: str) -> str:
    found = re.search(
        r"(?i:\bunits?|\beinheit|\bunité|단위|単位|单位)\s*[:：=]\s*([^,;()（）\n]{1,20})", description
    )
    unit = found[1].strip().rstrip(".") if found else ""
    return unit_named(unit) or unit
