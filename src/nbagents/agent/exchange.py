"""One streamed request, on an event loop of its own so that it can be cancelled at any point."""

import asyncio
import copy
import json
import threading
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from importlib import import_module
from inspect import isawaitable
from queue import Empty, SimpleQueue
from typing import Any

from nbagents.agent.endpoint import LONGEST_REPLY, Endpoint
from nbagents.agent.faults import Fault, Kind, classify
from nbagents.agent.library import litellm
from nbagents.agent.tools import Json
from nbagents.errors import Stopped

_POLL = 0.05
_WIND_DOWN = 1.2
# Unless they are given a client, these share one between event loops, and close each other's streams.
_NEED_A_CLIENT = ("anthropic", "azure_ai", "gemini", "vertex_ai", "vertex_ai_beta")


@dataclass(frozen=True)
class Sent:
    body: Any
    """In the provider's own format."""
    credentials: list[str]


@dataclass(frozen=True)
class Written:
    text: str
    is_prose: bool


@dataclass(frozen=True)
class Reply:
    message: Json
    """Whole, with thinking blocks and signatures, as the provider wants it back."""
    finish: str = "stop"
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


Progress = Sent | Written | Reply | Fault


def exchange(
    endpoint: Endpoint, messages: list[Json], tools: list[Json], timeout: float, stop: threading.Event
) -> Generator[Progress, None, None]:
    """Ends with a Reply or a Fault. Closing it ends the request."""
    request = _Request(endpoint, messages, tools, timeout)
    thread = threading.Thread(target=lambda: asyncio.run(request.run()), name="nbagents-model", daemon=True)
    thread.start()
    try:
        while not stop.is_set():
            try:
                progress = request.progress.get(timeout=_POLL)
            except Empty:
                continue
            yield progress
            if isinstance(progress, Reply | Fault):
                return
    finally:
        request.abandoned.set()
        # Only a name look-up that hangs can take longer; the thread then ends when that does.
        thread.join(_WIND_DOWN)
    while not request.progress.empty():  # What was sent at the last moment still belongs in the trace.
        yield request.progress.get()
    raise Stopped


class _Request:
    def __init__(self, endpoint: Endpoint, messages: list[Json], tools: list[Json], timeout: float) -> None:
        self.progress: SimpleQueue[Progress] = SimpleQueue()
        self.abandoned = threading.Event()
        self._endpoint = endpoint
        self._options = {
            **endpoint.options,
            # litellm edits what it is given.
            "messages": copy.deepcopy(messages),
            "tools": copy.deepcopy(tools) or None,
            "stream": True,
            "stream_options": {"include_usage": True},
            "max_retries": 0,
            "timeout": timeout,
            "logger_fn": self._on_log,
        }

    async def run(self) -> None:
        task = asyncio.create_task(self._stream())
        while not (task.done() or self.abandoned.is_set()):
            await asyncio.wait([task], timeout=_POLL)
        task.cancel()
        await asyncio.wait([task])
        if task.cancelled():
            self.progress.put(Fault(Kind.PASSING, "The request was cancelled."))
        else:
            error = task.exception()
            self.progress.put(classify(error) if error else task.result())
        for client in filter(None, [self._options.get("client"), *_take_cached_clients()]):
            if isawaitable(closed := client.close()):
                await closed

    async def _stream(self) -> Reply:
        if self._endpoint.provider in _NEED_A_CLIENT:
            handlers = import_module("litellm.llms.custom_httpx.http_handler")
            self._options["client"] = handlers.AsyncHTTPHandler(timeout=self._options["timeout"])
        stream = await litellm().acompletion(**self._options)
        chunks, finish = [], None
        # A weak model can write for ever. A token is about four characters.
        room = 4 * min(self._endpoint.window, LONGEST_REPLY)
        try:
            async for chunk in stream:
                chunks.append(chunk)
                for written in _written(chunk):
                    self.progress.put(written)
                    room -= len(written.text)
                if room < 0:
                    finish = "length"
                    break
        finally:
            await stream.aclose()
        if not chunks:
            return Reply({"role": "assistant"})
        whole = litellm().stream_chunk_builder(chunks, messages=self._options["messages"])
        details = whole.usage.prompt_tokens_details
        return Reply(
            whole.choices[0].message.model_dump(exclude_none=True),
            finish or whole.choices[0].finish_reason,
            whole.usage.prompt_tokens,
            whole.usage.completion_tokens,
            getattr(details, "cached_tokens", 0) or 0,
            getattr(details, "cache_write_tokens", 0) or 0,
        )

    def _on_log(self, details: Json) -> None:
        if details["log_event_type"] != "pre_api_call":
            return
        body = details["additional_args"].get("complete_input_dict")
        body = json.loads(body) if isinstance(body, str | bytes) else copy.deepcopy(body)
        if isinstance(body, dict):
            # The two changes that litellm makes after logging.
            body.update(body.pop("extra_body", None) or {})
            if self._endpoint.provider == "anthropic":
                body["stream"] = True
        headers = details["additional_args"].get("headers") or {}
        credentials = [
            str(value).removeprefix("Bearer ")
            for name, value in headers.items()
            if name.lower().endswith(("authorization", "key", "token"))
        ]
        self.progress.put(Sent(body, credentials))


def _written(chunk: Any) -> Iterator[Written]:
    for choice in chunk.choices:
        if choice.delta.content:
            yield Written(choice.delta.content, is_prose=True)
        for call in choice.delta.tool_calls or []:
            yield Written(call.function.arguments or "", is_prose=False)


def _take_cached_clients() -> list[Any]:
    """litellm keeps clients for each event loop, with their connections open."""
    cache = litellm().in_memory_llm_clients_cache
    ending = cache.update_cache_key_with_event_loop("")
    keys = [key for key in list(cache.cache_dict) if key.endswith(ending)]
    clients = [cache.cache_dict.pop(key, None) for key in keys]
    for key in keys:
        cache.delete_cache(key)
    return clients
