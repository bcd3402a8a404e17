"""Wiring a run folder to the team, and recording how the work ended."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nbagents.agent import Models
from nbagents.api.opening import open_run, require_model, split_data
from nbagents.api.run import Run
from nbagents.errors import GaveUp, NbagentsError, Stopped
from nbagents.events import Notice, Opened, RunUI
from nbagents.knowledge.memory import Memory
from nbagents.knowledge.skills import Skills
from nbagents.records.run_state import RunState, RunStatus
from nbagents.settings import Settings
from nbagents.sources.privacy import Masker
from nbagents.sources.spark.spark_backend import reach
from nbagents.team import coordinator
from nbagents.team.run_context import RunContext
from nbagents.team.stages import Pause, advance
from nbagents.team.tracker import Tracker
from nbagents.workspace.runner import Attendant, ScriptRunner, describe_confinement

if TYPE_CHECKING:
    from nbagents.sources.spark.cluster import Cluster


def analyze(
    request: str | None = None,
    data: Any = None,
    *,
    follow: "str | PathLike[str] | Run | None" = None,
    ui: RunUI | None = None,
    **options: Any,
) -> Run:
    """Answers a request about some tables; with no request, makes the standard analysis.

    `data` is a path, a DataFrame, a dict of named tables and parameters, or a list of these. Give `follow`
    instead to build on an earlier run. `options` are the settings, such as `model` and `out`.
    Calling this approves the plan, unless `yes=False` is passed or a `ui` is there to ask.
    """
    settings = _settings(ui, options)
    previous = Run(follow) if follow else None
    run = open_run(request or "", *split_data(data), settings, previous=previous)
    return carry_out(run, settings, ui or RunUI())


def resume(run: "str | PathLike[str] | Run", *, ui: RunUI | None = None, **options: Any) -> Run:
    """Goes on from where a run stopped, without repeating a finished step."""
    return carry_out(Run(run), _settings(ui, options), ui or RunUI())


def _settings(ui: RunUI | None, options: dict[str, Any]) -> Settings:
    return Settings.load(**({"yes": True} if ui is None else {}) | options)


def carry_out(run: Run, settings: Settings, ui: RunUI) -> Run:
    """Does whatever remains of a run."""
    if run.status == "finished":
        return run
    if with_model := run.state.mode != "standard":
        require_model(settings)
    again = f"Go on with `deepinsight resume {run.files.shown}` or `%deepinsight_resume`."
    with workshop(run, settings, ui, with_model=with_model) as context:
        try:
            _mark(context, "running")
            context.tracker.show_plan()
            advance(context)
            _mark(context, "finished")
        except Pause as pause:
            _mark(context, pause.status, str(pause))
        except Stopped:
            _mark(context, "stopped", f"Stopped. {again}")
        except KeyboardInterrupt:
            _mark(context, "stopped", f"Stopped. {again}")
            raise
        except NbagentsError as error:
            message = f"{error} {again}" if context.state.calls or context.state.plan.done else str(error)
            _mark(context, "failed", message)
            raise type(error)(message) from None
        except OSError as error:
            cure = "Free some disk space." if error.errno in (errno.ENOSPC, errno.EDQUOT) else ""
            message = " ".join(filter(None, [f"The run can't use its files: {error}.", cure, again]))
            with suppress(OSError):
                _mark(context, "failed", message)
            raise NbagentsError(message) from None
    return run


def suggest_questions(run: Run, settings: Settings, ui: RunUI) -> list[str]:
    """Asked once and kept, so that reopening the run pays nothing."""
    if not run.state.suggestions:
        with workshop(run, settings, ui, with_model=True) as context, suppress(GaveUp):
            questions = coordinator.suggest_questions(context)
            with context.tracker.changing() as state:
                state.suggestions = questions
    return run.state.suggestions


@contextmanager
def workshop(run: Run, settings: Settings, ui: RunUI, *, with_model: bool) -> Iterator[RunContext]:
    folder = run.files
    with folder.locked():
        state = folder.load()
        tracker = Tracker(folder, state, ui)
        masker = Masker(state.tables, folder.data)
        masking = {"mask": masker.mask, "unmask": masker.unmask} if settings.mask else {}
        skills, memory = Skills.discover(Path.cwd()), Memory(Path.cwd())
        models = Models(settings, folder.path, ui, list(state.calls), tracker.count, **masking)
        with (
            _cluster(state, settings, ui, masker) as (cluster, attend),
            ScriptRunner(settings, ui.stop, attend) as runner,
        ):
            named = models.describe() if with_model else []
            confinement = describe_confinement(settings)
            if cluster:
                confinement += f" nbagents passes their queries to Spark at {cluster.address}."
            ui.notify(Opened(folder.path, state.tables, named, confinement))
            for problem in skills.problems if with_model else []:
                ui.notify(Notice(problem))
            yield RunContext(folder, state, settings, ui, tracker, models, runner, skills, memory, cluster)


@contextmanager
def _cluster(
    state: RunState, settings: Settings, ui: RunUI, masker: Masker
) -> Iterator[tuple["Cluster | None", Attendant]]:
    if not state.on_spark:
        yield None, nullcontext
        return
    with reach(state.tables, settings, ui.stop) as cluster:
        from nbagents.sources.spark.relay import Relay

        yield cluster, Relay(cluster, state.tables, masker.learn).attend


def _mark(context: RunContext, status: RunStatus, message: str = "") -> None:
    with context.tracker.changing() as state:
        state.status, state.message = status, message
