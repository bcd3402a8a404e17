"""The phrase catalogue: every fixed word that a report can hold, in catalogue/<language>/<area>.toml."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Literal

from babel import Locale, UnknownLocaleError

Area = Literal[
    "report",
    "numbers",
    "charts",
    "recipes",
    "reading",
    "cell_values",
    "semantics",
    "periods",
    "changes",
    "claims",
    "new_data",
    "workbook",
    "slides",
]
EAST_ASIAN = ("ko", "zh", "ja")
_CATALOGUE = files(__package__) / "catalogue"


@cache
def locale_of(language: str) -> Locale:
    """The locale for a code such as de or pt-BR, and English for an unknown one."""
    try:
        return Locale.parse(language.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        return Locale("en")


def catalogue_language(language: str) -> str:
    """The language whose phrases serve a locale: pt for pt_BR, and en for one that the catalogue lacks."""
    code = locale_of(language).language
    return code if (_CATALOGUE / code).is_dir() else "en"


@cache
def phrases_for(language: str, area: Area = "report") -> Mapping[str, str]:
    """One area's phrases, by `key` or `group.key`. Every language has all of them, so none mixes two."""
    text = (_CATALOGUE / catalogue_language(language) / f"{area}.toml").read_text("utf-8")
    phrases: dict[str, str] = {}
    for name, entry in tomllib.loads(text).items():
        phrases |= {name: entry} if isinstance(entry, str) else {f"{name}.{key}": entry[key] for key in entry}
    return phrases
