"""A model on loopback whose replies a test scripts.

    def reply(request):
        return call("submit_plan", title="Sales")  # or a str, a list of both, a Reply or a Fault

    with ScriptedServer(reply) as server:
        Settings(model=server.model, api_base=server.api_base)

`reply` may also be a list, which is played in order. It runs on the server's threads; what it raises is
raised again when the `with` block ends.
"""

import json
import select
import ssl
import threading
from dataclasses import dataclass, field, replace
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

from nbagents.agent.tokens import count_tokens


@dataclass
class Call:
    name: str
    arguments: str
    """JSON text, which a test may break."""
    id: str = ""
    signature: str = ""
    """Of a thought that comes just before this call."""


def call(tool, /, **arguments):
    return Call(tool, json.dumps(arguments, ensure_ascii=False))


@dataclass
class Reply:
    text: str = ""
    calls: list = field(default_factory=list)
    finish: str | None = None
    """"length" or "content_filter"; by default the reply ends normally."""
    cached: int = 0
    cache_written: int = 0
    thinking: str = ""
    signature: str = ""


@dataclass
class Fault:
    """An HTTP error; or, by `kind`, a connection that is "dropped", "ended" early or "silent".

    An error of the kind "streamed" comes as an event, after a status of 200.
    """

    status: int = 500
    message: str = "Something went wrong."
    code: str | None = None
    retry_after: float | str | None = None
    kind: str = "status"
    after: str | None = None
    """Text that is streamed before the connection fails. With None, not even headers are sent."""


@dataclass
class Request:
    body: dict
    path: str = ""
    headers: dict = field(default_factory=dict)

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def system(self):
        return "\n".join(text_of(message) for message in self.messages if message["role"] == "system")

    @property
    def tools(self):
        return [tool["function"]["name"] for tool in self.body.get("tools", [])]

    @property
    def text(self):
        return "\n".join(text_of(message) for message in self.messages)

    @property
    def last(self):
        return text_of(self.messages[-1])

    @property
    def turn(self):
        return sum(message["role"] == "assistant" for message in self.messages)

    @cached_property
    def tokens(self):
        """cl100k over the system prompt, the tool schemas and the history."""
        schemas = json.dumps(self.body["tools"], ensure_ascii=False) if self.body.get("tools") else ""
        return count_tokens(self.text) + count_tokens(schemas) + 4 * len(self.messages)


def text_of(message):
    content = message.get("content") or ""
    if isinstance(content, list):
        content = "\n".join(part.get("text", "") for part in content)
    calls = [f"{c['function']['name']} {c['function']['arguments']}" for c in message.get("tool_calls") or []]
    return "\n".join(filter(None, [content, *calls]))


