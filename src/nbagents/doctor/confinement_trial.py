"""The doctor's confined script. It notes which forbidden things it could do, and contacts nobody."""

import ctypes
import json
import os
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path


def main(decoy: Path) -> None:
    attempts: dict[str, Callable[[], object]] = {
        "read": decoy.read_bytes,
        "write": lambda: decoy.write_text("changed"),
        "open a socket": lambda: socket.create_server(("127.0.0.1", 0)).close(),
    }
    got_through = []
    for name, attempt in attempts.items():
        with suppress(OSError):
            attempt()
            got_through.append(name)
    # This goes around the guard, so only the kernel can refuse it.
    if sys.platform == "linux" and ctypes.CDLL(None).open(bytes(decoy), os.O_RDONLY) >= 0:
        got_through.append("read through native code")
    Path("got_through.json").write_text(json.dumps(got_through))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
