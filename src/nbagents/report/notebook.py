"""Finished scripts as notebook cells, and analysis.ipynb."""

import base64
import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import v4

from nbagents.evidence.exports import shown
from nbagents.records.plan import Step
from nbagents.records.run import RunState
from nbagents.workspace.files import write_atomically
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.scripts import read_script

OUTPUT_BYTES_SHOWN = 6000


@dataclass(frozen=True)
class ChartImage:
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
    step: int
    title: str
    path: str
    code: str
    output: str
    charts: list[ChartImage]


def script_cell(folder: RunFolder, step: Step) -> ScriptCell:
    output = folder.output(step.number)
    recorded = "\n".join(f"{item.name}: {shown(item, most_rows=8, digits=6)}" for item in output.calculations)
    charts = [
        ChartImage(path, chart.title, chart.description)
        for chart in output.charts
        if (path := folder.path / chart.path).is_file()
    ]
    return ScriptCell(
        step=step.number,
        title=step.title,
        path=f"{folder.shown}/{folder.relative(folder.script(step))}",
        code=read_script(folder, step),
        output=_printed(folder, step) or recorded,
        charts=charts,
    )


def _printed(folder: RunFolder, step: Step) -> str:
    path = folder.printed(step.number)
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        head = file.read(OUTPUT_BYTES_SHOWN).decode(errors="replace")
        return f"{head}\n… the rest is in {folder.relative(path)}" if file.read(1) else head


def write_notebook(folder: RunFolder, state: RunState) -> None:
    """Plain Python, so it runs top to bottom in any kernel that has nbagents."""
    cells = [v4.new_markdown_cell(f"# {markdown_text(state.plan.title or state.request or folder.name)}")]
    for step in state.plan.done:
        cell = script_cell(folder, step)
        outputs = [v4.new_output("stream", name="stdout", text=cell.output)]
        for chart in cell.charts:
            picture = {"image/png": base64.b64encode(chart.png).decode(), "text/plain": chart.description}
            outputs.append(v4.new_output("display_data", picture))
        cells.append(v4.new_markdown_cell(f"## {step.number}\\. {markdown_text(step.title)}"))
        cells.append(v4.new_code_cell(cell.code.rstrip(), outputs=outputs))
    for number, made in enumerate(cells):
        made["id"] = f"cell-{number}"
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    text = nbformat.writes(v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}))
    path = folder.path / "analysis.ipynb"
    if path.is_file() and _sources(path.read_text(encoding="utf-8")) != _sources(text):
        folder.keep_copy(path)
    write_atomically(path, text)


def _sources(notebook: str) -> list[str]:
    try:
        return [cell.source for cell in nbformat.reads(notebook, as_version=4).cells]
    except (ValueError, nbformat.ValidationError):
        return []


def markdown_text(text: str) -> str:
    """Character references can't become links, HTML or emphasis, and spans keep maths from starting."""
    escaped = re.sub(
        r"[\\`*_{}\[\]<>&#!|~$@]|:(?=//)|(?<=www)\.", lambda m: f"&#{ord(m[0])};", " ".join(text.split())
    )
    return re.sub("&#(36|92);", r"<span>\g<0></span>", escaped)
