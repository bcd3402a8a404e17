"""What a page of the first layout says of itself: it marks each value with its expression."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from lxml.html import HtmlElement

from nbagents.report.html.html_reader import passages_in, visible_page

Place = Literal["opening", "contents", "appendix"]
_PLACES: dict[str, Place] = {
    "byline": "opening",
    "verified": "opening",
    "warning": "opening",
    "contents_title": "contents",
    "contents": "contents",
}


@dataclass(frozen=True)
class FramePassage:
    """A paragraph or row that code added around the writer's text."""

    text: str
    style: str
    place: Place


@dataclass
class MarkedPage:
    values: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Each expression's prints, in order."""
    tables: list[list[str]] = field(default_factory=list)
    """The rows of each of the writer's tables."""
    frame: list[FramePassage] = field(default_factory=list)
    clicked: dict[str, str] = field(default_factory=dict)
    """The value that a click shows, by the number of its evidence."""


def read_marked_page(path: Path, appendix_headings: set[str]) -> MarkedPage:
    """`appendix_headings` are those that can open the appendix, and that the writer did not use."""
    root, main = visible_page(path, kept=("template",))
    page, in_appendix = MarkedPage(), False
    for mark in main.xpath(".//*[@data-expression]"):
        page.values[mark.get("data-expression")].append(mark.text_content())
    for about in root.xpath("//template[starts-with(@id, 'about_')]"):
        page.clicked[about.get("id").removeprefix("about_")] = about.xpath("string(p/b)")
    for block in main.iterchildren("*"):
        style, texts = _style(block), [text for text in passages_in(block) if text]
        in_appendix |= style == "appendix" or (style == "heading" and not appendix_headings.isdisjoint(texts))
        if place := "appendix" if in_appendix else _PLACES.get(style):
            page.frame += [FramePassage(text, style, place) for text in texts]
        elif style == "grid":
            page.tables.append(texts)
    return page


def _style(block: HtmlElement) -> str:
    return str(block.get("class", "")).partition(" ")[0]
