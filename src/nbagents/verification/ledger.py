"""Reading a run's evidence from its folder: each result, its verdict as it now stands, and what is amiss."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from nbagents.language.claim_words import states_a_finding
from nbagents.language.formatting import format_period, with_period_in_words
from nbagents.records.evidence import Ledger, LedgerEntry
from nbagents.records.results import Finding, Verdict
from nbagents.records.run_state import RunState
from nbagents.records.semantics import Lifting, Trap
from nbagents.semantics.briefing import is_lifted
from nbagents.sources.backends import backend_for
from nbagents.sources.reading_notes import in_words
from nbagents.verification.binding import Binding, as_stored, definition_digest, load_verdicts
from nbagents.verification.data_doubts import data_doubts
from nbagents.verification.definitions import builds_on
from nbagents.verification.period_view import names_period
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.scope import Scope
from nbagents.workspace.storage import digest, file_digest

_PERIOD_IN_A_REFERENCE = re.compile(r"""\{\{[^{}]*(?<![\w.'"])period\b""")
_Names = dict[tuple[str, int, str], str]
"""The run-wide name of each value or chart, by its kind, its step and its own name."""


def load_ledger(folder: RunFolder, state: RunState) -> Ledger:
    """Built in plan order, so the order in which steps finished leaves no trace."""
    ledger, names = Ledger(period=state.period), run_wide_names(folder, state)
    for step in state.plan.done:
        _add_step(ledger, Scope(folder, state, step), names)
    ledger.lost = {name for (_, number, _), name in names.items() if state.plan.step(number).state != "done"}
    is_read = is_period_read(folder, state)
    ledger.uses_period = bool(
        state.period and (is_read or state.period.is_stated or _prints_period(folder, state))
    )
    ledger.findings = [
        *_period_in_doubt(ledger, is_read=is_read),
        *(_missing_data(folder, state) or _unverified(ledger)),
        *_gaps(folder, state),
        *_unsettled_readings(folder, state, ledger),
        *_open_questions(state, ledger),
        *data_doubts(state, ledger),
    ]
    return ledger


def evidence_digest(folder: RunFolder, ledger: Ledger) -> str:
    """Changes when anything that a report could show of the evidence changes."""
    return digest(
        *(f"{e.name} {as_stored(e.calculation)} {e.verdict.status}" for e in ledger.entries.values()),
        *map(as_stored, ledger.assumptions.values()),
        *(c.drawing.get(png := file_digest(folder.path / c.path), png) for c in ledger.charts.values()),
        *(finding.kind for finding in ledger.findings),
    )


def columns_used(folder: RunFolder, state: RunState) -> dict[str, set[str]]:
    """For each source table that was read, the columns that the scripts and their checks were seen to use."""
    used = defaultdict(set)
    for step in state.plan.steps:
        checks = [verdict.uses for verdict in load_verdicts(folder, step).values() if verdict.digest]
        for tables in (folder.output(step.number).reads.tables, *checks):
            for name, columns in tables.items():
                used[name].update(columns)
    # A column keeps its name through derived tables.
    sources = {table.name for table in state.tables}
    passed_on = {column for name in used.keys() - sources for column in used[name]}
    return {name: used[name] | passed_on for name in used.keys() & sources}


def is_period_read(folder: RunFolder, state: RunState) -> bool:
    """Whether the run's figures follow its period. The standard analysis follows any that is stated."""
    steps, is_stated = state.plan.steps, bool(state.period and state.period.is_stated)
    are_recipes = state.mode == "standard" or bool(steps and all(step.recipe for step in steps))
    return (is_stated and are_recipes) or any(folder.output(step.number).reads.period for step in steps)


def _prints_period(folder: RunFolder, state: RunState) -> bool:
    path = folder.path / ("answer.md" if state.mode == "question" else "report.md")
    return path.is_file() and bool(_PERIOD_IN_A_REFERENCE.search(folder.read(path).decode(errors="replace")))


def _period_in_doubt(ledger: Ledger, *, is_read: bool) -> Iterator[Finding]:
    if not (ledger.uses_period and (period := ledger.period) and (seen := period.seen)):
        return
    if not period.is_whole:
        message = (
            f"The data covers only part of {format_period(period, 'en')}: "
            f"{seen.table}.{seen.column} runs from {seen.first} to {seen.last}."
        )
        if seen.has_others:
            message += f" If another column dates the rows, give --means {seen.table}.time=COLUMN."
        if (end := period.quiet_end) and period.end < date.today():
            message += f" If there were no later rows, refresh the run with --confirm {end.confirmation}."
        yield Finding(kind="period_in_doubt", subject=period.label, message=message)
    if period.is_stated and ledger.entries and not is_read:
        message = f"The run is for {format_period(period, 'en')}, but no script takes that from kit.period()."
        yield Finding(kind="period_in_doubt", subject=period.label, message=message)


def _add_step(ledger: Ledger, scope: Scope, names: _Names) -> None:
    step, output = scope.step, scope.own
    earlier = {own: names["value", found.step.number, own] for own, found in scope.earlier.items()}
    visible = {own: ledger.entries[name] for own, name in earlier.items() if name in ledger.entries}
    verdicts = _present_verdicts(scope, {own: entry.verdict for own, entry in visible.items()})

    assumed = {own: entry.assumes for own, entry in visible.items() if entry.assumes}
    for own, (owner, _) in scope.results.items():
        if assumption := scope.assumptions.get(own):
            name = own if ledger.assumptions.get(own) == assumption else names["value", owner.number, own]
            ledger.assumptions[name] = assumption.model_copy(update={"name": name})
            assumed[own] = (name,)

    run_wide = {own: entry.name for own, entry in visible.items()}
    run_wide |= {item.name: names["value", step.number, item.name] for item in output.calculations}
    script = scope.folder.relative(scope.folder.script(step))
    for item in output.calculations:
        name, verdict = run_wide[item.name], verdicts[item.name]
        behind = (own for own in assumed if own in verdict.uses or builds_on(item, own))
        assumed[item.name] = assumes = tuple(dict.fromkeys(each for own in behind for each in assumed[own]))
        uses = tuple(run_wide[own] for own in verdict.uses if own in run_wide)
        period = scope.state.period if names_period(item, scope) else None
        printed = with_period_in_words(item.definition, period, scope.state.language) if period else ""
        ledger.entries[name] = LedgerEntry(
            name, step, item, verdict, script, assumes, uses, _caveats(scope, verdict), printed
        )
    for chart in output.charts:
        name = names["chart", step.number, chart.name]
        shows = [run_wide.get(shown, shown) for shown in chart.shows if shown not in scope.tables]
        parts = [run_wide.get(part, part) if n % 2 else part for n, part in enumerate(chart.title_parts)]
        ledger.charts[name] = chart.model_copy(update={"name": name, "shows": shows, "title_parts": parts})
    state = scope.state
    caveats = (note for note in output.notes if not states_a_finding(note, state.language, state.tables))
    ledger.notes += [note for note in caveats if note not in ledger.notes]


def _caveats(scope: Scope, verdict: Verdict) -> tuple[tuple[Trap, Lifting], ...]:
    def lifting(trap: Trap) -> Lifting:
        if scope.step.as_asked:
            return "as_it_stands"
        return "kept" if is_lifted(trap, scope.kept(trap.table)) else ""

    return tuple(
        (trap, lifting(trap))
        for trap in scope.state.traps
        if trap.table in verdict.sources and set(trap.affects) <= set(verdict.sources[trap.table])
    )


def _present_verdicts(scope: Scope, earlier: dict[str, Verdict]) -> dict[str, Verdict]:
    """A step's stored verdicts, less those that no longer hold for what is in the folder."""
    stored, binding = load_verdicts(scope.folder, scope.step), Binding(scope)
    read = {own: earlier[own].status for own in scope.own.reads.results if own in earlier}
    disputed = next((own for own, status in read.items() if status == "mismatch"), None)
    verdicts = {item.name: stored.get(item.name, Verdict(status="stale")) for item in scope.own.calculations}
    stale = {own for own, verdict in earlier.items() if verdict.status == "stale" and own not in verdicts}
    for item in scope.own.calculations:
        verdict = verdicts[item.name]
        if "stale" in read.values() or verdict.digest != binding.of(item, verdict):
            stale.add(item.name)
        if verdict.definition_digest != definition_digest(item):
            verdict.check = None
    while users := {own for own, v in verdicts.items() if own not in stale and stale.intersection(v.uses)}:
        stale |= users
    for own, verdict in verdicts.items():
        if own in stale:
            verdict.status = "stale"
            verdict.reason = "It, or what it builds on, changed after it was checked."
        elif disputed and verdict.status == "unchecked":
            verdict.status, verdict.reason = "mismatch", f"It builds on {disputed}, which is in dispute."
    return verdicts


def run_wide_names(folder: RunFolder, state: RunState) -> _Names:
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
        name = state.plan.step(number).pinned_names.get(f"{kind} {own}", own)
        while (kind, name) in taken:
            name += f"_{number}"
        taken.add((kind, name))
        names[kind, number, own] = name
    return names


def _missing_data(folder: RunFolder, state: RunState) -> list[Finding]:
    backend = backend_for(state.tables, folder.data)
    return [
        Finding(
            kind="stale", subject=t.name, message=f"The data of {t.source} is missing. Refresh with --data."
        )
        for t in state.tables
        if not (backend.version(t.name) or folder.snapshot(t.name) in folder.absent)
    ]


def _unverified(ledger: Ledger) -> Iterator[Finding]:
    for name, entry in ledger.entries.items():
        verdict = entry.verdict
        if verdict.status != "verified" and not (verdict.status == "unchecked" and verdict.excuse):
            cure = " A refresh with --rewrite asks for one." if verdict.status == "unchecked" else ""
            yield Finding(kind=verdict.status, subject=name, message=f"{name}: {verdict.reason}{cure}")


def _gaps(folder: RunFolder, state: RunState) -> Iterator[Finding]:
    for step in state.plan.steps:
        recorded = {calculation.name for calculation in folder.output(step.number).calculations}
        checked = [name for name, verdict in load_verdicts(folder, step).items() if verdict.digest]
        if step.state != "done":
            cure = "A refresh tries it again." if step.recipe and step.state == "failed" else ""
            message = " ".join(filter(None, [f"“{step.title}” was not done.", step.problem, cure]))
            yield Finding(kind="failed_step", subject=step.title, message=message)
        elif lost := ", ".join(name for name in checked if name not in recorded):
            yield Finding(
                kind="stale", subject=lost, message=f"{folder.script(step).name} no longer gives {lost}."
            )


def _open_questions(state: RunState, ledger: Ledger) -> Iterator[Finding]:
    """A request that spells out its calculation has answered them, as far as it goes."""
    rests_on = [
        trap for entry in ledger.entries.values() if not entry.step.as_asked for trap, _ in entry.caveats
    ]
    for trap in (trap for trap in state.questions if trap in rests_on):
        options = " or ".join(choice.option for choice in trap.choices)
        message = f"{in_words(trap.evidence, joiner='sentence')} Settle it: {options}."
        yield Finding(kind="open_question", subject=trap.column or trap.table, message=message)


def _unsettled_readings(folder: RunFolder, state: RunState, ledger: Ledger) -> Iterator[Finding]:
    unsettled = [
        (table, decision) for table in state.tables for decision in table.decisions if decision.unsettled
    ]
    used = columns_used(folder, state) if unsettled else {}
    # pandas can use a column without picking it, which only a check would show.
    unchecked = {
        entry.step.number for entry in ledger.entries.values() if entry.verdict.status == "unchecked"
    }
    unwatched = {name for number in unchecked for name in folder.output(number).reads.tables}
    for table, decision in unsettled:
        if table.name in unwatched or (table.name in used and decision.column in (None, *used[table.name])):
            message = table.doubt(decision)
            yield Finding(kind="unsettled_reading", subject=decision.column or table.name, message=message)
