"""Running the steps that are ready, side by side."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TypeVar

import pyarrow as pa

from nbagents.errors import Stopped
from nbagents.records.plan import Step, ready_order
from nbagents.records.tables import BIG_CELLS
from nbagents.team.run_context import RunContext

A = TypeVar("A")
B = TypeVar("B")


def run_ready_steps(context: RunContext, steps: list[Step], work: Callable[[Step], object]) -> None:
    """Starts each step once those that it needs are through.

    After an error nothing new starts, but running steps may finish, so that their work is kept.
    """
    width = context.settings.parallel
    if has_big_table(context):
        width = 1
        for pool in (pa.default_memory_pool(), pa.system_memory_pool()):
            pool.release_unused()  # What reading and the scan have freed is needed by the scripts.
    order, ready, running = ready_order(steps), list[int](), dict[Future[object], int]()
    errors: list[BaseException] = []
    with ThreadPoolExecutor(width, thread_name_prefix="nbagents-step") as pool:
        try:
            while running or (order.is_active() and not errors):
                ready = sorted([*ready, *order.get_ready()])
                while ready and len(running) < width and not errors:
                    number = ready.pop(0)
                    running[pool.submit(work, context.state.plan.step(number))] = number
                for future in wait(running, timeout=0.2, return_when=FIRST_COMPLETED).done:
                    order.done(running.pop(future))
                    errors += filter(None, [future.exception()])
                if context.ui.stop.is_set():
                    errors.append(Stopped())
        except BaseException:
            context.ui.stop.set()
            raise
    if errors:
        raise errors[0]


def has_big_table(context: RunContext) -> bool:
    """Whether memory allows only one step at a time. Each has several columns of its own to work on."""
    return any(table.rows * max(len(table.columns), 8) > BIG_CELLS for table in context.state.tables)


def both(context: RunContext, first: Callable[[], A], second: Callable[[], B]) -> tuple[A, B]:
    """Does two things side by side."""
    with ThreadPoolExecutor(1, thread_name_prefix="nbagents-step") as pool:
        aside = pool.submit(first)
        try:
            result = second()
            return aside.result(), result
        except KeyboardInterrupt:
            context.ui.stop.set()
            raise
