"""Compares the text of a saved report with the text that the evidence gives.

Only words are compared, so nothing depends on which markup an editor keeps.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest

from nbagents.language.claims import OPPOSITES, find_claims
from nbagents.language.numerals import NUMERAL, SCALE, Labels, stands_alone
from nbagents.records.results import Finding

CELL_BREAK = " │ "
_CITATION = r"\[A?\d+(?:, ?A?\d+)*\]"
_FIGURE = re.compile(rf"{_CITATION}|(?:(?<![\w%)])-|[<>≤≥~] ?)?{NUMERAL.pattern}(?: ?[%‰]|{SCALE})?")
_SENTENCE_END = re.compile(rf"(?:[.!?](?:{_CITATION})?(?= )|[。！？](?:{_CITATION})?) ?")
_SAME = str.maketrans("\xa0−‑\t\n", " --  ", "\xad\u200b\u2060")
_LONGEST_QUOTE = 200


@dataclass(frozen=True)
class Piece:
    text: str
    source: str = ""
    """The evidence that it was printed from; empty for the writer's words."""


@dataclass(frozen=True)
class _Sentence:
    text: str
    sources: tuple[str, ...] = ()
    """One for each character."""


@dataclass(frozen=True)
class _Token:
    text: str
    source: str
    sentence: str


def count_figures(passages: Sequence[str]) -> int:
    return sum(match[0][0] != "[" for passage in passages for match in _FIGURE.finditer(passage))


def read_back(
    expected: Sequence[Sequence[Piece]],
    shown: Sequence[str],
    concealed: Sequence[str],
    labels: Labels,
    language: str,
) -> list[Finding]:
    """Finds what was altered between the `expected` passages (paragraphs or table rows) and those `shown`.

    `concealed` is hidden text and tracked deletions.
    """
    ours = [sentence for passage in expected for sentence in _sentences(passage)]
    theirs = [sentence for passage in shown for sentence in _sentences([Piece(passage)])]
    findings: list[Finding] = []
    for old, new in _edits(ours, theirs):
        findings += _compare([_with_typed_labels(sentence, labels) for sentence in old], new, language)
    known = {token.text for token in _figures(ours)}
    for token in _figures([s for passage in concealed for s in _sentences([Piece(passage)])]):
        if not any(token.text in figure for figure in known):
            message = f"Hidden or struck-out text holds {token.text}, which has no evidence."
            findings.append(_altered(message, token))
    return findings


def _sentences(passage: Sequence[Piece]) -> Iterator[_Sentence]:
    text, sources = "", []
    for piece in passage:
        part = re.sub(" +", " ", piece.text.translate(_SAME))
        part = part.lstrip(" ") if text[-1:] in ("", " ") else part
        text += part
        sources += [piece.source] * len(part)
    ends = [] if CELL_BREAK.strip() in text else [match.end() for match in _SENTENCE_END.finditer(text)]
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        if sentence := text[start:end].rstrip():
            yield _Sentence(sentence, tuple(sources[start:end]))


def _with_typed_labels(sentence: _Sentence, labels: Labels) -> _Sentence:
    """Beside a value, a label that the writer typed says whose it is, so it may not change either."""
    sources = list(sentence.sources)
    for start, end in labels.values_in(sentence.text) if any(sources) else ():
        sources[start:end] = [source or "the data" for source in sources[start:end]]
    return _Sentence(sentence.text, tuple(sources))


def _edits(
    ours: list[_Sentence], theirs: list[_Sentence]
) -> Iterator[tuple[list[_Sentence], list[_Sentence]]]:
    """Each stretch that differs, without the sentences that only moved."""
    a, b = [s.text for s in ours], [s.text for s in theirs]
    if a == b:
        return
    opcodes = SequenceMatcher(None, a, b, autojunk=False).get_opcodes()
    changes = [opcode[1:] for opcode in opcodes if opcode[0] != "equal"]
    moved_out = Counter(text for i, j, _, _ in changes for text in a[i:j])
    moved_out &= Counter(text for _, _, k, m in changes for text in b[k:m])
    moved_in = moved_out.copy()
    for i, j, k, m in changes:
        old, new = _unmoved(ours[i:j], moved_out), _unmoved(theirs[k:m], moved_in)
        if len(old) == len(new) and all(CELL_BREAK in sentence.text for sentence in old):
            yield from (([row], [other]) for row, other in zip(old, new, strict=True))
        else:
            yield old, new


def _unmoved(sentences: list[_Sentence], moved: Counter[str]) -> list[_Sentence]:
    kept = []
    for sentence in sentences:
        moved[sentence.text] -= 1
        if moved[sentence.text] < 0:
            kept.append(sentence)
    return kept


def _compare(old: list[_Sentence], new: list[_Sentence], language: str) -> Iterator[Finding]:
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
    now = _Token("", "", " ".join(sentence.text for sentence in new))
    for ours, _ in _differences(_words(old, words), _words(new, words)):
        if ours and ours.source:
            yield _altered(f'The report no longer says "{ours.text}" where {_origin(ours)} it.', now)
    claimed = {claim.kind for sentence in old for claim in find_claims(sentence.text, language)}
    for claim in (claim for sentence in new for claim in find_claims(sentence.text, language)):
        if claim.kind not in claimed and (OPPOSITES.get(claim.kind) in claimed or claim.kind == "amount"):
            yield _altered(f'The report now claims "{claim.words}", which is not what was checked.', now)


def _differences(ours: list[_Token], theirs: list[_Token]) -> Iterator[tuple[_Token | None, _Token | None]]:
    matcher = SequenceMatcher(None, [t.text for t in ours], [t.text for t in theirs], autojunk=False)
    for change, i, j, k, m in matcher.get_opcodes():
        if change != "equal":
            yield from zip_longest(ours[i:j], theirs[k:m])


def _figures(sentences: Sequence[_Sentence]) -> list[_Token]:
    return [
        _Token(match[0].replace(" %", "%"), max(sentence.sources[match.start() : match.end()]), sentence.text)
        for sentence in sentences
        for match in _FIGURE.finditer(sentence.text)
    ]


def _printed_words(sentence: _Sentence) -> Iterator[str]:
    """The labels, units and marks that code printed, less the figures in them."""
    start = 0
    for end, source in enumerate([*sentence.sources[1:], None], 1):
        if source != sentence.sources[start]:
            if sentence.sources[start]:
                parts = (part.strip(" ,.") for part in _FIGURE.split(sentence.text[start:end]))
                yield from filter(None, parts)
            start = end


def _words(sentences: Sequence[_Sentence], words: set[str]) -> list[_Token]:
    if not words:
        return []
    pattern = re.compile("|".join(map(re.escape, sorted(words, key=len, reverse=True))))
    return [
        _Token(match[0], sentence.sources[match.start()], sentence.text)
        for sentence in sentences
        for match in pattern.finditer(sentence.text)
        if stands_alone(re.sub(r"\d", " ", sentence.text), *match.span())
    ]


def _origin(token: _Token) -> str:
    return f"{token.source} gives" if token.source else "it was published with"


def _altered(message: str, token: _Token) -> Finding:
    return Finding(kind="altered", message=message, quote=token.sentence[:_LONGEST_QUOTE])
