"""The names of months and weekdays. Babel has them too, but would load each language's whole locale."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

Width = Literal["wide", "abbreviated"]
WIDTHS: tuple[Width, ...] = ("wide", "abbreviated")
COMMON_LANGUAGES = "en de fr es it pt nl"


def month_names(language: str, width: Width, *, alone: bool = False) -> dict[int, str]:
    """From 1 for January. They are as in a date, unless they stand `alone`."""
    months = _names()[language]["months"]
    return dict(enumerate(months.get(f"{width}_alone" if alone else width, months[width]).split("|"), 1))


def weekday_names(language: str, width: Width) -> dict[int, str]:
    """From 0 for Monday."""
    return dict(enumerate(_names()[language]["weekdays"][width].split("|")))


@cache
def _names() -> dict[str, dict[str, dict[str, str]]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
