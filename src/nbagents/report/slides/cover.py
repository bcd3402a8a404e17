"""The first slide: the title, the byline, how the report was verified, and whether it needs review."""

from dataclasses import replace

from nbagents.language.phrases import phrases_for
from nbagents.report.document import Span
from nbagents.report.framing import ReportFrame
from nbagents.report.slides.deck import PlannedSlide, Point, Region, TextShape
from nbagents.report.slides.deck_outline import DeckOutline, Topic
from nbagents.report.slides.layouts import DeckLayouts
from nbagents.report.slides.text_flow import fitted, fitted_title, height_of, sizes_for, take

_TITLE_SIZES = (40, 20)
_SMALLEST = 12


def cover_slide(
    outline: DeckOutline, layouts: DeckLayouts, frame: ReportFrame
) -> tuple[PlannedSlide, list[Topic], list[Topic]]:
    """The slide, and what it has no room for: doubts for the second slide, and the rest for the last."""
    cover = layouts.cover
    title, left = fitted_title(outline.title, cover["title"], _TITLE_SIZES)
    slide = PlannedSlide(cover.layout, [title], notes=list(outline.readings))
    bylines, warnings, verified = (
        [point for point in outline.cover if point.style == style]
        for style in ("byline", "warning", "verified")
    )
    if warnings:
        slide.shapes.append(_banner(warnings[0], layouts))
    if outline.evidence and verified:
        pointer = Span(" " + phrases_for(frame.state.language, "slides")["evidence_in_notes"])
        verified[-1] = replace(verified[-1], spans=[*verified[-1].spans, pointer])
    below = [*warnings[1:], *verified]
    areas = [(cover["subtitle"], [*bylines, *below])]
    if "text" in cover.regions:
        areas = [(cover["subtitle"], bylines), (cover["text"], below)]
    for region, points in areas:
        while height_of(points, region, _SMALLEST) > region.height and _bylines_in(points) > 1:
            slide.notes.insert(0, points.pop(_bylines_in(points) - 1))
        shape = fitted(points, region, sizes_for(region, 16, _SMALLEST))
        shape = shape or TextShape(region, take(points, region, _SMALLEST)[0], _SMALLEST)
        slide.shapes += [shape] if shape.points else []
        left += points[len(shape.points) :]
    doubts = [replace(point, style="bullet") for point in left if point.style == "warning"]
    rest = [replace(point, style="body") for point in left if point.style != "warning"]
    return slide, _topic(frame.phrases["needs_review"], doubts), _topic(frame.phrases["verification"], rest)


def _bylines_in(points: list[Point]) -> int:
    return sum(point.style == "byline" for point in points)


def _banner(warning: Point, layouts: DeckLayouts) -> TextShape:
    """Across the top, where no layout can leave it out."""
    region = Region("banner", layouts.page, layouts.face, insets=(2 * layouts.body.left, 16))
    return TextShape(region.at(layouts.page.upper(height_of([warning], region, 14) + 17)), [warning], 14)


def _topic(title: str, points: list[Point]) -> list[Topic]:
    return [Topic(Point([Span(title)], "heading", is_by_code=True), None, points)] if points else []
