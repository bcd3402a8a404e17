"""The names of columns and results, as a reader would write them."""

import re

from nbagents.language.formatting import printable

_INITIALS = re.compile(
    "aov|arpu|arr|b2b|b2c|cac|cagr|cogs|cpa|cpc|crm|csat|ctr|ebit|ebitda|fte|gdp|gmv|id|kpi|ltv|mrr|mtd|nps|"
    "qtd|roas|roi|sku|sla|url|vat|ytd|chf|cny|eur|gbp|jpy|krw|usd|q[1-4]|h[12]"
)
# The capitals in iPhone, eBay, kWh and SKUs start no word.
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_LONGEST_INITIALS = 3


def readable_name(name: str) -> str:
    """Words in place of customer_id, netRevenue or QTY_SOLD. A label that is data must not be given."""
    name = printable(name).strip()
    if " " in name and "_" not in name:
        return name[:1].upper() + name[1:] if name.islower() else name
    parts = _HUMP.sub(" ", name).replace("_", " ").split()
    is_shouted = name.isupper() and len(name) > _LONGEST_INITIALS

    def in_its_case(part: str) -> str:
        if _INITIALS.fullmatch(part.lower()):
            return part.upper()
        is_hump = part.istitle() and "_" not in name and len(part) > 1
        return part.lower() if is_shouted or is_hump else part

    words = list(map(in_its_case, parts))
    if words and words[0].islower():
        words[0] = words[0].capitalize()
    return " ".join(words) or name
