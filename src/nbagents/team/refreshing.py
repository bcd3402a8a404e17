"""Running a finished run's scripts and checks again. A model is called only on request."""

from nbagents.events import ScriptFinished
from nbagents.records.plan import Step
from nbagents.records.results import Audit
from nbagents.team import writing
from nbagents.team.clues import hand_off_results
from nbagents.team.run_context import RunContext
from nbagents.team.scheduling import run_ready_steps
from nbagents.team.stages import gather
from nbagents.team.steps import check_blindly
from nbagents.verification.verdicts import load_verdicts
from nbagents.workspace.storage import write_atomically


def redo(context: RunContext, step: Step, *, new_checks: bool = False) -> str:
    """Reruns one script and its checks. Returns the error, if it fails."""
    folder = context.folder
    if lost := [earlier for earlier in context.state.plan.ancestors(step) if earlier.state != "done"]:
        context.tracker.set_step_state(step, "failed", f"It needs step {lost[0].number}, which failed.")
        return step.problem
    before = folder.output(step.number)
    context.tracker.set_step_state(step, "checking")
    problem = "It was interrupted."
    try:
        outcome = context.run(step)
        problem = "" if outcome.ok else outcome.error
    finally:
        if problem:
            # The records keep their names from passing to another step's results.
            write_atomically(folder.records(step.number), before.model_dump_json())
            context.tracker.set_step_state(step, "failed", problem.strip().rpartition("\n")[2])
    if not problem:
        hand_off_results(
            context, step, check_blindly(context, step, {}) if new_checks else context.checker.verify(step)
        )
        context.tracker.set_step_state(step, "done")
        context.ui.notify(ScriptFinished(step.number))
    return problem


def refresh(context: RunContext, earlier_audit: Audit, *, rewrite: bool) -> None:
    folder = context.folder
    once_done = [step for step in context.state.plan.steps if load_verdicts(folder, step)]

    def work(step: Step) -> None:
        redo(context, step, new_checks=rewrite)

    run_ready_steps(context, once_done, work)
    ledger = gather(context)
    if folder.report.is_file():
        folder.keep_copy(folder.report)
    if context.state.mode == "standard" and not writing.was_edited(context):
        writing.write_standard_report(context, ledger)
    elif rewrite and context.state.mode == "question":
        writing.write_answer(context, ledger)
    elif rewrite:
        folder.keep_copy(folder.report_source)
        writing.write_report(context, ledger, drafted=True)
    else:
        writing.deliver(
            context, ledger, [item for item in earlier_audit.findings if item.kind == "judgement"]
        )
