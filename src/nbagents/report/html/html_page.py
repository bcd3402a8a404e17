"""The report as one self-contained web page, and its summary as a fragment for a notebook."""

import re
from base64 import b64encode
from collections.abc import Sequence
from hashlib import sha256
from html import escape
from importlib.resources import files
from pathlib import Path

import lxml.html
from jinja2 import Environment
from markupsafe import Markup

from nbagents.errors import InputError
from nbagents.language.phrases import phrases_for
from nbagents.report.document import (
    UNCHECKED_MARK,
    Block,
    Document,
    Paragraph,
    Picture,
    PrintedTable,
    Span,
    anchor_of,
    is_heading,
)
from nbagents.report.exhibits import read_inside
from nbagents.report.framing import ReportFrame, definition_of
from nbagents.report.read_back import CELL_BREAK
from nbagents.workspace.folder import RunFolder

_LOOKS = {
    "bold": "<b>{}</b>",
    "italic": "<i>{}</i>",
    "bold_italic": "<b><i>{}</i></b>",
    "code": "<code>{}</code>",
    "quiet": "<small>{}</small>",
}
_LISTS = {"bullet": "ul", "number": "ol"}


def build_page(frame: ReportFrame, folder: RunFolder) -> str:
    """The report with its scripts and checks, which a click on a number shows."""

    def asset(name: str) -> str:
        return files(__package__).joinpath(name).read_text("utf-8")

    entries = {
        n: frame.ledger.entries[name] for name, n in frame.numbers.items() if name in frame.ledger.entries
    }
    paths = dict.fromkeys(path for e in entries.values() for path in (e.script, e.verdict.check) if path)
    script = asset("page.js")
    return (
        Environment(autoescape=True)
        .from_string(asset("page.html"))
        .render(
            frame=frame,
            phrases=frame.phrases,
            body=Markup(_Html(frame.numbers).blocks(frame.blocks)),
            entries=entries,
            definition_of=definition_of,
            files={path: read_inside(folder, path).decode(errors="replace") for path in paths},
            style=Markup(asset("page.css")),
            script=Markup(script),
            script_hash=b64encode(sha256(script.encode()).digest()).decode(),
        )
    )


def read_page(path: Path) -> list[str]:
    """The paragraphs and table rows of a saved page."""
    try:
        [main] = lxml.html.parse(path, lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)).iter("main")
    except (OSError, ValueError, AssertionError):
        raise InputError(f"{path} is missing or damaged. Refresh the run to build it.") from None
    for element in main.iter("p", "li", "tr", "div", "h1", "h2", "h3", "h4", "td", "th", "br"):
        is_cell = element.tag in ("td", "th")
        gap = " " if element.tag == "br" else "\u2029" if not is_cell else CELL_BREAK
        if not is_cell or element.getprevious() is not None:
            element.text = gap + (element.text or "")
    return [passage.strip() for passage in main.text_content().split("\u2029")]


def summary_html(document: Document, *, whole: bool = False) -> str:
    """The first section, or the `whole` text, as a fragment for a notebook."""
    blocks = document.blocks[1:] if whole else [b for b in document.summary if not is_heading(b, 1)]
    html = _Html(None).blocks([b for b in blocks if whole or not isinstance(b, Picture)])
    phrases = phrases_for(document.language)
    notes = [f"{UNCHECKED_MARK} {phrases['unchecked_chart']}"] if UNCHECKED_MARK in html else []
    notes += [phrases["withheld"] + phrases["colon"] + sentence for sentence in document.withheld if whole]
    html += "".join(f"<p><small>{_text(note)}</small></p>" for note in notes)
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def _text(text: str) -> str:
    """MathJax looks for a pair of delimiters within one text node, so each gets a node of its own."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", escape(text)).replace("\n", "<br>")


class _Html:
    def __init__(self, numbers: dict[str, str] | None) -> None:
        self.numbers = numbers
        """None in a notebook, which has no appendix to lead to and no style sheet."""

    def blocks(self, blocks: Sequence[Block]) -> str:
        parts: list[str] = []
        open_lists: list[tuple[str, int]] = []
        for block in [*blocks, Paragraph([])]:
            is_item = isinstance(block, Paragraph) and block.style in _LISTS
            own = (_LISTS[block.style], block.group) if is_item and isinstance(block, Paragraph) else None
            level = block.level if own and isinstance(block, Paragraph) else 0
            while len(open_lists) > level or (own and len(open_lists) == level and open_lists[-1] != own):
                parts.append(f"</{open_lists.pop()[0]}>")
            while own and len(open_lists) < level:
                open_lists.append(own)
                parts.append(f"<{own[0]}>")
            parts.append(self._block(block))
        return "\n".join(parts).strip()

    def _block(self, block: Block) -> str:
        if isinstance(block, PrintedTable):
            return self._table(block)
        if isinstance(block, Picture):
            source = f"data:image/png;base64,{b64encode(block.png).decode()}"
            image = (
                f'<img src="{source}" alt="{escape(block.description)}" style="width:46em;max-width:100%">'
            )
            return self._block(block.caption) + (image if block.png else "")
        if not block.spans:
            return ""
        heading = f"h{block.level + (3 if self.numbers is None else 1)}"
        # An item is left open, so that a list inside it follows as its child.
        tag = "li" if block.style in _LISTS else {"title": "h1", "heading": heading}.get(block.style, "p")
        anchor = f' id="{block.anchor}"' if block.anchor else ""
        closing = "" if tag == "li" else f"</{tag}>"
        return f'<{tag} class="{block.style} level{block.level}"{anchor}>{self._spans(block.spans)}{closing}'

    def _table(self, grid: PrintedTable) -> str:
        rows = []
        for position, cells in enumerate(grid.rows):
            tag = "td" if position else "th"
            anchor = grid.anchors[position - 1] if grid.anchors and position else ""
            html = [
                f'<{tag} style="text-align:{"right" if numeric else "left"}">{self._spans(spans)}</{tag}>'
                for spans, numeric in zip(cells, grid.numeric, strict=True)
            ]
            number = anchor.rpartition("_")[2]
            rows.append(f'<tr id="{anchor}" data-evidence="{number}">' if anchor else "<tr>")
            rows[-1] += f"{''.join(html)}</tr>"
        table = f"<table><thead>{rows[0]}</thead><tbody>{''.join(rows[1:])}</tbody></table>"
        caption = self._block(grid.caption) if grid.caption else ""
        return f'{caption}<div class="{"appendix" if grid.anchors else "grid"}">{table}</div>'

    def _spans(self, spans: Sequence[Span]) -> str:
        return "".join(
            self._span(span) for span in spans if self.numbers is not None or span.role != "citation"
        )

    def _span(self, span: Span) -> str:
        html = _LOOKS.get(span.look, "{}").format(_text(span.text))
        if span.flagged or span.role == "flag":
            html = f"<mark>{html}</mark>" if span.flagged else f'<b style="color:#c5372c">{html}</b>'
        numbers = [self.numbers[source] for source in span.sources] if self.numbers else []
        if span.link:
            evidence = f' data-evidence="{span.text}"' if span.role == "citation" else ""
            html = f'<a href="#{span.link}"{evidence}>{html}</a>'
        elif numbers:
            data = f'data-evidence="{" ".join(numbers)}" data-expression="{escape(span.origin)}"'
            html = f'<a class="value" href="#{anchor_of(numbers[0])}" {data}>{html}</a>'
        return f"<sup>{html}</sup>" if span.role == "citation" else html
