"""Finished scripts as notebook cells, and analysis.ipynb."""

import json
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from nbagents.records.evidence import Ledger
from nbagents.records.plan import Step
from nbagents.records.run_state import RunState
from nbagents.report.html.results_html import results_html
from nbagents.report.shown_results import ShownResult, show_result
from nbagents.verification.compare import Difference
from nbagents.verification.ledger import load_ledger
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.scripts import read_script
from nbagents.workspace.storage import write_atomically

OUTPUT_BYTES_SHOWN = 6000
CHART_WIDTH = 640


@dataclass(frozen=True)
class ChartImage:
    """A chart's PNG file, which a notebook shows as the picture."""

    path: Path
    title: str
    description: str

    @property
    def png(self) -> bytes:
        return self.path.read_bytes()

    def _repr_png_(self) -> bytes:
        return self.png


@dataclass(frozen=True)
class ScriptCell:
    """A step's script with what it printed, its charts and its results."""

    step: int
    title: str
    path: str
    code: str
    output: str
    charts: list[ChartImage]
    results: list[ShownResult] = field(default_factory=list)


def script_cell(
    folder: RunFolder,
    step: Step,
    ledger: Ledger | None = None,
    differences: Mapping[str, Sequence[Difference]] | None = None,
) -> ScriptCell:
    """Reads the run's `ledger` unless it is given. `differences` are by the names that the script uses."""
    entries = (ledger or load_ledger(folder, folder.load())).entries.values()
    results = [
        show_result(folder, entry, (differences or {}).get(entry.calculation.name, ()))
        for entry in entries
        if entry.step.number == step.number
    ]
    charts = [
        ChartImage(path, chart.title, chart.description)
        for chart in folder.output(step.number).charts
        if (path := folder.path / chart.path).is_file()
    ]
    return ScriptCell(
        step=step.number,
        title=step.title,
        path=f"{folder.shown}/{folder.relative(folder.script(step))}",
        code=read_script(folder, step),
        output=_printed(folder, step),
        charts=charts,
        results=results,
    )


def _printed(folder: RunFolder, step: Step) -> str:
    path = folder.printed(step.number)
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        head = file.read(OUTPUT_BYTES_SHOWN).decode(errors="replace")
        return f"{head}\n… the rest is in {folder.relative(path)}" if file.read(1) else head


def cell_outputs(cell: ScriptCell) -> list[dict[str, Any]]:
    """A cell's outputs in nbformat. The only HTML is our own, since a script in a trusted cell would run."""
    printed = [{"output_type": "stream", "name": "stdout", "text": cell.output.rstrip() + "\n"}]
    shown = {"text/html": results_html(cell.results), "text/plain": "\n".join(map(str, cell.results))}
    results = [{"output_type": "display_data", "data": shown, "metadata": {}}] if cell.results else []
    charts = [
        {
            "output_type": "display_data",
            "data": {"image/png": b64encode(chart.png).decode(), "text/plain": chart.description},
            "metadata": {"image/png": {"width": CHART_WIDTH, "alt": chart.description}},
        }
        for chart in cell.charts
    ]
    return [*(printed if cell.output.strip() else []), *results, *charts]


def write_notebook(folder: RunFolder, state: RunState, ledger: Ledger) -> None:
    """Writes analysis.ipynb. It is plain Python, so it runs top to bottom in any kernel that has nbagents."""
    title = markdown_text(state.plan.title or state.request or folder.name)
    cells: list[dict[str, Any]] = [{"cell_type": "markdown", "source": f"# {title}"}]
    for step in state.plan.done:
        cell = script_cell(folder, step, ledger)
        cell = replace(cell, results=[result.without_rows() for result in cell.results])
        code = {"source": cell.code.rstrip(), "execution_count": None, "outputs": cell_outputs(cell)}
        cells.append({"cell_type": "markdown", "source": f"## {step.number}\\. {markdown_text(step.title)}"})
        cells.append({"cell_type": "code", **code})
    # Not through nbformat: beside JupyterLab, importing it builds a URL parser, which takes seconds.
    notebook = {
        "cells": [{**cell, "id": f"cell-{number}", "metadata": {}} for number, cell in enumerate(cells)],
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    path = folder.notebook
    if path.is_file() and _sources(path) != [cell["source"] for cell in cells]:
        folder.keep_copy(path)
    write_atomically(path, json.dumps(notebook, ensure_ascii=False, indent=1))


def _sources(path: Path) -> list[str]:
    try:
        return ["".join(cell["source"]) for cell in json.loads(path.read_bytes())["cells"]]
    except (ValueError, KeyError, TypeError):
        return []


def markdown_text(text: str) -> str:
    """Character references can't become links, HTML or emphasis, and spans keep maths from starting."""
    escaped = re.sub(
        r"[\\`*_{}\[\]<>&#!|~$@]|:(?=//)|(?<=www)\.", lambda m: f"&#{ord(m[0])};", " ".join(text.split())
    )
    return re.sub("&#(36|92);", r"<span>\g<0></span>", escaped)
