"""The headings that each sentence stands under, as it was published and as it is saved."""

from collections import Counter
from collections.abc import Mapping, Sequence

from nbagents.report.alignment import Counterparts
from nbagents.report.passages import ReadSentence

Place = tuple[ReadSentence, ...]
"""The published title, headings, caption and header above a sentence, outermost first."""

_SECTIONS = ("title", "heading")
_HEADS = (*_SECTIONS, "caption", "header")


class Placement:
    def __init__(
        self, ours: Sequence[ReadSentence], theirs: Sequence[ReadSentence], pairs: Sequence[Counterparts]
    ) -> None:
        self._pairs = [pair for pair in pairs if pair.old and pair.new]
        # A heading that was taken out is named for that, and what stood under it has not moved.
        self._places = _places(ours, {old: old for pair in self._pairs for old in pair.old})
        self._places |= _places(theirs, {pair.new[0]: pair.old[0] for pair in self._pairs})

    def before(self, pair: Counterparts) -> Place:
        return self._places[(pair.old or pair.new)[0]]

    def now(self, pair: Counterparts) -> Place:
        return self._places[(pair.new or pair.old)[0]]

    def moves(self) -> list[list[Counterparts]]:
        """The unchanged sentences that now stand under something else, by where they came from and went."""
        kept = [
            pair for pair in self._pairs if not pair.is_changed and pair.old[0].passage.kind != "contents"
        ]
        # Of two equal sentences, nobody can say which went where.
        there = Counter((pair.old[0].words, name_of(self.before(pair))) for pair in kept)
        there.subtract((pair.old[0].words, name_of(self.now(pair))) for pair in kept)
        moves: dict[tuple[Place, Place], list[Counterparts]] = {}
        for pair in kept:
            before, now = self.before(pair), self.now(pair)
            if before[-1:] != now[-1:] and there[pair.old[0].words, name_of(before)] > 0:
                moves.setdefault((before, now), []).append(pair)
        return list(moves.values())

    def is_swap(self, moved: list[Counterparts]) -> bool:
        """Whether these are all that stood under one heading, and all that stands under another."""
        before, now = self.before(moved[0])[-1:], self.now(moved[0])[-1:]
        left = [pair for pair in self._pairs if self.before(pair)[-1:] == before]
        joined = [pair for pair in self._pairs if self.now(pair)[-1:] == now]
        return left == joined and [head.passage.kind for head in before + now] == ["heading"] * 2


def name_of(place: Place) -> str:
    return " › ".join(head.text for head in place if head.passage.kind != "title")


def _places(
    sentences: Sequence[ReadSentence], published: Mapping[ReadSentence, ReadSentence]
) -> dict[ReadSentence, Place]:
    places: dict[ReadSentence, Place] = {}
    above: Place = ()
    for sentence in sentences:
        original = published.get(sentence)
        if original and original.is_first and original.passage.kind in _HEADS:
            places[sentence] = tuple(head for head in above if head.passage.depth < original.passage.depth)
            above = (*places[sentence], original)
        elif (original or sentence).is_row or (original and original.passage.kind in _HEADS):
            places[sentence] = above
        else:
            places[sentence] = tuple(head for head in above if head.passage.kind in _SECTIONS)
    return places
