"""Numbers that can't simply be summed: repeated totals, running totals and levels."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product
from math import prod
from typing import Any, Literal

import numpy as np
import pandas as pd

from nbagents.records.semantics import Basis
from nbagents.records.tables import Column, Table
from nbagents.semantics import column_roles as roles
from nbagents.semantics.book_sides import opening_and_closing
from nbagents.semantics.label_roles import labels_of, speaks_of
from nbagents.semantics.traps.balances import columns_of_balances
from nbagents.semantics.traps.specimen import Specimen, Suspicion
from nbagents.sources.reading_notes import phrase

STEADY = 0.03
"""A series that usually moves by less than this from one period to the next may be a level."""
FEWEST_LINES = 20
FEWEST_STEPS = 4
"""Of a series that may be a running total. Over fewer, many things only rise."""


def repeated(specimen: Specimen) -> Iterator[Suspicion]:
    """An order's total on each of its lines."""
    time, rows = specimen.meaning.time, specimen.table.rows
    open_measures = list(specimen.measures)
    for key in specimen.keys:
        measures = [
            c for c in open_measures if 3 <= c.distinct <= key.distinct and _may_total(c, key, specimen)
        ]
        if not measures:
            continue
        lines = specimen.sample[specimen.sample[key.name].duplicated(keep=False)].groupby(key.name)
        is_one_event = time is not None and (lines[time].nunique() <= 1).mean() > 0.95
        for measure in measures:
            values = lines[measure.name].agg(["min", "max", "count"]).query("count > 1")
            if values["min"].nunique() < 3 or (values["min"] != values["max"]).any():
                continue
            is_amount = roles.how_to_combine(measure) == "sum"
            shared = set(roles.words_in(key.name)) & set(roles.words_in(measure.name))
            basis: Basis
            if is_one_event or (not time and roles.is_named_id(key) and not roles.says(key, "entity")):
                basis = "proven"
            elif is_amount and (shared or (roles.says(measure, "total") and key.distinct > rows / 10)):
                basis = "open"
            else:
                continue  # A product's price, or a member's monthly fee, is paid anew on each row.
            open_measures.remove(measure)
            evidence = phrase("seen.repeated", column=measure.name, by=key.name)
            yield Suspicion(measure.name, "add", "once_per", basis, evidence, ["sum"], {"key": key.name})


def _may_total(column: Column, key: Column, specimen: Specimen) -> bool:
    """An order's discount rate or its customer's age repeats on its lines too, and is no total."""
    if column is key or roles.says(column, "relative"):
        return False
    others = [
        c for c in specimen.measures if c is not column and roles.says(c, "money", "price", "value", "total")
    ]
    is_its_worth = roles.says(column, "value") or (roles.says(column, "price") and not others)
    return roles.how_to_combine(column) == "sum" or is_its_worth or not roles.says(column, "level", "notable")


def line_totals(specimen: Specimen) -> Iterator[Suspicion]:
    """A price that is already that of all of a line's pieces. A unit's price doesn't double with them."""
    counts = [c for c in specimen.measures if roles.says(c, "pieces") and not roles.says(c, "price", "stock")]
    prices = [c for c in specimen.measures if roles.says(c, "price") and roles.how_to_combine(c) == "mean"]
    for price, count in product((c for c in prices if not roles.is_side_charge(c)), counts[:1]):
        rows = specimen.sample[[count.name, price.name]]
        logs = np.log(rows[(rows > 0).all(axis=1)].to_numpy())
        if len(logs) > FEWEST_LINES and np.ptp(logs[:, 0]) and price is not count:
            (slope, _), spread = np.polyfit(logs[:, 0], logs[:, 1], 1, cov=True)
            error = np.sqrt(spread[0, 0])
            if slope > 5 * error and abs(slope - 1) < 0.2 + 2 * error:
                evidence = phrase("seen.line_total", column=price.name, by=count.name)
                yield Suspicion(price.name, "add", "sum", "proven", evidence, ["mean"])


