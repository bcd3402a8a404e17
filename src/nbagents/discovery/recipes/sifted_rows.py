"""A step's figures again, without the very few extreme values that make up much of their total."""

from copy import copy
from dataclasses import replace
from typing import NamedTuple

from nbagents.discovery.recipes.section import Section
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows, indented
from nbagents.semantics.traps.extreme_rows import FAR, FEW, GAP, LARGE_PART, ONE_IN, VALUES_EACH

_WITHOUT = "_without_extremes"
_SIFTING = f"""

    # The few largest values are extreme if they lie far above the next, and are a large part of the whole.
    magnitudes = data["value"].abs()
    filled = int((magnitudes > 0).sum())
    few = min(max({FEW}, filled // {ONE_IN}), filled // {VALUES_EACH})
    largest = magnitudes.nlargest(few + 1).to_numpy()
    is_far = largest[:-1] >= np.minimum({GAP} * largest[1:], {FAR} * largest[-1:])
    is_extreme = magnitudes >= largest[:-1][is_far].min(initial=np.inf)
    masses = {{mass}}
    is_extreme &= masses[is_extreme].sum() >= {LARGE_PART} * masses.sum()
    extreme, data = data[is_extreme], data[~is_extreme]"""
# It works with averages, since a check may not add up a measure such as a rate.
_SIFTING_SQL = {
    "_filled": f"""
        SELECT least(greatest({FEW}, count(*) // {ONE_IN}), count(*) // {VALUES_EACH}) AS few,
            avg({{mass}}) * count(*) AS whole
        FROM _unsifted WHERE value <> 0""",
    "_largest": """
        SELECT abs(value) AS size, {mass} AS mass, row_number() OVER (ORDER BY abs(value) DESC) AS place
        FROM _unsifted, _filled QUALIFY place <= few + 1""",
    "_falls": f"""
        SELECT size, avg(mass) OVER falling * place >= {LARGE_PART} * whole AS is_large, place <= few
            AND size >= least({GAP} * lead(size) OVER falling, {FAR} * min(size) OVER ()) AS is_far
        FROM _largest, _filled WINDOW falling AS (ORDER BY place)""",
    "_cut": "SELECT coalesce(min(size), 'inf'::DOUBLE) AS cut FROM _falls WHERE is_far AND is_large",
    "_extreme": "SELECT _unsifted.* FROM _unsifted, _cut WHERE abs(value) >= cut",
    "_data": "SELECT _unsifted.* FROM _unsifted, _cut WHERE abs(value) < cut",
}


class SiftedRows(StepRows):
    """Rows from which the extreme values can be taken out, into `extreme` and `_extreme`."""

    _is_sifted = False

    def sift(self, code: StepCode) -> StepCode:
        """Takes them out from here on, and records their number as `_extremes`.

        What the returned code records has names of its own, and says that it leaves them out.
        """
        self._is_sifted, say = True, code.say
        code.add("")
        code.block(
            _SIFTING.format(mass='magnitudes * data["weight"]' if self.measured.is_weighted else "magnitudes")
        )
        definition = code.define("extreme_count", "extreme_rows", gap=GAP, far=FAR)
        check = self.query("SELECT count(*) FROM _extreme")
        code.record("_extremes", "len(extreme)", definition, check, is_key=False)
        without = copy(code)  # It adds to the same script and checks.
        without.stem += _WITHOUT
        without.say = say.having(
            **{slot: say("extremes.metric", what=say.slots[slot]) for slot in ("metric", "Metric")}
        )
        return without

    def _queries(self) -> dict[str, str]:
        queries = super()._queries()
        if not self._is_sifted:
            return queries
        queries["_unsifted"] = queries.pop("_data")
        mass = "abs(value) * weight" if self.measured.is_weighted else "abs(value)"
        return queries | {name: indented(text.format(mass=mass)) for name, text in _SIFTING_SQL.items()}


class Cases(NamedTuple):
    """Views of a section that all add to its text, each under its own condition."""

    plain: Section
    """New data has no extreme values."""
    counted: Section
    without: Section
    drawn: str
    """The sentence for a chart's caption."""
    undecided: str
    """The one that stands in for `without` in a table of people."""

    @classmethod
    def of(cls, section: Section) -> "Cases":
        count = section.name("_extremes")
        has_some = replace(section, holds=section.both(f"{count} > 0"))
        return cls(
            replace(section, holds=section.both(f"{count} == 0")),
            replace(has_some, qualifier="extremes.counted"),
            replace(has_some, qualifier="extremes.aside", stem=section.stem + _WITHOUT),
            has_some.sentence("extremes.in_chart"),
            has_some.sentence("extremes.undecided"),
        )
