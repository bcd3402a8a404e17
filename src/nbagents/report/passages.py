"""The text of a document as passages, sentences and words, whichever format holds it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Literal

from nbagents.language.numerals import NUMERAL, SCALE

CELL_BREAK = " │ "
CITATION = r"\[A?\d+(?:, ?A?\d+)*\]"
FIGURE = re.compile(rf"{CITATION}|(?:(?<![\w%)])-|[<>≤≥~] ?)?{NUMERAL.pattern}(?: ?[%‰]|{SCALE})?")
# Chinese and Japanese have no spaces, so each character is a word. The two ranges after \w are accents.
_WORD = re.compile(rf"{FIGURE.pattern}|(?:[^\W\d\u3040-\u9fff]|[\u0300-\u036f\u0900-\u0dff])+|\.\.\.|\S")
_SENTENCE_END = re.compile(rf"(?:[.!?](?:{CITATION})?(?= )|[。！？](?:{CITATION})?) ?")
_GROUPED_DIGITS = re.compile(r"(?<![\d.,])\d{1,3}(?: \d{3})+(?!\d)")
_SAME = str.maketrans("−‑", "--", "\xad\u200b\u2060")
_TYPOGRAPHY = str.maketrans(dict.fromkeys("'‘’‚“”„«»‹›", '"') | {"–": "-", "—": "-", "…": "...", " ": ""})

PassageKind = Literal["title", "heading", "caption", "header", "row", "contents", "prose"]


@dataclass(frozen=True)
class Piece:
    text: str
    source: str = ""
    """The evidence that it was printed from; empty for the writer's words."""
    is_value: bool = False
    """Whether `source` is the reference that printed it."""
    is_claim: bool = False


@dataclass(eq=False)
class ReadPassage:
    """A paragraph or a table's row. Of one in a saved file, only the text is known."""

    pieces: Sequence[Piece]
    kind: PassageKind = "prose"
    depth: int = 0
    """For a title, heading, caption or header, how far in it stands. It heads all that stands further in."""
    is_by_code: bool = False


@dataclass(eq=False)
class ReadSentence:
    """A sentence, or a whole row of a table."""

    text: str
    pieces: Sequence[Piece]
    """One for each character."""
    passage: ReadPassage
    number: int
    """Its place in the document."""
    is_first: bool
    is_cited: bool
    """Whether a citation follows in its passage. Sentences in a row share one."""

    @cached_property
    def words(self) -> tuple[str, ...]:
        return tuple(spelling(word[0]) for word in words_in(self.text))

    @property
    def has_cells(self) -> bool:
        """All that shows a row in a saved file, where a row of one cell reads as a paragraph."""
        return CELL_BREAK.strip() in self.text

    @property
    def is_row(self) -> bool:
        return self.passage.kind in ("header", "row") or self.has_cells


def plain_passages(texts: Iterable[str], *, is_by_code: bool = False) -> list[ReadPassage]:
    return [ReadPassage([Piece(text)], is_by_code=is_by_code) for text in texts]


def sentences_in(passages: Iterable[ReadPassage]) -> list[ReadSentence]:
    numbers = count()
    return [sentence for passage in passages for sentence in _split(passage, numbers)]


def text_in(sentences: Iterable[ReadSentence]) -> str:
    return " ".join(sentence.text for sentence in sentences)


def words_in(text: str) -> list[re.Match[str]]:
    """The words, figures and marks of a text."""
    return list(_WORD.finditer(text))


def spelling(word: str) -> str:
    """The same however a word processor sets the word."""
    return unicodedata.normalize("NFC", word).translate(_TYPOGRAPHY)


def _split(passage: ReadPassage, numbers: Iterator[int]) -> Iterator[ReadSentence]:
    text, pieces = "", []
    for piece in passage.pieces:
        part = re.sub(r"\s+", " ", piece.text.translate(_SAME))
        part = part.lstrip(" ") if text[-1:] in ("", " ") else part
        text += part
        pieces += [piece] * len(part)
    text = _GROUPED_DIGITS.sub(lambda number: number[0].replace(" ", "\u202f"), text)
    last_citation = max((match.end() for match in re.finditer(CITATION, text)), default=0)
    ends = [] if CELL_BREAK.strip() in text else [match.end() for match in _SENTENCE_END.finditer(text)]
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        if sentence := text[start:end].rstrip():
            own = pieces[start : start + len(sentence)]
            yield ReadSentence(sentence, own, passage, next(numbers), start == 0, start < last_citation)
