"""One streamed request, on an event loop of its own so that it can be cancelled at any point."""

import asyncio
import copy
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from inspect import isawaitable
from queue import Empty, SimpleQueue
from typing import Any

from nbagents.agent.endpoint import LONGEST_REPLY, Endpoint
from nbagents.agent.faults import FaultKind, ModelFault, classify_error
from nbagents.agent.litellm_import import litellm, litellm_internal
from nbagents.agent.thoughts import in_written_order, lost_thoughts
from nbagents.agent.tools import Json
from nbagents.errors import Stopped
from nbagents.records.usage import Role

_POLL = 0.05
_WIND_DOWN = 1.2
# Unless they are given a client, these share one between event loops, and close each other's streams.
_NEED_A_CLIENT = ("anthropic", "azure_ai", "gemini", "vertex_ai", "vertex_ai_beta")


@dataclass(frozen=True)
class ModelRequest:
    endpoint: Endpoint
    role: Role
    step: int | None
    messages: list[Json]
    tools: list[Json]
    max_tokens: int | None = None
    by_responses: bool = False
    """Whether it goes to OpenAI's Responses API instead of Chat."""


@dataclass(frozen=True)
class ModelReply:
    message: Json
    """Whole, with thinking blocks and signatures, as the provider wants it back."""
    finish: str = "stop"
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


class StreamedRequest:
    """Sends one request, and reports its progress on the thread that called `send`.

    `on_sent` gets the credentials in its headers. `on_text` gets each piece of the reply, and whether it is
    prose rather than a call's arguments.
    """

    def __init__(
        self,
        request: ModelRequest,
        timeout: float,
        on_sent: Callable[[list[str]], None],
        on_text: Callable[[str, bool], None],
    ) -> None:
        self._endpoint = request.endpoint
        self._on_sent, self._on_text = on_sent, on_text
        self._progress: SimpleQueue[Callable[[], None] | ModelReply | ModelFault] = SimpleQueue()
        self._abandoned = threading.Event()
        messages, tools = copy.deepcopy((request.messages, request.tools))  # litellm edits what it is given.
        takes_parts = request.endpoint.speaks_claudes_format
        self._options = {
            **request.endpoint.options,
            "messages": [part for message in messages for part in in_written_order(message, takes_parts)],
            "tools": tools or None,
            "stream": True,
            "stream_options": {"include_usage": True},
            "max_retries": 0,
            "timeout": timeout,
            "logger_fn": self._on_log,
        }
        if request.max_tokens:
            self._options["max_tokens"] = request.max_tokens
        if request.by_responses:
            self._options |= request.endpoint.responses_options()
            for tool in tools:
                tool["function"]["strict"] = False  # Or that API makes every optional argument required.

    def send(self, stop: threading.Event) -> ModelReply | ModelFault:
        """Waits for the outcome. A stop or an exception closes the connection."""
        thread = threading.Thread(target=lambda: asyncio.run(self._run()), name="nbagents-model", daemon=True)
        thread.start()
        try:
            while not stop.is_set():
                with suppress(Empty):
                    if not callable(progress := self._progress.get(timeout=_POLL)):
                        return progress
                    progress()
        finally:
            self._abandoned.set()
            # Only a name look-up that hangs can take longer; the thread then ends when that does.
            thread.join(_WIND_DOWN)
        while not self._progress.empty():  # What arrived at the last moment is billed too.
            if callable(progress := self._progress.get()):
                progress()
        raise Stopped

    async def _run(self) -> None:
        task = asyncio.create_task(self._stream())
        while not (task.done() or self._abandoned.is_set()):
            await asyncio.wait([task], timeout=_POLL)
        task.cancel()
        await asyncio.wait([task])
        if task.cancelled():
            self._progress.put(ModelFault(FaultKind.TRANSIENT, "The request was cancelled."))
        else:
            error = task.exception()
            self._progress.put(classify_error(error) if error else task.result())
        for client in filter(None, [self._options.get("client"), *_take_cached_clients()]):
            if isawaitable(closed := client.close()):
                await closed

    async def _stream(self) -> ModelReply:
        if self._endpoint.provider in _NEED_A_CLIENT:
            handlers = litellm_internal("llms.custom_httpx.http_handler")
            self._options["client"] = handlers.AsyncHTTPHandler(timeout=self._options["timeout"])
        stream = await litellm().acompletion(**self._options)
        chunks, finish = [], None
        # A weak model can write for ever. A token is about four characters.
        room = 4 * min(self._endpoint.window, LONGEST_REPLY)
        try:
            async for chunk in stream:
                chunks.append(chunk)
                for text, is_prose in _pieces(chunk):
                    self._progress.put(partial(self._on_text, text, is_prose))
                    room -= len(text)
                if room < 0:
                    finish = "length"
                    break
        finally:
            await stream.aclose()
        if not chunks:
            return ModelReply({"role": "assistant"})
        whole = litellm().stream_chunk_builder(chunks, messages=self._options["messages"])
        details = whole.usage.prompt_tokens_details
        return ModelReply(
            whole.choices[0].message.model_dump(exclude_none=True) | lost_thoughts(chunks),
            finish or whole.choices[0].finish_reason,
            whole.usage.prompt_tokens,
            whole.usage.completion_tokens,
            getattr(details, "cached_tokens", 0) or 0,
            getattr(details, "cache_write_tokens", 0) or 0,
        )

    def _on_log(self, details: Json) -> None:
        if details["log_event_type"] != "pre_api_call":
            return
        headers = details["additional_args"].get("headers") or {}
        credentials = [
            str(value).removeprefix("Bearer ")
            for name, value in headers.items()
            if name.lower().endswith(("authorization", "key", "token"))
        ]
        self._progress.put(partial(self._on_sent, credentials))


def _pieces(chunk: Any) -> Iterator[tuple[str, bool]]:
    for choice in chunk.choices:
        if choice.delta.content:
            yield choice.delta.content, True
        for call in choice.delta.tool_calls or []:
            yield call.function.arguments or "", False


def _take_cached_clients() -> list[Any]:
    """Takes this event loop's clients, whose connections are still open, out of litellm's cache."""
    cache = litellm().in_memory_llm_clients_cache
    ending = cache.update_cache_key_with_event_loop("")
    keys = [key for key in list(cache.cache_dict) if key.endswith(ending)]
    clients = [cache.cache_dict.pop(key, None) for key in keys]
    for key in keys:
        cache.delete_cache(key)
    return clients
