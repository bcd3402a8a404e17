"""Whether a finding on earlier data still holds, though the scan now ranks others above it."""

from nbagents.discovery.recipes.group_finding import GroupFinding
from nbagents.discovery.recipes.time_finding import TimeFinding
from nbagents.errors import InputError
from nbagents.records.insights import Insight
from nbagents.records.reporting_period import DAYS_IN
from nbagents.semantics.querying import CountedTables


def still_holds(counted: CountedTables, insight: Insight) -> bool:
    """As in a report, it stands while half of its gap is left. False where that can't be computed."""
    is_timed = insight.kind in ("trend", "step", "burst")
    is_group = insight.kind in ("subgroup", "entity", "word") and insight.statistic == "mean"
    if not ((is_timed or is_group) and counted.backend.gives_pandas and _has_columns(counted, insight)):
        return False
    insight = insight.model_copy(update={"has_step_figures": False})  # They are of the earlier data.
    try:
        found = TimeFinding.of(counted, insight) if is_timed else GroupFinding.of(counted, insight)
    except InputError:
        return False
    gap = (insight.inside - insight.outside) * insight.scale
    if isinstance(found, TimeFinding) and insight.statistic != "mean" and insight.grain in DAYS_IN:
        gap *= DAYS_IN[found.timeline.grain] / DAYS_IN[insight.grain]
    return bool(gap and found.gap / gap > 0.5)


def _has_columns(counted: CountedTables, insight: Insight) -> bool:
    present = {
        (table.name, column.name) for table in counted.backend.tables.values() for column in table.columns
    }
    paths = [
        *insight.measure.columns,
        *(each.column for each in insight.where),
        insight.time,
        insight.measure.per,
    ]
    return all((path.table, path.column) in present for path in paths if path)
