"""Compares the text of a saved report with the text that the evidence gives.

Only words are compared, so nothing depends on which markup an editor keeps.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from nbagents.language.claim_words import find_claims
from nbagents.language.numerals import NUMERAL, Labels, mentions
from nbagents.language.period_words import months_in
from nbagents.language.phrases import locale_of
from nbagents.records.evidence import Ledger
from nbagents.records.results import Finding
from nbagents.records.run_state import RunState
from nbagents.report.alignment import Counterparts, align
from nbagents.report.alterations import alterations, concealed_figures
from nbagents.report.passages import FIGURE, ReadPassage, plain_passages, sentences_in, text_in
from nbagents.report.placement import Placement, name_of
from nbagents.report.rewordings import Rewording, RewordingStatus

MOST_WORDS_IN_A_TOUCH_UP = 3


@dataclass
class ReadBack:
    """How one saved document differs from what the evidence gives."""

    document: str
    ledger: Ledger
    state: RunState
    alterations: list[Finding] = field(default_factory=list)
    rewordings: list[Rewording] = field(default_factory=list)
    figures: int = 0
    """How many its text holds."""

    def compare(
        self, expected: Iterable[ReadPassage], shown: Iterable[str], concealed: Iterable[str] = ()
    ) -> None:
        """Adds what differs in one part of the file. `concealed` is its hidden and struck-out text."""
        ours, theirs = sentences_in(expected), sentences_in(plain_passages(shown))
        self.alterations += concealed_figures(ours, sentences_in(plain_passages(concealed)))
        if [sentence.text for sentence in ours] == [sentence.text for sentence in theirs]:
            return
        labels, pairs = Labels(self.ledger, self.state), align(ours, theirs)
        placement = Placement(ours, theirs, pairs)
        for pair in _changed(pairs):
            altered = list(alterations(pair, labels))
            self.alterations += altered
            was_under, under = name_of(placement.before(pair)), name_of(placement.now(pair))
            matters = was_under != under or self._holds_a_result(pair, labels)
            status: RewordingStatus = "altered" if altered else "needs_review" if matters else "no_result"
            old, new = text_in(pair.old), text_in(pair.new)
            is_by_code = any(sentence.passage.is_by_code for sentence in pair.old)
            self.rewordings.append(
                Rewording(self.document, old, new, was_under, under, status, is_by_code, pair, pairs)
            )
        self.rewordings += [self._move(moved, placement) for moved in placement.moves()]

    def count_figures(self, passages: Sequence[str]) -> None:
        self.figures = sum(match[0][0] != "[" for passage in passages for match in FIGURE.finditer(passage))

    def _move(self, moved: list[Counterparts], placement: Placement) -> Rewording:
        before, now = placement.before(moved[0]), placement.now(moved[0])
        old = new = text_in(sentence for pair in moved for sentence in pair.new)
        if placement.is_swap(moved):
            old, new, before, now = before[-1].text, now[-1].text, before[:-1], now[:-1]
        return Rewording(self.document, old, new, name_of(before), name_of(now), "needs_review")

    def _holds_a_result(self, pair: Counterparts, labels: Labels) -> bool:
        """Only a model's plain sentence that is cut or touched up doesn't: new words may claim anything."""
        if not pair.old or (self.state.delivery and not self.state.delivery.is_by_model):
            return True
        for sentence in pair.old:
            if sentence.passage.kind != "prose" or sentence.passage.is_by_code or sentence.is_cited:
                return True
            if any(piece.source or piece.is_claim for piece in sentence.pieces):
                return True
        words = text_in([*pair.old, *pair.new])
        if NUMERAL.search(words) or labels.names_a_value(words) or self._names_a_period(words):
            return True
        old, new = (
            Counter(word for sentence in side for word in sentence.words if word[0].isalpha())
            for side in (pair.old, pair.new)
        )
        is_rewritten = (new - old).total() > min(MOST_WORDS_IN_A_TOUCH_UP, new.total() / 2)
        return is_rewritten or bool(find_claims(text_in(pair.new), self.state.language))

    def _names_a_period(self, text: str) -> bool:
        days = locale_of(self.state.language).days["format"]["wide"].values()
        names_a_day = any(mentions(text.casefold(), day.casefold()) for day in days)
        return names_a_day or bool(months_in(text, self.state.language))


def _changed(pairs: list[Counterparts]) -> Iterator[Counterparts]:
    """Without the headings that updating the contents adds to them."""
    headings = {old.words for pair in pairs for old in pair.old if old.passage.kind == "heading"}
    in_contents = False
    for pair in pairs:
        is_entry = in_contents and not pair.old and pair.new[0].words in headings
        in_contents = pair.old[0].passage.kind == "contents" if pair.old else in_contents
        if pair.is_changed and not is_entry:
            yield pair
