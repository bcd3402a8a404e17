"""One step from script to verdicts, with the loop that settles a mismatch."""

from collections.abc import Collection

from nbagents.discovery import recipes
from nbagents.errors import GaveUp
from nbagents.events import Notice, ScriptFinished
from nbagents.records.plan import Step
from nbagents.records.results import Verdict
from nbagents.team.clues import hand_off_results
from nbagents.team.coder import Coder
from nbagents.team.run_context import RunContext
from nbagents.team.validator import write_checks
from nbagents.verification.checker import Check
from nbagents.workspace.helpers import own_helpers, save_helpers
from nbagents.workspace.scripts import read_script, save_script

MOST_MENDS = 2
SKIPPED = Check("none", "Left out by --validate priority.")


def write_script(context: RunContext, step: Step, coder: Coder) -> None:
    context.tracker.set_step_state(step, "coding")
    if step.recipe:
        save_script(
            context.folder, step, recipes.build(step, context.state.tables, context.state.language).script
        )
        rerun(context, step)
    else:
        coder.write()
    hand_off_results(context, step, {})
    context.tracker.set_step_state(step, "checking")


def rerun(context: RunContext, step: Step) -> None:
    if not (outcome := context.run(step)).ok:
        raise GaveUp(outcome.error.strip().rpartition("\n")[2])


def check_script(context: RunContext, step: Step, coder: Coder, skipped: Collection[str] = ()) -> None:
    if step.recipe:
        queries = recipes.build(step, context.state.tables, context.state.language).checks
        context.checker.save(step, {name: Check("sql", query) for name, query in queries.items()})
    context.checker.save(step, dict.fromkeys(skipped, SKIPPED))
    finish(context, step, context.checker.verify(step) if step.recipe else _settle(context, step, coder))


def finish(context: RunContext, step: Step, verdicts: dict[str, Verdict]) -> None:
    hand_off_results(context, step, verdicts)
    context.tracker.set_step_state(step, "done")
    for warning in context.folder.output(step.number).warnings:
        context.ui.notify(Notice(warning))
    context.ui.notify(ScriptFinished(step.number))


def check_blindly(context: RunContext, step: Step, disputed: dict[str, Check]) -> dict[str, Verdict]:
    """Checks what has no check. A new mismatch gets a second, fresh Validator before it stands."""
    verdicts = context.checker.verify(step)
    unseen = context.checker.without_check(step)
    calculations = context.folder.output(step.number).calculations
    needy = [item for item in calculations if item in unseen or verdicts[item.name].status == "stale"]
    if needy:
        write_checks(context, step, needy, disputed)
        verdicts = context.checker.verify(step)
    doubtful = [
        item
        for item in calculations
        if verdicts[item.name].status == "mismatch" and (item in needy or item.name not in disputed)
    ]
    if doubtful:
        write_checks(
            context, step, doubtful, {item.name: context.checker.stored(step, item.name) for item in doubtful}
        )
        verdicts = context.checker.verify(step)
    return verdicts


def _settle(context: RunContext, step: Step, coder: Coder) -> dict[str, Verdict]:
    verdicts = check_blindly(context, step, {})
    for _ in range(MOST_MENDS):
        places = {
            name: verdict.differing for name, verdict in verdicts.items() if verdict.status == "mismatch"
        }
        if not places:
            break
        context.ui.notify(Notice(f"Step {step.number}: the checks dispute {', '.join(places)}. Mending."))
        disputed = {name: context.checker.stored(step, name) for name in places}
        if not _mend(context, step, coder, places):
            return context.checker.verify(step)
        verdicts = check_blindly(context, step, disputed)
    return verdicts


def _mend(context: RunContext, step: Step, coder: Coder, places: dict[str, list[str]]) -> bool:
    """A failed attempt puts the earlier script back, since most of its results may be sound."""
    script, helpers = read_script(context.folder, step), own_helpers(context.folder, step.number)
    context.tracker.set_step_state(step, "coding")
    mended = True
    try:
        coder.mend(places)
    except GaveUp:
        mended = False
        save_script(context.folder, step, script)
        if helpers:
            with context.tracker.changing():
                save_helpers(context.folder, step.number, helpers)
        rerun(context, step)
    context.tracker.set_step_state(step, "checking")
    return mended
