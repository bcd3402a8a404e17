"""From a request and data to a run folder. No model is called here."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import Any

from nbagents.api.reading import read_inputs
from nbagents.api.run import Run, list_runs
from nbagents.errors import InputError
from nbagents.records.run_state import RunState, SharedState
from nbagents.report.word.docx_setup import open_word
from nbagents.settings import Settings, settings_file
from nbagents.sources import Inputs
from nbagents.workspace.copying import copy_snapshots, copy_work
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import digest


def open_run(
    request: str,
    paths: Sequence[str | Path],
    variables: Mapping[str, object],
    settings: Settings,
    *,
    previous: Run | None = None,
    reuse: bool = False,
) -> Run:
    """Without data, a request follows up `previous`. With `reuse`, a run of the same work is reopened."""
    request = request.strip()
    if request and not reuse:
        require_model(settings)
    check_template(settings)
    with staging() as staged:
        inputs = Inputs([], {})
        if paths or variables:
            inputs = read_inputs(paths, variables, staged, settings, has_request=bool(request))
        if inputs.tables:
            previous = None
            state = _new_state(request, inputs, settings)
        elif previous and request:
            state = _follow_up_state(request, previous, inputs, settings)
        else:
            raise InputError("Name the data with --data: a file, a folder or a table in the kernel.")
        if reuse and (same := _same_run(state, settings)):
            return same
        if request:
            require_model(settings)
        folder = RunFolder.create(settings.out, request or " ".join(table.name for table in state.tables))
        if previous:
            copy_snapshots(previous.files, folder, state.tables)
            copy_work(previous.files, folder, state)
        else:
            shutil.move(staged, folder.data)
    if settings.template:
        shutil.copyfile(settings.template.expanduser(), folder.template)
    folder.save(state)
    return Run(folder.path)


def require_model(settings: Settings) -> None:
    if not settings.has_model:
        raise InputError(
            "A request needs a model, and none is set. Pass --model (such as anthropic/claude-sonnet-5-5, "
            "with ANTHROPIC_API_KEY set) or --api-base for a local server, or set NBAGENTS_MODEL, or put "
            f'model = "..." in {settings_file()}. Without a request you get the standard analysis, '
            "which needs no model."
        )


def check_template(settings: Settings) -> None:
    """A bad template should fail before any work is paid for."""
    if settings.template:
        open_word(settings.template.expanduser(), "en", "")


def split_data(data: Any) -> tuple[list[str | Path], dict[str, object]]:
    """A path, a table, a dict of named tables and parameters, or a list of these."""
    paths: list[str | Path] = []
    variables: dict[str, object] = {}
    for item in [] if data is None else data if isinstance(data, list | tuple) else [data]:
        if isinstance(item, str | PathLike):
            paths.append(str(item))
        elif isinstance(item, Mapping):
            variables.update(item)
        else:
            variables[f"data_{len(variables) + 1}" if variables else "data"] = item
    return paths, variables


@contextmanager
def staging() -> Iterator[Path]:
    """Snapshots are made aside, so that bad input leaves no run folder behind."""
    with tempfile.TemporaryDirectory(prefix="nbagents-") as scratch:
        (staged := Path(scratch) / "data").mkdir()
        yield staged


def _new_state(request: str, inputs: Inputs, settings: Settings) -> RunState:
    state = RunState(
        created=datetime.now().astimezone(),
        request=request,
        mode=None if request else "standard",
        language=settings.language or "en",
        tables=inputs.tables,
        parameters=inputs.parameters,
        excluded=settings.exclude,
    )
    state.fingerprint = fingerprint(state, settings)
    return state


def _follow_up_state(request: str, previous: Run, inputs: Inputs, settings: Settings) -> RunState:
    before = previous.state
    if settings.read or set(settings.exclude) - set(before.excluded):
        raise InputError("--read and --exclude apply as the data is read, so name it again with --data.")
    plan = before.plan.model_copy(update={"steps": before.plan.done})
    state = _new_state(request, Inputs(before.tables, before.parameters | inputs.parameters), settings)
    state.follows, state.excluded = previous.folder.name, before.excluded
    state.language = settings.language or before.language
    state.earlier_requests = [*before.earlier_requests, before.request or "The standard analysis."]
    state.inherited_steps = [step.number for step in plan.steps]
    clues = [clue for clue in before.shared_state.clues if clue.step in state.inherited_steps]
    state.shared_state = SharedState(full_plan=plan, clues=clues)
    # "Split that by region" means something else after another question.
    state.fingerprint = digest(state.fingerprint, previous.folder.name)
    return state


def fingerprint(state: RunState, settings: Settings) -> str:
    tables = [table.model_dump_json(include={"name", "digest", "columns"}) for table in state.tables]
    choices = repr((settings.mode, settings.language, settings.template, settings.validate_))
    return digest(state.request, repr(state.parameters), choices, *tables)


def _same_run(state: RunState, settings: Settings) -> Run | None:
    return next((run for run in list_runs(settings.out) if run.state.fingerprint == state.fingerprint), None)
