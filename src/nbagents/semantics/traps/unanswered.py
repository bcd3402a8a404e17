"""Small numbers that stand for no value: a survey's codes, and the zeros of what never took place."""

from collections.abc import Iterator

from nbagents.records.semantics import Basis, Label
from nbagents.records.tables import Column, Table
from nbagents.semantics import column_roles as roles
from nbagents.semantics.label_roles import among, labels_of, speaks_of
from nbagents.semantics.traps.missing_marks import MARKS
from nbagents.semantics.traps.specimen import Specimen, Suspicion
from nbagents.sources.reading_notes import phrase

TOP_OF_SCALE = 11
MOST_VALUES = 18
CODES = MARKS | {sign * code for sign in (1, -1) for code in (7, 8, 9, 66, 77, 88, *range(95, 100))}
CODES |= {*range(-6, 0), 666, 777, 888, 997, 998, 9997, 9998}
"""For "don't know", "refused" and "not asked"."""
FEWEST_SMALL_CODES, COMMON = 5, 0.02
"""An 8 or a 9 that is rarer may be the tail of a count."""


def scale_codes(specimen: Specimen) -> Iterator[Suspicion]:
    """Values such as 9 or 98 beside an unbroken scale such as 1 to 5."""
    columns = [c for c in specimen.table.columns if c.name in specimen.meaning.measures]
    for column in (c for c in columns if _has_gaps(c) and specimen.meaning.measures[c.name].add != "sum"):
        cell = specimen.quote(column)
        counts = dict(specimen.select([cell, "count(*)"], f"WHERE {cell} IS NOT NULL GROUP BY 1"))
        scale = _scale_in(set(counts))
        codes = sorted(set(counts) - set(scale))
        if len(scale) < 3 or not codes or not CODES.issuperset(codes):
            continue
        count = sum(counts[code] for code in codes)
        is_far = any(abs(code) > TOP_OF_SCALE for code in codes)
        # A week's stay or a household of nine is real.
        is_tally = not is_far and codes[0] > 0 and roles.says(column, "tally", "hours")
        if is_tally or count < (2 if is_far else FEWEST_SMALL_CODES):
            continue
        is_answer = roles.says(column, "answer")
        # A count thins out towards its top, and may then skip a number.
        stands_apart = codes[0] < 0 or count > counts[scale[-1]] or codes[0] - scale[-1] > 2
        if is_far or is_answer or (stands_apart and count >= COMMON * sum(counts.values())):
            basis: Basis = "usual" if is_far or is_answer else "open"
            evidence = phrase("seen.marks", column=column.name, marks=list(map(str, codes)), count=count)
            yield Suspicion(column.name, "missing", codes, basis, evidence, [[]])


def _has_gaps(column: Column) -> bool:
    if column.type != "integer" or not 4 <= column.distinct <= MOST_VALUES:
        return False
    lowest, highest = int(column.minimum or 0), int(column.maximum or 0)
    return highest - lowest >= column.distinct and bool(CODES & {lowest, highest})


def _scale_in(values: set[int]) -> range:
    """The unbroken run from 0 or 1, unless it is too long or goes on below zero."""
    first = end = 0 if 0 in values else 1
    while end in values:
        end += 1
    return range(first, end) if end <= TOP_OF_SCALE + 1 and first - 1 not in values else range(0)


def idle_zeros(specimen: Specimen) -> Iterator[Suspicion]:
    """An averaged figure that is zero on just those rows whose status says that nothing took place."""
    statuses: dict[str, list[Label]] = {
        column.name: [*idle]
        for column in specimen.table.columns
        if column.type == "text" and column.is_small and not column.personal
        if (idle := [label for label in column.labels if speaks_of(label, labels_of("not_held"))])
    }
    averaged = [c for c in specimen.measures if specimen.meaning.measures[c.name].add in (None, "mean")]
    for column in (c for c in averaged if c.minimum == 0 and c.distinct > 2):
        for status, labels in (statuses | _uncharged(specimen.table, column)).items():
            cell = specimen.quote(column)
            is_idle = specimen.rules.is_among(status, labels, specimen.dialect)
            [(zeros, rows, both)] = specimen.select(
                [
                    f"count_if({cell} = 0)",
                    f"count_if({is_idle} AND {cell} IS NOT NULL)",
                    f"count_if({is_idle} AND {cell} = 0)",
                ]
            )
            if both and both == zeros and both >= 0.95 * rows:
                evidence = phrase(
                    "seen.idle", column=column.name, by=status, labels=list(map(str, labels)), count=int(both)
                )
                yield Suspicion(column.name, "missing", [0], "usual", evidence, [[]])


def _uncharged(table: Table, price: Column) -> dict[str, list[Label]]:
    """The noes of a flag that is named like a price, as Billable is like Billable Rate."""
    words = roles.words_in(price.name)
    if price.unit == "%" or not (roles.says(price, "price") or words[-1:] == ["rate"]):
        return {}
    flags = (c for c in table.columns if c.distinct == 2 and set(roles.words_in(c.name)) & set(words))
    noes: dict[str, list[Label]] = {
        c.name: [False if c.type == "boolean" else 0] if roles.is_flag(c) else [*among(c.labels, "negative")]
        for c in flags
    }
    return {name: labels for name, labels in noes.items() if labels}
