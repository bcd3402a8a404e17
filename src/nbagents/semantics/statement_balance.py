"""Lines of which one is the result of all the others, told from their figures alone."""

import numpy as np
import pandas as pd

from nbagents.semantics.traps.specimen import SAMPLE_ROWS, Specimen

FEWEST_LINES, MOST_LINES = 4, 18
"""Of three, one is the sum of the others. Each further line doubles the ways to part them."""
BY_CHANCE = 1e-4


def balanced_lines(specimen: Specimen, amounts: list[str]) -> str | None:
    """The column in which some lines add up to the same as the others, in every period and amount."""
    table, time = specimen.table, specimen.meaning.time
    if table.rows > SAMPLE_ROWS:
        return None
    is_dated = any(c.name == time and c.distinct > 1 for c in table.columns)
    for column in specimen.labels:
        if column.type != "text" or not FEWEST_LINES <= column.distinct <= MOST_LINES:
            continue
        if table.rows % column.distinct:  # A statement has a row for each line in each period.
            continue
        periods = [str(time)] if is_dated else [c.name for c in specimen.labels if c is not column][:1]
        if len(cells := _cells(specimen, column.name, periods, amounts)) > 2 and _balance(cells):
            return column.name
    return None


def _cells(specimen: Specimen, lines: str, periods: list[str], amounts: list[str]) -> np.ndarray:
    """A column for each line, and a row for each period and amount that has all of them."""
    keys = list(map(specimen.quote, [lines, *periods]))
    sums = [f"sum(CAST({specimen.quote(amount)} AS DOUBLE))" for amount in amounts]
    found = specimen.select([*keys, *sums], f"GROUP BY {', '.join(keys)} ORDER BY {', '.join(keys)}")
    rows: dict[object, dict[str, float]] = {}
    for line, *rest in found:
        for place, figure in enumerate(rest[len(periods) :]):
            rows.setdefault((place, *rest[: len(periods)]), {})[line] = figure
    cells = pd.DataFrame(list(rows.values()), dtype=float)
    return cells[np.isfinite(cells).all(axis=1)].drop_duplicates().to_numpy()


def _balance(cells: np.ndarray) -> bool:
    """Whether a plus or a minus for each line brings every row to zero, which chance would not."""
    rounding = 1.5 if (cells == cells.round()).all() else 0.015
    # Lines that come in equal pairs cancel out too.
    if not FEWEST_LINES <= np.unique(cells, axis=1).shape[1] == cells.shape[1] <= MOST_LINES:
        return False
    moves = np.linalg.norm(np.diff(cells, axis=0), axis=1)
    if 2 ** cells.shape[1] * np.prod(np.minimum(1, 2 * rounding / moves)) > BY_CHANCE:
        return False
    first = cells[np.abs(cells).sum(axis=1).argmax()]
    sums = first[:1]
    for figure in first[1:]:
        sums = np.concatenate([sums + figure, sums - figure])
    # The bits of a sum's place say which lines it subtracts.
    bits = 2 * np.flatnonzero(np.abs(sums) <= rounding)[:1000, None] >> np.arange(len(first)) & 1
    return bool((np.abs(cells @ (1 - 2 * bits).T) <= rounding).all(axis=0).any())
