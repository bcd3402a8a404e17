"""Finding a table's actual figures and their plan, and deciding which rows are set against each other."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise
from statistics import median

from nbagents.discovery.recipes.measured import Measured, commonest
from nbagents.discovery.recipes.telling_groups import usable_dimensions
from nbagents.discovery.recipes.timeline import Timeline
from nbagents.discovery.recipes.variance import Variance
from nbagents.discovery.scan.joining import column_at, from_sql, time_of
from nbagents.records.insights import ColumnPath, Condition, Measure
from nbagents.records.reporting_period import DAYS_IN, Grain
from nbagents.records.tables import Column
from nbagents.semantics.column_roles import says
from nbagents.semantics.label_roles import among, are_versions
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.version_names import SIDES, names_only_a_version, version_of

MOST_AMOUNTS = 2
MOST_UNITS = 5
GROUPINGS_TRIED = 4
NEAR = 1.5
"""Where names leave it open, a plan is within this factor of its actual in two rows of three."""


def against_plan(counted: CountedTables, measures: list[Measure]) -> Iterator[Variance]:
    """For the headline's table. Each currency, or line of a statement, has a comparison of its own."""
    table = measures[0].table
    own = [m for m in measures if (m.table, m.kind) == (table, "column") and m.add in ("sum", "mean")]
    own = [measure for measure in own if not measure.weight]
    pairs = list(_in_columns(counted, own)) or list(_in_labels(counted, own))
    for pair in pairs[:MOST_AMOUNTS]:
        measure = pair.measured.measure
        if not measure.per or measure.per == pair.scenario:
            measure = measure.model_copy(update={"per": _kept_apart(counted, table)})
        per = measure.per
        units = (
            [[Condition(column=per, label=u)] for u in commonest(counted, table, per, MOST_UNITS)]
            if per
            else [[]]
        )
        is_first = True
        for unit in units:
            found = pair.model_copy(update={"measured": Measured.of(counted, measure, among=unit)})
            if _match(counted, found) and found.can_be_given(counted):
                found.is_brief, is_first = not is_first, False
                yield found if found.is_brief else _best_grouped(counted, found)


def _in_columns(counted: CountedTables, measures: list[Measure]) -> Iterator[Variance]:
    """Each actual column with one plan: a budget, if there is one."""
    versions = {measure.name: version_of(measure.columns[0].column) for measure in measures}
    plans = [measure for measure in measures if versions[measure.name].is_planned]
    plans.sort(key=lambda plan: versions[plan.name].side != "budget")
    others = [measure for measure in measures if measure not in plans]
    named = [measure for measure in others if versions[measure.name].side]
    amounts = named or [measure for measure in others if measure.add == "sum"]
    for actual in [*named, *(m for m in others if m not in named and m.add == "sum")]:
        for plan in plans:
            is_alike = versions[actual.name].subject == versions[plan.name].subject
            is_left = amounts == [actual] and names_only_a_version(plan.columns[0].column)
            is_in_one_unit = actual.per == plan.per and len({actual.unit, plan.unit} - {""}) < 2
            if is_in_one_unit and (is_alike or (is_left and _are_near(counted, actual, plan))):
                stated = counted.semantics.of(actual.table).measures
                adds = {stated[each.columns[0].column].add for each in (actual, plan)}
                is_amount = "mean" not in adds and ("sum" in adds or versions[plan.name].side == "budget")
                update = {"add": "sum" if is_amount else "mean", "unit": actual.unit or plan.unit}
                yield Variance(measured=Measured.alone(actual.model_copy(update=update), None), plan=plan)
                break


def _are_near(counted: CountedTables, actual: Measure, plan: Measure) -> bool:
    """A film's budget is no plan for its revenue."""
    ratio = f"({actual.value})::DOUBLE / nullif({plan.value}, 0)"
    share = counted.aggregate(
        f"SELECT avg((ratio BETWEEN 1 / {NEAR} AND {NEAR})::INTEGER) AS share "
        f"FROM (SELECT {ratio} AS ratio {from_sql(counted, actual.table, [])}) WHERE ratio <> 0"
    )["share"][0].as_py()
    return bool(share and share >= 2 / 3)


