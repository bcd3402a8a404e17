"""What the name of a line in a financial statement says of it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from nbagents.sources.name_meanings import name_says, vocabulary, words_in

LineKind = Literal["income", "cost", "likely_cost", "result", ""]

RESULT = (
    r"(?i)^[\s*=]*(?:(?:(?:total|net|gross|operating|trading|pre-tax|adjusted) )*"
    r"(?:profit|surplus|result|ebitda|ebit|ebt)|(?:net|gross|operating) (?:loss|deficit)"
    r"|(?:net|operating|net operating) (?:income|earnings)|(?:gross|net|operating|contribution) margin"
    r"|(?:income|earnings) (?:before|after) .{1,40}"
    r"|(?:betriebs|jahres|perioden|roh|netto|brutto)?(?:ergebnis|gewinn)|rohertrag|jahresüberschuss"
    r"|deckungsbeitrag(?: [i1-3]+)?|résultat(?: net| d.exploitation)?|marge brute"
    r"|(?:resultado|beneficio|lucro|margen|margem)(?: (?:brut[oa]|neto|líquido|operativo|operacional))?"
    r"|(?:영업|당기순|순|매출총)이익|(?:営業|経常|当期純|純|売上総)利益|(?:净|营业)利润|毛利)"
    r"(?:\s*[/(].{0,30}| (?:or|and|before|after|for|from|vor|nach) .{1,40})?[\s*:%]*$"
)
_SALES = r"(?i)\bsales\s*(?:$|[-–:(])"
"""Not "Sales support"."""
_PAID_OUT = r"(?i)\b(?:paid|made|given|awarded|charitable|goods)\b|\bdues (?:and|&) subscriptions"
_PROFIT_TAX = (
    r"(?i)^[\d\W]*(?:(?:(?:corporate|federal) )?income tax(?:es)?|corporat(?:e|ion) tax|taxation"
    r"|tax on profits?|ertrags?steuern|körperschaftsteuer|impôts? sur les (?:sociétés|bénéfices)"
    r"|impuesto (?:de|sobre) sociedades|imposto de renda|법인세|法人税等?|所得税)(?: charge)?\W*$"
)
_CARRIED = {
    "opening": r"(?i)\bb/f(?:wd)?\b|brought forward",
    "closing": r"(?i)\bc/f(?:wd)?\b|carried forward",
}
_HELD = ("stock", "held_line")
_RANGE = r"\s*([456])\d{2,}\b"
"""Charts of accounts keep each of these ranges to one side, and mix other income and costs in later ones."""


@lru_cache(maxsize=4096)
def kind_of_line(label: str) -> LineKind:
    """Empty if the name doesn't tell."""
    if re.match(RESULT, label):
        return "result"
    is_income = name_says(label, "income_line") or bool(re.search(_SALES, label))
    if name_says(label, "cost_line"):
        # "Cost of sales" is a cost, and "Other income and expenses" is both.
        return "" if is_income and re.search(r"(?i)[/&]|\b(?:and|und|et|y|e)\b", label) else "cost"
    if name_says(label, "likely_cost"):
        return "" if is_income else "likely_cost"
    return "income" if is_income else ""


def sign_of_line(label: str) -> int:
    """1 for what surely adds to a profit, -1 for what surely takes from it, and otherwise 0."""
    return 0 if name_says(label, "unclear_line") else {"income": 1, "cost": -1}.get(kind_of_line(label), 0)


def leaning_of_line(label: str) -> int:
    """As `sign_of_line`, but also for what is only likely, as Grants are income and Rent is a cost."""
    if kind := kind_of_line(label):
        return {"income": 1, "result": 0}.get(kind, -1)
    return int(name_says(label, "likely_income") and not re.search(_PAID_OUT, label))


def signs_of_lines(labels: Sequence[str]) -> dict[str, int]:
    """Each line's sign by its name, or else by the other names in its range of account numbers."""
    signs = {label: sign_of_line(label) for label in labels}
    ranges: dict[str, list[str]] = {}
    for label in labels:
        if number := re.match(_RANGE, label):
            ranges.setdefault(number[1], []).append(label)
    # Numbers that all start alike may run through both sides.
    for lines in (lines for lines in ranges.values() if len(lines) < len(labels)):
        told = {signs[label] for label in lines} - {0} or set(map(leaning_of_line, lines)) - {0}
        if len(told) == 1:
            plain = [x for x in lines if not name_says(x, "unclear_line") and kind_of_line(x) != "result"]
            signs |= dict.fromkeys(plain, told.pop())
    return signs | dict.fromkeys(_taxes_on_profit(signs), -1)


def _taxes_on_profit(signs: dict[str, int]) -> list[str]:
    """A business's one line of income tax. A state has several taxes, which are its income."""
    taxes = [label for label in signs if re.match(_PROFIT_TAX, label)]
    earns = any(sign > 0 and not re.match(r"(?i)other|non", label) for label, sign in signs.items())
    has_duties = any(re.search(r"(?i)\b(?:vat|duty|duties|excise)\b", label) for label in signs)
    return taxes if len(taxes) == 1 and earns and -1 in signs.values() and not has_duties else []


def is_bare(label: str) -> bool:
    """Whether it is no more than a word such as Income or Expenses, or a heading such as "Income from:"."""
    word = re.sub(r"(?: and endowments)?(?: from| on)?\W*$", "", label.strip().lower())
    return not {word, word.removesuffix("s")}.isdisjoint(vocabulary()["bare_side"])


@lru_cache(maxsize=4096)
def end_of_line(label: str) -> str:
    """`opening` or `closing` for a balance at one end of a period, and otherwise empty."""
    words, is_held = words_in(label), name_says(label, *_HELD)
    for end, carried in _CARRIED.items():
        is_named = name_says(label, f"{end}_line") and (is_held or len(words) == 1)
        is_named = is_named or (is_held and name_says(label, f"likely_{end}"))
        # "West End warehouse" says more than a balance does.
        known = (f"{end}_line", f"likely_{end}", "end_filler", *_HELD)
        if re.search(carried, label) or (is_named and all(name_says(word, *known) for word in words)):
            return end
    return "closing" if words[1:] == ["balance"] and name_says(words[0], "held_line") else ""


def is_bare_end(label: str) -> bool:
    """Whether it doesn't say what it is the opening or the close of."""
    return len(words_in(label)) == 1 and not name_says(label, *_HELD)


@lru_cache(maxsize=4096)
def side_of_balance(label: str) -> str:
    """`asset` or `claim` for a line of a balance sheet, and otherwise empty."""
    if name_says(label, "moving_line") or (sign_of_line(label) and not name_says(label, "accumulated")):
        return ""
    if name_says(label, "claim_line", "likely_claim"):
        return "claim"
    return "asset" if name_says(label, "asset_line") else ""


def leading_lines(labels: Sequence[str]) -> list[str]:
    """What a statement comes to: its closing balance, and then its last net figure or result."""
    closing = [label for label in labels if end_of_line(label) == "closing" and not is_bare_end(label)]
    if not closing and "opening" in map(end_of_line, labels):
        closing = [label for label in labels if end_of_line(label) == "closing"]
    nets = [x for x in labels if "%" not in x and (kind_of_line(x) == "result" or re.match(r"(?i)net\b", x))]
    return list(dict.fromkeys([*closing[-1:], *nets[-1:]]))
