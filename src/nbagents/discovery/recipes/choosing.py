"""Making each recipe's decisions, for a Planner's call and for the standard plan."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from nbagents.discovery.recipes.asked import Asked
from nbagents.discovery.recipes.breakdown import MOST_GROUPS, Breakdown
from nbagents.discovery.recipes.concentration import Concentration
from nbagents.discovery.recipes.distribution import Distribution
from nbagents.discovery.recipes.forecast import AHEAD, FEWEST_PERIODS, MOST_AHEAD, Forecast
from nbagents.discovery.recipes.group_finding import GroupFinding
from nbagents.discovery.recipes.measured import Measured
from nbagents.discovery.recipes.overview import Overview
from nbagents.discovery.recipes.period_columns import PeriodColumns
from nbagents.discovery.recipes.recipe import FindingRecipe, Recipe
from nbagents.discovery.recipes.relation_finding import RelationFinding
from nbagents.discovery.recipes.relationships import Relationships
from nbagents.discovery.recipes.reversal_finding import ReversalFinding
from nbagents.discovery.recipes.season_finding import SeasonFinding
from nbagents.discovery.recipes.telling_groups import can_split, most_telling, usable_dimensions
from nbagents.discovery.recipes.time_finding import TimeFinding
from nbagents.discovery.recipes.timeline import Timeline
from nbagents.discovery.recipes.trend import Trend
from nbagents.discovery.recipes.why_it_moved import WhyItMoved
from nbagents.discovery.scan.joining import column_at
from nbagents.discovery.scan.naming import is_named
from nbagents.errors import InputError
from nbagents.records.insights import ColumnPath, Insight, Measure, Scan
from nbagents.records.results import MAX_ROWS
from nbagents.records.tables import SMALL_CELLS, cells_in
from nbagents.semantics.column_roles import FEW_GROUPS
from nbagents.semantics.querying import CountedTables

MOST_COMPARED = 10
SEGMENTINGS_TRIED = 5


def overview(asked: Asked) -> Recipe:
    return Overview.of(asked.counted, asked.measured, asked.date if "date" in asked.given else None)


def trend(asked: Asked) -> Recipe:
    periods = asked.counted.semantics.of(asked.table).periods
    if "date" not in asked.given or (periods and asked.given["date"] in periods):
        latest = Asked(asked.counted, asked.scan, asked.table, {"measure": periods[-1]})
        return across_columns(asked.counted, latest.measured)
    timeline = latest_change(asked.counted, asked.scan(), asked.measure, asked.date)
    return Trend(measured=asked.measured.over(timeline), timeline=timeline)


def across_columns(counted: CountedTables, measured: Measured) -> PeriodColumns:
    if len(periods := counted.semantics.of(measured.measure.table).periods) < 2:
        raise InputError("it takes at least two periods.")
    return PeriodColumns(measured=measured, columns=periods[-MAX_ROWS:])


def latest_change(counted: CountedTables, scan: Scan, measure: Measure, time: ColumnPath) -> Timeline:
    """It reaches a year back if the scan found that the measure, or its table's rows, follow the seasons."""
    is_seasonal = any(
        found.kind == "seasonality"
        and found.grain in ("month", "quarter")
        and not found.where
        and moves(found, measure)
        for found in scan.insights
    )
    return Timeline.of(counted, measure.table, time).latest(is_seasonal=is_seasonal)


def moves(found: Insight, measure: Measure) -> bool:
    """Whether a finding bears on a measure's own figure. More rows make a larger total."""
    moves_total = found.statistic == "count" and measure.add in ("sum", "once_per")
    is_own = found.measure.name == measure.name or moves_total
    return found.measure.table == measure.table and is_own


def breakdown(asked: Asked) -> Recipe:
    if column_at(asked.counted, by := _splitting(asked)).distinct > MOST_GROUPS:
        raise InputError(f"{by.column} has more than {MOST_GROUPS} values. Use concentration.")
    found = broken_down(asked.counted, asked.measured, by)
    if "date" in asked.given and (time := asked.date) and asked.measured.how in ("sum", "count"):
        found.time, found.is_year = time, column_at(asked.counted, time).type == "integer"
    return found


def broken_down(counted: CountedTables, measured: Measured, by: ColumnPath) -> Breakdown:
    labels = column_at(counted, by).labels
    is_ordered = bool(labels) and all(label[:1].isdigit() for label in labels)
    return Breakdown(measured=measured, by=by, is_ordered=is_ordered)


def concentration(asked: Asked) -> Recipe:
    if not asked.measured.adds_up:
        raise InputError("its measure must be an amount that adds up.")
    return Concentration(measured=asked.measured, by=_splitting(asked))


def distribution(asked: Asked) -> Recipe:
    if asked.measure.kind in ("rate", "rows"):
        raise InputError("a yes-or-no column has no distribution. Use breakdown.")
    return spread_of(asked.counted, asked.measure)


