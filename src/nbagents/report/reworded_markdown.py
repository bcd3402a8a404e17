"""Turns reworded passages of a saved document back into the Markdown of a report."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from nbagents.language.numerals import stands_alone
from nbagents.report.alignment import Counterparts
from nbagents.report.document import UNCHECKED_MARK
from nbagents.report.markdown import literal
from nbagents.report.passages import CITATION, Piece, ReadPassage, text_in
from nbagents.report.rewordings import Rewording

_MARKS = re.compile(f"{CITATION}|{UNCHECKED_MARK}")
_DECLARATION = re.compile(r"\b(assume|target)\(")

_Paragraph = list[Counterparts]


def can_be_read(rewording: Rewording) -> bool:
    """Whether it gives new words to the writer's own sentences or headings.

    What a removal, a move, a caption or a table's row means isn't in its words alone.
    """
    pair = rewording.pair
    if not (pair and pair.new and any(map(_is_heading, _paragraphs(rewording.context)))):
        return False
    return _is_writers(next(p for p in _paragraphs(rewording.context) if pair in p))


def as_markdown(rewordings: Sequence[Rewording]) -> str:
    """Each rewording in its paragraph and under its heading, with references in place of printed values.

    A heading comes with its section.
    """
    blocks = []
    for _, group in groupby(rewordings, lambda rewording: rewording.document):
        own = list(group)
        paragraphs = list(filter(_is_writers, _paragraphs(own[0].context)))
        wanted = {n for n, paragraph in enumerate(paragraphs) if any(r.pair in paragraph for r in own)}
        wanted |= {n for n, paragraph in enumerate(paragraphs) if _declares_an_assumption(paragraph)}
        headings = [n for n, paragraph in enumerate(paragraphs) if _is_heading(paragraph)]
        for n in sorted(wanted):
            if n in headings:
                start = next((after for after in range(n, len(paragraphs)) if after not in headings), n)
                wanted.update(range(n, next((after for after in headings if after > start), len(paragraphs))))
            wanted.update([before for before in headings if before < n][-1:])
        for n in sorted(wanted):
            mark = "## " if n in headings else ""
            blocks.append(mark + " ".join(map(_with_references, paragraphs[n])))
    return "\n\n".join(blocks)


def bare_words(text: str) -> str:
    """Only its letters and digits, which a sentence keeps however it is printed."""
    return re.sub(r"[\W_]+", "", _MARKS.sub("", text)).casefold()


def _paragraphs(pairs: Sequence[Counterparts]) -> list[_Paragraph]:
    """As they are in the saved document."""
    found: dict[ReadPassage, _Paragraph] = {}
    for pair in sorted((pair for pair in pairs if pair.new), key=lambda pair: pair.new[0].number):
        found.setdefault(pair.new[0].passage, []).append(pair)
    return list(found.values())


def _is_heading(paragraph: _Paragraph) -> bool:
    return any(old.passage.kind in ("title", "heading") for pair in paragraph for old in pair.old)


def _is_writers(paragraph: _Paragraph) -> bool:
    published = [old.passage for pair in paragraph for old in pair.old]
    return not paragraph[0].new[0].is_row and all(
        passage.kind in ("title", "heading", "prose") and not passage.is_by_code for passage in published
    )


def _declares_an_assumption(paragraph: _Paragraph) -> bool:
    return any(_DECLARATION.search(piece.source) for pair in paragraph for _, piece in _printed(pair))


def _printed(pair: Counterparts) -> Iterator[tuple[str, Piece]]:
    for old in pair.old:
        for _, run in groupby(zip(old.text, old.pieces, strict=True), lambda each: id(each[1])):
            characters, pieces = zip(*run, strict=True)
            if pieces[0].source and (text := _MARKS.sub("", "".join(characters)).strip()):
                yield text, pieces[0]


def _with_references(pair: Counterparts) -> str:
    text = _MARKS.sub("", text_in(pair.new))
    values = [(printed, piece.source) for printed, piece in _printed(pair) if piece.is_value]
    taken: list[tuple[int, int, str]] = []
    for printed, reference in sorted(values, key=lambda value: -len(value[0])):
        for start, end in (match.span() for match in re.finditer(re.escape(printed), text)):
            if stands_alone(text, start, end) and all(end <= i or j <= start for i, j, _ in taken):
                taken.append((start, end, reference))
                break
    parts, position = [], 0
    for start, end, reference in sorted(taken):
        parts += [_typed(text[position:start]), f"{{{{{reference}}}}}"]
        position = end
    return "".join([*parts, _typed(text[position:])])


def _typed(text: str) -> str:
    """Escaped, but with its outer spaces, and with stops that still end sentences."""
    return re.sub(r"\\([.!?])", r"\1", text.replace(text.strip(), literal(text), 1))
