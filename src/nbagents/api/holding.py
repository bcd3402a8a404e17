"""Holding new data against what the earlier run took its tables to mean, before any script runs."""

import ast
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from itertools import islice
from pathlib import Path

from nbagents.api.lineage import parent_of
from nbagents.api.new_runs import examine
from nbagents.api.unit_changes import UnitChange
from nbagents.errors import DataInDoubt
from nbagents.records.evidence import Ledger
from nbagents.records.run_state import RunState
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.statements import from_item, leaves, merged
from nbagents.semantics.surprises import DETECTORS, lagging_table, returning_columns
from nbagents.semantics.surprises.changed_units import earlier_unit, is_same_unit, present_unit
from nbagents.semantics.surprises.table_versions import Surprise, TableVersions
from nbagents.settings import Settings
from nbagents.sources.backends import backend_for
from nbagents.sources.names import loose
from nbagents.sources.seams import Backend
from nbagents.team.meanings import Statements
from nbagents.verification.ledger import columns_used, load_ledger
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.scripts import read_script

RUNS_LOOKED_BACK = 12
"""For the season's usual volume, when each run holds one month."""


def examine_and_hold(
    statements: Statements, snapshots: Path, settings: Settings, earlier: RunFolder
) -> list[UnitChange]:
    """Gives new data its semantics, and asks about what is not as it was. Returns the units that changed."""
    state, before = statements.state, earlier.load()
    pairs = [pair for pair in zip(before.tables, state.tables, strict=True) if pair[0] != pair[1]]
    _ask(settings, (surprise for old, new in pairs for surprise in returning_columns(old, new)))
    examine(statements, snapshots, settings, earlier)
    if not pairs and _end(before) == _end(state):
        return []
    backend = backend_for(state.tables, snapshots)
    with backend.connected(settings, threading.Event(), lambda private_values: None):
        tables = list(_versions(earlier, before, state, backend, settings))
        surprises = [surprise for each in tables for detect in DETECTORS for surprise in detect(each)]
        _ask(settings, [*surprises, *_lagging(earlier, before, state, backend)])
    return [
        UnitChange(each.new.name, was.name, old, new)
        for each in tables
        for was, now in each.measures
        if (old := earlier_unit(each, was))
        and (new := present_unit(each, now))
        and not is_same_unit(old, new)
    ]


def _ask(settings: Settings, surprises: Iterable[Surprise]) -> None:
    confirmed = set(map(loose, settings.confirm)) - {""}
    if unanswered := [each for each in surprises if loose(each.confirmation) not in confirmed]:
        raise DataInDoubt([(each.text, each.choices) for each in unanswered])


def _end(state: RunState) -> date | None:
    return state.period.end if state.period else None


def _lagging(earlier: RunFolder, before: RunState, state: RunState, backend: Backend) -> Iterator[Surprise]:
    used, counted = columns_used(earlier, before), CountedTables(backend, state.semantics)
    for old, new in zip(before.tables, state.tables, strict=True):
        has_moved = old.digest != new.digest or _end(before) != _end(state)
        if before.period and state.period and has_moved and old.name in used:
            yield from lagging_table(old, before.period, counted, state.period)


def _versions(
    earlier: RunFolder, before: RunState, state: RunState, backend: Backend, settings: Settings
) -> Iterator[TableVersions]:
    ledger, used = load_ledger(earlier, before), columns_used(earlier, before)
    old_backend = backend_for(before.tables, earlier.data)
    stated = dict(leaves(merged(state.stated_in_file, state.stated)))
    known = dict(leaves(merged(before.stated_in_file, before.stated)))
    just_stated = {place for place, value in stated.items() if known.get(place) != value}
    just_stated |= {place for item in settings.means for place, _ in leaves(from_item(item, state.tables))}
    ancestors = list(islice(_ancestors(earlier, before), RUNS_LOOKED_BACK))
    # A run of format 1 has no semantics of its own.
    semantics = before.semantics if before.understanding else state.semantics
    said = _said_in_scripts(earlier, before, ledger)
    for old, new in zip(before.tables, state.tables, strict=True):
        if old.name in used and (old.digest, old.columns) != (new.digest, new.columns):
            has_rows = old_backend.gives_pandas and old_backend.version(old.name)
            yield TableVersions(
                old=old,
                new=new,
                old_semantics=semantics,
                before=CountedTables(old_backend, before.semantics) if has_rows else None,
                now=CountedTables(backend, state.semantics),
                used=used[old.name],
                scripts_say=said,
                result_units=_result_units(ledger, old.name),
                stated=stated,
                just_stated=just_stated,
                ancestors=[table for run in ancestors for table in run.tables if table.name == old.name],
            )


def _ancestors(folder: RunFolder, state: RunState) -> Iterator[RunState]:
    while parent := parent_of(folder, state):
        folder, state = parent, parent.load()
        yield state


def _said_in_scripts(folder: RunFolder, state: RunState, ledger: Ledger) -> set[str]:
    said = {entry.calculation.definition for entry in ledger.entries.values()}
    for step in state.plan.steps:
        with suppress(SyntaxError, ValueError):
            constants = (
                n for n in ast.walk(ast.parse(read_script(folder, step))) if isinstance(n, ast.Constant)
            )
            said |= {node.value for node in constants if isinstance(node.value, str)}
    return said


def _result_units(ledger: Ledger, table: str) -> dict[str, set[str]]:
    units: dict[str, set[str]] = defaultdict(set)
    for entry in ledger.entries.values():
        for column in entry.verdict.sources.get(table, ()):
            units[column] |= {entry.calculation.unit, *(field.unit for field in entry.calculation.fields)}
    return units
