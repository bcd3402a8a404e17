"""Comparisons that turn round within groups."""

from collections.abc import Iterator
from itertools import combinations, permutations

import numpy as np
import pandas as pd

from nbagents.records.tables import Column
from nbagents.semantics import column_roles as roles
from nbagents.semantics.label_roles import among
from nbagents.semantics.people import FEWEST_ALIKE, people_in
from nbagents.semantics.traps.specimen import BIG, Specimen, Suspicion
from nbagents.sources.reading_notes import excerpt, phrase

FEWEST_ROWS = 5
CLEAR, CLEAR_WITHIN = 2.5, 1.0
"""In standard errors. How far the mix must move the gap, and how clear the gap within groups must be."""


def reversed_comparisons(specimen: Specimen) -> Iterator[Suspicion]:
    """Two groups whose order overall is the opposite of their order within each group of another column."""
    meaning, columns = specimen.meaning, {column.name: column for column in specimen.table.columns}
    plain = [
        name
        for name, measure in meaning.measures.items()
        if measure.add in (None, "sum", "mean") and not (measure.per or measure.sign or measure.weight)
    ]
    # What ends a table is often what it records, such as "late" or "on time".
    last = specimen.table.columns[-1]
    flags = [
        c.name
        for c in roles.settled(specimen.table)
        if _is_yes_or_no(c) or (c is last and roles.yes_label(c))
    ]
    measures = list(dict.fromkeys([*sorted(flags, key=lambda name: name != meaning.outcome)[:3], *plain[:1]]))
    groupings = [c.name for c in specimen.labels if c.distinct <= 8 and c.name != meaning.outcome][:5]
    if measures and specimen.table.rows > BIG:
        groupings = [
            name for name in groupings if any(_go_together(specimen, name, other) for other in groupings)
        ]
    if not measures or len(groupings) < 2:
        return
    people = people_in(specimen.table.name, specimen.counted.backend.tables, specimen.counted.semantics)
    cells = list(map(specimen.quote, groupings))
    values = [f"CAST({_as_number(specimen, columns[name])} AS DOUBLE)" for name in measures]
    moments = [moment for v in values for moment in (f"count({v})", f"sum({v})", f"sum({v} * {v})")]
    cube = pd.DataFrame(specimen.select([*cells, *moments], f"GROUP BY {', '.join(cells)}"))
    for number, measure in enumerate(measures if len(cube) else []):
        figures = cube.iloc[:, len(cells) + 3 * number :].iloc[:, :3].astype(float).fillna(0).to_numpy()
        others = [place for place, name in enumerate(groupings) if name != measure]
        for by, within in permutations(others, 2):
            (rows, labels), (places, parts) = pd.factorize(cube[by]), pd.factorize(cube[within])
            grid = np.zeros((len(labels) + 1, places.max() + 2, 3))  # Missing labels go to the last places.
            np.add.at(grid, (rows, places), figures)
            with np.errstate(all="ignore"):  # An infinite value gives no comparison.
                pair = _reversed_pair(grid[:-1, :-1])
                if pair and people:
                    for label, part in _of_few(specimen, people.key, groupings[by], groupings[within]):
                        grid[labels.get_indexer(pd.Index([label])), parts.get_indexer(pd.Index([part]))] = 0
                    pair = _reversed_pair(grid[:-1, :-1])
            if pair:
                ahead, behind = (excerpt(str(labels[place])) for place in pair)
                yes = roles.yes_label(columns[measure])
                slots = {
                    "column": phrase("seen.share_of", label=excerpt(yes)) if yes else measure,
                    "by": groupings[by],
                    "within": groupings[within],
                }
                evidence = phrase("seen.reversal", ahead=ahead, behind=behind, **slots)
                yield Suspicion(
                    measure, "compare_within", {groupings[by]: groupings[within]}, "proven", evidence
                )
                break


def _of_few(specimen: Specimen, person: str, by: str, within: str) -> list[tuple[object, ...]]:
    """The pairs of labels that too few people have."""
    cells = [specimen.quote(by), specimen.quote(within)]
    count = f"count(DISTINCT {specimen.quote(person)})" if person else "count(*)"
    return specimen.select(cells, f"GROUP BY {', '.join(cells)} HAVING {count} < {FEWEST_ALIKE}")


def _is_yes_or_no(column: Column) -> bool:
    return roles.is_flag(column) or bool(among([roles.yes_label(column)], "affirmative"))


def _as_number(specimen: Specimen, column: Column) -> str:
    cell, yes = specimen.quote(column), roles.yes_label(column)
    return f"({cell} = {specimen.dialect.literal(yes)})" if yes else cell


def _go_together(specimen: Specimen, first: str, second: str) -> bool:
    """Whether one grouping's mix may differ by another's. A sample that lacks a label can't rule that out."""
    if first == second:
        return False
    counts = specimen.sample.groupby([first, second]).size().unstack(fill_value=0)
    shares = counts.div(counts.sum(axis=1), axis=0)
    sizes = {column.name: column.distinct for column in specimen.table.columns}
    return counts.shape != (sizes[first], sizes[second]) or bool((shares.max() - shares.min()).max() > 0.1)


def _reversed_pair(grid: "np.ndarray") -> tuple[int, int] | None:
    """The group that is higher overall, then the one higher within. `grid` has counts, sums and squares."""
    for first, second in combinations(range(len(grid)), 2):
        pair = grid[[first, second]]
        shared = pair[:, (pair[..., 0] >= FEWEST_ROWS).all(axis=0)]
        if shared.shape[1] < 2 or shared[..., 0].sum() < 0.9 * pair[..., 0].sum():
            continue
        (overall,), (overall_variance,) = _gaps(pair.sum(axis=1, keepdims=True))
        gaps, variances = _gaps(shared)
        weights = 1 / (1 / shared[..., 0]).sum(axis=0)
        is_clear = (overall - weights @ gaps / weights.sum()) ** 2 > CLEAR**2 * overall_variance
        is_clear_within = (weights @ gaps) ** 2 > CLEAR_WITHIN**2 * (weights**2 @ variances)
        if is_clear and is_clear_within and (gaps * overall < 0).all():
            return (first, second) if overall > 0 else (second, first)
    return None


def _gaps(pair: "np.ndarray") -> tuple["np.ndarray", "np.ndarray"]:
    """The difference between two groups' means in each part, and its variance."""
    counts, means = pair[..., 0], pair[..., 1] / pair[..., 0]
    return means[0] - means[1], ((pair[..., 2] / counts - means**2) / counts).sum(axis=0)
