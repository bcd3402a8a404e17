"""The text that reading a saved document back should find."""

from collections.abc import Iterator, Sequence

from nbagents.report.document import Block, PrintedTable, Span, Style, paragraph_of
from nbagents.report.framing import ReportFrame
from nbagents.report.passages import CELL_BREAK, PassageKind, Piece, ReadPassage

_AUDITED = {"citation": "the citation", "flag": "the audit"}
_KINDS: dict[Style, PassageKind] = {
    "title": "title",
    "heading": "heading",
    "caption": "caption",
    "contents_title": "contents",
    "contents": "contents",
}
_EXHIBIT_DEPTH = 10
"""Further in than any heading."""


def expected_passages(frame: ReportFrame) -> Iterator[ReadPassage]:
    """The paragraphs and table rows of a report."""
    written = set(map(id, frame.document.blocks))
    for block in frame.blocks:
        yield from passages_of([block], is_by_code=id(block) not in written)


def passages_of(blocks: Sequence[Block], *, is_by_code: bool = False) -> Iterator[ReadPassage]:
    for block in blocks:
        if paragraph := paragraph_of(block):
            kind = _KINDS.get(paragraph.style, "prose")
            depth = {"heading": paragraph.level, "caption": _EXHIBIT_DEPTH}.get(kind, 0)
            yield ReadPassage(_pieces(paragraph.spans), kind, depth, is_by_code)
        if isinstance(block, PrintedTable):
            header, *rows = map(_row, block.rows)
            yield ReadPassage(header, "header", _EXHIBIT_DEPTH + bool(block.caption), is_by_code)
            yield from (ReadPassage(row, "row", is_by_code=is_by_code) for row in rows)


def _row(cells: list[list[Span]]) -> list[Piece]:
    return [piece for cell in cells for piece in (Piece(CELL_BREAK), *_pieces(cell))][1:]


def _pieces(spans: Sequence[Span]) -> list[Piece]:
    return [
        Piece(
            span.text,
            span.origin if span.role == "value" else _AUDITED.get(span.role, ""),
            span.role == "value",
            span.is_claim,
        )
        for span in spans
    ]
