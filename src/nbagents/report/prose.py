"""Turns the writer's sentences into printed ones, and notes what is wrong with them."""

import ast
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import groupby

from nbagents.language.claim_words import RANKINGS, computed_rankings, find_claims, misattribution
from nbagents.language.expression_syntax import arguments, called, nodes_of, parse
from nbagents.language.expressions import Evaluator
from nbagents.language.numerals import Labels
from nbagents.language.phrases import phrases_for
from nbagents.language.values import BadExpression, Unavailable, Value
from nbagents.records.claims import Claim
from nbagents.records.evidence import Ledger
from nbagents.records.results import Finding
from nbagents.records.run_state import RunState
from nbagents.report.document import LEFT_OUT, UNCHECKED_MARK, PrintedSentence, Slot, Span, anchor_of, text_of
from nbagents.report.markdown import SLOT, Atom, joined, sentences
from nbagents.report.printing import print_value, side_words
from nbagents.report.sentence_checks import SentenceChecks
from nbagents.report.signs import without_signs
from nbagents.report.typesetting import Typesetter
from nbagents.report.withheld_passages import WithheldPassage

_Outcome = Value | BadExpression | Unavailable


@dataclass
class Sentence:
    spans: list[Span] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    problems: list[Finding] = field(default_factory=list)
    unavailable: Unavailable | None = None
    is_dropped: bool = False
    """By a when() that doesn't hold."""
    is_undecided: bool = False
    """It has a when() that can't be tested."""
    is_backed: bool = False
    rankings: set[str] = field(default_factory=set)
    """The kinds of ranking that its references compute."""
    expressions: list[ast.expr] = field(default_factory=list)
    atoms: list[Atom] = field(default_factory=list)
    parts: list[str | Slot] = field(default_factory=list)
    doubts: list[Finding] = field(default_factory=list)
    """What the lists of words make of it. They count only if no Auditor has read it."""


