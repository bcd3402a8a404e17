"""What is worth a sentence though it is no finding: a few busy entities, and a discount that does nothing."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from nbagents.discovery.scan.loaded_tables import LoadedTable
from nbagents.discovery.scan.naming import is_named
from nbagents.discovery.scan.relations import rank_correlation
from nbagents.discovery.scan.tautologies import side_by_side
from nbagents.records.insights import Insight

FEWEST_ENTITIES = 30
BUSY_SHARE = 0.3
"""Of the rows, with the busiest tenth of the entities."""
NO_LIFT = 0.1
"""A correlation is none if even the top of its interval is below this."""


def busy_few(table: LoadedTable) -> Iterator[Insight]:
    for measure, grouping in product(table.counts, [*table.rows.groupings, *table.rows.keys]):
        sizes = np.sort(grouping.sizes[grouping.sizes > 0])[::-1]
        if measure.columns == [grouping.path] and len(sizes) >= FEWEST_ENTITIES and table.share == 1:
            top, rest = np.split(sizes, [len(sizes) // 10])
            if top.sum() >= BUSY_SHARE * sizes.sum() and sizes.var() > 2 * sizes.mean():
                yield Insight(
                    kind="entity",
                    measure=measure,
                    inside=top.mean(),
                    outside=rest.mean(),
                    rows=int(top.sum()),
                    size=top.sum() - len(top) * sizes.mean(),
                )


def idle_discounts(table: LoadedTable) -> Iterator[Insight]:
    columns = [target for target in table.targets if target.measure.kind == "column"]
    quantities, discounts = (
        [t for t in columns if is_named(t.measure.name, kind)] for kind in ("pieces", "discount")
    )
    for quantity, discount in product(quantities[:1], discounts[:1]):
        numbers = side_by_side([quantity, discount], [quantity.values, discount.values])
        numbers = numbers[:, np.isfinite(numbers).all(axis=0)]
        r, rows = rank_correlation(*numbers), numbers.shape[1]
        if rows and numbers.min() >= 0 and abs(r) + 2 / np.sqrt(rows) < NO_LIFT:
            yield Insight(
                kind="relation",
                measure=quantity.measure,
                other=discount.measure,
                where=quantity.scope or discount.scope,
                inside=r,
                rows=round(rows / table.share),
            )
