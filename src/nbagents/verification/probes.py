"""Finding out whether a check adds up what must not be added.

A probe replaces a measure's numbers by huge tags, one for each currency, moment or order, and runs the check
again with every SUM and AVG watching its own input. So it sees what is really combined, through joins,
subqueries and derived tables, in whatever style the query is written.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import sqlglot
from sqlglot import exp

from nbagents.records.tables import Table
from nbagents.semantics import column_roles
from nbagents.sources.seams import Dialect

TRIPPED = "the probe tripped"
_LOWEST_TAG, _TAGS = 8 * 10**15, 8 * 10**12
"""Doubles hold these exactly, and a tag that was multiplied by a rate or a weight is no longer among them."""
_CLASS_WIDTH = 10**9
"""Leaves room for what is added to a tag, such as tax."""
_SUMS, _MEANS = ("sum", "fsum", "kahan_sum", "sumkahan", "try_sum"), ("avg", "favg", "mean", "try_avg")


@dataclass(frozen=True)
class Probe:
    """Trips if one aggregate takes rows of two `classes`; or, with `forbids_repeats`, one class twice."""

    table: str
    column: str
    classes: str
    """SQL for each row's class."""
    objection: str
    watches_means: bool = False
    forbids_repeats: bool = False
    follows_products: bool = False
    is_only_for_averages: bool = False
    needs: str = ""
    """A column that no sound calculation can do without."""

    def view(self, table: Table, rows: str, measures: Collection[str], dialect: Dialect) -> str:
        """The query `rows` with the measure tagged, if this is its table."""
        cells = {column.name: dialect.quote(column.name) for column in table.columns}
        for column in (c for c in table.columns if c.name in measures and c.type in ("integer", "number")):
            # Price times quantity is still in the price's currency. Any other product must leave the tags.
            is_neutral = self.follows_products and column_roles.says(column, "quantity")
            cell = cells[column.name]
            # A weight or a rate of 0.73 would come to one.
            scaled = f"CASE WHEN {cell} BETWEEN 0.72 AND 0.74 THEN 2 ELSE {cell} * 1.37 END"
            cells[column.name] = f"sign({cell})" if is_neutral else scaled
        if table.name == self.table:
            code = f"abs({dialect.fingerprint}({self.classes}) % {_TAGS})"
            if not self.forbids_repeats:
                code = f"(floor({code} / {_CLASS_WIDTH}) + 0.5) * {_CLASS_WIDTH}"
            tag = f"CAST({_LOWEST_TAG} + {code} AS DOUBLE)"
            cells[self.column] = f"CASE WHEN {dialect.quote(self.column)} IS NOT NULL THEN {tag} END"
        selection = ", ".join(f"{cell} AS {dialect.quote(name)}" for name, cell in cells.items())
        return f"SELECT {selection} FROM ({rows})"

    def watching(self, sql: str, dialect: Dialect) -> str:
        """A check whose aggregates fail with TRIPPED, and otherwise pass a tag on."""
        query = sqlglot.parse_one(sql, dialect=dialect.parser)
        for call in reversed(list(query.find_all(exp.Func))):
            name = (call.name if isinstance(call, exp.Anonymous) else call.sql_name()).lower()
            whole = call.parent if isinstance(call.parent, exp.Filter) else call
            if name not in (*_SUMS, *_MEANS) or isinstance(whole.parent, exp.Window):
                continue
            argument = call.expressions[0] if isinstance(call, exp.Anonymous) else call.this
            if isinstance(argument, exp.Distinct):
                continue
            parts = {"value": _unscaled(argument), "original": whole, "chosen": exp.true()}
            parts |= {"chosen": whole.expression.this} if whole is not call else {}
            written = {key: part.sql(dialect.parser) for key, part in parts.items()}
            watched = self._watched(written, name in _SUMS or self.watches_means, dialect)
            whole.replace(sqlglot.parse_one(watched, dialect=dialect.parser))
        return query.sql(dialect.parser)

    def _watched(self, parts: Mapping[str, str], may_trip: bool, dialect: Dialect) -> str:
        value = f"TRY_CAST({parts['value']} AS DOUBLE)"
        is_tag = f"{value} BETWEEN {_LOWEST_TAG} AND {_LOWEST_TAG + _TAGS}"
        tag = f"CASE WHEN ({parts['chosen']}) AND {is_tag} THEN {value} END"
        if self.forbids_repeats:
            test = f"count(DISTINCT {tag}) < count({tag}) * 0.99999"  # Two of a million tags may collide.
        else:
            test = f"max({tag}) - min({tag}) > {_CLASS_WIDTH // 2}"
        # In two pieces, since the message of another error may quote the query.
        failure = f"{dialect.failure}(concat('{TRIPPED[:5]}', '{TRIPPED[5:]}'))"
        trip = f"WHEN {test} THEN {failure}" if may_trip else ""
        return f"(CASE {trip} WHEN count({tag}) > 0 THEN max({tag}) ELSE {parts['original']} END)"


def _unscaled(value: exp.Expr) -> exp.Expr:
    """Without the casts and constant factors around it."""
    if isinstance(value, exp.Paren | exp.Cast | exp.Round):
        return _unscaled(value.this)
    if isinstance(value, exp.Mul | exp.Div) and isinstance(value.right, exp.Literal):
        return _unscaled(value.left)
    if isinstance(value, exp.Mul) and isinstance(value.left, exp.Literal):
        return _unscaled(value.right)
    return value
