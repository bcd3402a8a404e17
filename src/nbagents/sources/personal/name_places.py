"""The words that stand where running text puts a person, however they are written."""

import re
from collections import Counter
from collections.abc import Sequence

_WORD = r"[^\W\d_]+"
_BEFORE_A_PERSON = re.compile(
    rf"""\b(?:mrs?|dr|prof|herrn?|frau|mme|mlle|monsieur|madame|sra?|srta|señora?|senhora?|dear|w/
    |(?:spoke|spoken|speak|talk|talked|chat|chatted|met|meeting)\ (?:to|with)|gespräch\ mit|sprach\ mit
    |parlé\ (?:à|avec)|entretien\ avec|habl(?:é|ó|ado)\ con|(?:falei|falou|conversa)\ com
    )\.?\ (?=({_WORD}))""",
    re.VERBOSE,
)
_BEFORE_ANYTHING = re.compile(
    rf"\b(?:with|by|to|from|cc|asked|told|called|mit|von|an|avec|par|à|con|por|com) (?=({_WORD}))"
)
_LEAST_SHARE = 0.25


def words_for_people(texts: Sequence[str], *, is_loose: bool = False) -> set[str]:
    """Those that often follow a title or "spoke to". If it `is_loose`, a mere "with" or "by" will do."""
    text = "\n".join(texts).lower()
    uses = Counter(re.findall(_WORD, text))
    placed = Counter((_BEFORE_ANYTHING if is_loose else _BEFORE_A_PERSON).findall(text))
    return {word for word, count in placed.items() if count >= _LEAST_SHARE * uses[word]}
