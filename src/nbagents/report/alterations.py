"""Finds the numbers, labels, units and marks that an edit has changed. Nobody can accept these."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, zip_longest

from nbagents.language.formatting import CURRENCY_SIGNS
from nbagents.language.numerals import NUMERAL, SCALE, Labels, stands_alone
from nbagents.records.results import Finding
from nbagents.report.alignment import Counterparts, edits
from nbagents.report.passages import CELL_BREAK, CITATION, ReadSentence, text_in

_LONGEST_QUOTE = 200
_SYMBOL = rf"(?:(?<![A-Za-z])[A-Z]{{1,2}})?[{CURRENCY_SIGNS}]"
_SIGN = r"(?<![\w%)])[-–](?:[A-Z]{3} |[A-Z]{1,2}\$ )?|[<>≤≥~] ?"
_SUFFIX = rf"{SCALE}|T\b| ?(?:mil|mi|bi|tri|Bio|Md|Bn|k|M)\b|[万兆]|[천백]?[만조]"
_FIGURE = re.compile(
    rf"{CITATION}|(?:{_SIGN})?(?:{_SYMBOL})?{NUMERAL.pattern}"
    rf"(?: ?[%‰]|(?:{_SUFFIX})*(?:\.? ?{_SYMBOL}(?! ?\d)|[美欧日韩]元)?)"
)
"""A number with all that decides how much it is: its sign, its currency's symbol and its short form."""


@dataclass(frozen=True)
class _Token:
    text: str
    source: str
    sentence: str


def concealed_figures(ours: Sequence[ReadSentence], concealed: Sequence[ReadSentence]) -> Iterator[Finding]:
    """The figures in hidden or struck-out text that the published text doesn't have."""
    known = {token.text for token in _figures(ours)}
    for token in _figures(concealed):
        if not any(token.text in figure for figure in known):
            yield _altered(f"Hidden or struck-out text holds {token.text}, which has no evidence.", token)


def alterations(pair: Counterparts, labels: Labels) -> Iterator[Finding]:
    old, new = [_with_typed_labels(sentence, labels) for sentence in pair.old], pair.new
    if not new:
        for sentence in old:
            if figures := [token for token in _figures([sentence]) if token.source]:
                listed = ", ".join(token.text for token in figures)
                yield _altered(f"A passage was taken out, and with it {listed}.", figures[0])
        return
    old_cells, new_cells = (sorted(side[0].text.split(CELL_BREAK)) if side else [] for side in (old, new))
    if len(old) == len(new) == 1 and old_cells == new_cells:
        yield _altered("The cells of a row have changed places.", _Token("", "", new[0].text))
        return
    for ours, theirs in _differences(_figures(old), _figures(new)):
        if ours and theirs:
            yield _altered(f"The report says {theirs.text} where {_origin(ours)} {ours.text}.", theirs)
        elif theirs:
            yield _altered(f"{theirs.text} was added to the report and has no evidence.", theirs)
        elif ours and ours.source:
            yield _altered(f"The report no longer says {ours.text}, which {_origin(ours)}.", ours)
    words = {word for sentence in old for word in _printed_words(sentence)}
    now = _Token("", "", text_in(new))
    for ours, _ in _differences(_words(old, words), _words(new, words)):
        if ours and ours.source:
            yield _altered(f'The report no longer says "{ours.text}" where {_origin(ours)} it.', now)


def _with_typed_labels(sentence: ReadSentence, labels: Labels) -> ReadSentence:
    """Beside a value, a label that the writer typed says whose it is, so it may not change either."""
    pieces = list(sentence.pieces)
    for start, end in labels.values_in(sentence.text) if any(piece.source for piece in pieces) else ():
        pieces[start:end] = [replace(piece, source=piece.source or "the data") for piece in pieces[start:end]]
    return replace(sentence, pieces=pieces)


def _differences(ours: list[_Token], theirs: list[_Token]) -> Iterator[tuple[_Token | None, _Token | None]]:
    for change, i, j, k, m in edits([t.text for t in ours], [t.text for t in theirs]):
        if change != "equal":
            yield from zip_longest(ours[i:j], theirs[k:m])


def _figures(sentences: Sequence[ReadSentence]) -> list[_Token]:
    return [
        _Token(
            match[0].replace(" %", "%"),
            max(piece.source for piece in sentence.pieces[match.start() : match.end()]),
            sentence.text,
        )
        for sentence in sentences
        for match in _FIGURE.finditer(sentence.text)
    ]


def _printed_words(sentence: ReadSentence) -> Iterator[str]:
    """The labels, units and marks that code printed, less the figures in them."""
    for source, run in groupby(zip(sentence.text, sentence.pieces, strict=True), lambda pair: pair[1].source):
        if source:
            printed = "".join(character for character, _ in run)
            yield from filter(None, (part.strip(" ,.") for part in _FIGURE.split(printed)))


def _words(sentences: Sequence[ReadSentence], words: set[str]) -> list[_Token]:
    if not words:
        return []
    longest_first = sorted(words, key=len, reverse=True)
    pattern = re.compile("|".join(re.sub("['’]", "['’]", re.escape(word)) for word in longest_first))
    return [
        _Token(match[0].replace("’", "'"), sentence.pieces[match.start()].source, sentence.text)
        for sentence in sentences
        for match in pattern.finditer(sentence.text)
        if stands_alone(re.sub(r"\d", " ", sentence.text), *match.span())
    ]


def _origin(token: _Token) -> str:
    return f"{token.source} gives" if token.source else "it was published with"


def _altered(message: str, token: _Token) -> Finding:
    return Finding(kind="altered", message=message, quote=token.sentence[:_LONGEST_QUOTE])
