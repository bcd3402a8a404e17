"""A finished script as notebook cells, or as HTML where there is no extension to place them."""

from base64 import b64encode
from html import escape as escape_attribute
from typing import Any

from nbagents import api
from nbagents.notebook.markup import escape, folded, tag
from nbagents.report.html.results_html import results_html
from nbagents.report.script_cells import CHART_WIDTH, cell_outputs, markdown_text

LONG_CODE = 25
"""Lines above which a cell starts collapsed."""


def source(cell: api.ScriptCell) -> str:
    return f"%%deepinsight_script {cell.path}\n{cell.code.rstrip()}"


def as_notebook_cells(cell: api.ScriptCell, run: str) -> list[dict[str, Any]]:
    def stamp(part: str) -> dict[str, Any]:
        return {"run": run, "step": cell.step, "key": f"{run}/{cell.step}/{part}"}

    heading = {
        "cell_type": "markdown",
        "source": f"#### {markdown_text(cell.title)}",
        "metadata": {"nbagents": stamp("heading")},
    }
    code = {
        "cell_type": "code",
        "source": source(cell),
        "execution_count": None,
        "outputs": cell_outputs(cell),
        "metadata": {
            "nbagents": {**stamp("code"), "digest": api.script_digest(cell.code)},
            "jupyter": {"source_hidden": cell.code.count("\n") > LONG_CODE},
            # One untrusted cell would keep the whole notebook's widgets from loading.
            "trusted": True,
        },
    }
    return [heading, code]


def as_html(cell: api.ScriptCell) -> str:
    code = f"<pre>{escape(source(cell))}</pre>"
    images = (
        f'<img src="data:image/png;base64,{b64encode(chart.png).decode()}" width="{CHART_WIDTH}" '
        f'alt="{escape_attribute(chart.description)}">'
        for chart in cell.charts
    )
    return tag(
        "div",
        "script",
        tag("div", "title", escape(cell.title)),
        folded(escape(cell.path), code, is_open=cell.code.count("\n") <= LONG_CODE),
        tag("pre", "printed", escape(cell.output.rstrip())),
        results_html(cell.results),
        *images,
    )
