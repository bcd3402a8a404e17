"""What the name of a line in a profit and loss statement says of it."""

import re
from functools import lru_cache
from typing import Literal

from nbagents.sources.name_meanings import name_says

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
