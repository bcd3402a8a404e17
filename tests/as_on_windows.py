"""Runs the `deepinsight` command as Windows would treat it, with no network but one port on loopback.

    python as_on_windows.py NOTES.json PORT ARGUMENTS...

A file that this process has open can't be renamed, replaced or removed, nor can its folder. NOTES.json gets
what was refused, and whether litellm was imported, and had been asked for when the data was first opened.
"""

import json
import os
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path

notes_file, port = Path(sys.argv.pop(1)), int(sys.argv.pop(1))
notes = {"other_addresses": [], "in_use": []}


def refuse_other_addresses(event, arguments):
    if event in ("socket.connect", "socket.sendto"):
        address = arguments[1]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        address = arguments[:2]
    else:
        return
    if tuple(address[:2]) != ("127.0.0.1", port):
        notes["other_addresses"].append(repr(address))
        raise ConnectionRefusedError


def open_files():
    for descriptor in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            yield descriptor.readlink()


def refuse_files_in_use(event, arguments):
    if event in ("os.rename", "os.remove", "shutil.rmtree"):
        for name in arguments[: 2 if event == "os.rename" else 1]:
            path = Path(os.fsdecode(name))
            # Python makes its nameless temporary files in another way there.
            if not path.name.startswith("tmp") and any(file.is_relative_to(path) for file in open_files()):
                notes["in_use"].append(f"{event} {path}")
                raise PermissionError(13, "The file is being used by another process", str(path))


def note_the_first_read(event, arguments):
    if event == "open" and str(arguments[0]).endswith(".csv"):
        is_importing = any(thread.name.startswith("nbagents-import") for thread in threading.enumerate())
        notes.setdefault("litellm_before_the_data", is_importing or "litellm" in sys.modules)


for hook in (refuse_other_addresses, refuse_files_in_use, note_the_first_read):
    sys.addaudithook(hook)
del os.fork
import_module("nbagents.workspace.linux").landlock_version = lambda: 0
# Without fork, a script's process watches the host itself, which on Linux means reading this file.
sys.argv += ["--no-warm", "--allow-read", f"/proc/{os.getpid()}/stat"]
try:
    from nbagents.__main__ import main

    main()
finally:
    notes_file.write_text(json.dumps({**notes, "litellm": "litellm" in sys.modules}), "utf-8")