class Prose:
    """Keeps the findings, the withheld sentences and the citations of one document."""

    def __init__(
        self, ledger: Ledger, state: RunState, judgements: Sequence[Finding], *, will_be_read: bool
    ) -> None:
        self._will_be_read = will_be_read
        self.ledger, self.state = ledger, state
        self.language = state.language
        self.phrases = {**phrases_for(state.language), **phrases_for(state.language, "claims")}
        self.labels = Labels(ledger, state)
        self.evaluator = Evaluator(ledger, self.labels)
        self.checks = SentenceChecks(self.evaluator, state)
        self.findings: list[Finding] = []
        self.withheld: list[WithheldPassage] = []
        self.heading = ""
        """The last one so far."""
        self.cited: dict[str, str] = {}
        self.unchecked = frozenset(n for n, e in ledger.entries.items() if e.verdict.status == "unchecked")
        self._doubted = [_squeezed(finding.quote) for finding in judgements if finding.quote.strip()]

    def declare_assumptions(self, sources: Iterable[str]) -> None:
        """So that a summary may use one that a later section declares. Mistakes are reported in place."""
        for source in sources:
            with suppress(BadExpression):
                for node in nodes_of(parse(source)):
                    if isinstance(node, ast.Call) and called(node) in ("assume", "target"):
                        self.evaluator.declare(node)

    def passage(self, atoms: list[Atom]) -> list[Span]:
        """Prints a paragraph. Sentences in a row that rest on the same evidence share one citation."""
        kept = [
            sentence for sentence in map(self.read, sentences(atoms)) if self.settle(self.check(sentence))
        ]
        spans = []
        for _, group in groupby(kept, lambda sentence: set(sentence.sources)):
            alike = list(group)
            spans += [span for sentence in alike for span in sentence.spans] + self.cite(alike[0].sources)
        return trimmed(spans)

    def read(
        self,
        atoms: list[Atom],
        *,
        is_title: bool = False,
        rows: int | None = None,
        is_cell: bool = False,
        named: str = "",
    ) -> Sentence:
        """Prints one sentence's values, and notes what is wrong with it.

        A heading or caption may say "top products", and a sorted table's "top 5" if it has five `rows`.
        A table's cell stays exact. A tile's figure is `named` by the words above it.
        """
        sentence = Sentence(atoms=atoms)
        atoms = self._without_conditions(without_signs(atoms), sentence)
        text, position = joined(atoms), 0
        outcomes = {at: self._evaluate(atom.source) for at, atom in enumerate(atoms) if atom.text == SLOT}
        values = {at: value for at, value in outcomes.items() if isinstance(value, Value)}
        is_short = not is_cell and self.state.mode != "question"
        sources = {at: atoms[at].source for at in values}
        setter = Typesetter(text, values, sources, self.language, is_short=is_short, named=named)
        for (is_reference, look), group in groupby(atoms, lambda atom: (atom.text == SLOT, atom.look)):
            for run in ([atom] for atom in group) if is_reference else [list(group)]:
                span = Span(joined(run))
                if is_reference:
                    span = self._reference(run[0].source, outcomes[position], sentence, setter, position)
                else:
                    sentence.parts.append(span.text)
                    if position - 1 in values:
                        span = Span(setter.words_after(position - 1, sentence.spans[-1].text, span.text))
                sentence.spans.append(replace(span, look=look))
                position += len(run)
        if sentence.is_dropped:  # It is never printed, so nothing in its words can be wrong.
            return sentence
        if is_title and not self.labels.names_a_value(text):
            sentence.rankings = set(RANKINGS)
        for stray in self.labels.strays(text):
            if stray[0] != str(rows) or text[stray.end() :].lstrip().startswith("%"):
                found = sentence.doubts if self.labels.is_in_request(text, stray) else sentence.problems
                found.append(Finding(kind="stray_number", message=_stray_message(stray[0])))
        if message := misattribution(text, sentence.expressions, self.ledger):
            sentence.doubts.append(Finding(kind="bad_reference", message=message))
        if not (sentence.is_backed or sentence.unavailable):
            self._require_backing(text, sentence)
        return sentence

    def check(self, sentence: Sentence, place: str = "", exhibit: Sequence[str] = ()) -> Sentence:
        """Adds the faults in what it claims to its problems. Called once for each sentence, in order."""
        if not joined(sentence.atoms).strip() or (sentence.unavailable and not sentence.is_dropped):
            return sentence
        printed = PrintedSentence(
            wording=" ".join(
                "".join(f"{{{{{a.source}}}}}" if a.source else a.text for a in sentence.atoms).split()
            ),
            parts=sentence.parts,
            typed=joined(sentence.atoms),
            quoted=[_quoted(node) for node in sentence.expressions if called(node) == "label"],
            place=place,
            exhibit=exhibit,
            is_shown=not sentence.is_dropped,
        )
        backing = [node for node in sentence.expressions if called(node) != "label"]
        sentence.problems += self.checks.enter(printed, backing)
        if printed.claim is None and not self._will_be_read:
            sentence.problems += sentence.doubts
        if sentence.is_backed or printed.claim not in (None, Claim()):
            sentence.spans = [replace(span, is_claim=True) for span in sentence.spans]
        return sentence

    def settle(self, sentence: Sentence) -> bool:
        """Notes its problems and marks them in it. False if it is not to be printed."""
        if sentence.is_dropped:
            return False
        quote, problems = text_of(sentence.spans), sentence.problems
        if sentence.unavailable:
            quote = self.withhold(sentence.spans, sentence.unavailable, is_undecided=sentence.is_undecided)
            problems = [problem for problem in problems if problem.kind == "bad_reference"]
        self.findings += [
            problem.model_copy(update={"quote": problem.quote or quote}) for problem in problems
        ]
        kinds = [problem.kind for problem in problems] + (["judgement"] if self._is_doubted(quote) else [])
        if kinds:
            flag = "; ".join(dict.fromkeys(self.phrases[kind] for kind in kinds))
            sentence.spans = [replace(span, flagged=True) for span in sentence.spans]
            sentence.spans.append(
                Span(f" [{self.phrases['needs_review']}{self.phrases['colon']}{flag}]", role="flag")
            )
        return not sentence.unavailable

    def withhold(self, spans: list[Span], cause: Unavailable, *, is_undecided: bool) -> str:
        """Lists a passage without any of its figures."""
        words = self.without_figures(spans)
        self.withheld.append(WithheldPassage(words, cause, self.heading, is_undecided))
        return words

    def without_figures(self, spans: list[Span]) -> str:
        words = text_of([Span(LEFT_OUT) if _is_figure(span) else span for span in spans])
        for stray in reversed(self.labels.strays(words)):
            words = words[: stray.start()] + LEFT_OUT + words[stray.end() :]
        return words

    def cite(self, sources: Iterable[str]) -> list[Span]:
        """Numbers these sources and gives their citation, in brackets so that it reads as no exponent."""
        names, entries = list(sources), self.ledger.entries
        assumed = [each for name in names if name in entries for each in entries[name].assumes]
        names = list(dict.fromkeys([*names, *assumed]))
        for name in names:
            is_calculation = name in self.ledger.entries
            alike = sum((other in self.ledger.entries) == is_calculation for other in self.cited)
            self.cited.setdefault(name, f"{'' if is_calculation else 'A'}{alike + 1}")
        spans: list[Span] = []
        for number in sorted((self.cited[name] for name in names), key=lambda n: (n[0] == "A", len(n), n)):
            spans += [Span("," if spans else "[", role="citation")]
            spans += [Span(number, role="citation", link=anchor_of(number))]
        return [*spans, Span("]", role="citation")] if spans else []

    def value_span(self, text: str, value: Value, origin: str) -> Span:
        mark = "" if self.unchecked.isdisjoint(value.sources) else UNCHECKED_MARK
        return Span(
            text + mark, role="value", sources=value.sources, origin=origin, value=value, tone=value.tone
        )

    def _without_conditions(self, atoms: list[Atom], sentence: Sentence) -> list[Atom]:
        kept: list[Atom] = []
        for position, atom in enumerate(atoms):
            if not atom.calls("check", "when"):
                kept.append(atom)
                continue
            self._condition(atom.source, sentence)
            following = joined(atoms[position + 1 : position + 2])
            if joined(kept[-1:]) == " " and following != SLOT and not following.isalnum():
                kept.pop()
        if not self.unchecked.isdisjoint(sentence.sources):
            kept.append(Atom(UNCHECKED_MARK))
        return kept

    def _condition(self, source: str, sentence: Sentence) -> None:
        sentence.is_backed = True
        is_check = source.startswith("check")
        try:
            call = parse(source)
            if not isinstance(call, ast.Call):
                raise BadExpression("the whole condition goes inside the brackets")
            result = self.evaluator.condition(arguments(call, "condition")["condition"], is_claim=is_check)
        except BadExpression as error:
            sentence.problems.append(bad_reference(source, error))
        except Unavailable as cause:
            # A when() that the data can't decide doesn't hold, but a dispute must not pass unseen.
            sentence.is_dropped |= not is_check and cause.reason in ("not_computable", "no_key")
            sentence.is_undecided |= not is_check
            sentence.unavailable = sentence.unavailable or cause
        else:
            sentence.sources += result.sources
            sentence.expressions.append(call)
            sentence.is_dropped |= not is_check and result.cell == "false"
            if is_check and result.cell == "false":
                message = f"{source} is false for this data. Say what the values show, or take the claim out."
                sentence.problems.append(Finding(kind="false_claim", message=message))

    def _evaluate(self, source: str) -> _Outcome:
        try:
            return self.evaluator.value(parse(source))
        except (BadExpression, Unavailable) as failure:
            return failure

    def _reference(
        self, source: str, value: _Outcome, sentence: Sentence, setter: Typesetter, at: int
    ) -> Span:
        before, after = setter.around(at)
        try:
            if not isinstance(value, Value):
                raise value
            node, text = parse(source), setter.print(at)
        except BadExpression as error:
            sentence.problems.append(bad_reference(source, error))
            sentence.parts.append("[?]")
            return Span("[?]")
        except Unavailable as cause:
            sentence.unavailable = sentence.unavailable or cause
            sentence.parts.append(Slot(source, "…", must_be_tied=False))
            return Span(LEFT_OUT)
        sentence.parts.append(
            self._slot(source, node, value, print_value(value, self.language, before, after))
        )
        sentence.sources += value.sources
        sentence.expressions.append(node)
        # "Tea leads with {{max(t.sales)}}" computes the amount, but not that it is Tea's.
        if not value.is_amount or not self.labels.names_a_value(before + after):
            sentence.rankings |= computed_rankings(node, self.ledger)
        return self.value_span(text + self._chosen_mark(value, before + after), value, source)

    def _chosen_mark(self, value: Value, words: str) -> str:
        """Marks an assumption or a target, unless the `words` around it say so or it is the user's own."""
        chosen = self.evaluator.assumptions.get(value.sources[0]) if len(value.sources) == 1 else None
        if not chosen or re.search(self.phrases[f"{chosen.kind}_said"], words, re.IGNORECASE):
            return ""
        if chosen.kind == "assumption" and self.labels.request_gives(chosen):
            return ""
        return f" ({self.phrases[chosen.kind]})"

    def _slot(self, source: str, node: ast.expr, value: Value, text: str) -> str | Slot:
        """What the writer chose, such as a label or an assumption, is as good as typed."""
        if self.ledger.entries.keys().isdisjoint(value.sources) and not self.evaluator.is_period(node):
            return text
        text = "/".join(side_words(value, self.language)) if value.is_side else text.replace("\xa0", " ")
        return Slot(source, text, must_be_tied=value.is_side or value.is_amount, is_side=value.is_side)

    def _require_backing(self, text: str, sentence: Sentence) -> None:
        claims = find_claims(self.labels.blank(text), self.language, self.state.tables)
        if words := [f'"{claim.words}"' for claim in claims if claim.kind not in sentence.rankings]:
            message = (
                f"{', '.join(words).replace(SLOT, '…')} makes a claim. Add {{{{check(condition)}}}} to the "
                "sentence, print it with top(), direction() or compare(), or refresh with --rewrite."
            )
            sentence.doubts.append(Finding(kind="unbacked_claim", message=message))

    def _is_doubted(self, text: str) -> bool:
        text = _squeezed(text)
        return any(quote in text or (len(text) > 15 and text in quote) for quote in self._doubted)


def _quoted(call: ast.expr) -> str:
    return next(str(node.value) for node in ast.walk(call) if isinstance(node, ast.Constant))


def _is_figure(span: Span) -> bool:
    return span.role == "value" and any(character.isdigit() for character in span.text)


def bad_reference(source: str, error: BadExpression) -> Finding:
    shown = source if source.startswith("{{") else f"{{{{{source}}}}}"
    return Finding(kind="bad_reference", message=f"{shown}: {error}.")


def trimmed(spans: list[Span]) -> list[Span]:
    """Without the spaces that conditions and withheld sentences leave at the start or doubled."""
    kept: list[Span] = []
    for span in spans:
        text = re.sub(" +", " ", span.text) if span.role == "text" else span.text
        if text := text.lstrip(" ") if not kept or kept[-1].text.endswith(" ") else text:
            kept.append(replace(span, text=text))
    return kept


def _squeezed(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


def _stray_message(numeral: str) -> str:
    return (
        f'{numeral} is a typed number. Use a reference, label("{numeral}") for a label or year in the data, '
        "assume(...) or target(...), or leave it out."
    )
