"""Filling in a recipe's script and checks."""

import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from nbagents.discovery.recipes.subject import SMALL_GROUP, Subject
from nbagents.errors import InputError
from nbagents.records.plan import Step
from nbagents.records.tables import Table
from nbagents.semantics import column_roles as columns
from nbagents.sources.snapshots.duckdb_sql import quoted

MOST_NUMBERS = 5
"""In the overview's table, so that it fits a page."""


@dataclass(frozen=True)
class Recipe:
    script: str
    """Without the opening lines that name the run and the step."""
    checks: dict[str, str]
    """A DuckDB query for each calculation."""


def build(step: Step, tables: Sequence[Table], language: str) -> Recipe:
    if step.recipe is None:
        raise InputError(f"Step {step.number} names no recipe.")
    subject = Subject.of(step.recipe, tables)
    say = subject.wording(language)
    checks: dict[str, str] = {}

    def define(*keys: str, scoped: bool = True, **slots: object) -> str:
        parts = [say(f"define.{key}", small=SMALL_GROUP, **slots) for key in keys if key]
        if scoped:
            parts.append(say("define.rows_used" if subject.measure else "define.all_rows"))
        if join := subject.join:
            parts.append(say("define.joined", other=join.table, column=join.column, key=join.key))
        return _paragraph(say("text.space").join(parts))

    def check(suffix: str, caller: Callable[[], str]) -> str:
        checks[subject.name + suffix] = re.sub(r"\n{2,}", "\n", caller()).strip() + "\n;"
        return ""

    context = {"s": subject, "say": say, "define": define, "check": check, "small": SMALL_GROUP}
    context["settled"] = columns.settled(subject.table)
    context["statistics"] = [say(f"axis.{key}") for key in ("min", "median", "mean", "max")]
    context["statistic"] = heading = say("axis.statistic")
    numbers = [c for c in columns.measures(subject.table) if c.name.lower() != heading.lower()]
    context["numbers"] = [column for column in numbers if not columns.is_flag(column)][:MOST_NUMBERS]
    script = _templates().get_template(f"{subject.recipe}.py.j2").render(context)
    _templates().get_template(f"{subject.recipe}.sql.j2").render(context)
    return Recipe(script, checks)


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(py=_python, sql=quoted, text=lambda text: "'" + text.replace("'", "''") + "'")
    return environment


def _python(value: str | list[str]) -> str:
    """A literal, in double quotes where that needs no escaping."""
    if isinstance(value, list):
        items = list(map(_python, value))
        short = f"[{', '.join(items)}]"
        return short if len(short) <= 80 else "[\n" + "".join(f"    {item},\n" for item in items) + "]"
    written = repr(value)
    return f'"{written[1:-1]}"' if '"' not in value else written


def _paragraph(text: str) -> str:
    """A long literal as adjacent short ones."""
    width = 96 if text.isascii() else 72
    lines = textwrap.wrap(text, width, drop_whitespace=False, replace_whitespace=False, expand_tabs=False)
    return "\n    ".join(map(_python, lines))
