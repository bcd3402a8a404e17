"""Comparing a derived table with its rebuilt twin, row by row, inside DuckDB."""

import re
from pathlib import Path

from nbagents.sources.snapshots.duckdb_sql import parquet, quoted
from nbagents.verification.check_engine import CheckEngine
from nbagents.verification.compare import FLOOR

_EXACT_NUMBER = re.compile(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|BOOLEAN")
_REAL_NUMBER = re.compile(r"DOUBLE|FLOAT|DECIMAL.*")


def derived_differences(engine: CheckEngine, ours: Path, theirs: Path, tolerance: float) -> list[str]:
    """Rows have no keys here, so both sides are sorted by all of their columns."""
    sources = [f"SELECT * FROM {parquet(path)}" for path in (ours, theirs)]
    our_types, their_types = (engine.columns(source) for source in sources)
    counts = [engine.execute(f"SELECT count(*) FROM ({source})") for source in sources]
    if counts[0] != counts[1]:
        return ["the number of rows"]
    common = {
        name: _common_type(kind, other)
        for (name, kind), other in zip(our_types.items(), their_types.values(), strict=True)
    }
    values = {name: f"CAST({quoted(name)} AS {kind})" for name, kind in common.items()}
    # Reals sort last and rounded, so that noise in their last digits doesn't reorder the rows.
    order = [values[name] for name, kind in common.items() if kind != "DOUBLE"]
    order += [f"round({values[name]}, 9)::FLOAT" for name, kind in common.items() if kind == "DOUBLE"]
    order += [values[name] for name, kind in common.items() if kind == "DOUBLE"]
    selection = ", ".join(f"{value} AS c{index}" for index, value in enumerate(values.values()))
    left, right = (f"(SELECT {selection} FROM ({source}) ORDER BY {', '.join(order)})" for source in sources)
    tests = ", ".join(
        f"count(*) FILTER ({_differs(f'a.c{index}', f'b.c{index}', kind, tolerance)})"
        for index, kind in enumerate(common.values())
    )
    [differing] = engine.execute(f"SELECT {tests} FROM {left} a POSITIONAL JOIN {right} b")
    return [f"column {name}" for name, count in zip(common, differing, strict=True) if count]


def _common_type(*types: str) -> str:
    if all(_EXACT_NUMBER.fullmatch(kind) for kind in types):
        return "HUGEINT"
    if all(_EXACT_NUMBER.fullmatch(kind) or _REAL_NUMBER.fullmatch(kind) for kind in types):
        return "DOUBLE"
    return "TIMESTAMP" if all(kind.startswith(("DATE", "TIMESTAMP")) for kind in types) else "VARCHAR"


def _differs(a: str, b: str, kind: str, tolerance: float) -> str:
    if kind != "DOUBLE":
        return f"{a} IS DISTINCT FROM {b}"
    a, b = (f"(CASE WHEN isfinite({side}) THEN {side} END)" for side in (a, b))
    allowed = f"greatest({FLOOR}, {tolerance} * greatest(abs({a}), abs({b})))"
    return f"({a} IS NULL) <> ({b} IS NULL) OR abs({a} - {b}) > {allowed}"
