"""A very few values that lie far beyond the others, and make up a large part of a measure's total."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from nbagents.records.semantics import EXTREME_ROWS, Trap
from nbagents.records.tables import Column
from nbagents.semantics.people import people_in
from nbagents.semantics.traps.specimen import SAMPLE_ROWS, Specimen
from nbagents.sources.reading_notes import Phrase, amount, excerpt, phrase

LARGE_PART = 0.1
GAP, FAR = 5, 10
"""A value is extreme at GAP times the next one down, or at FAR times the first that isn't among the few."""
FEW, ONE_IN, VALUES_EACH = 5, 1000, 10
MOST_UNITS = 3
_COUNTED = phrase("read.extremes")


def extreme_rows(specimen: Specimen) -> Iterator[Trap]:
    """They may be slips or real, so they are pointed out and stay in."""
    table, counted = specimen.table, specimen.counted
    latest = [column for column in table.columns if column.name in specimen.meaning.periods[-1:]]
    for column in (*latest, *specimen.measures):
        if may_have_extremes(specimen, column) and (seen := list(_evidence(specimen, column))):
            trap = Trap(
                table=table.name,
                column=column.name,
                key="",
                kind=EXTREME_ROWS,
                basis="proven",
                affects=[column.name],
                evidence=[*seen, phrase("seen.once"), _COUNTED],
            )
            # With the total, a share would give a person's figure away.
            is_of_people = people_in(table.name, counted.backend.tables, counted.semantics)
            yield without_figures(trap) if is_of_people else trap


def without_figures(trap: Trap) -> Trap:
    return trap.model_copy(update={"evidence": [phrase("seen.some_extremes", column=trap.column), _COUNTED]})


def _few(values: int) -> int:
    """Five, or one in a thousand, but never over a tenth."""
    return min(max(FEW, values // ONE_IN), values // VALUES_EACH)


def _extremes(largest: Sequence[float], total: float) -> Sequence[float]:
    """Of the few largest sizes and the next, in falling order. None unless they are a large part."""
    ends = [
        end
        for end in range(1, len(largest))
        if largest[end - 1] >= min(GAP * largest[end], FAR * largest[-1])
    ]
    found = largest[: max(ends, default=0)]
    return found if sum(found) >= LARGE_PART * total else []


def may_have_extremes(specimen: Specimen, column: Column) -> bool:
    """Spares most columns a query."""
    meaning, rows = specimen.meaning.measures.get(column.name), specimen.table.rows
    if meaning is None or column.personal or column.mean is None:
        return False
    if meaning.per:
        return True
    if (
        rows <= SAMPLE_ROWS
        and column.name in specimen.sample
        and (meaning.key or column.name) in specimen.sample
    ):
        frame = specimen.sample.drop_duplicates(meaning.key) if meaning.key else specimen.sample
        sizes = np.abs(frame[column.name].to_numpy())
        sizes = np.sort(sizes[sizes > 0])[::-1]
        return bool(_extremes(sizes[: _few(len(sizes)) + 1].tolist(), sizes.sum()))
    # The profile is of all rows, of which only a part may count.
    slack = 4 if specimen.rules or meaning.key or specimen.counted.cutoff.tables else 1
    largest = max(abs(float(end or 0)) for end in (column.minimum, column.maximum))
    return not slack * _few(rows) * largest < LARGE_PART * abs(column.mean) * (rows - column.missing)


def _evidence(specimen: Specimen, column: Column) -> Iterator[Phrase]:
    """For the column, or for each of its commonest currencies or units."""
    meaning, quote = specimen.meaning.measures[column.name], specimen.quote
    value, unit = f"CAST({quote(column)} AS DOUBLE)", quote(meaning.per) if meaning.per else "1"
    rows = f"FROM {quote(specimen.table.name)} WHERE abs({value}) > 0 AND abs({value}) < 1e300"
    source = f"SELECT {unit} AS unit, {value} AS v {rows}"
    if meaning.key:
        source = f"SELECT max({unit}) AS unit, max({value}) AS v {rows} GROUP BY {quote(meaning.key)}"

    def ask(selection: str, rest: str) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = specimen.counted.aggregate(
            f"SELECT {selection} FROM ({source}) AS sized WHERE unit IS NOT NULL {rest}"
        ).to_pylist()
        return found

    figures = "unit, count(*) AS n, sum(abs(v)) AS total, max(abs(v)) AS largest, min(v) AS lowest"
    for part in ask(figures, f"GROUP BY unit ORDER BY n DESC, unit LIMIT {MOST_UNITS}"):
        few, total = _few(part["n"]), part["total"]
        if few * part["largest"] < LARGE_PART * total:
            continue
        own = f"AND unit = {specimen.dialect.literal(part['unit'])}"
        largest = [row["size"] for row in ask("abs(v) AS size", f"{own} ORDER BY 1 DESC LIMIT {few + 1}")]
        if found := _extremes(largest, total):
            name: Phrase | str = column.name
            if meaning.per:
                name = phrase("seen.in_unit", column=name, label=excerpt(str(part["unit"])))
            yield phrase(
                "seen.extremes",
                column=name,
                count=len(found),
                share=amount(min(round(100 * sum(found) / total, 1), 99.9), "%"),
                whole=phrase("seen.unsigned_total" if meaning.sign or part["lowest"] < 0 else "seen.total"),
            )
