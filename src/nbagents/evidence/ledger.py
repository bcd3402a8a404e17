"""Everything that a run's finished steps recorded, with the verdict on each as it now stands."""

import re
from collections import Counter
from collections.abc import Container
from dataclasses import dataclass, field

from nbagents.evidence.verdicts import Binding, definition_digest, load_verdicts
from nbagents.records.plan import Step
from nbagents.records.results import Assumption, Calculation, Chart, Finding, Status, Verdict
from nbagents.records.run import RunState
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.scripts import read_script


@dataclass(frozen=True)
class Entry:
    name: str
    """Unique in the run, and the name that a report uses."""
    step: Step
    calculation: Calculation
    verdict: Verdict
    script: str
    """Relative to the run folder."""


@dataclass
class Ledger:
    entries: dict[str, Entry] = field(default_factory=dict)
    charts: dict[str, Chart] = field(default_factory=dict)
    assumptions: dict[str, Assumption] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """Mismatches, stale verdicts, failed steps and unsettled readings."""

    def counts(self) -> Counter[Status]:
        return Counter(entry.verdict.status for entry in self.entries.values())


def load_ledger(folder: RunFolder, state: RunState) -> Ledger:
    """Built in plan order, so the order in which steps finished leaves no trace."""
    ledger = Ledger()
    for step in state.plan.done:
        _add_step(ledger, folder, state, step)
    ledger.findings = [*_disputes(ledger), *_gaps(folder, state), *_unsettled_readings(folder, state)]
    return ledger


def _add_step(ledger: Ledger, folder: RunFolder, state: RunState, step: Step) -> None:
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
        name = _unique(item.name, step, ledger.entries.keys() | ledger.assumptions.keys())
        script = folder.relative(folder.script(step))
        visible[item.name] = ledger.entries[name] = Entry(name, step, item, verdict, script)
    for assumption in output.assumptions:
        if ledger.assumptions.get(assumption.name) != assumption:
            name = _unique(assumption.name, step, ledger.entries.keys() | ledger.assumptions.keys())
            ledger.assumptions[name] = assumption.model_copy(update={"name": name})
    for chart in output.charts:
        name = _unique(chart.name, step, ledger.charts)
        shows = [visible[shown].name if shown in visible else shown for shown in chart.shows]
        ledger.charts[name] = chart.model_copy(update={"name": name, "shows": shows})
    ledger.notes += [note for note in output.notes if note not in ledger.notes]


def _unique(name: str, step: Step, taken: Container[str]) -> str:
    while name in taken:
        name += f"_{step.number}"
    return name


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
        if step.state in ("failed", "dropped")
    ]
    for step in state.plan.done:
        recorded = {calculation.name for calculation in folder.output(step.number).calculations}
        if lost := [name for name in load_verdicts(folder, step) if name not in recorded]:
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
