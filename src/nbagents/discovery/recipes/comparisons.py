"""A standard report's comparisons with a plan, and what else they rule out."""

from dataclasses import dataclass
from typing import Self

from nbagents.discovery.recipes.plan_pairs import against_plan, in_the_period
from nbagents.discovery.recipes.variance import Variance
from nbagents.discovery.scan.joining import column_at
from nbagents.discovery.scan.measures import has_no_plain_figure, is_plan
from nbagents.records.insights import ColumnPath, Measure
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.version_names import ACTUAL, version_of


@dataclass
class Comparisons:
    counted: CountedTables
    headline: Measure
    variances: list[Variance]
    unfilled: set[str]
    """The measures whose figures that wait to be filled in would read as a collapse."""
    diluted: set[str]
    """Those among them that are averaged, and have zeros in the place of such figures."""

    @classmethod
    def of(cls, counted: CountedTables, measures: list[Measure]) -> Self:
        variances = list(against_plan(counted, measures))
        unfilled = {found.measured.measure.name for found in variances if found.ends_unfilled(counted)}
        diluted = {
            found.measured.measure.name
            for found in variances
            if not found.measured.adds_up and found.has_placeholders(counted)
        }
        return cls(counted, measures[0], variances, unfilled | diluted, diluted)

    @property
    def own(self) -> list[Variance]:
        """Those of the headline."""
        return [v for v in self.variances if v.across or v.measured.measure.name == self.headline.name]

    def in_the_period(self) -> list[Variance]:
        """The headline's comparisons for a stated period alone."""
        return [found for whole in self.own if (found := in_the_period(self.counted, whole))]

    @property
    def stand_alone(self) -> bool:
        """Whether any other figure of the headline would mix what is apart, or be of one period."""
        if self._has_no_figure(self.headline):
            return True
        apart = {condition.column for found in self.own for condition in found.measured.conditions}
        apart |= {found.scenario for found in self.own if found.scenario}
        apart |= {found.by for found in self.own if found.by and found.is_by_line}
        is_across = any(found.across for found in self.own)
        return is_across or bool(apart - {self.headline.per, *self.headline.columns})

    @property
    def replace_the_total(self) -> bool:
        """Whether the headline's total would stand beside a plan's for other periods, or only repeat them."""
        if self.stand_alone:
            return True
        if self.headline.per:
            versions = list(map(version_of, column_at(self.counted, self.headline.per).labels))
            return ACTUAL in versions and any(version.is_planned for version in versions)
        is_plain = bool(self.own) and not self.own[0].measured.sign
        return is_plain and version_of(self.headline.columns[0].column).side == "actual"

    @property
    def allow_a_trend(self) -> bool:
        """Of many lines, none is the one to follow."""
        return self.headline.name not in self.unfilled and not any(found.is_by_line for found in self.own)

    def cover_the_groups(self, by: ColumnPath) -> bool:
        """Whether they list a statement's lines, whose net figures would rank income against costs."""
        return any(found.measured.sign for found in self.own) and any(found.by == by for found in self.own)

    def allow_a_finding(self, measure: Measure) -> bool:
        return measure.name not in self.unfilled and not self._is_mixed(measure)

    def allow_a_total(self, measure: Measure) -> bool:
        """A plan's may cover more periods than the actual figures do."""
        is_planned = bool(self.variances) and is_plan(self.counted, measure)
        if measure.kind != "column":
            return not self._has_no_figure(measure)
        return not (is_planned or self._is_mixed(measure))

    def _is_mixed(self, measure: Measure) -> bool:
        return self._has_no_figure(measure) or (self.stand_alone and measure.table == self.headline.table)

    def _has_no_figure(self, measure: Measure) -> bool:
        return measure.name in self.diluted or has_no_plain_figure(self.counted, measure)
