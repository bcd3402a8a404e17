"""Changing the semantics of a run that has not begun its new steps."""

from collections.abc import Sequence
from contextlib import suppress

from nbagents.errors import InputError
from nbagents.events import Understood
from nbagents.records.semantics import Metric
from nbagents.semantics.label_roles import speaks_of
from nbagents.semantics.statements import Statement, from_item, leaves, merged
from nbagents.semantics.validation import Mistake, checked
from nbagents.team.meanings import Statements, write_semantics
from nbagents.team.rerunning import rerun_step
from nbagents.team.run_context import RunContext

_MAY_SUGGEST = ("add", "key", "weight", "per", "unit", "outcome")
"""A model can't have rows or values left out."""


def settle(context: RunContext, answers: Sequence[str] = ()) -> bool:
    """Takes the user's answers and their edits to semantics.yaml, and says whether the semantics changed."""
    state = context.state.model_copy(deep=True)
    statements = Statements(
        state,
        context.settings.model_copy(update={"means": [*context.settings.means, *answers]}),
        context.folder,
    )
    return statements.have_changed and _put_in_force(context, statements)


def refuse_late_answers(context: RunContext) -> None:
    """Some steps are done under the present semantics, so a new `--means` would hold for only the rest."""
    if context.settings.means:
        state = context.state.model_copy(deep=True)
        Statements(state, context.settings)
        if state.stated != context.state.stated:
            raise InputError(
                "This run's steps have begun. Resume it without --means, and then refresh with it."
            )


def ask_what_the_request_touches(context: RunContext) -> None:
    """A question has no plan to review, so the open points that it names are put to the user first."""
    state = context.state
    questions = [] if context.settings.yes else state.questions
    if asked := [trap for trap in questions if not trap.affects or speaks_of(state.request, trap.affects)]:
        settle(context, context.ui.settle(asked))


def take_suggestions(context: RunContext, items: Sequence[str], metrics: dict[str, Metric]) -> None:
    """What a Planner adds to the semantics. A suggestion that doesn't fit the tables is dropped."""
    state = context.state.model_copy(deep=True)
    drafts: list[Statement] = [{"metrics": {name: metric.model_dump()}} for name, metric in metrics.items()]
    for item in items:
        with suppress(InputError):
            drafts.append(from_item(item, state.tables))
    for draft in drafts:
        if all(place[0] == "metrics" or place[-1] in _MAY_SUGGEST for place, _ in leaves(draft)):
            with suppress(Mistake):
                state.suggested = merged(state.suggested, checked(draft, state.tables))
    # Finished steps were checked against the semantics as they are.
    if state.suggested != context.state.suggested and not state.plan.done:
        with suppress(InputError):
            _put_in_force(context, Statements(state, context.settings, context.folder))


def _put_in_force(context: RunContext, statements: Statements) -> bool:
    statements.apply(context.backend, context.folder)
    new, has_changed = statements.state, statements.state.semantics != context.state.semantics
    with context.tracker.changing() as state:
        state.stated, state.stated_in_file, state.suggested = new.stated, new.stated_in_file, new.suggested
        state.understanding, state.scan = new.understanding, new.scan
        write_semantics(context.folder, state)
    context.ui.notify(Understood(state.traps))
    for step in state.plan.done if has_changed else []:
        rerun_step(context, step)
    return has_changed
