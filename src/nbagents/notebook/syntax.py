"""Input transformers: one gets a request past IPython's syntax, one makes a cell wait for its run."""

import ast
import re
import tokenize
from collections.abc import Iterator

from IPython.core.interactiveshell import InteractiveShell

from nbagents.notebook.kernel import Execution, hears_clicks_while_awaiting

RUNNING_MAGICS = ("deepinsight", "deepinsight_resume", "deepinsight_refresh")

_LINE_MAGIC = re.compile(r"(?P<before>\s*(?:[\w.]+\s*=\s*)?)%(?P<name>deepinsight\w*)\s(?P<line>.*)\s*")
_CELL_MAGIC = re.compile(r"\s*%%deepinsight(?!\S)(?P<line>.*)\n?(?P<cell>(?s:.*))")
_CALL = "get_ipython().run_line_magic"
_AWAITED = "await get_ipython().magics_manager.registry['DeepInsightMagics'].awaited"


def keep_requests_verbatim(lines: list[str]) -> list[str]:
    """Turns our magics into calls, before IPython takes a final `?` or backslash for its own syntax."""
    text = "".join(lines)
    if "%deepinsight" not in text:
        return lines
    if whole := _CELL_MAGIC.fullmatch(text):
        request = f"{whole['line']}\n{whole['cell']}"
        return [f"{_CALL}('deepinsight', {request!r})\n"]
    if text.lstrip().startswith("%%"):
        return lines
    rewritten: list[str] = []
    for line in lines:
        magic = _LINE_MAGIC.fullmatch(line)
        if magic and not _ends_inside_string(rewritten):
            line = f"{magic['before']}{_CALL}({magic['name']!r}, {magic['line']!r})\n"
        rewritten.append(line)
    return rewritten


def _ends_inside_string(lines: list[str]) -> bool:
    python = (line for line in lines if not line.lstrip().startswith(("%", "!")))
    try:
        list(tokenize.generate_tokens(lambda: next(python, "")))
    except (tokenize.TokenError, SyntaxError) as error:
        return "multi-line" in str(error) and "statement" not in str(error)
    return False


class AwaitRuns:
    """Awaits the magics that start a run, so that Run All waits while clicks still get through."""

    def __init__(self, shell: InteractiveShell) -> None:
        self._shell = shell
        self._started: str | None = None
        shell.events.register("pre_execute", self._note_start)

    def _note_start(self) -> None:
        self._started = Execution.current(self._shell).id

    def __call__(self, lines: list[str]) -> list[str]:
        if not any("_magic('deepinsight" in line for line in lines):
            return lines
        execution = Execution.current(self._shell)
        # The body of %%time or %%capture is transformed once its cell has started, and can't await.
        is_nested = execution.id == self._started
        if is_nested or not (execution.has_front_end and self._shell.autoawait):
            return lines
        return await_runs(lines) if hears_clicks_while_awaiting() else lines


def await_runs(lines: list[str]) -> list[str]:
    try:
        calls = list(_run_calls(ast.parse("".join(lines))))
    except SyntaxError:
        return lines
    lines = "".join(lines).split("\n")
    for call in calls:
        lines[call.lineno - 1] = lines[call.lineno - 1].replace(_CALL, _AWAITED, 1)
    return "\n".join(lines).splitlines(keepends=True)


def _run_calls(node: ast.AST) -> Iterator[ast.Call]:
    """The statements that call a running magic, outside any function or class."""
    call = node.value if isinstance(node, ast.Expr | ast.Assign) else None
    if isinstance(call, ast.Call) and ast.unparse(call.func) == _CALL:
        if call.args and getattr(call.args[0], "value", None) in RUNNING_MAGICS:
            yield call
    elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        for child in ast.iter_child_nodes(node):
            yield from _run_calls(child)
