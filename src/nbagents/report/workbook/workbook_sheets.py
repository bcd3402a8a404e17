"""Which sheets a report's workbook has, and what those of its tables and charts hold."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from nbagents.language.readable_names import readable_name
from nbagents.language.values import ResultTable
from nbagents.records.evidence import LedgerEntry
from nbagents.report.caveats import definition_of
from nbagents.report.document import (
    UNCHECKED_MARK,
    Paragraph,
    Picture,
    PrintedTable,
    Span,
    is_heading,
    text_of,
)
from nbagents.report.framing import ReportFrame
from nbagents.report.shown_results import recorded_grid
from nbagents.report.workbook.cell_maker import CellMaker
from nbagents.report.workbook.chart_data import chart_columns
from nbagents.report.workbook.definitions_sheet import DefinitionsSheet
from nbagents.report.workbook.sheet_cells import Sheet, SheetCell
from nbagents.report.workbook.sheet_names import SheetNames
from nbagents.report.workbook.summary_sheet import SummarySheet


def workbook_sheets(frame: ReportFrame) -> list[Sheet]:
    """The summary, the report's tables and charts, the other cited tables, and the definitions."""
    return _Sheets(frame).all()


class _Sheets:
    def __init__(self, frame: ReportFrame) -> None:
        self.frame, self.language, self.make = frame, frame.state.language, CellMaker(frame)
        self.say, self.names = self.make.say, SheetNames()
        self.entries = [entry for name in frame.numbers if (entry := frame.ledger.entries.get(name))]

    def all(self) -> list[Sheet]:
        first = Sheet(self.names.take(self.say["summary"]))
        last = Sheet(self.names.take(self.say["definitions"]), self.say["definitions_title"])
        sheets = list(self._exhibits())
        for entry in self.entries:
            if entry.calculation.kind == "table" and entry.verdict.is_usable:
                whole = next((sheet for sheet in sheets if _holds(sheet, entry)), None)
                self.make.holding[entry.name] = whole or self._recorded(entry)
                sheets += [] if whole else [self.make.holding[entry.name]]
        DefinitionsSheet(self.make).fill(last)
        SummarySheet(self.make).fill(first, [*sheets, last])
        return [first, *sheets, last]

    def _exhibits(self) -> Iterator[Sheet]:
        heading = self.frame.document.title
        for block in self.frame.blocks:
            if isinstance(block, Paragraph):
                heading = block.text if is_heading(block) else heading
            elif isinstance(block, Picture):
                yield self._chart(block)
            elif not (block.anchors or block.is_tiles):
                yield self._table(block, block.caption or Paragraph([Span(heading)]))

    def _under(self, caption: Paragraph) -> Sheet:
        name = text_of([span for span in caption.spans if span.role != "flag"])
        is_doubted = any(span.flagged for span in caption.spans)
        title = replace(self.make.line(caption), style="warning" if is_doubted else "caption")
        return Sheet(self.names.take(name), name, [[title]])

    def _table(self, table: PrintedTable, caption: Paragraph) -> Sheet:
        sheet, (header, *body) = self._under(caption), table.rows
        columns = [
            [replace(cell, is_right=is_numeric) for cell in self.make.column(cells)]
            for cells, is_numeric in zip(zip(*body, strict=True), table.numeric, strict=False)
        ]
        rows = [list(row) for row in zip(*columns, strict=True)]
        if table.has_total:
            rows[-1] = [replace(cell, style="total") for cell in rows[-1]]
        names = [SheetCell(text_of(cell), is_right=r) for cell, r in zip(header, table.numeric, strict=True)]
        return self.make.with_table(sheet, names, rows)

    def _chart(self, picture: Picture) -> Sheet:
        sheet = self._under(picture.caption)
        sheet.picture = picture
        if not picture.chart:
            return sheet
        is_checked = not any(s.role == "flag" and UNCHECKED_MARK in s.text for s in picture.caption.spans)
        sheet.rows.append(
            [SheetCell(" · ".join(dict.fromkeys(p.label for p in picture.chart.panels)), style="note")]
        )
        header, *rows = zip(*chart_columns(picture.chart, self.language, is_checked=is_checked), strict=True)
        for place in picture.chart.faint:
            rows[place] = tuple(replace(cell, style="aid") for cell in rows[place])
        sheet.add_table(header, [list(row) for row in rows])
        return sheet

    def _recorded(self, entry: LedgerEntry) -> Sheet:
        table, number = ResultTable(entry.name, entry.calculation), self.frame.numbers[entry.name]
        cited = [] if self.frame.is_clean else [Span(f"[{number}]", role="citation")]
        sheet = self._under(Paragraph([Span(self.make.name_of(entry)), *cited]))
        sheet.rows.append([SheetCell(definition_of(entry), style="note")])
        fields = [f.model_copy(update={"name": readable_name(f.name)}) for f in entry.calculation.fields]
        grid = recorded_grid(
            entry.calculation.model_copy(update={"fields": fields, "rows": []}), self.language
        )
        columns = [self.make.cells(table.column(field.name).values) for field in entry.calculation.fields]
        header = [SheetCell(text, is_right=r) for text, r in zip(grid.header, grid.numeric, strict=True)]
        return self.make.with_table(sheet, header, [list(row) for row in zip(*columns, strict=True)])


def _holds(sheet: Sheet, entry: LedgerEntry) -> bool:
    """Whether its table has every cell of a recorded one."""
    cells = [cell for row in sheet.body for cell in sheet.rows[row]]
    shown = Counter(cell.recorded for cell in cells if sheet.picture or entry.name in cell.source.split(", "))
    recorded = Counter(cell for row in entry.calculation.rows for cell in row if cell is not None)
    return len(sheet.body) == len(entry.calculation.rows) > 0 and recorded <= shown
