"""What makes a query a check: one SELECT whose result comes from the data."""

from collections.abc import Collection
from functools import lru_cache
from importlib import import_module

import sqlglot
from sqlglot import exp
from sqlglot.errors import SqlglotError

from nbagents.errors import BadCheck

_COUNTS = exp.Count | exp.CountIf | exp.Sum


def tables_read(sql: str, dialect: str, tables: Collection[str], constants: Collection[str]) -> list[str]:
    """The names that an acceptable check reads. `constants` are views that don't come from the data."""
    try:
        statements = parsed_statements(sql, dialect)
    except SqlglotError as error:
        raise BadCheck(f"It doesn't parse: {str(error).splitlines()[0]}") from None
    if len(statements) != 1 or not isinstance(query := statements[0], exp.Query) or query.find(exp.Into):
        raise BadCheck("A check is exactly one SELECT.")
    own = {cte.alias.lower() for cte in query.find_all(exp.CTE)}
    names = set()
    for table in query.find_all(exp.Table):
        name = table.name.lower()
        if not isinstance(table.this, exp.Identifier):
            if not isinstance(table.this, exp.GenerateSeries) and table.this.name.lower() != "range":
                raise BadCheck("A check reads only the tables and views by name, not files or functions.")
        elif not table.db and (name in tables or name in constants):
            names.add(name)
        elif table.db or name not in own:
            raise BadCheck(f"There is no table {table.sql()}. Use: {', '.join([*tables, *constants])}.")
    if not _Flow(query, tables).yields_data(query):
        raise BadCheck("Its result is a constant. Compute it from the tables.")
    return sorted(names)


def columns_named(sql: str, dialect: str) -> set[str]:
    """In lower case, every name in an acceptable check that may be a column's."""
    names = [name for part in parsed_statements(sql, dialect) for name in part.find_all(exp.Identifier)]
    return {
        name.name.lower()
        for name in names
        if name.arg_key != "alias" and not isinstance(name.parent, exp.Table)
    }


def joins_tables(sql: str, dialect: str) -> bool:
    return parsed_statements(sql, dialect)[0].find(exp.Join) is not None


@lru_cache(maxsize=32)
def parsed_statements(sql: str, dialect: str) -> list[exp.Expr]:
    """Shared between callers, so never changed."""
    # This waits for a thread that is loading the dialect, which sqlglot would hand out half made.
    import_module(f"sqlglot.dialects.{dialect}")
    return [s for s in sqlglot.parse(sql, dialect=dialect) if s and not isinstance(s, exp.Semicolon)]


class _Flow:
    """Follows values from the tables to a query's output."""

    def __init__(self, query: exp.Query, tables: Collection[str]) -> None:
        self._tables = tables
        self._ctes = {cte.alias.lower(): cte.this for cte in query.find_all(exp.CTE)}

    def yields_data(self, node: exp.Expr, inside: frozenset[str] = frozenset()) -> bool:
        if isinstance(node, exp.Table):
            name = node.name.lower()
            if name in self._ctes and name not in inside:
                return self.yields_data(self._ctes[name], inside | {name})
            return name in self._tables
        if not isinstance(node, exp.Select):
            return any(self.yields_data(child, inside) for child in node.iter_expressions())
        clauses = [node.args.get("from_"), *node.args.get("joins", [])]
        sources = [clause.this for clause in clauses if clause]
        parts = [part for output in node.expressions for part in output.walk(prune=_ends_flow)]
        for part in parts:
            if isinstance(part, exp.Exists) and self._touches_table(part, inside):
                return True
            if isinstance(part, exp.Select) and self.yields_data(part, inside):
                return True
        # Counts, and rows chosen by a condition, tell about the data even if they select only literals.
        chooses = node.args.get("order") or any(isinstance(part, _COUNTS) for part in parts)
        if chooses and any(isinstance(part, _COUNTS | exp.Column) for part in parts):
            return self._touches_table(node, inside)
        passes_on = any(isinstance(part, exp.Column | exp.Star) for part in parts)
        return passes_on and any(self.yields_data(source, inside) for source in sources)

    def _touches_table(self, node: exp.Expr, inside: frozenset[str]) -> bool:
        for table in node.find_all(exp.Table):
            name = table.name.lower()
            if name in self._ctes and name not in inside:
                if self._touches_table(self._ctes[name], inside | {name}):
                    return True
            elif name in self._tables:
                return True
        return False


def _ends_flow(node: exp.Expr) -> bool:
    times_zero = isinstance(node, exp.Mul) and any(
        isinstance(side, exp.Literal) and side.is_number and float(side.this) == 0
        for side in (node.left, node.right)
    )
    return times_zero or isinstance(node, exp.Select)
