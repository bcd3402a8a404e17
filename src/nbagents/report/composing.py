"""From report.md to a Document."""

from collections.abc import Sequence
from itertools import takewhile

from nbagents.language.formatting import printable
from nbagents.records.evidence import Ledger
from nbagents.records.results import Finding
from nbagents.records.run_state import RunState
from nbagents.report.document import LEFT_OUT, Block, Document, Paragraph, Span, is_heading
from nbagents.report.exhibits import Exhibits
from nbagents.report.markdown import Atom, Passage, PipeTable, joined, read_markdown
from nbagents.report.prose import Prose, trimmed
from nbagents.report.withheld_passages import withheld_lines
from nbagents.workspace.folder import RunFolder

DEEPEST_LEVEL = 3


def compose(
    markdown: str,
    ledger: Ledger,
    state: RunState,
    *,
    folder: RunFolder | None = None,
    judgements: Sequence[Finding] = (),
    will_be_read: bool = False,
) -> Document:
    """Prints a text's values. Charts come from `folder`, and `judgements` mark the sentences they quote.

    A draft that `will_be_read` by the Auditor is spared the lists of claim words, and earlier readings.
    """
    parts, sources = read_markdown(markdown)
    state = state.model_copy(update={"claims": {}, "carried_over": []}) if will_be_read else state
    prose = Prose(ledger, state, judgements, will_be_read=will_be_read)
    prose.declare_assumptions(sources)
    exhibits = Exhibits(prose, folder)

    title = Paragraph([], "title")
    if parts and isinstance(first := parts[0], Passage) and (first.kind, first.level) == ("heading", 1):
        title.spans = _heading(first, prose)
        parts = parts[1:]
    has_lost_title = title.text == LEFT_OUT
    if title.text in ("", LEFT_OUT):
        title.spans = [Span(prose.phrases["untitled"])]
    outermost = min((p.level for p in parts if isinstance(p, Passage) and p.kind == "heading"), default=1)

    blocks: list[Block] = []
    for part in _with_tiles_together(parts):
        if isinstance(part, list):
            blocks += exhibits.tiles(part)
        elif isinstance(part, PipeTable):
            blocks += exhibits.typed(part)
        elif part.kind == "heading":
            if spans := _heading(part, prose):
                blocks.append(Paragraph(spans, "heading", min(part.level - outermost + 1, DEEPEST_LEVEL)))
        elif part.atoms and part.atoms[0].calls("chart", "table"):
            blocks += exhibits.recorded(part.atoms[0].source, part.atoms[1:])
        else:
            paragraph = Paragraph(prose.passage(part.atoms), part.kind, min(part.level, 2), group=part.group)
            blocks += [paragraph] if paragraph.text else []
    blocks = _without_empty_sections(blocks)
    if not blocks and not prose.withheld:
        prose.findings.append(Finding(kind="structure", message="The text is empty. Write what was found."))
    if not ledger.findings and (has_lost_title or any(_is_lost_heading(block) for block in blocks)):
        message = "A heading can't be printed on this data. Reword it: the withheld passages list it."
        prose.findings.append(Finding(kind="structure", message=message))
    for finding in prose.findings:
        finding.message = printable(finding.message)
    assumptions = prose.evaluator.assumptions
    return Document(
        title=title.text,
        language=state.language,
        blocks=[title, *blocks],
        findings=list({(f.message, f.quote): f for f in prose.findings}.values()),
        withheld=withheld_lines(prose.withheld, state.language),
        cited=prose.cited,
        assumptions={n: a for n, a in assumptions.items() if n in prose.cited or n in ledger.assumptions},
        unchecked=prose.unchecked,
        sentences=prose.checks.sentences,
    )


def _with_tiles_together(parts: list[Passage | PipeTable]) -> list[Passage | PipeTable | list[list[Atom]]]:
    """Tiles that follow one another, each with its conditions. Words after a tile are a paragraph."""
    found: list[Passage | PipeTable | list[list[Atom]]] = []
    for part in parts:
        if isinstance(part, PipeTable) or part.kind == "heading" or not _is_tile(part):
            found.append(part)
            continue
        tile, *rest = part.atoms
        line = list(
            takewhile(lambda a: (a.text == " " and not a.ends_line) or a.calls("when", "check"), rest)
        )
        own = [tile, *(atom for atom in line if atom.source)]
        if found and isinstance(tiles := found[-1], list):
            tiles.append(own)
        else:
            found.append([own])
        if joined(words := rest[len(line) :]).strip():
            found.append(Passage("body", words))
    return found


def _is_tile(passage: Passage) -> bool:
    return bool(passage.atoms) and passage.atoms[0].calls("tile")


def _heading(passage: Passage, prose: Prose) -> list[Span]:
    """Prints a heading. Its evidence is listed but not marked, since the contents would repeat the marks."""
    sentence = prose.check(prose.read(passage.atoms, is_title=True), "heading")
    if not sentence.is_dropped:
        prose.heading = prose.without_figures(trimmed(sentence.spans))
    if prose.settle(sentence):
        prose.cite(sentence.sources)
        return trimmed(sentence.spans)
    return [] if sentence.is_dropped else [Span(LEFT_OUT)]


def _is_lost_heading(block: Block) -> bool:
    return is_heading(block) and block.text == LEFT_OUT


def _without_empty_sections(blocks: list[Block]) -> list[Block]:
    kept: list[Block] = []
    for block in reversed(blocks):
        is_empty = is_heading(block) and (not kept or is_heading(kept[-1], block.level))
        if not is_empty:
            kept.append(block)
    return kept[::-1]
