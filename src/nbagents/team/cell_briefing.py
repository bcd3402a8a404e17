"""Choosing what the cell helper sees of a notebook, masked and within a fixed size."""

import builtins
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from inspect import ismodule

from nbagents.agent import Models, shorten
from nbagents.agent.tokens import ends_of, fits
from nbagents.errors import InputError
from nbagents.team.cell_names import names_set, names_used, words_in
from nbagents.team.roles.cell_helper import CellBrief, HelpKind
from nbagents.team.variable_privacy import VariableMasker, is_eager_table
from nbagents.team.variable_shapes import describe_variable, outline_table

TRACEBACK_TOKENS = 700
_EARLIER_CELLS = 4
_EARLIER_CELL_TOKENS = 400
_VARIABLES = 20
_VARIABLES_TOKENS = 3000


@dataclass(frozen=True)
class UserCell:
    source: str
    label: str
    """What the user calls it, such as "cell [3]"."""
    traceback: str = ""
    has_run: bool = True


@dataclass(frozen=True)
class HelpRequest:
    kind: HelpKind
    text: str
    cell: UserCell | None
    """The cell to fix or explain."""
    others: Sequence[UserCell]
    """The notebook's other cells, the latest first."""
    namespace: Mapping[str, object]


@dataclass(frozen=True)
class Briefing:
    brief: CellBrief
    contents: list[str]
    """What the brief holds, in words for the user."""


def masked_within(models: Models, text: str, limit: int, first: Callable[[str], str] = str) -> str:
    """Masks before cutting, as half an address would be missed. `first` is a stricter masking."""
    return shorten(models.mask(first(models.redact(ends_of(text, limit)))), limit)


def prepare_briefing(request: HelpRequest, models: Models, masker: VariableMasker) -> Briefing:
    cell = request.cell or UserCell("", "")
    namespace, limit = request.namespace, models.settings.request_limit
    if request.kind == "fix" and not fits(cell.source, limit):
        raise InputError(
            f"That cell has more than {limit:,} tokens, and a fix needs all of it. "
            "Split the cell, or raise --request-limit."
        )
    used = names_used(cell.source)
    asked = [word for word in words_in(request.text) if word in namespace]
    earlier = _cells_that_set({*used, *asked}, request) if request.cell else []
    indirect = [name for other in earlier for name in names_used(other.source)]
    named = [*asked, *used, *_misspelt(cell, used, namespace), *indirect]
    names = [name for name in dict.fromkeys(named) if name in namespace][:_VARIABLES]
    mentioned = set(words_in(f"{request.text} {cell.source} {cell.traceback}"))
    shapes = {name: describe_variable(name, namespace[name], masker, mentioned) for name in names}
    outlines: dict[str, str] = {}
    if request.kind == "code" and not any(is_eager_table(namespace[name]) for name in names):
        tables = [name for name, value in namespace.items() if is_eager_table(value)][-_VARIABLES:]
        outlines = {name: outline_table(name, namespace[name]) for name in tables}
    share = _VARIABLES_TOKENS // max(1, sum(is_eager_table(namespace[name]) for name in shapes | outlines))
    variables = "\n".join(masked_within(models, text, share) for text in (shapes | outlines).values())
    brief = CellBrief(
        earlier_cells="\n".join(_as_earlier(other, models) for other in earlier),
        variables=shorten(variables, _VARIABLES_TOKENS + 500),
        cell=_fenced(
            models.mask(cell.source) if request.kind == "fix" else masked_within(models, cell.source, limit)
        ),
        traceback=masked_within(models, cell.traceback, TRACEBACK_TOKENS, masker.mask_strictly),
        request=masked_within(models, request.text, limit, masker.mask_request),
    )
    shown = [name for name in names if not (ismodule(namespace[name]) or callable(namespace[name]))]
    contents = [
        "your request" if request.text else "",
        f"{cell.label} with its traceback" if cell.traceback else cell.label,
        *(other.label for other in earlier),
        f"the shapes and a few values of {', '.join(shown)}" if shown else "",
        f"the columns of {', '.join(outlines)}" if outlines else "",
    ]
    return Briefing(brief, list(dict.fromkeys(filter(None, contents))))


def _cells_that_set(names: set[str], request: HelpRequest) -> list[UserCell]:
    """The latest cells that made or changed these variables, in order, or would make a missing one."""
    found: dict[str, UserCell] = {}
    for cell in request.others:
        if len(found) == _EARLIER_CELLS or not names:
            break
        if names.isdisjoint(words_in(cell.source)):
            continue
        bound, changed = names_set(cell.source)
        if names & (bound | changed if cell.has_run else bound - request.namespace.keys()):
            found.setdefault(cell.source, cell)
            names = names if cell.traceback else names - bound
    return list(reversed(found.values()))


def _misspelt(cell: UserCell, used: Sequence[str], namespace: Mapping[str, object]) -> list[str]:
    """The variables that the cell's unknown names may have meant."""
    known = {*namespace, *vars(builtins), *names_set(cell.source)[0]}
    unknown = [name for name in used if name not in known][:_VARIABLES] if cell.traceback else []
    return [close for name in unknown for close in get_close_matches(name, list(namespace), n=1, cutoff=0.8)]


def _as_earlier(cell: UserCell, models: Models) -> str:
    code = _fenced(masked_within(models, cell.source, _EARLIER_CELL_TOKENS))
    if cell.traceback:
        return f"This one failed:\n{code}"
    return code if cell.has_run else f"This one hasn't run:\n{code}"


def _fenced(source: str) -> str:
    return f"```python\n{source}\n```" if source else ""
