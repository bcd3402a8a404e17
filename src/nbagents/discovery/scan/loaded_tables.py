"""Choosing which of a table's columns to search, within a bound, and loading them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from nbagents.discovery.scan import joining
from nbagents.discovery.scan.free_text import MOST_LETTERS, WordIndex, is_free_text
from nbagents.discovery.scan.groupings import Grouping
from nbagents.discovery.scan.naming import is_named
from nbagents.discovery.scan.sampling import fetch, sampled_share
from nbagents.discovery.scan.scores import Floats
from nbagents.discovery.scan.searched_rows import FEW_LABELS, Moments, SearchedRows, Target
from nbagents.records.insights import ColumnPath, Condition, Measure
from nbagents.semantics import column_roles
from nbagents.semantics.people import sensitive_columns
from nbagents.semantics.personal_classes import name_filter
from nbagents.semantics.querying import CountedTables
from nbagents.sources.personal.headers import header_of

CELLS = 1_000_000
"""Rows times measures, and rows times dimensions, stay near this."""
WIDTHS = (10, 40)
"""The fewest and most measures, and dimensions, that the bound allows."""
MOST_ENTITIES = 5
MOST_TEXTS = 2
MOST_UNITS = 3
MOST_LINES = 20
"""The same for the headline, which a ledger keeps apart by account."""
FEWEST_ROWS = 8
MANY_LABELS = 12
SAME = 0.98

Item = TypeVar("Item")


@dataclass(frozen=True)
class LoadedTable:
    rows: SearchedRows
    targets: list[Target]
    counts: list[Measure]
    """The measures that count rows."""
    share: float
    """Of the table's rows, in the sample."""
    left_out: list[ColumnPath]
    ends: dict[str, Moments]
    """For each count of leavers, by its name, when each row left."""


