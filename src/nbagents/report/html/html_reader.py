"""The text of a saved web page as a reader sees it."""

from dataclasses import dataclass
from pathlib import Path

import lxml.html
from lxml.etree import ParserError

from nbagents.errors import InputError
from nbagents.report.passages import CELL_BREAK

_BLOCKS = ("p", "li", "tr", "div", "section", "aside", "title", "h1", "h2", "h3", "h4", "h5", "h6")
_UNSEEN = (
    "//del | //s | //strike | //script | //style | //template | //aside//pre | //body//*[@hidden]"
    " | //body//*[contains(translate(@style, ' ', ''), 'display:none')]"
)


@dataclass
class PageText:
    body: list[str]
    """The report's paragraphs and table rows."""
    margins: list[str]
    """The page's title, the words of the panel, and anything else around the report."""
    results: list[tuple[str, list[str]]]
    """Each result in the panel, with the values that it shows."""


def visible_page(
    path: Path, content: str | None = None, kept: tuple[str, ...] = ()
) -> tuple[lxml.html.HtmlElement, lxml.html.HtmlElement]:
    """The page and the report in it, without what no reader sees, unless its tag is `kept`."""
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    try:
        page = lxml.html.document_fromstring(content.encode() if content else path.read_bytes(), parser)
        for unseen in page.xpath(_UNSEEN):
            if unseen.tag not in kept:
                unseen.drop_tree()
        [main] = page.iter("main")
    except (OSError, ValueError, ParserError):
        raise InputError(f"{path} is missing or damaged. Refresh the run to build it.") from None
    return page, main


def read_page(path: Path, content: str | None = None) -> PageText:
    """Reads the file at `path`, or the `content` that it should have."""
    page, main = visible_page(path, content)
    shown = page.xpath("//aside//*[@data-result]")
    results = [(result.get("data-result"), list(result.itertext())) for result in shown]
    body = passages_in(main)
    for part in (main, *shown):
        part.drop_tree()
    return PageText(body, passages_in(page), results)


def passages_in(root: lxml.html.HtmlElement) -> list[str]:
    for element in root.iter(*_BLOCKS, "td", "th", "br"):
        is_cell = element.tag in ("td", "th")
        gap = " " if element.tag == "br" else "\u2029" if not is_cell else CELL_BREAK
        if not is_cell or element.getprevious() is not None:
            element.text = gap + (element.text or "")
    return [passage.strip() for passage in root.text_content().split("\u2029")]