def spread_of(counted: CountedTables, measure: Measure) -> Distribution:
    is_whole = measure.kind == "column" and column_at(counted, measure.columns[0]).type == "integer"
    return Distribution(measured=Measured.of(counted, measure, "mean"), is_whole=is_whole)


def relationships(asked: Asked) -> Recipe:
    counted, measure = asked.counted, asked.measure
    measured = Measured.of(counted, measure, "mean")
    others = [
        other
        for other in asked.measures
        if other.kind == "column" and other.columns[:1] != measure.columns[:1]
        if column_at(counted, other.columns[0]).distinct > 1
        and (measure.add != "once_per" or other.key == measure.key)
    ]
    by = next(iter(most_telling(counted, measured, usable_dimensions(counted, measure))), None)
    if measure.kind in ("rows", "per_entity") or not (others or by):
        raise InputError("the table has no other column to compare with.")
    return Relationships(measured=measured, others=others[:MOST_COMPARED], by=by)


def numbered_finding(asked: Asked) -> Recipe:
    if not (insights := asked.scan().insights):
        raise InputError("the scan found nothing.")
    return finding(asked.counted, insights[asked.number("number", len(insights)) - 1])


def finding(counted: CountedTables, insight: Insight) -> FindingRecipe:
    """Raises InputError if the measure's own figures don't show it."""
    match insight.kind:
        case "trend" | "step" | "burst":
            return TimeFinding.of(counted, insight)
        case "seasonality":
            return SeasonFinding.of(counted, insight)
        case "relation":
            return RelationFinding.of(counted, insight)
        case "reversal":
            return ReversalFinding.of(counted, insight)
    return GroupFinding.of(counted, insight)


def why_it_moved(asked: Asked) -> Recipe:
    counted, scan, measure, time = asked.counted, asked.scan(), asked.measure, asked.date
    timeline = latest_change(counted, scan, measure, time)
    for found in scan.insights:
        if found.kind == "step" and found.time == time and not found.where and moves(found, measure):
            timeline = TimeFinding.timeline_of(counted, found)
            break
    if timeline.length < 2:
        raise InputError(f"{time.column} covers only one period.")
    if "by" not in asked.given:
        return explained(counted, asked.measured, timeline, usable_dimensions(counted, measure))
    if column_at(counted, by := _splitting(asked)).distinct > MOST_GROUPS:
        raise InputError(f"{by.column} has more than {MOST_GROUPS} values.")
    return WhyItMoved(measured=asked.measured.over(timeline), timeline=timeline, by=by)


def explained(
    counted: CountedTables, measured: Measured, timeline: Timeline, paths: Sequence[ColumnPath]
) -> WhyItMoved:
    """By the column in which the change is most confined to one segment, if possible one that stands out."""
    measured = measured.over(timeline)
    # How recent rows have turned out so far explains nothing.
    paths = [path for path in paths if not is_named(path.column, "status")]
    few = [path for path in paths if column_at(counted, path).distinct <= FEW_GROUPS][:SEGMENTINGS_TRIED]
    sizes = {by: column_at(counted, by).distinct for by in few}
    tries = [
        WhyItMoved(measured=measured, timeline=timeline, by=by, tried_elsewhere=sum(sizes.values()) - size)
        for by, size in sizes.items()
    ]
    if len(tries) < 2:
        return tries[0] if tries else WhyItMoved(measured=measured, timeline=timeline)
    phases = tries[0].phases(counted)
    # On a small table, planning a query is most of its work, and takes one core.
    is_small = cells_in(counted.backend.tables.values()) <= SMALL_CELLS
    with ThreadPoolExecutor(len(tries) if is_small else 1) as pool:
        surprises = list(pool.map(lambda found: found.surprise(counted, phases), tries))
    return tries[surprises.index(max(surprises))]


def forecast(asked: Asked) -> Recipe:
    timeline = Timeline.of(asked.counted, asked.table, asked.date)
    if timeline.length < FEWEST_PERIODS:
        raise InputError(f"it takes at least {FEWEST_PERIODS} {timeline.grain}s to try a method on the past.")
    # Further ahead, the past has too few trials to give an interval.
    ahead = asked.number("ahead", min(MOST_AHEAD, timeline.length // 3)) if "ahead" in asked.given else None
    ahead = ahead or min(AHEAD[timeline.grain], timeline.length // 3)
    return Forecast(measured=asked.measured.over(timeline), timeline=timeline, ahead=ahead)


def _splitting(asked: Asked) -> ColumnPath:
    by, measure = asked.by, asked.measure
    if by == measure.per:
        raise InputError(f"{by.column} is its unit. overview gives the figure for each.")
    if not can_split(asked.counted, measure, by):
        raise InputError(
            f"{measure.name} counts once for each {measure.key}, whose rows differ in {by.column}."
        )
    return by
