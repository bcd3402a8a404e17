"""The steps that open a report on a stated period."""

from collections.abc import Iterator
from itertools import islice

from nbagents.discovery.recipes import choosing
from nbagents.discovery.recipes.discretion import is_discreet
from nbagents.discovery.recipes.kept_apart import main_figures
from nbagents.discovery.recipes.measured import Measured
from nbagents.discovery.recipes.period_figure import PeriodFigure
from nbagents.discovery.recipes.recipe import Recipe
from nbagents.discovery.recipes.telling_groups import usable_dimensions
from nbagents.discovery.recipes.timeline import Timeline
from nbagents.discovery.recipes.trend import Trend
from nbagents.discovery.scan.ended_rows import joiners
from nbagents.discovery.scan.joining import people_of, time_of
from nbagents.discovery.scan.measures import has_no_plain_figure
from nbagents.discovery.scan.naming import is_named
from nbagents.errors import InputError
from nbagents.records.insights import Measure, Scan
from nbagents.semantics.column_roles import times
from nbagents.semantics.querying import CountedTables
from nbagents.verification.period_view import VIEW


def period_steps(
    counted: CountedTables, scan: Scan, headline: Measure, totals: list[Measure]
) -> list[Recipe]:
    """The headline's figures, and one more. Recent rows that have yet to end would make it fall short, so
    then one of the other `totals` leads. If it would tell of too few people, the period's rows are counted.
    """
    rows = Measure(kind="rows", name="rows", table=headline.table)
    finished = [measure for measure in (headline, *totals) if not scan.is_unfinished(measure)]
    lead = finished[0] if finished else None
    steps = [step for step in _steps(counted, lead) if is_discreet(counted, step)] if lead else []
    is_of_leavers = headline.kind == "rows" and headline.own_time
    if is_of_leavers or (lead is not headline and is_named(headline.name, "leaving")):
        return steps + _further_figures(counted, joiners(counted, headline))
    if lead is not headline or (steps and headline.add == "mean" and _are_events(counted, rows)):
        # How many tickets there were, beside how long they took.
        return steps + _further_figures(counted, [rows])
    if steps:
        return steps + _further_figures(counted, finished[1:2])
    steps = list(_steps(counted, rows)) if time_of(counted, headline) else []
    for step in steps:
        step.measured.noun = ""  # "30 employees in April" would read as the whole staff.
    return steps


def _further_figures(counted: CountedTables, measures: list[Measure]) -> list[Recipe]:
    """Their figures alone, without saying again how the rows are placed in time."""
    figures = [step for measure in measures for step in islice(_steps(counted, measure), 1)]
    return [
        step.model_copy(update={"has_other_dates": False}) for step in figures if is_discreet(counted, step)
    ]


def _are_events(counted: CountedTables, rows: Measure) -> bool:
    return bool(Measured.of(counted, rows).noun) and not people_of(counted, rows.table)


def _steps(counted: CountedTables, headline: Measure) -> Iterator[Recipe]:
    """The headline's figures in the period, and why the first moved."""
    time, period = time_of(counted, headline), counted.period
    if not (period and period.is_stated and time) or VIEW in counted.backend.tables:
        return
    figures = main_figures(counted, headline)
    if not figures or (measured := figures[0]).is_one_period:
        return
    try:
        timeline = Timeline.of(counted, headline.table, time, period.grain)
    except InputError:  # None of the rows that count has a date.
        return
    if timeline.grain != period.grain:
        return
    timeline.compare = "period"
    has_other_dates = sum(c.type != "integer" for c in times(counted.backend.tables[time.table])) > 1
    has_other_dates &= not (headline.part and headline.kind == "rows")  # Its name says which.
    for each in figures:
        if (evened := each.over(timeline)) is not each:
            yield PeriodFigure(measured=each, timeline=timeline, is_compared=False)
        yield PeriodFigure(
            measured=evened, timeline=timeline, has_other_dates=has_other_dates and each is figures[-1]
        )
    if has_no_plain_figure(counted, headline):
        return
    if len(Trend(measured=measured, timeline=timeline).preview(counted, "_change")) == 2:
        why = choosing.explained(counted, measured, timeline, usable_dimensions(counted, headline))
        why.is_told = True
        if why.by or measured.how == "sum":
            yield why
