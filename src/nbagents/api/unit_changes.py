"""Carrying a column's new unit into the scripts and metrics that had typed the old one."""

import ast
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

import sqlglot

from nbagents.errors import InputError
from nbagents.records.evidence import LedgerEntry
from nbagents.records.run_state import RunState
from nbagents.report.markdown import rewritten
from nbagents.semantics.statements import merged
from nbagents.semantics.surprises.changed_units import is_same_unit
from nbagents.sources.files.column_types.currencies import plain_currency
from nbagents.verification.ledger import load_ledger
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.scripts import read_script, save_script
from nbagents.workspace.storage import write_atomically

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
    """Gives the new unit to each metric that is computed from a column that changed."""
    for name, metric in state.semantics.metrics.items():
        columns = sqlglot.parse_one(metric.sql, dialect="duckdb").find_all(sqlglot.exp.Column)
        used = {(column.table, column.name) for column in columns}
        for change in (change for change in changes if (change.table, change.column) in used):
            if (unit := change.applied_to(metric.unit)) != metric.unit:
                metric.unit = unit
                state.stated = merged(state.stated, {"metrics": {name: metric.model_dump()}})


def change_scripts(draft: RunFolder, earlier: RunFolder, changes: Sequence[UnitChange]) -> None:
    """Retypes the unit in each script where it can only have meant the columns that changed."""
    if not changes or (state := earlier.load()).mode == "standard":  # Its scripts are written anew.
        return
    before = load_ledger(earlier, state)
    for change in {(each.old, each.new): each for each in changes}.values():
        alike = [each for each in changes if (each.old, each.new) == (change.old, change.new)]
        typed = [entry for entry in before.entries.values() if change.is_typed_in(entry)]
        unaffected = {e.step.number for e in typed if not any(each.bears_on(e) for each in alike)}
        definitions = {entry.calculation.definition for entry in typed}
        for step in map(state.plan.step, {entry.step.number for entry in typed} - unaffected):
            with suppress(SyntaxError):
                save_script(draft, step, _retyped(read_script(draft, step), change, definitions))
        if state.delivery and not unaffected and plain_currency(change.old):
            _reword(draft, state.delivery.text_file, change)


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


def _reword(draft: RunFolder, text_file: str, change: UnitChange) -> None:
    """A heading such as "Revenue in EUR" follows too. References stay as they are."""
    text = draft.text(text_file)
    if (reworded := rewritten(text, words=change.applied_to)) != text:
        draft.keep_copy(draft.path / text_file)
        write_atomically(draft.path / text_file, reworded)


def _retyped(script: str, change: UnitChange, definitions: Collection[str]) -> str:
    tree = ast.parse(script)
    arguments = [n for n in ast.walk(tree) if isinstance(n, ast.keyword) and n.arg in _SHOWN_ARGUMENTS]
    values = [v for a in arguments for v in (a.value.values if isinstance(a.value, ast.Dict) else [a.value])]
    texts = [node for node in values if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    texts += [n for n in ast.walk(tree) if isinstance(n, ast.Constant) and n.value in definitions]
    lines = script.encode().splitlines(keepends=True)
    for node in sorted(set(texts), key=lambda node: (node.lineno, node.col_offset), reverse=True):
        if node.lineno == node.end_lineno and (text := change.applied_to(str(node.value))) != node.value:
            line = lines[node.lineno - 1]
            lines[node.lineno - 1] = (
                line[: node.col_offset] + repr(text).encode() + line[node.end_col_offset :]
            )
    return b"".join(lines).decode()
