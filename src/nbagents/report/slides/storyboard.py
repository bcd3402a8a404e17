"""Lays a report's topics out on slides."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from nbagents.language.phrases import phrases_for
from nbagents.report.document import PrintedTable, Span, text_of
from nbagents.report.framing import ReportFrame
from nbagents.report.slides.cover import cover_slide
from nbagents.report.slides.deck import Box, PlannedSlide, Point, Shape, TextShape
from nbagents.report.slides.deck_outline import DeckOutline, Topic
from nbagents.report.slides.exhibit_fitting import ExhibitFitter
from nbagents.report.slides.layouts import Arrangement, DeckLayouts
from nbagents.report.slides.speaker_notes import add_evidence
from nbagents.report.slides.text_flow import (
    SMALLEST,
    TEXT_SIZES,
    first_sentence,
    fitted,
    fitted_title,
    height_of,
    paged,
    sentences_of,
    sizes_for,
    take,
)
from nbagents.report.slides.text_metrics import Face

_TITLE_SIZES = (24, 16)
_LONGEST_LABEL, _LONGEST_STANDARD_LABEL = 12, 16
"""In ems. A heading this short only names a topic."""

_Body = tuple[Arrangement, Sequence[Shape]]
"""What stands below a slide's title."""


def plan_slides(frame: ReportFrame, layouts: DeckLayouts) -> list[PlannedSlide]:
    outline = DeckOutline(frame)
    board = _Storyboard(layouts, frame)
    cover, before, after = cover_slide(outline, layouts, frame)
    slides = [
        cover,
        *(slide for topic in [*before, *outline.topics, *after] for slide in board.slides(topic)),
    ]
    add_evidence(slides, outline.evidence, frame)
    return slides


