"""The process of the `deepinsight` command."""

import gc
import io
import os
import sys

from nbagents import QUIET_BLAS


def main() -> None:
    """Runs the command with the garbage collector held back, since nearly all that it makes is kept."""
    defaults = QUIET_BLAS | {"PYDANTIC_DISABLE_PLUGINS": "__all__"}  # Looking for them reads every package.
    os.environ.update({name: value for name, value in defaults.items() if name not in os.environ})
    gc.set_threshold(1_000_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives pipes and files a code page, which lacks most labels' letters.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    from nbagents import cli

    try:
        cli.main()
    finally:
        gc.freeze()  # Or the interpreter would go through every library's objects as it exits.


if __name__ == "__main__":
    main()
