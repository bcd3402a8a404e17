"""The report as one self-contained web page, and its summary as a fragment for a notebook."""

from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from html import escape
from importlib.resources import files
from string import Template

import jinja2
from markupsafe import Markup

from nbagents.language.formatting import letters_in
from nbagents.language.phrases import phrases_for
from nbagents.records.evidence import LedgerEntry
from nbagents.report import theme
from nbagents.report.appendix import recorded_value
from nbagents.report.caveats import definition_of
from nbagents.report.document import (
    UNCHECKED_MARK,
    Block,
    Document,
    Paragraph,
    Picture,
    PrintedTable,
    Span,
    is_heading,
    text_of,
)
from nbagents.report.exhibits import read_inside
from nbagents.report.framing import ReportFrame
from nbagents.report.html.results_html import grid_html, text_html
from nbagents.report.printing import unbroken
from nbagents.report.shown_results import recorded_grid
from nbagents.report.tiles import is_wordy, large_figures
from nbagents.workspace.folder import RunFolder

_LOOKS = {
    "bold": "<b>{}</b>",
    "italic": "<i>{}</i>",
    "bold_italic": "<b><i>{}</i></b>",
    "code": "<code>{}</code>",
    "quiet": "<small>{}</small>",
}
_TOTAL = ' class="total" style="font-weight:600"'
_LISTS = {"bullet": "ul", "number": "ol"}


def build_page(frame: ReportFrame, folder: RunFolder) -> str:
    """The report with its scripts and checks, which a click on a number shows, with no JavaScript."""
    numbers = {} if frame.is_clean else frame.numbers
    entries = {n: frame.ledger.entries[name] for name, n in numbers.items() if name in frame.ledger.entries}
    users: dict[str, list[str]] = {}
    for number, entry in entries.items():
        for path in filter(None, (entry.verdict.check, entry.script)):
            users.setdefault(path, []).append(number)
    html = _Html(numbers)
    body = html.blocks(frame.blocks)
    return _page_template().render(
        frame=frame,
        phrases=frame.phrases,
        body=Markup(body),
        expressions=html.expressions,
        entries=entries,
        definition_of=definition_of,
        value_html=lambda entry: Markup(_value_html(frame, entry)),
        users=users,
        read=lambda path: read_inside(folder, path).decode(errors="replace"),
        style=Markup(Template(_asset("page.css")).substitute(theme.COLOURS)),
    )


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


@cache
def _page_template() -> jinja2.Template:
    return jinja2.Environment(autoescape=True).from_string(_asset("page.html"))


def _value_html(frame: ReportFrame, entry: LedgerEntry) -> str:
    """A recorded table is shown whole, unless it is in doubt."""
    item = entry.calculation
    if item.is_frame and item.rows and entry.verdict.is_usable:
        return grid_html(recorded_grid(item, frame.state.language))
    return f"<b>{text_html(recorded_value(entry, frame.state.language))}</b>"


def summary_html(document: Document, *, whole: bool = False) -> str:
    """The first section, or the `whole` text, as a fragment for a notebook."""
    blocks = document.blocks[1:] if whole else [b for b in document.summary if not is_heading(b, 1)]
    html = _Html(None).blocks([b for b in blocks if whole or not isinstance(b, Picture)])
    phrases = phrases_for(document.language)
    notes = [f"{UNCHECKED_MARK} {phrases['unchecked_chart']}"] if UNCHECKED_MARK in html else []
    notes += [phrases["withheld"] + phrases["colon"] + sentence for sentence in document.withheld if whole]
    html += "".join(f"<p><small>{text_html(note)}</small></p>" for note in notes)
    return f'<div class="tex2jax_ignore mathjax_ignore">{html}</div>'


def _pick(html: str, evidence: Sequence[str], expression: int | None = None) -> str:
    """A radio button, whose classes tell the style sheet what to show in the panel while it is chosen."""
    shows = [f"e{number}" for number in evidence] + ([] if expression is None else [f"x{expression}"])
    return f'<label><input type="radio" name="pick" class="{" ".join(shows)}">{html}</label>'


class _Html:
    def __init__(self, numbers: dict[str, str] | None) -> None:
        self.numbers = numbers
        """None in a notebook, which has no appendix to lead to and no style sheet."""
        self.expressions: dict[str, int] = {}
        """Those behind the values so far, each with a number."""

    def blocks(self, blocks: Sequence[Block]) -> str:
        parts: list[str] = []
        open_lists: list[tuple[str, int]] = []
        for block in [*blocks, Paragraph([])]:
            own, level = None, 0
            if isinstance(block, Paragraph) and block.style in _LISTS:
                own, level = (_LISTS[block.style], block.group), block.level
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
            texts = [self._spans(spans) for spans in cells]
            texts = [_pick(text, [anchor.rpartition("_")[2]]) for text in texts] if anchor else texts
            if grid.is_tiles and position == 1:
                texts = [
                    f'<span class="wordy">{t}</span>' if is_wordy(c) else t
                    for t, c in zip(texts, cells, strict=True)
                ]
            html = [
                f'<{tag} style="text-align:{"right" if numeric else "left"}">{text}</{tag}>'
                for text, numeric in zip(texts, grid.numeric, strict=True)
            ]
            is_total = grid.has_total and position == len(grid.rows) - 1
            rows.append(f"<tr{_TOTAL if is_total else ''}>{''.join(html)}</tr>")
        table = f"<table><thead>{rows[0]}</thead><tbody>{''.join(rows[1:])}</tbody></table>"
        caption = self._block(grid.caption) if grid.caption else ""
        if grid.is_tiles:  # The style sheet sizes the figures so that the longest stays on its line.
            letters = max(1 + letters_in(text_of(cell)) for cell in large_figures(grid))
            return f'<div class="tiles" style="--tiles:{len(grid.numeric)};--letters:{letters}">{table}</div>'
        return f'{caption}<div class="{"appendix" if grid.anchors else "grid"}">{table}</div>'

    def _spans(self, spans: Sequence[Span]) -> str:
        return "".join(
            self._span(span) for span in spans if self.numbers is not None or span.role != "citation"
        )

    def _span(self, span: Span) -> str:
        html = _LOOKS.get(span.look, "{}").format(text_html(unbroken(span.text)))
        if span.tone:
            html = f'<span class="{span.tone}">{html}</span>'
        if span.flagged or span.role == "flag":
            html = f"<mark>{html}</mark>" if span.flagged else f'<b style="color:#c5372c">{html}</b>'
        numbers = [self.numbers[source] for source in span.sources] if self.numbers else []
        if span.link:
            html = (
                _pick(html, [span.text]) if span.role == "citation" else f'<a href="#{span.link}">{html}</a>'
            )
        elif numbers:
            html = _pick(html, numbers, self.expressions.setdefault(span.origin, len(self.expressions)))
        return f"<sup>{html}</sup>" if span.role == "citation" else html
