"""Measures of only some rows: the deals that were won or are open, and those who have left or have not."""

from datetime import date

from nbagents.discovery.scan.derived_measures import among, reference
from nbagents.discovery.scan.naming import is_named
from nbagents.records.insights import ColumnPath, Measure, Part
from nbagents.records.tables import Column, Table
from nbagents.semantics import column_roles
from nbagents.semantics.endings import (
    Leaving,
    Pipeline,
    is_ongoing_amount,
    is_still_listed,
    leaving_of,
    pipeline_of,
)
from nbagents.semantics.label_roles import as_written
from nbagents.semantics.querying import CountedTables
from nbagents.verification.period_view import VIEW


def with_endings(counted: CountedTables, table: Table, measures: list[Measure]) -> list[Measure]:
    """A table's measures with those of its ended rows, which take the place of the status's plain rates."""
    if pipeline := pipeline_of(counted, table):
        stage = [_path(table, pipeline.stage)]
        return [*_of_deals(counted, table, pipeline, measures), *(m for m in measures if m.columns != stage)]
    if not (leaving := leaving_of(counted, table)):
        return measures
    added = _of_leavers(counted, table, leaving, measures)
    replaced = [m.columns[:1] for m in added if m.kind == "rate"]
    return [*added, *(m for m in measures if m.columns not in replaced)]


def is_a_finished_stay(counted: CountedTables, span: Measure) -> bool:
    """Only leavers have one, and among them a recent start can only have been short."""
    leaving = leaving_of(counted, counted.backend.tables[span.table])
    return bool(leaving and leaving.date and leaving.date.name == span.columns[1].column)


def still_open(counted: CountedTables, table: Table, measures: list[Measure]) -> list[Measure]:
    """What has yet to end: the open deals' amounts, or the members who are left and what they pay or get."""
    own = [m for m in measures if m.table == table.name and not m.part]
    if pipeline := pipeline_of(counted, table):
        ended = [*pipeline.won, *pipeline.lost, *pipeline.dropped]
        # An export doesn't show which stage a deal was in on an earlier day.
        if len(ended) == pipeline.stage.distinct or (counted.period and counted.period.is_stated):
            return []
        part = Part(name="open", column=_path(table, pipeline.stage), labels=[*ended])
        amounts = [m for m in _amounts(own) if not column_roles.says(m.name, "actual")]
        weighted = [measure for measure in amounts[1:] if column_roles.says(measure.name, "by_chance")]
        return [_restricted(measure, part) for measure in (*amounts[:1], *weighted[:1])]
    if not (leaving := leaving_of(counted, table)) or (
        not leaving.date and table.name in counted.cutoff.tables
    ):
        return []  # Nor does a status show who was there on an earlier day.
    part = _leaving_part(counted, table, leaving).model_copy(update={"name": "current"})
    amounts = [m for m in own if m.kind == "column" and is_ongoing_amount(m.columns[0].column)][:1]
    is_earlier = bool(part.until and leaving.date and str(leaving.date.maximum)[:10] > part.until)
    if (
        is_earlier
        and amounts
        and not is_still_listed(counted, table, amounts[0].columns[0].column, leaving.marker, leaving.labels)
    ):
        amounts = []  # What those who left later then paid is no longer known.
    if (status := leaving.status) and amounts and amounts[0].per == _path(table, status):
        # Paused and trial subscriptions stay apart, unless today's status isn't that of the period.
        is_plain = status.distinct == len(leaving.labels) + 1 or is_earlier
        amounts = [amounts[0].model_copy(update={"per": None})] if is_plain else []
    return [_restricted(m, part) for m in (Measure(kind="rows", name="rows", table=table.name), *amounts)]


def joiners(counted: CountedTables, leavers: Measure) -> list[Measure]:
    """The counterpart of a number of leavers, if the table is dated by when its rows began."""
    start = counted.semantics.of(leavers.table).time
    if not (start and is_named(start, "beginning")):
        return []
    part = Part(name="joined", column=ColumnPath(table=leavers.table, column=start))
    return [Measure(kind="rows", name="joiners", table=leavers.table, part=part)]


def ending_dates(counted: CountedTables, name: str) -> list[ColumnPath]:
    """The columns that date only those of a table's rows that have ended."""
    table = counted.backend.tables[name]
    if pipeline := pipeline_of(counted, table):
        dates = [pipeline.won_on, pipeline.closed_on]
    else:
        dates = [leaving.date] if (leaving := leaving_of(counted, table)) else []
    return [_path(table, column) for column in dates if column]


