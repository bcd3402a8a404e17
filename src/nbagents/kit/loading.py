"""Reading a run's tables, parameters and earlier results. Each read is noted with the step's records."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from nbagents.kit.running_step import current
from nbagents.records.results import Assumption
from nbagents.sources.snapshots.pandas_loader import frame_batches, load_frame
from nbagents.verification.result_cells import to_value


def load(name: str, columns: Sequence[str] | None = None) -> Any:
    """A table as a DataFrame: of pandas, or of PySpark for a table on Spark.

    Args:
        name: A source table, or one that this step or a step it builds on derived.
        columns: The only columns to load.
    """
    running = current()
    is_source = name in running.scope.tables
    frame = running.load_table(name, columns) if is_source else load_frame(_derived(name), columns)
    return running.columns.watch(name, frame, columns)


def batches(name: str, columns: Sequence[str] | None = None) -> Iterator[pd.DataFrame]:
    """A table that is too big for memory, a part at a time. The arguments are those of `load`."""
    running = current()
    if not running.backend.gives_pandas:
        raise ValueError(f"The tables stay {running.backend.place}. Aggregate kit.load(name) there.")
    path = running.folder.snapshot(name) if name in running.scope.tables else _derived(name)
    return (running.columns.watch(name, batch, columns) for batch in frame_batches(path, columns))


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
    read += [] if name in read else [name]
    return parameters[name]


def _derived(name: str) -> Path:
    running = current()
    if running.result(name).kind != "derived":
        raise KeyError(f"{name} is a recorded result, not a table to load. Use kit.value({name!r}).")
    return running.folder.derived(running.scope.find(name).step.number, name)
