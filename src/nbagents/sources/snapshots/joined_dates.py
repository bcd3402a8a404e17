"""A date for a table that has only a column of years and one of months, and perhaps one of days."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from nbagents.records.tables import Column
from nbagents.sources.files.column_types.calendar_words import common_month
from nbagents.sources.name_meanings import vocabulary

_RANGES = {"year_part": (1800, 2100), "month_part": (1, 12), "day_part": (1, 31)}


def date_parts(columns: Sequence[Column]) -> list[Column]:
    """The year, the month and any day. A fiscal year's months may lie in two years, so names must be bare."""
    if any(column.type in ("date", "datetime") for column in columns):
        return []
    year, month, day = (
        next((c for c in columns if c.name.lower() in vocabulary()[kind] and _fits(c, kind)), None)
        for kind in _RANGES
    )
    # Up to seven days are those of the week.
    day = day if day and int(day.maximum or 0) > 7 else None
    return [year, month, *filter(None, [day])] if year and month else []


def spans_years(columns: Sequence[Column]) -> bool:
    """Whether the parts hold several years. Within one, the months order the rows by themselves."""
    return any(year.distinct > 1 for year in date_parts(columns)[:1])


def _fits(column: Column, kind: str) -> bool:
    if kind == "month_part" and column.type == "text":
        return 0 < column.distinct == len(column.labels) and all(map(_month_number, column.labels))
    lowest, highest = _RANGES[kind]
    return (
        column.type == "integer" and lowest <= int(column.minimum or 0) <= int(column.maximum or 0) <= highest
    )


def _month_number(label: str) -> int:
    """0 if it names none. Months such as 01 are kept as text for their zeros."""
    number = int(label if label.isdecimal() else common_month(label.lower().rstrip(".")) or 0)
    return number if number <= 12 else 0


def add_date(path: Path, parts: Sequence[Column], name: str) -> None:
    """Rewrites a snapshot with one more column. A day that its month lacks gives no date."""
    partial = path.with_suffix(".dated")
    with pq.ParquetFile(path) as source:
        schema = source.schema_arrow.append(pa.field(name, pa.date32()))
        with pq.ParquetWriter(partial, schema, compression="lz4") as writer:
            for rows in map(source.read_row_group, range(source.num_row_groups)):
                year, month, *days = (_numbers(rows[part.name], part) for part in parts)
                day = days[0] if days else 1
                months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
                dates = months.astype("datetime64[D]") + (day - 1)
                is_missing = (year * month * day == 0) | (dates.astype("datetime64[M]") != months)
                writer.write_table(rows.append_column(name, pa.array(dates, pa.date32(), mask=is_missing)))
    partial.replace(path)


def _numbers(values: pa.ChunkedArray, column: Column) -> NDArray[np.int64]:
    """With 0 for a blank."""
    if column.type == "text":
        places = pc.index_in(values.cast(pa.string()), pa.array(column.labels))
        values = pa.array(list(map(_month_number, column.labels))).take(places)
    return np.asarray(values.cast(pa.int64()).fill_null(0))
