"""Which rows hold a measure's extreme values, and its figure with and without them."""

from collections.abc import Iterator
from typing import Self

from nbagents.discovery.recipes.breakdown import Breakdown
from nbagents.discovery.recipes.concentration import Concentration
from nbagents.discovery.recipes.literals import python
from nbagents.discovery.recipes.measured import Measured, commonest
from nbagents.discovery.recipes.overview import Overview
from nbagents.discovery.recipes.period_figure import PeriodFigure
from nbagents.discovery.recipes.recipe import Recipe
from nbagents.discovery.recipes.section import Section
from nbagents.discovery.recipes.sifted_rows import Cases, SiftedRows
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.telling_groups import can_split
from nbagents.discovery.recipes.wording import Wording
from nbagents.discovery.scan.joining import column_at, nameable, time_of
from nbagents.records.insights import ColumnPath, Measure
from nbagents.records.semantics import EXTREME_ROWS
from nbagents.semantics.column_roles import is_named_id
from nbagents.semantics.querying import CountedTables
from nbagents.semantics.traps.extreme_rows import MOST_UNITS, may_have_extremes
from nbagents.semantics.traps.specimen import Specimen
from nbagents.sources.personal.headers import header_of

MOST_LISTED = 10
_AS_TEXT = '{}.convert_dtypes().astype("string")', "{}::VARCHAR"


class ExtremeRows(Recipe):
    key = EXTREME_ROWS
    row_key: ColumnPath | None = None
    """The column by which a row can be looked up."""
    time: ColumnPath | None = None
    is_year: bool = False

    @classmethod
    def of(cls, counted: CountedTables, measured: Measured) -> Self:
        measure, found = measured.measure, cls(measured=measured)
        shown, time = nameable(counted, measure.table), time_of(counted, measure)
        keys = (key for key in _keys(counted, measure) if key in shown and key != time)
        found.row_key = next((key for key in keys if can_split(counted, measure, key)), None)
        if time and time in shown and can_split(counted, measure, time):
            found.time, found.is_year = time, column_at(counted, time).type == "integer"
        return found

    @property
    def stem(self) -> str:
        return f"{self.measured.stem}_outliers"

    def task(self, say: Wording) -> str:
        return say("define.extreme_rows" if self._locating else "define.extreme_count", count=MOST_LISTED)

    def build(self, code: StepCode) -> None:
        rows = SiftedRows(self.measured, code.tables)
        if self.time:
            rows.label("day", self.time, *(_AS_TEXT if self.is_year else ("{}.dt.normalize()", "{}::DATE")))
        if self.row_key:
            rows.label("id", self.row_key, *_AS_TEXT)
        code.load(rows)
        self._figure(code, rows, code.say.meaning(self.measured))
        without = rows.sift(code)
        self._figure(without, rows, without.define("figure"))
        if self._locating:
            self._list(code, rows)

    def _list(self, code: StepCode, rows: SiftedRows) -> None:
        columns = ["value", *self._locating]
        rising = [column != "value" for column in columns]
        code.block(f"""
            extreme = extreme.sort_values({python(columns)}, ascending={rising})
            extreme = extreme.sort_values("value", key=abs, ascending=False, kind="stable")
            listed = extreme[{python(columns)}].head({MOST_LISTED})
            listed.index = pd.RangeIndex(1, len(listed) + 1, name="place")""")
        order = ", ".join(["abs(value) DESC", "value DESC", *self._locating])
        check = f"""
            SELECT row_number() OVER (ORDER BY {order}) AS place, {", ".join(columns)}
            FROM _extreme ORDER BY 1 LIMIT {MOST_LISTED}"""
        definition = code.define("extreme_rows", count=MOST_LISTED)
        code.record(
            "_rows", "listed", definition, rows.query(check), {"value": self.measured.unit}, is_key=False
        )

    def _figure(self, code: StepCode, rows: SiftedRows, definition: str) -> None:
        check = rows.query(f"SELECT {rows.figure_sql()} FROM _data HAVING count(*) > 0")
        code.record("", f"{rows.figure()} if len(data) else None", definition, check, self.measured.unit)

    @property
    def _locating(self) -> dict[str, ColumnPath]:
        return {name: path for name, path in (("id", self.row_key), ("day", self.time)) if path}

    def write(self, section: Section) -> None:
        count, plain = section.name("_extremes"), self.wording(Wording(section.say.language))
        figures = {"count": count, "all": section.name(), "value": Cases.of(section).without.name()}
        section.holds, section.notable = f"{count} > 0", [f"{count} > 0"]
        section.summary.append(section.sentence("extremes.effect", **figures))
        section.paragraph(*section.summary, section.sentence("extremes.check"))
        if not self._locating:
            return
        headers = {name: plain.column(path) for name, path in self._locating.items()}
        cut = section.sentence("extremes.largest", f"{count} > {MOST_LISTED}")
        caption = section.say.joined(section.sentence("extremes.listed"), cut)
        section.table("_rows", headers | {"value": plain.slots["m"]}, caption)


def _keys(counted: CountedTables, measure: Measure) -> list[ColumnPath]:
    """The ids of its table, those with most values first. None is that of a person."""
    table, meaning = counted.backend.tables[measure.table], counted.semantics.of(measure.table)
    ids = [
        column
        for column in table.columns
        if is_named_id(column) or column.name in (*meaning.one_row_is, measure.key)
        if column.type in ("text", "integer") and column.name not in meaning.measures
        if not header_of(column.name).has("role")
    ]
    ids.sort(key=lambda column: -column.distinct)
    return [ColumnPath(table=table.name, column=column.name) for column in ids]


def allowing_for_extremes(counted: CountedTables, recipes: list[Recipe]) -> list[Recipe]:
    """The plan with a step that lists each figure's extreme values, which its other steps allow for."""
    planned, judged, swayed = list[Recipe](), list[Measured](), list[Measured]()
    for recipe in recipes:
        added = []
        for measured in (each for each in _figures_of(counted, recipe) if each not in judged):
            judged.append(measured)
            if _has_extremes(counted, measured):
                swayed.append(measured)
                added += [] if measured.is_of_people else [ExtremeRows.of(counted, measured)]
        planned += [recipe, *added] if isinstance(recipe, Overview) else [*added, recipe]
    for recipe in planned:
        if isinstance(recipe, Breakdown | Concentration | PeriodFigure):
            recipe.has_extremes = recipe.measured in swayed
    return planned


def _figures_of(counted: CountedTables, recipe: Recipe) -> Iterator[Measured]:
    """The totals and averages of amounts that it gives or ranks by."""
    measured, measure = recipe.measured, recipe.measured.measure
    if measured.how not in ("sum", "mean") or measure.kind in ("rate", "per_entity"):
        return
    if isinstance(recipe, Overview) and measure.per:
        for unit in commonest(counted, measure.table, measure.per, MOST_UNITS):
            yield measured.model_copy(update={"only": unit})
    elif isinstance(recipe, Overview | Breakdown | Concentration):
        yield measured


def _has_extremes(counted: CountedTables, measured: Measured) -> bool:
    tables = counted.backend.tables
    return any(
        may_have_extremes(Specimen(tables[path.table], counted), column_at(counted, path))
        for path in measured.measure.columns
    ) and any(ExtremeRows(measured=measured).preview(counted, "_extremes")[0].values())
