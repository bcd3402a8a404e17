"""Columns that number the rows of a parent, as the lines of an order are numbered. They measure nothing."""

from nbagents.records.tables import Column
from nbagents.semantics import column_roles as roles
from nbagents.semantics.traps.specimen import SAMPLE_ROWS, Specimen

FEWEST_LATER_ROWS = 5
"""Rows after their parent's first. With fewer, an amount can count up by chance."""
NEARLY_ALL = 0.9
"""Some lines may have been deleted, or exported twice."""


def line_numbers(specimen: Specimen) -> list[str]:
    """Those among a table's measures."""
    suspects = list(filter(_may_number, specimen.measures))
    if not (suspects and specimen.keys):
        return []
    names = dict.fromkeys(column.name for column in (*suspects, *specimen.keys))
    first_rows = specimen.counted.aggregate(
        f"SELECT {', '.join(map(specimen.quote, names))} "
        f"FROM {specimen.quote(specimen.table.name)} LIMIT {SAMPLE_ROWS}"
    )

    def tells_apart(column: Column, parent: Column) -> bool:
        parents = len(first_rows[parent.name].unique())
        pairs = first_rows.group_by([parent.name, column.name], use_threads=False).aggregate([]).num_rows
        return bool(pairs - parents >= NEARLY_ALL * (first_rows.num_rows - parents))

    return [
        column.name
        for column in suspects
        if any(
            parent is not column and tells_apart(column, parent) and _counts_up(specimen, column, parent)
            for parent in specimen.keys
        )
    ]


def _is_named_so(column: Column) -> bool:
    return roles.says((roles.words_in(column.name) or [""])[-1], "line")


def _may_number(column: Column) -> bool:
    starts = (0, 1, 10) if _is_named_so(column) else (0, 1)
    is_bare = column.type == "integer" and not column.unit and roles.how_to_combine(column) != "sum"
    return is_bare and column.minimum in starts


def _counts_up(specimen: Specimen, column: Column, parent: Column) -> bool:
    """Whether it starts anew in each parent and goes up by one. Under a line's name, any steps will do."""
    cell, key = specimen.quote(column), specimen.quote(parent)
    counts = f"min({cell}) = {column.minimum}"
    counts += "" if _is_named_so(column) else f" AND max({cell}) - min({cell}) + 1 = count(DISTINCT {cell})"
    [found] = specimen.counted.aggregate(
        "SELECT avg(CASE WHEN counts THEN 1e0 ELSE 0e0 END) AS share, sum(n - 1) AS later FROM ("
        f"SELECT {counts} AS counts, count(DISTINCT {cell}) AS n FROM {specimen.quote(specimen.table.name)} "
        f"WHERE {key} IS NOT NULL AND {cell} IS NOT NULL GROUP BY {key}) AS parents"
    ).to_pylist()
    return bool((found["later"] or 0) >= FEWEST_LATER_ROWS and found["share"] >= NEARLY_ALL)
