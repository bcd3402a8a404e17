"""Recording results, each with a definition from which it can be computed again."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import pandas as pd

from nbagents.kit.running_step import checked_name, current
from nbagents.records.results import MAX_COLUMNS, MAX_ROWS, Assumption, Calculation, Field, Importance
from nbagents.verification.result_cells import as_table, collection_of, flatten, kind_of, storable, to_cell
from nbagents.workspace.storage import file_digest

Value = TypeVar("Value")


def record(
    name: str,
    value: Value,
    definition: str,
    unit: str | Mapping[str, str] = "",
    importance: Importance = "medium",
    keys: str | Sequence[str] | None = None,
) -> Value:
    """Records a number, label, date, yes or no, list or small table, and returns it.

    Args:
        name: In snake_case. Reports and later steps refer to it.
        value: A scalar; a set; a list, tuple, array or Index, whose order counts; a Series; or a DataFrame.
            At most 1,000 rows and 30 columns.
        definition: How to compute it, in constant words that don't give the value away.
        unit: Such as "EUR", "EUR/day" or "%" (0 to 100); for a table, one for all columns or one for each.
        importance: "high" for the few results that answer the request.
        keys: The columns that tell a table's rows apart. By default its index, else its first column.
    """
    _claim(name, definition)
    table = as_table(value.toPandas() if hasattr(value, "toPandas") else value)
    if table is not None:
        fields, rows = _table(name, table, unit, keys)
        shape: dict[str, Any] = {"kind": "table", "fields": fields, "rows": rows}
        shape["collection"] = collection_of(value)
    else:
        shape = {"kind": kind_of([value]), "value": to_cell(value), "unit": unit}
    _add(Calculation(name=name, definition=definition, importance=importance, **shape))
    return value


def derive(name: str, frame: pd.DataFrame, definition: str) -> pd.DataFrame:
    """Saves a table of any size for later steps to load as `name`, and returns it.

    `definition` says how its rows and columns come from the source tables, and is checked like any other.
    """
    _claim(name, definition)
    if not (backend := current().backend).gives_pandas:
        raise ValueError(
            f"kit.derive is not available {backend.place}. Keep the DataFrame in a variable, or in a helper "
            "for later steps, and say in each result's definition how its rows are chosen and computed."
        )
    flat = storable(flatten(frame)[0])
    running = current()
    path = running.folder.derived(running.number, name)
    flat.to_parquet(path, index=False)
    fields = [
        Field(name=column, kind=kind_of(list(flat[column].dropna().head(100)))) for column in flat.columns
    ]
    shape: dict[str, Any] = {"value": file_digest(path), "fields": fields, "row_count": len(flat)}
    _add(Calculation(name=name, definition=definition, kind="derived", **shape))
    return frame


def assume(name: str, value: float, definition: str, unit: str = "") -> float:
    """Declares a number that the data doesn't give, and returns it. The arguments are those of `record`."""
    _claim(name, definition)
    running = current()
    running.output.assumptions.append(Assumption(name=name, value=value, definition=definition, unit=unit))
    running.save()
    return value


def note(text: str) -> None:
    """Passes a caveat to whoever writes the report."""
    running = current()
    running.output.notes.append(str(text))
    running.save()


def _claim(name: str, definition: str) -> None:
    running = current()
    recorded: list[Calculation | Assumption] = [*running.output.calculations, *running.output.assumptions]
    taken = [item.name for item in recorded] + [table.name for table in running.state.tables]
    if checked_name(name) in taken:
        raise ValueError(f"The name {name!r} is taken by a table or by another result of this script.")
    if not isinstance(definition, str) or not definition.strip():
        raise ValueError(f"{name} needs a definition in words: rows, grouping and formula.")


def _add(calculation: Calculation) -> None:
    running = current()
    running.output.calculations.append(calculation)
    running.save()


def _table(
    name: str,
    table: "pd.DataFrame | pd.Series[Any]",
    unit: str | Mapping[str, str],
    keys: str | Sequence[str] | None,
) -> tuple[list[Field], list[list[Any]]]:
    frame, index = flatten(table)
    if len(frame) > MAX_ROWS or len(frame.columns) > MAX_COLUMNS:
        raise ValueError(
            f"{name} has {len(frame):,} rows and {len(frame.columns)} columns; a recorded table holds "
            f"at most {MAX_ROWS:,} and {MAX_COLUMNS}. Aggregate it, keep its top rows, or use kit.derive."
        )
    key_names = [keys] if isinstance(keys, str) else list(keys or index or frame.columns[:1])
    named = [*key_names, *([] if isinstance(unit, str) else unit)]
    if unknown := [column for column in named if column not in frame.columns]:
        raise ValueError(f"{name} has no column {unknown[0]!r}. Its columns: {list(frame.columns)}.")
    if frame.columns.str.lower().has_duplicates:
        raise ValueError(f"{name} has two columns of one name: {list(frame.columns)}.")
    if frame.duplicated(key_names).any():
        raise ValueError(f"{key_names} doesn't tell the rows of {name} apart. Pass keys=[...].")

    fields = []
    for column in [*key_names, *(column for column in frame.columns if column not in key_names)]:
        kind, is_key = kind_of(list(frame[column])), column in key_names
        # A key names a row, and reports look it up as "true" or "false".
        kind = "label" if is_key and kind == "boolean" else kind
        shared_unit = unit if kind == "number" and not is_key else ""
        own_unit = shared_unit if isinstance(unit, str) else unit.get(column, "")
        fields.append(Field(name=column, kind=kind, unit=str(own_unit), is_key=is_key))
    columns = [[to_cell(cell) for cell in frame[field.name]] for field in fields]
    return fields, [list(row) for row in zip(*columns, strict=True)]
