"""The expressions behind the values that a document prints."""

import ast
from collections.abc import Iterator

from nbagents.language.expression_syntax import parse
from nbagents.language.values import BadExpression
from nbagents.records.evidence import Ledger
from nbagents.report.document import Document, Span, spans_in


def expression_of(span: Span) -> ast.expr:
    """The origin of a cell of table(...) is TABLE.COLUMN, whatever the column is called."""
    try:
        return parse(span.origin)
    except BadExpression:
        table, _, column = span.origin.partition(".")
        return ast.Attribute(ast.Name(table), column)


def printed_nodes(document: Document) -> Iterator[ast.AST]:
    """Every part of every expression, in the text's order."""
    values = {span.origin: span for span in spans_in(document.blocks) if span.role == "value"}
    for span in values.values():
        yield from ast.walk(expression_of(span))


def shown_results(document: Document, ledger: Ledger) -> set[str]:
    """Those with a value in the text, a table or a chart."""
    values = (span for span in spans_in(document.blocks) if span.role == "value")
    drawn = (name for chart in ledger.charts.values() for name in chart.shows)
    return {*(name for span in values for name in span.sources), *drawn}
