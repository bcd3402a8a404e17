"""A table's name without the period in it, for titles that must still be true of next month's data."""

import re

from nbagents.sources.snapshots.series_names import series_name

_ALSO_WORDS = ("out", "set", "gen", "ago", "led", "lip", "sie", "kas", "eki", "ara", "des", "pro")
"""Short names of months in other languages."""


def lasting_name(table: str) -> str:
    """`sales` for sales_jan or sales_2025_01, and nothing for a name that is only a period."""
    words = []
    for part in table.split("_"):
        if (name := series_name(part)).is_period and part not in _ALSO_WORDS:
            words += name.words
        elif not re.fullmatch(r"\d\d", part):
            words.append(part)
    # A file that is named by digits alone gets "table" before them.
    return "" if words == ["table"] != [table] else "_".join(words)
