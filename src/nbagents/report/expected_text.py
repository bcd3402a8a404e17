"""The text that reading a saved document back should find."""

from collections.abc import Iterator, Sequence

from nbagents.report.document import Block, Paragraph, PrintedTable, Span
from nbagents.report.read_back import CELL_BREAK, Piece

_AUDITED = {"citation": "the citation", "flag": "the audit"}


def passages(blocks: Sequence[Block]) -> Iterator[list[Piece]]:
    """The paragraphs and table rows of these blocks."""
    for block in blocks:
        if paragraph := block if isinstance(block, Paragraph) else block.caption:
            yield _pieces(paragraph.spans)
        for row in block.rows if isinstance(block, PrintedTable) else []:
            yield [piece for cell in row for piece in (Piece(CELL_BREAK), *_pieces(cell))][1:]


def _pieces(spans: Sequence[Span]) -> list[Piece]:
    return [Piece(s.text, s.origin if s.role == "value" else _AUDITED.get(s.role, "")) for s in spans]
