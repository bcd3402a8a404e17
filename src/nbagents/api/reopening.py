"""Whether an earlier run has already done the work that is asked for."""

from typing import Any, get_args

from pydantic_core import to_json

from nbagents.records.run_state import RunState
from nbagents.records.tables import Table
from nbagents.records.usage import Role
from nbagents.semantics.semantics_file import settled_part
from nbagents.semantics.statements import leaves
from nbagents.settings import Settings
from nbagents.workspace.storage import digest


def fingerprint(state: RunState, settings: Settings) -> str:
    """Equal for the same request on the same data."""
    choices = repr((settings.mode, settings.language, settings.templates.get("docx"), settings.validate_))
    stated = [*settings.means, *([settings.period] if settings.period else [])]
    return digest(state.request, repr(state.parameters), choices, *stated, *map(_profile, state.tables))


def chosen_models(settings: Settings) -> str:
    """The models that the settings name, in one text. Empty if there is none."""
    roles = get_args(Role) if settings.has_model else ()
    return " ".join(f"{role}={settings.model_for(role)}" for role in roles)


def differences(old: RunState, new: RunState) -> list[str]:
    """What matters and differs between a run and one that is about to start, in words."""
    is_same_parent = old.follows == new.follows and old.parent_created in (None, new.parent_created)
    named = {
        "the request": old.request != new.request,
        "the run that it builds on": bool(new.follows) and not is_same_parent,
        "the data": (_contents(old), old.parameters) != (_contents(new), new.parameters),
        "how the data is read": _doubts(old) != _doubts(new),
        "what the data means": _means_otherwise(old, new),
        "the memory": bool(new.request) and old.memory_digest != new.memory_digest,
        "the model": bool(new.request) and not all(_worked_on(old, models) for models in new.models),
    }
    found = [name for name, differs in named.items() if differs]
    return found or (["an option"] if old.fingerprint != new.fingerprint else [])


def _contents(state: RunState) -> list[str]:
    """Without the statistics, which the digest covers, and which a personal column or a clone lacks."""
    parts: dict[str, Any] = {"name": True, "digest": True}
    parts["columns"] = {"__all__": {"name", "type", "description", "unit"}}
    return [table.model_dump_json(include=parts) for table in state.tables]


def _profile(table: Table) -> str:
    """As format 1 wrote it, whose fingerprints are stored."""
    columns = [
        column.model_dump(exclude={"personal", "found_personal", "words", "mean_length"})
        | {"private": bool(column.personal), "mean_length": float(column.mean_length)}
        for column in table.columns
    ]
    return to_json({"name": table.name, "columns": columns, "digest": table.digest}).decode()


def _doubts(state: RunState) -> list[str | None]:
    """The columns whose reading is unsettled. Settling one matters even where it changes no value."""
    return [decision.column for table in state.tables for decision in table.decisions if decision.unsettled]


def _means_otherwise(old: RunState, new: RunState) -> bool:
    """Whether the file beside the data now says something new. Saving a run's own semantics there doesn't."""
    before, now = dict(leaves(old.stated_in_file)), dict(leaves(new.stated_in_file))
    in_force = dict(leaves(settled_part(old.understanding, old.tables))) if old.understanding else {}
    is_new = any(value not in (before.get(place), in_force.get(place)) for place, value in now.items())
    return is_new or bool(before.keys() - now.keys())


def _worked_on(run: RunState, models: str) -> bool:
    if run.models:
        return models in run.models
    return all(f"{call.role}={call.model}" in models.split() for call in run.calls)
