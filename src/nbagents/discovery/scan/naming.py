"""What a column's name, or a label, says it is."""

from functools import cache, lru_cache
from importlib.resources import files

import yaml

from nbagents.semantics.column_roles import says, words_in

_SHARED = ("price", "pieces", "discount")


@cache
def _words() -> dict[str, list[str]]:
    text = files(__package__).joinpath("name_words.yaml").read_text(encoding="utf-8")
    return {kind: words.split() for kind, words in yaml.load(text, yaml.CSafeLoader).items()}


@lru_cache(maxsize=20_000)
def is_named(name: str, *kinds: str) -> bool:
    """Whether a name holds a word from one of these lists of name_words.yaml."""
    if says(name, *(kind for kind in kinds if kind in _SHARED)):
        return True
    words = set(words_in(name))
    words |= {word.removesuffix("s") for word in words}
    known = (word for kind in kinds for word in _words()[kind])
    return any(word in words if word[0] < "\u0250" else word in name for word in known)


def snake_case(name: str) -> str:
    """An identifier for a name in any script."""
    pieces = "".join(
        f"_{letter}" if letter.isupper() and before.islower() else letter if letter.isalnum() else "_"
        for before, letter in zip(f" {name}", name, strict=False)
    )
    joined = "_".join(filter(None, pieces.lower().split("_")))
    return joined if joined.isidentifier() else f"value_{joined}".rstrip("_")


def is_filler(word: str) -> bool:
    return word.isdigit() or (word.isascii() and len(word) < 3) or word in _words()["filler"]
