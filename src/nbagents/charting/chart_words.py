"""The names and figures that a chart prints."""

import math
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, time

from babel.dates import format_skeleton

from nbagents.charting.chart_grid import Track, moment_of
from nbagents.language.formatting import (
    NO_VALUE,
    format_cells,
    format_compact,
    format_key,
    format_number,
    format_ticks,
    format_value,
    printable,
    unit_label,
    with_unit,
)
from nbagents.language.phrases import locale_of, phrases_for
from nbagents.language.readable_names import readable_name
from nbagents.language.units import Unit
from nbagents.records.results import Cell, Field

LETTERS_ACROSS = 84
"""How many letters of a label fit side by side under a chart."""
LONG = 100_000
"""Figures from here on are shortened, and from a tenth of it if there are more than a few."""
FEW_FIGURES = 8
FEW_PRICES = 12
"""More figures than this leave their currency's symbol to the axis."""


@dataclass(frozen=True)
class ChartWords:
    labels: Mapping[str, str]
    language: str

    def say(self, phrase: str, **slots: object) -> str:
        return phrases_for(self.language, "charts")[phrase].format(**slots)

    def name(self, column: Field) -> str:
        name = printable(self.labels.get(column.name) or readable_name(column.name))
        return name[:1].upper() + name[1:] if column.is_key and name.islower() else name

    def label(self, *columns: Field) -> str:
        """The columns' names with their unit, which is said once."""
        names, unit = ", ".join(map(self.name, columns)), columns[0].unit
        shown = unit_label(unit, self.language)
        is_said = {unit.lower(), shown.lower()} & {word.strip("()") for word in names.lower().split()}
        return f"{names} ({shown})" if shown and not is_said else names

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
        """The values of series that share an axis. They read as in a table, unless they are long."""
        columns: dict[Field, list[float]] = {}
        for track in tracks:
            columns.setdefault(track.column, []).extend(track.numbers)
        beside = list(columns.values())
        texts = {column: format_cells(own, column, self.language, beside) for column, own in columns.items()}
        sizes = sorted({abs(number) for own in beside for number in own}, reverse=True)
        if sizes and sizes[0] >= (LONG if len(sizes) <= FEW_FIGURES else LONG / 10):
            # The leader must read as larger than the next.
            leaders = ({format_compact(size, self.language, n) for size in sizes[:2]} for n in range(3, 6))
            digits = next((n for n, own in enumerate(leaders, 3) if len(own) == len(sizes[:2])), 3)
            for column, own in texts.items():
                unit = column.unit if len(sizes) <= FEW_PRICES else ""
                if not Unit.of(column.unit).is_percentage:
                    own |= {n: self._short(n, text, unit, digits) for n, text in own.items()}
        elif sizes and sizes[0] >= LONG / 10:
            for column, own in texts.items():
                if not Unit.of(column.unit).is_percentage:
                    own |= {n: format_number(n, 0, self.language) for n in own if abs(n) >= 10}
        return [["" if v is None else texts[track.column][v] for v in track.values] for track in tracks]

    def share(self, percent: float) -> str:
        """Whole, unless it would then pass for all."""
        return with_unit(format_number(percent, int(99 < percent < 100), self.language), "%", self.language)

    def _short(self, number: float, in_full: str, unit: str, digits: int) -> str:
        """A currency's symbol goes with it, and a unit in words stays on the axis."""
        text = format_compact(round(number), self.language, digits) if abs(number) >= 10 else in_full
        priced = with_unit(text, unit, self.language)
        has_symbol = len(priced) <= len(text) + 2 and any(unicodedata.category(c) == "Sc" for c in priced)
        return priced if has_symbol else text

    def _key(self, key: Cell, column: Field) -> str:
        if isinstance(key, int | float):
            return format_key(key, self.language)
        return format_value(key, column.kind, "", self.language).strip() or NO_VALUE


def tick_texts(numbers: Sequence[float], language: str) -> list[str]:
    """Short, if three digits keep every tick exact."""
    is_long = LONG / 10 <= max(map(abs, numbers), default=0) < 1e15
    if is_long and all(math.isclose(number, float(f"{number:.3g}")) for number in numbers):
        return [format_compact(number, language) for number in numbers]
    return format_ticks(numbers, language) if numbers else []


def date_skeletons(moments: Sequence[datetime]) -> tuple[str, str]:
    """What tells these dates apart, as coarse as they allow, and what they have more in common."""
    if any(moment.time() != time() for moment in moments):
        return "Hm", "yMMMd"
    if any(moment.day != 1 for moment in moments) or len(moments) == 1:
        return "MMMd", "y"
    return ("MMM", "y") if any(moment.month != 1 for moment in moments) else ("y", "")
