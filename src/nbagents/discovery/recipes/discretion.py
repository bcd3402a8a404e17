"""Whether each figure of a step rests on enough people for the standard report to give it."""

from nbagents.discovery.recipes.distribution import Distribution
from nbagents.discovery.recipes.group_finding import GroupFinding
from nbagents.discovery.recipes.overview import Overview
from nbagents.discovery.recipes.period_columns import PeriodColumns
from nbagents.discovery.recipes.recipe import FindingRecipe, Recipe
from nbagents.discovery.recipes.relation_finding import RelationFinding
from nbagents.discovery.recipes.reversal_finding import ReversalFinding
from nbagents.discovery.recipes.step_rows import StepRows
from nbagents.discovery.recipes.timeline import Timeline
from nbagents.discovery.recipes.why_it_moved import WhyItMoved
from nbagents.discovery.scan.joining import people_of
from nbagents.semantics.people import FEWEST_ALIKE
from nbagents.semantics.querying import CountedTables

_ARE_FEW = f"count(DISTINCT person) BETWEEN 1 AND {FEWEST_ALIKE - 1}"


def is_discreet(counted: CountedTables, recipe: Recipe) -> bool:
    """A step hides its small groups by itself. This looks at every other way in which it splits the rows."""
    measured, tables = recipe.measured, counted.backend.tables
    people = people_of(counted, measured.measure.table)
    if not people or measured.how == "count":
        return True
    if isinstance(recipe, PeriodColumns):
        table = tables[measured.measure.table]
        return not any(
            0 < table.rows - c.missing < FEWEST_ALIKE for c in table.columns if c.name in recipe.columns
        )
    timeline: Timeline | None = getattr(recipe, "timeline", None)
    if timeline and people.have_one_row:
        return False
    rows = StepRows(measured, list(tables.values()), timeline)
    rows.identify()
    cells = ", ".join(["true", *_cells(recipe, rows), *(["unit"] if measured.measure.per else [])])
    source = (
        "_all_units"
        if timeline and measured.only is not None and not isinstance(recipe, WhyItMoved)
        else "_data"
    )
    period = "period" if timeline else "true"
    cut = f"SELECT person, value, row({cells}) AS cell, {period} AS period FROM {source}"
    faults = [f"SELECT 1 FROM _cells GROUP BY cell, period HAVING {_ARE_FEW}"]
    if measured.measure.kind not in ("rate", "rows"):
        if isinstance(recipe, Overview):  # A bonus that only one person gets is its own total.
            faults.append(f"SELECT 1 FROM _cells WHERE value <> 0 GROUP BY cell HAVING {_ARE_FEW}")
        elif timeline:
            faults.append(f"SELECT 1 FROM _movers GROUP BY cell, place HAVING {_ARE_FEW}")
    if isinstance(recipe, GroupFinding) and not recipe.where[-1].is_word:
        # Its group is hidden to cover a smaller one.
        faults.append("SELECT 1 FROM _data WHERE inside AND label IS NULL")
    query = rows.query(
        f"SELECT count(*) AS faults FROM ({' UNION ALL '.join(faults)})",
        _cells=cut,
        _in_order="SELECT *, dense_rank() OVER (ORDER BY period) AS place FROM _cells WHERE period NOTNULL",
        # If all others get what they got before, a change in the total is the pay of those who don't.
        _movers="""
            SELECT cell, place + step AS place, person FROM _in_order, (VALUES (0), (1)) AS steps(step)
            GROUP BY ALL HAVING abs(sum(value * (1 - 2 * step))) > 1e-6""",
    )
    return not recipe.measured.rows_of(counted, query)[0]["faults"]


def _cells(recipe: Recipe, rows: StepRows) -> list[str]:
    """SQL for what tells the rows of one figure from those of another, apart from the period."""
    cells = []
    if isinstance(recipe, FindingRecipe) and recipe.where:
        rows.flag("inside", recipe.where)
        cells.append("inside")
    match recipe:
        case Overview() if recipe.measured.sign:
            cells.append("value < 0")
        case GroupFinding() if not recipe.where[-1].is_word:
            rows.group(recipe.where[-1].column)
            if context := recipe.where[:-1]:
                rows.flag("near", context)
                cells += ["near", "CASE WHEN near THEN label END"]
        case WhyItMoved() if recipe.by:
            rows.group(recipe.by)
            cells.append("label")
        case ReversalFinding():
            rows.flag("ahead", [recipe.ahead])
            rows.label("is_known", recipe.ahead.column, "{}.notna()", "{} IS NOT NULL")
            rows.group(recipe.within)
            cells += [
                f"CASE WHEN is_known AND label IS NOT NULL THEN {name} END" for name in ("label", "ahead")
            ]
        case RelationFinding():
            rows.number("other", recipe.other)
            middle = "2 * count(*) OVER (ORDER BY other) - count(*) OVER (PARTITION BY other)"
            cells.append(f"({middle}) * {recipe.bands} // (2 * count(*) OVER ())")
        case Distribution():
            cells += [
                "value <= quantile_disc(value, 0.25) OVER ()",
                "value >= quantile_disc(value, 0.75) OVER ()",
            ]
    return cells


def headcount(counted: CountedTables, recipe: Recipe) -> int:
    """The people who have a value of its measure."""
    rows = StepRows(recipe.measured, list(counted.backend.tables.values()))
    rows.identify()
    return int(
        recipe.measured.rows_of(counted, rows.query("SELECT count(DISTINCT person) AS n FROM _data"))[0]["n"]
    )
