"""What findings over time and findings on a cycle share: two spans of whole periods are compared."""

from abc import ABC, abstractmethod
from typing import ClassVar, Self

from nbagents.discovery.recipes.recipe import FindingRecipe
from nbagents.discovery.recipes.timeline import Timeline
from nbagents.errors import InputError
from nbagents.records.insights import Insight
from nbagents.semantics.querying import CountedTables


class TimedFinding(FindingRecipe, ABC):
    timeline: Timeline
    comparison: ClassVar[tuple[str, str, tuple[str, str]]]
    """The calculation that compares the spans, its key, and the keys of the span found and of the other."""

    @classmethod
    def of(cls, counted: CountedTables, insight: Insight) -> Self:
        found = cls.unweighed(counted, insight)
        known = found.in_order(insight, insight.inside * insight.scale, insight.outside * insight.scale)
        found.keep_gap(*(known if insight.has_step_figures else found.figures(counted)))
        found.face(counted, known[0] - known[1])
        return found

    @classmethod
    @abstractmethod
    def unweighed(cls, counted: CountedTables, insight: Insight) -> Self:
        """With every decision but its gap."""

    def in_order(self, insight: Insight, first: float, second: float) -> tuple[float, float]:
        """Two figures in the step's order if they are in the insight's, and the other way round."""
        return first, second

    def figures(self, counted: CountedTables) -> tuple[float, float]:
        suffix, key, sides = self.comparison
        figures = {row[key]: row[self.measured.field] for row in self.preview(counted, suffix)}
        found, against = map(figures.get, sides)
        if found is None or against is None:
            raise InputError("The finding has no whole periods to compare.")
        return float(found), float(against)