def halves(text):
    return [part for part in (text[: len(text) // 2], text[len(text) // 2 :]) if part]


def event(data):
    return f"data: {json.dumps(data)}\n\n".encode()


class OpenAIWire:
    model = "openai/scripted"
    prefix = "/v1"
    content_type = "text/event-stream"

    def input_tokens(self, request):
        return request.tokens

    def error(self, fault):
        return {"error": {"message": fault.message, "type": "error", "code": fault.code}}

    def error_events(self, fault):
        return [event(self.error(fault))]

    def stream(self, reply, tokens_in, tokens_out):
        """The chunks of the reply's content, and those that close it."""
        head = {"id": "scripted", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}

        def delta(change, finish=None):
            return event({**head, "choices": [{"index": 0, "delta": change, "finish_reason": finish}]})

        content = [delta({"role": "assistant", "content": part}) for part in halves(reply.text)]
        for index, made in enumerate(reply.calls):
            function = {"name": made.name, "arguments": ""}
            opening = {"index": index, "id": made.id, "type": "function", "function": function}
            content.append(delta({"role": "assistant", "tool_calls": [opening]}))
            for part in halves(made.arguments):
                content.append(delta({"tool_calls": [{"index": index, "function": {"arguments": part}}]}))
        usage = {
            "prompt_tokens": tokens_in,
            "completion_tokens": tokens_out,
            "total_tokens": tokens_in + tokens_out,
            "prompt_tokens_details": {"cached_tokens": reply.cached},
        }
        finish = reply.finish or ("tool_calls" if reply.calls else "stop")
        return content, [
            delta({}, finish),
            event({**head, "choices": [], "usage": usage}),
            b"data: [DONE]\n\n",
        ]


class ScriptedServer:
    def __init__(self, reply, wire=None, tls=None):
        self._tls = tls
        self.wire = wire or OpenAIWire()
        self.model = self.wire.model
        self.requests = []
        self.connections = 0
        """How many clients are connected now."""
        replies = None if callable(reply) else iter(reply)
        self._reply = reply if replies is None else lambda _: next(replies)
        self._errors = []
        self._ids = count(1)
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.daemon_threads = False
        self._server.script = self
        if self._tls:
            self._server.socket = self._tls.wrap_socket(self._server.socket, server_side=True)
        scheme = "https" if self._tls else "http"
        self.api_base = f"{scheme}://127.0.0.1:{self._server.server_port}{self.wire.prefix}"
        self._thread = threading.Thread(target=self._server.serve_forever, args=(0.01,))
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
        self._thread.join()
        if self._errors:
            raise self._errors[0]

    def _answer(self, request):
        if request.path == "/api/show":  # litellm asks Ollama this from a thread, even after its test.
            return Fault(404, "No such model.")
        self.requests.append(request)
        try:
            answer = self._reply(request)
        except BaseException as error:
            self._errors.append(error)
            return Fault(400, f"The test's script failed: {error!r}")
        if isinstance(answer, Fault):
            return answer
        if not isinstance(answer, Reply):
            parts = answer if isinstance(answer, list | tuple) else [answer]
            text = "".join(part for part in parts if isinstance(part, str))
            answer = Reply(text, [part for part in parts if isinstance(part, Call)])
        calls = [replace(made, id=made.id or f"call_{next(self._ids)}") for made in answer.calls]
        return replace(answer, calls=calls)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        script = self.server.script
        with script._lock:
            script.connections += 1
        try:
            while self.wait_for_client():
                self.handle_one_request()
                if self.close_connection:
                    break
        except (ConnectionError, ssl.SSLError):
            pass
        finally:
            with script._lock:
                script.connections -= 1

    def wait_for_client(self):
        """Until it speaks or hangs up. False if the server closes first."""
        while not self.server.script._closing.is_set():
            if select.select([self.connection], [], [], 0.02)[0]:
                return True
        return False

    def do_POST(self):
        script, wire = self.server.script, self.server.script.wire
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(body, self.path, {name.lower(): value for name, value in self.headers.items()})
        answer = script._answer(request)
        if isinstance(answer, Reply):
            written = count_tokens(answer.text + "".join(made.arguments for made in answer.calls))
            content, closing = wire.stream(answer, wire.input_tokens(request), max(written, 1))
            return self.send_chunks([*content, *closing, b""])
        if answer.kind == "status":
            return self.send_json(answer.status, wire.error(answer), answer.retry_after)
        if answer.kind == "streamed":
            return self.send_chunks([*wire.stream(Reply(), 1, 1)[0], *wire.error_events(answer), b""])
        if answer.after is not None:
            content, _ = wire.stream(Reply(answer.after), 1, 1)
            self.send_chunks([*content, b""] if answer.kind == "ended" else content)
        if answer.kind == "silent":
            self.wait_for_client()
        self.close_connection = True
        return None

    def send_json(self, status, value, retry_after=None):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        if retry_after is not None:
            self.send_header("Retry-After", str(retry_after))
        self.end_headers()
        self.wfile.write(body)

    def send_chunks(self, chunks):
        self.send_response(200)
        self.send_header("Content-Type", self.server.script.wire.content_type)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        self.wfile.write(b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks))

    def log_message(self, *_):
        pass
