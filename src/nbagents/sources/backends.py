"""Which backend holds a stored run's tables."""

from collections.abc import Sequence
from pathlib import Path

from nbagents.records.tables import Table
from nbagents.sources.seams import Backend
from nbagents.sources.snapshots.snapshot_backend import SnapshotBackend
from nbagents.sources.spark.spark_backend import SparkBackend

_BY_ORIGIN: dict[str, type[Backend]] = {"spark": SparkBackend}


def backend_kind(tables: Sequence[Table]) -> type[Backend]:
    """A run's tables all share one. Those of any origin not listed above are kept as snapshots."""
    return _BY_ORIGIN.get(tables[0].origin.kind if tables else "", SnapshotBackend)


def backend_for(tables: Sequence[Table], snapshots: Path) -> Backend:
    return backend_kind(tables)(tables, snapshots)
