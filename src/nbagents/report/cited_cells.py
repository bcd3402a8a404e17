"""The values of each result that a report's words rest on, in full."""

import ast
import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace

from babel.numbers import is_currency

from nbagents.language.expression_syntax import called, parse
from nbagents.language.expressions import Evaluator
from nbagents.language.numerals import Labels
from nbagents.language.units import canonical
from nbagents.language.values import BadExpression, Value
from nbagents.records.evidence import Ledger
from nbagents.records.run_state import RunState
from nbagents.report.changes.edition_results import EditionResults, evaluated
from nbagents.report.changes.edition_taking import edition_of
from nbagents.report.changes.figure_names import FigureNames, Unnamed
from nbagents.report.document import Document, Paragraph, Picture, PrintedTable
from nbagents.report.markdown import references_in
from nbagents.report.printing import print_value

SIGNIFICANT_DIGITS = 6
_RANKED_BY = {"max": "top", "min": "bottom"}
_CONDITIONS = ("check", "when")
_OF_A_COLUMN = ("max", "min", "sum", "mean", "count")


def in_full(value: Value, language: str) -> str:
    """Never abbreviated. A fraction that doesn't end keeps six digits, and at least two decimals."""
    if isinstance(value.cell, int | float) and value.cell and value.items is None:
        most = max(2, SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(abs(value.cell))))
        digits = len(f"{value.cell:.{most}f}".rstrip("0").partition(".")[2])
        is_money = is_currency(canonical(value.unit.text))
        value = replace(value, digits=2 if digits == 1 and is_money else digits, is_exact=True)
    return print_value(value, language)


class CitedCells:
    """The cells of recorded tables that the text prints, computes with or tests."""

    def __init__(self, document: Document, ledger: Ledger, state: RunState) -> None:
        self._language, self._ledger = state.language, ledger
        self._evaluator = Evaluator(ledger, Labels(ledger, state))
        self._evaluator.assumptions = dict(document.assumptions)
        self._names = FigureNames(EditionResults(edition_of(document, ledger, state), ledger, state))
        self._cells: dict[str, dict[tuple[str, ...], str]] = defaultdict(dict)
        self._exhibits: dict[str, dict[str, None]] = defaultdict(dict)
        shown = (sentence.wording for sentence in document.sentences if sentence.is_shown)
        references = []
        for source in dict.fromkeys(found for wording in shown for found in references_in(wording)):
            with suppress(BadExpression):
                references.append(parse(source))
        for block in document.blocks:
            if not isinstance(block, Paragraph) and block.caption:
                for name in _shown_in(block, document):
                    self._exhibits[name][_label_of(block.caption)] = None
        for node in references:
            if called(node) not in _CONDITIONS:
                self._collect(node, ())
        # What is only tested is listed where nothing else would be.
        told = {*self._cells, *self._exhibits}
        for node in references:
            if called(node) in _CONDITIONS:
                self._collect(node, told)

    def of(self, name: str) -> tuple[str, str]:
        """A table's cited cells, row by row, and the exhibits that show it."""
        rows: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for details, text in self._cells[name].items():
            row, own = (details[:-1], details[-1:]) if len(details) > 1 else ((), details)
            rows[row].append(" ".join([*own, text]))
        comma, colon = self._names.phrases["comma"], self._names.colon
        lines = [(comma.join(row) + colon if row else "") + "; ".join(cells) for row, cells in rows.items()]
        return " · ".join(lines), comma.join(self._exhibits[name])

    def _collect(self, node: ast.expr, left_out: Collection[str]) -> None:
        table = _table_of(node)
        if table not in self._ledger.entries:
            for child in ast.iter_child_nodes(node):
                if isinstance(part := child.value if isinstance(child, ast.keyword) else child, ast.expr):
                    self._collect(part, left_out)
            return
        value = evaluated(self._evaluator, node)
        if table not in left_out and isinstance(value, Value) and value.is_amount:
            details: tuple[str, ...] = (ast.unparse(node),)
            for form in (node, *self._as_a_cell(node)):
                with suppress(Unnamed):
                    details = self._names.details(self._names.pinned(form))
            self._cells[table][details] = in_full(value, self._language)

    def _as_a_cell(self, node: ast.expr) -> Iterator[ast.expr]:
        """A column's highest value is named by its row, unless rows tie."""
        match node:
            case ast.Call(ast.Name(function), [ast.Attribute(ast.Name()) as column]) if (
                function in _RANKED_BY
            ):
                key = ast.Call(ast.Name(_RANKED_BY[function]), [column], [])
                if isinstance(row := evaluated(self._evaluator, key), Value) and not row.tied_keys:
                    yield ast.Attribute(ast.Subscript(column.value, key), column.attr)


def _table_of(node: ast.expr) -> str:
    """The table of a cell, or of a figure that sums up one column. Nothing for any other expression."""
    if isinstance(node, ast.Call) and called(node) in _OF_A_COLUMN and len(node.args) == 1:
        node = node.args[0]
    elif not isinstance(node, ast.Attribute | ast.Subscript):
        return ""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _shown_in(exhibit: PrintedTable | Picture, document: Document) -> list[str]:
    if isinstance(exhibit, PrintedTable):
        return [name for row in exhibit.rows for cell in row for span in cell for name in span.sources]
    numbers = {span.text for span in exhibit.caption.spans if span.role == "citation"}
    return [name for name, number in document.cited.items() if number in numbers]


def _label_of(caption: Paragraph) -> str:
    """Such as "Table 2"."""
    spans = caption.spans
    counter = next((place for place, span in enumerate(spans) if span.role == "counter"), 0)
    return "".join(span.text for span in spans[: counter + 1])
