"""What a workbook's number formats add to its figures: per cent, a currency, or leading zeros."""

import re
from collections.abc import Mapping
from decimal import Decimal

import numpy as np
import pyarrow as pa

from nbagents.records.tables import Column, Decision
from nbagents.sources.files.finding.row_figures import RowNumbers
from nbagents.sources.files.finding.table_layout import TableLayout
from nbagents.sources.reading_notes import listed, note, rows_named

_NUMBER = r"-?\d+(\.\d+)?(e[-+]\d+)?"


def apply_formats(layout: TableLayout, before: Mapping[int, Column]) -> list[Decision]:
    """Writes cells as the sheet shows them. A column that was read `before` keeps its scale and type."""
    sheet, decisions, changed = layout.sheet, [], []
    rows = np.flatnonzero(layout.keep)
    for column in (column for column in layout.names if column in sheet.formats):
        name, was = layout.names[column], before.get(column)
        cells = np.array(sheet.cells_at(column, rows).fill_null("").to_pylist(), object)
        is_number = np.array([bool(re.fullmatch(_NUMBER, cell)) for cell in cells], bool)
        marked = {mark: is_number & np.isin(rows, at) for mark, at in sheet.formats[column].items()}
        marked = {mark: where for mark, where in marked.items() if where.any()}
        units = [mark for mark in marked if mark != "%" and mark.strip("0")]
        if "%" in marked and (is_number & ~marked["%"] & (cells != "0")).any():
            shown = rows_named(rows[marked["%"]].tolist())
            decisions.append(note("some_percentages", column=name, rows=shown, caution=True))
        elif "%" in marked and (was is None or was.unit == "%"):
            _write(layout, column, rows[is_number], [f"{Decimal(c).scaleb(2):f}%" for c in cells[is_number]])
            sheet.native.add(column)
            changed.append(name)
        elif len(units) == 1:
            layout.units[column] = layout.units.get(column) or units[0]
        for unit in units if len(units) > 1 else ():
            _write(layout, column, rows[marked[unit]], [f"{cell} {unit}" for cell in cells[marked[unit]]])
        for zeros in (mark for mark in marked if not mark.strip("0") and (was is None or was.type == "text")):
            short = marked[zeros] & np.array([cell.isdigit() and len(cell) < len(zeros) for cell in cells])
            _write(layout, column, rows[short], [cell.zfill(len(zeros)) for cell in cells[short]])
            changed += [name] if short.any() else []
        changed += [name] if len(units) > 1 else []
    if changed:
        decisions.append(note("formats", "formats=ignore", columns=listed(dict.fromkeys(changed))))
    return decisions


def _write(layout: TableLayout, column: int, rows: RowNumbers, cells: list[str]) -> None:
    layout.sheet.set_cells(column, rows, pa.array(cells, pa.string()))
