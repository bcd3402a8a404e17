"""What the name of a line in a profit and loss statement says of it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from nbagents.sources.name_meanings import name_says, vocabulary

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
    return signs


def is_bare(label: str) -> bool:
    """Whether it is no more than a word such as Income or Expenses."""
    word = label.strip().lower()
    return not {word, word.removesuffix("s")}.isdisjoint(vocabulary()["bare_side"])