def load(counted: CountedTables, measures: Sequence[Measure], weights: dict[str, float]) -> LoadedTable:
    """For measures of one table that need the same rows."""
    table, dialect = counted.backend.tables[measures[0].table], counted.backend.dialect
    share = sampled_share(counted, table.name)
    size = max(1, round(share * table.rows))
    width = int(np.clip(CELLS // size, *WIDTHS))
    counts = [m for m in measures if m.kind in ("rows", "per_entity")]
    numbers = [m for m in measures if m not in counts]
    # A wide table's outcome must not be crowded out by its plain columns.
    numbers, passed_over = _split(sorted(numbers, key=lambda m: -weights[m.name]), width)
    texts = [ColumnPath(table=table.name, column=c.name) for c in table.columns if is_free_text(c)]
    texts = [path for path in texts if path.column not in sensitive_columns(table)]
    few = [path for path in joining.dimensions(counted, table.name) if path not in texts]
    many = [path for path in joining.entities(counted, table.name) if path not in few and path not in texts]
    shown = joining.nameable(counted, table.name)
    many = [path for path in many if path in shown]
    (few, more), (many, others), (texts, unread) = map(
        _split, (few, many, texts), (width, MOST_ENTITIES, MOST_TEXTS)
    )
    owners = [m.columns[0] for m in counts if m.kind == "per_entity"]
    named = [*few, *many, *(m.per for m in numbers if m.per), *owners]
    named = [path for path in dict.fromkeys(named) if path in shown]
    keys = [*_keys(counted, table.name, numbers), *owners]
    keys = [path for path in dict.fromkeys(keys) if path not in named]
    members = joining.members_of(counted, table.name) if numbers else []
    unnamed = [path for path in dict.fromkeys([*keys, *members]) if path not in named]
    time = joining.time_of(counted, Measure(kind="rows", name="rows", table=table.name))
    times = [path for path in dict.fromkeys([time, *(joining.time_of(counted, m) for m in numbers)]) if path]
    leavers = {m.name: m for m in counts if m.own_time}
    times += [m.own_time for m in leavers.values() if m.own_time and m.own_time not in times]

    cell = {path: joining.column_sql(path, dialect) for path in [*times, *unnamed, *named]}
    cell |= {
        path: f"CASE WHEN {cell[path]} IS NOT NULL THEN hash({cell[path]}) END"
        for path in unnamed
        if joining.column_at(counted, path).personal
    }
    text_cell = {
        path: f"substr({joining.column_sql(path, dialect)}, 1, {MOST_LETTERS // size})" for path in texts
    }
    sqls = (sql for m in [*numbers, *leavers.values()] for sql in (m.value, m.weight) if sql)
    value_cell = {sql: joining.value_sql(sql, dialect) for sql in sqls}
    wanted = list(dict.fromkeys([*cell.values(), *text_cell.values(), *value_cell.values()])) or ["1"]
    paths = [*cell, *(path for m in numbers for path in m.columns)]
    cells = fetch(counted, table.name, wanted, paths, measures[0].keep)

    length = len(cells[wanted[0]])
    groupings = {path: _grouping(counted, path, cells[cell[path]]) for path in [*named, *unnamed]}
    moments: dict[ColumnPath | None, Any] = {path: _moments(cells[cell[path]]) for path in times}
    moments[None] = np.full(length, "NaT", dtype="datetime64[s]")
    needed = {*(m.per for m in numbers), *owners}
    rows = SearchedRows(
        np.arange(length),
        _without_twins([groupings[path] for path in named], needed),
        [_word_index(counted, path, cells[sql]) for path, sql in text_cell.items()],
        time,
        moments[time],
        [replace(groupings[path], is_entity=True) for path in keys],
        [groupings[path] for path in members],
    )
    values = {sql: cells[each].to_numpy(zero_copy_only=False) for sql, each in value_cell.items()}
    targets: list[Target] = []
    for measure in numbers:
        own = joining.time_of(counted, measure)
        dated = replace(rows, time=own, moments=moments[own]) if own != time else rows
        targets += _targets(measure, dated, values, groupings, weights[measure.name])
    used = {*paths, *texts}
    skipped = [*(path for m in passed_over for path in m.columns), *more, *others, *unread]
    never = np.datetime64("NaT")
    ends = {name: np.where(values[m.value] == 1, moments[m.own_time], never) for name, m in leavers.items()}
    return LoadedTable(rows, targets, counts, share, [p for p in skipped if p not in used], ends)


def _word_index(counted: CountedTables, path: ColumnPath, cells: pa.Array) -> WordIndex:
    table = counted.backend.tables[path.table]
    has_people = any(column.personal in ("person", "free_text") for column in table.columns)
    if not has_people and header_of(path.column).has("thing"):
        return WordIndex.of(path, cells)
    return WordIndex.of(path, cells, partial(name_filter, counted.backend, table))


def _split(items: list[Item], most: int) -> tuple[list[Item], list[Item]]:
    return items[:most], items[most:]


def _keys(counted: CountedTables, table: str, measures: Sequence[Measure]) -> list[ColumnPath]:
    """Ids and personal columns whose values recur. A measure's own key is always among them."""
    profile = counted.backend.tables[table]
    columns = [c for c in profile.columns if c.type in ("integer", "text") and c.distinct >= MANY_LABELS]
    recurring = [
        c.name
        for c in columns
        if c.distinct <= 0.8 * (profile.rows - c.missing)
        if c.personal not in (None, "free_text")
        or (column_roles.is_code(c, profile) and not column_roles.is_year(c))
        or (c.type == "text" and column_roles.is_named_id(c))
    ]
    # An id that is nearly unique may still have a batch of rows.
    recurring += [
        c.name
        for c in columns
        if c.name not in recurring and column_roles.is_named_id(c)
        if 0.8 * (profile.rows - c.missing) < c.distinct <= profile.rows - c.missing - MANY_LABELS
    ]
    names = [*(m.key for m in measures if m.key), *recurring[:MOST_ENTITIES]]
    names += [people.key] if (people := joining.people_of(counted, table)) and people.key else []
    return [ColumnPath(table=table, column=name) for name in dict.fromkeys(names)]


def _grouping(counted: CountedTables, path: ColumnPath, cells: pa.Array) -> Grouping:
    grouping, column = Grouping.of(path, cells), joining.column_at(counted, path)
    is_individual = column_roles.says(column, "entity") or is_named(column.name, "owner")
    is_individual &= not column_roles.says(column, "grouping")
    return replace(grouping, is_entity=len(grouping) >= (MANY_LABELS // 2 if is_individual else MANY_LABELS))


def _without_twins(groupings: list[Grouping], needed: set[ColumnPath | None]) -> list[Grouping]:
    """Of columns that split the rows alike, as a code and its name do, the first stands for all."""
    kept: list[Grouping] = []
    for grouping in groupings:
        twins = (other for other in kept if _are_twins(grouping, other))
        if grouping.path in needed or (len(grouping) > 1 and not any(twins)):
            kept.append(grouping)
    return kept


def _are_twins(first: Grouping, second: Grouping) -> bool:
    if len(first) != len(second):
        return False
    # Two columns that are each nearly all one label agree without having anything to do with each other.
    by_chance = max(g.sizes.max(initial=0) / max(g.sizes.sum(), 1) for g in (first, second))
    return bool(1 - min(first.settles(second), second.settles(first)) < (1 - by_chance) / 15)


def _moments(cells: pa.Array) -> Moments:
    """A column of dates, times or years. A few far from the rest are slips, and count as missing."""
    found = cells.to_numpy(zero_copy_only=False)
    if found.dtype.kind in "iuf":
        found = (found - 1970).astype("datetime64[Y]")
    moments = (
        found.astype("datetime64[s]") if found.dtype.kind == "M" else np.full(len(found), "NaT", "M8[s]")
    )
    seconds, dated = moments.astype(np.int64), ~np.isnat(moments)
    if dated.any():
        early, late = np.quantile(seconds[dated], [0.02, 0.98])
        moments[(seconds < early - (late - early) / 2) | (seconds > late + (late - early) / 2)] = "NaT"
    return moments


def _targets(
    measure: Measure,
    rows: SearchedRows,
    cells: dict[str, Floats],
    groupings: dict[ColumnPath, Grouping],
    weight: float,
) -> Iterator[Target]:
    """One for the measure, or one for each of its commonest currencies or units."""
    values = cells[measure.value]
    weights = cells[measure.weight] if measure.weight else np.ones(len(rows))
    usable = np.isfinite(values) & np.isfinite(weights) & (weights > 0)
    barred = {*measure.columns, *([measure.per] if measure.per else [])}
    if measure.add == "once_per" and measure.key:
        key = groupings[ColumnPath(table=measure.table, column=measure.key)]
        usable &= np.isin(rows.places, np.unique(key.clusters, return_index=True)[1])
        barred |= {g.path for g in rows.groupings if key.settles(g) < SAME} | {t.path for t in rows.texts}
    scopes: list[tuple[list[Condition], float]] = [([], 1.0)]
    if measure.per:
        units, scopes = groupings.get(measure.per), []
        if units and len(units) <= FEW_LABELS:
            most = MOST_LINES if weight == 1 else MOST_UNITS
            largest = np.argsort(-units.sizes, kind="stable")[:most].tolist()
            scopes = [([units.condition(code)], units.sizes[code] / units.sizes.max()) for code in largest]
    for scope, share in scopes:
        kept = usable & rows.meeting(scope)
        if kept.sum() >= FEWEST_ROWS and np.ptp(values[kept]) > 1e-9 * np.abs(values[kept]).max():
            yield Target(
                measure, rows.among(kept), values[kept], weights[kept], scope, weight * share, set(barred)
            )
