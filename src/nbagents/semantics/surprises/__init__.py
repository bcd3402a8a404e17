"""Holding a table's new version against what the earlier one meant."""

from nbagents.semantics.surprises.changed_labels import replaced_labels, respelt_labels
from nbagents.semantics.surprises.changed_units import changed_units
from nbagents.semantics.surprises.emptied_columns import emptied_columns
from nbagents.semantics.surprises.jumps import scale_jumps, volume_jumps
from nbagents.semantics.surprises.lagging_tables import lagging_table
from nbagents.semantics.surprises.lost_guarantees import repeated_keys, returning_columns

DETECTORS = (
    emptied_columns,
    changed_units,
    repeated_keys,
    respelt_labels,
    replaced_labels,
    scale_jumps,
    volume_jumps,
)

__all__ = ["DETECTORS", "lagging_table", "returning_columns"]
