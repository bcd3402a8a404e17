"""What a cell's label says about its rows, in several languages."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from importlib.resources import files

import yaml

from nbagents.records.semantics import Label
from nbagents.records.tables import Column
from nbagents.sources.line_names import RESULT, kind_of_line


def folded(label: object) -> str:
    """Without case, accents or the punctuation between words."""
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", str(label).casefold()))
    return unicodedata.normalize("NFC", " ".join(re.split(r"[\s_.,:;()*]+", letters)).strip())


@cache
def labels_of(kind: str) -> frozenset[str]:
    return frozenset(map(folded, _lists()[kind].split(",")))


def among(labels: Iterable[str], *kinds: str) -> list[str]:
    """Those labels that are of one of these kinds."""
    return [label for label in labels if any(folded(label) in labels_of(kind) for kind in kinds)]


def holding(labels: Iterable[str], *kinds: str) -> list[str]:
    """Those labels that hold a word of one of these kinds, and don't deny it."""
    found = (label for label in labels if any(speaks_of(label, labels_of(kind)) for kind in kinds))
    return [label for label in found if not among(re.split(r" |(?=n['’]t)", folded(label)), "negation")]


def are_versions(labels: Sequence[str]) -> bool:
    """Whether labels name figures that overlap, as Actual and Budget do, or Revenue and Gross profit."""
    return has_result(labels) or 1 < len(among(labels, "scenario")) >= len(labels) / 2


def has_result(labels: Sequence[str]) -> bool:
    """Whether a line such as Gross profit stands among the lines of a statement."""
    results = [label for label in labels if re.match(RESULT, label)]
    # A single word, such as Surplus or Result, may be a kind of stock or a stage.
    is_named_in_full = any(len(re.findall(r"\w+", label)) > 1 for label in results) and len(labels) > 2
    return is_named_in_full or (bool(results) and sum(map(bool, map(kind_of_line, labels))) > 1)


def speaks_of(text: str, words: Iterable[str]) -> bool:
    """Whether a text holds one of these words. Only Latin letters bound one, as Korean attaches particles."""
    words = frozenset(words)
    return bool(words and _any_of(words).search(folded(text)))


@lru_cache(maxsize=256)
def _any_of(words: frozenset[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z0-9])(?:{'|'.join(re.escape(folded(word)) for word in words)})(?![a-z0-9])")


@cache
def _lists() -> dict[str, str]:
    return dict(yaml.load(files(__package__).joinpath("labels.yaml").read_bytes(), yaml.CSafeLoader))


def as_written(column: Column, labels: list[Label]) -> list[Label]:
    """The semantics' labels as the column spells them, since they match in any case."""
    if column.type != "text":
        return labels
    spelt = [
        [x for x in column.labels if x.strip().lower() == str(y).strip().lower()] or [str(y)] for y in labels
    ]
    return [label for spellings in spelt for label in spellings]
