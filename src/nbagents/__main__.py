"""The process of the `deepinsight` command."""

import gc
import os

from nbagents import QUIET_BLAS


def main() -> None:
    """Runs the command with the garbage collector held back, since nearly all that it makes is kept."""
    os.environ.update({name: value for name, value in QUIET_BLAS.items() if name not in os.environ})
    gc.set_threshold(100_000)
    from nbagents import cli

    try:
        cli.main()
    finally:
        gc.freeze()  # Or the interpreter would go through every library's objects as it exits.


if __name__ == "__main__":
    main()
