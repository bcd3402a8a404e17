"""Finding a table's actual figures and their plan, and deciding which rows are set against each other."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise, permutations
from statistics import median, mode

from nbagents.discovery.recipes.measured import Measured, commonest
from nbagents.discovery.recipes.paired_rows import PeriodPair
from nbagents.discovery.recipes.telling_groups import usable_dimensions
from nbagents.discovery.recipes.timeline import Timeline
from nbagents.discovery.recipes.variance import Variance
from nbagents.discovery.scan.derived_measures import column_measure, unsigned
from nbagents.discovery.scan.joining import column_at, from_sql, time_of
from nbagents.discovery.scan.measures import NEAR, apart_by
from nbagents.records.insights import ColumnPath, Condition, Measure
from nbagents.records.reporting_period import DAYS_IN, Grain
from nbagents.records.semantics import MeasureMeaning
from nbagents.records.tables import Column
from nbagents.semantics.column_roles import can_measure, says
from nbagents.semantics.label_roles import among, are_versions
from nbagents.semantics.outline import names_a_period
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.statement_lines import is_named_accounts, statement_lines
from nbagents.semantics.statement_shape import MOST_LINES, has_statement_shape
from nbagents.semantics.traps.balances import columns_of_balances
from nbagents.semantics.traps.specimen import Specimen
from nbagents.semantics.version_names import SIDES, names_only_a_version, split_version, version_of
from nbagents.sources.line_names import kind_of_line
from nbagents.verification.period_view import VIEW

MOST_AMOUNTS = 2
MOST_UNITS = 5
GROUPINGS_TRIED = 4
SPANS = {"fy", "ytd", "mtd", "qtd", "q", "h", "py", "ly"}
SPANS |= {"prior", "annual", "year", "yearly", "full", "to", "date"}


def against_plan(counted: CountedTables, measures: list[Measure]) -> Iterator[Variance]:
    """For the headline's table. Each currency, or line of a statement, has a comparison of its own."""
    table = measures[0].table
    for pair in _pairs(counted, measures)[:MOST_AMOUNTS]:
        per, lines = _kept_apart(counted, pair)
        if pair.across and columns_of_balances(Specimen(counted.backend.tables[table], counted)):
            continue  # Its periods would be added up.
        measure = pair.measured.measure.model_copy(update={"per": per})
        units = commonest(counted, table, per, MOST_UNITS) if per else []
        has_one = False
        for unit in [[Condition(column=per, label=u)] for u in units if per] or [[]]:
            is_first = not has_one
            whole = pair.model_copy(update={"measured": Measured.of(counted, measure, among=unit)})
            for found in _by_line(counted, whole, lines, is_first) if lines else [whole]:
                if _match(counted, found) and found.can_be_given(counted):
                    found.is_brief |= not is_first
                    is_settled = found.is_brief or found.by or found.measured.sign
                    yield found if is_settled else _best_grouped(counted, found)
                    has_one = True


def in_the_period(counted: CountedTables, whole: Variance) -> Variance | None:
    """The same comparison for a stated period alone, unless the plan is for longer periods."""
    period, timeline = counted.period, whole.timeline
    if not (period and period.is_stated and timeline) or VIEW in counted.backend.tables:
        return None
    length = DAYS_IN[period.grain]
    if DAYS_IN[_plan_grain(*whole.days(counted))] > length:
        return None
    if timeline.grain == "week" or DAYS_IN[timeline.grain] > length:
        timeline = Timeline.of(counted, whole.measured.measure.table, timeline.time, period.grain)
    found = whole.model_copy(update={"timeline": timeline, "is_of_period": True, "is_brief": True})
    return found if found.can_be_given(counted) else None


def uncompared(counted: CountedTables, measures: list[Measure]) -> tuple[str, str] | None:
    """The names of an actual figure and its plan, if their names or dates give unlike spans."""
    for pair in _pairs(counted, measures)[:1]:
        if not _match(counted, pair) and pair.measured.adds_up and all(pair.days(counted)):
            return (
                pair.labels
                if any(pair.labels)
                else (pair.measured.measure.columns[0].column, pair.plan.columns[0].column)
            )
    numbers = [
        c for c in counted.backend.tables[measures[0].table].columns if c.type in ("integer", "number")
    ]
    versions = {column.name: version for column in numbers if (version := version_of(column.name)).side}
    for (actual, own), (plan, other) in permutations(versions.items(), 2):
        apart = own.subject ^ other.subject
        if own.side == "actual" and other.is_planned and apart and apart == _spans(apart):
            return actual, plan
    return None


