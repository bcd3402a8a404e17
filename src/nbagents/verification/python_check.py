"""Runs a Validator's `check(load)` confined: python_check.py SCRIPT INPUTS_JSON OUT [SPARK_TABLE...]"""

import json
import runpy
import sys
from pathlib import Path
from typing import Any

import pandas as pd

from nbagents.sources.snapshots.pandas_loader import load_frame
from nbagents.sources.spark.script_session import connect
from nbagents.verification.result_cells import flatten, storable


def main(script: str, inputs: dict[str, str], out: Path, on_spark: list[str]) -> None:
    loaded = set()
    spark_table = connect(()) if on_spark else None

    def load(name: str, columns: list[str] | None = None) -> Any:
        if spark_table and name in on_spark:
            loaded.add(name)
            return spark_table(name, columns)
        if name not in inputs:
            raise KeyError(f"Can't load {name!r}. Name a table or an earlier check, as a literal.")
        loaded.add(name)
        return load_frame(Path(inputs[name]), columns)

    results = runpy.run_path(script)["check"](load)
    if not isinstance(results, dict):
        raise TypeError("check(load) must return {name: value}.")
    for number, value in enumerate(results.values()):
        is_table = isinstance(value, pd.DataFrame | pd.Series)
        frame = flatten(value)[0] if is_table else pd.DataFrame({"value": [value]})
        storable(frame).to_parquet(out / f"{number}.parquet", index=False)
    (out / "index.json").write_text(json.dumps({"names": list(results), "loaded": sorted(loaded)}))


if __name__ == "__main__":
    sys.path.pop(0)  # This package's modules must not shadow the libraries that the check imports.
    main(sys.argv[1], json.loads(sys.argv[2]), Path(sys.argv[3]), sys.argv[4:])
