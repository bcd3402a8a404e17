"""A question's script and sentence, where they are written before their turn to save the user a wait.

Neither record is stored, so a resumed run asks the Coder and the Reporter as usual.
"""

import ast
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial

from nbagents.language.expression_syntax import called, parse
from nbagents.language.values import BadExpression
from nbagents.records.evidence import Ledger
from nbagents.records.plan import Step
from nbagents.records.results import StepOutput, Verdict
from nbagents.records.run_state import RunState
from nbagents.report.markdown import rewritten
from nbagents.verification.ledger import load_ledger, run_wide_names
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.scope import Scope


@dataclass(frozen=True)
class RoutedScript:
    """What the Coordinator wrote along with its routing."""

    code: str
    sentence: str
    """In the script's own names for its results."""


@dataclass(frozen=True)
class ReadSentence:
    """What was found sound while the checks were written, and the results that it was read against."""

    text: str
    results: StepOutput


def as_if_verified(folder: RunFolder, state: RunState, step: Step) -> Ledger:
    """The evidence as it will be if a step's checks agree. For reading a draft, never for a verdict."""
    shared = state.shared_state.model_copy(update={"full_plan": state.plan.model_copy(deep=True)})
    shared.full_plan.step(step.number).state = "done"
    ledger = load_ledger(folder, state.model_copy(update={"shared_state": shared}))
    hoped = {
        name: replace(entry, verdict=Verdict(status="verified"))
        for name, entry in ledger.entries.items()
        if entry.step.number == step.number
    }
    return replace(ledger, entries=ledger.entries | hoped, findings=[])


def in_run_wide_names(text: str, scope: Scope, ledger: Ledger) -> str:
    """A follow-up may record a name that an earlier step has taken, and must not print that one's value."""
    names = run_wide_names(scope.folder, scope.state)
    known = {*ledger.entries, *ledger.assumptions}
    values = {own: names["value", found.step.number, own] for own, found in scope.results.items()}
    values = {own: name for own, name in values.items() if name in known}
    charts = {chart.name: names["chart", scope.step.number, chart.name] for chart in scope.own.charts}

    return rewritten(text, source=partial(renamed, values=values, charts=charts))


def renamed(source: str, values: Mapping[str, str], charts: Mapping[str, str]) -> str:
    """A reference that needs no other name stays as it was written, and so does one that doesn't parse."""
    try:
        tree = deepcopy(original := parse(source))
    except BadExpression:
        return source
    functions = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
    names = charts if called(tree) == "chart" else values
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node not in functions:
            node.id = names.get(node.id, node.id)
    match tree:
        case ast.Call(ast.Name("chart" | "table"), [ast.Constant(str(name)) as quoted, *_]):
            quoted.value = names.get(name, name)
    return source if ast.dump(tree) == ast.dump(original) else ast.unparse(tree)
