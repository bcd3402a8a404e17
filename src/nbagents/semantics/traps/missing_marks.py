"""Numbers and dates that stand for "unknown"."""

from collections.abc import Iterator
from datetime import date
from itertools import permutations

from nbagents.records.semantics import Basis
from nbagents.records.tables import Column
from nbagents.semantics import column_roles as roles
from nbagents.semantics.traps.specimen import Specimen, Suspicion
from nbagents.semantics.version_names import version_of
from nbagents.sources.reading_notes import phrase

_NINES = [*(10**digits - 1 for digits in range(2, 11)), 99.9, 999.9, 9999.9, 99.99, 999.99, 9999.99, 99999.99]
MARKS = frozenset([*_NINES, *(-nines for nines in _NINES), -998, -9998, -888, -777, -32768, 2**31 - 1])
SMALL_MARKS = (-1, -9)
REFUSALS = frozenset([97, 98, 997, 998, 9997, 9998])
"""Surveys put these beside their nines."""
PLACEHOLDER_DAYS = (
    *("0001-01-01", "1000-01-01", "1601-01-01", "1753-01-01", "1800-01-01", "1899-12-30", "1899-12-31"),
    *("1900-01-01", "1901-01-01", "1904-01-01", "1969-12-31", "1970-01-01", "1980-01-01", "2000-01-01"),
    *("2099-01-01", "2099-12-31", "2100-01-01", "2199-12-31", "2999-12-31", "3000-01-01", "4712-12-31"),
    *("9999-01-01", "9999-09-09", "9999-12-31"),
)
AGES, MOST_STRAY_DAYS = 40, 5
"""Up to five days at either end are strays if they are this many years from the rest."""
MOST_EARLY_ENDS = 0.3
"""Beyond this share, the columns aren't the two ends of one span."""


def numbers(specimen: Specimen) -> Iterator[Suspicion]:
    """Values such as -999, where they lie apart from all the others."""
    suspects = {
        column.name: (column, marks)
        for column in specimen.table.columns
        if column.name in specimen.meaning.measures and (marks := _suspects(column))
        if not roles.may_identify(column, specimen.table)
    }
    selection = []
    for name, (_, marks) in suspects.items():
        cell = specimen.quote(name)
        rest = f"CASE WHEN {cell} NOT IN ({', '.join(map(str, marks))}) THEN {cell} END"
        selection += [f"min({rest})", f"max({rest})", *(f"count_if({cell} = {mark})" for mark in marks)]
    figures = iter(specimen.select(selection)[0] if selection else ())
    for name, (column, marks) in suspects.items():
        lowest, highest, counts = next(figures), next(figures), {mark: next(figures) for mark in marks}
        if lowest is None or lowest == highest:
            continue
        bases = {mark: _basis(column, mark, n, lowest, highest) for mark, n in counts.items() if n}
        if found := [mark for mark, basis in bases.items() if basis]:
            count = int(sum(counts[mark] for mark in found))
            evidence = phrase("seen.marks", column=name, marks=list(map(str, found)), count=count)
            basis: Basis = "usual" if "usual" in bases.values() else "open"
            yield Suspicion(name, "missing", found, basis, evidence, [[]])


def _suspects(column: Column) -> list[int | float]:
    if not isinstance(lowest := column.minimum, int | float) or not isinstance(column.maximum, int | float):
        return []
    lone = [int(lowest)] if lowest < 0 and lowest == int(lowest) else []
    has_mark = lowest in MARKS or column.maximum in MARKS
    marks = MARKS | REFUSALS if column.type == "integer" and column.maximum in _NINES else MARKS
    return sorted({*lone, *(m for m in marks if has_mark and lowest <= m <= column.maximum)})


def _basis(column: Column, mark: float, count: int, lowest: float, highest: float) -> Basis | None:
    """How sure it is that a value is a mark, from its distance to the range of the others."""
    gap = max(lowest - mark, mark - highest) / (highest - lowest)
    is_only_negative = mark < 0 <= lowest and count > 1
    is_on_a_price_list = all(f"{value:g}".endswith("9") for value in (lowest, highest))
    if 0 < mark < 25 * highest and is_on_a_price_list and roles.says(column, "money", "price", "recurring"):
        return None  # 19, 49 and 99 are three plans.
    if mark in SMALL_MARKS:
        # A quantity of -1 is a return.
        return (
            "open"
            if is_only_negative and column.distinct > 10 and not roles.says(column, "quantity")
            else None
        )
    if mark not in MARKS | REFUSALS:
        return "open" if is_only_negative and count > 2 and gap > 1 else None
    if mark < 0:
        return "usual" if is_only_negative or gap > (0.5 if count > 1 else 2) else None
    # Prices and big orders end in nines too.
    is_a_price = str(highest).removesuffix(".0").endswith("9") and roles.says(column, "price", "recurring")
    if (count == 1 or is_a_price) and mark < 9000:
        return None
    if gap > 10 or (gap > 2 and mark > 9000):
        return "usual" if count > 1 or gap > 100 else "open"
    return "open" if gap > 1 and count > 1 else None


