"""A run's state as git gets it."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from nbagents.records.run_state import RunState
from nbagents.records.tables import Column
from nbagents.semantics.column_roles import is_flag, is_year
from nbagents.sources.personal.withholding import tells_of_people
from nbagents.verification.sharing.screen import GAP, Screen
from nbagents.verification.sharing.telling_results import lists_its_groups


def without_cells(state: RunState) -> RunState:
    """A copy whose profile has no examples, frequent words, labels of single rows or people's extremes."""
    public = state.model_copy(deep=True)
    for table in public.tables:
        is_private, time = tells_of_people(table), state.semantics.of(table.name).time
        for column in table.columns:
            column.labels = column.labels if lists_its_groups(column, table) else []
            column.words = column.words and []
            # A refresh tells new rows from old ones by the range of the table's time column.
            if is_private and column.name != time and not (is_flag(column) or is_year(column)):
                _blur(column)
    return public


def _blur(column: Column) -> None:
    """Widens a range to whole years or powers of ten. Its signs and its size are all that a refresh needs."""
    lowest, highest = column.minimum, column.maximum
    if lowest is None or highest is None:
        return
    if isinstance(lowest, str) or isinstance(highest, str):
        column.minimum, column.maximum = f"{str(lowest)[:4]}-01-01", f"{str(highest)[:4]}-12-31"
    else:
        column.minimum, column.maximum = -_power_above(-lowest), _power_above(highest)
    column.labels = []
    column.mean = column.mean if column.distinct > 2 else None


def _power_above(number: float) -> int:
    return int(10 ** max(math.ceil(math.log10(number)), 0)) if number > 0 else 0


def drop_results(public: RunState) -> None:
    """Removes all that repeats the run's results. A refresh makes it again."""
    shared = public.shared_state
    shared.clues, shared.messages = [], None
    public.changes, public.earlier_edition, public.accepted_wordings = [], None, []
    for finding in public.auditor_findings:
        finding.message, finding.quote = "The Auditor objected, in words that git doesn't get.", ""
    for step in public.plan.steps:
        step.problem = step.problem and GAP


def with_gaps(state: RunState, screen: Screen) -> RunState:
    changes = screen.changes(list(dict.fromkeys(texts_in(state))))
    public: RunState = _mapped(state, lambda text: changes.get(text, text))
    return public


def texts_in(value: Any) -> list[str]:
    """Every text in a record, in JSON data or in a list of these."""
    found: list[str] = []

    def note(text: str) -> str:
        found.append(text)
        return text

    _mapped(value, note)
    return found


def what_a_refresh_needs(state: RunState) -> Iterator[Any]:
    """The parts of a state that would give other results, or another verdict, if they had gaps."""
    yield from (state.parameters, state.stated_in_file, state.stated, state.suggested, state.semantics)
    yield from (state.claims, state.carried_over, state.excluded)
    yield from ((step.stem, step.recipe, step.pinned_names) for step in state.plan.steps)
    for table in state.tables:
        yield table.name, table.reading, [column.name for column in table.columns]
        yield getattr(table.origin, "query", "")


def _mapped(value: Any, change: Callable[[str], str]) -> Any:
    """The value with each text changed, but for those that its type dictates."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, BaseModel):
        fields = {name: _mapped(getattr(value, name), change) for name in _free_fields(type(value))}
        return value.model_copy(update=fields)
    if isinstance(value, dict):
        return {_mapped(key, change): _mapped(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_mapped(item, change) for item in value)
    return value


@cache
def _free_fields(model: type[BaseModel]) -> list[str]:
    def is_fixed(kind: Any) -> bool:
        parts = [part for part in get_args(kind) if part is not type(None)]
        return get_origin(kind) is Literal or (bool(parts) and all(map(is_fixed, parts)))

    return [name for name, field in model.model_fields.items() if not is_fixed(field.annotation)]
