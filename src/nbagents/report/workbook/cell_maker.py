"""Turns what a report prints, and what its scripts recorded, into cells."""

from collections.abc import Sequence
from dataclasses import replace

from nbagents.language.formatting import NO_VALUE
from nbagents.language.phrases import EAST_ASIAN, locale_of, phrases_for
from nbagents.language.readable_names import readable_name
from nbagents.language.values import Value
from nbagents.records.evidence import LedgerEntry
from nbagents.report.caveats import opening_sentence
from nbagents.report.document import UNCHECKED_MARK, Paragraph, Span, text_of
from nbagents.report.framing import ReportFrame
from nbagents.report.printing import shorten
from nbagents.report.workbook.sheet_cells import CellStyle, Sheet, SheetCell, signed, value_cells

_STYLES: dict[str, CellStyle] = {
    "title": "title",
    "byline": "note",
    "note": "note",
    "verified": "verified",
    "warning": "warning",
    "heading": "caption",
}


class CellMaker:
    def __init__(self, frame: ReportFrame) -> None:
        self.frame, self.language = frame, frame.state.language
        self.say = phrases_for(self.language, "workbook")
        self.longest_link = 50 if locale_of(self.language).language in EAST_ASIAN else 90
        self.holding: dict[str, Sheet] = {}
        """The sheet that has all of each recorded table."""

    def line(self, paragraph: Paragraph) -> SheetCell:
        marker = "• " if paragraph.style in ("bullet", "number") else ""
        text = marker + "".join(span.text for span in paragraph.spans)
        return SheetCell(text, style=_STYLES.get(paragraph.style, "prose"))

    def name_of(self, entry: LedgerEntry) -> str:
        """Results are named in English, and defined in the report's language."""
        return (
            readable_name(entry.name)
            if self.frame.is_english
            else shorten(opening_sentence(entry), self.longest_link)
        )

    def with_table(self, sheet: Sheet, header: list[SheetCell], rows: list[list[SheetCell]]) -> Sheet:
        if any(UNCHECKED_MARK in f"{cell.content}{cell.number_format}" for row in rows for cell in row):
            note = f"{UNCHECKED_MARK} {self.frame.phrases['unchecked_chart']}"
            sheet.rows.append([SheetCell(note, style="note")])
        sheet.add_table(header, rows)
        return sheet

    def cells(self, values: Sequence[Value], *, with_unit: bool = False) -> list[SheetCell]:
        return value_cells(values, self.language, self.frame.document.unchecked, with_unit=with_unit)

    def column(self, printed: Sequence[list[Span]], *, with_unit: bool = False) -> list[SheetCell]:
        """A cell that prints one value and nothing else holds that value. Any other holds its words."""
        lone = {row: span for row, spans in enumerate(printed) if (span := lone_value(spans))}
        values = [span.value for span in lone.values() if span.value]
        with_unit = with_unit or any(
            v.unit.text in s.text for s in lone.values() if (v := s.value) and v.unit.text
        )
        stored = dict(zip(lone, self.cells(values, with_unit=with_unit), strict=True))
        is_signed = any(span.text.startswith(("+", "▲")) for span in lone.values())
        cells = []
        for row, spans in enumerate(printed):
            cell = stored.get(row, SheetCell(text_of(spans)))
            if isinstance(cell.content, str):
                cell = replace(cell, content=text_of(spans))
            elif is_signed and isinstance(cell.content, float):
                cell = signed(cell)
            tone = "doubted" if any(s.flagged for s in spans) else max((s.tone for s in spans), default="")
            cells.append(replace(cell, tone=tone))
        return cells

    def value(self, entry: LedgerEntry) -> SheetCell:
        calculation = entry.calculation
        if not entry.verdict.is_usable:
            return SheetCell(NO_VALUE)
        if calculation.kind == "derived":
            return SheetCell(self.frame.phrases["derived"])
        if sheet := self.holding.get(entry.name):
            return SheetCell(sheet.name, link=sheet.name)
        return self.cells([Value.of(entry.name, calculation)], with_unit=True)[0]


def lone_value(spans: Sequence[Span]) -> Span | None:
    shown = [span for span in spans if span.role != "citation" and span.text.strip()]
    return shown[0] if len(shown) == 1 and shown[0].value else None
