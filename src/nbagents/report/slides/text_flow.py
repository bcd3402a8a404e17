"""Fits paragraphs into a region, and carries what is left to the next slide."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from nbagents.report.document import Span
from nbagents.report.markdown import SLOT, Atom, sentences
from nbagents.report.slides.deck import Point, Region, TextShape
from nbagents.report.slides.text_metrics import cut_at

TEXT_SIZES = (18, 16, 14)
SMALLEST = 11
_ROOMY = 20
"""For a slide that would else be half empty."""
_LONGEST_TITLE = 300


def size_of(point: Point, size: float) -> float:
    """Notes and sub-items are set a little smaller."""
    return max(size - 2, min(size, 12)) if point.style == "note" or point.level > 1 else size


def indent_of(point: Point, size: float) -> tuple[float, float]:
    """Its margin, and how far its bullet or number hangs into that."""
    hanging = {"bullet": size, "number": size * 1.8}.get(point.style, 0)
    return hanging + (point.level - 1) * size * 1.8, 0 if point.is_rest else hanging


def space_above(point: Point, size: float) -> float:
    shares = {"byline": 0.3, "warning": 0.3, "verified": 0.4, "number": 0.9, "heading": 1}
    usual = 0.9 if size >= _ROOMY else 0.7 if size > TEXT_SIZES[-1] else 0.5
    return round(size * (0.3 if point.level > 1 else shares.get(point.style, usual)))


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


def fitted_title(
    title: Point, region: Region, sizes: tuple[int, int], more: Sequence[Span] = ()
) -> tuple[TextShape, list[Point]]:
    """A title too long for its place is cut short, and returned whole for the text. `more` follows it."""
    tried, spans, title = sizes_for(region, *sizes), title.spans, replace(title, level=1)
    if shape := fitted([replace(title, spans=[*spans, *more])], region, tried):
        return shape, []
    text = "".join(span.text for span in spans)[:_LONGEST_TITLE]
    # Never inside a value, which would then read as another.
    inside = [n > 0 and span.role == "value" for span in spans for n in range(len(span.text))]
    cuts = [
        n for n in range(len(text)) if not inside[n] and (n == 0 or text[n] == " " or text[n] >= "\u2e80")
    ]
    for cut in reversed(cuts or [0]):
        shown = replace(title, spans=[*next(cut_at(spans, [cut])), Span("…"), *more])
        if height_of([shown], region, tried[-1]) <= region.height:
            break
    return TextShape(region, [shown], tried[-1]), [replace(title, style="body")]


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
    if height_of(points, region, _ROOMY) < region.height * 0.8:
        return [TextShape(region, list(points), _ROOMY)]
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


def first_sentence(point: Point) -> tuple[Point, Point | None]:
    """And the others, if there are any."""
    first, *others = sentences_of(point)
    return first, replace(point, spans=[span for each in others for span in each.spans]) if others else None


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
