"""What the results of one edition are called, and what an expression gives in it."""

import ast
import re
from collections.abc import Callable
from dataclasses import replace

from nbagents.language.expressions import Evaluator
from nbagents.language.formatting import printable
from nbagents.language.numerals import Labels
from nbagents.language.period_values import period_value
from nbagents.language.phrases import phrases_for
from nbagents.language.values import BadExpression, Unavailable, Value
from nbagents.records.editions import Edition, KeptResult, RecipeTerms
from nbagents.records.evidence import Ledger
from nbagents.records.reporting_period import PERIOD_REFERENCE
from nbagents.records.results import Calculation, Verdict
from nbagents.records.run_state import RunState
from nbagents.report.caveats import DEFINITION_BREAK
from nbagents.report.printing import print_value

LONGEST_NAME = 160


class EditionResults:
    """The results of the edition `now`, without the values that it may not keep."""

    def __init__(self, now: Edition, ledger: Ledger, state: RunState) -> None:
        self.now, self.ledger = now, ledger
        self._editions: tuple[Edition, ...] = (now,)
        self.after = Evaluator(self._ledger(now, now.results), Labels(ledger, state))
        self.sides: tuple[Evaluator, ...] = (self.after,)
        """An evaluator for each edition, the latest last."""

    @property
    def periods(self) -> tuple[str, str] | None:
        """One edition has no two periods."""
        return None

    def terms(self, name: str) -> RecipeTerms | None:
        """A recipe's terms are recorded only for a comparison."""
        return None

    def in_words(self, name: str) -> str:
        """What a manager calls a result: the first sentence of its definition, with its labels filled in."""
        return self._opening(self.now.results[name].calculation, self._label, *self._editions)

    def _label(self, name: str) -> str:
        return self._printed(name, self.now.results.get(name))

    def _ledger(self, edition: Edition, results: dict[str, KeptResult]) -> Ledger:
        entries = {
            name: replace(
                self.ledger.entries[name], calculation=kept.calculation, verdict=Verdict(status=kept.status)
            )
            for name, kept in results.items()
            if kept.has_values or not kept.is_usable
        }
        return replace(self.ledger, entries=entries, assumptions=edition.assumptions, period=edition.period)

    def _opening(self, calculation: Calculation, label: Callable[[str], str], *editions: Edition) -> str:
        def spoken(match: re.Match[str]) -> str:
            if match[1]:
                return label(match[1]) or match[1].replace("_", " ")
            is_result = any(match[0] in edition.results for edition in self._editions)
            return match[0].replace("_", " ") if is_result else match[0]

        def period(match: re.Match[str]) -> str:
            values = (period_value(side.period, match[1] or "") for side in editions if side.period)
            printed = {print_value(value, self.now.language) for value in values}
            relative = phrases_for(self.now.language, "changes")[f"period.{match[1] or 'itself'}"]
            return printed.pop() if len(printed) == 1 else relative

        definition = PERIOD_REFERENCE.sub(period, calculation.definition)
        definition = re.sub(r"\{(\w+)\}|[a-z0-9]+(?:_[a-z0-9]+)+", spoken, definition)
        opening = DEFINITION_BREAK.split(printable(definition).strip())[0].rstrip(".。")
        # A definition that opens with formulas says less to a reader than the result's name.
        if len(opening) > LONGEST_NAME or re.search(r"[=*]", opening):
            return calculation.name.replace("_", " ").capitalize()
        return opening

    def _printed(self, name: str, kept: KeptResult | None) -> str:
        if not (kept and kept.has_values) or kept.calculation.is_frame:
            return ""
        return printable(print_value(Value.of(name, kept.calculation), self.now.language))


def evaluated(evaluator: Evaluator, node: ast.expr) -> Value | Unavailable | None:
    """None where the expression means nothing, as when a result in it is unpaired or private."""
    try:
        return evaluator.value(node)
    except Unavailable as cause:
        return cause
    except BadExpression:
        return None
