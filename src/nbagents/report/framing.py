"""What code adds around the writer's text: the byline, the verification, the contents and the appendix."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from nbagents.language.formatting import format_day, format_period, format_value, letters_in, printable
from nbagents.language.phrases import catalogue_language, phrases_for
from nbagents.language.values import Value
from nbagents.records.evidence import Ledger, LedgerEntry
from nbagents.records.results import Finding
from nbagents.records.run_state import RunState
from nbagents.records.tables import DatabaseOrigin, Table
from nbagents.report.appendix import EvidenceTables
from nbagents.report.caveats import caveats_on, entries_in, is_of_the_period, opening_sentence, period_caveats
from nbagents.report.changes.changes_section import changes_section, with_changes
from nbagents.report.changes.comparison import Comparer, Comparison
from nbagents.report.document import (
    Block,
    Document,
    Paragraph,
    PrintedTable,
    Span,
    Style,
    is_heading,
    is_tile_row,
)
from nbagents.report.printing import print_value, shorten
from nbagents.report.sentence_checks import unread_sentences
from nbagents.sources.backends import backend_kind
from nbagents.sources.reading_notes import in_language

LAYOUT = 2
"""Raise it in any release that changes what a saved document says, so that stored ones still pass."""
FINDINGS_ON_FIRST_PAGE = 4
DEFINED_ON_FIRST_PAGE = 4
DATA_IN_BYLINE = 80
"""Sources that take more letters are listed in the appendix."""
SHORT_CONTENTS = 12
SHORT_REPORT = 8000
"""In letters, about three pages. A shorter text has no contents."""
_LETTERS_IN_A_PICTURE, _LETTERS_IN_A_ROW = 1100, 90


class ReportFrame:
    """A Document as it is saved, with the `findings` that its reader must know of.

    A clean copy has no citations, request or appendix, and names the `evidence_file` beside it instead.
    """

    def __init__(
        self,
        document: Document,
        ledger: Ledger,
        state: RunState,
        findings: Sequence[Finding],
        *,
        is_clean: bool = False,
        evidence_file: str = "evidence.docx",
    ) -> None:
        self.document = _without_citations(document) if is_clean else document
        self._with_citations, self.ledger, self.state = document, ledger, state
        self.is_clean, self.evidence_file = is_clean, evidence_file
        self.phrases = phrases_for(state.language)
        self.is_english = catalogue_language(state.language) == "en"
        self.numbers = self._number_evidence()
        self.findings = list(findings)

    @cached_property
    def blocks(self) -> list[Block]:
        title, *body = self.document.blocks
        summary = len(self.document.summary)
        tiles = [block for block in body[:summary] if is_tile_row(block)]
        answer = [block for block in body[:summary] if not is_tile_row(block)]
        news, edits = self._changes()
        later = [
            *body[summary:],
            *edits,
            *(self._closing_notes() if self.is_clean else self._appendix()),
        ]
        headings = [block for block in later if is_heading(block, 2)]
        for position, heading in enumerate(headings, 1):
            heading.anchor = f"_Toc{position:06}"
        opening = [title, *self._byline(), self._verification(), *self._warning()]
        front = [
            *opening,
            *map(self._against_earlier, tiles),
            *answer,
            *self._about_the_period(),
            *self._behind_the_headline(),
            *news,
        ]
        return [*front, *self._contents(headings), *later]

    @cached_property
    def evidence_blocks(self) -> list[Block]:
        """The file beside a clean copy: the title, the byline, the verdict and the whole appendix."""
        whole = ReportFrame(self._with_citations, self.ledger, self.state, self.findings)
        opening = [*whole._byline(), whole._verification(), *whole._warning()]
        return [whole.document.blocks[0], *opening, *whole._appendix()]

    def as_evidence(self) -> "ReportFrame":
        """A frame whose `blocks` are these `evidence_blocks`, for any renderer."""
        frame = ReportFrame(self._with_citations, self.ledger, self.state, self.findings)
        frame.blocks = self.evidence_blocks
        return frame

    def _pointer(self, phrase: str, count: int) -> str:
        """Words that send the reader to the appendix, or from a clean copy to the file beside it."""
        words = self.phrases[f"clean.{phrase}" if self.is_clean else phrase]
        return printable(words.format(count=count, file=self.evidence_file))

    @cached_property
    def _comparison(self) -> Comparison | None:
        return Comparer(self.document, self.ledger, self.state, self.findings).standing()

    def _against_earlier(self, tiles: PrintedTable) -> PrintedTable:
        changes = self._comparison
        return (
            with_changes(tiles, changes)
            if changes and changes.is_news and changes.is_like_for_like
            else tiles
        )

    def _changes(self) -> tuple[list[Block], list[Block]]:
        """What changed: for the front if it is news to a reader, and else for the back, if anything did."""
        comparison = self._comparison
        if comparison is None or not (comparison.is_news or comparison.figures or comparison.notes):
            return [], []
        section = changes_section(comparison, self.numbers)
        return (section, []) if comparison.is_news else ([], section)

    def _number_evidence(self) -> dict[str, str]:
        """The cited calculations, then those that their definitions build on, then unused assumptions."""
        numbers = dict(self.document.cited)
        names = [name for name in numbers if name in self.ledger.entries]
        for name in names:
            for other in self.ledger.entries[name].uses:
                if other not in numbers:
                    names.append(other)
                    numbers[other] = str(len(names))
        for name in self.document.assumptions:
            numbers.setdefault(name, f"A{len(numbers) - len(names) + 1}")
        return numbers

    def _byline(self) -> list[Paragraph]:
        language = self.state.language
        parts = [format_day(self.state.created.date().isoformat(), language)]
        if (version := self.state.version) and version.number:
            parts.append(self.phrases["version"].format(number=version.number))
        if self.ledger.uses_period and (period := self.ledger.period):
            is_about_it = period.is_stated or any(map(is_of_the_period, self._in_summary[:1]))
            phrase = self.phrases["period" if is_about_it else "up_to_period"]
            parts.append(phrase.format(period=format_period(period, language)))
        if len(data := " · ".join(self._data())) <= DATA_IN_BYLINE:
            parts.append(data)
        lines = [_paragraph(" · ".join(filter(None, parts)), "byline")]
        # Feedback may have overruled the request's own words.
        if not (self.is_clean or self.state.version) and (request := self.state.request.strip()):
            lines.append(_paragraph(self.phrases["request"].format(request=shorten(request, 300)), "byline"))
        return lines

    def _data(self) -> Iterator[str]:
        """Each table with its size. A database is named once, by its short name, which holds no password."""
        named = ""
        for table in self.state.tables:
            origin, source = table.origin, self._source(table)
            database = origin.database if isinstance(origin, DatabaseOrigin) else ""
            if isinstance(origin, DatabaseOrigin):
                source = origin.name if database == named else database + self.phrases["colon"] + origin.name
            named, rows = database, format_value(table.rows, "number", "", self.state.language)
            yield self.phrases["data"].format(source=source, rows=rows)

    def _source(self, table: Table) -> str:
        phrase = self.phrases.get(f"from_{table.origin.kind}")
        return phrase.format(**table.origin.model_dump()) if phrase else table.source

    def _verification(self) -> Paragraph:
        counts, phrases = self.ledger.counts(), self.phrases
        parts = [phrases["agreed"].format(verified=counts["verified"], total=counts.total())]
        if backend_kind(self.state.tables).shares_engine:
            parts.append(phrases["one_engine"])
        if counts["unchecked"]:
            parts.append(phrases["some_unchecked"].format(count=counts["unchecked"]))
        if unread := unread_sentences(self.document, self.state):
            parts.append(phrases_for(self.state.language, "claims")["unread"].format(count=unread))
        if self.document.withheld:
            parts.append(self._pointer("some_withheld", len(self.document.withheld)))
        if self.state.delivery and not self.state.delivery.is_by_model:
            parts.append(phrases["no_model"])
        elif not self.state.calls:
            parts.append(phrases["no_model_again" if self.state.follows else "no_model"])
        if self.is_clean:
            parts.append(printable(phrases["evidence_file"].format(file=self.evidence_file)))
        statement = " ".join(parts).replace("。 ", "。")
        return Paragraph(
            [Span(phrases["verification"] + phrases["colon"], "bold"), Span(statement)], "verified"
        )

    def _warning(self) -> list[Paragraph]:
        if not self.findings:
            return []
        head = [
            Span(self.phrases["needs_review"] + self.phrases["colon"], "bold", "flag"),
            Span(self.phrases["review_first"]),
        ]
        lines = [Paragraph(head, "warning")]
        lines += [
            self._finding(finding, "warning", 220) for finding in self.findings[:FINDINGS_ON_FIRST_PAGE]
        ]
        if more := self.findings[FINDINGS_ON_FIRST_PAGE:]:
            lines.append(_paragraph(self._pointer("review_more", len(more)), "warning"))
        return lines

    def _finding(self, finding: Finding, style: Style, longest: int) -> Paragraph:
        """A message about the text is advice to its writer, so the reader gets the passage instead."""
        kind = self.phrases[finding.kind]
        quote = f"“{shorten(finding.quote, longest)}”" if finding.quote else ""
        # Our own messages are English. The Auditor writes in the report's language.
        message = finding.message if self.is_english and not quote else finding.subject
        message = finding.message if finding.kind == "judgement" else message
        # Half an option would be of no use.
        message = re.sub(r"(?: or)? --(?:(?! --).)*…$", " …", shorten(message, longest))
        words = f"{quote} {message}".strip()
        return Paragraph(
            [Span(kind[:1].upper() + kind[1:] + self.phrases["colon"], "italic"), Span(words)], style
        )

    def _about_the_period(self) -> list[Paragraph]:
        names = {
            name: f"“{opening_sentence(entry).rstrip('.。')}”" if self.is_clean else f"[{number}]"
            for name, number in self.document.cited.items()
            if (entry := self.ledger.entries.get(name))
        }
        caveats = period_caveats(self.ledger, names, self.state.language)
        return [_paragraph(" ".join(caveats).replace("。 ", "。"), "body")] if caveats else []

    def _behind_the_headline(self) -> list[Paragraph]:
        """The definitions of the summary's first figures, and the traps that any of its figures rest on."""
        entries = self._in_summary
        if not entries or self.state.understanding is None:
            return []
        sentences = {
            opening_sentence(entry): self.numbers.get(entry.name)
            for entry in reversed(entries)
            if entry.calculation.kind != "date"
        }
        defined = [
            f"[{number}] {shorten(text, 240)}" for text, number in reversed(sentences.items()) if number
        ]
        defined = sorted(defined[:DEFINED_ON_FIRST_PAGE], key=lambda line: (line.index("]"), line))
        head = Span(self.phrases["behind_headline"] + self.phrases["colon"], "bold")
        return [
            *([Paragraph([head, Span(" ".join(defined))], "note")] if defined and not self.is_clean else []),
            *(_paragraph(caveat, "body") for caveat in caveats_on(entries, self.ledger, self.document)),
        ]

    @cached_property
    def _in_summary(self) -> list[LedgerEntry]:
        return entries_in([*self.document.blocks[:1], *self.document.summary], self.ledger)

    def _contents(self, headings: list[Paragraph]) -> list[Paragraph]:
        if sum(map(_room_for, self.document.blocks)) < SHORT_REPORT:
            return []
        if len(headings) > SHORT_CONTENTS:
            headings = [heading for heading in headings if heading.level == 1]
        entries = [
            Paragraph([replace(span, look="plain", link=h.anchor) for span in h.spans], "contents", h.level)
            for h in headings
        ]
        return [_paragraph(self.phrases["contents"], "contents_title"), *entries] if len(entries) > 2 else []

    def _later_caveats(self) -> list[str]:
        """Those that the first page doesn't give."""
        cited = [entry for name in self.numbers if (entry := self.ledger.entries.get(name))]
        told = caveats_on(self._in_summary, self.ledger, self.document)
        return [caveat for caveat in caveats_on(cited, self.ledger, self.document) if caveat not in told]

    def _closing_notes(self) -> list[Paragraph]:
        """What a clean copy keeps of the appendix, since its figures would mislead without it."""
        colon, language = self.phrases["colon"], self.state.language
        assumed = [
            Span(
                printable(each.definition).rstrip(".。")
                + colon
                + print_value(Value.assumed(each, name), language),
                role="value",
                origin=name,
            )
            for name, each in self.document.assumptions.items()
            if name in self.document.cited
        ]
        notes = {
            "assumptions": [span for each in assumed for span in (Span("; "), each)][1:],
            "reading": [Span(" ".join(caveats))] if (caveats := self._later_caveats()) else [],
        }
        return [
            Paragraph([Span(self.phrases[name] + colon, "bold"), *spans], "note")
            for name, spans in notes.items()
            if spans
        ]

    def _appendix(self) -> list[Block]:
        several = len(self.state.tables) > 1
        readings = [
            (f"{self._source(table)}{self.phrases['colon']}" if several else "")
            + in_language(decision, self.state.language)
            for table in self.state.tables
            for decision in table.decisions
        ]
        if len(data := " · ".join(self._data())) > DATA_IN_BYLINE:
            readings.insert(0, data)
        readings += self._later_caveats()
        tables = EvidenceTables(self.document, self.ledger, self.state, self.numbers)
        listed = self.findings if len(self.findings) > FINDINGS_ON_FIRST_PAGE else []
        sections: dict[str, Sequence[Block]] = {
            "assumptions": tables.assumptions(),
            "needs_review": [self._finding(finding, "bullet", 1000) for finding in listed],
            "withheld": [_paragraph(sentence, "bullet") for sentence in self.document.withheld],
            "reading": [_paragraph(reading, "bullet") for reading in readings],
            "evidence": tables.evidence(),
        }
        blocks: list[Block] = []
        for name, content in sections.items():
            if content:
                note = self.phrases.get(f"{name}_note")
                blocks += [
                    _paragraph(self.phrases[name], "heading"),
                    *([_paragraph(note, "note")] if note else []),
                ]
                blocks += content
        return blocks


def _room_for(block: Block) -> int:
    """About how much of a page it fills, in letters."""
    if isinstance(block, Paragraph):
        return letters_in(block.text) + _LETTERS_IN_A_ROW
    return len(block.rows) * _LETTERS_IN_A_ROW if isinstance(block, PrintedTable) else _LETTERS_IN_A_PICTURE


def _without_citations(document: Document) -> Document:
    def kept(spans: list[Span]) -> list[Span]:
        return [span for span in spans if span.role != "citation"]

    def paragraph(block: Paragraph) -> Paragraph:
        return replace(block, spans=kept(block.spans))

    def cleaned(block: Block) -> Block:
        if isinstance(block, Paragraph):
            return paragraph(block)
        if isinstance(block, PrintedTable):
            block = replace(block, rows=[list(map(kept, row)) for row in block.rows])
        return replace(block, caption=paragraph(block.caption)) if block.caption else block

    return replace(document, blocks=list(map(cleaned, document.blocks)))


def _paragraph(text: str, style: Style) -> Paragraph:
    return Paragraph([Span(printable(text))], style)
