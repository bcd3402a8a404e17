"""Putting a plan's amendments in force, and opening the finished steps that they touch."""

from nbagents.discovery import recipes
from nbagents.discovery.recipes.measured import Measured
from nbagents.discovery.recipes.registry import decisions_of
from nbagents.discovery.scan.stated_metrics import metric_measure
from nbagents.events import Notice
from nbagents.records.evidence import Ledger
from nbagents.records.plan import Plan, Step
from nbagents.records.revisions import Amendment, Redo
from nbagents.records.semantics import ROW_RULES
from nbagents.semantics.statements import leaves
from nbagents.team.recipe_steps import is_as_written
from nbagents.team.redoing import value_digest
from nbagents.team.revising import new_meaning, referred_names
from nbagents.team.run_context import RunContext
from nbagents.team.settling import put_in_force, with_statements
from nbagents.team.step_uses import StepUses, is_measure_of, is_recipe_of
from nbagents.verification.binding import load_verdicts
from nbagents.verification.ledger import load_ledger
from nbagents.workspace.helpers import remove_helpers
from nbagents.workspace.scripts import body_of, code_digest, read_script


def amend(context: RunContext) -> None:
    """Puts the plan's amendments in force, drops the unwanted steps and reopens those to be redone.

    Its last act saves the new plan, and all before that can be done twice, so a kill loses nothing.
    """
    state, folder, plan = context.state, context.folder, context.state.plan
    uses, unwanted = StepUses(folder, state), plan.steps_to("drop")
    going = uses.free_to_go(unwanted | {step.number for step in plan.done if step.is_unwanted})
    _note_unwanted(context, going | unwanted)
    if stated := [each.statement for each in plan.in_force if each.statement]:
        put_in_force(context, with_statements(context, stated))
    for meaning in (each for each in plan.in_force if not each.is_of_a_step):
        context.ui.notify(Notice(f"From now on, “{meaning.subject}” is: {meaning.new}"))
    opened = (plan.steps_to("redo") - going) | _stale_steps(context)
    opened = (opened | uses.readers(opened)) - going
    for number in plan.kept_as_they_were - opened - going:
        context.checker.verify(plan.step(number))  # A figure that still claims the metric is withheld.
    for number in going:
        folder.discard(plan.step(number))
        remove_helpers(folder, number)
    revised = _revised_plan(context, opened, going)
    with context.tracker.changing():
        gone = opened | going
        state.inherited_steps = [number for number in state.inherited_steps if number not in gone]
        state.inherited_scripts = {n: d for n, d in state.inherited_scripts.items() if n not in gone}
        state.shared_state.clues = [clue for clue in state.shared_state.clues if clue.step not in gone]
        context.tracker.set_plan(revised, "analysis")


def _note_unwanted(context: RunContext, unwanted: set[int]) -> None:
    """Marks the unwanted steps, and stores the names and titles that must outlast them."""
    plan = context.state.plan
    with context.tracker.changing():
        ledger = load_ledger(context.folder, context.state)
        for step in plan.done:
            _pin_names(context, step, ledger)
            if step.number in unwanted:
                step.is_unwanted = True
                plan.dropped.setdefault(step.stem, referred_names(context, step))
        titles = [*plan.removed, *(step.title for step in plan.steps if step.is_unwanted)]
        wanted = {step.title for step in plan.steps if not step.is_unwanted}
        plan.removed = [title for title in dict.fromkeys(titles) if title not in wanted]


def _revised_plan(context: RunContext, opened: set[int], going: set[int]) -> Plan:
    """A copy of the plan without the steps that are `going`, and with the `opened` ones pending again."""
    plan = context.state.plan
    revised = plan.model_copy(deep=True)
    revised.steps = [step for step in revised.steps if step.number not in going]
    for step in revised.steps:
        # A step may read from any that it builds on, so it waits for each of those that is open.
        behind = {earlier.number for earlier in plan.ancestors(step)}
        needed = behind if going & set(step.depends_on) else behind & opened
        if step.number in opened or step.state == "pending" or going & set(step.depends_on):
            step.depends_on = sorted({*step.depends_on, *needed} - going)
        if step.state == "pending":
            _bring_new_step_up_to_date(context, step)
        elif step.number in opened:
            _reopen(context, step, is_redone=step.number in plan.steps_to("redo"))
    return revised


def _pin_names(context: RunContext, step: Step, ledger: Ledger) -> None:
    """Pins a step's suffixed names, so that `total_4` stays so when the step that has `total` goes."""
    output, values = context.folder.output(step.number), {*ledger.entries, *ledger.assumptions}
    own = {item.name for item in output.calculations} | {item.name for item in output.assumptions}
    for kind, names, known in (
        ("value", own, values),
        ("chart", {c.name for c in output.charts}, ledger.charts),
    ):
        for name in names:
            if (suffixed := f"{name}_{step.number}") in known and suffixed not in names:
                step.pinned_names[f"{kind} {name}"] = suffixed


