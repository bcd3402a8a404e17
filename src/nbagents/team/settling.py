"""Changing the semantics of a run that has not begun its new steps."""

from collections.abc import Sequence
from contextlib import suppress

from nbagents.errors import InputError
from nbagents.events import Understood
from nbagents.records.run_state import RunState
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
    if not statements.have_changed:
        return False
    statements.apply(context.backend, context.folder)
    has_changed = put_in_force(context, statements.state)
    for step in context.state.plan.done if has_changed else []:
        rerun_step(context, step)
    return has_changed


def with_statements(context: RunContext, stated: Sequence[Statement]) -> RunState:
    """A copy of the state with these as the user's latest words. Raises InputError if they can't hold."""
    statements = Statements(context.state.model_copy(deep=True), context.settings, context.folder)
    statements.state.stated = merged(statements.state.stated, *stated)
    statements.apply(context.backend, context.folder)
    return statements.state


def refuse_late_answers(context: RunContext) -> None:
    """Refuses a new `--means` once steps have begun, since it would hold for only the rest of them."""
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
    if state.suggested != context.state.suggested:
        with suppress(InputError):
            Statements(state, context.settings, context.folder).apply(context.backend, context.folder)
            put_in_force(context, state)


def put_in_force(context: RunContext, new: RunState) -> bool:
    """Gives the run the semantics of `new`, and says whether they differ."""
    has_changed = new.semantics != context.state.semantics
    with context.tracker.changing() as state:
        state.stated, state.stated_in_file, state.suggested = new.stated, new.stated_in_file, new.suggested
        state.understanding, state.scan = new.understanding, new.scan
        # The backend and the masker hold these very tables.
        for table, profiled in zip(state.tables, new.tables, strict=True):
            table.columns, table.decisions = profiled.columns, profiled.decisions
        write_semantics(context.folder, state)
    context.ui.notify(Understood(state.traps))
    return has_changed
