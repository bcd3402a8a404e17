"""Carrying a column's new unit into the scripts and metrics that had typed the old one."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from nbagents.errors import InputError
from nbagents.records.evidence import LedgerEntry
from nbagents.records.run_state import RunState
from nbagents.semantics.statements import merged
from nbagents.semantics.surprises.changed_units import is_same_unit
from nbagents.verification.ledger import load_ledger
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.scripts import read_script, save_script

_SHOWN_ARGUMENTS = ("unit", "title", "labels")
_WORD = re.compile(r"[^\s/(),.:;'\"{}\[\]]+")


@dataclass(frozen=True)
class UnitChange:
    table: str
    column: str
    old: str
    new: str

    def applied_to(self, text: str) -> str:
        """Such as "EUR/order" as "USD/order"."""
        text = re.sub(rf"(?<!\w){re.escape(self.old)}(?!\w)", lambda _: self.new, text)
        return _WORD.sub(lambda word: self.new if is_same_unit(word[0], self.old) else word[0], text)

    def is_typed_in(self, entry: LedgerEntry) -> bool:
        units = [entry.calculation.unit, *(field.unit for field in entry.calculation.fields)]
        return any(self.applied_to(unit) != unit for unit in units)

    def bears_on(self, entry: LedgerEntry) -> bool:
        return self.column in entry.verdict.sources.get(self.table, ())


def change_metrics(state: RunState, changes: Sequence[UnitChange]) -> None:
    for name, metric in state.semantics.metrics.items():
        for change in (change for change in changes if change.column in metric.sql):
            if (unit := change.applied_to(metric.unit)) != metric.unit:
                metric.unit = unit
                state.stated = merged(state.stated, {"metrics": {name: metric.model_dump()}})


def change_scripts(draft: RunFolder, earlier: RunFolder, changes: Sequence[UnitChange]) -> None:
    """Retypes the unit in each script where it can only have meant the columns that changed."""
    if not changes or (state := earlier.load()).mode == "standard":  # Its scripts are written anew.
        return
    before = load_ledger(earlier, state)
    for step in state.plan.steps:
        for change in {(each.old, each.new): each for each in changes}.values():
            alike = [each for each in changes if (each.old, each.new) == (change.old, change.new)]
            typed = [
                e for e in before.entries.values() if e.step.number == step.number and change.is_typed_in(e)
            ]
            if typed and all(any(each.bears_on(entry) for each in alike) for entry in typed):
                with suppress(SyntaxError):
                    save_script(draft, step, _retyped(read_script(draft, step), change))


def require_new_units(draft: RunFolder, earlier: RunFolder, changes: Sequence[UnitChange]) -> None:
    """No result may put the old unit on the new amounts."""
    if not changes:
        return
    before, after = (load_ledger(folder, folder.load()) for folder in (earlier, draft))
    for change in changes:
        for name, entry in after.entries.items():
            rests_on_it = change.bears_on(entry) or (
                name in before.entries and change.bears_on(before.entries[name])
            )
            if rests_on_it and entry.step.state == "done" and change.is_typed_in(entry):
                raise InputError(
                    f"{change.table}.{change.column} is now in {change.new}, but {entry.script} still gives "
                    f"{name} in {change.old}. Correct its unit there and refresh again, or start a new run. "
                    "Nothing was changed."
                )


def _retyped(script: str, change: UnitChange) -> str:
    arguments = [
        n for n in ast.walk(ast.parse(script)) if isinstance(n, ast.keyword) and n.arg in _SHOWN_ARGUMENTS
    ]
    values = [v for a in arguments for v in (a.value.values if isinstance(a.value, ast.Dict) else [a.value])]
    texts = [node for node in values if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    lines = script.encode().splitlines(keepends=True)
    for node in sorted(texts, key=lambda node: (node.lineno, node.col_offset), reverse=True):
        if node.lineno == node.end_lineno and (text := change.applied_to(str(node.value))) != node.value:
            line = lines[node.lineno - 1]
            lines[node.lineno - 1] = (
                line[: node.col_offset] + repr(text).encode() + line[node.end_col_offset :]
            )
    return b"".join(lines).decode()