def _pairs(counted: CountedTables, measures: list[Measure]) -> list[Variance]:
    table = measures[0].table
    own = [m for m in measures if (m.table, m.kind) == (table, "column") and m.add in ("sum", "mean")]
    own = [measure for measure in own if not measure.weight]
    own += _constant_plans(counted, table)
    return list(_across(counted, table)) or list(_in_columns(counted, own)) or list(_in_labels(counted, own))


def _spans(words: frozenset[str]) -> set[str]:
    return {word for word in words if word.isdigit() or word in SPANS}


def _constant_plans(counted: CountedTables, name: str) -> list[Measure]:
    """A target that is the same in every row may not be among the measures."""
    table, stated = counted.backend.tables[name], counted.semantics.of(name).measures
    return [
        column_measure(table, c, MeasureMeaning())
        for c in table.columns
        if c.distinct == 1 and c.type in ("integer", "number") and c.name not in stated and not c.personal
        if version_of(c.name).is_planned and can_measure(c, table)
    ]


def _by_line(counted: CountedTables, whole: Variance, lines: ColumnPath, is_full: bool) -> Iterator[Variance]:
    """Any net figure, and then the lines as they are written, so that an overspend is above plan."""
    if whole.measured.sign:
        yield whole.model_copy()
        if not is_full:
            return
    labels = commonest(counted, lines.table, lines, MOST_LINES)
    results = [label for label in labels if kind_of_line(str(label)) == "result" and "%" not in str(label)]
    labels.sort(key=lambda label: whole.measured.sign != "" and kind_of_line(str(label)) != "income")
    are_few = len(labels) <= MOST_UNITS
    for label in labels if are_few else results[-1:]:
        yield _unsigned(whole, Condition(column=lines, label=label))
    if not are_few:
        yield _unsigned(whole).model_copy(
            update={"by": lines, "is_by_line": True, "follows_net": bool(whole.measured.sign)}
        )


def _unsigned(found: Variance, *line: Condition) -> Variance:
    found = found.model_copy(deep=True)
    found.measured.among += line
    if found.measured.sign:
        found.measured.sign = ""
        found.measured.measure, found.plan = unsigned(found.measured.measure), unsigned(found.plan)
        for pair in found.across:
            pair.actual, pair.plan = unsigned(pair.actual), unsigned(pair.plan)
    return found


def _across(counted: CountedTables, name: str) -> Iterator[Variance]:
    """Periods across the page, with a row for each version, or a column as in "Jan Actual"."""
    table, meaning = counted.backend.tables[name], counted.semantics.of(name)
    measures = {
        column.name: column_measure(table, column, meaning.measures[column.name])
        for column in table.columns
        if column.name in meaning.measures and column.type in ("integer", "number")
    }
    periods = _of_one_length([period for period in meaning.periods if period in measures])
    for found in _in_labels(counted, [measures[period] for period in periods[:1]]):
        found.across = [PeriodPair(name=p, actual=measures[p], plan=measures[p]) for p in periods]
        if version_of(found.labels[1]).side == "budget" and meaning.measures[periods[0]].add is None:
            found.measured = Measured.alone(found.plan.model_copy(update={"add": "sum"}), None)
        yield found
    named = {column: period for column in measures if names_a_period(period := split_version(column)[1])}
    periods = _of_one_length(list(dict.fromkeys(named.values())))
    # Two years are two comparisons.
    if len(periods) > 1 and not re.fullmatch(r"(?i)(fy ?)?\d{4}", periods[0]):
        own = {
            period: [measures[column] for column in named if named[column] == period] for period in periods
        }
        pairs = [(period, pair) for period in periods for pair in _in_columns(counted, own[period])]
        across = [PeriodPair(name=period, actual=p.measured.measure, plan=p.plan) for period, p in pairs]
        signs = {frozenset(meaning.measures[column].negative) for column in named}
        # Net figures for some periods and plain totals for others have no sum.
        for _, first in pairs[:1] if len(signs) == 1 else []:
            labels = tuple(split_version(m.columns[0].column)[0] for m in (across[0].actual, first.plan))
            if all(labels):
                yield first.model_copy(update={"across": across, "labels": labels})


