"""Tries a cell inside the sandbox: `trial_script.py INPUTS`. Nothing else loads the copies."""

import json
import pickle
import sys
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

ENDING = "ending.json"
_REACHING_OUT = (
    "socket.",
    "subprocess.",
    "os.system",
    "sqlite3.connect",
    "glob.",
    "pathlib.Path.",
    "os.walk",
)


def main(inputs: Path) -> None:
    ending = Path(ENDING).resolve()
    task = json.loads((inputs / "task.json").read_bytes())
    variables: dict[str, Any] = {"__name__": "__main__", "display": print}
    for name, module in task["modules"].items():
        with suppress(Exception):  # The cell then fails with a NameError, if it needs it.
            variables[name] = import_module(module)
    for name, file in task["copies"].items():
        with suppress(Exception), (inputs / file).open("rb") as copy:
            variables[name] = pickle.load(copy)
    absent = [name for name in task["names"] if name not in variables]
    ending.write_text(json.dumps(_run(task["code"], variables, absent)))


def _run(code: str, variables: dict[str, Any], absent: list[str]) -> dict[str, Any]:
    reached: set[str] = set()
    sys.addaudithook(
        lambda event, _: reached.add(event) if event.startswith(_REACHING_OUT) and _is_direct() else None
    )
    try:
        exec(compile(code, "<cell>", "exec"), variables)
    except BaseException as error:
        causes = _causes(error)
        # pandas' error for an unknown name in a query doesn't say which.
        unknown = [cause.name for cause in causes if isinstance(cause, NameError)]
        return {
            "error": _describe(error, code),
            "variables": [name for name in absent if name in unknown or None in unknown],
            "module": error.name if isinstance(error, ModuleNotFoundError) else None,
            "is_refused": bool(reached) or any(map(_is_refusal, causes)),
        }
    return {}


def _is_direct() -> bool:
    """False while a library is being imported, when it may look around for its own files."""
    frames = traceback.walk_stack(sys._getframe())
    return not any(frame.f_code.co_filename.startswith("<frozen importlib") for frame, _ in frames)


def _is_refusal(error: BaseException) -> bool:
    # Native libraries pass the kernel's refusal on as text, in exceptions of their own.
    return isinstance(error, OSError | EOFError | MemoryError) or "Permission denied" in str(error)


def _causes(error: BaseException) -> list[BaseException]:
    causes = [error]
    while (cause := causes[-1].__cause__ or causes[-1].__context__) and cause not in causes:
        causes.append(cause)
    return causes


def _describe(error: BaseException, code: str) -> str:
    lines = code.split("\n")
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<cell>"]
    places = [
        f"line {frame.lineno}: {lines[frame.lineno - 1].strip()}" for frame in frames[-3:] if frame.lineno
    ]
    return "\n".join([*places, "".join(traceback.format_exception_only(error)).strip()])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
