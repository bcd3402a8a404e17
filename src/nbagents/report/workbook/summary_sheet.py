"""A workbook's first sheet: the verdict, the headline figures, the summary and links to the others."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from nbagents.report.caveats import entries_in
from nbagents.report.document import Block, Paragraph, Span, is_heading, is_tile_row, text_of
from nbagents.report.printing import shorten
from nbagents.report.workbook.cell_maker import CellMaker
from nbagents.report.workbook.sheet_cells import Sheet, SheetCell

_MOST_HEADLINES = 8


class SummarySheet:
    def __init__(self, make: CellMaker) -> None:
        self.make, self.frame, self.say = make, make.frame, make.say

    def fill(self, sheet: Sheet, others: list[Sheet]) -> None:
        opening = list(takewhile(_is_opening, self.frame.blocks))
        sheet.rows += [[self.make.line(block)] for block in opening if isinstance(block, Paragraph)]
        rest = self.frame.blocks[len(opening) :]
        summary = len(self.frame.document.summary)
        ends = (n for n, block in enumerate(rest) if n >= summary and is_heading(block, 1))
        front = rest[: next(ends, len(rest))]
        if headlines := self._headlines(front):
            sheet.rows += [[], [SheetCell(self.say["headlines"], style="caption")], *headlines]
        sheet.rows += self._lines(front)
        sheet.rows += [[], [SheetCell(self.say["sheets"], style="caption")]]
        for other in others:
            sheet.rows.append(
                [SheetCell(shorten(other.title, self.make.longest_link), style="prose", link=other.name)]
            )
        written = {block.text for block in self.frame.document.blocks if isinstance(block, Paragraph)}
        later = reversed(rest[len(front) :])
        notes = list(takewhile(lambda b: not isinstance(b, Paragraph) or b.text not in written, later))
        # The appendix's notes are about tables that aren't on this sheet.
        kept = [b for b in notes[::-1] if self.frame.is_clean or getattr(b, "style", "") != "note"]
        sheet.rows += self._lines(kept)

    def _lines(self, blocks: Sequence[Block]) -> list[list[SheetCell]]:
        """Paragraphs, each in a row. A heading that has none below it is left out."""
        shown = [b for b in blocks if isinstance(b, Paragraph) and not b.style.startswith("contents")]
        rows: list[list[SheetCell]] = []
        for paragraph, following in zip(shown, [*shown[1:], None], strict=False):
            if not is_heading(paragraph):
                rows.append([self.make.line(paragraph)])
            elif following and not is_heading(following, paragraph.level):
                rows += [[], [self.make.line(paragraph)]]
        return rows

    def _headlines(self, front: Sequence[Block]) -> list[list[SheetCell]]:
        """The tiles, or else the single figures that the summary prints."""
        rows: list[list[SheetCell]] = []
        for tiles in (block for block in front if is_tile_row(block)):
            names, figures, *changes = tiles.rows
            columns = [
                [SheetCell(text_of(name)) for name in names],
                [
                    replace(self.make.column([f], with_unit=True)[0], style="figure", is_right=True)
                    for f in figures
                ],
                *(column for row in changes for column in self._changes(row)),
            ]
            rows += map(list, zip(*columns, strict=True))
        single = [
            [SheetCell(self.make.name_of(entry)), replace(self.make.value(entry), style="figure")]
            for entry in entries_in(self.frame.document.summary, self.frame.ledger)
            if entry.calculation.kind == "number" and entry.verdict.is_usable
        ]
        return rows or single[:_MOST_HEADLINES]

    def _changes(self, cells: Sequence[list[Span]]) -> list[list[SheetCell]]:
        """A column of the tiles' changes as numbers, and one of the words around them."""
        numbers = [[s for s in cell if s.value and s.value.is_amount][:1] for cell in cells]
        words = [
            text_of([s for s in cell if s not in number]) for cell, number in zip(cells, numbers, strict=True)
        ]
        return [self.make.column(numbers), [SheetCell(" ".join(text.split()), style="aid") for text in words]]


def _is_opening(block: Block) -> bool:
    return isinstance(block, Paragraph) and block.style in ("title", "byline", "verified", "warning")
