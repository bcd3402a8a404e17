"""A call of a recipe, resolved against the tables: what it measures, by what, and under which names."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from nbagents.discovery.recipes.wording import Wording
from nbagents.errors import InputError
from nbagents.language.phrases import phrases_for
from nbagents.records.plan import RecipeCall
from nbagents.records.tables import Column, Join, Table
from nbagents.semantics import column_roles as columns

# Each recipe's required parameters, its optional ones, and what it gives.
RECIPES = {
    "overview": ((), ("measure", "date"), "rows, total, date range, missing values, duplicates"),
    "trend": (("date",), ("measure",), "by day/week/month/year, growth, partial periods"),
    "breakdown": (("by",), ("measure", "date"), "total, average, share per group; with date, share shifts"),
    "concentration": (("by",), ("measure",), "top 10 and top fifth of many products or customers"),
    "distribution": (("measure",), (), "quartiles, outliers, histogram"),
    "relationships": (("measure",), (), "correlations, and the grouping it differs most by"),
}
MOST_GROUPS = 200
SMALL_GROUP = 30
MOST_COMPARED = 10
# For each period: its length in days, the longest span in days that it suits, and the lags to compare
# across, in order of preference. A week's lag keeps weekdays alike, and a year's lag seasons.
GRAINS = {
    "day": (1, 62, (7, 1)),
    "week": (7, 182, (4, 1)),
    "month": (30.4, 6 * 366, (12, 3, 1)),
    "year": (365, float("inf"), (1,)),
}


def catalogue() -> str:
    lines = [
        f"{name}({', '.join([*required, *(f'{extra}?' for extra in optional)])}): {gives}"
        for name, (required, optional, gives) in RECIPES.items()
    ]
    note = "Amounts are summed, other numbers averaged; no measure counts rows."
    return "\n".join([*lines, f"`columns` maps each parameter to a column. {note} No filters."])


def validate(call: RecipeCall, tables: Sequence[Table]) -> None:
    Subject.of(call, tables)


@dataclass(frozen=True)
class Subject:
    recipe: str
    table: Table
    tables: Sequence[Table]
    measure: Column | None
    date: Column | None
    by: Column | None
    join: Join | None
    """How to reach `by`, if it is in another table."""

    @classmethod
    def of(cls, call: RecipeCall, tables: Sequence[Table]) -> "Subject":
        """Raises InputError if the recipe can't be run like this."""
        subject = cls.resolve(call, tables)
        if problem := subject._problem():
            raise InputError(f"The recipe {call.name} can't be used: {problem}")
        return subject

    @classmethod
    def resolve(cls, call: RecipeCall, tables: Sequence[Table]) -> "Subject":
        if call.name not in RECIPES:
            raise InputError(f"There is no recipe {call.name!r}. Recipes: {', '.join(RECIPES)}.")
        by_name = {table.name: table for table in tables}
        if call.table not in by_name:
            raise InputError(f"There is no table {call.table!r}. Tables: {', '.join(by_name)}.")
        table, (required, optional, _) = by_name[call.table], RECIPES[call.name]
        given = {key: name for key, name in call.columns.items() if name}
        if not set(required) <= set(given) <= {*required, *optional}:
            raise InputError(
                f"The recipe {call.name} needs the columns {list(required)} and may have {list(optional)}, "
                f"but got {list(given)}."
            )
        found: dict[str, Column] = {}
        through = None
        for key, name in given.items():
            joins = table.joins if key == "by" else []
            places = [(table, None), *((by_name[j.table], j) for j in joins if j.table in by_name)]
            matches = [(c, join) for place, join in places for c in place.columns if c.name == name]
            if not matches:
                raise InputError(f"The table {table.name} has no column {name!r}.")
            found[key], through = matches[0][0], matches[0][1] or through
        return cls(
            call.name, table, tables, found.get("measure"), found.get("date"), found.get("by"), through
        )

    def _problem(self) -> str:
        measure, date, by = self.measure, self.date, self.by
        if measure and not columns.can_measure(measure, self.table):
            return f"{measure.name} holds text, codes or nothing, not quantities. Leave it out to count rows."
        if date and not columns.is_time(date):
            return f"{date.name} holds no dates or years."
        if by and (not columns.can_group(by) or by is measure):
            return f"{by.name} holds no labels to group by."
        if by and self.recipe == "breakdown" and by.distinct > MOST_GROUPS:
            return f"{by.name} has more than {MOST_GROUPS} values. Use concentration."
        if self.recipe == "concentration" and not self.adds_up:
            return "its measure must be an amount that adds up."
        if self.recipe == "distribution" and self.how == "rate":
            return "a yes-or-no column has no distribution. Use breakdown."
        if self.recipe == "relationships" and not (self.other_numbers or self.groupings):
            return "the table has no other column to compare with."
        return ""

    @cached_property
    def how(self) -> columns.How:
        return columns.how_to_combine(self.measure)

    @property
    def adds_up(self) -> bool:
        return self.how in ("sum", "count")

    @property
    def field(self) -> str:
        """The column of a recorded table that holds the result."""
        return "total" if self.adds_up else "average"

    @property
    def is_ordered(self) -> bool:
        """Whether the groups have an order of their own, as classes and age bands do."""
        return self.by is not None and all(label[:1].isdigit() for label in self.by.labels)

    @property
    def unit(self) -> str:
        return "%" if self.how == "rate" else self.measure.unit if self.measure else ""

    @cached_property
    def other_numbers(self) -> list[Column]:
        others = [c for c in columns.measures(self.table) if c is not self.measure and not columns.is_flag(c)]
        return [column for column in others if column.distinct > 1][:MOST_COMPARED]

    @cached_property
    def groupings(self) -> list[Column]:
        others = [column for column in columns.groupings(self.table) if column is not self.measure]
        return others[:MOST_COMPARED]

    @cached_property
    def span(self) -> float:
        """In days, from the first date to the last."""
        if self.date is None or self.date.minimum is None:
            return 0
        first, last = str(self.date.minimum), str(self.date.maximum)
        if self.date.type == "integer":
            return (float(last) - float(first)) * 365
        return (datetime.fromisoformat(last[:10]) - datetime.fromisoformat(first[:10])).days

    @property
    def grain(self) -> str:
        """The period of a trend: no finer than the dates are, and coarse enough to read."""
        spacing = self.span / max(self.date.distinct - 1, 1) if self.date else 0
        coarser = zip(GRAINS, [5, 25, 300, float("inf")], strict=True)
        if self.date and self.date.type == "integer":
            return "year"
        return next(name for name, limit in coarser if self.span <= GRAINS[name][1] and spacing < limit)

    @property
    def periods(self) -> float:
        return self.span / GRAINS[self.grain][0] + 1

    @property
    def lag(self) -> int:
        return next((lag for lag in GRAINS[self.grain][2] if self.periods >= lag * 1.25 + 2), 1)

    @cached_property
    def name(self) -> str:
        """The start of the names of its calculations."""
        owner = next((t for t in self.tables if self.join and t.name == self.join.table), self.table)
        table = _slug(self.table.name, [t.name for t in self.tables], "table")
        measure = (
            _slug(self.measure.name, [c.name for c in self.table.columns], "column")
            if self.measure
            else "rows"
        )
        by = _slug(self.by.name, [c.name for c in owner.columns], "column") if self.by else ""
        if self.recipe == "overview":
            return f"{table}_overview"
        name = {
            "trend": f"{measure}_by_{self.grain}" if self.date else "",
            "breakdown": f"{measure}_by_{by}",
            "concentration": f"{measure}_top_{by}",
            "distribution": f"{measure}_spread",
            "relationships": f"{measure}_links",
        }[self.recipe]
        return f"{table}_{name}" if len(self.tables) > 1 or name == self.table.name else name

    def wording(self, language: str, escape: Callable[[str], str] = str) -> Wording:
        named = {"m": self.measure, "by": self.by, "date": self.date}
        slots = {slot: escape(column.name) for slot, column in named.items() if column}
        say = Wording(language, slots | {"table": escape(self.table.name)})
        # "Total total_votes" would stutter.
        form = (
            "named"
            if self.measure and self.how == "sum" and columns.says(self.measure, "total")
            else self.how
        )
        slots = {key: say(f"{key}.{form}") for key in ("metric", "heading")}
        opening = phrases_for(language, "recipes")[f"metric.{form}"]
        slots["Metric"] = (opening[0].upper() + opening[1:]).format_map(say.slots)
        slots["whole"] = say(f"whole.{form}") if self.adds_up else ""
        slots |= {"formula": say(f"formula.{self.how}"), "period": say(f"period.{self.grain}")}
        return Wording(language, say.slots | slots)


def _slug(name: str, among: Sequence[str], fallback: str) -> str:
    """A short piece of an identifier, numbered if another name would give the same."""

    def plain(text: str) -> str:
        letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
        slug = "_".join(re.findall(r"[a-z][a-z0-9]*", letters))
        return slug if len(slug) <= 14 else slug[:15].rpartition("_")[0] or slug[:14]

    slug = plain(name)
    if slug and slug != "rows" and sum(plain(other) == slug for other in among) == 1:
        return slug
    return f"{slug[:9].rstrip('_') or fallback}_{among.index(name) + 1}"
