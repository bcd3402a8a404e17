"""Comparisons that turn round within groups."""

from collections.abc import Iterator
from itertools import combinations, permutations

import numpy as np
import pandas as pd

from nbagents.semantics import column_roles as roles
from nbagents.semantics.traps.specimen import BIG, Specimen, Suspicion
from nbagents.sources.reading_notes import excerpt, phrase

FEWEST_ROWS = 5
CLEAR, CLEAR_WITHIN = 2.0, 1.0
"""In standard errors. The two point opposite ways only if the mix really differs, so little is asked."""


def reversed_comparisons(specimen: Specimen) -> Iterator[Suspicion]:
    """Two groups whose order overall is the opposite of their order within each group of another column."""
    meaning, columns = specimen.meaning, {column.name: column for column in specimen.table.columns}
    plain = [
        name
        for name, measure in meaning.measures.items()
        if measure.add in (None, "sum", "mean") and not (measure.per or measure.sign or measure.weight)
    ]
    flags = [name for name in [meaning.outcome] if name and roles.is_flag(columns[name])]
    measures = list(dict.fromkeys([*flags, *plain[:1]]))
    groupings = [c.name for c in specimen.labels if c.distinct <= 8 and c.name not in measures][:5]
    if measures and specimen.table.rows > BIG:
        groupings = [
            name for name in groupings if any(_go_together(specimen, name, other) for other in groupings)
        ]
    if not measures or len(groupings) < 2:
        return
    cells = list(map(specimen.quote, groupings))
    values = [f"CAST({specimen.quote(name)} AS DOUBLE)" for name in measures]
    moments = [moment for v in values for moment in (f"count({v})", f"sum({v})", f"sum({v} * {v})")]
    cube = pd.DataFrame(specimen.select([*cells, *moments], f"GROUP BY {', '.join(cells)}"))
    for number, measure in enumerate(measures if len(cube) else []):
        figures = cube.iloc[:, len(cells) + 3 * number :].iloc[:, :3].astype(float).fillna(0).to_numpy()
        for by, within in permutations(range(len(cells)), 2):
            (rows, labels), (places, _) = pd.factorize(cube[by]), pd.factorize(cube[within])
            grid = np.zeros((len(labels) + 1, places.max() + 2, 3))  # Missing labels go to the last places.
            np.add.at(grid, (rows, places), figures)
            if pair := _reversed_pair(grid[:-1, :-1]):
                ahead, behind = (excerpt(str(labels[place])) for place in pair)
                slots = {"column": measure, "by": groupings[by], "within": groupings[within]}
                evidence = phrase("seen.reversal", ahead=ahead, behind=behind, **slots)
                yield Suspicion(
                    measure, "compare_within", {groupings[by]: groupings[within]}, "proven", evidence
                )
                break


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
        is_clear = overall**2 > CLEAR**2 * overall_variance
        is_clear_within = (weights @ gaps) ** 2 > CLEAR_WITHIN**2 * (weights**2 @ variances)
        if is_clear and is_clear_within and (gaps * overall < 0).all():
            return (first, second) if overall > 0 else (second, first)
    return None


def _gaps(pair: "np.ndarray") -> tuple["np.ndarray", "np.ndarray"]:
    """The difference between two groups' means in each part, and its variance."""
    counts, means = pair[..., 0], pair[..., 1] / pair[..., 0]
    return means[0] - means[1], ((pair[..., 2] / counts - means**2) / counts).sum(axis=0)
