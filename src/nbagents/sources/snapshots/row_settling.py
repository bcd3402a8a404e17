"""From the rows below a header to the records: without totals, with group labels, and as they are shown."""

from collections.abc import Mapping

import pyarrow as pa

from nbagents.errors import InputError
from nbagents.records.tables import Column, Decision, FileOrigin, Table
from nbagents.sources.files.column_types.column_typer import ColumnTyper
from nbagents.sources.files.column_types.text_columns import TypedColumn
from nbagents.sources.files.finding.group_labels import (
    add_group_column,
    add_side_column,
    fill_group_labels,
    has_group_headings,
)
from nbagents.sources.files.finding.non_records import find_non_records
from nbagents.sources.files.finding.shown_formats import apply_formats
from nbagents.sources.files.finding.table_layout import TableLayout
from nbagents.sources.files.finding.table_units import apply_table_unit
from nbagents.sources.files.read_options import ReadOptions
from nbagents.sources.names import loose
from nbagents.sources.reading_notes import listed, note


def settle_rows(
    layout: TableLayout,
    names: dict[int, str],
    options: ReadOptions,
    descriptions: Mapping[str, str],
    earlier: Table | None,
) -> tuple[dict[int, TypedColumn], list[Decision]]:
    """Changes the layout's rows and cells, and types `names`, which it may add to or take from."""
    sheet, keep = layout.sheet, layout.keep
    layout.names, every = dict(names), layout.names
    decisions = []
    if options.either("formats") != "ignore":
        decisions += apply_formats(layout, _as_read_before(names, options, earlier))
    typed = ColumnTyper(sheet, keep, names, options, descriptions, earlier, adds_columns=True).type_all()
    free = keep.copy()
    for rows in options.rows("keep"):
        free[rows] = False
    suspects, notes = find_non_records(layout, free, typed, options.either("totals"))
    keep[aside := suspects.proved] = False
    if not keep.any():
        raise InputError(f"{sheet.source} has no rows but totals. Give --read totals=keep to use them.")
    layout.names = every
    filling = fill_group_labels(layout, suspects, options)
    if layout.headings and next(iter(every)) in names and has_group_headings(layout):
        grouping: tuple[int, Decision] | None = add_group_column(layout)
    else:
        # A column that the user excluded must not come back as groups.
        grouping = add_side_column(layout, suspects) if every.keys() <= names.keys() else None
    if grouping:
        added, said = grouping
        names[added], descriptions = every[added], {**descriptions, every[added]: ""}
        notes.append(said)
    for number in [number for number in layout.unnamed if aside and number in names]:
        # It held only the labels of totals.
        if not any(cells.null_count < len(cells) for cells in sheet.column(number, keep)):
            del names[number], layout.names[number]
    if aside or layout.headings or any(not decision.unsettled for decision in filling):
        typed = ColumnTyper(sheet, keep, names, options, descriptions, earlier, adds_columns=True).type_all()
    notes += apply_table_unit(layout, typed, descriptions)
    spaced = [n for n in names if sheet.padded.get(n, -1) >= keep.argmax()]
    if padded := [names[n] for n in spaced if typed[n].type == pa.string()]:
        notes.append(note("trimmed", columns=listed(padded)))
    layout.reading += ["formats=apply"] if any(d.choices for d in decisions) else []
    return typed, [*layout.decisions, *decisions, *notes, *filling]


def _as_read_before(
    names: Mapping[int, str], options: ReadOptions, earlier: Table | None
) -> dict[int, Column]:
    """The earlier run's columns, whose scripts would go wrong if a fraction became a percentage."""
    if earlier is None or options.setting("formats"):
        return {}
    before = {loose(column.name): column for column in earlier.columns}
    if isinstance(earlier.origin, FileOrigin) and earlier.origin.sheet and not options.recalled("formats"):
        # Its unit came from its name, and says nothing of its scale.
        shown = {d.column for d in earlier.decisions if any(p.get("unit") == "%" for p in d.phrases)}
        before = {k: c if c.name in shown else c.model_copy(update={"unit": ""}) for k, c in before.items()}
    return {number: before[loose(name)] for number, name in names.items() if loose(name) in before}
