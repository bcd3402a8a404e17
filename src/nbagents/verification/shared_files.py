"""all_results.txt, calculation_metadata.json and citations.json, rebuilt from each step's own records."""

import json
from itertools import groupby
from typing import Any

from nbagents.records.evidence import Ledger, LedgerEntry
from nbagents.records.results import Calculation, Cell
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import write_atomically


def write_shared_files(folder: RunFolder, ledger: Ledger) -> None:
    entries = list(ledger.entries.values())
    sections = [
        f"## {e.name} ({e.script})\n{e.calculation.definition}\n{shown(e.calculation)}" for e in entries
    ]
    sections += [f"## Chart {name}\n{chart.title}\n{chart.path}" for name, chart in ledger.charts.items()]
    sections += [f"## Note\n{note}" for note in ledger.notes]
    write_atomically(folder.path / "all_results.txt", "\n\n".join(sections) + "\n")
    for name, content in {
        "calculation_metadata.json": {"calculations": [_metadata(entry) for entry in entries]},
        "citations.json": {"citations": [_citation(entry) for entry in entries]},
    }.items():
        write_atomically(folder.path / name, json.dumps(content, ensure_ascii=False, indent=1))


def shown(calculation: Calculation, most_rows: int | None = None, digits: int = 12) -> str:
    """A value as compact text. A table that is cut to `most_rows` keeps all its extremes."""

    def cell_text(cell: Cell) -> str:
        if isinstance(cell, float):
            return f"{cell:.0f}" if abs(cell) >= 10 ** (digits - 1) else f"{cell:.{digits}g}"
        return "not computable" if cell is None else str(cell)

    header = "|".join(field.name for field in calculation.fields)
    if calculation.kind == "derived":
        return f"derived table {header}"
    if calculation.collection:
        items = list(map(cell_text, calculation.items))
        if most_rows and len(items) > most_rows:
            items[most_rows:] = [f"({len(items) - most_rows} more)"]
        return f"{calculation.collection} [{', '.join(items)}] {calculation.fields[-1].unit}".strip()
    if calculation.kind != "table":
        return f"{cell_text(calculation.value)} {calculation.unit}".strip()
    kept, lines = _telling_rows(calculation, most_rows), []
    for is_kept, places in groupby(range(len(calculation.rows)), kept.__contains__):
        rows = ["|".join(map(cell_text, calculation.rows[place])) for place in places]
        lines += rows if is_kept else [f"({len(rows)} more rows)"]
    return "\n".join([header, *lines])


def _telling_rows(calculation: Calculation, most_rows: int | None) -> set[int]:
    """Each number column's highest and lowest rows; the last, where a partial period shows; and the first."""
    places = range(len(calculation.rows))
    if most_rows is None:
        return set(places)
    kept = set()
    for column in (
        n for n, field in enumerate(calculation.fields) if field.kind == "number" and not field.is_key
    ):
        values = {
            row: cell for row in places if isinstance(cell := calculation.rows[row][column], int | float)
        }
        kept |= {pick(values, key=values.__getitem__) for pick in (max, min) if values}
    rest = places[::-1] if calculation.fields[0].kind == "date" else places  # The latest matter most.
    others = dict.fromkeys(place for place in (*places[:1], *places[-2:], *rest) if place not in kept)
    return kept.union(list(others)[: max(0, most_rows - len(kept))])


def _metadata(entry: LedgerEntry) -> dict[str, Any]:
    """Holds no value, since it is what the Validator works from."""
    return {
        **entry.calculation.model_dump(exclude={"value", "rows", "row_count"}),
        "name": entry.name,
        "step": entry.step.number,
    }


def _citation(entry: LedgerEntry) -> dict[str, Any]:
    return {
        **entry.calculation.model_dump(exclude={"importance"}, exclude_defaults=True),
        "name": entry.name,
        "script": entry.script,
        **entry.verdict.model_dump(include={"status", "reason", "check", "differing", "digest"}),
    }
