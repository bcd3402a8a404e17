"""Which sheets a report's workbook has, and what stands in each cell."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from nbagents.language.formatting import NO_VALUE, printable
from nbagents.language.phrases import phrases_for
from nbagents.language.values import ResultTable, Value
from nbagents.records.evidence import LedgerEntry
from nbagents.report.caveats import definition_of, entries_in, opening_sentence
from nbagents.report.document import (
    UNCHECKED_MARK,
    Block,
    Paragraph,
    Picture,
    PrintedTable,
    Span,
    is_heading,
    text_of,
)
from nbagents.report.exhibits import _readable
from nbagents.report.framing import ReportFrame
from nbagents.report.printing import shorten
from nbagents.report.shown_results import recorded_grid
from nbagents.report.workbook.chart_data import chart_columns
from nbagents.report.workbook.sheet_cells import CellStyle, Sheet, SheetCell, signed, value_cells
from nbagents.report.workbook.sheet_names import SheetNames

_STYLES: dict[str, CellStyle] = {
    "title": "title",
    "byline": "note",
    "note": "note",
    "verified": "verified",
    "warning": "warning",
    "heading": "caption",
}
_MOST_HEADLINES = 8
_LONGEST_LINK = 90
_SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[^a-z\d])|(?<=[。！？])")


def workbook_sheets(frame: ReportFrame) -> list[Sheet]:
    """The summary, the report's tables and charts, the other cited tables, and the definitions."""
    return _Sheets(frame).all()


