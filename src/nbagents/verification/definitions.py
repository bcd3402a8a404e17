"""Reading a definition: what it builds on, and whether it gives its value away."""

import re
from collections.abc import Sequence

from nbagents.records.results import Calculation

_NUMERAL = re.compile(r"(?<![\w.-])\d[\d,]*(?:\.\d+)?(?![\d-])")
_STATES_RESULT = re.compile(r"(?:\b(?:i\.e\.|which is|that is|namely|comes to|result(?: is|:))|→|≈)[\s,]*$")
_ONE_OF_SEVERAL = r"(?:\bor\b|\bto\b|\bthrough\b|\bvs\b|\band\b|[,/|…]|\.\.)"


def builds_on(item: Calculation, name: str) -> bool:
    """Whether a definition names another result. Korean and Japanese set no space after a name."""
    return bool(re.search(rf"(?<![A-Za-z0-9_]){re.escape(name)}(?![A-Za-z0-9_])", item.definition))


def worth_checking(calculations: Sequence[Calculation]) -> list[Calculation]:
    """For `--validate priority`: all of high importance, the first of the rest, and what those build on."""
    high, medium, low = (
        [item for item in calculations if item.importance == importance]
        for importance in ("high", "medium", "low")
    )
    if len(calculations) > 50:
        chosen = high + medium[:10]
    elif len(calculations) > 20:
        chosen = high + medium[:15]
    else:
        chosen = high + medium + low[:5]
    for item in chosen:  # Grows as it goes.
        chosen += [other for other in calculations if other not in chosen and builds_on(item, other.name)]
    return chosen


def gives_away(definition: str, calculation: Calculation) -> bool:
    """Whether a definition holds its own value, so that its check would not be blind."""
    if calculation.kind == "derived":
        return False
    if isinstance(calculation.value, str):
        return _names_label(definition, calculation.value)
    if _spells_out(definition, [item for item in calculation.items if isinstance(item, str)]):
        return True
    cells = calculation.items or [cell for row in calculation.rows for cell in row[len(calculation.keys) :]]
    numbers = [abs(cell) for cell in [calculation.value, *cells] if isinstance(cell, int | float)]
    for match in _NUMERAL.finditer(definition):
        text = match[0].replace(",", "")
        # Short numerals are usually thresholds ("top 5", "times 100") that equal a value by chance.
        telling = len(text.replace(".", "").strip("0")) >= (5 if cells else 3)
        if telling or _STATES_RESULT.search(definition[: match.start()]):
            decimals = len(text.partition(".")[2])
            if any(round(number, decimals) == float(text) for number in numbers):
                return True
    return False


def _spells_out(definition: str, labels: list[str]) -> bool:
    """Whether just these labels stand in brackets, or after words that announce a result."""
    if len(labels) < 2:
        return any(_names_label(definition, label) for label in labels)
    label = rf"""["']?(?:{"|".join(map(re.escape, labels))})["']?"""
    whole = rf"{label}(?:(?:,? and |, ?){label}){{{len(labels) - 1}}}(?=[)\]}}.;]|$)"
    openings = (definition[: match.start()] for match in re.finditer(whole, definition))
    return any(before.endswith(("(", "[", "{")) or _STATES_RESULT.search(before) for before in openings)


def _names_label(definition: str, label: str) -> bool:
    """Listing the label among the possible answers is fine."""
    if len(label) < 2 or label in ("true", "false"):
        return False
    word = rf"""["']?(?<![\w{{]){re.escape(label)}(?![\w}}])["']?"""
    quoted = {text for _, text in re.findall(r"""(?<!\w)(["'])(.+?)\1""", definition)}
    if quoted > {label} and not re.search(rf"\(\s*{word}\s*\)", definition):
        return False  # A rule such as: 'Yes' if it is complete, else 'No'.
    listed = re.search(rf"{_ONE_OF_SEVERAL}\s*{word}|{word}\s*{_ONE_OF_SEVERAL}", definition)
    return bool(re.search(word, definition)) and not listed
