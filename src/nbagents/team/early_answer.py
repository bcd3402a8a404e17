"""A question's script and sentence, where they are written before their turn to save the user a wait."""

import re
from dataclasses import dataclass, field, replace

from nbagents.records.evidence import Ledger
from nbagents.records.plan import Step
from nbagents.records.results import StepOutput, Verdict
from nbagents.records.run_state import RunState
from nbagents.verification.ledger import load_ledger, run_wide_names
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.scope import Scope

_REFERENCE = re.compile(r"\{\{.*?\}\}", re.DOTALL)
# Text in quotes is matched only to pass it over. A function, a keyword or a column is no result.
_NAME = re.compile(
    r""""[^"]*"|'[^']*'|(?P<chart>\bchart\(\s*)?(?<![\w.])(?P<name>[A-Za-z_]\w*)\b(?!\s*(?:\(|=[^=]))"""
)


@dataclass
class EarlyAnswer:
    """It is not stored, so a resumed run asks the Coder and the Reporter as usual."""

    script: str = ""
    text: str = ""
    """In the script's own names for its results."""
    read_text: str = ""
    """What was found sound while the checks were written."""
    read_against: StepOutput = field(default_factory=StepOutput)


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

    def renamed(found: re.Match[str]) -> str:
        if not (own := found["name"]):
            return found[0]
        return (found["chart"] or "") + (charts if found["chart"] else values).get(own, own)

    return _REFERENCE.sub(lambda reference: _NAME.sub(renamed, reference[0]), text)
