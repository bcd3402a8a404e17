"""A report with its values printed, before it becomes Word or HTML."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeGuard

from nbagents.language.values import Value
from nbagents.records.chart_records import ChartDescription
from nbagents.records.claims import Claim
from nbagents.records.results import Assumption, Finding

UNCHECKED_MARK = "†"
LEFT_OUT = "[…]"
_ROWS_IN_PLAIN_TEXT = 15

Look = Literal["plain", "bold", "italic", "bold_italic", "code", "quiet"]
Style = Literal[
    "title",
    "byline",
    "heading",
    "body",
    "bullet",
    "number",
    "caption",
    "note",
    "verified",
    "warning",
    "contents_title",
    "contents",
]


@dataclass(frozen=True)
class Span:
    text: str
    look: Look = "plain"
    role: Literal["text", "value", "citation", "counter", "flag"] = "text"
    sources: tuple[str, ...] = ()
    """For a value, the calculations and assumptions behind it."""
    origin: str = ""
    """For a value, its expression. For a counter, what it counts."""
    link: str = ""
    flagged: bool = False
    value: Value | None = None
    """For a value, what it is the print of. A workbook stores that."""
    tone: Literal["", "good", "bad"] = ""
    """For a change or a variance, if it is known whether up is good."""
    is_claim: bool = False
    """Its sentence has a condition: the writer's or the Auditor's."""


@dataclass(frozen=True)
class Slot:
    """A value in a sentence."""

    source: str
    """The writer's reference, which the Auditor never sees."""
    text: str
    must_be_tied: bool
    """Words always say what a figure or a direction is, but may only mention a label."""
    is_side: bool = False
    """Whether it is a direction or a comparison, whose `text` is the choice of words."""


@dataclass
class PrintedSentence:
    """A sentence, heading, caption or typed row, as it is checked."""

    wording: str
    """Its words with the references in them, which stay the same on new data."""
    parts: list[str | Slot]
    typed: str
    """The writer's own words."""
    quoted: list[str]
    """What it names by label()."""
    place: str = ""
    """Tells the Auditor where it stands."""
    exhibit: Sequence[str] = ()
    """For a caption, the results above it."""
    is_shown: bool = True
    """False while a when() in it doesn't hold."""
    claim: Claim | None = None
    """None if no Auditor has read it."""
    unchecked_names: list[str] = field(default_factory=list)

    @property
    def slots(self) -> list[Slot]:
        return [part for part in self.parts if isinstance(part, Slot)]


@dataclass
class Paragraph:
    spans: list[Span]
    style: Style = "body"
    level: int = 1
    anchor: str = ""
    group: int = 0
    """The list that it is an item of."""

    @property
    def text(self) -> str:
        return text_of(self.spans)


@dataclass
class PrintedTable:
    rows: list[list[list[Span]]]
    """The first is the header."""
    numeric: list[bool]
    caption: Paragraph | None = None
    anchors: list[str] = field(default_factory=list)
    """In the appendix, one for each row below the header."""
    has_total: bool = False
    """Its last row is one."""
    is_tiles: bool = False
    """Each column is a headline tile: its name, its figure and, in a third row, its change."""


@dataclass
class Picture:
    png: bytes
    description: str
    caption: Paragraph
    chart: ChartDescription | None = None
    """None if a script drew it by hand."""


Block = Paragraph | PrintedTable | Picture


@dataclass
class Document:
    title: str
    language: str
    blocks: list[Block]
    """The writer's part, beginning with the title."""
    findings: list[Finding]
    withheld: list[str]
    cited: dict[str, str]
    """The number of each calculation and assumption, in order of first use."""
    assumptions: dict[str, Assumption]
    unchecked: frozenset[str]
    sentences: list[PrintedSentence] = field(default_factory=list)

    @property
    def summary(self) -> list[Block]:
        """The first section. Tiles and a line of subtitle before it don't count as one."""
        body = self.blocks[1:]
        places = [n for n, block in enumerate(body) if not is_tile_row(block)]
        first = body[places[0]] if places else None
        is_subtitle = isinstance(first, Paragraph) and first.style == "body" and len(first.text) < 100
        ends = [n for n in places[2 if is_subtitle else 1 :] if is_heading(body[n], 1)]
        return body[: ends[0]] if ends else body

    def plain_text(self) -> str:
        return _plain(self.blocks)

    def answer_text(self) -> str:
        return _plain(self.blocks[1:])

    def summary_text(self) -> str:
        """Without its tiles, which only repeat its sentences."""
        return _plain([block for block in self.summary if not (is_tile_row(block) or is_heading(block, 1))])


def is_tile_row(block: Block) -> TypeGuard[PrintedTable]:
    return isinstance(block, PrintedTable) and block.is_tiles


def is_heading(block: Block, deepest: int = 9) -> TypeGuard[Paragraph]:
    return isinstance(block, Paragraph) and block.style == "heading" and block.level <= deepest


def paragraph_of(block: Block) -> Paragraph | None:
    """A paragraph itself, or an exhibit's caption."""
    return block if isinstance(block, Paragraph) else block.caption


def spans_in(blocks: Iterable[Block]) -> Iterator[Span]:
    """Those of every paragraph, caption and cell, in order."""
    for block in blocks:
        if paragraph := paragraph_of(block):
            yield from paragraph.spans
        if isinstance(block, PrintedTable):
            yield from (span for row in block.rows for cell in row for span in cell)


def anchor_of(number: str) -> str:
    return f"evidence_{number}"


def text_of(spans: Sequence[Span]) -> str:
    return "".join(span.text for span in spans if span.role != "citation").strip()


def _plain(blocks: Sequence[Block]) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Picture):
            parts.append(f"[Chart: {block.description}]\n{block.caption.text}")
        elif isinstance(block, PrintedTable):
            lines = [" | ".join(map(text_of, row)) for row in block.rows[: _ROWS_IN_PLAIN_TEXT + 1]]
            if more := len(block.rows) - len(lines):
                lines.append(f"({more} more rows)")
            parts.append("\n".join([block.caption.text, *lines] if block.caption else lines))
        else:
            marks = {"title": "# ", "heading": "#" * (block.level + 1) + " ", "bullet": "- ", "number": "- "}
            parts.append(marks.get(block.style, "") + block.text)
    return "\n\n".join(parts).replace("\xa0", " ")
