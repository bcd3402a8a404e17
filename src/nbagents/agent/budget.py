"""Caps on a run's calls, tokens and cost."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from nbagents.errors import BudgetError, Stopped
from nbagents.records.usage import ModelCall
from nbagents.settings import Settings


class Budget:
    def __init__(self, settings: Settings, spent: Sequence[ModelCall], stop: threading.Event) -> None:
        self._settings = settings
        self._spent = list(spent)
        self._under_way: list[ModelCall] = []
        self._stop = stop
        self._changed = threading.Condition()

    @contextmanager
    def reserve(self, estimate: ModelCall) -> Iterator[None]:
        """Counts a call at its estimate while it runs, so parallel steps can't pass a cap together."""
        with self._changed:
            while cap := self._cap_passed([*self._spent, *self._under_way, estimate]):
                if not self._under_way:
                    raise BudgetError(f"The run reached {cap}. Its work is kept: resume with a higher cap.")
                self._changed.wait(0.1)
                if self._stop.is_set():
                    raise Stopped
            self._under_way.append(estimate)
        try:
            yield
        finally:
            with self._changed:
                self._under_way.remove(estimate)
                self._changed.notify_all()

    def spend(self, call: ModelCall) -> None:
        with self._changed:
            self._spent.append(call)

    def _cap_passed(self, calls: Sequence[ModelCall]) -> str | None:
        settings = self._settings
        if len(calls) > settings.max_calls:
            return f"--max-calls {settings.max_calls}"
        if sum(call.input_tokens + call.output_tokens for call in calls) > settings.max_tokens:
            return f"--max-tokens {settings.max_tokens}"
        if settings.max_cost and sum(call.cost or 0 for call in calls) > settings.max_cost:
            return f"--max-cost {settings.max_cost:g}"
        return None
