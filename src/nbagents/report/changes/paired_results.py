"""Which results of two editions stand for the same thing, and what an expression gives in each."""

from nbagents.language.expressions import Evaluator
from nbagents.language.formatting import format_period
from nbagents.records.editions import Edition, KeptResult, RecipeTerms
from nbagents.records.evidence import Ledger
from nbagents.records.reporting_period import PERIOD_REFERENCE
from nbagents.records.results import Calculation
from nbagents.records.run_state import RunState
from nbagents.report.changes.edition_results import EditionResults
from nbagents.verification.compare import has_same_values
from nbagents.verification.period_view import VIEW

LATE_ROWS = 0.01
YARDSTICKS = {"rest", "earlier", "previous", "year_ago", "alone"}
"""The keys of the rows that recipes set a figure against, and of one that is set against none."""
_SIDES = {"inside", "recent", "this", *YARDSTICKS}


class PairedResults(EditionResults):
    """The results of the edition `then`, under the names that they have `now`."""

    def __init__(self, then: Edition, now: Edition, ledger: Ledger, state: RunState) -> None:
        super().__init__(now, ledger, state)
        self.then, self._editions = then, (then, now)
        self.is_revision = then.version < now.version and then.has_same_data(now)
        self.earlier_names = {name: old for name in now.results if (old := self._earlier_name(name))}
        self.earlier = {name: then.results[old] for name, old in self.earlier_names.items()}
        self._terms = state.earlier_edition.later_terms if state.earlier_edition else {}
        self.before = Evaluator(self._ledger(then, self.earlier), self.after.labels)
        self.sides = (self.before, self.after)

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
            if pair[0].kind == "derived" and pair[0].row_count is None:
                return False  # Format 1 kept only its file's digest, which changes with pyarrow's release.
            return not has_same_values(*pair)
        return bool(old and old.digest and new.digest and old.digest != new.digest)

    def is_of_the_past(self, name: str) -> bool:
        """Whether a result is only what the period is set against, once the period has moved on."""
        members = PERIOD_REFERENCE.findall(self.now.results[name].calculation.definition)
        return bool(self.periods and members) and set(members) <= {"previous", "year_ago"}

    def ignores_period(self, name: str) -> bool:
        """Whether its check shows that a result takes no notice of the period, like a total of all rows."""
        entry = self.ledger.entries.get(name)
        if not (entry and entry.verdict.uses) or VIEW in entry.verdict.uses:
            return False
        is_named = PERIOD_REFERENCE.search(entry.calculation.definition)
        return not is_named and all(self.ignores_period(used) for used in entry.uses if used != name)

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
        """In a recipe's own terms, where it has them."""
        calculation = self.now.results[name].calculation
        if terms := self.terms(name):
            keys = {row[0] for row in calculation.rows}
            if calculation.definition == self.ledger.entries[name].step.task:
                return terms.measure
            if keys and keys <= _SIDES and any(field.name == terms.column for field in calculation.fields):
                return terms.per_period if "recent" in keys else terms.measure
        return super().in_words(name)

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

    def _label(self, name: str) -> str:
        """Both labels, if the data has chosen another since."""
        sides = (self.earlier.get(name), self.now.results.get(name))
        return " → ".join(dict.fromkeys(filter(None, (self._printed(name, kept) for kept in sides))))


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
