"""The names and figures that a chart prints."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time

from babel.dates import format_skeleton

from nbagents.charting.chart_grid import Track, moment_of
from nbagents.language.formatting import NO_VALUE, format_cells, format_key, format_value, printable
from nbagents.language.phrases import locale_of, phrases_for
from nbagents.records.results import Cell, Field

LETTERS_ACROSS = 84
"""How many letters of a label fit side by side under a chart."""


@dataclass(frozen=True)
class ChartWords:
    labels: Mapping[str, str]
    language: str

    def say(self, phrase: str, **slots: object) -> str:
        return phrases_for(self.language, "charts")[phrase].format(**slots)

    def name(self, column: Field) -> str:
        spaced = column.name.replace("_", " ").capitalize() if column.name.islower() else column.name
        return printable(self.labels.get(column.name, spaced))

    def label(self, *columns: Field) -> str:
        """The columns' names with their unit, which is said once."""
        names, unit = ", ".join(map(self.name, columns)), printable(columns[0].unit)
        return f"{names} ({unit})" if unit and unit.lower() not in names.lower().split() else names

    def keys(self, keys: Sequence[Cell], column: Field, *, is_dated: bool = False) -> list[str]:
        if not is_dated and column.kind != "date":
            return [self._key(key, column) for key in keys]
        moments = {key: moment_of(key) for key in keys if key is not None}
        skeletons, locale = date_skeletons(list(moments.values())), locale_of(self.language)
        if all(len(str(key)) == len("2025-01") for key in moments):
            skeletons = ("MMM", "y")
        whole = {"Hm": ("yMMMd", "Hm"), "MMMd": ("yMMMd",), "MMM": ("yMMM",), "y": ("y",)}[skeletons[0]]
        texts = {
            k: " ".join(format_skeleton(s, at, locale=locale) for s in whole) for k, at in moments.items()
        }
        return [NO_VALUE if key is None else texts[key] for key in keys]

    def figures(self, tracks: Sequence[Track]) -> list[list[str]]:
        """The values of series that share an axis, as a table of the same rows and columns prints them."""
        columns: dict[Field, list[float]] = {}
        for track in tracks:
            columns.setdefault(track.column, []).extend(track.numbers)
        beside = list(columns.values())
        texts = {column: format_cells(own, column, self.language, beside) for column, own in columns.items()}
        return [["" if v is None else texts[track.column][v] for v in track.values] for track in tracks]

    def _key(self, key: Cell, column: Field) -> str:
        if isinstance(key, int | float):
            return format_key(key, self.language)
        return format_value(key, column.kind, "", self.language).strip() or NO_VALUE


def date_skeletons(moments: Sequence[datetime]) -> tuple[str, str]:
    """What tells these dates apart, as coarse as they allow, and what they have more in common."""
    if any(moment.time() != time() for moment in moments):
        return "Hm", "yMMMd"
    if any(moment.day != 1 for moment in moments) or len(moments) == 1:
        return "MMMd", "y"
    return ("MMM", "y") if any(moment.month != 1 for moment in moments) else ("y", "")


def letters_in(text: str) -> int:
    """An East Asian letter is as wide as two."""
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in text)
