"""From a Planner's reading of feedback to the checklist's changes to finished work. No file changes here."""

import re
from collections.abc import Sequence
from contextlib import suppress

from nbagents.agent import ToolError
from nbagents.discovery.scan.joining import routes
from nbagents.errors import InputError
from nbagents.records.plan import Step
from nbagents.records.revisions import Amendment
from nbagents.records.semantics import ROW_RULES, Label
from nbagents.report.markdown import references_in
from nbagents.semantics.cleaning import Cleaning
from nbagents.semantics.label_roles import folded
from nbagents.semantics.statements import (
    Place,
    Statement,
    counting_what_was_dropped,
    from_item,
    leaves,
    merged,
    statement,
)
from nbagents.semantics.validation import Mistake, checked
from nbagents.team.results_index import results_index
from nbagents.team.roles.planner import DraftRevision, StatedMetric, Threshold
from nbagents.team.run_context import RunContext
from nbagents.team.settling import with_statements
from nbagents.team.step_uses import StepUses, core_columns
from nbagents.verification.ledger import load_ledger


def work_so_far(context: RunContext) -> str:
    """The finished steps for a Planner: which sections show each, the metrics, and what was recorded."""
    folder, state = context.folder, context.state
    ledger, text = load_ledger(folder, state), folder.text("report.md") if state.revision else ""
    sections = [part.partition("\n") for part in re.split(r"^##+ ", text, flags=re.MULTILINE)[1:]]
    lines = []
    for step in state.plan.done:
        names = {name for name, entry in ledger.entries.items() if entry.step.number == step.number}
        names |= {chart.name for chart in folder.output(step.number).charts}
        shown = [f"“{heading}”" for heading, _, body in sections if names & set(_names_referred_to(body))]
        lines.append(f"{step.number}. {step.title}" + (f" (in {', '.join(shown)})" if shown else ""))
    lines += [f"Metric {name} = {metric.sql}" for name, metric in state.semantics.metrics.items()]
    return "\n".join([*lines, results_index(ledger, limit=context.room("planner", 2000, 0.2))])


def _names_referred_to(text: str) -> list[str]:
    return re.findall(r"\w+", " ".join(references_in(text)))


def propose_amendments(context: RunContext, draft: DraftRevision, added: Sequence[Step]) -> list[Amendment]:
    """The Planner's changes, and each step that code finds them to touch. Raises a ToolError for it."""
    plan = context.state.plan
    done = {step.number: step for step in plan.done}
    uses = StepUses(context.folder, context.state)
    if unknown := {*draft.drop, *(wanted.step for wanted in draft.redo)} - done.keys():
        raise ToolError(f"{sorted(unknown)} are not among the steps done, which are {sorted(done)}.")
    if done.keys() <= set(draft.drop) and not added:
        raise ToolError("That drops every step. Keep or add one.")
    try:
        meanings = [
            *(_metric(uses, metric, is_alone=not added) for metric in draft.metrics),
            *_rules(context, uses, draft.semantics),
            *(_threshold(uses, threshold) for threshold in draft.thresholds),
        ]
    except (InputError, Mistake) as error:
        raise ToolError(str(error)) from None
    meanings = [meaning for meaning in meanings if meaning.steps or meaning.old != meaning.new]
    planned = context.state.model_copy(deep=True)
    planned.plan.steps = [*done.values(), *added]
    going = StepUses(context.folder, planned).free_to_go(draft.drop)
    stays = "Its section goes. Its work stays, since another step needs it."
    changes = []
    for number, step in done.items():
        wanted = [each for each in draft.redo if each.step == number]
        causes = [f"“{meaning.subject}”" for meaning in meanings if number in meaning.steps]
        if number not in going and (wanted or causes):
            redo = Amendment(kind="redo", subject=step.title, steps=[number])
            redo.old = f"It uses {' and '.join(causes)}." if causes else ""
            redo.new = " ".join(each.change for each in wanted)
            redo.title = wanted[-1].title if wanted else ""
            changes.append(redo)
        if number in draft.drop:
            new = "" if number in going else stays
            changes.append(Amendment(kind="drop", subject=step.title, steps=[number], new=new))
    return [*meanings, *changes]


