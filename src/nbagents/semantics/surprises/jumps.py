"""Amounts or numbers of rows that have moved further than business does."""

import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import groupby

import numpy as np

from nbagents.records.tables import Column, CombinedOrigin, Table
from nbagents.semantics.event_dates import is_lookup
from nbagents.semantics.partial_periods import Coverage
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.surprises.table_versions import Surprise, TableVersions

SCALE = 30
"""Cents for euros is 100 times, and a month's mix may take some of that back."""
VOLUME = 1.75
"""Twice, less what chance and a short month can hide."""
AS_BEFORE = 1.3
SIGMAS = 3.5
WEEK = 7


@dataclass(frozen=True)
class _Sizes:
    """Of a column's amounts: how many aren't zero, and the mean and spread of their logarithms."""

    count: int
    mean: float
    spread: float


@dataclass(frozen=True)
class _Pace:
    """The rows of one month, and on how many dates they lie. Unlike a count, it suits a partial month."""

    month: date
    rows: int
    dates: int

    @property
    def rate(self) -> float:
        return self.rows / self.dates


def scale_jumps(versions: TableVersions) -> Iterator[Surprise]:
    """Compares geometric means, which a few huge amounts don't move."""
    if not (measures := [was for was, _ in versions.measures]):
        return
    if versions.before:
        olds = _sizes(versions, versions.before, measures, "true")
        news = [_sizes(versions, versions.now, measures, rows) for rows in versions.row_sets]
    else:
        olds = [_from_profile(was) for was in measures]
        news = [[_from_profile(now) for _, now in versions.measures]]
    for column, old, *later in zip(measures, olds, *news, strict=True):
        for new in (new for new in later if old.count and new.count):
            shift = new.mean - old.mean
            chance = max(old.spread, 0.1) * math.sqrt(1 / old.count + 1 / new.count)
            if abs(shift) >= max(math.log(SCALE), SIGMAS * chance):
                times = float(f"{math.exp(min(abs(shift), 700)):.2g}")
                yield Surprise(
                    f"{versions.new.source}: {column.name} is typically about {times:,.0f} times "
                    f"{'larger' if shift > 0 else 'smaller'} than it was, as if its unit had changed.",
                    versions.subject(column.name, "scale"),
                )
                break


def _sizes(versions: TableVersions, tables: CountedTables, columns: list[Column], rows: str) -> list[_Sizes]:
    amounts = [f"abs(CAST({versions.quote(column.name)} AS DOUBLE))" for column in columns]
    logs = [f"ln(CASE WHEN {amount} > 0 AND {amount} < 1e300 THEN {amount} END)" for amount in amounts]
    terms = [f"{how}({log})" for log in logs for how in ("count", "avg", "stddev_pop")]
    [found] = tables.select(versions.new.name, terms, f"WHERE {rows}")
    return [_Sizes(found[at], found[at + 1] or 0, found[at + 2] or 0) for at in range(0, len(found), 3)]


def _from_profile(column: Column) -> _Sizes:
    """Amounts of both signs may cancel, so their mean says nothing of their size."""
    if not column.mean or float(column.minimum or 0) < 0 < float(column.maximum or 0):
        return _Sizes(0, 0, 0)
    return _Sizes(column.distinct, math.log(abs(column.mean)), 1)


def volume_jumps(versions: TableVersions) -> Iterator[Surprise]:
    """Rows that were exported twice, or half of which are missing."""
    is_dated = versions.new_days and not is_lookup(versions.now, versions.new)
    if jump := _jump_over_time(versions) if is_dated else _jump_in_total(versions):
        yield Surprise(f"{versions.new.source} has {jump}.", versions.subject("rows"))


