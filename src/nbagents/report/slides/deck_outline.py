"""Sorts a report's blocks into what a deck needs: a cover, topics with one exhibit each, and evidence."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from nbagents.report.document import (
    Block,
    Paragraph,
    Picture,
    PrintedTable,
    Span,
    anchor_of,
    is_heading,
    is_tile_row,
    text_of,
)
from nbagents.report.framing import ReportFrame
from nbagents.report.slides.deck import Point

Exhibit = PrintedTable | Picture
_ON_THE_COVER = ("byline", "verified", "warning")
_STEPS_THAT_NEED_A_SLIDE = 3


@dataclass
class Topic:
    """At most one exhibit, with the text that belongs to it."""

    heading: Point
    above: Point | None
    """The heading that its own stands under."""
    points: list[Point] = field(default_factory=list)
    exhibit: Exhibit | None = None
    caption: Point | None = None
    is_by_code: bool = False
    is_first: bool = True
    """Of its section."""
    asides: list[Point] = field(default_factory=list)
    """For the notes."""
    bare_headings: Sequence[Point] = ()
    """Those directly before its own, which have no text and so no slide."""


class DeckOutline:
    def __init__(self, frame: ReportFrame) -> None:
        self._written = set(map(id, frame.document.blocks))
        self._phrases = frame.phrases
        self._counts: Counter[tuple[int, int]] = Counter()
        self._assumed = {
            anchor_of(frame.numbers[n]) for n in frame.document.assumptions if n in frame.numbers
        }
        title, *blocks = frame.blocks
        assert isinstance(title, Paragraph)
        self.title = self._point(title)
        self.cover = [self._point(b) for b in blocks if isinstance(b, Paragraph) and b.style in _ON_THE_COVER]
        self.evidence = {
            anchor: row
            for table in blocks
            if isinstance(table, PrintedTable)
            for anchor, row in zip(table.anchors, table.rows[1:], strict=False)
        }
        """The appendix's rows, by anchor. A clean copy has none."""
        left_out = (*_ON_THE_COVER, "contents", "contents_title")
        body = [block for block in blocks if not (isinstance(block, Paragraph) and block.style in left_out)]
        line, *later = frame.document.summary or [title]
        if later and is_heading(later[0]) and isinstance(line, Paragraph) and line.style == "body":
            self.cover.insert(0, replace(self._point(line), style="byline"))
            body = [block for block in body if block is not line]
        # On a page, tiles stand above the summary's heading. In a deck they are on its slide.
        first = next((n for n, block in enumerate(body) if not is_tile_row(block)), 0)
        if first and is_heading(body[first]):
            body.insert(0, body.pop(first))
        self.topics: list[Topic] = []
        self.readings: list[Point] = []
        """How the data was read, under that heading. It is for the presenter."""
        for topic in self._topics(body):
            if topic.heading.is_by_code and text_of(topic.heading.spans) == frame.phrases["reading"]:
                self.readings += [topic.heading, *topic.points]
            else:
                self.topics.append(topic)

    def _topics(self, blocks: Sequence[Block]) -> Iterator[Topic]:
        headings = [replace(self.title, style="heading", level=0)]
        content: list[Block] = []
        bare: list[Point] = []
        for block in [*blocks, Paragraph([], "heading")]:
            if not (isinstance(block, Paragraph) and block.style == "heading"):
                content.append(block)
                continue
            if content and not any(map(self._is_evidence, content)):
                above = headings[-2] if len(headings) > 2 else None
                yield from self._section(Topic(headings[-1], above, bare_headings=bare), content)
            bare = [] if content or len(headings) == 1 else [*bare, headings[-1]]
            headings = [*(each for each in headings if each.level < block.level), self._point(block)]
            content = []

    def _is_evidence(self, block: Block) -> bool:
        """Assumptions are chosen and not measured, so an audience is shown them."""
        return isinstance(block, PrintedTable) and not self._assumed.issuperset(block.anchors)

    def _section(self, blank: Topic, content: list[Block]) -> Iterator[Topic]:
        """Text goes with the exhibit after it, unless the section opens with an exhibit."""
        topics = [replace(blank, points=[], asides=[])]
        text_follows = not isinstance(content[0], Paragraph)
        last = max((n for n, block in enumerate(content) if not isinstance(block, Paragraph)), default=0)
        for position, block in enumerate(content):
            topic, is_text = topics[-1], isinstance(block, Paragraph)
            has_steps = sum(point.style == "number" for point in topic.points) >= _STEPS_THAT_NEED_A_SLIDE
            if is_text:
                is_new = bool(topic.exhibit) and not text_follows and position < last
            else:
                is_new = bool(topic.exhibit) or (has_steps and not is_tile_row(block))
            if is_new:
                topics.append(topic := replace(blank, points=[], asides=[], is_first=False, bare_headings=()))
            if isinstance(block, Paragraph):
                is_aside = block.style == "note" and block.text.startswith(self._phrases["behind_headline"])
                (topics[0].asides if is_aside else topic.points).append(self._point(block))
            else:
                topic.exhibit, topic.is_by_code = block, id(block) not in self._written
                if block.caption and (spans := _without_number(block.caption.spans)):
                    topic.caption = Point(spans, "caption", is_by_code=topic.is_by_code)
        yield from topics

    def _point(self, paragraph: Paragraph) -> Point:
        number = 0
        if paragraph.style == "number":
            self._counts[paragraph.group, paragraph.level] += 1
            self._counts[paragraph.group, paragraph.level + 1] = 0
            number = self._counts[paragraph.group, paragraph.level]
        return Point(
            paragraph.spans, paragraph.style, paragraph.level, id(paragraph) not in self._written, number
        )


def _without_number(caption: list[Span]) -> list[Span]:
    """Slides are numbered, so their exhibits need not be."""
    counter = next((n for n, span in enumerate(caption) if span.role == "counter"), None)
    return caption if counter is None else caption[counter + 2 :]
