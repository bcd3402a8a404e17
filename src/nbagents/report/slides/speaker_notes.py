"""Puts the evidence for what each slide cites into its notes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from nbagents.report.document import Span, anchor_of
from nbagents.report.framing import ReportFrame
from nbagents.report.slides.deck import PlannedSlide, Point, TableShape, TextShape

_Row = Sequence[Sequence[Span]]


def add_evidence(slides: Sequence[PlannedSlide], rows: Mapping[str, _Row], frame: ReportFrame) -> None:
    """`rows` are the appendix's, by anchor. Those that no slide cites go into the notes of the first."""
    names = {anchor_of(number): name for name, number in frame.numbers.items()}
    cited = [_anchors_of(slide, frame) for slide in slides]
    for anchors in cited:
        waiting = list(anchors)
        for anchor in waiting:
            entry = frame.ledger.entries.get(names.get(anchor, ""))
            built_on = {anchor_of(frame.numbers.get(name, "")) for name in (entry.uses if entry else ())}
            waiting += built_on - anchors
            anchors |= built_on
    cited[0] |= set(rows).difference(*cited)
    points = {
        anchor: _line(rows[anchor], _verdict(name, frame)) for anchor, name in _in_order(names, rows, frame)
    }
    for slide, anchors in zip(slides, cited, strict=True):
        if lines := [point for anchor, point in points.items() if anchor in anchors]:
            slide.notes += [Point([Span(frame.phrases["evidence"], "bold")], is_by_code=True), *lines]


def _anchors_of(slide: PlannedSlide, frame: ReportFrame) -> set[str]:
    spans = [*slide.sources, *_spans_on(slide)]
    numbers = {frame.numbers.get(name, "") for span in spans for name in span.sources}
    return {*map(anchor_of, numbers), *(span.link for span in spans)}


def _spans_on(slide: PlannedSlide) -> Iterator[Span]:
    for shape in slide.shapes:
        if isinstance(shape, TextShape):
            yield from (span for point in shape.points for span in point.spans)
        elif isinstance(shape, TableShape):
            yield from (span for row in shape.table.rows for cell in row for span in cell)
            yield from (Span("", link=anchor) for anchor in shape.table.anchors)


def _in_order(
    names: Mapping[str, str], rows: Mapping[str, _Row], frame: ReportFrame
) -> list[tuple[str, str]]:
    """Each row's anchor and name, with calculations before assumptions."""
    pairs = [(anchor, names.get(anchor, "")) for anchor in rows]
    return sorted(pairs, key=lambda pair: pair[1] not in frame.ledger.entries)


def _verdict(name: str, frame: ReportFrame) -> list[Span]:
    """The appendix gives only the other verdicts, under a note that the notes don't have."""
    entry = frame.ledger.entries.get(name)
    is_verified = entry is not None and entry.verdict.status == "verified"
    return [Span(frame.phrases["verified"], role="value", origin=name)] if is_verified else []


def _line(row: _Row, verdict: list[Span]) -> Point:
    number, *cells = row
    spans = [Span("[", "bold"), *(replace(span, look="bold") for span in number), Span("] ", "bold")]
    for position, cell in enumerate(filter(None, [*cells, verdict])):
        spans += [Span(" — ")] if position and not cell[0].text.startswith("\n") else []
        spans += [replace(span, text=span.text.replace("\n", " — "), look="plain") for span in cell]
    return Point(spans, is_by_code=True)
