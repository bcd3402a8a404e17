"""Wiring a run folder to the team, and recording how the work ended."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from nbagents.agent import Models, start_importing_litellm
from nbagents.api.reopening import chosen_models
from nbagents.api.templates import new_to, read_templates, store_templates
from nbagents.api.versions import become_next_version
from nbagents.errors import InputError, NbagentsError, Paused, Stopped, file_trouble
from nbagents.events import Notice, Opened, RunUI, Understood
from nbagents.knowledge.memory import Memory
from nbagents.knowledge.skills import Skills
from nbagents.records.tables import BIG_CELLS, SMALL_CELLS, cells_in
from nbagents.settings import Settings, settings_file
from nbagents.sources.backends import backend_for
from nbagents.sources.masking.run_masker import RunMasker
from nbagents.sources.masking.table_masker import TableMasker
from nbagents.team.modes import deliverable_of
from nbagents.team.run_context import RunContext
from nbagents.team.stages import advance
from nbagents.team.tracker import Tracker
from nbagents.verification.sharing.screening import share
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.runner import KIT, ScriptRunner, describe_confinement


def execute(
    folder: RunFolder, settings: Settings, ui: RunUI, on_move: Callable[[Path], None] | None = None
) -> None:
    """Takes a run through its remaining stages, in place. `on_move` is told a revision's new path."""
    _advance(folder, settings, ui)
    if (state := folder.load()).revision and state.awaits_its_name:
        folder = become_next_version(folder, state.revision)
        if on_move:
            on_move(folder.path)
        _advance(folder, settings, ui)
    if folder.load().status == "finished":
        try:
            with folder.locked():
                share(folder)
        except OSError as error:
            cure = "The run is finished, but git gets none of it until it is refreshed."
            raise NbagentsError(f"{file_trouble(error)} {cure}") from None


def _advance(folder: RunFolder, settings: Settings, ui: RunUI) -> None:
    if with_model := deliverable_of(folder.load()).uses_model:
        require_model(settings)
    with folder.locked(), run_context(folder, settings, ui, with_model=with_model) as context:
        store_templates(folder, new_to(folder, read_templates(settings)))
        mark, again = context.tracker.set_status, folder.how_to_resume
        try:
            context.state.want(settings.exports)
            mark("running")
            if with_model and chosen_models(settings) not in context.state.models:
                with context.tracker.changing() as state:
                    state.models.append(chosen_models(settings))
            context.tracker.show_plan()
            advance(context)
            mark("finished" if context.state.stage == "done" else "running")
        except Paused as pause:
            mark(pause.status, str(pause))
        except Stopped:
            mark("stopped", f"Stopped. {again}")
        except KeyboardInterrupt:
            mark("stopped", f"Stopped. {again}")
            raise
        except NbagentsError as error:
            message = f"{error} {again}" if context.state.calls or context.state.plan.done else str(error)
            mark("failed", message)
            raise type(error)(message) from None
        except OSError as error:
            message = f"{file_trouble(error)} {again}"
            with suppress(OSError):
                mark("failed", message)
            raise NbagentsError(message) from None


@contextmanager
def run_context(
    folder: RunFolder, settings: Settings, ui: RunUI, *, with_model: bool
) -> Iterator[RunContext]:
    """Connects a locked run, or a draft of one, to its tables, its models and a script runner."""
    state = folder.load()
    tracker, backend = Tracker(folder, state, ui), backend_for(state.tables, folder.data)
    backend.require_data()
    masker = RunMasker(folder, state, is_on=settings.mask)
    skills, memory = Skills.discover(Path.cwd()), Memory(Path.cwd())
    models = Models(settings, folder.path, ui, list(state.calls), tracker.count, masker.mask, masker.unmask)
    with (
        backend.connected(settings, ui.stop, masker.take_fetched) as connection,
        ScriptRunner(settings, ui.stop, backend.attend, warm_up=KIT) as runner,
        ThreadPoolExecutor(1) as aside,
    ):
        if backend.gives_pandas and SMALL_CELLS < cells_in(state.tables) <= BIG_CELLS:
            # All maskers share what it reads.
            aside.submit(TableMasker(state.tables, folder.data).read_columns)
        confinement = f"{describe_confinement(settings)} {connection}".strip()
        resumable = None if folder.home else folder.path
        ui.notify(Opened(resumable, state.tables, models.describe() if with_model else [], confinement))
        ui.notify(Understood(state.traps))
        for problem in skills.problems if with_model else []:
            ui.notify(Notice(problem, lasts=True))
        context = RunContext(
            folder, state, settings, ui, tracker, models, runner, skills, memory, backend, masker
        )
        try:
            yield context
        finally:
            context.close()
            with suppress(OSError):  # Without the file, a resumed run only numbers its tokens anew.
                masker.save()


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """Says what became of a transaction that was cut short."""
    try:
        yield
    except Stopped:
        raise Stopped("Stopped. Nothing was changed.") from None
    except OSError as error:
        raise NbagentsError(f"{file_trouble(error)} Nothing was changed.") from None


def require_model(settings: Settings) -> None:
    """For work that is sure to call a model, whose client then loads in the background."""
    if not settings.has_model:
        raise InputError(
            "A request needs a model, and none is set. Pass --model (such as anthropic/claude-sonnet-5-5, "
            "with ANTHROPIC_API_KEY set) or --api-base for a local server, or set NBAGENTS_MODEL "
            "(in a notebook: %env NBAGENTS_MODEL=anthropic/claude-sonnet-5-5), or put "
            f'model = "..." in {settings_file()}. Without a request you get the standard analysis, '
            "which needs no model."
        )
    start_importing_litellm()
