"""`--read [SCOPE:]KEY=VALUE`, where a key is a setting or a column, and a scope is a file, sheet or table."""

import codecs
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import Self

from nbagents.errors import InputError
from nbagents.sources.names import loose

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " ", "none": "\x1f"}
ORDERS = ("dmy", "mdy", "ymd")
MARKS = {"decimal-point": ".", "decimal-comma": ","}
TYPES = ("text", "code", "number", "integer", "date", "datetime", "boolean")
COLUMN_READINGS = (*TYPES, *ORDERS, *MARKS)
FINDING_KEYS = ("encoding", "separator", "quote", "sheet", "header", "tables", "hidden", "formulas")
"""The settings that are needed before a table's columns are known."""

_RANGE = r"[1-9]\d{0,11}(-[1-9]\d{0,11})?"
_ROWS = (rf"{_RANGE}(, ?{_RANGE})*", "row numbers, such as 7 or 7,12-15")
_SETTINGS = {
    "encoding": (r"[\w-]+", "an encoding, such as utf-8, cp1252 or cp949"),
    "separator": (rf"{'|'.join(SEPARATORS)}|\\t|[\t -!#-~]", f"one character, or {', '.join(SEPARATORS)}"),
    "quote": ("double|single|none", "double, single or none"),
    "sheet": (".+", "a sheet's name"),
    "header": (f"{_RANGE}|none", "a row number, a range such as 3-4, or none"),
    "skip": _ROWS,
    "keep": _ROWS,
    "totals": ("drop|keep|confirmed", "drop, keep or confirmed"),
    "tables": ("apart|together", "apart or together"),
    "fill": (".+", "columns such as 'Region|Town', or none"),
    "hidden": ("keep|skip", "keep or skip"),
    "formats": ("apply|ignore", "apply or ignore"),
    "formulas": ("missing|ignore", "missing or ignore"),
    "combine": ("yes|no|confirmed", "yes, no or confirmed"),
    "overlap": ("drop|keep", "drop or keep"),
    "decimal": ("point|comma", "point or comma"),
    "dates": ("|".join(ORDERS), ", ".join(ORDERS)),
    "missing": (".+", "marks such as 'NA|-999', or none"),
}


@dataclass(frozen=True)
class ReadItem:
    key: str
    value: str

    @classmethod
    def parse(cls, text: str) -> Self:
        key, _, value = text.rpartition("=")
        return cls(key.strip(), value.strip() or value)

    @property
    def name(self) -> str:
        """The key without its scope."""
        return self.key.rpartition(":")[2]

    def __str__(self) -> str:
        return f"{self.key}={self.value}"

    def is_for(self, name: str, scopes: Collection[str]) -> bool:
        scope = loose(self.key.rpartition(":")[0])
        if "*" in scope and loose(self.name) == loose(name):
            return any(fnmatchcase(loose(each), scope.replace("[", "[[]")) for each in scopes)
        return loose(self.key) in {loose(name), *(loose(f"{scope}:{name}") for scope in scopes)}


@dataclass(frozen=True)
class ReadOptions:
    """What the user gave now, and what an earlier run remembered, as seen from one file or table."""

    given: tuple[ReadItem, ...] = ()
    remembered: tuple[ReadItem, ...] = ()
    scopes: tuple[str, ...] = ()
    used: set[ReadItem] = field(default_factory=set)
    """Shared by every view, so that an option which nothing took can be reported."""

    @classmethod
    def parse(cls, read: Sequence[str]) -> Self:
        return cls(tuple(map(_checked, [read] if isinstance(read, str) else read)))

    def within(self, *scopes: str) -> Self:
        return replace(self, scopes=(*self.scopes, *scopes))

    def remembering(self, reading: Sequence[str]) -> Self:
        return replace(self, remembered=tuple(map(ReadItem.parse, reading)))

    def every(self, key: str) -> list[str]:
        items = self._matching(self.given, key, for_column=False)
        self.used.update(items)
        return [item.value for item in items]

    def setting(self, key: str) -> str:
        return next(reversed(self.every(key)), "")

    def recalled(self, key: str) -> str:
        return next((item.value for item in self._matching(self.remembered, key, for_column=False)), "")

    def either(self, key: str) -> str:
        return self.setting(key) or self.recalled(key)

    def to_repeat(self, *keys: str) -> list[str]:
        """Those of these settings that are in force, as items for a later run."""
        return [f"{key}={value}" for key in keys if (value := self.either(key))]

    def column(self, name: str, names: Collection[str]) -> list[str]:
        """The readings given for a column. An item that spells another column exactly is not for this one."""
        items = self._matching(self.given, name, for_column=True)
        items = [item for item in items if item.key == name or item.key not in names]
        self.used.update(items)
        return [item.value for item in items]

    def recalled_column(self, name: str) -> list[str]:
        return [item.value for item in self.remembered if item.key == name and not _is_setting(item)]

    def rows(self, key: str) -> list[slice]:
        """The rows that `skip` or `keep` names, counted from 0."""
        ranges = [part.split("-") for value in self.every(key) for part in value.split(",")]
        return [slice(int(ends[0]) - 1, int(ends[-1])) for ends in ranges]

    def check_all_used(self, names: Sequence[str]) -> None:
        for item in self.given:
            if item not in self.used:
                closest = get_close_matches(item.key, names, n=3, cutoff=0.4) or names[:3]
                raise InputError(
                    f"--read {item} applies to no column, table or file here. "
                    f"The closest names are {', '.join(closest)}."
                )

    def _matching(self, items: Sequence[ReadItem], name: str, for_column: bool) -> list[ReadItem]:
        """The most particular last."""
        found = [item for item in items if item.is_for(name, self.scopes)]
        found = [item for item in found if _is_setting(item) != for_column]
        return sorted(found, key=lambda item: ":" in item.key)


def _is_setting(item: ReadItem) -> bool:
    """A column may be called `Header` or `Sheet`, and then its value tells."""
    return item.name.lower() in _SETTINGS and (item.value not in COLUMN_READINGS or item.name == "dates")


def _checked(text: str) -> ReadItem:
    item = ReadItem.parse(text)
    if not item.key or not item.value:
        raise InputError(f"--read takes KEY=VALUE, such as header=3 or Date=dmy, not {text!r}.")
    key = item.name.lower()
    if not _is_setting(item):
        if item.value.lower() not in COLUMN_READINGS:
            raise InputError(
                f"Bad option --read {item}. A column takes one of {', '.join(COLUMN_READINGS)}. "
                f"The other keys are {', '.join(_SETTINGS)}."
            )
        return replace(item, value=item.value.lower())
    pattern, takes = _SETTINGS[key]
    if not re.fullmatch(pattern, item.value) or (key == "encoding" and not _is_encoding(item.value)):
        raise InputError(f"Bad option --read {item}: {key} takes {takes}.")
    return item


def _is_encoding(name: str) -> bool:
    try:
        return codecs.lookup(name)._is_text_encoding
    except LookupError:
        return False
