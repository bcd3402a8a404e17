"""The text that documents of the first layout were published with, as far as the evidence bears it out."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from nbagents.language.formatting import NO_VALUE, format_day, format_value
from nbagents.language.values import Value
from nbagents.records.results import Finding
from nbagents.report.appendix import recorded_value
from nbagents.report.caveats import definition_of
from nbagents.report.document import Block, Paragraph, PrintedTable, Span, is_heading, text_of
from nbagents.report.earlier.marked_page import FramePassage, Place, read_marked_page
from nbagents.report.earlier.true_prints import TruePrints, numbers_of, words_of
from nbagents.report.expected_text import passages_of
from nbagents.report.framing import ReportFrame
from nbagents.report.passages import CELL_BREAK, Piece, ReadPassage
from nbagents.sources.reading_notes import in_language

_APPENDIX = ("assumptions", "needs_review", "withheld", "reading", "evidence")


class PublishedText:
    """The writer's words come from report.md. Values and fixed phrases come from the page, if they are true.

    `word_text` is the Word file's, which mends what is false in the page alone.
    """

    def __init__(self, frame: ReportFrame, page: Path, word_text: Sequence[str]) -> None:
        self.frame, self.word_text = frame, word_text
        blocks, summary = frame.document.blocks, len(frame.document.summary)
        written = {block.text for block in blocks if is_heading(block)}
        self.page = read_marked_page(page, {frame.phrases[name] for name in _APPENDIX} - written)
        self.prints = TruePrints(frame.state.language)
        self.unfounded: list[Finding] = []
        """The numbers around the writer's text that neither file has right."""
        self._used: Counter[str] = Counter()
        self._tables = iter(self.page.tables)
        title, *body = self._blocks = list(map(self._as_then, blocks))
        self.title = title.text if isinstance(title, Paragraph) else ""
        self.passages = [
            *passages_of([title]),
            *self._around("opening"),
            *passages_of(body[:summary]),
            *self._around("contents"),
            *passages_of(body[summary:]),
            *self._around("appendix"),
        ]

    def false_clicks(self) -> Iterator[Finding]:
        for name, number in self.frame.numbers.items():
            if number in self.page.clicked and not self._is_value_of(name, self.page.clicked[number]):
                message = f"A click on {name} shows other values than the evidence."
                yield Finding(kind="altered", subject=name, message=message)

    def _as_then(self, block: Block) -> Block:
        if isinstance(block, Paragraph):
            return replace(block, spans=self._spans(block.spans))
        if block.caption:
            block = replace(block, caption=replace(block.caption, spans=self._spans(block.caption.spans)))
        if not isinstance(block, PrintedTable):
            return block
        stored = next(self._tables, [""])
        header, *rows = block.rows[:-1] if block.has_total and len(stored) < len(block.rows) else block.rows
        titles = stored[0].split(CELL_BREAK) if stored else []
        columns = zip(header, zip(*rows, strict=True), titles, strict=False)
        header = [self._header(*column) for column in columns] + header[len(titles) :]
        return replace(block, rows=[header, *([self._spans(cell) for cell in row] for row in rows)])

    def _header(self, today: list[Span], cells: Sequence[list[Span]], stored: str) -> list[Span]:
        """As it was stored, if its words are today's or those of its column's name and unit."""
        spans = [span for cell in cells for span in cell]
        known = words_of(text_of(today), *(span.origin for span in spans))
        known |= self.prints.unit_words(span.value for span in spans if span.value)
        today = self._spans(today)
        return [Span(stored)] if words_of(stored) <= known | words_of(text_of(today)) else today

    def _spans(self, spans: list[Span]) -> list[Span]:
        return [replace(span, text=self._print(span)) for span in spans]

    def _print(self, span: Span) -> str:
        stored = self.page.values.get(span.origin)
        if not (stored and span.value and span.role == "value"):
            return span.text
        place = min(self._used[span.origin], len(stored) - 1)
        self._used[span.origin] += 1
        # A passage that was taken out of the page shifts the later prints.
        candidates = [stored[place], *stored[max(place - 1, 0) : place]]
        corrected = [self.prints.corrected(text, span.value, span.text) for text in candidates]
        return next((text for text in corrected if text in candidates), corrected[0])

    def _around(self, place: Place) -> Iterator[ReadPassage]:
        for passage in self.page.frame:
            if passage.place != place:
                continue
            text = passage.text
            if not self._is_founded(passage):
                in_word = get_close_matches(text, self.word_text, 1)
                if in_word and self._is_founded(replace(passage, text=in_word[0])):
                    text = in_word[0]
                else:
                    message = "This passage has a figure or a verdict that the evidence doesn't give."
                    self.unfounded.append(Finding(kind="altered", message=message, quote=text))
            if passage.style == "heading":
                yield ReadPassage([Piece(text)], "heading", 1, is_by_code=True)
            else:
                yield ReadPassage([Piece(text)], "contents" if place == "contents" else "prose", 0, True)

    def _is_founded(self, passage: FramePassage) -> bool:
        frame, numbers = self.frame, numbers_of(passage.text)
        if passage.style == "appendix" and numbers:
            return self._is_true_row(passage.text.split(CELL_BREAK))
        if passage.style == "verified":
            counts = frame.ledger.counts()
            sometimes = filter(None, (counts["unchecked"], len(frame.document.withheld)))
            return sorted(numbers) == sorted(map(str, (counts["verified"], counts.total(), *sometimes)))
        if passage.style == "warning":
            return bool(frame.findings)
        return set(numbers) <= set(numbers_of(*self._facts(passage)))

    def _facts(self, passage: FramePassage) -> list[str]:
        state, language = self.frame.state, self.frame.state.language
        if passage.style == "byline":
            rows = [
                f"{table.source} {format_value(table.rows, 'number', '', language)}" for table in state.tables
            ]
            return [format_day(state.created.date().isoformat(), language), state.request, *rows]
        if passage.place == "contents":
            return [block.text for block in self._blocks if is_heading(block)]
        if self.frame.findings:  # They are listed here in the words of their day, and fail the run anyway.
            return [passage.text]
        readings = [f"{t.source} {in_language(each, language)}" for t in state.tables for each in t.decisions]
        return [*readings, *self.frame.document.withheld]

    def _is_true_row(self, cells: list[str]) -> bool:
        if len(cells) != 3 or not (named := re.search(r"(\S+)(?: · \S+)*$", cells[1])):
            return False
        name, definition = named[1], cells[1][: named.start()]
        if entry := self.frame.ledger.entries.get(name):
            defined, status = definition_of(entry), str(entry.verdict.status)
        elif assumption := self.frame.document.assumptions.get(name):
            defined, status = assumption.definition, assumption.kind
        else:
            return False
        value, said, rest = cells[2].rpartition(self.frame.phrases[status])
        return (
            cells[0] == self.frame.document.cited.get(name, cells[0])
            and numbers_of(definition) == numbers_of(defined)
            and bool(said and not rest)
            and self._is_value_of(name, value.strip())
        )

    def _is_value_of(self, name: str, text: str) -> bool:
        if assumption := self.frame.document.assumptions.get(name):
            return self.prints.is_true(text, Value.assumed(assumption, name))
        entry = self.frame.ledger.entries[name]
        item = entry.calculation
        if not entry.verdict.is_usable:
            return text == NO_VALUE
        if item.kind == "derived":
            return not numbers_of(text)
        if item.kind == "table" and not item.collection:
            return numbers_of(text) == [str(len(item.rows))]
        if text.endswith("…"):  # A long list was cut.
            return set(numbers_of(text)) <= set(numbers_of(recorded_value(entry, self.frame.state.language)))
        return self.prints.is_true(text, Value.of(name, item))
