"""The figures that have moved, each then and now, the most prominent first."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from nbagents.language import operations
from nbagents.language.expression_syntax import parse
from nbagents.language.formatting import NO_VALUE, choose_digits
from nbagents.language.phrases import phrases_for
from nbagents.language.units import UnitError
from nbagents.language.values import BadExpression, ResultTable, Unavailable, Value
from nbagents.records.editions import KeptResult
from nbagents.records.results import Calculation, Cell
from nbagents.report.changes.edition_results import evaluated
from nbagents.report.changes.figure_names import FigureNames, Unnamed
from nbagents.report.changes.paired_results import YARDSTICKS, PairedResults
from nbagents.report.changes.printed_expressions import expression_of
from nbagents.report.document import (
    LEFT_OUT,
    UNCHECKED_MARK,
    Block,
    Paragraph,
    PrintedTable,
    Span,
    is_tile_row,
    text_of,
)
from nbagents.report.printing import print_value, shorten
from nbagents.sources.personal.value_patterns import without_private
from nbagents.verification.compare import SQL_TOLERANCE, same

LONGEST_VALUE, LONGEST_CONTEXT = 80, 140
Tone = Literal["", "good", "bad"]


@dataclass(frozen=True)
class MovedFigure:
    name: str
    then: str
    now: str
    change: str = ""
    sources: tuple[str, ...] = ()
    expression: str = ""
    written: str = ""
    """The reference that the text prints it by."""
    tone: Tone = ""
    values: tuple[Value | None, ...] = (None, None, None)
    """The numbers that `then`, `now` and `change` print."""
    ignores_period: bool = False
    """The reports are for two periods, and it is for neither."""


class MovedFigures:
    def __init__(self, results: PairedResults, names: FigureNames) -> None:
        self.results, self.names, self.language = results, names, results.now.language
        self._up: dict[str, Tone] = {}

    def in_summary(self, summary: Sequence[Block]) -> list[MovedFigure]:
        """Of the numbers that these blocks print. Labels and dates there only say whose a number is."""
        moved = []
        self._up = dict(_what_a_rise_is(summary))
        for node, context in self._printed(summary):
            if self._is_yardstick(node):
                continue
            value = evaluated(self.results.after, node)
            is_amount = isinstance(value, Value) and value.is_amount
            if (is_amount or isinstance(node, ast.Name)) and (figure := self._moved(node, context)):
                moved.append(figure)
        return moved

    def of_assumptions(self) -> list[MovedFigure]:
        """Thresholds and targets, which explain what else has moved."""
        return list(filter(None, (self._moved(ast.Name(name)) for name in self.results.now.assumptions)))

    def of_result(self, name: str) -> MovedFigure | None:
        """A single value, or the cell of a table that has moved most."""
        if not (pair := self.results.comparable(name)) or not self.results.differs(name):
            return None
        if self.results.is_of_the_past(name):
            return None
        if pair[1].kind == "derived":
            return self._moved(parse(f"count({name})"))
        if not pair[1].is_frame:
            return self._moved(ast.Name(name))
        cell = _most_moved_cell(name, *pair)
        return self._moved(cell) if cell else None

    def _is_yardstick(self, node: ast.expr) -> bool:
        match node:
            case ast.Attribute(ast.Subscript(ast.Name(table), ast.Constant(key))) if key in YARDSTICKS:
                return table in self.results.now.results and bool(self.results.now.results[table].recipe)
            case ast.Attribute(ast.Subscript(ast.Name(table)), "before") if self.results.periods:
                return table in self.results.now.results and bool(self.results.now.results[table].recipe)
            case ast.Name(name) if name in self.results.now.results:
                return self.results.is_of_the_past(name)
            case ast.Call(ast.Name("fmt"), [operand, *_]):
                return self._is_yardstick(operand)
        return False

    def _printed(self, blocks: Sequence[Block]) -> Iterator[tuple[ast.expr, str]]:
        """Each expression, with the words around it."""
        for block in blocks:
            if isinstance(block, Paragraph):
                yield from _expressions(block.spans)
            elif is_tile_row(block):
                for name, figure in zip(*block.rows[:2], strict=True):
                    yield from _expressions([*name, Span(" "), *figure])
                continue
            for row in block.rows[1:] if isinstance(block, PrintedTable) else ():
                spans = [span for cell in row for span in (*cell, Span(" "))]
                for node, context in _expressions(spans):
                    yield self._cell_in(node, spans), context

    def _cell_in(self, node: ast.expr, row: list[Span]) -> ast.expr:
        """A cell of table(...) knows only its column, so its row is found by the keys printed beside it."""
        match node:
            case ast.Attribute(ast.Name(name), column) if kept := self.results.now.results.get(name):
                table, shown = ResultTable(name, kept.calculation), {span.text for span in row}
                for key in map(table.key, range(len(kept.calculation.rows))):
                    if all(print_value(part, self.language) in shown for part in key):
                        return _cell(name, [part.cell for part in key], column)
        return node

    def _moved(self, written: ast.expr, context: str = "") -> MovedFigure | None:
        node = self.names.pinned(written)
        try:
            name = self.names.of(node)
        except Unnamed:
            name = self.names.phrases["quoted"].format(text=context)
        then, now = (evaluated(side, node) for side in (self.results.before, self.results.after))
        if then is None or not (isinstance(now, Value) and now.sources):
            return None
        if ignores_period := self._ignores_period(node, now):
            # A recipe's then covers the whole history, which moves merely because a period was added.
            if all(self.results.now.results[source].recipe for source in now.sources):
                return None
            name = self.names.apart_from_period(name)
        shown = evaluated(self.results.after, written)
        now = replace(now, digits=shown.digits) if isinstance(shown, Value) else now
        if isinstance(then, Unavailable):
            is_disputed = then.reason in ("mismatch", "stale")
            texts = [phrases_for(self.language)[then.reason] if is_disputed else NO_VALUE, self._text(now)]
            earlier = change = None
        else:
            change = self._change(then, now)
            earlier, shown_now = self._told_apart(replace(then, digits=now.digits), now)
            texts, now = [self._text(earlier), self._text(shown_now)], shown_now
            is_same = then.unit.text == now.unit.text and same(then.cell, now.cell, SQL_TOLERANCE)
            if is_same or texts[0] == texts[1]:
                return None
            mark = _mark(then, self.results.earlier)
            texts[0] += mark
            earlier = None if mark else replace(earlier, sources=())
        return MovedFigure(
            name=name,
            then=texts[0],
            now=texts[1] + _mark(now, self.results.now.results),
            change=self._signed(change) if change else "",
            sources=now.sources,
            expression=ast.unparse(node),
            written=ast.unparse(written),
            tone=_tone(then, now, self._up.get(ast.unparse(written), "")),
            values=tuple(each if each and each.is_figure else None for each in (earlier, now, change)),
            ignores_period=ignores_period,
        )

    def _ignores_period(self, node: ast.expr, value: Value) -> bool:
        """Whether the period has moved on, and neither the expression nor any result in it follows that."""
        names = (part for part in ast.walk(node) if isinstance(part, ast.Name))
        return (
            bool(self.results.periods)
            and not any(map(self.results.after.is_period, names))
            and all(map(self.results.ignores_period, value.sources))
        )

    def _told_apart(self, then: Value, now: Value) -> list[Value]:
        """With the same decimals, and more if both would otherwise read the same."""
        pair = [then, now]
        if isinstance(now.cell, int | float):
            usual = choose_digits([now.cell], now.unit.text) if now.digits is None else now.digits
            if now.digits is None and then.is_figure and then.unit == now.unit and not now.is_p_value:
                usual = choose_digits([then.number, now.number], now.unit.text)
                pair = [replace(value, digits=usual) for value in pair]
            for digits in range(usual + 1, usual + 3):
                if self._text(pair[0]) == self._text(pair[1]):
                    pair = [replace(value, digits=digits) for value in pair]
        return pair

    def _text(self, value: Value) -> str:
        return shorten(print_value(value, self.language), LONGEST_VALUE)

    def _signed(self, change: Value) -> str:
        return f"+{self._text(change)}" if change.number > 0 else self._text(change)

    def _change(self, then: Value, now: Value) -> Value | None:
        """In percent, unless that would mislead: for percentages, across zero and without a true zero."""
        if not then.is_amount or then.is_p_value or then.unit.text != now.unit.text:
            return None
        with suppress(BadExpression, Unavailable, UnitError):
            is_relative = then.number > 0 and now.number >= 0 and not now.unit.is_percentage
            is_relative = is_relative and self._has_true_zero(now)
            change = operations.change(now, then) if is_relative else operations.subtract(now, then)
            return replace(change, digits=1) if change.unit.is_percentage else change
        return None

    def _has_true_zero(self, value: Value) -> bool:
        terms = filter(None, map(self.results.terms, self.results.now.results.keys() & value.sources))
        return value.unit.has_true_zero and (value.unit.is_count or all(each.has_true_zero for each in terms))


def _what_a_rise_is(summary: Sequence[Block]) -> Iterator[tuple[str, Tone]]:
    """For each headline figure whose tile says."""
    for block in summary:
        if is_tile_row(block):
            for _, figure, *change in zip(*block.rows, strict=True):
                said = (span.value.up for cell in (figure, *change) for span in cell if span.value)
                if up := next(filter(None, said), None):
                    yield from ((ast.unparse(node), up) for node, _ in _expressions(figure))


def _tone(then: Value | Unavailable, now: Value, up: Tone) -> Tone:
    if not (
        isinstance(then, Value) and isinstance(then.cell, int | float) and isinstance(now.cell, int | float)
    ):
        return ""
    return replace(now, cell=now.cell - then.cell, up=up).tone


def _expressions(spans: Sequence[Span]) -> Iterator[tuple[ast.expr, str]]:
    for position, span in enumerate(spans):
        if span.role == "value" and span.sources:
            before, after = (
                text_of([*spans[:position], Span("\0")]),
                text_of([Span("\0"), *spans[position + 1 :]]),
            )
            words = (
                re.split(r"[.!?] |[。！？]", before)[-1]
                + LEFT_OUT
                + re.split(r"[.!?](?: |$)|[。！？]", after)[0]
            )
            yield expression_of(span), shorten(without_private(words.replace("\0", "")), LONGEST_CONTEXT)


def _cell(table: str, key: Sequence[Cell], column: str) -> ast.expr:
    parts: list[ast.expr] = [ast.Constant(part) for part in key]
    return ast.Subscript(
        ast.Attribute(ast.Name(table), column), parts[0] if len(parts) == 1 else ast.Tuple(parts)
    )


def _most_moved_cell(name: str, old: Calculation, new: Calculation) -> ast.expr | None:
    """In the first column that has moved, among the rows that both tables have. `partial` is no figure."""
    width = len(new.keys)
    places = {field.name: place for place, field in enumerate(old.fields)}
    earlier = {tuple(row[:width]): row for row in old.rows}
    for place, field in list(enumerate(new.fields))[width:]:
        moves = []
        for row in new.rows if field.name in places and field.name != "partial" else ():
            if not (was := earlier.get(tuple(row[:width]))):
                continue
            then, now = was[places[field.name]], row[place]
            if not same(then, now, SQL_TOLERANCE):
                are_numbers = isinstance(then, int | float) and isinstance(now, int | float)
                moves.append((abs(float(now or 0) - float(then or 0)) if are_numbers else 0, row[:width]))
        if moves:
            return _cell(name, max(moves, key=lambda move: move[0])[1], field.name)
    return None


def _mark(value: Value, results: dict[str, KeptResult]) -> str:
    is_unchecked = any(name in results and results[name].status == "unchecked" for name in value.sources)
    return UNCHECKED_MARK if is_unchecked else ""
