"""A workbook's last sheet: every cited value, with its definition and its verdict."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from nbagents.language.formatting import printable
from nbagents.language.values import Value
from nbagents.report.caveats import definition_of
from nbagents.report.document import Block, PrintedTable, Span, paragraph_of
from nbagents.report.workbook.cell_maker import CellMaker, lone_value
from nbagents.report.workbook.sheet_cells import Sheet, SheetCell

_SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[^a-z\d])|(?<=[。！？])")


class DefinitionsSheet:
    def __init__(self, make: CellMaker) -> None:
        self.make, self.frame, self.say = make, make.frame, make.say

    def fill(self, sheet: Sheet) -> None:
        phrases = self.frame.phrases
        names = [phrases["number"], phrases["definition"], phrases["value"], self.say["printed"]]
        names += [self.say["verdict"], self.say["reference"], phrases["script"], phrases["check"]]
        kept = slice(1, 5) if self.frame.is_clean else slice(None)
        header = [SheetCell(name, is_right=place in (2, 3)) for place, name in enumerate(names)]
        sheet.rows += [[SheetCell(sheet.title, style="caption")]]
        self.make.with_table(sheet, header[kept], [row[kept] for row in self._definitions()])

    def _definitions(self) -> Iterator[list[SheetCell]]:
        """Every calculation and assumption, and then each figure that the text works out from them."""
        frame, printed = self.frame, list(_printed_values(self.frame.document.blocks))
        texts = {span.origin: span.text for span, _ in reversed(printed)}
        for name, number in frame.numbers.items():
            if entry := frame.ledger.entries.get(name):
                status, paths = entry.verdict.status, [entry.script, entry.verdict.check or ""]
                words = [number, definition_of(entry), texts.get(name, ""), status, name, *paths]
                yield self._definition(self.make.value(entry), *words)
            elif assumed := frame.document.assumptions.get(name):
                value = self.make.cells([Value.assumed(assumed, name)], with_unit=True)[0]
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
            value = self.make.cells([span.value], with_unit=True)[0]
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


def _printed_values(blocks: Sequence[Block]) -> Iterator[tuple[Span, str]]:
    """The values among words, each with the words around it. A table's own cells have their sheet."""
    for block in blocks:
        paragraph = paragraph_of(block)
        passages = [paragraph.spans] if paragraph else []
        if isinstance(block, PrintedTable):
            passages += [cell for row in block.rows for cell in row if not lone_value(cell)]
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
