"""From what the user named to tables: snapshots of local data, or profiles of tables on Spark."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from nbagents.errors import InputError
from nbagents.records.tables import Table
from nbagents.settings import Settings
from nbagents.sources import Inputs, snapshot_inputs
from nbagents.sources.files.formats.frames import is_table
from nbagents.sources.spark.spark_backend import open_tables
from nbagents.sources.spark.spark_source import split_sources
from nbagents.sources.variables import parameter


def read_inputs(
    paths: Sequence[str | Path],
    variables: Mapping[str, object],
    into: Path,
    settings: Settings,
    *,
    has_request: bool,
    earlier: Sequence[Table] = (),
) -> Inputs:
    """`earlier` are the tables that these replace."""
    sources, paths, variables = split_sources(paths, variables)
    local = [*map(str, paths), *(name for name, value in variables.items() if is_table(value))]
    if sources and local:
        raise InputError(
            f"A run's tables are all on Spark or all local, and {local[0]} is local. "
            "Put it on the cluster, for example with spark.createDataFrame, or leave it out."
        )
    if any(local if table.spark else sources for table in earlier):
        place = "on Spark" if local else "local"
        raise InputError(f"This run's scripts were written for tables that are {place}. Start a new run.")
    if not sources:
        return snapshot_inputs(
            paths, variables, into, read=settings.read, exclude=settings.exclude, earlier=earlier
        )
    if not has_request:
        raise InputError("The standard analysis doesn't run on Spark. Add a request, which needs a model.")
    parameters = {name: parameter(name, value) for name, value in variables.items()}
    return Inputs(open_tables(sources, settings, earlier), parameters)