def levels(specimen: Specimen) -> Iterator[Suspicion]:
    """Running totals and balances, which another column proves, and stocks, which their name suggests."""
    time = specimen.meaning.time
    if not specimen.measures or columns_of_balances(specimen):
        return
    frame = specimen.sample
    if time:
        # Statements often have the newest row first.
        is_newest_first = frame[time].dropna().is_monotonic_decreasing
        frame = (
            (frame[::-1] if is_newest_first else frame).dropna(subset=time).sort_values(time, kind="stable")
        )
    series = _series_keys(specimen, frame, time) if time else None
    proofs: dict[str, Suspicion] = {}
    for keys in [series] if series else [[], *([column.name] for column in specimen.labels[:4])]:
        changes = _by_series(frame, keys)[[column.name for column in specimen.measures]].diff()
        for measure in (column.name for column in specimen.measures if column.name not in proofs):
            if movement := _movement_behind(changes[measure], frame[changes.columns].drop(columns=measure)):
                # A balance that changes several times a day doesn't add up across that day's rows either.
                add = "last" if series is not None else "mean"
                evidence = phrase("seen.running", column=measure, movement=movement)
                proofs[measure] = Suspicion(
                    measure, "add", add, "proven", evidence, ["sum"], follows=movement
                )
    ends = opening_and_closing([column.name for column in specimen.measures])
    if ends and (proof := proofs.get(ends[1])):
        # The opening balance is the closing one of the period before, and gives way to it.
        proofs[ends[0]] = replace(proof, column=ends[0], evidence=proof.evidence | {"column": ends[0]})
        proofs[ends[1]] = replace(proof, follows=())
    cautions = specimen.ending_early(series or [])
    yield from (replace(proof, cautions=cautions) for proof in proofs.values())
    if not time and any(
        roles.says(c, "period") and c.distinct < specimen.table.rows / 1.5 for c in specimen.table.columns
    ):
        # With periods that aren't dates, the latest can't be told.
        named = (c for c in specimen.measures if _is_named_as_level(c) and c.name not in proofs)
        for column in (c for c in named if not roles.is_holding(c, specimen.table)):
            yield Suspicion(
                column.name, "add", "mean", "usual", phrase("seen.named_level", column=column.name), ["sum"]
            )
    for column in specimen.measures if series is not None else []:
        if (
            column.name not in proofs
            and not _starts_anew(column, frame[time])
            and (found := _level(column, specimen.table, _by_series(frame, series or [])[column.name]))
        ):
            yield replace(found, cautions=cautions)


def order_of_entries(specimen: Specimen, balance: str) -> Literal[-1, 0, 1]:
    """1 or -1 if each row moves one balance, from the first row on or from the last one back. Otherwise 0."""
    time, frame = specimen.meaning.time, specimen.sample[[column.name for column in specimen.measures]]
    if not time or balance not in frame or specimen.meaning.duplicates == "drop":
        return 0
    day = specimen.quote(time)
    steps = f"SELECT {day} AS day, lag({day}) OVER () AS before FROM {specimen.quote(specimen.table.name)}"
    seen = specimen.counted.aggregate(f"SELECT bool_or(day > before), bool_or(day < before) FROM ({steps})")
    rises, falls = (column[0].as_py() for column in seen.columns)
    frame = frame[::-1] if falls else frame
    if rises == falls or not _movement_behind(frame[balance].diff(), frame.drop(columns=balance)):
        return 0
    return -1 if falls else 1


def grain(specimen: Specimen) -> Iterator[Suspicion]:
    """What tells rows apart: a series and its time, even beside an id, or an order and its line."""
    time = specimen.meaning.time
    if not specimen.measures:
        return
    series = _series_keys(specimen, specimen.sample, time) if time else None
    if specimen.meaning.one_row_is and not series:
        return
    # A declared key stands, unless it only numbers the rows of series that share their times.
    declared = specimen.table.primary_key
    if declared[1:] or (declared and time and not specimen.sample[time].duplicated().any()):
        return
    lines = [column.name for column in specimen.lines]
    ids = [column.name for column in specimen.keys if roles.is_named_id(column)]
    line_key = [ids[0], lines[0]] if ids and lines else []
    key = line_key if series is None else [str(time), *series]
    if key and not specimen.sample.duplicated(key).any():
        yield Suspicion("", "one_row_is", key, "proven", {})


def _by_series(frame: pd.DataFrame, keys: list[Any]) -> Any:
    return frame.groupby(keys or np.zeros(len(frame)), dropna=False)


