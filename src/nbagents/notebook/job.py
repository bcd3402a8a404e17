"""Work on a thread of its own, so that the kernel stays free for clicks and interrupts."""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from nbagents.events import RunUI

Result = TypeVar("Result")
Ending = Callable[[Result | None, Exception | None], None]
POLL = 0.05


class BackgroundJob(Generic[Result]):
    def __init__(self, ui: RunUI, work: Callable[[], Result], then: Ending[Result] | None = None) -> None:
        self.ui = ui
        self.error: Exception | None = None
        self.done = threading.Event()
        # The context tells ipykernel which cell the thread's output belongs to.
        context = contextvars.copy_context()
        threading.Thread(target=context.run, args=(self._work, work, then), daemon=True).start()

    def _work(self, work: Callable[[], Result], then: Ending[Result] | None) -> None:
        result = None
        try:
            result = self._result = work()
        except Exception as error:
            self.error = error
        try:
            if then:
                then(result, self.error)
        finally:
            self.done.set()

    def result(self) -> Result:
        if self.error:
            raise self.error
        return self._result

    def wait(self) -> Result:
        """An interrupt stops the work. A second one stops waiting for it."""
        try:
            self._block()
        except KeyboardInterrupt:
            self.stop()
        return self.result()

    async def settle(self, unless: Callable[[], bool]) -> bool:
        """Waits for the work, and says whether it has ended. An interrupt stops it."""
        try:
            await self._poll(unless)
        except (asyncio.CancelledError, KeyboardInterrupt):
            self.ui.stop.set()
            await self._poll()
        return self.done.is_set()

    def stop(self) -> None:
        self.ui.stop.set()
        self._block()

    def _block(self) -> None:
        while not self.done.wait(POLL):
            pass

    async def _poll(self, unless: Callable[[], bool] = lambda: False) -> None:
        # asyncio.to_thread would ignore the interrupt.
        while not (self.done.is_set() or unless()):
            await asyncio.sleep(POLL)