def _metric(uses: StepUses, wanted: StatedMetric, *, is_alone: bool) -> Amendment:
    """The amendment for a metric. One that `is_alone`, with no new step, can only be a correction."""
    state = uses.state
    name = next(
        (name for name in state.semantics.metrics if folded(name) == folded(wanted.name)), wanted.name
    )
    old = state.semantics.metrics.get(name)

    def stated(sql: str) -> Statement:
        metric = {"means": wanted.means, "sql": sql, "unit": wanted.unit or (old.unit if old else "")}
        if not (result := checked({"metrics": {name: metric}}, state.tables)):
            raise InputError(f"{sql} names a table that isn't here.")
        return result

    new, was = stated(wanted.sql), old.sql if old else ""
    sql = new["metrics"][name]["sql"]
    if wanted.was and not old:
        with suppress(InputError, Mistake):
            was = stated(wanted.was)["metrics"][name]["sql"]
    is_correction = was or is_alone or any(uses.names(step, name) for step in state.plan.done)
    columns = core_columns(was or sql) if is_correction else set()
    steps = uses.computing(name, columns)
    if old and old.sql == sql:  # Said again, it concerns only the steps that don't follow it yet.
        steps = [number for number in steps if uses.has_unusable_results(state.plan.step(number))]
    return Amendment(
        kind="metric",
        subject=name,
        old=f"{old.means} ({old.sql})" if old else was,
        new=f"{wanted.means} ({sql})",
        statement=new,
        columns=sorted(columns),
        steps=steps,
    )


def _rules(context: RunContext, uses: StepUses, items: Sequence[str]) -> list[Amendment]:
    """An amendment for each rule that these `--means` items change, with the steps that it touches."""
    state, rules = context.state, dict[Place, Amendment]()
    in_force = dict(leaves(state.semantics.model_dump()))
    meant = dict(in_force)
    for item in items:
        [(place, value)] = leaves(checked(from_item(item, state.tables), state.tables))
        # A place reads ("tables", table, section, column, key), as far as it goes.
        section, column = (*place, "", "")[2:4]
        is_about_labels = section in ("leave_out", "count")
        counted: Statement = {}
        if is_about_labels and value:
            _require_labels(context, place, value)
        if section == "count":
            counted, place = statement(place, value), (*place[:2], "leave_out", column)
            value = [label for label in meant.get(place, []) if folded(label) not in map(folded, value)]
        elif value and (section == "leave_out" or place[-1] == "missing"):
            # "Leave out the test orders" doesn't bring back the cancelled ones.
            value = list(dict.fromkeys([*meant.get(place, []), *value]))
        meant[place] = value
        key = "leave_out" if is_about_labels else place[-1]
        # Scripts get their rows by the rules for rows, and need only run again.
        used = {(str(place[1]), str(column))} if column and key not in ROW_RULES else set()
        stated = counting_what_was_dropped(statement(place, value), state.semantics.model_dump())
        rules[place] = rule = Amendment(
            kind="rule",
            subject=".".join(map(str, filter(None, [place[1], column]))) if section else str(place[0]),
            old=_in_words(key, in_force.get(place)),
            new=_in_words(key, value),
            statement=merged(counted, stated),
            steps=[step.number for step in state.plan.done if not step.as_asked and uses.reads(step, used)],
        )
        if key == "leave_out" and (others := _tables_referring_to(context, str(place[1]))):
            rule.new += f", and the rows of {', '.join(others)} that refer to those"
            rule.steps = [s.number for s in state.plan.done if any(uses.reads_table(s, t) for t in others)]
    if rules:  # Only the tables can tell whether these can be followed.
        with_statements(context, [rule.statement for rule in rules.values()])
    return list(rules.values())


def _tables_referring_to(context: RunContext, table: str) -> list[str]:
    """The tables that join to this one, whose rows stay in unless the scripts leave them out."""
    return [
        name for name in context.backend.tables if name != table and table in routes(context.counted, name)
    ]


def _require_labels(context: RunContext, place: Place, labels: Sequence[Label]) -> None:
    """Refuses a label that no row has: it would change nothing, and the report would claim that it had."""
    backend, table, column = context.backend, str(place[1]), str(place[3])
    rules = Cleaning.of(backend.tables[table], backend.tables, context.state.semantics)
    for label in labels:
        rows = f"{backend.dialect.quote(table)} WHERE {rules.is_among(column, [label], backend.dialect)}"
        if not backend.aggregate(f"SELECT 1 AS found FROM {rows} LIMIT 1").num_rows:
            raise InputError(f"No row's {column} is {label!r}. Give whole labels, or else use `redo`.")


def _in_words(key: object, value: object) -> str:
    text = ", ".join(map(str, value)) if isinstance(value, list) else value
    return f"{str(key).replace('_', ' ')}: {text or 'none'}"


def _threshold(uses: StepUses, wanted: Threshold) -> Amendment:
    assumed = {
        step.number: assumption
        for step in uses.state.plan.done
        for assumption in uses.folder.output(step.number).assumptions
        if assumption.name == wanted.name
    }
    if not assumed:
        raise InputError(f"No step assumes {wanted.name}. Use `redo` for the steps that have that threshold.")
    first = next(iter(assumed.values()))
    return Amendment(
        kind="threshold",
        subject=wanted.name,
        old=f"{first.value:,.12g} {first.unit}".strip(),
        new=f"{wanted.value:,.12g} {first.unit}".strip(),
        value=wanted.value,
        steps=[number for number, assumption in assumed.items() if assumption.value != wanted.value],
    )
