"""Running a finished run's scripts and checks again. A model is called only on request."""

from nbagents.events import ScriptFinished
from nbagents.evidence.verdicts import load_verdicts
from nbagents.records.plan import Step
from nbagents.records.results import Audit
from nbagents.team import writing
from nbagents.team.clues import hand_off_results
from nbagents.team.scheduling import side_by_side
from nbagents.team.stages import gather
from nbagents.team.steps import check_blindly
from nbagents.team.workshop import Workshop
from nbagents.workspace.files import write_atomically


def redo(shop: Workshop, step: Step, *, new_checks: bool = False) -> str:
    """Reruns one script and its checks. Returns the error, if it fails."""
    folder = shop.folder
    if lost := [earlier for earlier in shop.state.plan.ancestors(step) if earlier.state != "done"]:
        shop.tracker.tick(step, "failed", f"It needs step {lost[0].number}, which failed.")
        return step.problem
    before = folder.output(step.number)
    shop.tracker.tick(step, "checking")
    problem = "It was interrupted."
    try:
        outcome = shop.run(step)
        problem = "" if outcome.ok else outcome.error
    finally:
        if problem:
            # The records keep their names from passing to another step's results.
            write_atomically(folder.records(step.number), before.model_dump_json())
            shop.tracker.tick(step, "failed", problem.strip().rpartition("\n")[2])
    if not problem:
        hand_off_results(
            shop, step, check_blindly(shop, step, {}) if new_checks else shop.checker.verify(step)
        )
        shop.tracker.tick(step, "done")
        shop.face.notify(ScriptFinished(step.number))
    return problem


def refresh(shop: Workshop, earlier_audit: Audit, *, rewrite: bool) -> None:
    folder = shop.folder
    once_done = [step for step in shop.state.plan.steps if load_verdicts(folder, step)]

    def work(step: Step) -> None:
        redo(shop, step, new_checks=rewrite)

    side_by_side(shop, once_done, work)
    ledger = gather(shop)
    if folder.report.is_file():
        folder.keep_copy(folder.report)
    if shop.state.mode == "standard" and not writing.was_edited(shop):
        writing.write_standard_report(shop, ledger)
    elif rewrite and shop.state.mode == "question":
        writing.write_answer(shop, ledger)
    elif rewrite:
        folder.keep_copy(folder.report_source)
        writing.write_report(shop, ledger, drafted=True)
    else:
        writing.deliver(shop, ledger, [item for item in earlier_audit.findings if item.kind == "judgement"])
