"""Makes three runs over each wire in a new process, from inside an event loop, and prints what is left."""

import asyncio
import json
import os
import sys
import threading
from pathlib import Path

sys.path.insert(0, sys.argv[1])
sys.path.insert(0, sys.argv[2])

from agent_rig import DONE, Rig, eventually
from provider_wires import WIRES
from scripted_server import Fault, ScriptedServer, call

ports, other_addresses = set(), []


def refuse_other_addresses(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        host, port = arguments[1][:2] if event == "socket.connect" else arguments[:2]
        if host != "127.0.0.1" or port not in ports:
            other_addresses.append(f"{host}:{port}")
            raise ConnectionRefusedError


async def run_each_wire():
    for wire in WIRES.values():
        with ScriptedServer([Fault(429, retry_after=0), call("echo", text="a"), DONE], wire) as server:
            ports.add(int(server.api_base.split(":")[2].removesuffix("/v1")))
            Rig(Path(), server).run()


def threads():
    # litellm keeps one small pool for signing AWS requests.
    return [thread.name for thread in threading.enumerate()[1:] if not thread.name.startswith("aws-signing")]


def open_files():
    return len(list(Path("/dev/fd").iterdir()))


sys.addaudithook(refuse_other_addresses)
environment, imported_early, files = dict(os.environ), "litellm" in sys.modules, open_files()
for _ in range(3):
    asyncio.run(run_each_wire())
eventually(lambda: not threads())  # A worker that litellm borrows from AnyIO ends after ten idle seconds.
left = {
    "imported_early": imported_early,
    "environment_changed": sorted(name for name, _ in environment.items() ^ os.environ.items()),
    "other_addresses": other_addresses,
    "threads": threads(),
    "new_open_files": open_files() - files,
}
print(json.dumps(left))
