"""Running a run's scripts and checks again, in a draft of it. A model is called only on request."""

from typing import NamedTuple

from babel import Locale, UnknownLocaleError
from babel.core import get_global

from nbagents.errors import GaveUp, NbagentsError
from nbagents.events import Notice
from nbagents.language.phrases import locale_of
from nbagents.records.plan import Step
from nbagents.records.results import Verdict
from nbagents.team.blind_checks import check_blindly
from nbagents.team.deliverables import Deliverable
from nbagents.team.modes import deliverable_of
from nbagents.team.recipe_steps import follow_notes, is_as_written, sharing_processes, write_from_recipe
from nbagents.team.run_context import RunContext
from nbagents.team.scheduling import run_ready_steps
from nbagents.team.standard_report import StandardReport
from nbagents.team.steps import finish_step
from nbagents.verification.binding import load_verdicts
from nbagents.workspace.storage import file_digest, write_atomically


def rerun_step(context: RunContext, step: Step, *, new_checks: bool = False) -> str:
    """Reruns one script and its checks. Returns the error, if it fails."""
    before = context.folder.output(step.number)
    context.tracker.set_step_state(step, "checking")
    if (outcome := context.run(step)).ok:
        finish_step(context, step, _check(context, step, new_checks=new_checks))
    else:
        # The records keep their names from passing to another step's results.
        write_atomically(context.folder.records(step.number), before.model_dump_json())
        context.tracker.set_step_state(step, "failed", outcome.last_line)
    return outcome.error


def rerun_all(context: RunContext, *, rewrite: bool) -> None:
    """Brings up to date each step that was once done or that a recipe wrote, and delivers again.

    A script or its checks run only if their seal no longer holds. A failure costs only what read from it.
    """
    deliverable, seals = deliverable_of(context.state)(context), context.checker.seals
    steps, never_ran, to_write = _choose_steps(context, deliverable)
    for step in (step for step in steps if step.state == "failed"):
        step.state, step.problem = "pending", ""  # Or its old failure would be shown again.
    kept, checked = list[Step](), list[Step]()

    def rerun(step: Step) -> None:
        if step.state == "done" and seals.holds(step, "script"):
            if (verdicts := _standing_verdicts(context, step, new_checks=rewrite)) is None:
                checked.append(step)
                verdicts = _check(context, step, new_checks=rewrite)
            else:
                kept.append(step)
            finish_step(context, step, verdicts)
        elif step in to_write or step in never_ran:
            _rerun_recipe(context, step, keeps_script=step not in to_write, new_checks=rewrite)
        else:
            rerun_step(context, step, new_checks=rewrite)

    with sharing_processes(context, [step for step in to_write if not seals.holds(step, "script")]):
        run_ready_steps(context, steps, rerun)
    if steps and not context.state.plan.done:
        raise NbagentsError(
            f"No script ran, so nothing was changed. Step {steps[0].number}: {steps[0].problem}"
        )
    _tell_what_was_kept(context, kept, checked)
    _keep_the_document(context)
    deliverable.refresh(context.gather(), rewrite=rewrite)
    deliverable.export()


class _Choice(NamedTuple):
    steps: list[Step]
    never_ran: list[Step]
    """Recipes' steps that have yet to get their checks, as after a time limit."""
    to_write: list[Step]
    """Those whose recipes write their scripts again."""


def _choose_steps(context: RunContext, deliverable: Deliverable) -> _Choice:
    """The language, a standard report's plan and the files' notes are brought up to date on the way."""
    folder, plan = context.folder, context.state.plan
    ran = [step for step in plan.steps if step.state == "done" or load_verdicts(folder, step)]
    never_ran = [step for step in plan.steps if step.state == "failed" and step.recipe and step not in ran]
    steps = ran + never_ran
    to_write = _change_language(context, deliverable) + [s for s in never_ran if is_as_written(folder, s)]
    if isinstance(deliverable, StandardReport) and (planned := deliverable.plan_again()):
        steps = to_write = planned
    overviews = follow_notes(context, [step for step in steps if step not in to_write])
    return _Choice(steps, never_ran, to_write + overviews)


def _standing_verdicts(context: RunContext, step: Step, *, new_checks: bool) -> dict[str, Verdict] | None:
    """None if the step has to be checked again."""
    # A calculation that has gone leaves a verdict without a digest.
    verdicts = {name: v for name, v in load_verdicts(context.folder, step).items() if v.digest}
    wants_check = new_checks and any(verdict.lacks_check for verdict in verdicts.values())
    return verdicts if context.checker.seals.holds(step, "checks") and not wants_check else None


def _rerun_recipe(context: RunContext, step: Step, *, keeps_script: bool, new_checks: bool) -> None:
    try:
        write_from_recipe(context, step, keeps_script=keeps_script)
        finish_step(context, step, context.checker.verify(step))
    except GaveUp:  # It fails again here, and is then dealt with.
        rerun_step(context, step, new_checks=new_checks)


def _check(context: RunContext, step: Step, *, new_checks: bool) -> dict[str, Verdict]:
    return check_blindly(context, step, {}) if new_checks else context.checker.verify(step)


def _tell_what_was_kept(context: RunContext, kept: list[Step], checked: list[Step]) -> None:
    for steps, what in ((kept, "results and verdicts"), (checked, "results, and checked them again")):
        if numbers := sorted(step.number for step in steps):
            listed = f"{'steps' if len(numbers) > 1 else 'step'} {', '.join(map(str, numbers))}"
            context.ui.notify(Notice(f"Unchanged: {listed}. Kept the {what}."))


def _keep_the_document(context: RunContext) -> None:
    folder, delivery = context.folder, context.state.delivery
    if (path := folder.document("docx")).is_file():
        copy = folder.final_path / folder.relative(folder.keep_copy(path))
        if delivery and delivery.documents.get("docx") not in (None, "", file_digest(path)):
            notice = (
                f"{path.name} had been edited, and is now rebuilt without those edits. "
                f"Your version is {copy}. To keep a wording for good, put it in {delivery.text_file}."
            )
            context.ui.notify(Notice(notice, lasts=True))


def _change_language(context: RunContext, deliverable: Deliverable) -> list[Step]:
    """A text that can't follow --language keeps its own phrases, and takes only the formats."""
    state = context.state
    language, words = context.settings.language or state.language, locale_of(state.language).language
    steps = [] if locale_of(language).language == words else deliverable.translate(language)
    if steps is None:
        likely = locale_of(get_global("likely_subtags").get(language, language))
        try:
            language = str(Locale(words, likely.territory))
        except UnknownLocaleError:
            language = state.language
        context.ui.notify(
            Notice(
                f"A refresh doesn't translate, so the language is {language}. "
                f"Put {deliverable.text_file} in the new language first, or ask again with --language.",
                lasts=True,
            )
        )
    with context.tracker.changing():
        state.language = language
    return steps or []
