"""Holds each sentence to what the Auditor took it to claim, and to the data that it was written for."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from nbagents.language.expression_syntax import nodes_of, parse
from nbagents.language.expressions import Evaluator
from nbagents.language.numerals import stands_alone
from nbagents.language.period_words import months_in, months_of_dates
from nbagents.language.stored_claims import described_value, expressions_of, holds
from nbagents.language.values import BadExpression, Unavailable
from nbagents.records.claims import Claim
from nbagents.records.evidence import Ledger
from nbagents.records.results import Finding
from nbagents.records.run_state import RunState
from nbagents.report.document import Document, PrintedSentence, Slot
from nbagents.report.printing import print_value

_WHY_UNTESTABLE = {
    "mismatch": "is in dispute",
    "stale": "has changed since it was checked",
    "not_computable": "can't be computed",
    "no_key": "is not in this data",
    "tie": "has a tie",
}


class SentenceChecks:
    """Keeps the sentences of one document, in order."""

    def __init__(self, evaluator: Evaluator, state: RunState) -> None:
        self.sentences: list[PrintedSentence] = []
        self._evaluator, self._state = evaluator, state
        self._times_seen: Counter[str] = Counter()

    def enter(self, sentence: PrintedSentence, backing: Sequence[ast.expr]) -> list[Finding]:
        """Adds the next sentence, and gives what is wrong with it. `backing` are its own references."""
        self._times_seen[sentence.wording] += 1
        if (times := self._times_seen[sentence.wording]) > 1:
            sentence.wording += f" #{times}"
        self.sentences.append(sentence)
        sentence.claim = self._state.claims.get(sentence.wording) or self._claim_of_the_same_words(sentence)
        sentence.unchecked_names = self._unchecked_names(sentence, backing)
        if not sentence.is_shown:
            return []
        findings = list(self._faults(sentence, sentence.claim)) if sentence.claim else []
        if not findings and sentence.wording in self._state.carried_over:
            named = ", ".join(sentence.unchecked_names) or "a label that has gone"
            message = (
                f"It was written for earlier data and names {named}, and nothing checks that it still holds. "
                "Reword it in report.md, or refresh with --rewrite or --accept-wording."
            )
            findings.append(Finding(kind="carried_over", message=message))
        return findings

    def _claim_of_the_same_words(self, sentence: PrintedSentence) -> Claim | None:
        """Words mean what they meant, although an edit has put other references among them."""
        words = words_of(sentence)
        alike = [
            (wording, claim)
            for wording, claim in (self._state.claims.items() if words else ())
            if _in_any_order(claim.words) == _in_any_order(words)
        ]
        if len(alike) != 1 or alike[0][0] in self._times_seen:
            return None
        [(_, claim)] = alike
        if claim.words != words:
            return Claim(objection="the words for more and for less have changed places.")
        return claim

    def _faults(self, sentence: PrintedSentence, claim: Claim) -> Iterator[Finding]:
        for name, typed in claim.quotes.items():
            if (assumed := self._evaluator.assumptions.get(name)) and assumed.value != typed:
                message = f"It says {typed:g}, but {name} is now {assumed.value:g}. Write {{{{{name}}}}}."
                yield Finding(kind="false_claim", message=message)
        if claim.objection:
            yield Finding(kind="unbacked_claim", message=f"No result bears this out: {claim.objection}")
        try:
            for message in falsehoods(claim, sentence.slots, self._evaluator, self._state.language):
                yield Finding(kind="false_claim", message=message)
        except Unavailable as cause:
            message = f"It rests on {cause.subject}, which {_WHY_UNTESTABLE[cause.reason]}."
            yield Finding(kind="false_claim", message=message)
        except BadExpression as error:
            yield Finding(kind="false_claim", message=f"Its condition no longer fits the results: {error}.")

    def _unchecked_names(self, sentence: PrintedSentence, backing: Sequence[ast.expr]) -> list[str]:
        """The typed labels and periods that neither a condition nor the definitions behind it mention."""
        labels, language = self._evaluator.labels, self._state.language
        named, months = labels.named_in(sentence.typed), months_in(sentence.typed, language)
        if not (named or months or sentence.quoted):
            return []
        tested = list(backing)
        with suppress(BadExpression):
            tested += expressions_of(sentence.claim) if sentence.claim else []
        nodes = [node for expression in tested for node in nodes_of(expression)]
        used = {*sentence.exhibit, *(node.id for node in nodes if isinstance(node, ast.Name))}
        mentioned = "\n".join(
            [
                *(str(node.value) for node in nodes if isinstance(node, ast.Constant)),
                *_definitions_behind(used, self._evaluator.ledger),
            ]
        )
        known_months = {*months_in(mentioned, language).values(), *months_of_dates(mentioned)}
        unmentioned = [name for name in (*named, *sentence.quoted) if not _names_label(mentioned, name)]
        return [
            *(name for name in unmentioned if not self._is_the_subject(name)),
            *(word for word, month in months.items() if month not in known_months),
        ]

    def _is_the_subject(self, label: str) -> bool:
        """Whether the user asked about it, and the results pick it out and know none of its alternatives."""
        if not _names_label(self._state.report_request, label):
            return False
        columns = [c for table in self._state.tables for c in table.columns if label in c.labels]
        others = {other for column in columns for other in column.labels} - {label}
        results = [entry.calculation for entry in self._evaluator.ledger.entries.values()]
        definitions = "\n".join(result.definition for result in results)
        cells = {cell for result in results for row in ([result.value], *result.rows) for cell in row}
        return (
            bool(columns)
            and _names_label(definitions, label)
            and cells.isdisjoint({label, *others})
            and not any(_names_label(definitions, other) for other in others)
        )


def _definitions_behind(names: Iterable[str], ledger: Ledger) -> list[str]:
    """Of these results and of all that they build on, since a filter there holds for them too."""
    reached = [name for name in names if name in ledger.entries]
    for name in reached:  # Grows as it goes.
        reached += ledger.entries.keys() & set(ledger.entries[name].uses) - set(reached)
    return [ledger.entries[name].calculation.definition for name in reached]


def _names_label(text: str, label: str) -> bool:
    """As words of its own, or their plural: "lowest" doesn't name West."""
    text, label = (each.casefold().replace("_", " ") for each in (text, label))
    return any(stands_alone(text, *found.span()) for found in re.finditer(f"{re.escape(label)}s?", text))


