"""Names for the figures that a text prints, put together from the definitions of their results."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, replace

from nbagents.language.expression_syntax import called
from nbagents.language.formatting import printable
from nbagents.language.phrases import phrases_for
from nbagents.language.values import ResultTable, Value
from nbagents.report.changes.edition_results import EditionResults, evaluated
from nbagents.report.printing import print_value

_SIGNS = {ast.Add: "+", ast.Sub: "−", ast.Mult: "×", ast.Div: "÷"}
_WRAPPERS = ("abs", "fmt")


class Unnamed(Exception):
    """An expression has no name but the sentence that it stands in."""


@dataclass(frozen=True)
class FigureName:
    subject: str
    details: tuple[str, ...] = ()
    """Which row and column, and what is done with them."""


class FigureNames:
    def __init__(self, results: EditionResults) -> None:
        self.results, self.language = results, results.now.language
        self.phrases: Mapping[str, str] = phrases_for(self.language, "changes")
        self.colon = phrases_for(self.language)["colon"]

    def pinned(self, node: ast.expr) -> ast.expr:
        """The figure to follow from edition to edition.

        It keeps its sign, and the category that it has now. A period moves on with the report.
        """
        while called(node) in _WRAPPERS and isinstance(node, ast.Call) and node.args:
            node = node.args[0]
        match node:
            case ast.Subscript(owner, key):
                return ast.Subscript(self.pinned(owner), self._pinned_key(key))
            case ast.Attribute(owner, name):
                return ast.Attribute(self.pinned(owner), name)
            case ast.BinOp(left, sign, right):
                return ast.BinOp(self._pinned_operand(left), sign, self._pinned_operand(right))
            case ast.Call(function, operands, options):
                return ast.Call(function, list(map(self._pinned_operand, operands)), options)
        return node

    def of(self, node: ast.expr) -> str:
        """What a reader would call an expression. Raises Unnamed."""
        name = self._joined(self._name(node))
        return name[:1].upper() + name[1:]

    def apart_from_period(self, name: str) -> str:
        """The name of a figure that stands under the heads of two periods, and is for neither."""
        return self._joined(FigureName(name, (self.phrases["figure.any_period"],)))

    def details(self, node: ast.expr) -> tuple[str, ...]:
        """Which row and column of its table it is. Raises Unnamed."""
        return self._name(node).details

    def _term(self, table: str, word: str) -> str:
        """A column's name or a typed key. A recipe's are in English, whatever the report's language."""
        own = self.phrases.get(f"terms.{word}") if self.results.now.results[table].recipe else None
        return own or printable(word).replace("_", " ")

    def _column(self, table: str, name: str) -> tuple[str, ...]:
        """A table's only column of values needs no name, nor does the one that a recipe's table is about."""
        calculation, terms = self.results.now.results[table].calculation, self.results.terms(table)
        if terms and terms.column == name:
            return ()
        return (self._term(table, name),) if len(calculation.fields) - len(calculation.keys) > 1 else ()

    def _pinned_operand(self, node: ast.expr) -> ast.expr:
        """Inside an expression, abs() is part of the arithmetic."""
        if isinstance(node, ast.Call) and called(node) in _WRAPPERS:
            return ast.Call(node.func, list(map(self._pinned_operand, node.args)), node.keywords)
        return self.pinned(node)

    def _pinned_key(self, key: ast.expr) -> ast.expr:
        if isinstance(key, ast.Tuple):
            return ast.Tuple(list(map(self._pinned_key, key.elts)))
        value = evaluated(self.results.after, key)
        if not (isinstance(value, Value) and value.kind == "label" and value.sources):
            return key
        if value.tied_keys:
            first = value.tied_keys[0]
            return (
                ast.Tuple([ast.Constant(part.cell) for part in first])
                if first[1:]
                else ast.Constant(first[0].cell)
            )
        # top() of a table with two keys gives both, and prints them as one label.
        if (kept := self.results.now.results.get(value.sources[0])) and len(kept.calculation.keys) > 1:
            for cells in (row[: len(kept.calculation.keys)] for row in kept.calculation.rows):
                if " / ".join(map(str, cells)) == value.cell:
                    return ast.Tuple([ast.Constant(cell) for cell in cells])
        return ast.Constant(value.cell)

    def _name(self, node: ast.expr) -> FigureName:
        results = self.results.now.results
        match node:
            case ast.Name(name) if name in results:
                return FigureName(self.results.in_words(name))
            case ast.Name(name) if name in self.results.now.assumptions:
                return FigureName(printable(self.results.now.assumptions[name].definition).rstrip("."))
            case ast.Attribute() | ast.Subscript():
                return self._cell(node)
            case ast.BinOp(left, sign, right) if type(sign) in _SIGNS:
                return self._combined(f"{{a}} {_SIGNS[type(sign)]} {{b}}", left, right)
            case ast.Call(ast.Name("share" | "change" as function), [left, right], []):
                return self._combined(self.phrases[f"figure.{function}"], left, right)
            case ast.Call(ast.Name("abs" | "fmt" | "percent"), [operand, *_]):
                return self._name(operand)
            case ast.Call(ast.Name("max" | "min" | "sum" | "mean" | "count" as function), [operand], []):
                inner = self._name(operand)
                return replace(inner, details=(*inner.details, self.phrases[f"figure.{function}"]))
        raise Unnamed

    def _cell(self, node: ast.expr) -> FigureName:
        """A cell or a column, however its row and column were chosen."""
        picks: list[ast.expr] = []
        while isinstance(node, ast.Attribute | ast.Subscript):
            pick = ast.Constant(node.attr) if isinstance(node, ast.Attribute) else node.slice
            picks[:0] = pick.elts if isinstance(pick, ast.Tuple) else [pick]
            node = node.value
        if not (isinstance(node, ast.Name) and node.id in self.results.now.results):
            raise Unnamed
        table = ResultTable(node.id, self.results.now.results[node.id].calculation)
        keys: list[str] = []
        column: tuple[str, ...] = ()
        for pick in picks:
            text = str(pick.value) if isinstance(pick, ast.Constant) else ""
            if (
                text
                and (field := table.find_field(text))
                and (len(picks) == 1 or not self._is_key(table, text))
            ):
                column = self._column(node.id, field.name)
            else:
                keys.append(self._key(table, pick))
        return FigureName(self.results.in_words(node.id), (*filter(None, keys), *column))

    def _is_key(self, table: ResultTable, text: str) -> bool:
        return any(text in row[: len(table.calculation.keys)] for row in table.calculation.rows)

    def _key(self, table: ResultTable, pick: ast.expr) -> str:
        if isinstance(pick, ast.Constant) and isinstance(pick.value, str):
            kinds = {key.kind for key in table.calculation.keys}
            # A recipe keeps the data's own labels in a column of this name.
            if kinds == {"label"} and all(key.name != "label" for key in table.calculation.keys):
                terms = self.results.terms(table.name)
                group = terms.group if terms and pick.value == "inside" else ""
                term = group or self.phrases.get(f"terms.{pick.value}")
                return term if term and self.results.now.results[table.name].recipe else printable(pick.value)
            return print_value(Value(pick.value, "label" if kinds == {"label"} else "date"), self.language)
        if isinstance(pick, ast.Constant):
            return str(pick.value)
        if isinstance(pick, ast.Slice):
            return ""
        sides = [evaluated(side, pick) for side in self.results.sides]
        if not isinstance(sides[-1], Value):  # A condition chooses the rows.
            raise Unnamed
        printed = (print_value(value, self.language) for value in sides if isinstance(value, Value))
        # The columns are headed by the reporting periods.
        is_headed = isinstance(pick, ast.Name) and self.results.after.is_period(pick) and self.results.periods
        return "" if is_headed else " → ".join(dict.fromkeys(printed))

    def _combined(self, pattern: str, left: ast.expr, right: ast.expr) -> FigureName:
        """What both operands share is said once."""
        a, b = self._name(left), self._name(right)
        shared = tuple(detail for detail in a.details if detail in b.details)
        own = [self._listed([d for d in name.details if d not in shared]) for name in (a, b)]
        if a.subject == b.subject and all(own):
            own = [
                f"({t})" if isinstance(n, ast.BinOp) else t for t, n in zip(own, (left, right), strict=True)
            ]
            return FigureName(a.subject, (*shared, pattern.format(a=own[0], b=own[1])))
        whole = [
            f"({self._joined(name)})"
            if isinstance(node, ast.BinOp)
            else self.phrases["quoted"].format(text=self._joined(name))
            for name, node in ((a, left), (b, right))
        ]
        return FigureName(pattern.format(a=whole[0], b=whole[1]))

    def _listed(self, details: list[str]) -> str:
        return self.phrases["comma"].join(details)

    def _joined(self, name: FigureName) -> str:
        details = self._listed(list(name.details))
        return (
            self.phrases["detailed"].format(what=name.subject, details=details) if details else name.subject
        )
