"""The section of the documents that says what changed."""

import ast
from collections.abc import Collection
from dataclasses import replace

from nbagents.language.phrases import phrases_for
from nbagents.report.changes.comparison import Comparison
from nbagents.report.changes.moved_figures import MovedFigure
from nbagents.report.changes.printed_expressions import expression_of
from nbagents.report.document import Block, Paragraph, PrintedTable, Span

_EARLIER, _COMPARISON = "the earlier edition", "the comparison with the earlier edition"
_OWN_LIST = -1


def changes_section(comparison: Comparison, in_evidence: Collection[str]) -> list[Block]:
    """All of it is printed by code, so an audit holds its words to account as it does its figures."""
    phrases = phrases_for(comparison.language, "changes")
    blocks: list[Block] = [
        Paragraph([Span(phrases["title"])], "heading"),
        Paragraph([_printed(comparison.lead)], "note"),
        *(Paragraph([_printed(meaning)]) for meaning in comparison.meanings),
    ]
    if comparison.figures:
        header = [[_printed(text)] for text in comparison.header]
        rows = [_row(figure, in_evidence) for figure in comparison.figures]
        blocks.append(PrintedTable([header, *rows], [False, True, True, True]))
    lines = [*comparison.notes, *comparison.to_look_at]
    blocks += [Paragraph([_printed(line)], "bullet", group=_OWN_LIST) for line in lines]
    return [*blocks, Paragraph([_printed(phrases["nothing"])])] if comparison.is_empty else blocks


def with_changes(tiles: PrintedTable, comparison: Comparison) -> PrintedTable:
    """A tile that the writer sets against nothing is set against the earlier edition."""
    moved = {
        figure.written: figure for figure in comparison.figures if figure.change and not figure.ignores_period
    }
    colon = phrases_for(comparison.language)["colon"]

    def change(spans: list[Span]) -> list[Span]:
        printed = (ast.unparse(expression_of(span)) for span in spans if span.role == "value")
        if not (figure := moved.get(next(printed, ""))):
            return []
        before = _printed(f" · {comparison.header[1]}{colon}{figure.then}", _EARLIER)
        return [replace(_printed(figure.change), tone=figure.tone), before]

    names, figures, *given = tiles.rows
    changes = [(given[0][place] if given else []) or change(spans) for place, spans in enumerate(figures)]
    return replace(tiles, rows=[names, figures, changes]) if any(changes) and [changes] != given else tiles


def _row(figure: MovedFigure, in_evidence: Collection[str]) -> list[list[Span]]:
    sources = tuple(name for name in figure.sources if name in in_evidence)
    then, now, change = figure.values
    return [
        [_printed(figure.name)],
        [replace(_printed(figure.then, _EARLIER), value=then)],
        [Span(figure.now, role="value", sources=sources, origin=figure.expression, value=now)],
        [replace(_printed(figure.change), tone=figure.tone, value=change)] if figure.change else [],
    ]


def _printed(text: str, origin: str = _COMPARISON) -> Span:
    return Span(text, role="value", origin=origin)
