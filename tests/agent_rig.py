"""What the agent loop's tests share: a ui that records, two small tools, and a run around them."""

import json
import threading
import time

from pydantic import BaseModel

from nbagents.agent import Conversation, Done, Models, Tool, ToolError
from nbagents.events import Notice, RunUI, Streamed
from nbagents.settings import Settings
from scripted_server import call

KEY = "dummy-0123456789/abcdef"
DONE = call("finish", text="done")


class Text(BaseModel):
    text: str


def _echo(arguments):
    if arguments.text.startswith("fail"):
        raise ToolError(f"{arguments.text} failed")
    return arguments.text


FINISH = Tool("finish", "Finish.", Text, lambda arguments: Done(arguments.text), text_argument="text")
ECHO = Tool("echo", "Echo.", Text, _echo)


def returning(result, name="fetch", **more):
    return Tool(name, "Fetch.", Text, lambda _: result, **more)


class Rig(RunUI):
    def __init__(self, folder, server=None, *, earlier=(), mask=str, unmask=str, **options):
        super().__init__()
        self.folder = folder
        self.events = []
        self.calls = []
        address = {"model": server.model, "api_base": server.api_base} if server else {}
        settings = Settings(**{**address, **options})
        self.models = Models(settings, folder, self, earlier, self.calls.append, mask, unmask)

    def notify(self, event):
        self.events.append(event)

    def talk(self, *tools, role="coder", system="Be brief.", **options):
        return Conversation[object](self.models, role, system, [FINISH, ECHO, *tools], **options)

    def run(self, *tools, message="Go.", **options):
        return self.talk(*tools, **options).ask(message)

    def stop_when(self, condition):
        """Returns a thread to join, and sets `stopped_at`."""

        def watch():
            eventually(condition)
            self.stopped_at = time.monotonic()
            self.stop.set()

        thread = threading.Thread(target=watch)
        thread.start()
        return thread

    @property
    def notices(self):
        return [event.text for event in self.events if isinstance(event, Notice)]

    @property
    def streamed(self):
        return "".join(event.text for event in self.events if isinstance(event, Streamed))

    @property
    def trace(self):
        return [json.loads(line) for line in (self.folder / "trace.jsonl").read_bytes().splitlines()]


def eventually(condition, patience=30):
    deadline = time.monotonic() + patience
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def assert_append_only(requests):
    """Each request continues the one before it, or opens a new conversation."""
    previous = None
    for request in requests:
        if len(request.messages) > 2:
            assert request.messages[: len(previous.messages)] == previous.messages
            assert request.body.get("tools") == previous.body.get("tools")
        previous = request
