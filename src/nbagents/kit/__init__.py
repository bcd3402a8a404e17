"""All that an analysis script needs: load tables, record results, draw charts."""

from nbagents.kit.charts import chart
from nbagents.kit.loading import batches, load, parameter, value
from nbagents.kit.recording import assume, derive, note, record
from nbagents.kit.reporting_period import period, whole_span
from nbagents.kit.running_step import step

__all__ = [
    "assume",
    "batches",
    "chart",
    "derive",
    "load",
    "note",
    "parameter",
    "period",
    "record",
    "step",
    "value",
    "whole_span",
]
