"""The standard analysis: which recipes a table's profile calls for."""

from collections.abc import Iterator, Sequence

from nbagents.discovery.recipes.subject import SMALL_GROUP, Subject
from nbagents.discovery.recipes.wording import Wording
from nbagents.errors import InputError
from nbagents.records.plan import Plan, RecipeCall, Step
from nbagents.records.tables import Column, Table
from nbagents.semantics import column_roles as columns

BREAKDOWNS = 3
STEPS_FOR_OTHER_TABLES = 8
"""Shared among all tables but the main one, beyond the overview that each gets."""


def standard_plan(tables: Sequence[Table], language: str) -> Plan:
    main, *others = sorted(
        tables, key=lambda table: (not table.joins, not columns.measures(table), -table.rows)
    )
    looked_up = {join.table for join in main.joins}
    allowance = min(3, STEPS_FOR_OTHER_TABLES // max(len(others), 1))
    calls = _usable(main, tables)
    for table in others:
        calls += _usable(table, tables)[: 1 if table.name in looked_up else 1 + allowance]
    steps = []
    for number, call in enumerate(calls, 1):
        subject = Subject.of(call, tables)
        say = subject.wording(language)
        title = say(f"title.{call.name}")
        if call.table != main.name and call.name != "overview":
            title = say("title.in_table", title=title)
        steps.append(
            Step(number=number, title=title, task=say(f"task.{call.name}"), name=subject.name, recipe=call)
        )
    return Plan(title=Wording(language, {})("title.plan", table=main.name), steps=steps)


def _usable(table: Table, tables: Sequence[Table]) -> list[RecipeCall]:
    calls = []
    for name, parameters in _wishes(table, tables):
        given = {key: column.name for key, column in parameters.items() if column}
        call = RecipeCall(name=name, table=table.name, columns=given)
        try:
            subject = Subject.of(call, tables)
        except InputError:
            continue
        if name != "trend" or subject.periods >= 3:
            calls.append(call)
    return calls


def _wishes(table: Table, tables: Sequence[Table]) -> Iterator[tuple[str, dict[str, Column | None]]]:
    measures = columns.measures(table)
    measure, date = next(iter(measures), None), next(iter(columns.times(table)), None)
    adds_up = columns.how_to_combine(measure) in ("sum", "count")
    yield "overview", {"measure": measure, "date": date}
    yield "trend", {"measure": measure, "date": date}

    entity = next(iter(columns.entities(table)), None) if adds_up else None
    groupings = _unlike([c for c in columns.groupings(table) if c is not measure and c is not entity])
    borrowed = _borrowed(table, tables)[:1]
    for by in [*groupings[: BREAKDOWNS - len(borrowed)], *borrowed]:
        yield "breakdown", {"measure": measure, "by": by, "date": date if adds_up else None}
    yield "concentration", {"measure": measure, "by": entity}

    if measure and measure.distinct >= 5:
        yield "distribution", {"measure": measure}
    if table.rows >= 2 * SMALL_GROUP:
        outcomes = [c for c in measures[1:] if columns.is_flag(c) and columns.says(c, "outcome")]
        for target in [*measures[:1], *outcomes[:1]]:
            if target.distinct > 1:
                yield "relationships", {"measure": target}


def _unlike(groupings: list[Column]) -> list[Column]:
    """Two columns with the same large number of values are usually a code and its name."""
    first = {(column.distinct, column.missing): column for column in reversed(groupings)}
    return [c for c in groupings if c.distinct <= 8 or first[c.distinct, c.missing] is c]


def _borrowed(table: Table, tables: Sequence[Table]) -> list[Column]:
    """Groupings from the tables that this one refers to, such as each customer's segment."""
    own, looked_up = {column.name for column in table.columns}, {join.table for join in table.joins}
    found = [column for other in tables if other.name in looked_up for column in columns.groupings(other)]
    return [column for column in found if column.name not in own and column.type == "text"]
