"""What a script may ask of the cluster: queries over the run's tables, with Spark's own functions."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from nbagents.sources.spark.connection import QueryFailed

# A list of what is allowed, so that whatever a later Spark adds is refused.
_RELATIONS = """
    read project filter join set_op sort limit aggregate local_relation sample offset deduplicate range
    subquery_alias repartition repartition_by_expression to_df to_schema with_columns with_columns_renamed
    drop tail hint unpivot transpose show_string html_string with_relations as_of_join lateral_join
    fill_na drop_na replace summary describe crosstab cov corr approx_quantile freq_items sample_by
"""
_EXPRESSIONS = """
    literal unresolved_attribute unresolved_function call_function expression_string unresolved_star alias
    cast unresolved_regex sort_order window lambda_function unresolved_named_lambda_variable
    unresolved_extract_value update_fields named_argument_expression subquery_expression
"""
_OUTSIDE = "reflect|try_reflect|java_method|identifier"
_REACHES_OUTSIDE = re.compile(
    rf"(?i)\b(?:{_OUTSIDE})`?\s*(?:\(|/\*|--)|\$\{{"  # Java methods, computed names, the server's variables
)
_QUOTED = r"""`[^`]*`|'[^'\\]*'|"[^"\\]*\""""
_SUBQUERY = re.compile(r"(?i)\(\s*(?:(?:select|from|table|with)\b|(?:map|reduce)\b(?!\s*\())|/\*|--")
_PLAN_IDS = 1 << 40
"""Added to a script's plan ids, which would otherwise meet those inside a kernel's DataFrame."""
ONLY_QUERIES = (
    "Scripts can only query the tables from kit.load, with the DataFrame API and Spark's built-in functions: "
    "no spark.sql, UDFs, views, files or writes."
)


def reaches_outside(sql: str) -> bool:
    return bool(_REACHES_OUTSIDE.search(sql))


def bind(relation: Any, views: Mapping[str, str]) -> None:
    """Points a script's query at the views behind the run's tables, or refuses it."""
    for part in _parts(relation):
        kind = part.DESCRIPTOR.name
        if kind == "Relation":
            _require(part.WhichOneof("rel_type"), _RELATIONS)
        elif kind == "Expression":
            _require(part.WhichOneof("expr_type"), _EXPRESSIONS)
        elif kind == "Read":
            name = part.named_table.unparsed_identifier.strip("`")
            if name not in views or part.is_streaming or part.named_table.options:
                raise QueryFailed(f"Only these can be read, with kit.load: {', '.join(views)}.")
            part.named_table.unparsed_identifier = views[name]
        elif kind == "ExpressionString":
            _require_plain(part.expression)
        elif kind in ("UnresolvedFunction", "CallFunction") and reaches_outside(f"{part.function_name}("):
            raise QueryFailed(f"{part.function_name} is not allowed. {ONLY_QUERIES}")
        if "plan_id" in part.DESCRIPTOR.fields_by_name and (
            kind == "SubqueryExpression" or part.HasField("plan_id")
        ):
            part.plan_id += _PLAN_IDS


def _require(kind: str | None, allowed: str) -> None:
    if kind not in allowed.split():
        raise QueryFailed(f"This operation ({kind}) is not allowed. {ONLY_QUERIES}")


def _require_plain(expression: str) -> None:
    # With a backslash, where a string ends depends on the server's settings.
    code = expression if "\\" in expression else re.sub(_QUOTED, "''", expression)
    if _SUBQUERY.search(code) or reaches_outside(expression):
        raise QueryFailed(
            f"An SQL expression can't hold a subquery, a comment or a Java call. {ONLY_QUERIES}"
        )


def _parts(message: Any) -> Iterator[Any]:
    waiting = [message]
    while waiting:
        yield (part := waiting.pop())
        for field, value in part.ListFields():
            if field.message_type is None:
                continue
            items = value.values() if field.message_type.GetOptions().map_entry else value
            waiting += [
                item for item in (items if field.is_repeated else [value]) if hasattr(item, "ListFields")
            ]
