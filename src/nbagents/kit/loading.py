"""Reading a run's tables, parameters and earlier results."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from nbagents.kit.running_step import current
from nbagents.sources.snapshots.pandas_loader import frame_batches, load_frame
from nbagents.verification.result_cells import to_value


def load(name: str, columns: Sequence[str] | None = None) -> Any:
    """A source table, or one that this step or an earlier one derived: in pandas, or in PySpark on Spark."""
    path, index = _locate(name)
    if spark_table := current().spark_table:
        return spark_table(name, columns)
    return load_frame(path, columns, index)


def batches(name: str, columns: Sequence[str] | None = None) -> Iterator[pd.DataFrame]:
    """A table that is too big for memory, a part at a time."""
    if current().spark_table:
        raise ValueError("The tables stay on Spark. Aggregate kit.load(name) with the DataFrame API.")
    return frame_batches(_locate(name)[0], columns)


def value(name: str) -> Any:
    """A recorded number, label or date; a recorded table as a DataFrame with its keys as columns."""
    calculation = current().calculation(name)
    return load(name) if calculation.kind == "derived" else to_value(calculation)


def parameter(name: str) -> Any:
    """A plain kernel variable that the request named."""
    parameters = current().state.parameters
    if name not in parameters:
        raise KeyError(f"No parameter is named {name!r}. Parameters: {', '.join(parameters) or 'none'}.")
    return parameters[name]


def _locate(name: str) -> tuple[Path, list[str]]:
    session = current()
    for table in session.state.tables:
        if table.name == name:
            session.mark_input(name)
            return session.folder.snapshot(name), table.index
    derived = {key: step for key, (step, found) in session.visible().items() if found.kind == "derived"}
    if name not in derived:
        names = [table.name for table in session.state.tables] + list(derived)
        raise KeyError(f"No table is named {name!r}. Tables: {', '.join(names)}.")
    if derived[name] is not session.step:
        session.mark_input(name)
    return session.folder.derived(derived[name].number, name), []
