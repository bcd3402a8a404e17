"""Which results of two editions stand for the same thing, and what an expression gives in each."""

import ast
import re
from collections.abc import Callable
from dataclasses import replace

from nbagents.language.expressions import Evaluator
from nbagents.language.formatting import format_period, printable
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
from nbagents.verification.compare import has_same_values

LONGEST_NAME = 160
LATE_ROWS = 0.01
YARDSTICKS = {"rest", "earlier", "previous", "year_ago"}
"""The keys of the rows that recipes set a figure against."""
_SIDES = {"inside", "recent", "this", *YARDSTICKS}


class PairedResults:
    """The results of the edition `then`, under the names that they have `now`."""

    def __init__(self, then: Edition, now: Edition, ledger: Ledger, state: RunState) -> None:
        self.then, self.now, self.ledger = then, now, ledger
        self.is_revision = then.version < now.version and then.has_same_data(now)
        self.earlier_names = {name: old for name in now.results if (old := self._earlier_name(name))}
        self.earlier = {name: then.results[old] for name, old in self.earlier_names.items()}
        self._terms = state.earlier_edition.later_terms if state.earlier_edition else {}
        labels = Labels(ledger, state)
        self.before = Evaluator(self._ledger(then, self.earlier), labels)
        self.after = Evaluator(self._ledger(now, now.results), labels)

    @property
    def periods(self) -> tuple[str, str] | None:
        """The periods reported on then and now, if they differ."""
        old, new = self.then.reported_period, self.now.reported_period
        if not (old and new) or old.label == new.label:
            return None
        return format_period(old, self.now.language), format_period(new, self.now.language)

    def comparable(self, name: str) -> tuple[Calculation, Calculation] | None:
        """A result then and now, if the values of both may be printed."""
        old, new = self.earlier.get(name), self.now.results[name]
        return (old.calculation, new.calculation) if old and old.has_values and new.has_values else None

    def differs(self, name: str) -> bool:
        """Whether a result that was and is usable has other values."""
        old, new = self.earlier.get(name), self.now.results[name]
        if pair := self.comparable(name):
            return not has_same_values(*pair)
        return bool(old and old.digest and new.digest and old.digest != new.digest)

    def is_of_the_past(self, name: str) -> bool:
        """Whether a result is only what the period is set against, once the period has moved on."""
        members = PERIOD_REFERENCE.findall(self.now.results[name].calculation.definition)
        return bool(self.periods and members) and set(members) <= {"previous", "year_ago"}

    def has_moved_back(self, name: str, field: str) -> bool:
        """Whether a column now holds what another held a period ago, as last month's revenue does.

        Rows that come late may have changed it a little.
        """
        if not (self.periods and name in self.now.results and (pair := self.comparable(name))):
            return False
        then, now = map(_number_columns, pair)
        new = now.get(field, {})

        def distance(old: dict[object, float]) -> float:
            return sum(abs(new.get(key, 0) - old.get(key, 0)) for key in {*new, *old})

        nearest = min(then, key=lambda other: (distance(then[other]), other != field), default=field)
        is_near = nearest != field and distance(then[nearest]) <= LATE_ROWS * sum(map(abs, new.values()))
        return is_near and distance(then[nearest]) < distance(then.get(field, {})) / 2

    def in_words(self, name: str) -> str:
        """What a manager calls a result: the first sentence of its definition, with its labels filled in."""
        calculation = self.now.results[name].calculation
        if terms := self.terms(name):
            keys = {row[0] for row in calculation.rows}
            if calculation.definition == self.ledger.entries[name].step.task:
                return terms.measure
            if keys and keys <= _SIDES and any(field.name == terms.column for field in calculation.fields):
                return terms.per_period if "recent" in keys else terms.measure
        return self._opening(calculation, self._label, self.then, self.now)

    def terms(self, name: str) -> RecipeTerms | None:
        """For a result of a recipe, unless its definition has changed."""
        step = self.ledger.entries[name].step
        old = self.earlier.get(name)
        is_redefined = old and old.calculation.definition != self.now.results[name].calculation.definition
        return None if is_redefined else self._terms.get(step.number)

    def in_earlier_words(self, old_name: str) -> str:
        def label(name: str) -> str:
            return self._printed(name, self.then.results.get(name))

        return self._opening(self.then.results[old_name].calculation, label, self.then)

    def _earlier_name(self, name: str) -> str:
        """A standard analysis may give a name another meaning, or a meaning another name."""
        new, namesake = self.now.results[name], self.then.results.get(name)
        is_edit = namesake and self.then.data == self.now.data and namesake.recipe == new.recipe
        if namesake and (self.is_revision or is_edit or _meaning(namesake) == _meaning(new)):
            return name if _shape(namesake) == _shape(new) else ""
        olds, news = (
            [other for other, kept in edition.results.items() if _meaning(kept) == _meaning(new)]
            for edition in (self.then, self.now)
        )
        return olds[0] if len(olds) == len(news) == 1 else ""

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
            is_result = match[0] in self.now.results or match[0] in self.then.results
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

    def _label(self, name: str) -> str:
        """Both labels, if the data has chosen another since."""
        sides = (self.earlier.get(name), self.now.results.get(name))
        return " → ".join(dict.fromkeys(filter(None, (self._printed(name, kept) for kept in sides))))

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


def _number_columns(table: Calculation) -> dict[str, dict[object, float]]:
    width = len(table.keys)
    return {
        field.name: {
            tuple(row[:width]): cell for row in table.rows if isinstance(cell := row[place], int | float)
        }
        for place, field in enumerate(table.fields)
        if field.kind == "number" and not field.is_key
    }


def _meaning(kept: KeptResult) -> tuple[object, ...]:
    return kept.calculation.definition, _shape(kept)


def _shape(kept: KeptResult) -> tuple[object, ...]:
    return kept.calculation.kind, kept.calculation.collection, [key.kind for key in kept.calculation.keys]
