"""What a column's name says that it holds, by the lists of vocabulary.yaml."""

import re
from functools import cache, lru_cache
from importlib.resources import files

import yaml

from nbagents.sources.names import words_of

# In German a Quote is a rate, and comes last.
_IDIOMS = {
    "quote ": "quotation ",
    "usage amount": "usage quantity",
    "pricing per unit": "unit",
}
"""Words that mean something else together."""
_WHOLE_NAMES = {"net": "net amount", "item cost": "unit cost"}
_IDIOM = re.compile(rf"\b(?:{'|'.join(_IDIOMS)})\b")


@cache
def vocabulary() -> dict[str, list[str]]:
    text = files(__package__).joinpath("vocabulary.yaml").read_text(encoding="utf-8")
    return {kind: words.split() for kind, words in yaml.load(text, yaml.CSafeLoader).items()}


def words_in(name: str) -> list[str]:
    """Without digits, with % as a word, and with "per" for the slash of a quotient."""
    return _spaced(name).split()


@lru_cache(maxsize=20_000)
def _spaced(name: str) -> str:
    name = _WHOLE_NAMES.get(name.lower().replace("_", " "), name)
    spaced = words_of(_quotient().sub(" per ", name).replace("%", " percent "))
    spaced = " ".join(re.findall(r"[^\W\d]+", spaced))
    return _IDIOM.sub(lambda found: _IDIOMS[found[0]], spaced)


@cache
def _quotient() -> re.Pattern[str]:
    divisors = "|".join(vocabulary()["divisor"])
    return re.compile(rf"(?i)/[\s_]*(?=(?:{divisors})(?![^\W\d_]))")


@lru_cache(maxsize=20_000)
def name_says(name: str, *kinds: str) -> bool:
    """Whether a name holds a word from one of these lists."""
    written = set(words_in(name))
    # "Hour" places a row in time, but "hours" is a quantity.
    words = written | {f"={word}" for word in written}
    words |= set() if "code" in kinds else {word.removesuffix("s") for word in written}
    whole, endings, unspaced = _forms(kinds)
    if not whole.isdisjoint(words) or any(word.endswith(endings) for word in words):
        return True
    return not name.isascii() and any(word in name.lower() for word in unspaced)


@cache
def _forms(kinds: tuple[str, ...]) -> tuple[frozenset[str], tuple[str, ...], tuple[str, ...]]:
    """The lists' words by how they match: whole, as the end of a compound, or anywhere."""
    known = [word for kind in kinds for word in vocabulary()[kind]]
    endings = tuple(word[1:] for word in known if word[0] == "-")
    return frozenset(known), endings, tuple(word for word in known if not word[0].isascii())
