"""Lays a report's topics out on slides."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from nbagents.language.phrases import phrases_for
from nbagents.report.document import PrintedTable, Span, text_of
from nbagents.report.framing import ReportFrame
from nbagents.report.slides.deck import Box, PlannedSlide, Point, Region, Shape, TextShape
from nbagents.report.slides.exhibit_fitting import ExhibitFitter
from nbagents.report.slides.layouts import Arrangement, DeckLayouts
from nbagents.report.slides.outline import DeckOutline, Topic
from nbagents.report.slides.speaker_notes import add_evidence
from nbagents.report.slides.text_flow import (
    SMALLEST,
    TEXT_SIZES,
    fitted,
    height_of,
    paged,
    sentences_of,
    sizes_for,
    take,
)
from nbagents.report.slides.text_metrics import Face, cut_at

_TITLE_SIZES, _COVER_SIZES = (24, 18), (40, 20)
_LONGEST_LABEL = 12
"""In ems. A heading as short as "Summary" or "Sales by region" names a topic, and states no finding."""
_BANNER_HEIGHT = 34


def plan_slides(frame: ReportFrame, layouts: DeckLayouts) -> list[PlannedSlide]:
    outline = DeckOutline(frame)
    board = _Storyboard(layouts, frame)
    cover, before, after = board.cover(outline)
    slides = [
        cover,
        *(slide for topic in [*before, *outline.topics, *after] for slide in board.slides(topic)),
    ]
    add_evidence(slides, outline.evidence, frame)
    return slides


class _Storyboard:
    def __init__(self, layouts: DeckLayouts, frame: ReportFrame) -> None:
        self.layouts, self.phrases = layouts, frame.phrases
        self.words = phrases_for(frame.state.language, "slides")

    def cover(self, outline: DeckOutline) -> tuple[PlannedSlide, list[Topic], list[Topic]]:
        """The first slide, and what it has no room for: doubts for the second, and the rest for the last."""
        cover = self.layouts.cover
        title, whole = self._title(outline.title, cover["title"], _COVER_SIZES)
        shapes: list[Shape] = [title]
        bylines, warnings, verified = (
            [point for point in outline.cover if point.style == style]
            for style in ("byline", "warning", "verified")
        )
        if warnings:
            box = self.layouts.page.upper(_BANNER_HEIGHT)
            banner = Region("banner", box, self.layouts.face, insets=(2 * self.layouts.body.left, 0))
            shapes.append(
                fitted(warnings[:1], banner, (14, 12, SMALLEST)) or TextShape(banner, warnings[:1], 10)
            )
        if outline.evidence:
            pointer = Span(" " + self.words["evidence_in_notes"])
            verified = [replace(point, spans=[*point.spans, pointer]) for point in verified]
        below = [*warnings[1:], *verified]
        areas = [(cover["subtitle"], [*bylines, *below])]
        if "text" in cover.regions:
            areas = [(cover["subtitle"], bylines), (cover["text"], below)]
        left = whole
        for region, points in areas:
            shape = fitted(points, region, sizes_for(region, 16, 12))
            shape = shape or TextShape(region, take(points, region, 12)[0], 12)
            shapes += [shape] if shape.points else []
            left += points[len(shape.points) :]
        doubts = [replace(point, style="bullet") for point in left if point.style == "warning"]
        rest = [replace(point, style="body") for point in left if point.style != "warning"]
        before, after = (
            [Topic(Point([Span(self.phrases[name])], "heading", is_by_code=True), None, points)]
            if points
            else []
            for name, points in (("needs_review", doubts), ("verification", rest))
        )
        return PlannedSlide(cover.layout, shapes), before, after

    def slides(self, topic: Topic) -> list[PlannedSlide]:
        points = [part for point in topic.points for part in self._as_talking_points(point)]
        title, caption, points = self._headline(topic, points)
        kicker = topic.above if title is topic.heading else topic.heading
        kicker = kicker if kicker and kicker.level else None
        is_repeated = title is topic.heading and not topic.is_first
        hidden = [span for span in title.spans if span.role == "citation"]
        title = replace(title, spans=[span for span in title.spans if span.role != "citation"])
        points = [*self._title(title, self.layouts.text["title"], _TITLE_SIZES)[1], *points]
        if kicker and any(span.flagged or span.role == "flag" for span in kicker.spans):
            points, kicker = [replace(kicker, level=1), *points], None
        slides = []
        for number, (arrangement, shapes) in enumerate(self._bodies(topic, caption, points)):
            more = [Span(f" {self.words['continued']}", "quiet")] if number or is_repeated else []
            heading = self._title(title, arrangement["title"], _TITLE_SIZES, more)[0]
            region = arrangement.regions.get("kicker")
            above = fitted([kicker], region, sizes_for(region, 14, SMALLEST)) if kicker and region else None
            slide = PlannedSlide(
                arrangement.layout, [heading, *filter(None, [above]), *shapes], sources=hidden
            )
            slide.margins = [
                arrangement[role] for role in ("footer", "number") if role in arrangement.regions
            ]
            slide.notes = [kicker] if kicker and not above else []
            slides.append(slide)
        slides[0].notes += topic.asides
        return slides

    def _as_talking_points(self, point: Point) -> list[Point]:
        """A paragraph becomes a bullet for each sentence."""
        return (
            [replace(part, style="bullet") for part in sentences_of(point)]
            if point.style == "body"
            else [point]
        )

    def _headline(self, topic: Topic, points: list[Point]) -> tuple[Point, Point | None, list[Point]]:
        """The title, and the caption and text that are left once it is taken.

        A heading that states a finding is the title of its section's first slide. Elsewhere a sentence is.
        """
        heading, caption, region = topic.heading, topic.caption, self.layouts.text["title"]
        is_label = Face(1).width(text_of(heading.spans)) <= _LONGEST_LABEL and not _is_finding(heading)
        if topic.is_first and (heading.is_by_code or not (is_label or heading.level == 0)):
            return heading, caption, points

        def can_be_title(point: Point) -> bool:
            is_flagged = any(span.flagged or span.role == "flag" for span in point.spans)
            return not is_flagged and bool(fitted([_as_title(point)], region, sizes_for(region, 24, 20)))

        parts = sentences_of(caption) if caption else []
        lead = parts[0] if parts else None
        rest = (
            replace(parts[1], spans=[span for part in parts[1:] for span in part.spans])
            if parts[1:]
            else None
        )
        is_prose = bool(topic.points) and topic.points[0].style == "body" and not points[0].is_by_code
        if lead and _is_finding(lead) and can_be_title(lead):
            return _as_title(lead), rest, points
        if is_prose and (topic.exhibit or points[1:]) and _is_finding(points[0]) and can_be_title(points[0]):
            return _as_title(points[0]), caption, points[1:]
        if lead and not topic.is_first and can_be_title(lead):
            return _as_title(lead), rest, points
        return heading, caption, points

    def _title(
        self, title: Point, region: Region, sizes: tuple[int, int], more: Sequence[Span] = ()
    ) -> tuple[TextShape, list[Point]]:
        """A title too long for its place is cut short, and returned whole for the text."""
        tried, spans = sizes_for(region, *sizes), title.spans
        title = replace(title, level=1)
        ends = region.face.sized(tried[-1]).line_ends(spans, region.width)
        if shape := fitted([replace(title, spans=[*spans, *more])], region, tried):
            return shape, []
        text = "".join(span.text for span in spans)
        # Never inside a value, which would then read as another.
        inside = [n > 0 and span.role == "value" for span in spans for n in range(len(span.text))]
        cuts = [n for n in range(1, min(ends[min(6, len(ends) - 1)], len(text))) if not inside[n]]
        for cut in reversed([n for n in cuts if text[n] == " "] or cuts or [0]):
            shown = replace(title, spans=[*next(cut_at(spans, [cut])), Span("…"), *more])
            if height_of([shown], region, tried[-1]) <= region.height:
                break
        return TextShape(region, [shown], tried[-1]), [replace(title, style="body")]

    def _bodies(
        self, topic: Topic, caption: Point | None, points: list[Point]
    ) -> Iterator[tuple[Arrangement, Sequence[Shape]]]:
        """What stands below the title on each of a topic's slides."""
        layouts = self.layouts
        if len(points) == 1 and not points[0].number:
            points = [replace(points[0], style="body" if points[0].style == "bullet" else points[0].style)]
        if topic.exhibit is None:
            yield from self._text(points)
            return
        if caption and height_of([caption], layouts.beside["caption"], 12) > layouts.body.height / 5:
            points = [replace(caption, style="body"), *points]
            caption = None
        about = text_of((topic.caption or topic.heading).spans)
        exhibit = ExhibitFitter(topic.exhibit, caption, about, layouts.face, is_by_code=topic.is_by_code)
        if isinstance(topic.exhibit, PrintedTable) and topic.exhibit.is_tiles:
            yield from self._under_tiles(exhibit, points)
            return
        text = fitted(points, layouts.beside["text"], TEXT_SIZES[1:])
        if points and text and not exhibit.is_wide(layouts.beside["exhibit"].width):
            first, *others = exhibit.pages(layouts.beside)
            if len(others) < len(exhibit.pages(layouts.alone)):
                yield layouts.beside, [*first, text]
                yield from ((layouts.beside, page) for page in others)
                return
        if points and (shared := self._text_below(exhibit, points)):
            yield layouts.above, shared
            return
        yield from self._text(points)
        yield from ((layouts.alone, page) for page in exhibit.pages(layouts.alone))

    def _text(self, points: list[Point]) -> Iterator[tuple[Arrangement, list[TextShape]]]:
        if points:
            yield from ((self.layouts.text, [page]) for page in paged(points, self.layouts.text["text"]))

    def _text_below(self, exhibit: ExhibitFitter, points: list[Point]) -> list[Shape] | None:
        """The whole exhibit across the slide, if that leaves room for the text."""
        body, region = self.layouts.body, self.layouts.above["text"]
        for size in TEXT_SIZES[1:]:
            needed = height_of(points, region, size) + region.insets[1] + 16
            if needed < body.height * (0.7 if exhibit.is_table else 0.36):
                pages = exhibit.pages(self.layouts.above, body.upper(body.height - needed))
                if len(pages) == 1:
                    return [*pages[0], TextShape(region.at(_under(pages[0], body, 15)), points, size)]
        return None

    def _under_tiles(
        self, tiles: ExhibitFitter, points: list[Point]
    ) -> Iterator[tuple[Arrangement, Sequence[Shape]]]:
        above = self.layouts.above
        *earlier, last = tiles.pages(above)
        yield from ((above, page) for page in earlier)
        region = above["text"].at(_under(last, self.layouts.body, 20))
        text = fitted(points, region, TEXT_SIZES[1:]) or TextShape(region, take(points, region, 14)[0], 14)
        yield above, [*last, text] if text.points else last
        yield from self._text(points[len(text.points) :])


def _under(shapes: Sequence[Shape], body: Box, gap: float) -> Box:
    return body.below(max(shape.region.box.bottom for shape in shapes) + gap - body.top)


def _is_finding(point: Point) -> bool:
    return any(span.role == "value" or span.is_claim for span in point.spans)


def _as_title(sentence: Point) -> Point:
    """Without its full stop and its emphasis."""
    marks = [span for span in sentence.spans if span.role == "citation"]
    spans = [replace(span, look="plain") for span in sentence.spans if span.role != "citation"]
    while spans and spans[-1].role == "text" and not spans[-1].text.strip(" .。"):
        spans.pop()
    if spans and spans[-1].role == "text":
        spans[-1] = replace(spans[-1], text=spans[-1].text.rstrip(" .。"))
    return replace(sentence, spans=[*spans, *marks], style="heading", level=1)
