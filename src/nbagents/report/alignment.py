"""Which sentences of a saved document stand for which of those that were published."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import product, takewhile

from nbagents.report.passages import ReadSentence, spelling, words_in

_MOST_PAIRS_TRIED = 40_000

_Stretch = tuple[list[ReadSentence], list[ReadSentence]]


@dataclass(eq=False)
class Counterparts:
    """Sentences as they were and as they are. A split has several `new`, and an addition no `old`."""

    old: list[ReadSentence]
    new: list[ReadSentence]

    @property
    def is_changed(self) -> bool:
        old, new = ([word for sentence in side for word in sentence.words] for side in (self.old, self.new))
        return old != new


def align(ours: Sequence[ReadSentence], theirs: Sequence[ReadSentence]) -> list[Counterparts]:
    """Every sentence of both texts with its counterparts, in the order of the published one."""
    links = _Links([*ours, *theirs])
    stretches: list[_Stretch] = []
    # A new sentence is listed where the comparison of the two texts meets it.
    position = {sentence: (n, 0) for n, sentence in enumerate(ours)}
    for change, i, j, k, m in edits([s.words for s in ours], [s.words for s in theirs]):
        position |= {sentence: (j - 1, n) for n, sentence in enumerate(theirs[k:m], k + 1)}
        if change == "equal":
            for old, new in zip(ours[i:j], theirs[k:m], strict=True):
                links.join(old, new)
        else:
            stretches.append((list(ours[i:j]), list(theirs[k:m])))

    links.join_moved(ours, theirs)
    stretches = [(links.loose(old), links.loose(new)) for old, new in stretches]
    for stretch in stretches:
        links.join_edited(*stretch)
    links.join_alike(links.loose(ours), links.loose(theirs))
    for stretch in stretches:
        links.join_in_order(*stretch)

    found: dict[int, Counterparts] = defaultdict(lambda: Counterparts([], []))
    for sentence in ours:
        found[id(links.groups[sentence])].old.append(sentence)
    for sentence in theirs:
        found[id(links.groups[sentence])].new.append(sentence)
    return sorted(found.values(), key=lambda pair: position[(pair.old or pair.new)[0]])


def edits(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[str, int, int, int, int]]:
    """difflib's opcodes. Alike ends are set aside first, or one edit among repeats may be told as two."""
    head = _alike(old, new)
    tail = _alike(old[head:][::-1], new[head:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    matcher = SequenceMatcher(None, old[head:old_end], new[head:new_end], autojunk=False)
    yield "equal", 0, head, 0, head
    for change, i, j, k, m in matcher.get_opcodes():
        yield change, head + i, head + j, head + k, head + m
    yield "equal", old_end, len(old), new_end, len(new)


def _alike(old: Sequence[Hashable], new: Sequence[Hashable]) -> int:
    return sum(takewhile(bool, (ours == theirs for ours, theirs in zip(old, new, strict=False))))


class _Links:
    """Groups of sentences that belong together. Each starts alone."""

    def __init__(self, sentences: list[ReadSentence]) -> None:
        self.groups = {sentence: [sentence] for sentence in sentences}

    def loose(self, sentences: Sequence[ReadSentence]) -> list[ReadSentence]:
        return [sentence for sentence in sentences if len(self.groups[sentence]) == 1]

    def join(self, old: ReadSentence, new: ReadSentence) -> None:
        if self.groups[old] is not self.groups[new]:
            group = self.groups[old] + self.groups[new]
            self.groups |= dict.fromkeys(group, group)

    def join_moved(self, ours: Sequence[ReadSentence], theirs: Sequence[ReadSentence]) -> None:
        waiting: dict[tuple[str, ...], deque[ReadSentence]] = defaultdict(deque)
        for old in self.loose(ours):
            waiting[old.words].append(old)
        for new in self.loose(theirs):
            if waiting[new.words]:
                self.join(waiting[new.words].popleft(), new)

    def join_edited(self, ours: list[ReadSentence], theirs: list[ReadSentence]) -> None:
        """Within one stretch that differs, where a printed value in common is link enough."""
        if len(ours) == len(theirs) and all(sentence.has_cells for sentence in [*ours, *theirs]):
            self.join_in_order(ours, theirs)
        else:
            self.join_alike(ours, theirs, are_neighbours=True)

    def join_alike(
        self, ours: list[ReadSentence], theirs: list[ReadSentence], *, are_neighbours: bool = False
    ) -> None:
        """The closest pairs first. The words that a pair leaves over may then show a split or a merge."""
        if len(ours) * len(theirs) > _MOST_PAIRS_TRIED:
            return
        left = {sentence: Counter(filter(_is_telling, sentence.words)) for sentence in [*ours, *theirs]}
        size = {sentence: words.total() for sentence, words in left.items()}
        likeness = {
            (old, new): 2 * shared / (size[old] + size[new])
            for old, new in product(ours, theirs)
            if old.has_cells == new.has_cells and (shared := (left[old] & left[new]).total())
        }
        for old, new in sorted(likeness, key=likeness.__getitem__, reverse=True):
            shared_words, loose = left[old] & left[new], self.loose([old, new])
            if are_neighbours and old.passage.kind == "prose" and not old.is_row:
                is_part = any(2 * shared_words.total() >= size[sentence] for sentence in loose)
                is_linked = is_part or not shared_words.keys().isdisjoint(_printed(old))
            else:
                is_linked = len(loose) == 2 and likeness[old, new] >= 0.5
            if is_linked:
                self.join(old, new)
                left[old] -= shared_words
                left[new] -= shared_words

    def join_in_order(self, ours: list[ReadSentence], theirs: list[ReadSentence]) -> None:
        """What was written in the place of something else replaces it."""
        for has_cells in (True, False):
            sides = ([s for s in self.loose(side) if s.has_cells == has_cells] for side in (ours, theirs))
            for old, new in zip(*sides, strict=False):
                self.join(old, new)


def _is_telling(word: str) -> bool:
    return any(character.isalnum() for character in word)


def _printed(sentence: ReadSentence) -> Iterator[str]:
    return (spelling(word[0]) for word in words_in(sentence.text) if sentence.pieces[word.start()].source)
