"""One streamed request, which a stop ends at once."""

import asyncio
import copy
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

from nbagents.agent.endpoint import Endpoint
from nbagents.agent.faults import classify
from nbagents.agent.library import litellm
from nbagents.agent.tools import Json
from nbagents.errors import Stopped


@dataclass(frozen=True)
class Reply:
    message: Json
    """Whole, with thinking blocks and signatures, as the provider wants it back."""
    finish: str = "stop"
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


class Exchange:
    def __init__(
        self,
        endpoint: Endpoint,
        on_request: Callable[[Any], None],
        on_text: Callable[[str], None],
        timeout: float,
    ) -> None:
        self._endpoint = endpoint
        self._on_request = on_request
        self._on_text = on_text
        self._timeout = timeout
        self._abandoned = threading.Event()
        self.chunks: list[Any] = []

    def run(self, messages: list[Json], tools: list[Json], stop: threading.Event) -> Reply:
        with ThreadPoolExecutor(1, "nbagents-model") as pool:
            try:
                return pool.submit(asyncio.run, self._watch(messages, tools, stop)).result()
            finally:
                self._abandoned.set()

    async def _watch(self, messages: list[Json], tools: list[Json], stop: threading.Event) -> Reply:
        task = asyncio.create_task(self._stream(messages, tools))
        while not (await asyncio.wait([task], timeout=0.05))[0]:
            if stop.is_set() or self._abandoned.is_set():
                raise Stopped
        try:
            return task.result()
        except Exception as error:
            raise classify(error) from None

    async def _stream(self, messages: list[Json], tools: list[Json]) -> Reply:
        stream = await litellm().acompletion(
            **self._endpoint.options,
            messages=copy.deepcopy(messages),
            tools=copy.deepcopy(tools) or None,
            stream=True,
            stream_options={"include_usage": True},
            max_retries=0,
            timeout=self._timeout,
        )
        async for chunk in stream:
            self.chunks.append(chunk)
            if chunk.choices and chunk.choices[0].delta.content:
                self._on_text(chunk.choices[0].delta.content)
        whole = litellm().stream_chunk_builder(self.chunks, messages=messages)
        details = whole.usage.prompt_tokens_details
        return Reply(
            whole.choices[0].message.model_dump(exclude_none=True),
            whole.choices[0].finish_reason,
            whole.usage.prompt_tokens,
            whole.usage.completion_tokens,
            getattr(details, "cached_tokens", 0) or 0,
            getattr(details, "cache_write_tokens", 0) or 0,
        )
