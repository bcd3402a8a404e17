"""Which of a table's actual figures and planned ones are set against each other."""

from abc import ABC
from collections.abc import Sequence
from datetime import date
from typing import Any

from pydantic import BaseModel, Field

from nbagents.discovery.recipes.literals import python
from nbagents.discovery.recipes.recipe import Recipe
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows
from nbagents.discovery.recipes.timeline import Timeline
from nbagents.records.insights import ColumnPath, Condition, Measure
from nbagents.records.tables import Table
from nbagents.semantics.people import FEWEST_ALIKE
from nbagents.semantics.querying import CountedTables
from nbagents.verification.period_view import VIEW

SIDES = ("actual", "plan")
SHARED = 0.8
"""A column can split the variance if the groups that have both figures hold so much of each."""


class PeriodPair(BaseModel):
    """One period of a table that has its periods across the page."""

    name: str
    actual: Measure
    plan: Measure


class PairedRows(Recipe, ABC):
    """`measured` is the actual figure."""

    plan: Measure
    scenario: ColumnPath | None = None
    """The column whose `labels` tell actual rows from planned ones, if one column holds both figures."""
    labels: tuple[str, str] = ("", "")
    keys: list[ColumnPath] = Field(default_factory=list)
    """What an actual row and its planned row share."""
    is_by_period: bool = False
    """They share only their period, as a month's payments and its budget do."""
    timeline: Timeline | None = None
    periods: list[ColumnPath] = Field(default_factory=list)
    """Columns that name a period without being dates."""
    across: list[PeriodPair] = Field(default_factory=list)
    """The periods that have columns of their own, oldest first."""
    counts_lone: bool = False
    """Whether a figure without the other counts, in a period in which most figures have both."""
    by: ColumnPath | None = None
    is_of_period: bool = False
    """Only the rows of the reporting period count, though all decide which of them are compared."""

    def days(self, counted: CountedTables) -> tuple[list[date], list[date]]:
        """Those that have an actual figure other than zero, and those that have such a plan."""
        if not self.timeline:
            return [], []
        select = "SELECT day, bool_or(actual <> 0) AS actual, bool_or(plan <> 0) AS plan FROM _both"
        found = self._ask(counted, f"{select} WHERE day IS NOT NULL GROUP BY day")
        actual, plan = (sorted(row["day"] for row in found if row[side]) for side in SIDES)
        return actual, plan

    def has_pairs(self, counted: CountedTables) -> bool:
        """Whether anything is compared. With a zero beside each figure, the two have separate rows."""
        both = "actual <> 0" if self.scenario or self.is_by_period else "actual <> 0 AND plan <> 0"
        return bool(self._ask(counted, f"SELECT 1 FROM _judged WHERE is_compared AND {both} LIMIT 1"))

    def ends_unfilled(self, counted: CountedTables) -> bool:
        """Whether zeros stand in for the actual figures of periods to come, or the latest date lacks some."""
        if not self.timeline:
            return bool(self.periods) and self.has_placeholders(counted)
        last = "SELECT max(day) FROM _both WHERE actual <> 0"
        later = f"SELECT 1 FROM _both WHERE actual = 0 AND plan IS DISTINCT FROM 0 AND day > ({last})"
        if not self.is_by_period:
            later += f" UNION ALL SELECT 1 FROM _paired WHERE plan <> 0 AND NOT is_paired AND day = ({last})"
        return bool(self._ask(counted, f"{later} LIMIT 1"))

    def has_placeholders(self, counted: CountedTables) -> bool:
        """Whether an actual figure of zero is left out because its period has not been filled in."""
        select = "SELECT 1 FROM _judged WHERE actual = 0 AND is_paired AND NOT is_compared LIMIT 1"
        return bool(self._ask(counted, select))

    def can_be_given(self, counted: CountedTables) -> bool:
        """Whether no figure, nor what is left out of one, rests on one or two people."""
        if not self.measured.is_of_people:
            return True
        cuts = ["true", *(["label"] if self.by else []), *(["period"] if self.timeline else [])]
        few = (
            f"SELECT 1 FROM _judged WHERE {side} <> 0 GROUP BY is_compared, row({cut}) "
            f"HAVING count(DISTINCT person) < {FEWEST_ALIKE}"
            for side in SIDES
            for cut in cuts
        )
        return not self._ask(counted, " UNION ALL ".join(few))

    def unevenness(self, counted: CountedTables) -> float:
        """How far one group's variance is from its share of the whole. Negative if `by` can't split it."""
        sums = ", ".join(f"coalesce(sum({side}), 0) AS {side}" for side in SIDES)
        groups = self._ask(counted, f"SELECT label, {sums} FROM _judged WHERE is_compared GROUP BY label")
        shared = [row for row in groups if row["label"] is not None]
        shared = [row for row in shared if self.counts_lone or (row["actual"] and row["plan"])]
        sizes = {side: sum(abs(row[side]) for row in groups) for side in SIDES}
        if len(shared) < 2 or any(sum(abs(row[s]) for row in shared) < SHARED * sizes[s] for s in SIDES):
            return -1
        rate = sum(row["actual"] - row["plan"] for row in groups) / sizes["plan"]
        furthest = max(abs(row["actual"] - row["plan"] - rate * abs(row["plan"])) for row in shared)
        return float(round(furthest / sizes["plan"], 9))

    def _ask(self, counted: CountedTables, select: str) -> list[dict[str, Any]]:
        rows = self._rows(list(counted.backend.tables.values()))
        return self.measured.rows_of(counted, rows.query(select, **self._queries()))

    @property
    def _key_columns(self) -> dict[str, ColumnPath]:
        return {f"key_{place}": path for place, path in enumerate(self.keys, 1)}

    @property
    def _period_columns(self) -> dict[str, ColumnPath]:
        return {f"period_{place}": path for place, path in enumerate(self.periods, 1)}

    @property
    def _whens(self) -> list[str]:
        return [*(["period"] if self.timeline else []), *self._named_periods]

    @property
    def _named_periods(self) -> list[str]:
        return [*self._period_columns, *(["place"] if self.across else [])]

    @property
    def _matched(self) -> list[str]:
        """What an actual row shares with its planned row."""
        if self.is_by_period:
            return self._whens
        return [*self._key_columns, *(["place"] if self.across and self.keys else [])]

    @property
    def _moments(self) -> list[str]:
        """What tells the finest periods apart."""
        return [*(["day"] if self.timeline else []), *self._named_periods]

    def _rows(self, tables: Sequence[Table]) -> StepRows:
        """Every row, also one that lacks either figure."""
        each_row = self.measured.measure.model_copy(update={"value": "1"})
        rows = StepRows(self.measured.model_copy(update={"measure": each_row}), tables)
        for side, measure, label in zip(SIDES, (self.measured.measure, self.plan), self.labels, strict=True):
            columns = {f"{side}_{n}": getattr(pair, side) for n, pair in enumerate(self.across, 1)}
            for name, column in (columns or {side: measure}).items():
                rows.number(name, column, is_needed=False)
            if self.scenario:
                rows.flag(f"is_{side}", [Condition(column=self.scenario, label=label)])
        for name, path in (self._key_columns | self._period_columns).items():
            rows.label(name, path)
        if self.timeline:
            day = self.timeline.day_sql.replace("{", "{{").replace("}", "}}")
            rows.label("day", self.timeline.time, self.timeline.day_pandas("{}"), day)
        if self.by:
            rows.group(self.by)
        if self.measured.is_of_people:
            rows.identify()
        return rows

    def _judge(self, code: StepCode) -> None:
        """Gives the script `is_compared`, as `_queries` gives it to the checks."""
        timeline, matched = self.timeline, self._matched
        code.add(f"SIDES = {python(SIDES)}")
        if self.across:
            code.add(f"PERIODS = {python([pair.name for pair in self.across])}")
            code.block("""
                by_place = [
                    data.assign(place=n, actual=data[f"actual_{n}"], plan=data[f"plan_{n}"])
                    for n in range(1, len(PERIODS) + 1)
                ]
                data = pd.concat(by_place, ignore_index=True)""")
        code.add("for side in SIDES:")
        is_its_own = ' & data[f"is_{side}"]' if self.scenario else ""
        code.add(f"    data[side] = data[side].where(np.isfinite(data[side]){is_its_own})")
        if timeline:
            code.add(f'data["period"] = data["day"].dt.to_period({timeline.frequency})')
        code.add("has, is_filled = data[SIDES].notna(), data[SIDES].abs() > 0")

        def anywhere(flags: str, names: list[str]) -> str:
            groups = ", ".join(f'data["{name}"]' for name in names)
            return f'{flags}.groupby([{groups}], dropna=False).transform("any").all(axis=1)'

        if matched:
            code.add(f"is_compared = {anywhere('is_filled' if self.is_by_period else 'has', matched)}")
        elif self.is_by_period:
            code.add("is_compared = pd.Series(is_filled.any().all(), data.index)")
        else:
            code.add("is_compared = has.all(axis=1)")
        if self.counts_lone:
            moments = ", ".join(f'data["{name}"]' for name in self._moments) or "np.zeros(len(data))"
            code.block(f"""
                # Where most figures have their counterpart, one without it was not budgeted or not spent.
                votes = is_filled.mul(np.where(is_compared, 1, -1), axis=0)
                votes = votes.groupby([{moments}], dropna=False).transform("sum")
                is_lone = ~is_compared & (votes > 0).all(axis=1)
                is_compared |= is_lone""")
        if self._named_periods:
            code.add("# A period of nothing but zeros has not been filled in.")
            code.add(f"is_compared &= {anywhere('is_filled', self._whens)}")
        if timeline and self.is_by_period:
            code.add("", 'every_row, data = data, data[is_filled["actual"]].copy()', *timeline.script())
            code.add("data = every_row", 'is_compared &= data["period"].isin(whole)')
        elif timeline:
            code.block("""
                # Zeros before a column's first figure, or after its last, have not been filled in.
                for side in SIDES:
                    days = data.loc[is_filled[side], "day"]
                    is_compared &= data["day"].between(days.min(), days.max()) | data["day"].isna()""")
        if self.is_of_period:
            code.add("", 'data = data[data["day"].between(kit.period().start, kit.period().end)]')
            flags = ["is_compared", *(["is_lone"] if self.counts_lone else [])]
            code.add(*(f"{name} = {name}.loc[data.index]" for name in flags))

    def _queries(self) -> dict[str, str]:
        timeline, matched = self.timeline, self._matched
        is_own = "isfinite({0})" + (" AND is_{0}" if self.scenario else "")
        own = (f"CASE WHEN {is_own.format(side)} THEN {side} END AS {side}" for side in SIDES)
        period = f", {timeline.start_sql('day')} AS period" if timeline else ""
        source = "_data"
        if places := range(1, len(self.across) + 1):
            cells = (f"unnest([{', '.join(f'{side}_{n}' for n in places)}]) AS {side}" for side in SIDES)
            source = f"(SELECT *, unnest({list(places)}) AS place, {', '.join(cells)} FROM _data)"
        steps = {"_both": f"SELECT * REPLACE ({', '.join(own)}){period} FROM {source}"}

        def over(names: list[str]) -> str:
            return f"OVER (PARTITION BY {', '.join(names)})" if names else "OVER ()"

        def anywhere(test: str, names: list[str]) -> list[str]:
            return [f"bool_or({side} {test}) {over(names)}" for side in SIDES]

        tests = [f"{side} IS NOT NULL" for side in SIDES]
        if matched or self.is_by_period:
            tests = anywhere("<> 0" if self.is_by_period else "IS NOT NULL", matched)
        steps["_paired"] = f"SELECT *, {' AND '.join(tests)} AS is_paired FROM _both"
        tests = ["is_paired"]
        if self.counts_lone:
            vote = "sum(if(is_paired, 1, -1)) FILTER ({} <> 0)"
            most = " AND ".join(f"{vote.format(side)} {over(self._moments)} > 0" for side in SIDES)
            tests = [f"(is_paired OR {most})"]
        tests += anywhere("<> 0", self._whens) if self._named_periods else []
        if timeline and self.is_by_period:
            steps["_own"] = "SELECT * FROM _both WHERE actual <> 0"
            steps |= timeline.queries("_own")
            tests.append("period IN (FROM _whole)")
        elif timeline:
            spans = (
                f"day BETWEEN (SELECT min(day) FROM _both WHERE {side} <> 0)"
                f" AND (SELECT max(day) FROM _both WHERE {side} <> 0)"
                for side in SIDES
            )
            tests += [f"(day IS NULL OR {span})" for span in spans]
        judged = f"SELECT *, coalesce({' AND '.join(tests)}, false) AS is_compared FROM _paired"
        if self.is_of_period:
            ends = " AND ".join(f"(SELECT {end}_day FROM {VIEW})" for end in ("first", "last"))
            judged = f"SELECT * FROM ({judged}) WHERE day BETWEEN {ends}"
        return steps | {"_judged": judged}
