"""Writes a table, a row of tiles or a heat map as a native table."""

from nbagents.report.slides.deck import TableShape
from nbagents.report.slides.drawingml import (
    ACCENT,
    HAIRLINE,
    NO_FILL,
    QUIET,
    TEXT,
    emu,
    solid,
    stroke,
    themed,
)
from nbagents.report.slides.table_fitting import CELL_MARGINS, TILE_MARGINS, size_in_tile
from nbagents.report.slides.text_writing import TextWriter

_PLAIN_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"
"""Office's "No Style, No Grid"."""
_NONE = ("", 0.0)
_DEEPEST_SHADE = 0.55
"""Light enough for the text to keep its colour."""

_Rule = tuple[str, float]


def table_xml(shape: TableShape, writer: TextWriter) -> str:
    cell = _tile if shape.table.is_tiles else _cell
    columns = "".join(f'<a:gridCol w="{emu(width)}"/>' for width in shape.widths)
    rows = "".join(
        f'<a:tr h="{emu(height)}">'
        + "".join(cell(shape, row, column, writer) for column in range(len(shape.widths)))
        + "</a:tr>"
        for row, height in enumerate(shape.heights)
    )
    return (
        '<a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/table"><a:tbl>'
        f'<a:tblPr firstRow="1" lastRow="{int(shape.table.has_total)}">'
        f"<a:tableStyleId>{_PLAIN_STYLE}</a:tableStyleId></a:tblPr>"
        f"<a:tblGrid>{columns}</a:tblGrid>{rows}</a:tbl></a:graphicData>"
    )


def _cell(shape: TableShape, row: int, column: int, writer: TextWriter) -> str:
    table, last = shape.table, len(shape.heights) - 1

    def rule_below(above: int) -> _Rule:
        if above == 0:
            return ACCENT, 1.5
        return _NONE if above < 0 else (TEXT, 1) if table.has_total and above == last - 1 else (HAIRLINE, 0.5)

    is_total = table.has_total and row == last
    fill = themed("tx1", 0.05) if is_total else ""
    if shape.shades and row and column and (shade := shape.shades[row - 1][column - 1]) is not None:
        fill = themed("accent2" if shade < 0 else "accent1", 0.04 + _DEEPEST_SHADE * abs(shade))
    runs = writer.runs(table.rows[row][column], shape.sizes[row], is_bold=row == 0 or is_total, colour=TEXT)
    align = "ctr" if shape.shades and column else "r" if table.numeric[column] else "l"
    across, down = CELL_MARGINS
    settings = _margins(across, down, down) + f' anchor="{"ctr" if row else "b"}"'
    rules = (_NONE, _NONE, rule_below(row - 1), rule_below(row))
    return _written(runs, align, shape.sizes[row], settings, rules, fill)


def _tile(shape: TableShape, row: int, column: int, writer: TextWriter) -> str:
    """Tiles are parted by thick rules in the colour of the slide."""
    colour = TEXT if row == 1 else QUIET
    cell = shape.table.rows[row][column]
    size = size_in_tile(cell, row, shape.sizes[row])
    runs = writer.runs(cell, size, is_bold=row == 1, colour=colour)
    across, down = TILE_MARGINS
    above, below = (down * 1.5 if row == edge else 0 for edge in (0, len(shape.heights) - 1))
    gap = (themed("bg1"), 8)
    left, right = (_NONE if column == edge else gap for edge in (0, len(shape.widths) - 1))
    settings = _margins(across, above, below) + f' anchor="{"t" if row > 1 else "ctr"}"'
    return _written(runs, "l", size, settings, (left, right, _NONE, _NONE), themed("accent1", 0.09))


def _margins(across: float, above: float, below: float) -> str:
    return f'marL="{emu(across)}" marR="{emu(across)}" marT="{emu(above)}" marB="{emu(below)}"'


def _written(runs: str, align: str, size: float, settings: str, rules: tuple[_Rule, ...], fill: str) -> str:
    """`rules` are the left, right, top and bottom ones."""
    borders = "".join(stroke(*rule, tag=f"ln{side}") for side, rule in zip("LRTB", rules, strict=True))
    return (
        f'<a:tc><a:txBody><a:bodyPr/><a:lstStyle/><a:p><a:pPr algn="{align}"/>{runs}'
        f'<a:endParaRPr sz="{round(size * 100)}"/></a:p></a:txBody>'
        f"<a:tcPr {settings}>{borders}{solid(fill) if fill else NO_FILL}</a:tcPr></a:tc>"
    )
