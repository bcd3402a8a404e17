"""What a reader is told beside the figures: how they are defined, and the traps that they rest on."""

import re
from collections.abc import Iterable

from nbagents.language.formatting import printable
from nbagents.records.evidence import Ledger, LedgerEntry
from nbagents.report.document import Block, Paragraph, PrintedTable, Span
from nbagents.semantics.readings import trap_in_words


def entries_in(blocks: Iterable[Block], ledger: Ledger) -> list[LedgerEntry]:
    """The calculations behind the values that these blocks print, in order."""
    spans: list[Span] = []
    for block in blocks:
        caption = block if isinstance(block, Paragraph) else block.caption
        spans += caption.spans if caption else []
        spans += (
            [s for row in block.rows for cell in row for s in cell] if isinstance(block, PrintedTable) else []
        )
    names = dict.fromkeys(name for span in spans for name in span.sources)
    return [ledger.entries[name] for name in names if name in ledger.entries]


def caveats_on(entries: Iterable[LedgerEntry], language: str) -> list[str]:
    """Each trap behind these calculations, with what was done about it."""
    caveats = (caveat for entry in entries for caveat in entry.caveats)
    return list(
        dict.fromkeys(printable(trap_in_words(trap, language, lifting=lifted)) for trap, lifted in caveats)
    )


def definition_of(entry: LedgerEntry) -> str:
    return printable(re.sub(r"\{(\w+)\}", r"\1", entry.calculation.definition)).strip()


def opening_sentence(entry: LedgerEntry) -> str:
    """Of a definition: the part that is written for a manager."""
    return re.split(r"(?<=[^.\s]{2}\.)\s+(?=[^a-z])|(?<=。)", definition_of(entry))[0]
