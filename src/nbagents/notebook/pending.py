"""What a magic returns when its cell ends before its run does."""

from collections.abc import Callable, Generator
from typing import Any

from nbagents import api
from nbagents.errors import InputError
from nbagents.notebook.job import BackgroundJob
from nbagents.notebook.kernel import hears_clicks_while_awaiting


class PendingRun:
    """Stands for the run once it has ended. Blocking until then would keep out the click on Approve."""

    def __init__(self, job: BackgroundJob[api.Run], is_out_of_reach: Callable[[], bool]) -> None:
        self._job, self._is_out_of_reach = job, is_out_of_reach

    @property
    def status(self) -> str:
        if not self._job.done.is_set():
            return "running"
        return "failed" if self._job.error else self._job.result().status

    def stop(self) -> None:
        self._job.stop()

    def __await__(self) -> Generator[Any, None, api.Run]:
        if not hears_clicks_while_awaiting():
            self._run()
        yield from self._job.settle(unless=self._is_out_of_reach).__await__()
        return self._run()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._run(), name)

    def __getitem__(self, name: str) -> Any:
        return self._run()[name]

    def __dir__(self) -> list[str]:
        return sorted({*dir(api.Run), *super().__dir__()})

    def __repr__(self) -> str:
        return f"<nbagents run: {self.status}>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        if self.status in ("running", "failed"):
            return {}
        return {"text/html": self._run()._repr_html_(), "text/plain": repr(self._run())}

    def _run(self) -> api.Run:
        if not self._job.done.is_set():
            advice = "Wait for it with `await run`, or run" if hears_clicks_while_awaiting() else "Run"
            raise InputError(f"The run hasn't finished. {advice} this cell again when it has.")
        return self._job.result()
