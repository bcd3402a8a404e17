"""Steps that a recipe writes."""

from nbagents.discovery import recipes
from nbagents.records.plan import RecipeCall, Step
from nbagents.records.results import Check
from nbagents.team.run_context import RunContext
from nbagents.workspace.scripts import save_script


def write_from_recipe(context: RunContext, step: Step) -> None:
    """Saves and runs the step's script, and saves its checks."""
    recipe = recipes.build(step, context.state.tables, context.state.language)
    save_script(context.folder, step, recipe.script)
    context.run_or_give_up(step)
    context.checker.save(step, {name: Check("sql", query) for name, query in recipe.checks.items()})


def settle_recipe(context: RunContext, asked: RecipeCall) -> RecipeCall:
    """A Planner's call with its decisions made. Raises InputError if the recipe can't be run like this."""
    recipes.validate(asked, context.state.tables)
    return asked