def _jump_over_time(versions: TableVersions) -> str:
    assert versions.new_days and versions.time
    new, old = versions.new_days, versions.old_days
    if old:
        first, last = max(new.days[0], old.days[0]), min(new.days[-1], old.days[-1])
        # The earlier export's last date may have been cut short.
        was, now = (int(c.rows[(c.days >= first) & (c.days < last)].sum()) for c in (old, new))
        if was and _is_jump(now, was, was):
            return f"{now:,} rows from {first} to {last - 1}, where it had {was:,}"
    earlier = [pace for table in versions.ancestors[::-1] for pace in _from_dates(table, versions.time.name)]
    earlier += _paces(old) if old else _from_dates(versions.old, versions.time.name)
    dates = np.union1d(new.days, old.days if old else [np.datetime64(versions.old_end)])
    # A few days say little, since weekdays differ.
    fewest = WEEK if len(dates) > 1 and np.median(np.diff(dates).astype(int)) < WEEK - 1 else 1
    history = {pace.month: pace for pace in earlier if pace.dates >= fewest}
    for pace in (pace for pace in _paces(new) if pace.dates >= fewest and pace.month not in history):
        if history and (usual := _unexplained(pace, history)):
            return (
                f"{pace.rate:,.1f} rows for each date in {pace.month:%Y-%m}, "
                f"where it used to have about {usual:,.1f}"
            )
        history[pace.month] = pace
    return ""


def _unexplained(pace: _Pace, history: dict[date, _Pace]) -> float:
    """The usual rate, if this one is far from it and neither growth nor the season accounts for that."""
    recent = sorted(history.values(), key=lambda each: abs(each.month - pace.month))[:12]
    for reference in (recent[0].rate, statistics.median(each.rate for each in recent[:3])):
        if not _is_jump(pace.rows, reference * pace.dates, recent[0].rows):
            return 0
    year_ago = history.get(pace.month.replace(year=pace.month.year - 1))
    before_that = history.get(recent[0].month.replace(year=recent[0].month.year - 1))
    growth = recent[0].rate / before_that.rate if before_that else 1
    seen = [year_ago.rate, year_ago.rate * growth] if year_ago else [each.rate for each in recent]
    return 0 if any(1 / AS_BEFORE < pace.rate / rate < AS_BEFORE for rate in seen) else recent[0].rate


def _paces(days: Coverage) -> list[_Pace]:
    pairs = zip(days.days.tolist(), days.rows.tolist(), strict=True)
    months = groupby(pairs, key=lambda pair: pair[0].replace(day=1))
    return [_Pace(month, sum(rows), len(rows)) for month, each in months if (rows := [n for _, n in each])]


def _from_dates(table: Table, name: str) -> list[_Pace]:
    """What a profile tells: the pace over the whole table, given as that of its last month."""
    time = next((c for c in table.columns if c.name == name and c.type in ("date", "datetime")), None)
    if time is None or time.minimum is None:
        return []
    first, last = (date.fromisoformat(str(end)[:10]) for end in (time.minimum, time.maximum))
    return [
        _Pace(last.replace(day=1), table.rows - time.missing, min(time.distinct, (last - first).days + 1))
    ]


def _jump_in_total(versions: TableVersions) -> str:
    old, new = versions.old, versions.new
    parts = [len(t.origin.parts) if isinstance(t.origin, CombinedOrigin) else 1 for t in (old, new)]
    expected = old.rows * parts[1] / parts[0]
    if not (_is_jump(new.rows, expected, old.rows) and _is_jump(new.rows, old.rows, old.rows)):
        return ""
    if new.rows > old.rows and _has_only_grown(versions):
        return ""
    return f"{new.rows:,} rows, where it had {old.rows:,}"


def _has_only_grown(versions: TableVersions) -> bool:
    """Whether it has its earlier rows as often as before, and others besides, as a longer export does."""
    if not versions.before:
        return False
    parts = getattr(versions.new.origin, "column", "")
    cells = ", ".join(
        f"CAST({versions.quote(c.name)} AS STRING)" for c, _ in versions.columns if c.name != parts
    )
    row = f"{versions.now.backend.dialect.fingerprint}({cells}) AS h FROM {versions.quote(versions.new.name)}"
    old, new = (
        tables.aggregate(f"SELECT {row}")["h"].to_numpy() for tables in (versions.before, versions.now)
    )
    return bool(1 / AS_BEFORE < np.isin(new, old).sum() / max(len(old), 1) < AS_BEFORE)


def _is_jump(rows: float, expected: float, basis: int) -> bool:
    """`basis` is the number of rows that the expectation rests on."""
    chance = math.sqrt(expected * (1 + expected / max(basis, 1)))
    return not expected / VOLUME < rows < expected * VOLUME and abs(rows - expected) > SIGMAS * chance
