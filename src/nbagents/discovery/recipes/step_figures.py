"""Giving a finding over time the figures that its step records."""

from contextlib import suppress

from nbagents.discovery.recipes.season_finding import SeasonFinding
from nbagents.discovery.recipes.time_finding import TimeFinding
from nbagents.errors import InputError
from nbagents.records.insights import Insight
from nbagents.semantics.querying import CountedTables


def as_its_step_has_it(counted: CountedTables, insight: Insight) -> Insight:
    """The search weighs every row, while a step compares whole periods. One without a step stays as it is."""
    if not (insight.time and counted.backend.gives_pandas):
        return insight
    with suppress(InputError):
        is_cycle = insight.kind == "seasonality"
        recipe = (SeasonFinding if is_cycle else TimeFinding).unweighed(counted, insight)
        figures = recipe.in_order(insight, *recipe.figures(counted))
        grain = insight.grain if is_cycle else recipe.timeline.grain
        inside, outside = (float(f"{figure / insight.scale:.10g}") for figure in figures)
        if (inside - outside) * (insight.inside - insight.outside) > 0:
            update = {"inside": inside, "outside": outside, "grain": grain, "has_step_figures": True}
            return insight.model_copy(update=update | {"without_extremes": False})
    return insight
