"""Fits paragraphs into a region, and carries what is left to the next slide."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from nbagents.report.markdown import SLOT, Atom, sentences
from nbagents.report.slides.deck import Point, Region, TextShape
from nbagents.report.slides.text_metrics import cut_at

TEXT_SIZES = (18, 16, 14)
SMALLEST = 11


def size_of(point: Point, size: float) -> float:
    """Notes and sub-items are set a little smaller."""
    return max(size - 2, min(size, 12)) if point.style == "note" or point.level > 1 else size


def indent_of(point: Point, size: float) -> tuple[float, float]:
    """Its margin, and how far its bullet or number hangs into that."""
    hanging = {"bullet": size, "number": size * 1.8}.get(point.style, 0)
    return hanging + (point.level - 1) * size * 1.8, 0 if point.is_rest else hanging


def space_above(point: Point, size: float) -> float:
    shares = {"byline": 0.3, "warning": 0.3, "verified": 0.4, "number": 0.9, "heading": 1}
    return round(size * (0.3 if point.level > 1 else shares.get(point.style, 0.7)))


def height_of(points: Sequence[Point], region: Region, size: float) -> float:
    heights = (
        region.face.sized(size_of(point, size)).height(point.spans, region.width - indent_of(point, size)[0])
        for point in points
    )
    return sum(heights) + sum(space_above(point, size) for point in points[1:])


def fitted(points: Sequence[Point], region: Region, sizes: Sequence[float]) -> TextShape | None:
    """In the first of these sizes at which all of it fits."""
    size = next((size for size in sizes if height_of(points, region, size) <= region.height), None)
    return TextShape(region, list(points), size) if size else None


def sizes_for(region: Region, largest: float, smallest: float) -> list[float]:
    """From the layout's own size down, within these bounds."""
    first = max(min(region.face.size, largest), min(smallest, region.face.size), SMALLEST - 1)
    return [first, *range(int(first) - 1, int(smallest) - 1, -1)]


def take(points: Sequence[Point], region: Region, size: float) -> tuple[list[Point], list[Point]]:
    """The whole paragraphs that fit, and the rest."""
    count = 0
    while count < len(points) and height_of(points[: count + 1], region, size) <= region.height:
        count += 1
    while 1 < count < len(points) and points[count - 1].style == "heading":
        count -= 1
    return list(points[:count]), list(points[count:])


def paged(points: Sequence[Point], region: Region) -> list[TextShape]:
    """On as few slides as it needs, filled about equally."""
    if whole := fitted(points, region, TEXT_SIZES):
        return [whole]
    size = TEXT_SIZES[1]
    points = [part for point in points for part in _no_taller(point, region, size)]
    pages = _pages(points, region, size)
    even = (height_of(points, region, size) / len(pages) + region.height) / 2
    evened = _pages(points, region.at(region.box.upper(even + region.insets[1])), size)
    return [TextShape(region, page, size) for page in (evened if len(evened) == len(pages) else pages)]


def sentences_of(point: Point) -> list[Point]:
    """Each with its citation and flags."""
    masks = {"value": "V", "citation": SLOT, "flag": SLOT}
    masked = "".join(masks.get(span.role, "") * len(span.text) or span.text for span in point.spans)
    stops = accumulate(map(len, sentences([Atom(letter) for letter in masked])))
    ends = sorted({len(masked) - len(masked[stop:].lstrip(f" {SLOT}")) for stop in stops})
    last_citation = max((n for n, span in enumerate(point.spans) if span.role == "citation"), default=0)
    cited_to = sum(len(span.text) for span in point.spans[:last_citation])
    return [
        replace(point, spans=spans, is_cited=start < cited_to)
        for start, spans in zip([0, *ends], cut_at(point.spans, ends), strict=False)
    ]


def _pages(points: list[Point], region: Region, size: float) -> list[list[Point]]:
    pages = []
    while points:
        page = take(points, region, size)[0] or points[:1]
        pages.append(page)
        points = points[len(page) :]
    return pages


def _no_taller(point: Point, region: Region, size: float) -> list[Point]:
    """A paragraph that no slide could hold is cut at the ends of lines."""
    height = height_of([point], region, size)
    if height <= region.height:
        return [point]
    face = replace(region.face, size=size_of(point, size))
    ends = face.line_ends(point.spans, region.width - indent_of(point, size)[0])
    lines = max(int(len(ends) * region.height / height * 0.88), 1)
    parts = cut_at(point.spans, sorted({*ends[lines - 1 :: lines], ends[-1]}))
    return [replace(point, spans=spans, is_rest=n > 0) for n, spans in enumerate(parts)]
