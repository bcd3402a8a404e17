"""What the words around a word say: that it stands for a person, or that it is used as a common word."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from nbagents.sources.personal.people_names import is_name_word

_MOST_USES, _REACH = 30, 32
_SOON = r"(?:about|re|regarding|today|yesterday|tomorrow)\b"
_BEFORE_A_PERSON = re.compile(
    r"""\b(?:mrs?|ms|dr|prof|herrn?|frau|mme|mlle|monsieur|madame|sra?|srta|señora?|senhora?|dear
    |(?:spoke|spoken|speak|talk|talked|chat|chatted|met|meeting|checked)\ (?:to|with|w/)|gespräch\ mit
    |sprach\ mit|parlé\ (?:à|avec)|entretien\ avec|habl(?:é|ó|ado)\ con|(?:falei|falou|conversa)\ com
    )(?:\.?\ |(?<=/)|\.)$""",
    re.VERBOSE,
)
_AFTER_A_PERSON = re.compile(
    r"""\ (?:rang|phoned|wants|thinks|wrote|complained|apologi[sz]ed|is\ (?:sick|away|on\ leave)
    |(?:to|will)\ (?:follow\ up|call|ring|chase)|has\ it|is\ on\ it
    |rief|ruft|möchte|a\ appelé|llamó|ligou)\b""",
    re.VERBOSE,
)
_OFTEN_BEFORE = re.compile(
    r"""(?:\b(?:per|cc|fao|attn|ask|asked|tell|told|thanks|thx|hi|hello|regards|laut|selon|según|segundo
    |(?:handled|signed|approved|reviewed|logged|reported|raised|checked|done|taken|sold)\ by
    |(?:assigned|escalated|passed|handed|according|over)\ to|(?:call|email|message|note)\ from
    |waiting\ (?:on|for)|(?:left|sitting)\ with
    )[:,]?\ |\bw/\ ?|(?<!\w)@|(?<![\w'’])[b-hj-z]\.\ ?)$""",
    re.VERBOSE,
)
_OFTEN_AFTER = re.compile(
    r"""['’]s\b|\ (?:said|says|called|emailed|asked|replied|agreed|told|will|to\ (?:follow|check)
    |sagt|meint|dit|dijo|dice|disse)\b""",
    re.VERBOSE,
)
_BEFORE_ANYTHING = re.compile(r"\b(?:with|by|to|from|called|mit|von|an|avec|par|à|con|por|com) $")
_BEFORE_A_COMMON_WORD = re.compile(
    r"""\b(?:the|an?|my|our|your|their|his|her|its|this|each|every|any|no|another|wrong|incorrect|double|last
    |first|next|final|monthly|latest|unpaid|high|too|very|i|we|you|he|she|it|they|please|in|since|until
    |prices?|costs?|phone|gas|water|energy)\ $""",
    re.VERBOSE,
)
_AFTER_A_COMMON_WORD = re.compile(r" (?:as|be|not|never|amount|date|number|by \d|too|paid|unpaid|overdue)\b")
_GERMAN = re.compile(r"\b(?:und|ist|nicht|mit|für|wurde|eine?|keine?|bei|zu[mr]?|auf|wegen|nach|bitte)\b")
_ROMANCE = re.compile(r"\b(?:de|que|el|la|le|les|para|pour|por|con|com|une?|una|uma?)\b")


class Use(NamedTuple):
    """One place where a word stands. What is around it is in lower case."""

    before: str
    after: str
    is_capitalised: bool
    """Never at the start of a sentence, in a title or in German, where a capital says nothing."""
    is_english: bool

    def is_surely_a_person(self) -> bool:
        """After a title or "spoke to", or before a verb such as "rang", unless it is "the customer"."""
        is_met = self.before.rstrip().endswith("w/") and re.match(f" {_SOON}", self.after)
        acts = _AFTER_A_PERSON.match(self.after) and not self.is_common()
        return bool(_BEFORE_A_PERSON.search(self.before) or is_met or acts)

    def is_like_a_person(self) -> bool:
        """Also with a capital, beside another name, or with a cue such as "per" that things have too."""
        if self.is_capitalised or self.is_surely_a_person() or _OFTEN_BEFORE.search(self.before):
            return True
        if self.is_common():
            return False
        beside = re.findall(r"\w+(?= $)", self.before) + re.findall(r"^[ -](\w+)", self.after)
        return bool(_OFTEN_AFTER.match(self.after)) or any(len(w) > 2 and is_name_word(w) for w in beside)

    def could_be_a_person(self) -> bool:
        """Also after a mere "with" or "by"."""
        return self.is_like_a_person() or bool(_BEFORE_ANYTHING.search(self.before))

    def is_common(self) -> bool:
        """As in "the bill" or "mark as paid". Other languages put an article or "a" before names too."""
        is_placed = _BEFORE_A_COMMON_WORD.search(self.before) or _AFTER_A_COMMON_WORD.match(self.after)
        return self.is_english and bool(is_placed)


class WordUses:
    """Where each word of some texts stands."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._is_german = _are_in(_GERMAN, texts)
        self._is_english = not (self._is_german or _are_in(_ROMANCE, texts))
        self._places: defaultdict[str, list[re.Match[str]]] = defaultdict(list)
        for text in texts:
            for found in re.finditer(r"[^\W\d_]+", text):
                self._places[found[0].lower()].append(found)

    def of(self, word: str) -> list[Use]:
        """Some of the uses of a word in lower case, from all through the texts."""
        places = self._places.get(word, [])
        return [self._use(found) for found in places[:: len(places) // _MOST_USES + 1]]

    def is_proper_noun(self, word: str) -> bool:
        """Whether it has a capital in mid-sentence, and is nowhere in lower case."""
        is_lower = any(found[0].islower() for found in self._places.get(word, ()))
        return not is_lower and any(use.is_capitalised for use in self.of(word))

    def _use(self, found: re.Match[str]) -> Use:
        text, (start, end) = found.string, found.span()
        before, after = text[max(0, start - _REACH) : start].lower(), text[end : end + _REACH].lower()
        tells = re.search(r"[\w,;] \(?$", before[-3:]) and not (self._is_german or text.istitle())
        is_capitalised = bool(tells) and found[0].istitle() and not after[:1].isdigit()
        return Use(before, after, is_capitalised, self._is_english)


def share(uses: Sequence[Use], test: Callable[[Use], bool]) -> float:
    return sum(map(test, uses)) / max(len(uses), 1)


def _are_in(language: re.Pattern[str], texts: Sequence[str]) -> bool:
    return sum(bool(language.search(text)) for text in texts) > len(texts) / 10