class _Storyboard:
    def __init__(self, layouts: DeckLayouts, frame: ReportFrame) -> None:
        self.layouts = layouts
        self.is_standard = bool(frame.state.delivery and not frame.state.delivery.is_by_model)
        self.words = phrases_for(frame.state.language, "slides")
        self._last_title = ""

    def slides(self, topic: Topic) -> list[PlannedSlide]:
        points = [part for point in topic.points for part in _as_talking_points(point)]
        title, caption, points = self._headline(topic, points)
        kicker = topic.above if title is topic.heading else topic.heading
        is_repeated = title is topic.heading and not topic.is_first
        hidden = [span for span in title.spans if span.role == "citation"]
        title = replace(title, spans=[span for span in title.spans if span.role != "citation"])
        points = [*fitted_title(title, self.layouts.text["title"], _TITLE_SIZES)[1], *points]
        kicker, flagged, noted = _place_headings(topic, kicker)
        slides = []
        for number, body in enumerate(self._bodies(topic, caption, [*flagged, *points])):
            if number and kicker is topic.heading and all(isinstance(shape, TextShape) for shape in body[1]):
                # More text is no longer about the first sentence.
                title, kicker, hidden = topic.heading, None, []
            slides.append(self._slide(body, title, kicker, hidden, goes_on=bool(number) or is_repeated))
        slides[0].notes += [*noted, *topic.asides]
        return slides

    def _slide(
        self, body: _Body, title: Point, kicker: Point | None, sources: list[Span], *, goes_on: bool
    ) -> PlannedSlide:
        """A body under its title. A kicker that finds no room above that goes to the notes."""
        arrangement, shapes = body
        goes_on = goes_on or text_of(title.spans) == self._last_title
        more = [Span(f" {self.words['continued']}", "quiet")] if goes_on else []
        self._last_title = text_of(title.spans)
        heading = fitted_title(title, arrangement["title"], _TITLE_SIZES, more)[0]
        region = arrangement.regions.get("kicker")
        above = fitted([kicker], region, sizes_for(region, 14, SMALLEST)) if kicker and region else None
        slide = PlannedSlide(arrangement.layout, [heading, *filter(None, [above]), *shapes], sources=sources)
        slide.margins = [arrangement[role] for role in ("footer", "number") if role in arrangement.regions]
        slide.notes = [kicker] if kicker and not above else []
        return slide

    def _headline(self, topic: Topic, points: list[Point]) -> tuple[Point, Point | None, list[Point]]:
        """The title, and the caption and text that are left once it is taken.

        A heading that states a finding is the title of its section's first slide. Elsewhere a sentence is.
        """
        heading, caption, region = topic.heading, topic.caption, self.layouts.text["title"]
        longest = _LONGEST_STANDARD_LABEL if self.is_standard else _LONGEST_LABEL
        is_label = Face(1).width(text_of(heading.spans)) <= longest and not self._is_finding(heading)
        if topic.is_first and (heading.is_by_code or not (is_label or heading.level == 0)):
            return heading, caption, points

        def can_be_title(point: Point) -> bool:
            return not _is_flagged(point) and bool(
                fitted([_as_title(point)], region, sizes_for(region, 24, 20))
            )

        lead, rest = first_sentence(caption) if caption else (None, None)
        is_prose = bool(topic.points) and topic.points[0].style == "body" and not points[0].is_by_code
        if lead and self._is_finding(lead) and can_be_title(lead):
            return _as_title(lead), rest, points
        is_prose = is_prose and bool(topic.exhibit or points[1:])
        if is_prose and self._is_finding(points[0]) and can_be_title(points[0]):
            return _as_title(points[0]), caption, points[1:]
        if lead and not topic.is_first and can_be_title(lead):
            return _as_title(lead), rest, points
        return heading, caption, points

    def _is_finding(self, point: Point) -> bool:
        """The standard analysis has a condition on every heading and caption, so there that tells nothing."""
        return any(span.sources or (span.is_claim and not self.is_standard) for span in point.spans)

    def _bodies(self, topic: Topic, caption: Point | None, points: list[Point]) -> Iterator[_Body]:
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
        alone = exhibit.pages(layouts.alone)
        shared = [self._text_beside(exhibit, points), self._text_below(exhibit, points)] if points else []
        # Sharing is worth it unless the exhibit then needs more slides than the text alone would.
        allowed = len(alone) + 1 if len(alone) > 1 else len(alone)
        if shared := [each for each in shared if 0 < len(each) <= allowed]:
            yield from min(shared, key=len)
        elif topic.is_by_code and exhibit.is_table:
            # Code's remarks follow its table, as on a page. The note that leads to it stays with it.
            lead = list(takewhile(lambda point: point.style == "note", points))
            noted = self._text_below(exhibit, lead) if lead else []
            yield from noted or ((layouts.alone, page) for page in alone)
            yield from self._text(points[len(lead) :] if noted else points)
        else:
            yield from self._text(points)
            yield from ((layouts.alone, page) for page in alone)

    def _text(self, points: list[Point]) -> Iterator[_Body]:
        if points:
            yield from ((self.layouts.text, [page]) for page in paged(points, self.layouts.text["text"]))

    def _text_beside(self, exhibit: ExhibitFitter, points: list[Point]) -> list[_Body]:
        beside = self.layouts.beside
        text = fitted(points, beside["text"], TEXT_SIZES[1:])
        is_footnote = all(point.style == "note" for point in points)
        if not text or is_footnote or exhibit.is_wide(beside["exhibit"].width):
            return []
        first, *others = exhibit.pages(beside)
        return [(beside, [*first, text]), *((beside, page) for page in others)]

    def _text_below(self, exhibit: ExhibitFitter, points: list[Point]) -> list[_Body]:
        """The exhibit across the slide, if that leaves room for the text."""
        body, above = self.layouts.body, self.layouts.above
        options: list[list[_Body]] = []
        for size in TEXT_SIZES[1:]:
            needed = height_of(points, above["text"], size) + above["text"].insets[1] + 16
            if needed < body.height * (0.6 if exhibit.is_table else 0.36):
                first, *others = exhibit.pages(above, body.upper(body.height - needed))
                text = TextShape(above["text"].at(_under(first, body, 15)), points, size)
                options.append([(above, [*first, text]), *((above, page) for page in others)])
        return min(options, key=len, default=[])

    def _under_tiles(self, tiles: ExhibitFitter, points: list[Point]) -> Iterator[_Body]:
        above = self.layouts.above
        *earlier, last = tiles.pages(above)
        yield from ((above, page) for page in earlier)
        region = above["text"].at(_under(last, self.layouts.body, 20))
        # If it must go on, the tiles' slide takes half at most, so that no last point stands alone.
        half, size = points[: (len(points) + 1) // 2], TEXT_SIZES[1]
        text = fitted(points, region, TEXT_SIZES[1:]) or TextShape(region, take(half, region, size)[0], size)
        yield above, [*last, text] if text.points else last
        yield from self._text(points[len(text.points) :])


def _place_headings(topic: Topic, kicker: Point | None) -> tuple[Point | None, list[Point], list[Point]]:
    """Of the headings that are no title: the small one above it, those in the text and those in the notes.

    A flagged one must be seen, so it goes in the text.
    """
    kicker = kicker if kicker and kicker.level else None
    others = [each for each in topic.bare_headings if each is not kicker]
    flagged = [each for each in [*others, kicker] if each and _is_flagged(each)]
    noted = [each for each in others if each not in flagged]
    return None if kicker in flagged else kicker, [replace(each, level=1) for each in flagged], noted


def _as_talking_points(point: Point) -> list[Point]:
    """A paragraph becomes a bullet for each sentence."""
    return sentences_of(replace(point, style="bullet")) if point.style == "body" else [point]


def _under(shapes: Sequence[Shape], body: Box, gap: float) -> Box:
    return body.below(max(shape.region.box.bottom for shape in shapes) + gap - body.top)


def _is_flagged(point: Point) -> bool:
    return any(span.flagged or span.role == "flag" for span in point.spans)


def _as_title(sentence: Point) -> Point:
    """Without its full stop and its emphasis."""
    marks = [span for span in sentence.spans if span.role == "citation"]
    spans = [replace(span, look="plain") for span in sentence.spans if span.role != "citation"]
    while spans and spans[-1].role == "text" and not spans[-1].text.strip(" .。"):
        spans.pop()
    if spans and spans[-1].role == "text":
        spans[-1] = replace(spans[-1], text=spans[-1].text.rstrip(" .。"))
    return replace(sentence, spans=[*spans, *marks], style="heading", level=1)