def _stale_steps(context: RunContext) -> set[int]:
    """Those whose rows, parameters or scripts have changed since they were checked."""
    entries = load_ledger(context.folder, context.state).entries.values()
    stale = [(entry.step, entry.calculation.name) for entry in entries if entry.verdict.status == "stale"]
    return {
        step.number
        for step, name in stale
        if (stored := load_verdicts(context.folder, step).get(name)) is None or stored.status != "stale"
    }


def _reopen(context: RunContext, step: Step, *, is_redone: bool) -> None:
    folder, plan, output = context.folder, context.state.plan, context.folder.output(step.number)
    own = [each for each in plan.in_force if is_redone and step.number in each.steps and each.kind != "drop"]
    meanings = [each for each in own if not each.is_of_a_step]
    asked = " ".join(each.new for each in own if each.kind == "redo")
    told = meanings or [each for each in plan.in_force if not each.is_of_a_step]
    verified = [name for name, v in load_verdicts(folder, step).items() if v.status == "verified"]
    step.redo = Redo(
        script=body_of(read_script(folder, step)),
        code_digest=code_digest(folder, step),
        results=[item.name for item in output.calculations],
        charts=[chart.name for chart in output.charts],
        verified={item.name: value_digest(item) for item in output.calculations if item.name in verified},
        change=" ".join(filter(None, [*(new_meaning(context, each) for each in told), asked])),
        thresholds={each.subject: each.value for each in meanings if each.value is not None},
        must_differ=bool(asked),
        by="model" if is_redone else "rerun",
        is_kept=step.number in plan.kept_as_they_were,
    )
    step.name, step.is_added, step.state = step.name or step.title, False, "pending"
    call, recipe = step.recipe, recipes.recipe_of(step.recipe)
    is_for_recipe = len(meanings) == 1 and not asked and is_as_written(folder, step)
    if call and recipe and is_for_recipe and _give_recipe_the_metric(context, step, meanings[0]):
        call.stem, step.redo.by = call.stem or recipe.free_stem(context.state.tables), "recipe"
    elif is_redone:
        step.recipe, step.as_asked = None, False
        step.title = next((each.title for each in own if each.title), step.title)
        step.task = f"{step.task}\nChanged since: {step.redo.change}".strip()


def _bring_new_step_up_to_date(context: RunContext, step: Step) -> None:
    """Gives a planned step the changed metrics, since its recipe's measure was chosen before them."""
    for metric in (each for each in context.state.plan.in_force if each.kind == "metric"):
        recipe = recipes.recipe_of(step.recipe)
        is_touched = recipe and is_recipe_of(recipe, metric.subject, set(metric.columns))
        if is_touched and not _give_recipe_the_metric(context, step, metric):
            step.recipe, step.task = None, f"{step.task}\n{new_meaning(context, metric)}"


def _give_recipe_the_metric(context: RunContext, step: Step, meaning: Amendment) -> bool:
    """Puts the new metric in the place of a recipe's measure, if recipes can compute it."""
    state, counted, recipe = context.state, context.counted, recipes.recipe_of(step.recipe)
    if not (step.recipe and recipe and meaning.kind == "metric"):
        return False
    old = recipe.measured
    measure = metric_measure(counted, meaning.subject, state.semantics.metrics[meaning.subject])
    if not (measure and is_measure_of(old.measure, meaning.subject, set(meaning.columns))):
        return False
    if measure.table != old.measure.table or old.sign or old.measure.add in ("last", "once_per"):
        return False
    measure.unit = measure.unit or old.measure.unit
    recipe.measured = Measured.of(counted, measure, "mean" if old.how == "mean" else None, old.conditions)
    recipe.measured.share_with = old.share_with
    step.recipe.decisions = decisions_of(recipe)
    step.title, step.task = recipe.checklist_line(state.language)
    return True


def runs_again(context: RunContext, plan: Plan) -> list[Step]:
    """The steps that a plan's amendments will run again as they are."""
    uses, redone = StepUses(context.folder, context.state), plan.steps_to("redo")
    places = [place for each in plan.in_force for place, _ in leaves(each.statement)]
    tables = {str(place[1]) for place in places if place[0] == "tables" and set(place) & set(ROW_RULES)}
    stale = {step.number for step in plan.done if any(uses.reads_table(step, name) for name in tables)}
    again = (stale | uses.readers(stale | redone)) - redone - plan.steps_to("drop")
    return [step for step in plan.done if step.number in again]
