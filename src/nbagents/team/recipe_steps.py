"""Steps that a recipe writes."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from nbagents.discovery import recipes
from nbagents.discovery.recipes.overview import Overview, notes_check
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.errors import GaveUp, InputError
from nbagents.records.plan import RecipeCall, Step
from nbagents.records.results import Check
from nbagents.records.tables import SMALL_CELLS, cells_in
from nbagents.team.run_context import RunContext
from nbagents.team.scheduling import has_big_table
from nbagents.verification.binding import load_verdicts
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.script_series import script_series
from nbagents.workspace.scripts import code_digest, save_script, script_job
from nbagents.workspace.storage import digest, file_digest


def write_from_recipe(context: RunContext, step: Step, *, keeps_script: bool = False) -> None:
    """Saves and runs the step's script, and saves its checks. One that was edited is kept on request."""
    if step.recipe and not step.recipe.decisions:
        try:  # It was planned in format 1.
            step.recipe = settle_recipe(context, step.recipe)
        except InputError as error:
            raise GaveUp(str(error)) from None
    if not (step.recipe and (recipe := recipes.recipe_of(step.recipe))):
        raise GaveUp(f"Step {step.number} names no recipe that this version has.")
    code = recipe.code(context.state.tables, context.state.language)
    if step.recipe.stem:
        code = StepCode(step.recipe.stem, code.say, code.tables)
        recipe.build(code)
    checks = {name: _sql_check(query) for name, query in code.checks.items()}
    if keeps_script:
        context.run_or_give_up(step)
        context.checker.save(step, checks)
        return
    save_script(context.folder, step, code.script)
    try:
        context.run_ready_made(step)
        context.checker.save(step, checks)
    finally:
        with context.tracker.changing():
            step.recipe.written = _work_digest(context.folder, step)


@contextmanager
def sharing_processes(context: RunContext, steps: list[Step]) -> Iterator[None]:
    """Meanwhile, those of a standard report's steps that recipes write don't each start a process."""
    cells, steps = cells_in(context.state.tables), [step for step in steps if step.recipe]
    if context.state.mode != "standard" or len(steps) < 2 or has_big_table(context):
        yield
        return
    # On small tables, one process keeps up with the checks.
    processes = 1 if cells <= SMALL_CELLS else min(context.settings.parallel, os.cpu_count() or 1)
    jobs = [script_job(context.folder, step, []) for step in steps]
    context.folder.code.mkdir(exist_ok=True)  # Confinement can grant only a folder that exists.
    try:
        with script_series(context.runner, jobs, processes) as context.series:
            yield
    finally:
        context.series = None


def settle_recipe(context: RunContext, asked: RecipeCall) -> RecipeCall:
    """A Planner's call with its decisions made. Raises InputError if the recipe can't be run like this."""
    return recipes.settle(asked, context.counted, context.scan)


def is_as_written(folder: RunFolder, step: Step) -> bool:
    """Whether a step's script and checks are known to be a recipe's, with no edit since."""
    return bool(step.recipe and step.recipe.written == _work_digest(folder, step))


def follow_notes(context: RunContext, steps: list[Step]) -> list[Step]:
    """The overviews to write again, since their scripts hold the file's notes.

    One that the user edited gets only its check of them again, so that an old note fails.
    """
    unedited, tables = [], {table.name: table for table in context.state.tables}
    for step in steps:
        recipe = recipes.recipe_of(step.recipe)
        if step.recipe and isinstance(recipe, Overview) and not recipe.is_brief:
            name = f"{step.recipe.stem or recipe.free_stem(context.state.tables)}_remarks"
            table, had_notes = tables.get(step.recipe.table), name in load_verdicts(context.folder, step)
            if not table or not (had_notes or table.remarks):
                continue
            check = _sql_check(notes_check(table))
            if is_as_written(context.folder, step):
                unedited.append(step)
            elif had_notes and context.checker.stored(step, name).text.strip() != check.text:
                context.checker.save(step, {name: check})
    return unedited


def _work_digest(folder: RunFolder, step: Step) -> str:
    checks = sorted(path for path in folder.checks(step.number).glob("*") if path.suffix != ".json")
    return digest(code_digest(folder, step), *map(file_digest, checks))


def _sql_check(query: str) -> Check:
    # The semicolon marks the end, since a name in a query's last line may hold one too.
    return Check("sql", f"{query}\n;")