def _series_keys(specimen: Specimen, frame: pd.DataFrame, time: str) -> list[str] | None:
    """The columns that part the rows into series with one row a period. None if there are no such series."""
    table, periods = specimen.table, frame[time].nunique()
    if periods < 2:
        return None
    # Accounts that were opened on different days are no series.
    has_id = any(c.distinct == table.rows and roles.is_own_id(c, table) for c in table.columns)
    has_id = has_id or roles.lists_holders(table)
    names = list(dict.fromkeys(column.name for column in (*specimen.labels, *specimen.keys)))
    distinct = dict(frame[names].nunique(dropna=False))
    # With more labels, too few cells would be filled, unless snapshots show members that come and go.
    filled = 0.0 if roles.is_of_snapshots(table) else 0.5
    names = [name for name in names if filled * periods * distinct[name] <= len(frame)]
    for keys in (list(keys) for size in range(4) for keys in combinations(names[:8], size)):
        if (
            periods * prod(distinct[key] for key in keys) >= len(frame)
            and not frame.duplicated([time, *keys]).any()
        ):
            count = _by_series(frame, keys).ngroups
            if 2 * count <= len(frame) >= filled * periods * count:
                return None if has_id and not keys else keys
    return None


def _movement_behind(changes: "pd.Series[float]", others: pd.DataFrame) -> list[str]:
    """The column, or the two columns of ins and outs, by which a measure changes from row to row."""
    known = changes.notna().to_numpy()
    steps, sizes = changes.abs().to_numpy()[known][:500], others.fillna(0).abs().to_numpy()[known][:500]
    if len(set(steps)) < 3:
        return []
    places = range(len(others.columns))
    for chosen in [*combinations(places, 1), *combinations(places[:6], 2)]:
        size = np.abs(sizes[:, chosen[0]] - (sizes[:, chosen[1]] if chosen[1:] else 0))
        # A year-to-date figure starts again now and then.
        moved = (steps > 0) | (size > 0)
        if np.mean(np.isclose(steps, size)[moved]) >= 0.8:
            names = [str(others.columns[place]) for place in chosen]
            # A close moves by its distance from the previous close, which is no flow.
            return (
                names if np.median(sizes[moved][:, chosen].max(axis=1)) < 20 * np.median(steps[moved]) else []
            )
    return []


def _starts_anew(column: Column, times: "pd.Series[Any]") -> bool:
    """With one date a month, the month to date is that month's own figure."""
    spans = [word[0].upper() for word in roles.words_in(column.name) if word in ("mtd", "qtd")]
    if not (spans and times.dtype.kind == "M"):
        return False
    return bool(times.drop_duplicates().dt.tz_localize(None).dt.to_period(spans[0]).is_unique)


def _is_named_as_level(column: Column) -> bool:
    is_stock = roles.says(column, "stock") or speaks_of(column.name, ("labour force", "labor force"))
    is_stock = is_stock and not roles.says(column, "movement")
    return (is_stock or roles.says(column, "running")) and not roles.says(column, "averaged", "price")


def _level(column: Column, table: Table, series: Any) -> Suspicion | None:
    def found(basis: Basis, key: str, likeliest: str = "last") -> Suspicion:
        others = [add for add in ("last", "sum") if add != likeliest]
        return Suspicion(
            column.name, "add", likeliest, basis, phrase(f"seen.{key}", column=column.name), others
        )

    if roles.says(column, "averaged", "price"):
        return None
    changes = series.diff().dropna()
    is_flow = roles.says(column, "movement", "daily")
    if _is_named_as_level(column):
        return found("usual", "named_level")
    if roles.is_held_at_a_date(column, table):
        return found("usual", "snapshots")
    if len(changes) < 5 or changes.nunique() < 3 or (roles.says(column, "relative", "level", "notable")):
        return None
    # A running total only rises, and its first value is about one step.
    rises = (changes > 0).mean() >= 0.9 and (changes < 0).sum() <= len(changes) // 11
    rises = rises and series.count().max() > FEWEST_STEPS
    if rises and 0.3 < changes.median() / (series.first().median() or np.inf) < 3:
        return found("open", "only_rises")
    is_steady = (changes / series.shift()).abs().median() < STEADY
    # Prices and readings are steady too, but they aren't whole counts in each of several places.
    is_count = roles.says(column, "vague") or (column.type == "integer" and series.ngroups > 1)
    is_planned = speaks_of(column.name, labels_of("scenario"))
    if is_steady and is_count and not (is_flow or is_planned or roles.says(column, "money")):
        return found("open", "only_rises" if rises else "steady")
    return None