def _in_labels(counted: CountedTables, measures: list[Measure]) -> Iterator[Variance]:
    for measure in measures:
        for column in filter(_holds_scenarios, counted.backend.tables[measure.table].columns):
            labels = sorted(filter(names_only_a_version, column.labels))
            actual, *plans = ([x for x in labels if version_of(x).side == side] for side in SIDES)
            if len(actual) == 1 and (plan := [*plans[0], *plans[1]]):
                path = ColumnPath(table=measure.table, column=column.name)
                measured = Measured.alone(measure, None)
                yield Variance(measured=measured, plan=measure, scenario=path, labels=(actual[0], plan[0]))


def _holds_scenarios(column: Column) -> bool:
    return column.type == "text" and len(among(column.labels, "scenario")) > 1


def _kept_apart(counted: CountedTables, table: str) -> ColumnPath | None:
    """Currencies or lines that don't add up. The semantics name only one such column for a measure."""
    for column in counted.backend.tables[table].columns:
        are_lines = (
            are_versions(column.labels) or 1 < len(among(column.labels, "account")) >= column.distinct / 2
        )
        is_several = column.type == "text" and column.distinct > 1 and not _holds_scenarios(column)
        if is_several and (are_lines or says(column, "currency", "indicator")):
            return ColumnPath(table=table, column=column.name)
    return None


def _match(counted: CountedTables, found: Variance) -> bool:
    """Decides what an actual and a plan must share. Gives whether they can be compared at all."""
    measure = found.measured.measure
    time, table = time_of(counted, measure), counted.backend.tables[measure.table]
    if time and column_at(counted, time).distinct:
        found.timeline = Timeline.of(counted, measure.table, time)
    if not found.timeline or found.timeline.is_year:
        named = (c for c in table.columns if says(c, "period") and c.type in ("text", "integer"))
        stated = counted.semantics.of(table.name).measures
        found.periods = [ColumnPath(table=table.name, column=c.name) for c in named if c.name not in stated]
    key = [ColumnPath(table=table.name, column=name) for name in counted.semantics.of(table.name).one_row_is]
    if found.scenario in key:
        found.keys = [path for path in key if path != found.scenario]
    actual_days, plan_days = found.days(counted)
    grain = _plan_grain(actual_days, plan_days)
    is_finer = len(actual_days) > 1 and _spacing(actual_days) < 0.8 * DAYS_IN[grain]
    if not is_finer and (found.keys or not found.scenario) and found.has_pairs(counted):
        return True
    found.keys, found.is_by_period = [], True
    if found.timeline and DAYS_IN[grain] > DAYS_IN[found.timeline.grain]:
        found.timeline = Timeline.of(counted, measure.table, found.timeline.time, grain)
    return found.measured.adds_up and found.has_pairs(counted)


def _spacing(days: list[date]) -> float:
    return median((later - earlier).days for earlier, later in pairwise(days))


def _plan_grain(actual_days: list[date], days: list[date]) -> Grain:
    """How long a plan's periods are, by its dates."""
    if len(days) == 1:
        return "month" if all(day.replace(day=1) == days[0].replace(day=1) for day in actual_days) else "year"
    is_monthly = len({day.day for day in days}) == 1 or all((day + timedelta(1)).day == 1 for day in days)
    if days and (is_monthly or len({day.weekday() for day in days}) == 1):
        return min(DAYS_IN, key=lambda grain: abs(DAYS_IN[grain] / _spacing(days) - 1))
    return "day"


def _best_grouped(counted: CountedTables, found: Variance) -> Variance:
    """By the column in which one group is furthest from its share of the whole variance."""
    paths = usable_dimensions(counted, found.measured.measure)
    paths = [path for path in paths if path not in (found.scenario, *found.periods)][:GROUPINGS_TRIED]
    tries = [found.model_copy(update={"by": by}) for by in paths]
    scored = [(each.unevenness(counted), each) for each in tries if each.can_be_given(counted)]
    score, best = max(scored, key=lambda pair: pair[0], default=(-1, found))
    return best if score >= 0 else found
