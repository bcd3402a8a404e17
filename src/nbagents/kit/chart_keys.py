"""Finds the recorded keys that a script means, when it says what to highlight or to draw faint."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, get_args

import pandas as pd

from nbagents.charting.chart_grid import moment_of
from nbagents.kit.running_step import RunningStep
from nbagents.records.chart_records import Extreme
from nbagents.records.reporting_period import ReportingPeriod
from nbagents.records.results import Calculation, Cell
from nbagents.verification.result_cells import to_cell


class ChartKeys:
    def __init__(self, running: RunningStep, table: Calculation) -> None:
        self.running, self.table = running, table
        self.keys: list[Cell] = list(
            dict.fromkeys(key for row in table.rows for key in row[: len(table.keys)])
        )

    def among(self, wanted: Any) -> list[Cell]:
        """A month matches its first day, and a number the label that spells it."""
        spelt = {_spelling(to_cell(key)) for key in _listed(wanted)}
        return [key for key in self.keys if _spelling(key) in spelt] if spelt else []

    def highlighted(self, wanted: Any) -> tuple[list[Cell], list[Extreme]]:
        """A key of the table's own wins over a word of the same spelling."""
        keys: list[Cell] = []
        extremes: list[Extreme] = []
        for item in [] if wanted is False else _listed(wanted):
            word = item if isinstance(item, str) else ""
            if found := self.among([item]):
                keys += found
            elif word in (column.name for column in self.table.fields if not column.is_key):
                keys.append(word)
            elif word in get_args(Extreme):
                extremes.append("top" if word == "top" else "bottom")
            elif (name := word.strip("{}")) in self.running.scope.results:
                keys += self._recorded(name)
            elif name == "period":
                keys += self._within(self.running.period())
            else:
                # Next month's table may lack the key, and a colour is no reason to fail.
                print(f"Nothing is highlighted for {item!r}, which is no key of {self.table.name}.")
        return keys, extremes

    def named_in(self, title_parts: list[str]) -> list[Cell]:
        """The keys that a title prints as recorded labels, or else the period that the step has read."""
        names = (name for name in title_parts[1::2] if name in self.running.scope.results)
        found = [key for name in names for key in self._recorded(name)]
        if not found and self.running.output.reads.period:
            found = self._within(self.running.period())
        return found if len(found) < len({row[0] for row in self.table.rows}) else []

    def _recorded(self, name: str) -> list[Cell]:
        result = self.running.result(name)
        if isinstance(result, Calculation) and result.collection:
            return self.among(result.items)
        if result.kind in ("table", "derived"):
            raise ValueError(f"highlight= takes a recorded label or a list of them, and {name} is a table.")
        return [] if result.value is None else self.among([result.value])

    def _within(self, period: ReportingPeriod) -> list[Cell]:
        places = [n for n, key in enumerate(self.table.keys) if key.kind == "date"]
        dates = {row[n] for row in self.table.rows for n in places} - {None}
        inside = [
            key for key in self.keys if key in dates and period.start <= moment_of(key).date() <= period.end
        ]
        return inside or self.among([period.label])


def _listed(wanted: Any) -> Iterable[Any]:
    return wanted if pd.api.types.is_list_like(wanted) else [wanted]


def _spelling(key: Cell) -> str:
    text = str(int(key) if isinstance(key, float) and key.is_integer() else key)
    if re.match(r"\d{4}(-\d\d|$)", text):
        with suppress(ValueError):
            return moment_of(text).isoformat()
    return text
