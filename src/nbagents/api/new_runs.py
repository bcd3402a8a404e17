"""From a request and data to a run folder. No model is called here."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from nbagents.api.execute import require_model
from nbagents.api.lineage import link_to_parent, relative_path
from nbagents.api.reopening import chosen_models, differences, fingerprint
from nbagents.api.templates import read_templates, store_templates
from nbagents.errors import InputError
from nbagents.knowledge.memory import Memory
from nbagents.records.plan import Plan
from nbagents.records.run_state import RunState, SharedState
from nbagents.records.tables import Table
from nbagents.settings import Settings
from nbagents.sources.backends import backend_for
from nbagents.sources.inputs import Inputs, read_inputs
from nbagents.sources.masking.run_masker import RunMasker
from nbagents.sources.masking.table_masker import TableMasker
from nbagents.team.meanings import Statements, write_semantics
from nbagents.team.period_choice import choose_period, refuse_another_period
from nbagents.team.routing import opening_mode
from nbagents.team.run_context import memory_digest
from nbagents.verification.sharing.clones import require_results
from nbagents.verification.sharing.screen import Screen
from nbagents.verification.sharing.screening import pass_on_values, share
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.scripts import read_script, save_script
from nbagents.workspace.storage import digest
from nbagents.workspace.temporary_folders import temporary_folder
from nbagents.workspace.transaction import creating


def find_or_create(
    request: str, data: Any, settings: Settings, previous: RunFolder | None, reusable: list[RunFolder]
) -> Path:
    """The run among `reusable` that does the same work, or else a new one."""
    if previous and not request:
        raise InputError(
            "A follow-up needs a request. To repeat the analysis, use "
            f"`deepinsight refresh {previous.shown}`, with --data if the data is new."
        )
    if request and not reusable:
        require_model(settings)
    templates = read_templates(settings)
    with reading(data, settings, for_recipes=not request) as (inputs, snapshots):
        if previous:
            state = _follow_up_state(request, previous, inputs, settings)
        elif inputs.tables:
            state = _new_state(request, inputs, settings)
        else:
            raise InputError("Name the data with --data: a file, a folder or a table in the kernel.")
        statements = None if previous and state.understanding else Statements(state, settings)
        if same := next((old for old in reusable if _does_the_same(old.load(), state)), None):
            return same.path
        if request:
            require_model(settings)
        if statements:
            examine(statements, previous.data if previous else snapshots, settings, previous)
        with new_run(settings.out, state, snapshots, previous) as draft:
            store_templates(draft, templates)
    return draft.final_path


@contextmanager
def reading(data: Any, settings: Settings, *, for_recipes: bool = False) -> Iterator[tuple[Inputs, Path]]:
    """The inputs and the folder of their snapshots, made aside so that bad input leaves nothing behind."""
    with temporary_folder() as snapshots:
        yield read_inputs(data, snapshots, settings, for_recipes=for_recipes), snapshots


@contextmanager
def new_run(
    out: Path, state: RunState, snapshots: Path, previous: RunFolder | None, suffix: str = ""
) -> Iterator[RunFolder]:
    """The draft of a run with these snapshots, which takes over the work of the steps in its plan."""
    masker = RunMasker(previous, previous.load()) if previous else TableMasker(state.tables, snapshots)
    subject = state.report_request and Screen(masker, state).cleaned(state.report_request)
    subject = subject or " ".join(table.name for table in state.tables)
    with creating(out, subject, previous, suffix) as draft:
        for snapshot in snapshots.iterdir():
            (draft.data / snapshot.name).unlink(missing_ok=True)  # Or the copy would write to a shared file.
            shutil.move(snapshot, draft.data)
        backend_for(state.tables, draft.data).require_data()
        for step in previous.load().plan.steps if previous else []:
            if all(step.number != kept.number for kept in state.plan.steps):
                draft.discard(step)
            elif script := read_script(draft, step):
                save_script(draft, step, script)  # Its opening line now names this run.
        if not (previous and previous.has_edited_semantics(state)):
            write_semantics(draft, state)
        if previous:
            pass_on_values(previous, draft, state)
        draft.save(state)
        yield draft
        share(draft)


def examine(
    statements: Statements, snapshots: Path, settings: Settings, scripts_in: RunFolder | None
) -> None:
    """Gives a run that isn't stored yet its semantics."""
    backend = backend_for(statements.state.tables, snapshots)
    backend.require_data()
    with backend.connected(settings, threading.Event(), lambda private_values: None):
        statements.apply(backend, scripts_in)
        choose_period(statements.state, backend, settings, scripts_in)


def refuse_reading_options(settings: Settings, state: RunState) -> None:
    """For work on data that was read earlier."""
    if settings.read or settings.table or settings.query or set(settings.exclude) - set(state.excluded):
        raise InputError(
            "--read, --exclude, --table and --query apply as the data is read, so name it again with --data."
        )


def _does_the_same(old: RunState, new: RunState) -> bool:
    return old.fingerprint == new.fingerprint and not differences(old, new)


def _new_state(request: str, inputs: Inputs, settings: Settings) -> RunState:
    state = RunState(
        created=datetime.now().astimezone(),
        request=request,
        mode=opening_mode(request),
        language=settings.language or "en",
        tables=inputs.tables,
        working_folder=relative_path(Path.cwd(), settings.out),
        parameters=inputs.parameters,
        excluded=settings.exclude,
        to_export=settings.exports,
        memory_digest=memory_digest(Memory(Path.cwd())),
        models=[chosen_models(settings)] if settings.has_model else [],
    )
    state.fingerprint = fingerprint(state, settings)
    return state


def _refuse_other_tables(tables: list[Table], previous: RunFolder, before: RunState) -> None:
    """A follow-up keeps the earlier results, and those hold only for the earlier data."""
    if {(t.name, t.digest) for t in tables} != {(t.name, t.digest) for t in before.tables}:
        raise InputError(
            f"A follow-up builds on the data of {previous.shown}, and this data differs. To move that run to "
            f"it, use `deepinsight refresh {previous.shown} --data PATH` or `run.refresh(data)`, and follow "
            "the new run. For a separate analysis, name no run to follow."
        )


def _follow_up_state(request: str, previous: RunFolder, inputs: Inputs, settings: Settings) -> RunState:
    before = previous.load()
    if inputs.tables:
        _refuse_other_tables(inputs.tables, previous, before)
    else:
        refuse_reading_options(settings, before)
    refuse_another_period(settings, before)
    require_results(previous, before)
    steps = [step.model_copy(update={"redo": None}) for step in before.plan.done]
    plan = Plan(title=before.plan.title, steps=steps, removed=before.plan.removed)
    state = _new_state(request, Inputs(before.tables, before.parameters | inputs.parameters), settings)
    state.excluded, state.understanding, state.scan = before.excluded, before.understanding, before.scan
    state.stated_in_file, state.stated, state.suggested = (
        before.stated_in_file,
        before.stated,
        before.suggested,
    )
    state.language, state.period = settings.language or before.language, before.period
    state.earlier_requests = [*before.earlier_requests, before.request or "The standard analysis."]
    state.inherited_steps = [step.number for step in plan.steps]
    state.only_files = before.file_requests.get(request)
    link_to_parent(state, previous, settings.out)
    clues = [clue for clue in before.shared_state.clues if clue.step in state.inherited_steps]
    state.shared_state = SharedState(full_plan=plan, clues=clues)
    # "Split that by region" means something else after another question.
    state.fingerprint = digest(state.fingerprint, previous.name)
    return state
