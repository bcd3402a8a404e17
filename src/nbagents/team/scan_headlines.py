"""The scan's findings and the recipes' measures in a reader's words, for saying what changed."""

from nbagents.discovery import recipes
from nbagents.discovery.recipes.recipe import FindingRecipe, Recipe
from nbagents.discovery.recipes.wording import Wording
from nbagents.language.formatting import printable
from nbagents.records.editions import RecipeTerms
from nbagents.records.insights import Insight, NamedInsight
from nbagents.records.run_state import RunState
from nbagents.team.run_context import RunContext


def name_insights(context: RunContext) -> None:
    """Words the findings and measures of the edition about to be delivered.

    New data is searched if the old was.
    """
    state = context.state
    if earlier := state.earlier_edition:
        with context.tracker.changing():
            calls = {step.number: recipes.recipe_of(step.recipe) for step in state.plan.done}
            earlier.later_terms = {n: _terms(recipe, state.language) for n, recipe in calls.items() if recipe}
    if state.scan is None and not (earlier and earlier.insights is not None):
        return
    scan, month = context.scan(), state.semantics.calendar.year_starts
    found = set(map(_identity, scan.insights))
    missed = [old.insight for old in (earlier and earlier.insights) or () if old.identity not in found]
    standing = [insight for insight in missed if insight and recipes.still_holds(context.counted, insight)]
    with context.tracker.changing():
        scan.named = [
            NamedInsight(
                identity=_identity(insight),
                headline=recipes.describe(insight, state.language, month, with_figures=False),
                has_step=_has_step(number, insight, state),
                insight=insight,
            )
            for number, insight in enumerate([*scan.insights, *standing], 1)
        ]


def _terms(recipe: Recipe, language: str) -> RecipeTerms:
    say = recipe.wording(Wording(language, printable))
    measure, period = say.slots["heading"], say.slots.get("period")
    return RecipeTerms(
        measure=measure,
        per_period=say("move.per", value=measure, period=period)
        if period and recipe.measured.adds_up
        else measure,
        column=recipe.measured.field,
        group=say.slots.get("who") or say.slots.get("peak", ""),
        has_true_zero=recipe.measured.has_true_zero,
    )


def _identity(insight: Insight) -> str:
    """With more data a trend may be seen as a step, or a step be dated anew. A burst keeps its date."""
    kind = "trend" if insight.kind == "step" else insight.kind
    where = sorted(condition.model_dump_json() for condition in insight.where)
    is_up = insight.inside > (0 if kind == "relation" else insight.usual or insight.outside)
    measures = sorted(measure.name for measure in (insight.measure, insight.other) if measure)
    when = {"burst": insight.start, "seasonality": insight.grain}.get(kind, "")
    return repr(
        (kind, measures, insight.statistic, where, insight.turn or is_up, when, insight.by, insight.within)
    )


def _has_step(number: int, insight: Insight, state: RunState) -> bool:
    """A step with the finding's number may have been planned for another finding, on earlier data."""
    calls = (step.recipe for step in state.plan.done if step.recipe)
    return any(
        isinstance(recipe := recipes.recipe_of(call), FindingRecipe)
        and recipe.measured.measure.name == insight.measure.name
        and (recipe.key == "group_finding") == (insight.kind in ("subgroup", "entity", "word"))
        and all(condition in insight.where for condition in recipe.where)
        for call in calls
        if call.columns.get("number") == str(number)
    )