def _of_deals(
    counted: CountedTables, table: Table, pipeline: Pipeline, measures: list[Measure]
) -> list[Measure]:
    """The amount that was won, and the share won of the deals that were decided."""
    stage, meaning = _path(table, pipeline.stage), counted.semantics.of(table.name)
    won = _dated(counted, Part(name="won", column=stage, labels=[*pipeline.won]), table, pipeline.won_on)
    decided = Part(name="decided", column=stage, labels=[*pipeline.won, *pipeline.lost])
    left_out = as_written(pipeline.stage, meaning.leave_out.get(stage.column, []))
    rate = Measure(
        kind="rate",
        name="win",
        table=table.name,
        columns=[stage],
        labels=[*pipeline.won],
        value=among(stage, [*pipeline.won], "1", "0"),
        add="mean",
        keep=[stage.column] if set(left_out) & set(decided.labels) else [],
        is_outcome=meaning.outcome in (None, stage.column),
    )
    rate = _restricted(rate, _dated(counted, decided, table, pipeline.closed_on))
    rate.name = "win_rate"
    return [*(_restricted(measure, won) for measure in _amounts(measures)[:1]), rate]


def _of_leavers(
    counted: CountedTables, table: Table, leaving: Leaving, measures: list[Measure]
) -> list[Measure]:
    """The share who have left, unless an outcome already is that, and their number by the day they left."""
    outcome, found = counted.semantics.of(table.name).outcome, []
    part = _leaving_part(counted, table, leaving)
    stated = (m for m in measures if m.is_outcome and m.columns == [part.column])
    if leaving.date or not any(m.labels == part.labels for m in stated):
        found.append(
            Measure(
                kind="rate",
                name="left_rate",
                table=table.name,
                columns=[part.column],
                value=_chosen(part, "1", "0"),
                add="mean",
                part=part,
                is_outcome=outcome in (None, leaving.status and leaving.status.name),
            )
        )
    if leaving.date:
        leavers = _restricted(Measure(kind="rows", name="rows", table=table.name), part)
        found.append(leavers.model_copy(update={"name": "leavers"}))
    return found


def _amounts(measures: list[Measure]) -> list[Measure]:
    """The totals of money, with actual figures first and those weighted by a deal's chance last."""
    found = [
        measure
        for measure in measures
        if measure.add in ("sum", "once_per") and measure.kind in ("column", "product")
        if measure.kind == "product" or column_roles.says(measure.name, "money", "value", "total")
    ]
    return sorted(
        found, key=lambda m: (not column_roles.says(m.name, "actual"), column_roles.says(m.name, "by_chance"))
    )


def _leaving_part(counted: CountedTables, table: Table, leaving: Leaving) -> Part:
    part = Part(name="left", column=_path(table, leaving.marker), labels=leaving.labels)
    # Without a status, only the calendar tells notices from leavers.
    has_notices = not leaving.status and str(leaving.marker.maximum)[:10] > date.today().isoformat()
    return _dated(counted, part, table, leaving.date, is_cut=has_notices)


def _dated(
    counted: CountedTables, part: Part, table: Table, end: Column | None, *, is_cut: bool = False
) -> Part:
    """What happened after a stated period had not happened yet."""
    period = counted.period
    is_cut = bool(end and period and (period.is_stated or is_cut) and VIEW not in counted.backend.tables)
    until = period.end.isoformat() if period and is_cut else ""
    return part.model_copy(update={"date": end and _path(table, end), "until": until})


def _restricted(measure: Measure, part: Part) -> Measure:
    sides = ("NULL", measure.value) if part.is_the_rest else (measure.value, "NULL")
    return measure.model_copy(
        update={
            "name": f"{measure.name}_{part.name}",
            "columns": list(dict.fromkeys([*measure.columns, part.column])),
            "value": _chosen(part, *sides),
            "part": part,
        }
    )


def _chosen(part: Part, ended: str, other: str) -> str:
    """A value that is `ended` for the rows with the part's labels or date."""
    if part.date and part.until:
        ended = (
            f"CASE WHEN after_period({reference(part.date)}, '{part.until}') THEN {other} ELSE {ended} END"
        )
    if part.labels:
        return among(part.column, part.labels, ended, other)
    return f"CASE WHEN {reference(part.column)} IS NULL THEN {other} ELSE {ended} END"


def _path(table: Table, column: Column) -> ColumnPath:
    return ColumnPath(table=table.name, column=column.name)
