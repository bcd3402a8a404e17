"""Finds the words that make a sentence a claim: rankings, directions, quantifiers and quantities."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from nbagents.evidence.formatting import locale_of

RANKINGS = ("high", "low", "rank", "place")
OPPOSITES = {"high": "low", "low": "high", "up": "down", "down": "up"}
_WITHOUT_WORD_BOUNDARIES = ("ko", "zh", "ja")


@dataclass(frozen=True)
class Claim:
    kind: str
    words: str


def find_claims(sentence: str, language: str) -> list[Claim]:
    patterns = _patterns(locale_of(language).language)
    for kind, pattern in patterns:
        if kind == "aside":
            sentence = pattern.sub("_", sentence)
        elif kind == "hedge":
            sentence = pattern.split(sentence, maxsplit=1)[0]
    return [Claim(kind, match[0]) for kind, pattern in patterns for match in pattern.finditer(sentence)]


@cache
def _patterns(language: str) -> tuple[tuple[str, re.Pattern[str]], ...]:
    """English too, since a report in any language may fall back on it."""
    words = tomllib.loads(files(__package__).joinpath("claim_words.toml").read_text("utf-8"))
    patterns = []
    for code in dict.fromkeys([language, "en"]):
        edge = "" if code in _WITHOUT_WORD_BOUNDARIES else r"\b"
        for kind, options in words.get(code, {}).items():
            patterns.append((kind, re.compile(f"{edge}(?:{'|'.join(options)}){edge}", re.IGNORECASE)))
    return tuple(patterns)
