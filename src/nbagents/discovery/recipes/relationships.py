"""How a measure goes with a table's other numbers, and the grouping that it differs most by."""

from nbagents.discovery.recipes.literals import python, sql
from nbagents.discovery.recipes.recipe import SMALL_GROUP, Recipe
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows
from nbagents.discovery.recipes.wording import Wording
from nbagents.records.insights import ColumnPath, Measure


class Relationships(Recipe):
    """Only a Planner asks for it. The standard report has the scan's relations instead."""

    key = "relationships"
    others: list[Measure]
    by: ColumnPath | None = None

    @property
    def stem(self) -> str:
        return f"{self.measured.stem}_links"

    def task(self, say: Wording) -> str:
        return say("define.correlations", small=SMALL_GROUP)

    def build(self, code: StepCode) -> None:
        rows, say = StepRows(self.measured, code.tables), code.say
        for place, other in enumerate(self.others, 1):
            rows.number(f"other_{place}", other, is_needed=False)
        if self.by:
            rows.group(self.by)
        code.load(rows)
        if self.others:
            self._correlations(code, rows)
        if self.by:
            code.add("", f"""groups = pd.DataFrame({{"average": {rows.figure('"label"')}}})""")
            code.add('groups["rows"] = data.groupby("label").size()')
            check = f"""
                SELECT label, {rows.figure_sql()} AS average, count(*) AS "rows"
                FROM _data WHERE label IS NOT NULL GROUP BY label"""
            by, units = say.column(self.by), {"average": self.measured.unit}
            table = 'groups.sort_values("average", ascending=False, kind="stable")'
            code.record("_groups", table, code.define("groups", by=by), rows.query(check), units)
            labels = {"label": by, "average": say.slots["heading"]}
            code.chart("_groups", say("title.breakdown", by=by), labels, unless_empty='groups["average"]')

    def _correlations(self, code: StepCode, rows: StepRows) -> None:
        names = [code.say.measure(other) for other in self.others]
        code.add(f"NAMES = {python(names)}")
        code.block(f"""
            correlations = []
            for place in range(1, len(NAMES) + 1):
                pairs = data[["value", f"other_{{place}}"]].where(np.isfinite).dropna()
                is_telling = len(pairs) >= {SMALL_GROUP} and (pairs.max() > pairs.min()).all()
                correlations.append(round(pairs.corr().iloc[0, 1], 6) if is_telling else np.nan)
            links = pd.DataFrame({{"column": NAMES, "correlation": correlations}})
            links["strength"] = links["correlation"].abs()""")
        links = "\nUNION ALL\n".join(
            f"SELECT {place} AS place, CASE WHEN count(*) >= {SMALL_GROUP} AND max(value) > min(value)\n"
            f"    AND max(other_{place}) > min(other_{place})\n"
            f"    THEN round(corr(value, other_{place}), 6) END AS r\n"
            f"FROM _data WHERE isfinite(other_{place})"
            for place in range(1, len(names) + 1)
        )
        check = rows.query(
            'SELECT names[place] AS "column", r AS correlation, abs(r) AS strength FROM _links',
            _links=f"\n{links}",
        )
        table = 'links.sort_values("strength", ascending=False, kind="stable")'
        definition = code.say("define.correlations", small=SMALL_GROUP)
        code.record("", table, definition, f"{check}, (SELECT {sql(names)} AS names)")
        labels = {"column": code.say("axis.column"), "correlation": code.say("axis.correlation")}
        code.chart("", code.say("axis.correlation"), labels, unless_empty='links["correlation"]')
