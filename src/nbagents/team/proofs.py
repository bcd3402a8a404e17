"""A draft as it will be printed, for its writer to read once before anyone else does."""

import re

from nbagents.records.evidence import Ledger
from nbagents.records.results import Finding
from nbagents.records.run_state import RunState
from nbagents.report.composing import compose
from nbagents.report.document import (
    Block,
    Document,
    Paragraph,
    is_tile_row,
    paragraph_of,
    text_of,
)
from nbagents.team.roles.proofreader import Proof


def proof_of(draft: str, ledger: Ledger, state: RunState, users_words: str) -> Proof:
    document = compose(draft, ledger, state, will_be_read=True)
    printed = [passage for block in document.blocks for passage in _passages_with_values(block)]
    problems = [
        *document.findings,
        *slips(document.withheld, ledger),
        *_invented_rates(document, users_words),
    ]
    typed = ", ".join(dict.fromkeys(name for s in document.sentences for name in s.unchecked_names))
    advice = f"\nTyped, so fixed on new data: {typed}. Have code print those that the data chose."
    lines = [
        "As printed: only the passages that hold values.",
        *(text.replace("\xa0", " ") for text in printed),
        *(["\nTo mend:"] if problems else []),
        *(f"- {problem}" for problem in problems),
        *([advice] if typed else []),
        "\nCall edit_report to mend what is wrong or reads badly, or with no edits to keep it.",
    ]
    return Proof("\n".join(lines), has_faults=bool(problems))


def _passages_with_values(block: Block) -> list[str]:
    if is_tile_row(block):
        tiles = zip(*block.rows, strict=True)
        return ["Tile: " + " | ".join(text_of(cell) for cell in tile if cell) for tile in tiles]
    paragraph = paragraph_of(block)
    return [paragraph.text] if paragraph and any(span.role == "value" for span in paragraph.spans) else []


def slips(withheld: list[str], ledger: Ledger) -> list[Finding]:
    """On sound results, a sentence that can't be computed is the writer's mistake, such as a wrong key."""
    return (
        [] if ledger.findings else [Finding(kind="bad_reference", message=f"Withheld: {t}") for t in withheld]
    )


def _invented_rates(document: Document, users_words: str) -> list[Finding]:
    """Figures that multiply a result by a rate which neither the data nor the user gave."""
    given = {
        float(number.replace(",", ".")) for number in re.findall(r"(?<![_\d])\d+(?:[.,]\d+)?", users_words)
    }
    invented = {
        name
        for name, assumed in document.assumptions.items()
        if assumed.kind == "assumption" and assumed.unit == "%" and assumed.value not in given
    }
    advice = (
        "This rests on a rate that nobody gave. State the measured gap instead, as the most that is at stake."
    )
    return [
        Finding(kind="judgement", message=advice, quote=block.text[:80])
        for block in document.blocks
        if isinstance(block, Paragraph)
        if any(
            len(span.sources) > 1 and invented.intersection(span.sources)
            for span in block.spans
            if span.role == "value"
        )
    ]
