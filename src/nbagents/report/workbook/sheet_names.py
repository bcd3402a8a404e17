"""Names for sheets that every spreadsheet accepts."""

import re
from itertools import count

from nbagents.language.formatting import printable

LONGEST_NAME = 31
"""In UTF-16 units."""


class SheetNames:
    def __init__(self) -> None:
        self._taken = {"history"}  # Excel's own

    def take(self, wanted: str) -> str:
        """The start of `wanted`, with a number if another sheet has that."""
        words = " ".join(re.sub(r"[\[\]:*?/\\!]", " ", printable(wanted).replace("'", "’")).split())
        endings = (f" ({number})" if number > 1 else "" for number in count(1))
        names = (_cut(words.rstrip(".。") or "_", LONGEST_NAME - len(end)) + end for end in endings)
        name = next(name for name in names if name.upper().casefold() not in self._taken)
        self._taken.add(name.upper().casefold())
        return name


def _cut(text: str, longest: int) -> str:
    """Between words if that keeps most of it, and never within a figure."""
    units = text.encode("utf-16-le")
    if len(units) <= 2 * longest:
        return text
    start = units[: 2 * longest].decode("utf-16-le", "ignore")
    words = start.rpartition(" ")[0]
    kept = words if len(words) > longest * 0.6 else start[:-1].rstrip("0123456789.,") or start[:-1]
    return kept.rstrip(" ,.;(") + "…"
