"""Reads a PDF's text back into paragraphs and rows.

A PDF has only lines and pages, so the published passages are laid over its characters, whatever the breaks.
"""

import ctypes
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import pypdfium2

from nbagents.errors import InputError
from nbagents.report.document import Block, PrintedTable, Span, paragraph_of
from nbagents.report.passages import CELL_BREAK
from nbagents.report.pdf.pdf_layout import list_markers

_UNSEEN = r"\s\xad\u200b-\u200f\u2060\ufe00-\ufe0f\ufeff"
_TOKEN = re.compile(rf"\d+(?:[.,]\d+)*|[^{_UNSEEN}]")
_LONGEST_TEXT_BOX = 20_000
_PASSAGES_AHEAD = 400
_MOST_TOKENS_ALIGNED = 3000
_CELL = "\x1f"
"""Between the cells of a row. It counts as white space."""


@dataclass(frozen=True)
class _Printed:
    """A paragraph or a row as it was published."""

    text: str
    marker: str = ""
    """Before an item of a numbered list."""
    header: str = ""
    """Of its table, which a new page repeats."""
    has_page_number: bool = False

    @cached_property
    def letters(self) -> str:
        return _letters(self.marker + self.text)

    @cached_property
    def gaps(self) -> list[int]:
        """The places among its letters where only space parts two figures."""
        text = self.marker + self.text
        return [len(_letters(text[: gap.start()])) for gap in re.finditer(r"(?<=\d)[ \n\x1f]+(?=\d)", text)]


def page_texts(pdf: Path | bytes, running_title: str) -> list[str]:
    """With what has been typed over each page, and without its footer, if that is as it was written."""
    title = f"[{_UNSEEN}]*".join([*map(re.escape, _letters(running_title)), ""])
    last_footer = re.compile(rf"(?s)^(.*){title}\d+ ?/ ?\d+")
    try:
        with pypdfium2.PdfDocument(pdf.read_bytes() if isinstance(pdf, Path) else pdf) as file:
            texts = ["\n".join([page.get_textpage().get_text_range(), *_text_boxes(page)]) for page in file]
    except (OSError, pypdfium2.PdfiumError):
        raise InputError(f"Can't read {pdf!s} as a PDF. Export it again.") from None
    # PDFium marks a hyphen at the end of a line.
    texts = [unicodedata.normalize("NFC", re.sub("[\x02\ufffe]", "-", text)) for text in texts]
    return [last_footer.sub(r"\1", text) for text in texts]


def _text_boxes(page: Any) -> Iterator[str]:
    """What a PDF viewer has typed over a page."""
    raw, buffer = pypdfium2.raw, (ctypes.c_ushort * _LONGEST_TEXT_BOX)()
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, number)
        if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_FREETEXT:
            size = raw.FPDFAnnot_GetStringValue(note, b"Contents", buffer, ctypes.sizeof(buffer))
            yield bytes(buffer)[: size - 2].decode("utf-16-le", "replace")
        raw.FPDFPage_CloseAnnot(note)


def passages_on(pages: Sequence[str], blocks: Sequence[Block]) -> list[str]:
    """The text of the pages, divided as `blocks` are."""
    shown, printed = _PageText(pages), list(_printed(blocks))
    # Where each passage that is intact begins and ends.
    intact: list[tuple[int, int, int]] = [(-1, 0, 0)]
    while found := shown.next_intact(printed, intact[-1][0] + 1, intact[-1][2]):
        intact.append(found)
    intact.append((len(printed), len(shown.letters), len(shown.letters)))
    passages: list[str] = []
    for (last, began, end), (number, start, _) in pairwise(intact):
        lost = printed[last + 1 : number]
        header = next((each.header for each in printed[last + 1 : number + 1] if each.header), "")
        rest = shown.between(end, start, header)
        if rest and passages and shown.runs_on(end):
            # Something was added to the last word, as a digit is to a figure.
            passages.pop()
            lost, rest = [printed[last], *lost], shown.between(began, start, header)
        passages += _as_edited(lost, rest) if rest else []
        passages += [each.text for each in printed[number : number + 1]]
    return [passage.replace(_CELL, CELL_BREAK) for passage in passages]