class _Sheets:
    def __init__(self, frame: ReportFrame) -> None:
        self.frame, self.language = frame, frame.state.language
        self.say, self.names = phrases_for(self.language, "workbook"), SheetNames()
        self.is_clean = getattr(frame, "is_clean", False)
        self.entries = [entry for name in frame.numbers if (entry := frame.ledger.entries.get(name))]
        self.holding: dict[str, Sheet] = {}
        """The sheet that has all of each recorded table."""

    def all(self) -> list[Sheet]:
        first = Sheet(self.names.take(self.say["summary"]))
        last = Sheet(self.names.take(self.say["definitions"]), self.say["definitions_title"])
        sheets = list(self._exhibits())
        for entry in self.entries:
            if entry.calculation.kind == "table" and entry.verdict.is_usable:
                whole = next((sheet for sheet in sheets if _holds(sheet, entry)), None)
                self.holding[entry.name] = whole or self._recorded(entry)
                sheets += [] if whole else [self.holding[entry.name]]
        self._fill_definitions(last)
        self._fill_summary(first, [*sheets, last])
        return [first, *sheets, last]

    def _fill_summary(self, sheet: Sheet, others: list[Sheet]) -> None:
        opening = list(takewhile(_is_opening, self.frame.blocks))
        sheet.rows += [[self._line(block)] for block in opening if isinstance(block, Paragraph)]
        rest = self.frame.blocks[len(opening) :]
        ends = (n for n, block in enumerate(rest) if n > 1 and is_heading(block, 1))
        front = rest[: next(ends, len(rest))]
        if headlines := self._headlines(front):
            sheet.rows += [[], [SheetCell(self.say["headlines"], style="caption")], *headlines]
        sheet.rows += self._lines(front)
        sheet.rows += [[], [SheetCell(self.say["sheets"], style="caption")]]
        for other in others:
            sheet.rows.append(
                [SheetCell(shorten(other.title, _LONGEST_LINK), style="prose", link=other.name)]
            )
        written = {block.text for block in self.frame.document.blocks if isinstance(block, Paragraph)}
        later = reversed(rest[len(front) :])
        notes = list(takewhile(lambda b: not isinstance(b, Paragraph) or b.text not in written, later))
        sheet.rows += self._lines([block for block in notes[::-1] if getattr(block, "style", "") != "note"])

    def _lines(self, blocks: Sequence[Block]) -> list[list[SheetCell]]:
        """Paragraphs, each in a row. A heading that has none below it is left out."""
        shown = [b for b in blocks if isinstance(b, Paragraph) and not b.style.startswith("contents")]
        rows: list[list[SheetCell]] = []
        for paragraph, following in zip(shown, [*shown[1:], None], strict=False):
            if not is_heading(paragraph):
                rows.append([self._line(paragraph)])
            elif following and not is_heading(following, paragraph.level):
                rows += [[], [self._line(paragraph)]]
        return rows

    def _line(self, paragraph: Paragraph) -> SheetCell:
        marker = "• " if paragraph.style in ("bullet", "number") else ""
        text = marker + "".join(span.text for span in paragraph.spans)
        return SheetCell(text, style=_STYLES.get(paragraph.style, "prose"))

    def _headlines(self, front: Sequence[Block]) -> list[list[SheetCell]]:
        """The tiles, or else the single figures that the summary prints."""
        rows: list[list[SheetCell]] = []
        for tiles in (block for block in front if isinstance(block, PrintedTable) and block.is_tiles):
            names, figures, *changes = tiles.rows
            columns = [
                [SheetCell(text_of(name)) for name in names],
                [
                    replace(self._column([f], with_unit=True)[0], style="figure", is_right=True)
                    for f in figures
                ],
                *map(self._column, changes),
            ]
            rows += map(list, zip(*columns, strict=True))
        single = [
            [SheetCell(self._name_of(entry)), replace(self._value(entry), style="figure")]
            for entry in entries_in(self.frame.document.summary, self.frame.ledger)
            if entry.calculation.kind == "number" and entry.verdict.is_usable
        ]
        return rows or single[:_MOST_HEADLINES]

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
        title = replace(self._line(caption), style="warning" if is_doubted else "caption")
        return Sheet(self.names.take(name), name, [[title]])

    def _table(self, table: PrintedTable, caption: Paragraph) -> Sheet:
        sheet, (header, *body) = self._under(caption), table.rows
        columns = [
            [replace(cell, is_right=is_numeric) for cell in self._column(cells)]
            for cells, is_numeric in zip(zip(*body, strict=True), table.numeric, strict=False)
        ]
        rows = [list(row) for row in zip(*columns, strict=True)]
        if table.has_total:
            rows[-1] = [replace(cell, style="total") for cell in rows[-1]]
        names = [SheetCell(text_of(cell), is_right=r) for cell, r in zip(header, table.numeric, strict=True)]
        return self._with_table(sheet, names, rows)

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
        sheet.add_table(header, [list(row) for row in rows])
        return sheet

    def _recorded(self, entry: LedgerEntry) -> Sheet:
        table, number = ResultTable(entry.name, entry.calculation), self.frame.numbers[entry.name]
        cited = [] if self.is_clean else [Span(f"[{number}]", role="citation")]
        sheet = self._under(Paragraph([Span(self._name_of(entry)), *cited]))
        sheet.rows.append([SheetCell(definition_of(entry), style="note")])
        grid = recorded_grid(entry.calculation.model_copy(update={"rows": []}), self.language)
        columns = [self._cells(table.column(field.name).values) for field in entry.calculation.fields]
        header = [
            SheetCell(_readable(text), is_right=r) for text, r in zip(grid.header, grid.numeric, strict=True)
        ]
        return self._with_table(sheet, header, [list(row) for row in zip(*columns, strict=True)])

    def _name_of(self, entry: LedgerEntry) -> str:
        """Results are named in English, and defined in the report's language."""
        return (
            _readable(entry.name)
            if self.frame.is_english
            else shorten(opening_sentence(entry), _LONGEST_LINK)
        )

    def _with_table(self, sheet: Sheet, header: list[SheetCell], rows: list[list[SheetCell]]) -> Sheet:
        if any(UNCHECKED_MARK in f"{cell.content}{cell.number_format}" for row in rows for cell in row):
            note = f"{UNCHECKED_MARK} {self.frame.phrases['unchecked_chart']}"
            sheet.rows.append([SheetCell(note, style="note")])
        sheet.add_table(header, rows)
        return sheet

    def _cells(self, values: Sequence[Value], *, with_unit: bool = False) -> list[SheetCell]:
        return value_cells(values, self.language, self.frame.document.unchecked, with_unit=with_unit)

    def _column(self, printed: Sequence[list[Span]], *, with_unit: bool = False) -> list[SheetCell]:
        """A cell that prints one value and nothing else holds that value. Any other holds its words."""
        lone = {row: span for row, spans in enumerate(printed) if (span := _lone_value(spans))}
        values = [span.value for span in lone.values() if span.value]
        with_unit = with_unit or any(
            v.unit.text in s.text for s in lone.values() if (v := s.value) and v.unit.text
        )
        stored = dict(zip(lone, self._cells(values, with_unit=with_unit), strict=True))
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

    def _fill_definitions(self, sheet: Sheet) -> None:
        phrases = self.frame.phrases
        names = [phrases["number"], phrases["definition"], phrases["value"], self.say["printed"]]
        names += [self.say["verdict"], self.say["reference"], phrases["script"], phrases["check"]]
        kept = slice(1, 5) if self.is_clean else slice(None)
        header = [SheetCell(name, is_right=place in (2, 3)) for place, name in enumerate(names)]
        sheet.rows += [[SheetCell(sheet.title, style="caption")]]
        self._with_table(sheet, header[kept], [row[kept] for row in self._definitions()])

    def _definitions(self) -> Iterator[list[SheetCell]]:
        """Every calculation and assumption, and then each figure that the text works out from them."""
        frame, printed = self.frame, list(_printed_values(self.frame.document.blocks))
        texts = {span.origin: span.text for span, _ in reversed(printed)}
        for name, number in frame.numbers.items():
            if entry := frame.ledger.entries.get(name):
                status, paths = entry.verdict.status, [entry.script, entry.verdict.check or ""]
                words = [number, definition_of(entry), texts.get(name, ""), status, name, *paths]
                yield self._definition(self._value(entry), *words)
            elif assumed := frame.document.assumptions.get(name):
                value = self._cells([Value.assumed(assumed, name)], with_unit=True)[0]
                yield self._definition(
                    value, number, assumed.definition, texts.get(name, ""), assumed.kind, name
                )
        seen = set(frame.numbers)
        for span, sentence in printed:
            if span.origin in seen or not span.value:
                continue
            seen.add(span.origin)
            numbers = ", ".join(frame.numbers[name] for name in span.sources if name in frame.numbers)
            assumed_kinds = [a.kind for name in span.sources if (a := frame.document.assumptions.get(name))]
            is_checked = frame.document.unchecked.isdisjoint(span.sources)
            verdict = next(iter(assumed_kinds), "verified") if is_checked else "unchecked"
            value = self._cells([span.value], with_unit=True)[0]
            yield self._definition(value, numbers, f"“{sentence}”", span.text, verdict, span.origin)

    def _definition(
        self, value: SheetCell, number: str, definition: str, printed: str, status: str, *more: str
    ) -> list[SheetCell]:
        tone = {"verified": "good", "mismatch": "bad", "stale": "bad"}.get(status, "")
        return [
            SheetCell(number),
            SheetCell(printable(definition)),
            replace(value, is_right=True),
            SheetCell(printed, is_right=True),
            SheetCell(self.frame.phrases[status], tone=tone),
            *(SheetCell(printable(text), style="aid") for text in [*more, "", ""][:3]),
        ]

    def _value(self, entry: LedgerEntry) -> SheetCell:
        calculation = entry.calculation
        if not entry.verdict.is_usable:
            return SheetCell(NO_VALUE)
        if calculation.kind == "derived":
            return SheetCell(self.frame.phrases["derived"])
        if sheet := self.holding.get(entry.name):
            return SheetCell(sheet.name, link=sheet.name)
        return self._cells([Value.of(entry.name, calculation)], with_unit=True)[0]


