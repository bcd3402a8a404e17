"""coder_analysis_utils.py: a section per step, so that no step changes a helper under another."""

import ast
import builtins
import re
from importlib.util import find_spec

from nbagents.errors import InputError
from nbagents.language.python_syntax import parse_python
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import read_utf8, write_atomically

_PREAMBLE = '''"""Functions that this run's scripts share."""

from __future__ import annotations

from nbagents import kit
'''
_MARK = re.compile(r"^# Step (\d+)\n", re.MULTILINE)
_IMPORTS = ast.Import | ast.ImportFrom


def save_helpers(folder: RunFolder, step: int, code: str) -> None:
    """Replaces the step's own section. The caller holds the run's lock."""
    preamble, sections = _sections(folder)
    sections.pop(step, None)
    others = [statement for text in (preamble, *sections.values()) for statement in parse_python(text).body]
    taken = {name: ast.unparse(statement) for statement in others for name in _bound(statement)}
    try:
        compile(f"pass\n{code}", "helpers", "exec", dont_inherit=True)
    except SyntaxError as error:
        raise InputError(f"The helpers don't compile: {error.msg}.") from None
    code = _with_docstring_as_comment(code)
    for statement in parse_python(code).body:
        _refuse_side_effects(statement)
        for name in _bound(statement):
            repeats_import = isinstance(statement, _IMPORTS) and taken.get(name) == ast.unparse(statement)
            if (name in taken or hasattr(builtins, name)) and not repeats_import:
                raise InputError(f"The helper name {name!r} is taken. Choose another.")
    sections[step] = _MARK.sub("", code)
    _write(folder, preamble, sections)


def remove_helpers(folder: RunFolder, step: int) -> None:
    """Removes a step's section. Its imports move to the top if other sections may count on them."""
    preamble, sections = _sections(folder)
    if step in sections:
        imports = [node for node in parse_python(sections.pop(step)).body if isinstance(node, _IMPORTS)]
        wanted = _free_names(parse_python("\n".join(sections.values())))
        kept = [ast.unparse(node) for node in imports if _bound(node) & wanted]
        _write(folder, "\n".join([preamble.rstrip(), *kept]), sections)


def steps_with_helpers(folder: RunFolder, helpers: list[str]) -> set[int]:
    """The steps whose sections hold any of what `helpers_used` gave."""
    sections = _sections(folder)[1] if helpers else {}
    return {
        step for step, text in sections.items() if {*map(ast.unparse, parse_python(text).body)} & set(helpers)
    }


def _write(folder: RunFolder, preamble: str, sections: dict[int, str]) -> None:
    parts = [f"# Step {number}\n{text.strip()}\n" for number, text in sorted(sections.items())]
    write_atomically(folder.helpers, "\n\n".join([preamble.rstrip() + "\n", *parts]))


def own_helpers(folder: RunFolder, step: int) -> str:
    return _sections(folder)[1].get(step, "")


def helper_signatures(folder: RunFolder, steps: list[int]) -> list[str]:
    sections = _sections(folder)[1]
    return [
        f"{node.name}({ast.unparse(node.args)}) " + (ast.get_docstring(node) or "").partition("\n")[0]
        for step in steps
        for node in parse_python(sections.get(step, "")).body
        if isinstance(node, ast.FunctionDef)
    ]


def helpers_used(folder: RunFolder, script: str) -> list[str]:
    """The code that a script's results rest on. Helpers that it doesn't reach may change freely."""
    if folder.helpers.stem not in script or not folder.helpers.is_file():
        return []
    text = read_utf8(folder.helpers)
    try:
        statements, tree = parse_python(text).body, parse_python(script)
    except SyntaxError:
        return [text]
    wanted = _free_names(tree) | {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    wanted |= {node.name for node in ast.walk(tree) if isinstance(node, ast.alias)}
    used: list[ast.stmt] = []
    while reached := [s for s in statements if s not in used and (_bound(s) & wanted or not _bound(s))]:
        used += reached
        wanted |= {name for statement in reached for name in _free_names(statement)}
    return sorted({ast.unparse(statement) for statement in used if not isinstance(statement, _IMPORTS)})


def imports_behind(folder: RunFolder, script: str, helpers: list[str]) -> list[str]:
    """The imports in the helpers' file that a script, or what `helpers_used` gave for it, may rely on."""
    if folder.helpers.stem not in script or not folder.helpers.is_file():
        return []
    try:
        statements = parse_python(read_utf8(folder.helpers)).body
    except SyntaxError:
        return []
    words = {"*", *re.findall(r"\w+", " ".join([script, *helpers]))}
    return sorted({ast.unparse(s) for s in statements if isinstance(s, _IMPORTS) and _bound(s) & words})


def _sections(folder: RunFolder) -> tuple[str, dict[int, str]]:
    text = read_utf8(folder.helpers) if folder.helpers.is_file() else _PREAMBLE
    preamble, *rest = _MARK.split(text)
    return preamble, {int(number): code for number, code in zip(rest[::2], rest[1::2], strict=True)}


def _with_docstring_as_comment(code: str) -> str:
    """A statement that binds no name bears on every script, so it would void the other steps' verdicts."""
    tree = parse_python(code)
    if (docstring := ast.get_docstring(tree)) is None:
        return code
    comment = "\n".join(f"# {line}".rstrip() for line in docstring.splitlines())
    return code.replace(ast.get_source_segment(code, tree.body[0]) or "", comment, 1)


def _bound(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, _IMPORTS):
        return {alias.asname or alias.name.partition(".")[0] for alias in statement.names}
    if isinstance(statement, ast.Assign):
        return {target.id for target in statement.targets if isinstance(target, ast.Name)}
    return set()


def _free_names(tree: ast.AST) -> set[str]:
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    local = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    local |= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    # A default is read outside its function, as in `def net(rows, rate=rate)`.
    signatures = [node for node in ast.walk(tree) if isinstance(node, ast.arguments)]
    in_defaults = {node.id for each in signatures for node in ast.walk(each) if isinstance(node, ast.Name)}
    return ({node.id for node in names} - local) | in_defaults


def _refuse_side_effects(statement: ast.stmt) -> None:
    """Refuses what would run or fail on import, since every script imports the whole file."""
    if isinstance(statement, _IMPORTS):
        modules = [statement.module or "."] if isinstance(statement, ast.ImportFrom) else []
        for module in modules or [alias.name for alias in statement.names]:
            if module == "." or find_spec(module.partition(".")[0]) is None:
                raise InputError(f"The library {module} is not installed.")
        return
    is_constant = (
        isinstance(statement, ast.Assign)
        and all(isinstance(target, ast.Name) for target in statement.targets)
        and not any(isinstance(node, ast.Call | ast.Name) for node in ast.walk(statement.value))
    )
    if not (is_constant or isinstance(statement, ast.FunctionDef)):
        raise InputError("Helpers may hold only imports, functions and literal constants as NAME = value.")
