"""Evaluates what stands between {{ and }}. It is parsed with `ast` and never run as Python."""

import ast
import inspect
import math
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import pairwise

from pydantic import ValidationError

from nbagents.language import operations
from nbagents.language.expression_syntax import (
    arguments,
    called,
    constant,
    meaning_of_up,
    nodes_of,
)
from nbagents.language.numerals import Labels
from nbagents.language.operations import FUNCTIONS, by_row, is_true, scalar, truth
from nbagents.language.period_values import period_value
from nbagents.language.row_choice import pinned_columns, rows_where
from nbagents.language.units import TALLY, Unit, UnitError
from nbagents.language.values import (
    BadExpression,
    Operand,
    ResultColumn,
    ResultTable,
    Row,
    Several,
    Unavailable,
    Value,
    sources_of,
    unknown,
)
from nbagents.records.evidence import Ledger, LedgerEntry
from nbagents.records.results import Assumption

_ARITHMETIC = {ast.Add: operations.add, ast.Sub: operations.subtract, ast.Div: operations.divide}
_signature_of = cache(inspect.signature)


class Evaluator:
    def __init__(self, ledger: Ledger, labels: Labels) -> None:
        self.ledger = ledger
        self.labels = labels
        self.assumptions = dict(ledger.assumptions)
        self._tables: dict[str, ResultTable] = {}

    def value(self, node: ast.expr, *, is_stored: bool = False) -> Value:
        """The value that a reference prints. The Auditor's stored one may hold typed numbers and labels."""
        operand = self._guarded(node, literals=is_stored)
        if isinstance(node, ast.Name) and isinstance(operand, ResultColumn):
            return Value.of(node.id, operand.table.calculation)
        if (
            isinstance(operand, ResultColumn)
            and operand.table.is_part
            and not any(value.is_amount for value in operand.values)
        ):
            return operations.listed(operand.filled, sources_of(operand.values, [operand.table.name]))
        value = scalar(operand)
        if called(node) == "label" or self.is_period(node) or (is_stored and value.kind == "label"):
            return value
        if value.kind == "truth":
            raise BadExpression("a condition prints nothing. Put it in check(...)")
        if not value.sources or _is_typed_text(node):
            raise BadExpression("it refers to no calculation")
        return replace(value, cell=value.present)

    def condition(self, node: ast.expr, *, is_claim: bool, is_stored: bool = False) -> Value:
        """Whether a condition holds. Only a stored one may compare a value with itself, as it is blind."""
        if not is_stored and _compares_with_itself(node):
            raise BadExpression("it compares a value with itself")
        result = self._guarded(node, literals=True)
        for part in nodes_of(node) if is_claim else ():
            if isinstance(part, ast.Compare):
                self._refuse_fraction([part.left, *part.comparators])
        return self._grounded(truth(is_true(result), scalar(result).sources), node)

    def is_period(self, node: ast.AST) -> bool:
        """Whether a node is the reporting period or a member of it. A result of that name comes first."""
        name = node.value if isinstance(node, ast.Attribute) else node
        is_taken = "period" in self.ledger.entries or "period" in self.assumptions
        return isinstance(name, ast.Name) and name.id == "period" and not is_taken

    def entry(self, name: str) -> LedgerEntry:
        if name not in self.ledger.entries:
            if name in self.ledger.lost:
                raise Unavailable("not_computable", name)
            raise unknown("calculation", name, [*self.ledger.entries, *self.assumptions])
        entry = self.ledger.entries[name]
        if entry.verdict.status == "mismatch" or entry.verdict.status == "stale":
            raise Unavailable(entry.verdict.status, name)
        return entry

    def declare(self, call: ast.Call) -> str:
        given = arguments(call, "name value", "unit", "definition")
        usage = f'write {called(call)}("name", 30, "%", "what it stands for")'
        fields = {key: constant(node, str | int | float, usage) for key, node in given.items()}
        try:
            kind = "target" if called(call) == "target" else "assumption"
            assumption = Assumption.model_validate(fields | {"kind": kind}, strict=True)
        except ValidationError:
            raise BadExpression(usage) from None
        name = assumption.name
        if name in self.ledger.entries or not name.isidentifier() or not abs(assumption.value) < 1e100:
            raise BadExpression(f"{name!r} needs a name that no calculation has, and a finite value")
        earlier = self.assumptions.setdefault(name, assumption)
        if (earlier.value, earlier.unit) != (assumption.value, assumption.unit):
            raise BadExpression(f"{name} is already declared as {earlier.value} {earlier.unit}".strip())
        return name

    def _guarded(self, node: ast.expr, *, literals: bool) -> Operand:
        try:
            return self._evaluate(node, literals)
        except (UnitError, OverflowError, RecursionError) as error:
            raise BadExpression(str(error)) from None

    def _refuse_fraction(self, sides: list[ast.expr]) -> None:
        """`share > 0.5` would pass 45% as a majority."""
        if not any(isinstance(s, ast.Constant) and isinstance(s.value, float) and s.value < 1 for s in sides):
            return
        for side in (self._guarded(side, literals=True) for side in sides):
            for value in side.filled if isinstance(side, ResultColumn) else [scalar(side)]:
                if value.unit.scale == "percent" and abs(value.number) > 1:
                    raise BadExpression("percentages run to 100, so write 50 for a half, not 0.5")

    def _grounded(self, value: Value, node: ast.expr) -> Value:
        is_recorded = any(
            name in self.ledger.entries or name in self.ledger.assumptions for name in value.sources
        )
        if not (is_recorded or any(map(self.is_period, nodes_of(node)))):
            raise BadExpression("each part of a condition must depend on a calculation")
        return value

    def _evaluate(self, node: ast.expr, literals: bool) -> Operand:
        inner = partial(self._evaluate, literals=literals)
        match node:
            case ast.Constant(str() as text):
                return Value(text, "label")
            case ast.Constant(bool() as flag):
                return truth(flag, ())
            case ast.Constant(int() | float() as number) if literals and math.isfinite(number):
                return Value(number, "number", Unit(scale="any"))
            case ast.Constant(int() | float()):
                raise BadExpression(
                    "it holds a typed number. Use share(), change() or percent() for a percentage, and "
                    'declare any other number with assume("name", value, "unit", "what it stands for")'
                )
            case ast.Name("period") | ast.Attribute(ast.Name("period")) if self.is_period(node):
                return period_value(self.ledger.period, getattr(node, "attr", ""))
            case ast.Name(name):
                return self._named(name)
            case ast.Attribute(owner, name):
                return self._member(inner(owner), name)
            case ast.Subscript(owner, index):
                return self._part(inner(owner), index)
            case ast.Tuple(items) | ast.List(items):
                return Several([scalar(inner(item)) for item in items])
            case ast.BinOp(left, ast.Mult(), right):
                return by_row(
                    partial(operations.multiply, is_printed=not literals), inner(left), inner(right)
                )
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                return by_row(_ARITHMETIC[type(sign)], inner(left), inner(right))
            case ast.BinOp(left, ast.BitAnd() | ast.BitOr() as sign, right):
                return self._join(
                    ast.BoolOp(ast.And() if isinstance(sign, ast.BitAnd) else ast.Or(), [left, right])
                )
            case ast.UnaryOp(ast.USub(), operand):
                return by_row(operations.negate, inner(operand))
            case ast.UnaryOp(ast.Not(), operand):
                return by_row(lambda value: truth(not is_true(value), value.sources), inner(operand))
            case ast.BoolOp():
                return self._join(node)
            case ast.Compare():
                return self._compare(node)
            case ast.Call() if called(node):
                return self._call(node, literals)
        raise BadExpression(f"{ast.unparse(node)} is not part of the report language")

    def _named(self, name: str) -> Operand:
        if name not in self.ledger.entries and (assumption := self.assumptions.get(name)):
            return Value.assumed(assumption, name)
        if name not in self.ledger.entries and name in self.ledger.charts:
            raise BadExpression(f"{name} is a chart. Start a paragraph with chart({name})")
        entry = self.entry(name)
        calculation = entry.calculation
        behind = tuple(column for columns in entry.verdict.sources.values() for column in columns)
        if calculation.kind == "derived":
            raise BadExpression(f"{name} holds rows of data, and only count({name}) can be printed")
        if calculation.kind != "table":
            return Value.of(name, calculation, behind)
        # It keeps its columns.
        table = self._tables.setdefault(name, ResultTable(name, calculation, behind=behind))
        return table.column(calculation.fields[-1].name) if calculation.collection else table

    def _member(self, owner: Operand, name: str) -> Operand:
        if isinstance(owner, ResultTable):
            return owner.column(name)
        if isinstance(owner, Row):
            return owner.cell(name)
        raise BadExpression(f"only a table or a row has columns, so leave out {name!r}")

    def _part(self, owner: Operand, index: ast.expr) -> Operand:
        """`owner[index]`. A key may be a typed number, since only the table's own cell is ever printed."""
        key: list[Value | None] = []
        for node in index.elts if isinstance(index, ast.Tuple) else [index]:
            is_any = isinstance(node, ast.Slice) and not (node.lower or node.upper or node.step)
            part = None if is_any else self._evaluate(node, True)
            if isinstance(part, ResultColumn) and isinstance(owner, ResultTable | ResultColumn):
                return rows_where(owner, part, pinned_columns(node))
            key += part.values if isinstance(part, Several) else [None if part is None else scalar(part)]
        given = [part for part in key if part]
        if isinstance(owner, ResultTable) and len(key) <= (keys := len(owner.calculation.keys)):
            is_column = (
                len(key) == 1 and given and not given[0].sources and owner.find_field(str(given[0].cell))
            )
            if (
                not is_column
                and sum(len(part.tied_keys[0]) if part.tied_keys else 1 for part in given) < keys
            ):
                if any(part.tied_keys for part in given):
                    raise Unavailable("tie", owner.name)
                return owner.slice(key)
        return self._item(owner, given)

    def _item(self, owner: Operand, key: list[Value]) -> Operand:
        if isinstance(owner, ResultColumn):
            return owner.table.row(key).of(owner)
        name = str(key[0].cell) if len(key) == 1 else ""
        if not isinstance(owner, ResultTable):
            member = self._member(owner, name)
            return replace(scalar(member), sources=sources_of([scalar(member), *key]))
        is_row = key[:1] and (
            key[0].sources or (len(owner.calculation.keys) == 1 and owner.find_row(key) is not None)
        )
        return owner.column(name) if name and not is_row and owner.find_field(name) else owner.row(key)

    def _join(self, node: ast.BoolOp) -> Operand:
        """Stops at the first part that decides, so `n > 0 and total / n > 5` is safe."""
        deciding = isinstance(node.op, ast.Or)
        parts: list[Operand] = []
        for item in node.values:
            parts.append(part := self._evaluate(item, True))
            if isinstance(part, Value) and is_true(self._grounded(part, item)) == deciding:
                break
        join = any if deciding else all
        return by_row(lambda *values: truth(join(map(is_true, values)), sources_of(values)), *parts)

    def _compare(self, node: ast.Compare) -> Operand:
        nodes = [node.left, *node.comparators]
        sides = [self._evaluate(side, True) for side in nodes]
        results = []
        for position, sign in enumerate(node.ops):
            name, left, right = type(sign).__name__, sides[position], sides[position + 1]
            if name in ("In", "NotIn"):
                found = by_row(partial(operations.contains, among=right), left)
                results.append(by_row(partial(operations.compare, "Eq", truth(name == "In", ())), found))
            else:
                results.append(by_row(partial(operations.compare, name), left, right))
        return by_row(lambda *values: truth(all(map(is_true, values)), sources_of(values)), *results)

    def _call(self, call: ast.Call, literals: bool) -> Operand:
        name = called(call)
        if name in ("assume", "target"):
            return self._named(self.declare(call))
        if name == "label":
            text = str(constant(arguments(call, "text")["text"], str | int | float, 'write label("2024")'))
            if not self.labels.has(text):
                raise Unavailable("no_key", f'label("{text}")')
            return Value(text, "date" if self.labels.has_date(text) else "label")
        if name == "fmt":
            return self._format(arguments(call, "value", "digits", "unit", "exact", "up"), literals)
        if name in ("table", "chart"):
            raise BadExpression(f"{name}(...) must start a paragraph, and its caption follows it")
        if name == "tile":
            raise BadExpression("tile(...) needs braces and a line of its own")
        if name in ("check", "when"):
            raise BadExpression(f"{name}(...) needs braces of its own")
        match call:
            case ast.Call(ast.Name("count"), [ast.Name(table)], []) if self._is_derived(table):
                return Value(self.entry(table).calculation.row_count, "number", TALLY, (table,))
        if name not in FUNCTIONS:
            raise BadExpression(f"there is no function {name}. Use {', '.join(FUNCTIONS)}, label or fmt")
        # A place or a key is never printed, so it may be typed.
        literals = literals or name in ("top", "bottom", "rank", "count", "direction", "compare")
        values = [self._evaluate(node, literals) for node in call.args]
        options = {str(option.arg): self._evaluate(option.value, literals) for option in call.keywords}
        signature = _signature_of(FUNCTIONS[name])
        try:
            signature.bind(*values, **options)
        except TypeError:
            raise BadExpression(f"write {name}({', '.join(signature.parameters)})") from None
        return FUNCTIONS[name](*values, **options)

    def _is_derived(self, name: str) -> bool:
        return name in self.ledger.entries and self.ledger.entries[name].calculation.kind == "derived"

    def _format(self, given: dict[str, ast.expr], literals: bool) -> Value:
        value = scalar(self._evaluate(given["value"], literals))
        if "digits" in given:
            digits = constant(given["digits"], int, "digits is a whole number from 0 to 12")
            value = replace(value, digits=min(max(digits, 0), 12))
        if "unit" in given and not constant(given["unit"], bool, "unit=False leaves the unit out"):
            value = replace(value, unit=replace(value.unit, text=""))
        if "exact" in given:
            value = replace(value, is_exact=constant(given["exact"], bool, "exact=True prints it in full"))
        if "up" in given:
            if called(given["value"]) == "abs":
                raise BadExpression("up= needs the change with its sign, so take out abs()")
            value = replace(value, is_signed=True, up=meaning_of_up(given["up"]))
        return value


@lru_cache(maxsize=2048)
def _compares_with_itself(condition: ast.expr) -> bool:
    return any(
        type(left) is type(right) and ast.dump(left) == ast.dump(right)
        for node in nodes_of(condition)
        if isinstance(node, ast.Compare)
        for left, right in pairwise([node.left, *node.comparators])
    )


def _is_typed_text(node: ast.expr) -> bool:
    """Whether a typed string could come out as the result, as from max(top_city, "99")."""
    match node:
        case ast.Constant(str()):
            return True
        case ast.Tuple(items) | ast.List(items):
            return any(map(_is_typed_text, items))
        case ast.Call(args=items, keywords=options) if called(node) in ("max", "min", "fmt"):
            return any(map(_is_typed_text, [*items, *(each.value for each in options if each.arg != "up")]))
    return False