def words_of(sentence: PrintedSentence) -> str:
    """A sentence with a gap, or the choice of words, for each value. Empty if it has no value."""

    def gap(slot: Slot) -> str:
        return f"⟦{slot.text if slot.is_side else ''}⟧"

    text = "".join(gap(part) if isinstance(part, Slot) else part for part in sentence.parts)
    return " ".join(text.split()) if sentence.slots else ""


def _in_any_order(words: str) -> str:
    return re.sub("⟦(.+?)⟧", lambda choice: f"⟦{sorted(choice[1].split('/'))}⟧", words.replace("⟦⟧", "_"))


def unread_sentences(document: Document, state: RunState) -> int:
    """How many have come into a text since the Auditor read it."""
    return sum(s.is_shown and s.claim is None for s in document.sentences) if state.claims else 0


def falsehoods(claim: Claim, slots: Sequence[Slot], evaluator: Evaluator, language: str) -> list[str]:
    """How a sentence differs from its claim. Raises BadExpression or Unavailable if that can't be told."""
    found = []
    for slot, expression in zip(slots, claim.values, strict=False):
        if expression and (
            described := described_value(expression, evaluator.value(parse(slot.source)), evaluator)
        ):
            is_now = print_value(described, language).replace("\xa0", " ")
            found.append(f"It prints {slot.text}, but its words describe {expression}, which is {is_now}.")
    if claim.condition and not holds(claim.condition, evaluator):
        found.append(f"Its words mean {claim.condition}, which is false for this data.")
    return found
