"""The variables that a cell or a request names, and those that a cell sets."""

import ast
import re
import warnings

_IDENTIFIER = r"[^\W\d]\w*"
_WITHOUT_EFFECT = re.compile(r"^%%time\b.*|^%(?:matplotlib|config)\b.*|(?<![^\n])%time +", re.MULTILINE)
MAGIC_LINE = re.compile(r"^([ \t]*(?:[\w.]+ *= *)?)(?:%%?[A-Za-z]|!(?!=)).*", re.MULTILINE)


def as_python(source: str) -> str:
    """The cell without the magics that only time it or set up its display. Lines keep their numbers."""
    return _WITHOUT_EFFECT.sub("", source)


def parse_cell(source: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(as_python(source), "<cell>")


def words_in(text: str) -> list[str]:
    """Whatever could be a name. Korean and Japanese join their particles to one."""
    return list(dict.fromkeys(re.findall(_IDENTIFIER, text) + re.findall(_IDENTIFIER, text, re.ASCII)))


def names_used(source: str) -> list[str]:
    """In a cell that isn't Python, every word."""
    try:
        nodes = ast.walk(parse_cell(source))
    except (SyntaxError, ValueError, RecursionError):
        return words_in(source)
    names = [node.id for node in nodes if isinstance(node, ast.Name)]
    in_queries = re.findall(rf"(?<!\w)@({_IDENTIFIER})", source)
    return list(dict.fromkeys(names + in_queries))


def names_set(source: str) -> tuple[set[str], set[str]]:
    """The names that a cell gives a new value, and those whose items or attributes it assigns."""
    bound: set[str] = set()
    changed: set[str] = set()
    try:
        nodes: list[ast.AST] = [parse_cell(MAGIC_LINE.sub(r"\1None", as_python(source)))]
    except (SyntaxError, ValueError, RecursionError):
        return bound, changed
    while nodes:
        match node := nodes.pop():
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Name(id=name, ctx=ast.Store()):
                bound.add(name)
            case ast.Subscript(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                changed.update(words_in(ast.unparse(node))[:1])
            case _:
                nodes.extend(ast.iter_child_nodes(node))
    return bound, changed