class _PageText:
    """The text of all pages. Places in it count only the letters, digits and marks."""

    def __init__(self, pages: Sequence[str]) -> None:
        self.text = "\n".join(pages)
        self.places = [match.start() for match in re.finditer(f"[^{_UNSEEN}]", self.text)]
        self.letters = "".join(self.text[place] for place in self.places)
        self.places.append(len(self.text))
        self.page_starts = list(accumulate(len(_letters(page)) for page in pages))

    def next_intact(self, printed: list[_Printed], first: int, place: int) -> tuple[int, int, int] | None:
        """The passage from `first` on that is found with the least left out, here and of the others."""
        best, least, skipped = None, len(self.letters) * 2, 0
        for number, passage in enumerate(printed[first : first + _PASSAGES_AHEAD], first):
            if skipped >= least:
                break
            letters = passage.letters
            start = self.letters.find(letters, place, place + least - skipped + len(letters))
            while start > place and not self._starts_a_line(start):
                start = self.letters.find(letters, start + 1)
            is_found = start >= 0 and all(self._space_before(start + gap) for gap in passage.gaps)
            if is_found and start - place + skipped < least and (letters or number == first):
                least, end = start - place + skipped, start + len(letters)
                page = re.compile(r"\s*\d+").match(self.text, self.places[end - 1] + 1)
                best = number, start, end + (len(page[0].strip()) if page and passage.has_page_number else 0)
                if number == first and not self.between(place, start, passage.header):
                    break
            skipped += len(letters)
        return best

    def between(self, start: int, end: int, header: str) -> str:
        """Without a table's header where a page begins with it."""
        parts, header = [], _letters(header)
        for top in self.page_starts:
            if header and start <= top < end and self.letters.startswith(header, top, end):
                parts.append(self.text[self.places[start] : self.places[top]])
                start = top + len(header)
        return "".join([*parts, self.text[self.places[start] : self.places[end]]]).strip()

    def runs_on(self, place: int) -> bool:
        return not self._starts_a_line(place)

    def _starts_a_line(self, place: int) -> bool:
        return not place or "\n" in self._space_before(place)

    def _space_before(self, place: int) -> str:
        return self.text[self.places[place - 1] + 1 : self.places[place]]


def _as_edited(published: Sequence[_Printed], shown: str) -> list[str]:
    """The published passages, with the words and figures that `shown` has in place of theirs."""
    text = "\0".join(each.text for each in published)
    for each in published:
        if each.marker:
            shown = re.sub(rf"(?m)^{re.escape(each.marker)}\s", "", shown, count=1)
    ours = [token for token in _TOKEN.finditer(text) if token[0] != "\0"]
    theirs = list(_TOKEN.finditer(shown))
    if not ours or max(len(ours), len(theirs)) > _MOST_TOKENS_ALIGNED:
        return [shown]
    matcher = SequenceMatcher(None, [t[0] for t in ours], [t[0] for t in theirs], autojunk=False)
    for change, i, j, k, m in reversed(matcher.get_opcodes()):
        if change == "equal":
            continue
        start = ours[i].start() if j > i else ours[i - 1].end() if i else 0
        end = ours[j - 1].end() if j > i else start
        new = shown[theirs[k].start() : theirs[m - 1].end()] if m > k else ""
        if new and j == i and k:
            new = shown[theirs[k - 1].end() : theirs[k].start()] + new
        elif new and j == i:
            new += " "
        text = text[:start] + new + "".join(re.findall(f"[\0{_CELL}]", text[start:end])) + text[end:]
    return [passage for passage in text.split("\0") if _letters(passage)]


def _printed(blocks: Sequence[Block]) -> Iterator[_Printed]:
    markers = list_markers(blocks)
    for block in blocks:
        if paragraph := paragraph_of(block):
            is_entry = paragraph.style == "contents"
            yield _Printed(_text(paragraph.spans), markers.get(id(block), ""), has_page_number=is_entry)
        if isinstance(block, PrintedTable):
            header, *rows = (_CELL.join(map(_text, row)) for row in block.rows)
            yield _Printed(header)
            yield from (_Printed(row, header=header) for row in rows)


def _text(spans: Sequence[Span]) -> str:
    return "".join(span.text for span in spans)


def _letters(text: str) -> str:
    return re.sub(f"[{_UNSEEN}]", "", unicodedata.normalize("NFC", text))
