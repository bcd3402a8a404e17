"""The tables that a run made for the user: a preview of each, and a variable where the request names one."""

import builtins
import keyword
import re
import weakref
from collections.abc import Mapping, MutableMapping
from dataclasses import replace

from nbagents import api
from nbagents.records.evidence import LedgerEntry
from nbagents.records.run_state import RunState
from nbagents.report.html.results_html import results_html
from nbagents.report.shown_results import ShownResult, show_result

# Outside backticks, only an underscore tells a variable's name from a word.
_NAME = re.compile(r"`(\w+)`|\b([A-Za-z][A-Za-z0-9]*_[A-Za-z0-9_]+)", re.ASCII)

_bindings: dict[str, tuple[str, weakref.ref[object]]] = {}
"""Each variable that was bound, with who asked for it and the table that it was given."""


def bind_results(
    run: api.Run, namespace: MutableMapping[str, object], asker: str | None = None
) -> dict[str, str]:
    """Binds each table that the request names, if the name is free or was bound for the same `asker`.

    `asker` is the asking cell's id. Where there is none, the request stands for it.
    Returns the variable of each result that was bound.
    """
    state, bound = run.state, {}
    asker = asker or state.request
    for variable, entry in _requested(state, _own_tables(run, state)).items():
        if variable in namespace and not was_bound(variable, namespace, asker):
            continue
        if entry.verdict.is_usable:
            namespace[variable] = table = run[entry.name]
            _bindings[variable], bound[entry.name] = (asker, weakref.ref(table)), variable
        else:
            # The cells below must not go on with an earlier table as if it were this one.
            namespace.pop(variable, None)
    return bound


def was_bound(name: str, namespace: Mapping[str, object], asker: str) -> bool:
    """Whether a variable still holds what was bound for `asker`, and so is that request's output."""
    if name not in namespace or name not in _bindings:
        return False
    owner, table = _bindings[name]
    return owner == asker and namespace[name] is not None and table() is namespace[name]


def tables_html(run: api.Run, bound: Mapping[str, str]) -> str:
    """The run's derived tables, and any other that was `bound`, each with its verdict and how to get it."""
    return results_html(_shown_tables(run, bound))


def tables_text(run: api.Run, bound: Mapping[str, str]) -> str:
    """The same as plain text."""
    return "\n".join(map(str, _shown_tables(run, bound)))


def _shown_tables(run: api.Run, bound: Mapping[str, str]) -> list[ShownResult]:
    folder, state = run.files, run.state
    tables, shown = _own_tables(run, state), []
    wanted = {entry.name: variable for variable, entry in _requested(state, tables).items()}
    for entry in (e for e in tables if e.calculation.kind == "derived" or e.name in bound):
        result, remark = show_result(folder, entry), ""
        if entry.name in bound:
            remark = f"It is in the variable {bound[entry.name]}."
        elif entry.name in wanted and not entry.verdict.is_usable:
            remark = f"So it was not put in {wanted[entry.name]}."
        elif entry.name in wanted:
            remark = f"It was not put in {wanted[entry.name]}, since no variable of yours is ever replaced."
        shown.append(replace(result, reason=f"{result.reason} {remark}".strip()))
    return shown


def _own_tables(run: api.Run, state: RunState) -> list[LedgerEntry]:
    """Those of a finished run, without what it inherited."""
    entries = run.ledger().entries.values() if state.status == "finished" else []
    return [e for e in entries if e.calculation.is_frame and e.step.number not in state.inherited_steps]


def _requested(state: RunState, tables: list[LedgerEntry]) -> dict[str, LedgerEntry]:
    """The table for each name in the request. Results are in snake_case, so cleanOrders is clean_orders."""
    by_name = {_loose(entry.calculation.name): entry for entry in tables}
    taken = {*vars(builtins), *keyword.kwlist, *(c.name for table in state.tables for c in table.columns)}
    names = (ticked or bare for ticked, bare in _NAME.findall(f"{state.request}\n{state.clarification}"))
    return {
        n: by_name[_loose(n)] for n in names if _loose(n) in by_name and n.isidentifier() and n not in taken
    }


def _loose(name: str) -> str:
    return name.replace("_", "").lower()