def unfilled(specimen: Specimen) -> Iterator[Suspicion]:
    """Zeros that stand in for the actual figures of dates to come, if the column has no other zeros."""
    versions = {column.name: version_of(column.name) for column in specimen.measures}
    if not (time := specimen.meaning.time):
        return
    for column in (c for c in specimen.measures if float(c.minimum or 0) <= 0):
        own = versions[column.name]
        plans = [
            name for name, other in versions.items() if other.is_planned and other.subject == own.subject
        ]
        if own.is_planned or not plans:
            continue
        cell, day, plan = map(specimen.quote, (column.name, time, plans[0]))
        is_later = f"min(CASE WHEN {cell} = 0 THEN {day} END) > max(CASE WHEN {cell} <> 0 THEN {day} END)"
        [(are_later, count, planned)] = specimen.select(
            [is_later, f"count_if({cell} = 0)", f"count_if({cell} = 0 AND {plan} <> 0)"]
        )
        if are_later and planned:
            evidence = phrase("seen.unfilled", column=column.name, plan=plans[0], count=int(count))
            yield Suspicion(column.name, "missing", [0], "usual", evidence, [[]], kind="unfilled")


def dates(specimen: Specimen) -> Iterator[Suspicion]:
    """Days such as 1900-01-01, and a few of any kind, where they lie far from all the others."""
    for column in specimen.table.columns:
        if column.type not in ("date", "datetime") or column.minimum is None:
            continue
        ends = [str(end)[:10] for end in (column.minimum, column.maximum)]
        if not set(ends) & set(PLACEHOLDER_DAYS) and int(ends[1][:4]) - int(ends[0][:4]) < AGES:
            continue
        day = f"CAST({specimen.quote(column)} AS DATE)"
        counts = dict(specimen.select([day, "count(*)"], f"WHERE year({day}) BETWEEN 1 AND 9999 GROUP BY 1"))
        if found := _far_days(counts):
            days, count = sorted(map(str, found)), sum(map(counts.__getitem__, found))
            evidence = phrase("seen.marks", column=column.name, marks=days, count=count)
            yield Suspicion(column.name, "missing", days, "usual", evidence, [[]])


def _far_days(counts: dict[date, int]) -> list[date]:
    days = sorted(day for day in counts if str(day) not in PLACEHOLDER_DAYS)
    if not days:
        return []
    few = min(len(days) // 20, MOST_STRAY_DAYS)
    first, last = days[few], days[-1 - few]
    span = (last - first).days

    strays = [day for day in counts if max(first - day, day - last).days > max(AGES * 366, 3 * span)]
    real = [day for day in days if day not in strays]
    far = max(2 * 366, 5 * span / len(days))
    placeholders = (day for day in counts if str(day) in PLACEHOLDER_DAYS)
    return list({*strays, *(day for day in placeholders if max(real[0] - day, day - real[-1]).days > far)})


def early_ends(specimen: Specimen) -> Iterator[Suspicion]:
    """A few rows that end before they start."""
    times = [
        c for c in specimen.table.columns if c.type in ("date", "datetime") and not roles.says(c, "planned")
    ]
    pairs = {
        end.name: start.name
        for start, end in reversed(list(permutations(times[:6], 2)))
        if roles.says(start, "start") and roles.says(end, "end") and not roles.says(start, "end")
    }
    for end, start in pairs.items():
        [(early, filled)] = specimen.select(
            [
                f"count_if({specimen.rules.is_early(end, start, specimen.dialect)})",
                f"count({specimen.quote(end)})",
            ]
        )
        if early and early <= MOST_EARLY_ENDS * filled:
            evidence = phrase("seen.early_ends", column=end, start=start, count=int(early))
            yield Suspicion(end, "not_before", start, "usual", evidence, [None])
