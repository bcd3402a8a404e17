"""A data analyst in Jupyter. Names load on first use, so that `%load_ext nbagents` is quick."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nbagents.api import Run, analyze, audit, refresh, resume, scan
    from nbagents.errors import InputError, NbagentsError
    from nbagents.sources.inputs import read_table

__all__ = [
    "InputError",
    "NbagentsError",
    "Run",
    "analyze",
    "audit",
    "read_table",
    "refresh",
    "resume",
    "scan",
]

QUIET_BLAS = {"OPENBLAS_THREAD_TIMEOUT": "20"}
"""For our own processes. Without it, each of OpenBLAS's threads spins for a while whenever it is idle."""

_HOMES = {"read_table": "sources.inputs", "InputError": "errors", "NbagentsError": "errors"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'nbagents' has no attribute {name!r}")
    return getattr(import_module(f"nbagents.{_HOMES.get(name, 'api')}"), name)


def load_ipython_extension(shell: Any) -> None:
    """Registers the magics, for `%load_ext nbagents`."""
    import_module("nbagents.notebook").register(shell)
