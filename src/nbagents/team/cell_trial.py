"""Trying a proposed cell, confined, on copies of the variables that it names."""

import ast
import builtins
import json
import os
import re
import shutil
import sys
import traceback
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from inspect import ismodule
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from nbagents.team import trial_script
from nbagents.team.cell_names import MAGIC_LINE, as_python, names_used, parse_cell
from nbagents.team.variable_copies import MOST_BYTES, TooBig, save_copy
from nbagents.workspace.runner import ScriptJob, ScriptRunner
from nbagents.workspace.script_errors import MEGABYTE
from nbagents.workspace.temporary_folders import temporary_folder

_IPYTHONS_OWN = re.compile(r"get_ipython|In|Out|_+\d*")
_NEEDS_OUTSIDE = "it needs files, the network or something else that a trial doesn't get"


@dataclass(frozen=True)
class Trial:
    outcome: Literal["ran", "failed", "not tried"]
    detail: str = ""
    """The error, or why it wasn't tried."""
    copied: tuple[str, ...] = ()


class _Ending(BaseModel):
    error: str = ""
    variables: list[str] = []
    module: str | None = None
    is_refused: bool = False


def try_cell(code: str, namespace: Mapping[str, object], runner: ScriptRunner) -> Trial:
    try:
        nodes = list(ast.walk(parse_cell(code)))
    except SyntaxError as error:
        if MAGIC_LINE.search(as_python(code)):
            return Trial("not tried", "it uses a magic or a shell command, which needs the kernel")
        return Trial("failed", "".join(traceback.format_exception_only(error)).strip())
    if any(isinstance(node, ast.Await | ast.AsyncFor | ast.AsyncWith) for node in nodes):
        return Trial("not tried", "it awaits, which needs the kernel")
    texts = (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))
    if file := next(filter(os.path.isfile, texts), None):
        return Trial("not tried", f"it needs the file {file}, and a trial gets none of your files")
    with temporary_folder() as scratch:
        return _run(code, nodes, namespace, runner, scratch)


def _run(
    code: str, nodes: list[ast.AST], namespace: Mapping[str, object], runner: ScriptRunner, scratch: Path
) -> Trial:
    inputs, work = scratch / "inputs", scratch / "work"
    inputs.mkdir()
    named = {name: namespace[name] for name in names_used(code) if name in namespace}
    modules = {name: value.__name__ for name, value in named.items() if ismodule(value)}
    copies, too_big = _copy({name: named[name] for name in named if name not in modules}, inputs)
    if shadowing := [name for name in named if name in vars(builtins) and name not in copies | modules]:
        return _lacking(shadowing[0], too_big)
    # `import xml.dom` binds only `xml`.
    dotted = (ast.unparse(node) for node in nodes if isinstance(node, ast.Attribute))
    modules |= {name: name for name in dotted if name in sys.modules}
    known = [*named, *filter(_IPYTHONS_OWN.fullmatch, names_used(code))]
    task = {"code": as_python(code), "modules": modules, "copies": copies, "names": known}
    (inputs / "task.json").write_text(json.dumps(task))
    script = Path(shutil.copy(trial_script.__file__, inputs))
    outcome = runner.run(ScriptJob(script, [inputs], [work], scratch / "output.txt", [str(inputs)]))
    if not outcome.ok:
        return Trial("not tried", f"the trial was cut short. {outcome.error.partition('. ')[0].rstrip('.')}")
    try:
        ending = _Ending.model_validate(json.loads((work / trial_script.ENDING).read_bytes()))
    except (OSError, ValueError, ValidationError):
        return Trial("not tried", "the trial ended without a result")
    if ending.variables:
        return _lacking(ending.variables[0], too_big)
    if ending.module and _is_importable(ending.module):
        return Trial(
            "not tried", f"it needs your module {ending.module}, and a trial gets none of your files"
        )
    if ending.is_refused:
        return Trial("not tried", _NEEDS_OUTSIDE)
    copied = tuple(name for name in copies if not callable(named[name]))
    return Trial("failed" if ending.error else "ran", ending.error, copied)


def _copy(variables: Mapping[str, object], folder: Path) -> tuple[dict[str, str], set[str]]:
    """The file of each variable that was copied, and the names that were too big."""
    copies, too_big, room = {}, set(), MOST_BYTES
    for number, (name, value) in enumerate(variables.items()):
        path = folder / f"{number}.pickle"
        try:
            if save_copy(value, path, room):
                copies[name], room = path.name, room - path.stat().st_size
        except TooBig:
            too_big.add(name)
    return copies, too_big


def _lacking(name: str, too_big: set[str]) -> Trial:
    if name in too_big:
        return Trial(
            "not tried", f"{name} is too big to copy (a trial takes {MOST_BYTES // MEGABYTE} MB in all)"
        )
    return Trial("not tried", f"it needs {name}, which is not a table, a plain value or an installed library")


def _is_importable(module: str) -> bool:
    # Looking for a submodule would import its package into the kernel.
    return module in sys.modules or (module.isidentifier() and find_spec(module) is not None)
