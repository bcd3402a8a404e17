"""Shown results as HTML. All text is escaped, since a notebook trusts the cells that hold it."""

import re
from collections.abc import Sequence
from html import escape
from importlib.resources import files

from nbagents.records.results import Status
from nbagents.report.shown_results import Grid, ShownResult

_SIGNS: dict[Status, str] = {"verified": "✓", "unchecked": "†", "mismatch": "≠", "stale": "!"}


def text_html(text: str) -> str:
    """MathJax looks for a pair of delimiters within one text node, so each gets a node of its own."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", escape(text)).replace("\n", "<br>")


def grid_html(grid: Grid) -> str:
    """Aligned in place, since an untrusted notebook drops style sheets."""

    def row(tag: str, cells: list[str]) -> str:
        sides = ("right" if is_number else "left" for is_number in grid.numeric)
        pairs = zip(sides, cells, strict=True)
        html = (f'<{tag} style="text-align:{side}">{text_html(cell)}</{tag}>' for side, cell in pairs)
        return f"<tr>{''.join(html)}</tr>"

    body = "".join(row("td", cells) for cells in grid.rows)
    return f"<table><thead>{row('th', grid.header)}</thead><tbody>{body}</tbody></table>"


def results_html(results: Sequence[ShownResult]) -> str:
    """The single values in one table, and then each table under its name. Nothing if there are none."""
    if not results:
        return ""
    values = "".join(_value_rows(result) for result in results if not result.is_table)
    parts = [f'<table class="nba-values"><tbody>{values}</tbody></table>' if values else ""]
    parts += [
        f'<div class="nba-result"><div><b>{_name(result)}</b> {_part("size", result.value)} '
        f"{_verdict(result)}</div>{_details(result)}</div>"
        for result in results
        if result.is_table
    ]
    style = files(__package__).joinpath("results.css").read_text("utf-8")
    return (
        f'<style>{style}</style><div class="nba-results tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
    )


def _value_rows(result: ShownResult) -> str:
    cell, details = '<td style="text-align:left"', _details(result)
    parts = (_name(result), _part("value", result.value), _verdict(result))
    row = f"<tr>{''.join(f'{cell}>{part}</td>' for part in parts)}</tr>"
    return row + (f'<tr>{cell} colspan="3">{details}</td></tr>' if details else "")


def _details(result: ShownResult) -> str:
    grids = (result.grid, result.sides)
    table, sides = (f'<div class="nba-grid">{grid_html(grid)}</div>' if grid else "" for grid in grids)
    reason = result.reason and f'<div class="nba-reason">{text_html(result.reason)}</div>'
    fetch = result.fetch and f'<pre class="nba-fetch">{text_html(result.fetch)}</pre>'
    dispute = f'<div class="nba-dispute">{reason}{sides}</div>' if sides else reason
    return table + dispute + fetch


def _name(result: ShownResult) -> str:
    return f'<span class="nba-key" title="{escape(result.definition)}">{text_html(result.name)}</span>'


def _verdict(result: ShownResult) -> str:
    return _part(f"verdict nba-is-{result.status}", f"{_SIGNS[result.status]} {result.status}")


def _part(kind: str, text: str) -> str:
    return f'<span class="nba-{kind}">{text_html(text)}</span>'
