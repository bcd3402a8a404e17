"""Which columns of a recorded table may be added up."""

import ast
import re

from babel.numbers import is_currency

from nbagents.language.expression_syntax import constant
from nbagents.language.readable_names import readable_name
from nbagents.language.units import Unit
from nbagents.language.values import BadExpression, ResultTable, are_equal
from nbagents.records.evidence import Ledger
from nbagents.records.results import Field
from nbagents.records.semantics import Semantics

_NEVER_ADDED = re.compile(
    r"\b(avg|average|mean|median|aov|per|rate|ratio|share|pct|percent|price|score|index|rank|min|max|"
    r"minimum|maximum|std|distinct|unique|cumulative|running|ytd)\b"
)
_LEVEL = re.compile(r"\b(level|balance|stock|inventory|headcount|backlog|mrr|arr|opening|closing)\b")
_FLOW = re.compile(
    r"((total|net|gross) )?(revenue|sales|costs?|profit|spend|expenses|amount|budget|actuals?|quantity|qty)"
)
_NO_PLAIN_SUM = re.compile(
    r"\b(average|mean|median|distinct|unique|cumulative|running|rolling)\b", re.IGNORECASE
)
_TOTAL_ROW = re.compile(
    r"(grand |sub-?)?totals?( .*)?|all|overall|sum|summe|gesamt|insgesamt|"
    "합계|총계|소계|전체|合計|総計|合计|总计"
)
_MIXED_UNIT = re.compile(r"\b(local|mixed|various|original)\b", re.IGNORECASE)


def totalled_fields(
    table: ResultTable, shown: list[Field], node: ast.expr, ledger: Ledger, semantics: Semantics
) -> list[Field]:
    """The columns that `total=` names or, for True, those that are known to add up."""
    chosen = constant(node, bool | list | tuple | str, 'total is a list of columns, as in ["revenue"]')
    if not chosen:
        return []
    if own := next((key for key in table.key_texts if any(map(_is_total, key))), None):
        raise BadExpression(f"the row {' / '.join(own)} is a total already, so take out total=")
    if chosen is True:
        fields = [
            field
            for field in shown
            if not _objection(table, field, semantics)
            and (_is_flow(table, field) or _has_recorded_sum(table, field, ledger))
        ]
        if not fields:
            raise BadExpression('no column is known to add up. Name those that do, as in total=["revenue"]')
        return fields
    fields = [table.field(str(name)) for name in ([chosen] if isinstance(chosen, str) else chosen)]
    for field in fields:
        if objection := _objection(table, field, semantics):
            raise BadExpression(f"{field.name} doesn't add up, since it {objection}. Take it out of total=")
    return fields


def _is_total(label: str) -> bool:
    return bool(_TOTAL_ROW.fullmatch(label.strip().casefold()))


def _objection(table: ResultTable, field: Field, semantics: Semantics) -> str:
    """Why the column's sum would mean nothing, as far as code can tell."""
    unit, words = Unit.of(field.unit, field.name), readable_name(field.name).casefold()
    if field.kind != "number" or field.is_key or any(v.is_name for v in table.column(field.name).values):
        return "holds no amounts"
    if unit.is_percentage or unit.text == "×" or any(power < 0 for _, power in unit.powers):
        return "is a share or a rate"
    if found := _NEVER_ADDED.search(words):
        return f'is no plain sum ("{found[0]}")'
    measures = [pair for meaning in semantics.tables.values() for pair in meaning.measures.items()]
    adding = {each.add for name, each in measures if readable_name(name).casefold() == words}
    if "mean" in adding:
        return "is a mean"
    if ("last" in adding or _LEVEL.search(words)) and _runs_over_time(table):
        return "is a level, and the rows are times"
    is_split = _is_by_currency(table, {each.per.casefold() for _, each in measures if each.per})
    if _MIXED_UNIT.search(field.unit) or (is_split and not (unit.currency or unit.counts_whole_things)):
        return "is in several currencies or units"
    return ""


def _runs_over_time(table: ResultTable) -> bool:
    periods = re.compile("date|day|week|month|quarter|year|period", re.IGNORECASE)
    return any(key.kind == "date" or periods.search(key.name) for key in table.calculation.keys)


def _is_by_currency(table: ResultTable, unit_columns: set[str]) -> bool:
    for field in table.calculation.fields:
        labels = {value.cell for value in table.column(field.name).filled}
        if len(labels) > 1 and (
            field.name.casefold() in unit_columns or all(is_currency(str(label)) for label in labels)
        ):
            return True
    return False


def _is_flow(table: ResultTable, field: Field) -> bool:
    definition = table.calculation.definition
    is_plain = not (_NO_PLAIN_SUM.search(definition) or _LEVEL.search(definition.casefold()))
    return is_plain and bool(_FLOW.fullmatch(readable_name(field.name).casefold()))


def _has_recorded_sum(table: ResultTable, field: Field, ledger: Ledger) -> bool:
    """Whether a verified figure in the same unit equals the column's sum."""
    total, powers = sum(value.number for value in table.column(field.name).filled), Unit.of(field.unit).powers
    return bool(total and powers) and any(
        entry.verdict.status == "verified"
        and Unit.of(entry.calculation.unit).powers == powers
        and are_equal(entry.calculation.value, total, 1e-9)
        for entry in ledger.entries.values()
    )
