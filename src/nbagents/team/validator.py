"""The Validator: writes checks from definitions. No code, output or value of the Coder's reaches it."""

import json

from pydantic import BaseModel

from nbagents.agent import Conversation, Done, Tool, ToolError, count_tokens, shorten
from nbagents.errors import GaveUp
from nbagents.records.plan import Step
from nbagents.records.results import Calculation
from nbagents.semantics.descriptions import describe_for_checks
from nbagents.team.prompting import prompt, sections
from nbagents.team.run_context import RunContext
from nbagents.verification.check_views import calculations_in_reach
from nbagents.verification.checker import Check
from nbagents.verification.definitions import builds_on

MOST_TURNS = 4


class Written(BaseModel):
    name: str
    sql: str = ""
    python: str = ""
    also: list[str] = []
    impossible: str = ""

    def check(self) -> Check:
        if self.sql.strip():
            return Check("sql", self.sql)
        if self.python.strip():
            return Check("py", self.python)
        if self.impossible.strip():
            return Check("none", self.impossible)
        raise ToolError(f"Give {self.name} its sql or python.")


class Checks(BaseModel):
    checks: list[Written]


def write_checks(
    context: RunContext, step: Step, calculations: list[Calculation], standing: dict[str, Check]
) -> None:
    """Gives each calculation a check that runs, in a fresh conversation.

    A check in `standing` has found a mismatch. It gives way only to another that runs, so a dispute
    can't be turned into "unchecked".
    """
    room, used = context.room("validator", 4000, 0.25), 0
    batches: list[list[Calculation]] = []
    for item in calculations:
        used += (size := count_tokens(_line(item)))
        if not batches or used > room:
            batches.append([])
            used = size
        batches[-1].append(item)
    for batch in batches:
        _write_batch(context, step, batch, standing)


def _write_batch(
    context: RunContext, step: Step, calculations: list[Calculation], standing: dict[str, Check]
) -> None:
    wanted = [item.name for item in calculations]
    written: dict[str, Check] = {}
    problems = dict.fromkeys(wanted, "It has no check.")

    def submit(submitted: Checks) -> Done[None]:
        new = {name: item.check() for item in submitted.checks for name in (item.name, *item.also)}
        written.update({name: check for name, check in new.items() if name in problems})
        context.checker.save(step, written)
        verdicts = context.checker.verify(step)
        for name in written:
            # Only whether a check runs goes back. Whether it agrees never does.
            problems[name] = verdicts[name].reason
            if verdicts[name].status != "stale":
                del problems[name]
        if problems:
            listed = "\n".join(f"- {name}: {problem}" for name, problem in problems.items())
            raise ToolError(f"Send again only these:\n{listed}")
        return Done(None)

    tool = Tool("submit_checks", "Run the checks.", Checks, submit)
    system = prompt("validator", dialect="Spark SQL" if context.cluster else "DuckDB") + context.on_spark(
        "validator"
    )
    conversation = Conversation(
        context.models, "validator", system, [tool], step=step.number, max_turns=MOST_TURNS
    )
    try:
        conversation.ask(_brief(context, step, calculations))
    except GaveUp:
        context.checker.save(
            step, dict.fromkeys(problems, Check("none", "No working check could be written."))
        )
    finally:
        lapsed = [name for name in wanted if name in problems or written[name].kind == "none"]
        context.checker.save(step, {name: standing[name] for name in lapsed if name in standing})


def _brief(context: RunContext, step: Step, calculations: list[Calculation]) -> str:
    reach = [item for _, item in calculations_in_reach(context.folder, context.state, step).values()]
    views = [
        other
        for other in reach
        if other not in calculations and any(builds_on(item, other.name) for item in calculations)
    ]
    assumptions = [
        f"- {item.name} = {item.value} {item.unit}: {item.definition}"
        for owner in [*context.state.plan.ancestors(step), step]
        for item in context.folder.output(owner.number).assumptions
    ]
    focus = " ".join(item.definition for item in calculations)
    parameters = json.dumps(context.state.parameters, ensure_ascii=False) if context.state.parameters else ""
    return sections(
        tables=describe_for_checks(
            context.state.tables, focus=focus, limit=context.room("validator", 1200, 0.2)
        ),
        parameters=shorten(parameters, 1000),
        assumptions="\n".join(assumptions),
        views_checked_already="\n".join(map(_line, views)),
        results_to_check="\n".join(map(_line, calculations)),
    )


def _line(item: Calculation) -> str:
    """All that the Validator learns of a calculation: its name, shape and definition."""
    if not item.fields:
        return f"- {item.name} ({_form(item.kind, item.unit) or 'number'}): {item.definition}"
    columns = {field.name: f'"{field.name}" {_form(field.kind, field.unit)}'.strip() for field in item.fields}
    keys = ", ".join(columns.pop(key.name) for key in item.keys)
    shape = "; ".join(filter(None, [f"a row per {keys}" if keys else "a table", ", ".join(columns.values())]))
    return f"- {item.name} ({shape}): {item.definition}"


def _form(kind: str, unit: str) -> str:
    return {"number": unit and f"in {unit}", "date": "date or time"}.get(kind, kind)
