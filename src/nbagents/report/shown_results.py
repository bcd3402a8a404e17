"""Results as a reader sees them beside their script: printed values and tables, each with its verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from nbagents.language.formatting import NO_VALUE, format_cells, format_key, format_value, printable
from nbagents.language.units import Unit
from nbagents.language.values import Value
from nbagents.records.evidence import LedgerEntry
from nbagents.records.results import Calculation, Cell, Field, Status
from nbagents.report.caveats import definition_of
from nbagents.report.printing import print_value, shorten
from nbagents.sources.snapshots.pandas_loader import frame_batches
from nbagents.verification.compare import Difference
from nbagents.verification.result_cells import to_cell
from nbagents.workspace.folder import RunFolder

ROWS_SHOWN = 16
PREVIEW_ROWS, PREVIEW_COLUMNS = 5, 20
LONGEST_CELL, LONGEST_VALUE = 80, 600
GAP = "…"


@dataclass(frozen=True)
class Grid:
    """Printed cells under a header."""

    header: list[str]
    numeric: list[bool]
    rows: list[list[str]]

    def shortened(self, most: int) -> "Grid":
        """The last rows stay, since that is where a partial period shows."""
        if len(self.rows) <= most:
            return self
        return replace(self, rows=[*self.rows[: most - 3], [GAP] * len(self.header), *self.rows[-2:]])

    def __str__(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        layout = list(zip(widths, self.numeric, strict=True))
        return "\n".join(
            "  ".join(
                cell.rjust(width) if is_number else cell.ljust(width)
                for cell, (width, is_number) in zip(line, layout, strict=True)
            ).rstrip()
            for line in lines
        )


@dataclass(frozen=True)
class ShownResult:
    """One result of a script, printed, with its verdict as it now stands."""

    name: str
    definition: str
    status: Status
    value: str
    """For a table, its size."""
    is_table: bool
    reason: str = ""
    """Why it isn't verified."""
    grid: Grid | None = None
    fetch: str = ""
    """The code that gives a derived table."""
    sides: Grid | None = None
    """What the script and its check gave, where they disagree."""

    def without_rows(self) -> "ShownResult":
        """For a file that may be committed, which must hold none of a derived table's rows."""
        return replace(self, grid=None, fetch="") if self.fetch else self

    def __str__(self) -> str:
        details = [self.grid, self.reason, self.sides, self.fetch]
        lines = [f"    {line}" for detail in details if detail for line in str(detail).split("\n")]
        return "\n".join([f"{self.name}: {self.value} ({self.status})", *lines]).replace("\xa0", " ")


def show_result(folder: RunFolder, entry: LedgerEntry, differences: Sequence[Difference] = ()) -> ShownResult:
    """In English, as the rest of the notebook is. A derived table that is in doubt shows no rows."""
    item, verdict = entry.calculation, entry.verdict
    result = ShownResult(
        name=entry.name,
        definition=definition_of(entry),
        status=verdict.status,
        value=_size(item)
        if item.is_frame
        else shorten(print_value(Value.of(item.name, item), "en"), LONGEST_VALUE),
        is_table=item.is_frame,
        reason="" if verdict.status == "verified" else printable(verdict.reason),
        sides=_sides(differences) if differences else None,
    )
    if item.kind == "derived" and verdict.is_usable:
        fetch = f"import nbagents\n{item.name} = nbagents.Run({folder.shown!r})[{entry.name!r}]"
        return replace(result, grid=_preview(folder, entry), fetch=fetch)
    has_rows = item.is_frame and item.rows
    return replace(result, grid=recorded_grid(item, "en").shortened(ROWS_SHOWN)) if has_rows else result


def recorded_grid(table: Calculation, language: str) -> Grid:
    """Every row of a recorded table. A percent sign stays with each number, and other units in the header."""
    header, columns = [], []
    for position, field in enumerate(table.fields):
        cells, unit = [row[position] for row in table.rows], Unit.of(field.unit)
        numbers = [cell for cell in cells if isinstance(cell, int | float)] if field.kind == "number" else []
        texts = format_cells(numbers, field, language)
        columns.append(
            [
                texts[cell] if numbers and isinstance(cell, int | float) else _printed(cell, field, language)
                for cell in cells
            ]
        )
        has_unit = unit.scale != "percent" and unit.text.lower() not in (
            "",
            *field.name.lower().replace("_", " ").split(),
        )
        header.append(printable(f"{field.name} ({unit.text})" if has_unit else field.name))
    numeric = [field.kind == "number" and not field.is_key for field in table.fields]
    return Grid(header, numeric, [list(row) for row in zip(*columns, strict=True)])


def _preview(folder: RunFolder, entry: LedgerEntry) -> Grid | None:
    """Rows of data are neither grouped nor rounded, since a number there may be an id."""
    item = entry.calculation
    fields, path = item.fields[:PREVIEW_COLUMNS], folder.derived(entry.step.number, item.name)
    try:
        head = next(frame_batches(path, [field.name for field in fields], PREVIEW_ROWS))
        columns = [[_exact(to_cell(cell), field) for cell in head[field.name]] for field in fields]
    except (StopIteration, OSError, KeyError, ValueError, TypeError):
        return None
    header, numeric = [printable(f.name) for f in fields], [f.kind == "number" for f in fields]
    if len(item.fields) > len(fields):
        header, numeric, columns = [*header, GAP], [*numeric, False], [*columns, [GAP] * len(head)]
    return Grid(header, numeric, [list(row) for row in zip(*columns, strict=True)])


def _sides(differences: Sequence[Difference]) -> Grid:
    rows = []
    for each in differences:
        cells = (each.script, each.check)
        if (field := each.field) is None:
            rows.append([printable(each.key), *(NO_VALUE if cell is None else "has it" for cell in cells)])
            continue
        texts = [_printed(cell, field, "en") for cell in cells]
        if texts[0] == texts[1]:
            texts = [_exact(cell, field) for cell in cells]
        rows.append([printable(f"{each.key}: {field.name}" if each.key else field.name), *texts])
    return Grid(["", "The script", "Its check"], [False, True, True], rows).shortened(ROWS_SHOWN)


def _printed(cell: Cell, field: Field, language: str) -> str:
    return shorten(format_value(cell, field.kind, field.unit, language), LONGEST_CELL)


def _exact(cell: Cell, field: Field) -> str:
    return format_key(cell, "en") if isinstance(cell, int | float) else _printed(cell, field, "en")


def _size(table: Calculation) -> str:
    rows = table.row_count if table.kind == "derived" else len(table.rows)
    sizes = [(rows, "rows"), (len(table.fields) if table.kind == "derived" else None, "columns")]
    return " × ".join(format_value(size, "number", unit, "en") for size, unit in sizes if size is not None)
