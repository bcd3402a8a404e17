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
from nbagents.data.privacy import Masker
from nbagents.errors import GaveUp, NbagentsError, Stopped
from nbagents.events import Face, Notice, Opened
from nbagents.knowledge.memory import Memory
from nbagents.knowledge.skills import Skills
from nbagents.records.run import RunState, RunStatus
from nbagents.settings import Settings
from nbagents.spark.opening import reach
from nbagents.team import coordinator
from nbagents.team.stages import Pause, advance
from nbagents.team.tracker import Tracker
from nbagents.team.workshop import Workshop
from nbagents.workspace.runner import Attendant, ScriptRunner, describe_confinement

if TYPE_CHECKING:
    from nbagents.spark.cluster import Cluster


def analyze(
    request: str | None = None,
    data: Any = None,
    *,
    follow: "str | PathLike[str] | Run | None" = None,
    face: Face | None = None,
    **options: Any,
) -> Run:
    """Answers a request about some tables; with no request, makes the standard analysis.

    `data` is a path, a DataFrame, a dict of named tables and parameters, or a list of these. Give `follow`
    instead to build on an earlier run. `options` are the settings, such as `model` and `out`.
    Calling this approves the plan, unless `yes=False` is passed or a `face` is there to ask.
    """
    settings = _settings(face, options)
    previous = Run(follow) if follow else None
    run = open_run(request or "", *split_data(data), settings, previous=previous)
    return carry_out(run, settings, face or Face())


def resume(run: "str | PathLike[str] | Run", *, face: Face | None = None, **options: Any) -> Run:
    """Goes on from where a run stopped, without repeating a finished step."""
    return carry_out(Run(run), _settings(face, options), face or Face())


def _settings(face: Face | None, options: dict[str, Any]) -> Settings:
    return Settings.load(**({"yes": True} if face is None else {}) | options)


def carry_out(run: Run, settings: Settings, face: Face) -> Run:
    """Does whatever remains of a run."""
    if run.status == "finished":
        return run
    if with_model := run.state.mode != "standard":
        require_model(settings)
    again = f"Go on with `deepinsight resume {run.files.shown}` or `%deepinsight_resume`."
    with workshop(run, settings, face, with_model=with_model) as shop:
        try:
            _mark(shop, "running")
            shop.tracker.show_plan()
            advance(shop)
            _mark(shop, "finished")
        except Pause as pause:
            _mark(shop, pause.status, str(pause))
        except Stopped:
            _mark(shop, "stopped", f"Stopped. {again}")
        except KeyboardInterrupt:
            _mark(shop, "stopped", f"Stopped. {again}")
            raise
        except NbagentsError as error:
            message = f"{error} {again}" if shop.state.calls or shop.state.plan.done else str(error)
            _mark(shop, "failed", message)
            raise type(error)(message) from None
        except OSError as error:
            cure = "Free some disk space." if error.errno in (errno.ENOSPC, errno.EDQUOT) else ""
            message = " ".join(filter(None, [f"The run can't use its files: {error}.", cure, again]))
            with suppress(OSError):
                _mark(shop, "failed", message)
            raise NbagentsError(message) from None
    return run


def suggest_questions(run: Run, settings: Settings, face: Face) -> list[str]:
    """Asked once and kept, so that reopening the run pays nothing."""
    if not run.state.suggestions:
        with workshop(run, settings, face, with_model=True) as shop, suppress(GaveUp):
            questions = coordinator.suggest_questions(shop)
            with shop.tracker.changing() as state:
                state.suggestions = questions
    return run.state.suggestions


@contextmanager
def workshop(run: Run, settings: Settings, face: Face, *, with_model: bool) -> Iterator[Workshop]:
    folder = run.files
    with folder.locked():
        state = folder.load()
        tracker = Tracker(folder, state, face)
        masker = Masker(state.tables, folder.data)
        masking = {"mask": masker.mask, "unmask": masker.unmask} if settings.mask else {}
        skills, memory = Skills.discover(Path.cwd()), Memory(Path.cwd())
        models = Models(settings, folder.path, face, list(state.calls), tracker.count, **masking)
        with (
            _cluster(state, settings, face, masker) as (cluster, attend),
            ScriptRunner(settings, face.stop, attend) as runner,
        ):
            named = models.describe() if with_model else []
            confinement = describe_confinement(settings)
            if cluster:
                confinement += f" nbagents passes their queries to Spark at {cluster.address}."
            face.notify(Opened(folder.path, state.tables, named, confinement))
            for problem in skills.problems if with_model else []:
                face.notify(Notice(problem))
            yield Workshop(folder, state, settings, face, tracker, models, runner, skills, memory, cluster)


@contextmanager
def _cluster(
    state: RunState, settings: Settings, face: Face, masker: Masker
) -> Iterator[tuple["Cluster | None", Attendant]]:
    if not state.on_spark:
        yield None, nullcontext
        return
    with reach(state.tables, settings, face.stop) as cluster:
        from nbagents.spark.relay import Relay

        yield cluster, Relay(cluster, state.tables, masker.learn).attend


def _mark(shop: Workshop, status: RunStatus, message: str = "") -> None:
    with shop.tracker.changing() as state:
        state.status, state.message = status, message
