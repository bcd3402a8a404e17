"""A step that a revision has opened again: what its Coder starts from, and what it must give."""

import shutil

from nbagents.errors import GaveUp
from nbagents.records.plan import Step
from nbagents.records.results import Calculation, Verdict
from nbagents.records.revisions import Redo
from nbagents.team.recipe_steps import write_from_recipe
from nbagents.team.run_context import RunContext
from nbagents.verification.binding import load_verdicts
from nbagents.workspace.helpers import own_helpers
from nbagents.workspace.scripts import code_digest, save_script
from nbagents.workspace.storage import digest

_REDO = (
    "Your script, below, is to be revised. {change}\nChange only what that touches, definitions too. Name a "
    "metric in each definition that computes it, and in no other. Keep every result's and chart's name, and "
    "the columns."
)


def redo_without_model(context: RunContext, step: Step, redo: Redo) -> dict[str, Verdict]:
    """Runs its script again, or has its recipe write it anew. Raises GaveUp if that loses a result."""
    were_sound = {name for name, verdict in load_verdicts(context.folder, step).items() if verdict.is_usable}
    context.tracker.set_step_state(step, "checking")
    if redo.by == "recipe":
        write_from_recipe(context, step)
    else:
        context.run_or_give_up(step)
    verdicts = context.checker.verify(step)
    problems = _lost_names(context, step, redo)
    problems += [
        f"{name}: {v.reason}" for name, v in verdicts.items() if name in were_sound and not v.is_usable
    ]
    if problems and not redo.is_kept:
        raise GaveUp(" ".join(problems))
    return verdicts


def starting_point(context: RunContext, step: Step, redo: Redo) -> str:
    """Puts the earlier script back for its Coder to edit, and gives what the Coder is told of it."""
    save_script(context.folder, step, redo.script)
    helpers = own_helpers(context.folder, step.number).strip()
    return "\n".join(
        [
            _REDO.format(change=redo.change),
            f"```python\n{redo.script}\n```",
            *([f"Its helpers:\n```python\n{helpers}\n```"] if helpers else []),
        ]
    )


def problems_with_redo(context: RunContext, step: Step, redo: Redo, *, was_advised: bool) -> list[str]:
    """What would break the text's references, or leave the rejected figure standing."""
    folder, output = context.folder, context.folder.output(step.number)
    problems = _lost_names(context, step, redo)
    later = [folder.output(other.number) for other in context.state.plan.steps if other.number > step.number]
    taken = {item.name for item in output.calculations if item.name not in redo.results}
    taken &= {item.name for other in later for item in other.calculations}
    drawn = {chart.name for chart in output.charts if chart.name not in redo.charts}
    if taken := taken | (drawn & {chart.name for other in later for chart in other.charts}):
        problems.append(f"Other steps have {sorted(taken)}. Choose other names for what you add.")
    assumed = {item.name: item.value for item in output.assumptions}
    problems += [
        f"kit.assume must give {name} the value {value:.12g}."
        for name, value in redo.thresholds.items()
        if assumed.get(name) != value
    ]
    if code_digest(folder, step) == redo.code_digest and (redo.must_differ or not was_advised):
        again = "" if redo.must_differ else " If none of its results is touched, submit it again."
        problems.append(f"The script is as it was. {redo.change}{again}")
    return problems


def refuse_rejected_figures(
    context: RunContext, step: Step, redo: Redo, verdicts: dict[str, Verdict]
) -> None:
    """Unchecked values are printed, so one that is as before, and has lost its check, fails the step."""
    if names := [
        item.name
        for item in context.folder.output(step.number).calculations
        if verdicts[item.name].status == "unchecked" and redo.verified.get(item.name) == value_digest(item)
    ]:
        shutil.rmtree(context.folder.checks(step.number))  # Or a refresh would run the step again.
        raise GaveUp(f"{', '.join(names)} came out as before, and no check confirms that. {redo.change}")


def value_digest(item: Calculation) -> str:
    return digest(repr((item.value, item.rows)))


def _lost_names(context: RunContext, step: Step, redo: Redo) -> list[str]:
    output = context.folder.output(step.number)
    lost = set(redo.results) - {item.name for item in output.calculations}
    lost |= set(redo.charts) - {chart.name for chart in output.charts}
    return [f"The report refers to {sorted(lost)}, so give them under those names."] if lost else []
