"""Which version of a figure a column or a label is named as: what happened, or what was meant to."""

import re
from typing import Literal, NamedTuple

from nbagents.sources.name_meanings import name_says, vocabulary, words_in

Side = Literal["actual", "budget", "target"]
SIDES: tuple[Side, ...] = ("actual", "budget", "target")
_YEARS: dict[Side, str] = {"actual": "ty|cy|(?:this|current) year", "target": "ly|py|(?:last|prior) year"}


class Version(NamedTuple):
    side: Side | None
    """A budget is an amount, while a target or a forecast can be of anything."""
    subject: frozenset[str]
    """The name's other words and its numbers, as "sales" and "2025" in "Sales budget 2025"."""

    @property
    def is_planned(self) -> bool:
        return self.side in SIDES[1:]


ACTUAL = Version("actual", frozenset())


def version_of(name: str) -> Version:
    sides = [side for side in SIDES if name_says(name, side)]
    if not sides and (by_year := _by_year(name)):
        return by_year
    if len(sides) != 1 and "actual" in sides:  # "Actual vs budget" is a difference.
        sides = []
    unspaced = "|".join(word for side in sides for word in vocabulary()[side] if not word[0].isascii())
    words = words_in(re.sub(unspaced, " ", name) if unspaced else name)
    subject = [word for word in words if not name_says(word, *sides)]
    return Version(sides[0] if sides else None, frozenset([*subject, *re.findall(r"\d+", name)]))


def _by_year(name: str) -> Version | None:
    """Beside "Sales TY", "Sales LY" is a figure to compare with, as a target is."""
    for side, pattern in _YEARS.items():
        rest, count = re.subn(rf"\b(?:{pattern})\b", "", " ".join(words_in(name)))
        if count and name_says(rest, "money", "quantity") and not name_says(rest, "relative", "versus"):
            return Version(side, frozenset([*rest.split(), *re.findall(r"\d+", name)]))
    return None


def names_only_a_version(name: str) -> bool:
    """As "Actual", "Budget FY25" and "Prior YTD" do, which don't say what they are of."""
    subject = version_of(name).subject
    return bool(words_in(name)) and all(word.isdigit() or word in vocabulary()["version"] for word in subject)


def split_version(name: str) -> tuple[str, str]:
    """ "Jan 2026 Budget" as "Budget" and "Jan 2026"."""
    parts = [part for part in re.split(r"[\s_]+", name) if re.search(r"\w", part)]
    own = [part for part in parts if name_says(part, *SIDES)]
    return " ".join(own), " ".join(part for part in parts if part not in own)
