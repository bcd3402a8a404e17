"""Reading a refresh's new data and recorded sources, into the state of a run that isn't stored yet."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from nbagents.api.lineage import link_to_parent
from nbagents.api.reopening import fingerprint
from nbagents.errors import DataInDoubt
from nbagents.records.run_state import RunState
from nbagents.records.tables import Column, Table
from nbagents.settings import Settings
from nbagents.sources.inputs import Inputs, read_inputs
from nbagents.sources.project import Project
from nbagents.sources.reading_notes import note
from nbagents.sources.rereading import Rereading
from nbagents.verification.ledger import columns_used
from nbagents.workspace.folder import RunFolder
from nbagents.workspace.storage import file_digest
from nbagents.workspace.temporary_folders import temporary_folder


@dataclass(frozen=True)
class NewData:
    state: RunState
    snapshots: Path
    """Of the tables that were read."""
    earlier: RunFolder
    kept: dict[str, str]
    """The notice on each table that keeps its snapshot."""

    @contextmanager
    def all_snapshots(self) -> Iterator[Path]:
        """Those of the kept tables too. Afterwards only what differs is left, so that runs share the rest."""
        olds = [path for table in self.state.tables if (path := self.earlier.snapshot(table.name)).is_file()]
        for old in olds:
            if not (self.snapshots / old.name).exists():
                shutil.copyfile(old, self.snapshots / old.name)
        yield self.snapshots
        for old in olds:
            if file_digest(old) == file_digest(self.snapshots / old.name):
                (self.snapshots / old.name).unlink()


@contextmanager
def reading_new_data(
    earlier: RunFolder, data: Any, settings: Settings, out: Path, variables: Mapping[str, object]
) -> Iterator[NewData]:
    """Reads `data`, and the other tables' recorded sources. A table with neither keeps its snapshot."""
    state = earlier.load()
    again = Rereading(project := Project.of(earlier, state), variables)
    with temporary_folder() as snapshots:
        inputs = read_inputs(data, snapshots, settings, project.from_here(state.tables), again=again)
        inputs = Inputs(project.to_store(inputs.tables), inputs.parameters)
        _require_what_was_read(earlier, state, inputs.tables)
        kept = [table for table in state.tables if table.name not in [new.name for new in inputs.tables]]
        notices = {table.name: _keep(table, again.refusals.get(table.name), inputs.tables) for table in kept}
        _take_in(state, inputs, settings)
        link_to_parent(state, earlier, out)
        yield NewData(state, snapshots, earlier, notices)


def _keep(table: Table, why: str | None, read: list[Table]) -> str:
    """Notes in a table that it wasn't read again, and gives the notice."""
    if (decision := note("not_read_again", caution=True)) not in table.decisions:
        table.decisions.append(decision)
    repeating = {(new.name, c.name) for new in read for c in new.columns if c.distinct + c.missing < new.rows}
    table.joins = [join for join in table.joins if (join.table, join.key) not in repeating]
    why = why or f"{table.source} is no longer where it was. Name it as --data {table.name}=PATH."
    return f"{table.name} was not read again, and keeps its earlier snapshot. {why}"


def _take_in(state: RunState, inputs: Inputs, settings: Settings) -> None:
    new = {table.name: table for table in inputs.tables}
    for old in (table for table in state.tables if table.name in new):
        # Joins are looked for only among the tables that are read together.
        names = {column.name for column in new[old.name].columns}
        new[old.name].joins += [join for join in old.joins if join.table not in new and join.column in names]
    state.tables = [new.get(table.name, table) for table in state.tables]
    state.parameters |= inputs.parameters
    state.excluded = list(dict.fromkeys([*state.excluded, *settings.exclude]))
    state.created, state.calls, state.scan = datetime.now().astimezone(), [], None
    state.period = state.period and state.period.for_new_data()
    state.fingerprint = fingerprint(state, settings)


def _require_what_was_read(earlier: RunFolder, state: RunState, tables: list[Table]) -> None:
    old, used = {table.name: table for table in state.tables}, columns_used(earlier, state)
    if asked := [q for new in tables for q in _lost_columns(old[new.name], new, used.get(new.name, set()))]:
        raise DataInDoubt(asked)


def _lost_columns(old: Table, new: Table, used: set[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """A question on each used column that is now missing, of another type, or in doubt."""
    columns = {column.name: column for column in new.columns}
    gained = [name for name in columns if name not in {column.name for column in old.columns}]
    gained = [name for name in gained if name != getattr(new.origin, "column", "")]
    hint = f" If it is now called {' or '.join(gained[:3])}, give it its earlier name." if gained else ""
    in_doubt = {decision.column for decision in old.decisions if decision.unsettled}
    for was in (column for column in old.columns if column.name in used):
        notes = [decision for decision in new.decisions if decision.column == was.name]
        doubts = [decision for decision in notes if decision.unsettled and was.name not in in_doubt]
        # Tables that were combined can't be taken apart under scripts that were written for one.
        options = [option for d in doubts for option in d.options if option not in ("", "--read combine=no")]
        answers = {f"Read it with {option.removeprefix('--read ')}": option for option in options}
        if (now := columns.get(was.name)) is None:
            yield f"{new.source} has no column {was.name!r}, which the analysis uses.{hint}", {}
        elif now.missing < new.rows and _family(now) != _family(was):
            why = [f"{d.text} {d.option}" for d in notes]
            yield " ".join([f"{was.name!r} was {was.type} and is now {now.type}.", *why]), answers
        elif doubts:
            texts = " ".join(decision.text for decision in doubts)
            yield f"{new.source}: {texts} The analysis uses {was.name}.{hint}", answers


def _family(column: Column) -> str:
    return {"integer": "number", "datetime": "date"}.get(column.type, column.type)