def _of_one_length(periods: list[str]) -> list[str]:
    """Those that are named in the commonest way, since a quarter or a year would count its months again."""
    shapes = [re.sub(r"\d+", "0", re.sub(r"[^\W\d]{3,}", "M", period)) for period in periods]
    return [period for period, shape in zip(periods, shapes, strict=True) if shape == mode(shapes)]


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
            own, other = versions[actual.name].subject, versions[plan.name].subject
            # "Produced Qty" is the actual figure of "Planned Qty".
            is_made = other - {"total"} == {word for word in own if not says(word, "made")} != own
            is_alike = own == other or is_made
            is_left = amounts[:1] == [actual] and _covers_the_same(counted, actual, plan)
            is_in_one_unit = actual.per == plan.per and len({actual.unit, plan.unit} - {""}) < 2
            # A target that is the same in every row, and far from each row's figure, is the whole's.
            is_sure = own == other and column_at(counted, plan.columns[0]).distinct > 1
            if is_in_one_unit and (is_sure or ((is_alike or is_left) and _are_near(counted, actual, plan))):
                meanings = counted.semantics.of(actual.table).measures
                stated = [meanings.get(each.columns[0].column, MeasureMeaning()) for each in (actual, plan)]
                if len({(each.sign, frozenset(each.negative)) for each in stated}) > 1:
                    continue  # One is a net figure, and the other is not.
                adds = {each.add for each in stated}
                is_amount = "mean" not in adds and ("sum" in adds or versions[plan.name].side == "budget")
                update = {"add": "sum" if is_amount else "mean", "unit": actual.unit or plan.unit}
                yield Variance(measured=Measured.alone(actual.model_copy(update=update), None), plan=plan)
                break


def _covers_the_same(counted: CountedTables, actual: Measure, plan: Measure) -> bool:
    """Whether a bare plan can be that of the actual figure. "FY Budget" is none for "YTD Actual"."""
    own, other = (version_of(measure.columns[0].column).subject for measure in (actual, plan))
    if not names_only_a_version(plan.columns[0].column):
        return False
    spans = _spans(own ^ other)
    # In dated rows, the budget's year only names it.
    is_dated = time_of(counted, actual) is not None
    return not spans or (is_dated and spans <= other and all(w.isdigit() or w == "fy" for w in spans))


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


def _kept_apart(counted: CountedTables, pair: Variance) -> tuple[ColumnPath | None, ColumnPath | None]:
    """The column of currencies or units, and that of lines."""
    measure = pair.measured.measure
    table, amount = counted.backend.tables[measure.table], measure.columns[0].column
    apart = [path.column for path in apart_by(counted, measure) if path != pair.scenario]
    texts = [c for c in table.columns if c.type == "text" and c.distinct > 1 and not _holds_scenarios(c)]
    lines = [column.name for column in texts if are_versions(column.labels)]
    lines += [path.column for path in measure.columns[1:]]
    if apart and not lines:
        lines = [found.column.name for found in statement_lines(counted, table, amount) if found.is_likely]
        lines += [c.name for c in texts if c.name in apart and (is_named_accounts(c) or c.name in apart[1:])]
    units = [*apart, *(c.name for c in texts if says(c, "currency", "indicator"))]
    unit, line = (
        ColumnPath(table=table.name, column=names[0]) if names else None
        for names in ([name for name in units if name not in lines], lines)
    )
    return unit, line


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
    elif found.scenario and found.across:
        whole = (c.name for c in table.columns if c.type == "text" and not c.missing)
        found.keys = [ColumnPath(table=table.name, column=n) for n in whole if n != found.scenario.column]
    actual_days, plan_days = found.days(counted)
    grain = _plan_grain(actual_days, plan_days)
    is_finer = len(actual_days) > 1 and _spacing(actual_days) < 0.8 * DAYS_IN[grain]
    if not is_finer and (found.keys or not found.scenario) and found.has_pairs(counted):
        # What has no target is not meant to have one, whereas what has no budget is over it.
        is_budget = version_of(found.labels[1] or found.plan.columns[0].column).side == "budget"
        may_count = is_budget and found.measured.adds_up and not found.measured.is_of_people
        # A task without an actual figure has not been done, whereas a line without one cost nothing.
        found.counts_lone = may_count and has_statement_shape(counted, table, measure.columns[0].column)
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
    taken = (found.scenario, *found.periods, *(condition.column for condition in found.measured.among))
    paths = [path for path in paths if path not in taken][:GROUPINGS_TRIED]
    tries = [found.model_copy(update={"by": by}) for by in paths]
    scored = [(each.unevenness(counted), each) for each in tries if each.can_be_given(counted)]
    score, best = max(scored, key=lambda pair: pair[0], default=(-1, found))
    return best if score >= 0 else found
