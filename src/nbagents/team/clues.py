"""What a finished step tells those that come after it: its records, never its code."""

from nbagents.records.plan import Step
from nbagents.records.results import IMPORTANCES, Calculation, Verdict
from nbagents.records.run_state import HandOff
from nbagents.team.run_context import RunContext
from nbagents.team.tracker import HAND_OFF_TOKENS, clue_text
from nbagents.verification.shared_files import shown
from nbagents.workspace.helpers import helper_signatures


def hand_off_results(context: RunContext, step: Step, verdicts: dict[str, Verdict]) -> None:
    """Leaves the Coder's and the Validator's hand-offs from a step's records, to be saved with its state."""
    folder, output = context.folder, context.folder.output(step.number)
    # A clue is cut from its end, and later steps can't do without the derived tables.
    calculations = sorted(
        output.calculations, key=lambda item: (item.kind != "derived", IMPORTANCES.index(item.importance))
    )
    insights = [_insight(item, verdicts.get(item.name)) for item in calculations]
    insights += [f"assumed {item.name} = {item.value} {item.unit}" for item in output.assumptions]
    files = [folder.relative(folder.script(step)), *(chart.path for chart in output.charts)]
    context.tracker.keep_clue(
        HandOff(
            role="coder",
            step=step.number,
            completed_tasks=[step.title],
            key_insights=insights + output.notes,
            vital=sum(item.kind == "derived" or item.importance == "high" for item in calculations),
            generated_files=files,
        )
    )
    verified = sum(verdict.status == "verified" for verdict in verdicts.values())
    context.tracker.keep_clue(
        HandOff(
            role="validator",
            step=step.number,
            completed_tasks=[f"Verified {verified} of {len(calculations)}"],
            key_insights=[f"{name}: {v.status}" for name, v in verdicts.items() if v.status != "verified"],
            generated_files=[folder.relative(folder.checks(step.number))],
        )
    )


def clues_for(context: RunContext, step: Step) -> str:
    """Earlier steps, for a Coder: those that it names in full, and of others the tables and helpers."""
    ancestors = context.state.plan.ancestors(step)
    parts = [
        _insight(item, None)
        for earlier in ancestors
        if earlier.number not in step.depends_on
        for item in context.folder.output(earlier.number).calculations
        if item.kind == "derived"
    ]
    if signatures := helper_signatures(context.folder, [earlier.number for earlier in ancestors]):
        parts.append("\n".join(["In coder_analysis_utils:", *signatures]))
    named = [earlier for earlier in ancestors if earlier.number in step.depends_on]
    clues = [clue for earlier in named if (clue := context.tracker.clue(earlier))]
    share = min(context.room("coder", 4000, 0.2) // max(len(clues), 1), HAND_OFF_TOKENS["coder"])
    return "\n".join([*parts, *(clue_text(context.tracker.within_budget(clue, share)) for clue in clues)])


def _insight(item: Calculation, verdict: Verdict | None) -> str:
    value = "in dispute" if verdict and verdict.status == "mismatch" else shown(item, most_rows=15, digits=5)
    return f"{item.name} ({item.definition}): {value}"