def _is_opening(block: Block) -> bool:
    return isinstance(block, Paragraph) and block.style in ("title", "byline", "verified", "warning")


def _lone_value(spans: Sequence[Span]) -> Span | None:
    shown = [span for span in spans if span.role != "citation" and span.text.strip()]
    return shown[0] if len(shown) == 1 and shown[0].value else None


def _printed_values(blocks: Sequence[Block]) -> Iterator[tuple[Span, str]]:
    """The values among words, each with the words around it. A table's own cells have their sheet."""
    for block in blocks:
        paragraph = block if isinstance(block, Paragraph) else block.caption
        passages = [paragraph.spans] if paragraph else []
        if isinstance(block, PrintedTable):
            passages += [cell for row in block.rows for cell in row if not _lone_value(cell)]
        for spans in passages:
            for place, span in enumerate(spans):
                if span.value and span.sources and not span.value.is_side:
                    before, after = (
                        "".join(s.text for s in side if s.role != "citation")
                        for side in (spans[:place], spans[place + 1 :])
                    )
                    yield (
                        span,
                        (_SENTENCE_END.split(before)[-1] + span.text + _SENTENCE_END.split(after)[0]).strip(),
                    )


def _holds(sheet: Sheet, entry: LedgerEntry) -> bool:
    """Whether its table has every cell of a recorded one."""
    cells = [cell for row in sheet.body for cell in sheet.rows[row]]
    shown = Counter(cell.recorded for cell in cells if sheet.picture or entry.name in cell.source.split(", "))
    recorded = Counter(cell for row in entry.calculation.rows for cell in row if cell is not None)
    return len(sheet.body) == len(entry.calculation.rows) > 0 and recorded <= shown
