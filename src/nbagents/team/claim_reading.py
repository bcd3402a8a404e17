"""Having the Auditor say what each sentence of a text claims, blind to how it was written."""

from dataclasses import dataclass
from itertools import pairwise

from nbagents.agent import Done, ToolError
from nbagents.errors import GaveUp
from nbagents.language.expressions import Evaluator
from nbagents.language.numerals import Labels, numbers_in
from nbagents.language.stored_claims import take_apart
from nbagents.language.values import BadExpression, Unavailable
from nbagents.records.claims import Claim
from nbagents.records.evidence import Ledger
from nbagents.records.results import Finding
from nbagents.report.caveats import rows_left_out
from nbagents.report.composing import compose
from nbagents.report.document import PrintedSentence, Slot
from nbagents.report.sentence_checks import falsehoods, words_of
from nbagents.team.prompting import sections
from nbagents.team.results_index import results_index
from nbagents.team.roles.claim_reader import (
    ClaimsBrief,
    SentenceCondition,
    SentenceConditions,
    claims_conversation,
)
from nbagents.team.run_context import RunContext


@dataclass(frozen=True)
class ClaimsRead:
    claims: dict[str, Claim]
    """By each sentence's wording."""
    findings: list[Finding]


@dataclass
class _Line:
    """A sentence as the Auditor is given it."""

    number: int
    sentence: PrintedSentence
    slots: list[str]
    claim: Claim | None = None
    was_told_of_a_key: bool = False

    def __str__(self) -> str:
        names = iter(self.slots)
        parts = (f"[{next(names)}: {p.text}]" if isinstance(p, Slot) else p for p in self.sentence.parts)
        words = " ".join("".join(parts).split())
        place = f"<{self.sentence.place}> " if self.sentence.place else ""
        return f"{self.number}. {place}{words}"


class ClaimReader:
    """Reads one text. A later draft of it costs only the sentences that changed, and those after them."""

    def __init__(self, context: RunContext, ledger: Ledger, shown: Ledger | None = None) -> None:
        """`shown` is the part of the ledger that the Auditor is told of."""
        self._context, self._ledger = context, ledger
        shapes = results_index(shown or ledger, limit=context.room("auditor", 7000, 0.3), is_blind=True)
        self._unsent = str(ClaimsBrief(context.request(), shapes, rows_left_out(shown or ledger)))
        self._conversation = claims_conversation(context.models, self._take)
        self._evaluator = Evaluator(ledger, Labels(ledger, context.state))
        self._lines: dict[tuple[str, str], _Line] = {}
        self._references: dict[str, str] = {}
        self._open: dict[int, _Line] = {}

    def read(self, markdown: str) -> ClaimsRead:
        """The claims, with a finding if the Auditor left a sentence unread. `compose` tests them."""
        document = compose(markdown, self._ledger, self._context.state)
        self._evaluator.assumptions |= document.assumptions
        wordings = pairwise(["", *(sentence.wording for sentence in document.sentences)])
        lines = [
            self._line(key, sentence) for key, sentence in zip(wordings, document.sentences, strict=True)
        ]
        self._open = {line.number: line for line in lines if line.claim is None}
        findings = []
        try:
            if self._open:
                self._conversation.ask(self._message(lines))
        except GaveUp as error:
            message = (
                f"The Auditor did not say what {len(self._open)} of the sentences claim: {error} "
                "A refresh with --rewrite asks again."
            )
            findings.append(Finding(kind="unaudited", message=message))
        return ClaimsRead({line.sentence.wording: line.claim for line in lines if line.claim}, findings)

    def _line(self, key: tuple[str, str], sentence: PrintedSentence) -> _Line:
        if key not in self._lines:
            slots = {f"v{n}": slot.source for n, slot in enumerate(sentence.slots, len(self._references) + 1)}
            self._references |= slots
            self._lines[key] = _Line(len(self._lines) + 1, sentence, list(slots))
        return self._lines[key]

    def _message(self, lines: list[_Line]) -> str:
        brief, self._unsent = self._unsent, ""
        if brief:
            return "\n\n".join([brief, sections(sentences="\n".join(map(str, lines)))])
        listed = [
            f"{line} (after {before.number})" if before and before.claim else str(line)
            for before, line in zip([None, *lines], lines, strict=False)
            if line.claim is None
        ]
        return sections(new_sentences="\n".join(listed))

    def _take(self, reply: SentenceConditions) -> Done[None]:
        answers = [*(SentenceCondition(n=number) for number in reply.no_claim), *reply.sentences]
        problems = dict.fromkeys(self._open, "it is missing")
        for number, answer in {answer.n: answer for answer in answers if answer.n in self._open}.items():
            try:
                self._open[number].claim = self._claim(self._open[number], answer)
                del self._open[number], problems[number]
            except BadExpression as error:
                problems[number] = str(error)
        if problems:
            listed = "\n".join(f"{number}: {problem}." for number, problem in problems.items())
            raise ToolError(f"Send these again, and only these:\n{listed}")
        return Done(None)

    def _claim(self, line: _Line, answer: SentenceCondition) -> Claim:
        """The Auditor hears only whether its condition can be tested, never whether it holds."""
        if answer.unsupported.strip():
            return Claim(objection=answer.unsupported.strip())
        slots = line.sentence.slots
        must_tie = [name for name, slot in zip(line.slots, slots, strict=True) if slot.must_be_tied]
        claim = take_apart(answer.condition, line.slots, self._references, must_tie)
        typed = numbers_in(self._evaluator.labels.blank(line.sentence.typed))
        assumed = self._ledger.assumptions
        claim.quotes = {name: each.value for name, each in assumed.items() if each.value in typed}
        claim.words = words_of(line.sentence)
        try:
            falsehoods(claim, slots, self._evaluator, self._context.state.language)
        except Unavailable as cause:
            if cause.reason == "no_key" and line.sentence.is_shown and not line.was_told_of_a_key:
                line.was_told_of_a_key = True
                raise BadExpression(
                    f"there is no {cause.subject}. Mend the key, if the words allow"
                ) from None
        return claim


def read_claims(context: RunContext, markdown: str, ledger: Ledger) -> ClaimsRead:
    """Reads a text that is not the run's own. The findings are all that is wrong with it."""
    read = ClaimReader(context, ledger).read(markdown)
    as_read = context.state.model_copy(update={"claims": read.claims, "carried_over": []})
    return ClaimsRead(read.claims, [*read.findings, *compose(markdown, ledger, as_read).findings])
