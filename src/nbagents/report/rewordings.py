"""A change of words in a saved document, and how it is shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any, Literal

from nbagents.records.claims import AcceptedWording
from nbagents.records.results import Finding
from nbagents.report.alignment import Counterparts, edits
from nbagents.report.passages import spelling, words_in

RewordingStatus = Literal["needs_review", "altered", "no_result", "accepted_by_user", "accepted_by_auditor"]

HOW_TO_ACCEPT = (
    "If the new words are right, run `deepinsight audit {run} --accept-wording`. "
    "With --ask-auditor instead, the Auditor's model reads them."
)
_IN_WORDS: dict[RewordingStatus, str] = {
    "needs_review": "needs review",
    "altered": "alters what code printed, which can't be accepted",
    "no_result": "holds no result",
    "accepted_by_user": "accepted by the user",
    "accepted_by_auditor": "accepted by the Auditor",
}
_MOST_CHANGES_NAMED = 3


@dataclass
class Rewording:
    """Words as they were published, and as they are in a saved document. Either may be empty."""

    document: str
    old: str
    new: str
    was_under: str
    """The headings above it."""
    under: str
    status: RewordingStatus
    is_by_code: bool = field(default=False, repr=False)
    pair: Counterparts | None = field(default=None, repr=False, compare=False)
    """None for words that were only moved."""
    context: Sequence[Counterparts] = field(default=(), repr=False, compare=False)
    """The whole document."""
    objections: list[str] = field(default_factory=list, compare=False)
    """Why the Auditor, if it was asked in this audit, did not accept it."""

    @property
    def is_accepted(self) -> bool:
        return self.status in ("accepted_by_user", "accepted_by_auditor")

    @property
    def is_settled(self) -> bool:
        """Whether it is no finding."""
        return self.is_accepted or self.status == "no_result"

    def as_accepted(self, *, by_auditor: bool = False) -> AcceptedWording:
        """The record of accepting it, which holds for these words in this place."""
        old, new = f"{self.was_under}\n{self.old}", f"{self.under}\n{self.new}"
        return AcceptedWording(old=old, new=new, by_auditor=by_auditor)

    def as_json(self) -> dict[str, Any]:
        shown = ("document", "old", "new", "was_under", "under", "status", "objections")
        changes = [{"old": old, "new": new} for old, new in self.changes()]
        return {name: getattr(self, name) for name in shown} | {"changes": changes}

    def as_finding(self) -> Finding:
        return Finding(
            kind="reworded", message=f"{self.document}: {self._gist()}.", quote=self.new or self.old
        )

    def changes(self) -> list[tuple[str, str]]:
        """Each stretch of words that differs, old and new."""
        return [(self.old[old], self.new[new]) for old, new in self._stretches()]

    def marked(self, taken_out: str, put_in: str, quoted: Callable[[str], str] = str) -> tuple[str, str]:
        """The old and the new text, with the words that differ put into these two formats."""
        sides = []
        for side, (text, mark) in enumerate([(self.old, taken_out), (self.new, put_in)]):
            parts, end = [], 0
            for stretch in (pair[side] for pair in self._stretches() if text[pair[side]]):
                parts += [quoted(text[end : stretch.start]), mark.format(quoted(text[stretch]))]
                end = stretch.stop
            sides.append("".join(parts) + quoted(text[end:]))
        return sides[0], sides[1]

    @property
    def heading(self) -> str:
        """Where it is, and what became of it."""
        place = f", under {_named(self.under)}" if self.under else ""
        if self.was_under != self.under:
            place = f", {self._move}"
        return f"{self.document}{place}: {_IN_WORDS[self.status]}"

    def __str__(self) -> str:
        quote = f" (“{self.new}”)" if self.new else f" (“{self.old}”)"
        return f"{self.document}: {self._gist()}, {_IN_WORDS[self.status]}.{quote}"

    @property
    def _move(self) -> str:
        return f"moved from under {_named(self.was_under)} to under {_named(self.under)}"

    def _gist(self) -> str:
        if not (self.old and self.new):
            return "a passage was added" if self.new else "a passage was taken out"
        gist = [_named_change(old, new) for old, new in self.changes()]
        gist = gist if len(gist) <= _MOST_CHANGES_NAMED else [f"“{self.old}” was reworded"]
        if self.was_under != self.under:
            gist.append(f"a passage was {self._move}")
        return ", and ".join(gist)

    def _stretches(self) -> list[tuple[slice, slice]]:
        old, new = words_in(self.old), words_in(self.new)
        ours, theirs = ([spelling(word[0]) for word in side] for side in (old, new))
        return [
            (
                slice(old[i].start(), old[j - 1].end()) if j > i else slice(0),
                slice(new[k].start(), new[m - 1].end()) if m > k else slice(0),
            )
            for change, i, j, k, m in edits(ours, theirs)
            if change != "equal"
        ]


def rewordings_as_text(rewordings: Sequence[Rewording]) -> list[str]:
    lines = []
    for rewording in rewordings:
        old, new = rewording.marked("[-{}-]", "{{+{}+}}")
        lines += ["", rewording.heading, f"  was: {old or '(nothing)'}", f"  now: {new or '(nothing)'}"]
        lines += [f"  Auditor: {objection}" for objection in rewording.objections]
    return lines


def rewordings_as_html(rewordings: Sequence[Rewording]) -> str:
    cell = '<{0} style="text-align:left;vertical-align:top;width:50%"{2}>{1}</{0}>'
    rows = [cell.format("th", "Was", "") + cell.format("th", "Now", "")]
    for rewording in rewordings:
        sides = rewording.marked(
            '<del style="background:#e5393540">{}</del>', '<ins style="background:#43a04750">{}</ins>', escape
        )
        rows.append(cell.format("td", f"<small><b>{escape(rewording.heading)}</b></small>", ' colspan="2"'))
        rows.append("".join(cell.format("td", side, "") for side in sides))
        rows += [cell.format("td", f"Auditor: {escape(o)}", ' colspan="2"') for o in rewording.objections]
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return f'<table style="width:100%">{body}</table>' if rewordings else ""


def _named_change(old: str, new: str) -> str:
    if old and new:
        return f"“{old}” became “{new}”"
    return f"“{old}” was taken out" if old else f"“{new}” was added"


def _named(place: str) -> str:
    return f"“{place}”" if place else "the title"
