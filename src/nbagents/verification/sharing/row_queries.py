"""Whether a check lists rows or sums them up."""

from collections.abc import Collection

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.optimizer.scope import Scope, traverse_scope


def passes_rows_on(sql: str, dialect: str, tables: Collection[str]) -> bool:
    """Whether rows of these tables reach the query's result without being grouped on the way."""

    def passes(scope: Scope) -> bool:
        query = scope.expression
        if isinstance(query, exp.SetOperation):
            return any(passes(part) for part in scopes if part.parent is scope and not part.is_cte)
        if query.args.get("group") or query.args.get("pivots") or _aggregates(scope):
            return False
        return any(
            passes(source) if isinstance(source, Scope) else source.name.lower() in tables
            for _, source in scope.selected_sources.values()
        )

    try:
        scopes = traverse_scope(sqlglot.parse_one(sql, dialect=dialect))
        return not scopes or passes(scopes[-1])
    except (SqlglotError, RecursionError):
        return True


def _aggregates(scope: Scope) -> bool:
    """A window leaves the rows as they are."""
    return any(not call.find_ancestor(exp.Window) for call in scope.find_all(exp.AggFunc))
