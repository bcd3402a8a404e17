"""Everything that a run's finished steps recorded, with the verdict on each as it now stands."""

import re

from nbagents.records.ledger import Ledger, LedgerEntry
from nbagents.records.plan import Step
from nbagents.records.results import Finding, Verdict
from nbagents.records.run_state import RunState
from nbagents.verification.definitions import builds_on
from nbagents.verification.verdicts import Binding, definition_digest, load_verdicts
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.scripts import read_script
from nbagents.workspace.storage import digest, file_digest

_Names = dict[tuple[str, int, str], str]


def evidence_digest(folder: RunFolder, ledger: Ledger) -> str:
    """Changes when anything that a report could show changes."""
    values = [
        f"{e.name} {e.calculation.model_dump_json()} {e.verdict.status}" for e in ledger.entries.values()
    ]
    pictures = [folder.path / chart.path for chart in ledger.charts.values()]
    return digest(*values, repr(ledger.assumptions), *(file_digest(p) for p in pictures if p.is_file()))


def load_ledger(folder: RunFolder, state: RunState) -> Ledger:
    """Built in plan order, so the order in which steps finished leaves no trace."""
    ledger = Ledger()
    names = _run_wide_names(folder, state)
    for step in state.plan.done:
        _add_step(ledger, folder, state, step, names)
    ledger.findings = [*_disputes(ledger), *_gaps(folder, state), *_unsettled_readings(folder, state)]
    return ledger


def _add_step(ledger: Ledger, folder: RunFolder, state: RunState, step: Step, names: _Names) -> None:
    output, stored = folder.output(step.number), load_verdicts(folder, step)
    binding = Binding(folder, state, step)
    ancestors = state.plan.ancestors(step)
    visible = {entry.calculation.name: entry for entry in ledger.entries.values() if entry.step in ancestors}
    stale = {name for name, entry in visible.items() if entry.verdict.status == "stale"}
    disputed = [
        name for name in output.inputs if name in visible and visible[name].verdict.status == "mismatch"
    ]
    built_on_stale = not stale.isdisjoint(output.inputs)

    verdicts = {item.name: stored.get(item.name, Verdict(status="stale")) for item in output.calculations}
    stale -= set(verdicts)
    for item in output.calculations:
        if built_on_stale or verdicts[item.name].digest != binding.of(item, verdicts[item.name]):
            stale.add(item.name)
    while users := {name for name, v in verdicts.items() if name not in stale and stale.intersection(v.uses)}:
        stale |= users

    assumed: dict[str, tuple[str, ...]] = {}
    for owner in [*ancestors, step]:
        for assumption in folder.output(owner.number).assumptions:
            is_known = ledger.assumptions.get(assumption.name) == assumption
            name = assumption.name if is_known else names["value", owner.number, assumption.name]
            ledger.assumptions[name] = assumption.model_copy(update={"name": name})
            assumed[assumption.name] = (name,)

    for item in output.calculations:
        verdict = verdicts[item.name].model_copy()
        if verdict.definition_digest != definition_digest(item):
            verdict.check = None
        if item.name in stale:
            verdict.status, verdict.reason = (
                "stale",
                "It, or what it builds on, changed after it was checked.",
            )
        elif disputed and verdict.status == "unchecked":
            verdict.status, verdict.reason = "mismatch", f"It builds on {disputed[0]}, which is in dispute."
        name = names["value", step.number, item.name]
        script = folder.relative(folder.script(step))
        behind = {own: entry.assumes for own, entry in visible.items() if entry.assumes} | assumed
        used = (own for own in behind if own in verdict.uses or builds_on(item, own))
        assumes = tuple(dict.fromkeys(each for own in used for each in behind[own]))
        visible[item.name] = ledger.entries[name] = LedgerEntry(name, step, item, verdict, script, assumes)
    for chart in output.charts:
        name = names["chart", step.number, chart.name]
        shows = [visible[shown].name if shown in visible else shown for shown in chart.shows]
        ledger.charts[name] = chart.model_copy(update={"name": name, "shows": shows})
    ledger.notes += [note for note in output.notes if note not in ledger.notes]


def _run_wide_names(folder: RunFolder, state: RunState) -> _Names:
    """Where two steps use one name, the later gets its step's number added.

    A report must never come to mean another value by a name. So what was once checked keeps its
    claim, even when it is no longer recorded or its step has since failed.
    """
    checked, others = [], []
    for step in state.plan.steps:
        output, verdicts = folder.output(step.number), load_verdicts(folder, step)
        checked += [("value", step.number, name) for name, v in verdicts.items() if v.definition_digest]
        others += [("value", step.number, item.name) for item in output.calculations]
        others += [("value", step.number, item.name) for item in output.assumptions]
        others += [("chart", step.number, chart.name) for chart in output.charts]
    names: _Names = {}
    taken = set()
    for kind, number, own in dict.fromkeys([*checked, *others]):
        name = own
        while (kind, name) in taken:
            name += f"_{number}"
        taken.add((kind, name))
        names[kind, number, own] = name
    return names


def _disputes(ledger: Ledger) -> list[Finding]:
    findings = []
    for name, entry in ledger.entries.items():
        if entry.verdict.status == "mismatch":
            findings.append(Finding(kind="mismatch", message=f"{name}: {entry.verdict.reason}"))
        elif entry.verdict.status == "stale":
            findings.append(Finding(kind="stale", message=f"{name}: {entry.verdict.reason}"))
    return findings


def _gaps(folder: RunFolder, state: RunState) -> list[Finding]:
    findings = [
        Finding(kind="failed_step", message=f"Not done: {step.title}. {step.problem}".strip())
        for step in state.plan.steps
        if step.state != "done"
    ]
    for step in state.plan.done:
        recorded = {calculation.name for calculation in folder.output(step.number).calculations}
        verdicts = load_verdicts(folder, step)
        if lost := [name for name, verdict in verdicts.items() if verdict.digest and name not in recorded]:
            message = f"{folder.script(step).name} no longer gives {', '.join(lost)}."
            findings.append(Finding(kind="stale", message=message))
    return findings


def _unsettled_readings(folder: RunFolder, state: RunState) -> list[Finding]:
    read = {name for step in state.plan.done for name in folder.output(step.number).inputs}
    code = "\n".join(read_script(folder, step) for step in state.plan.done)
    return [
        Finding(
            kind="unsettled_reading", message=f"{table.source}: {decision.text} {decision.option}".strip()
        )
        for table in state.tables
        for decision in table.decisions
        if decision.unsettled
        and table.name in read
        and (decision.column is None or re.search(rf"(?<!\w){re.escape(decision.column)}(?!\w)", code))
    ]
