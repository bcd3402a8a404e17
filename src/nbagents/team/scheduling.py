"""Running the steps that are ready, side by side."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from nbagents.errors import Stopped
from nbagents.records.plan import Step
from nbagents.team.run_context import RunContext

CELLS_WORKED_ONE_AT_A_TIME = 20_000_000


def run_ready_steps(context: RunContext, steps: list[Step], work: Callable[[Step], None]) -> None:
    """Starts each step once those that it needs are through.

    After an error nothing new starts, but running steps may finish, so that their work is kept.
    """
    is_big = any(t.rows * len(t.columns) > CELLS_WORKED_ONE_AT_A_TIME for t in context.state.tables)
    width = 1 if is_big else context.settings.parallel
    waiting, running = list(steps), dict[Future[None], Step]()
    errors: list[BaseException] = []
    with ThreadPoolExecutor(width, thread_name_prefix="nbagents-step") as pool:
        try:
            while running or (waiting and not errors):
                unfinished = {step.number for step in [*waiting, *running.values()]}
                ready = [step for step in waiting if unfinished.isdisjoint(step.depends_on)]
                for step in [] if errors else ready[: width - len(running)]:
                    waiting.remove(step)
                    running[pool.submit(work, step)] = step
                for future in wait(running, timeout=0.2, return_when=FIRST_COMPLETED).done:
                    del running[future]
                    errors += filter(None, [future.exception()])
                if context.ui.stop.is_set():
                    errors.append(Stopped())
        except BaseException:
            context.ui.stop.set()
            raise
    if errors:
        raise errors[0]
