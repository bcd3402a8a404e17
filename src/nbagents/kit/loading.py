"""Reading a run's tables, parameters and earlier results. Each read is noted with the step's records."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from nbagents.kit.running_step import current
from nbagents.records.results import EVERYTHING, Assumption
from nbagents.semantics.cleaning import Cleaning
from nbagents.sources.snapshots.pandas_loader import frame_batches, load_frame
from nbagents.verification.binding import cleaning_in, cutoff_in
from nbagents.verification.result_cells import to_value


def load(name: str, columns: Sequence[str] | None = None, keep: str | Sequence[str] = ()) -> Any:
    """A table as a DataFrame: of pandas, or of PySpark for a table on Spark.

    A source table comes without the rows and the missing marks that the run's semantics leave out.
    A ready-made step also gets none after the end of a stated period.

    Args:
        name: A source table, or one that this step or a step it builds on derived.
        columns: The only columns to load.
        keep: The columns whose left-out rows and marks are wanted all the same, or "*" for the table as read.
    """
    running = current()
    if name not in running.scope.tables:
        return running.watched(name, load_frame(_derived(name), columns), columns)
    frame = _cleaning(name, keep).frame(
        running.load_table, columns, running.backend.dialect, _later_rows(name)
    )
    return running.watched(name, frame, columns)


def batches(
    name: str, columns: Sequence[str] | None = None, keep: str | Sequence[str] = ()
) -> Iterator[pd.DataFrame]:
    """A table that is too big for memory, a part at a time. The arguments are those of `load`."""
    running = current()
    if not running.backend.gives_pandas:
        raise ValueError(f"The tables stay {running.backend.place}. Aggregate kit.load(name) there.")
    is_source = name in running.scope.tables
    parts: Iterable[pd.DataFrame] = frame_batches(
        running.folder.snapshot(name) if is_source else _derived(name), columns
    )
    if is_source:
        parts = _cleaning(name, keep).parts(running.load_table, parts, _later_rows(name))
    return (running.watched(name, part, columns) for part in parts)


def value(name: str) -> Any:
    """A recorded value, list, set or assumption, or a recorded table with its keys as columns."""
    item = current().result(name)
    if isinstance(item, Assumption):
        return item.value
    return load(name) if item.kind == "derived" else to_value(item)


def parameter(name: str) -> Any:
    """A plain kernel variable that the request named."""
    running = current()
    parameters, read = running.state.parameters, running.output.reads.parameters
    if name not in parameters:
        raise KeyError(f"No parameter is named {name!r}. Parameters: {', '.join(parameters) or 'none'}.")
    if name not in read:
        read.append(name)
        running.save()
    return parameters[name]


def _cleaning(name: str, keep: str | Sequence[str]) -> Cleaning:
    """A script takes a table in one way, since its checks must see the same rows."""
    running = current()
    table, kept = running.scope.tables[name], sorted([keep] if isinstance(keep, str) else keep)
    if unknown := set(kept) - {EVERYTHING, *(column.name for column in table.columns)}:
        ruled = list(running.state.semantics.of(name).leave_out)
        advice = f" Its left-out rows come with keep={ruled}." if ruled else ""
        raise KeyError(f"`keep` names columns, and {name} has no column {unknown.pop()!r}.{advice}")
    if running.output.reads.kept.setdefault(name, kept) != kept:
        raise ValueError(
            f"Load {name} with the same `keep` throughout a script, and filter its rows from there."
        )
    if name not in running.output.reads.tables:
        running.columns.expect(name)
        running.save()
    scope = running.scope
    rules = running.cleanings.setdefault(name, cleaning_in(scope, name))
    # Otherwise the cancelled orders that it kept would seem to have no lines.
    for link, whole in (pair for each in running.cleanings.values() for pair in each.wholes):
        if {EVERYTHING, *whole.leave_out} & set(scope.kept(whole.table.name)):
            lines, column, orders, _ = link.ends
            raise ValueError(
                f"{lines} lacks the rows that belong to the left-out rows of {orders}. "
                f"Load it with keep=[{column!r}] too, and filter its rows from there."
            )
    return rules


def _later_rows(name: str) -> Any:
    running = current()
    if name not in running.later_rows:
        running.later_rows[name] = cutoff_in(running.scope).later_rows(name, running.load_table)
    return running.later_rows[name]


def _derived(name: str) -> Path:
    running = current()
    if running.result(name).kind != "derived":
        raise KeyError(f"{name} is a recorded result, not a table to load. Use kit.value({name!r}).")
    return running.folder.derived(running.scope.find(name).step.number, name)
