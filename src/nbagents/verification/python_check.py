"""Runs a Validator's `check(load)` confined: python_check.py SCRIPT INPUTS_FILE OUT"""

import json
import runpy
import sys
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel

from nbagents.records.reporting_period import ReportingPeriod
from nbagents.records.semantics import Semantics
from nbagents.records.tables import Table
from nbagents.semantics.cleaning import Cleaning
from nbagents.semantics.cutoff import Cutoff
from nbagents.sources.backends import backend_for
from nbagents.sources.snapshots.pandas_loader import load_frame
from nbagents.verification.column_watch import ColumnWatch
from nbagents.verification.pandas_defaults import adopt_pandas_3_defaults
from nbagents.verification.period_view import VIEW, view_row
from nbagents.verification.result_cells import as_table, flatten, storable


class CheckInputs(BaseModel):
    tables: list[Table]
    snapshots: Path
    semantics: Semantics
    kept: dict[str, list[str]]
    period: ReportingPeriod | None = None
    is_cut_off: bool = False
    """Rows after the period's end are left out."""
    assumptions: dict[str, float] = {}
    views: dict[str, Path] = {}
    """What other checks gave. One is supplied once the check has asked for it."""
    halved: dict[str, str] = {}
    """By table, a column to give at half its values."""


def main(script: str, inputs: CheckInputs, out: Path) -> None:
    backend, columns_watch = backend_for(inputs.tables, inputs.snapshots), ColumnWatch()
    load_table = backend.loader()
    cutoff = Cutoff.of(inputs.period if inputs.is_cut_off else None, inputs.tables, inputs.semantics)

    def load(name: str, columns: list[str] | None = None) -> Any:
        if name in backend.tables:
            cleaning = Cleaning.of(backend.tables[name], backend.tables, inputs.semantics, inputs.kept[name])
            later = cutoff.later_rows(name, load_table)
            frame = cleaning.frame(load_table, columns, backend.dialect, later)
            if (halved := inputs.halved.get(name)) and halved in frame.columns:
                half = frame[halved] / 2
                is_pandas = isinstance(frame, pd.DataFrame)
                frame = frame.assign(**{halved: half}) if is_pandas else frame.withColumn(halved, half)
            return columns_watch.watch(name, frame, columns)
        if name == VIEW and inputs.period:
            cells = view_row(inputs.period).items()
            row = {key: pd.Timestamp(cell) if isinstance(cell, date) else cell for key, cell in cells}
            return columns_watch.watch(name, pd.DataFrame([row]), None)
        if name in inputs.assumptions:
            return columns_watch.watch(name, pd.DataFrame({"value": [inputs.assumptions[name]]}), None)
        if name not in inputs.views:
            (out / "wanted").write_text(str(name), encoding="utf-8")
            raise KeyError(f"Can't load {name!r}. Name a table or an earlier check.")
        return columns_watch.watch(name, load_frame(inputs.views[name], columns), columns)

    results = runpy.run_path(script)["check"](load)
    if not isinstance(results, dict):
        raise TypeError("check(load) must return {name: value}.")
    for number, value in enumerate(results.values()):
        table = as_table(value)
        frame = pd.DataFrame({"value": [value]}) if table is None else flatten(table)[0]
        storable(frame).to_parquet(out / f"{number}.parquet", index=False)
    (out / "index.json").write_text(
        json.dumps({"names": list(results), "uses": columns_watch.columns_used()})
    )


if __name__ == "__main__":
    sys.path.pop(0)  # This package's modules must not shadow the libraries that the check imports.
    adopt_pandas_3_defaults()
    main(sys.argv[1], CheckInputs.model_validate_json(Path(sys.argv[2]).read_bytes()), Path(sys.argv[3]))
