"""Holding the check of a named metric to the SQL that defines it."""

from collections.abc import Iterator, Mapping, Sequence

import sqlglot
from sqlglot import exp

from nbagents.errors import BadCheck
from nbagents.records.results import Calculation
from nbagents.records.semantics import Metric
from nbagents.semantics.label_roles import speaks_of

_DEEPEST_ALIAS = 4


def require_metrics(
    item: Calculation, metrics: Mapping[str, Metric], queries: Sequence[str], parser: str
) -> None:
    """Raises BadCheck if a calculation names a metric, and no check behind it computes that.

    Args:
        item: The calculation.
        metrics: Those that have one meaning in this run.
        queries: The SQL of its check, and of the checks that this builds on.
        parser: sqlglot's name for their dialect.
    """
    words = " ".join([item.name, item.definition, *(field.name for field in item.fields)])
    named = {name: metric for name, metric in metrics.items() if speaks_of(words, [name])}
    trees = [sqlglot.parse_one(query, dialect=parser) for query in queries] if named else []
    aliases = [alias for tree in trees for alias in tree.find_all(exp.Alias)]
    calls = [call for tree in trees for call in tree.find_all(exp.AggFunc)]
    computed = {(type(call), form) for call in calls for form in _forms(call.this, aliases, _DEEPEST_ALIAS)}
    conditions = {_plain(test) for tree in trees for test in tree.find_all(exp.Condition)}
    sums = [_terms(node, aliases) for tree in trees for node in tree.find_all(exp.Add)]
    for name, metric in named.items():
        definition = sqlglot.parse_one(metric.sql, dialect="duckdb")
        wanted = {(type(call), _plain(call.this)) for call in definition.find_all(exp.AggFunc)}
        filters = {_plain(test) for where in definition.find_all(exp.Where) for test in _tests(where.this)}
        # A count of the rows that have revenue only mentions it.
        is_about_it = any(type(call) in {kind for kind, _ in wanted} for call in calls)
        # What the metric takes off must not be added on instead.
        taken_off = [
            (_terms(node.this, []), _terms(node.expression, [])) for node in definition.find_all(exp.Sub)
        ]
        is_added = any(kept and off and kept | off <= terms for kept, off in taken_off for terms in sums)
        is_computed = wanted <= computed or any(_is_one_sum_of(definition, call, aliases) for call in calls)
        if is_about_it and (is_added or not (is_computed and filters <= conditions)):
            raise BadCheck(
                f"“{name}” is {metric.sql}, and the check must compute it with that very expression. "
                "Each aggregate may stand in a subquery of its own."
            )


def _is_one_sum_of(metric: exp.Expr, call: exp.AggFunc, aliases: Sequence[exp.Alias]) -> bool:
    """Whether the call is sum(a + b) for the metric sum(a) + sum(b), as when b is at another grain."""
    parts = _addends(metric)
    if not all(isinstance(node, exp.Sum) for node in (call, *parts)):
        return False
    wanted, value = {_plain(part.this) for part in parts}, _bare(call.this)
    for each in (
        value,
        *(a.this for a in aliases if isinstance(value, exp.Column) and a.alias == value.name),
    ):
        found = [wanted.intersection(_forms(term, aliases, _DEEPEST_ALIAS)) for term in _addends(each)]
        if len(found) == len(wanted) and all(found) and wanted == set().union(*found):
            return True
    return False


def _addends(value: exp.Expr) -> list[exp.Expr]:
    value = _bare(value)
    return [*_addends(value.this), *_addends(value.expression)] if isinstance(value, exp.Add) else [value]


def _tests(condition: exp.Expr) -> list[exp.Expr]:
    """The parts of a conjunction, among which a check may put its own, such as the period."""
    both = _bare(condition)
    return [*_tests(both.this), *_tests(both.expression)] if isinstance(both, exp.And) else [both]


def _forms(value: exp.Expr | None, aliases: Sequence[exp.Alias], depth: int) -> Iterator[str]:
    """An aggregate's argument as written, and with an alias or a choice of rows taken off."""
    yield _plain(value)
    if value is None or not depth:
        return
    if isinstance(value := _bare(value), exp.Column):
        # "revenue" may name each row's part in one query, and its sum in the next.
        for alias in (alias for alias in aliases if alias.alias.lower() == value.name.lower()):
            yield from _forms(alias.this, aliases, depth - 1)
    elif isinstance(value, exp.Sum) or (
        isinstance(value, exp.Coalesce) and [each.name for each in value.expressions] == ["0"]
    ):
        yield from _forms(value.this, aliases, depth - 1)
    elif isinstance(value, exp.Case) and len(value.args["ifs"]) == 1:
        yield from _forms(value.args["ifs"][0].args["true"], aliases, depth - 1)


def _terms(value: exp.Expr, aliases: Sequence[exp.Alias]) -> set[str]:
    """The aggregates that an expression adds up."""
    if isinstance(value := _bare(value), exp.Add):
        return _terms(value.this, aliases) | _terms(value.expression, aliases)
    named = (alias.this for alias in aliases if isinstance(value, exp.Column) and alias.alias == value.name)
    return {_plain(term) for term in (value, *named) if isinstance(_bare(term), exp.AggFunc)}


def _bare(value: exp.Expr) -> exp.Expr:
    return _bare(value.this) if isinstance(value, exp.Paren | exp.Cast) else value


def _plain(value: exp.Expr | None) -> str:
    """Equal for expressions that differ only in tables' names, quoting, casts and spare brackets."""
    if value is None or isinstance(value := _bare(value), exp.Column | exp.Literal):
        return repr(value.name.lower() if isinstance(value, exp.Column) else value and value.name)
    return f"{value.key}({', '.join(map(_plain, value.iter_expressions()))})"
