"""The list of what a document leaves out, and why."""

from dataclasses import dataclass

from nbagents.language.formatting import printable
from nbagents.language.phrases import phrases_for
from nbagents.language.values import Unavailable


@dataclass(frozen=True)
class WithheldPassage:
    words: str
    cause: Unavailable
    heading: str
    """The one that it stands under, or is."""
    is_undecided: bool
    """Whether its when() can't be tested, so that it might not have been printed anyway."""


def withheld_lines(passages: list[WithheldPassage], language: str) -> list[str]:
    """Undecided passages may be alternatives that contradict each other, so several are named by place."""
    phrases = {**phrases_for(language), **phrases_for(language, "claims")}
    marks = phrases_for(language, "changes")

    def reason(passage: WithheldPassage) -> str:
        return phrases[passage.cause.reason] + phrases["colon"] + passage.cause.subject

    undecided = [passage for passage in passages if passage.is_undecided]
    lines = []
    for passage in passages:
        words = passage.words
        if passage.is_undecided and len(undecided) > 1:
            alike = [other for other in undecided if reason(other) == reason(passage)]
            if passage is not alike[0]:
                continue
            headings = dict.fromkeys(marks["quoted"].format(text=p.heading) for p in alike if p.heading)
            phrase = phrases["undecided_under" if headings else "undecided"]
            words = phrase.format(headings=marks["comma"].join(headings))
        lines.append(printable(f"{words} ({reason(passage)})"))
    return lines
