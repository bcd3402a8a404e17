"""A finding's two averages without their extreme values, and the sentence that tells a reader of those."""

from collections.abc import Mapping

from nbagents.discovery.extreme_values import FEW_VALUES, OUTER, REACH, SWAY
from nbagents.discovery.recipes.measured import Measured
from nbagents.discovery.recipes.section import Section
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows

SIDES = ("inside", "rest")


def typical_field(measured: Measured) -> str:
    """Of people, an average with and without one of them would give that one's figure away."""
    return "median" if measured.is_of_people else "average"


def record_typical(
    code: StepCode, rows: StepRows, picks: tuple[str, str], sided: str, steps: Mapping[str, str]
) -> None:
    """Records `_typical`, with a row for each side.

    `picks` is code that tells each side's rows in `data`. The query `sided` gives the rows with their
    `side`, after these `steps`.
    """
    measured = rows.measured
    shown = ["median", "swayed"] if measured.is_of_people else ["median", "average", "extremes", "swayed"]
    held = '["value", "weight"]' if measured.is_weighted else '["value"]'
    code.add("", "# Each side again, without the values that lie far outside its usual range.")
    code.block(f"""
        typical = pd.DataFrame(columns=["median", "overall", "average", "extremes"], dtype=float)
        for side, is_in in (("inside", {picks[0]}), ("rest", {picks[1]})):
            if len(own := data.loc[is_in, {held}].reset_index(drop=True)):
                values, middle = own["value"], own["value"].median()
                others = values.to_numpy()[values != middle]
                if len(others) > {FEW_VALUES}:
                    ends = np.quantile(others, {OUTER}, overwrite_input=True)
                else:
                    ends = middle + (values - middle).abs().median() * np.array([-1, 1])
                low, high = min(*ends, middle), max(*ends, middle)
                width = high - low if high - low > 1e-9 * abs(middle) else abs(middle) or np.inf
                usual = own[values.between(low - {REACH}.000001 * width, high + {REACH}.000001 * width)]
                averages = {rows.figure(rows="own")}, {rows.figure(rows="usual")}
                typical.loc[side] = [middle, *averages, len(own) - len(usual)]
        moves = typical["overall"] - typical["average"]
        gap = typical["overall"].max() - typical["overall"].min()
        moves_one = (moves.abs() > {SWAY} * typical["overall"].abs().clip(lower=gap)).any()
        typical["swayed"] = int(moves_one or moves.max() - moves.min() > {SWAY} * gap)""")
    is_usual = f"value BETWEEN low - {REACH}.000001 * width AND high + {REACH}.000001 * width"
    check = rows.query(
        f"""
        SELECT side, {", ".join(shown[:-1])}, (
            bool_or(abs(move) > {SWAY} * greatest(abs(overall), gap)) OVER ()
            OR max(move) OVER () - min(move) OVER () > {SWAY} * gap)::INTEGER AS swayed
        FROM _typical""",
        **steps,
        _sided=sided,
        _middles="""
            SELECT side, median(value) AS median, count(*) AS size
            FROM _sided WHERE side IS NOT NULL GROUP BY side""",
        # Where few of many values differ from the median, the deviation is 0 and needs no sorting.
        _ends=f"""
            SELECT side, median, count(*) FILTER (value <> median) AS others,
                quantile_cont(value, {OUTER}) FILTER (value <> median) AS outer_ends,
                coalesce(median(abs(value - median)) FILTER (size <= {2 * FEW_VALUES}), 0) AS deviation,
                if(others > {FEW_VALUES}, outer_ends, [median - deviation, median + deviation]) AS ends
            FROM _sided JOIN _middles USING (side) GROUP BY side, median""",
        _ranges="""
            SELECT side, median, least(ends[1], median) AS low, greatest(ends[2], median) AS high,
                CASE WHEN high - low > 1e-9 * abs(median) THEN high - low
                    WHEN median <> 0 THEN abs(median) ELSE 'inf'::DOUBLE END AS width
            FROM _ends""",
        _typical=f"""
            SELECT *, overall - average AS move, max(overall) OVER () - min(overall) OVER () AS gap
            FROM (
                SELECT side, median, {rows.figure_sql()} AS overall,
                    {rows.figure_sql("is_usual")} AS average, count(*) FILTER (NOT is_usual) AS extremes
                FROM (SELECT *, {is_usual} AS is_usual FROM _sided JOIN _ranges USING (side))
                GROUP BY side, median
            )""",
    )
    definition = code.define("typical_rows", "extremes", times=REACH)
    table = f'typical[{shown}].rename_axis("side")'.replace("'", '"')
    units = dict.fromkeys(["median", typical_field(measured)], measured.unit)
    code.record("_typical", table, definition, check, units, is_key=False)


def typical_figures(section: Section, field: str) -> tuple[str, str]:
    name = section.name("_typical")
    return f'{name}["inside"].{field}', f'{name}["rest"].{field}'


def when_swayed(section: Section, is_so: bool = True) -> str:
    """The condition that extreme values sway the comparison, or that they don't."""
    return f"max({section.name('_typical')}.swayed) == {int(is_so)}"


def say_extremes(section: Section, measured: Measured) -> str:
    slots = dict(zip(("median", "other_median"), typical_figures(section, "median"), strict=True))
    if measured.is_of_people:
        return section.sentence("extremes.medians", when_swayed(section), **slots)
    slots |= zip(SIDES, typical_figures(section, "average"), strict=True)
    count = f"fmt(sum({section.name('_typical')}.extremes), digits=0)"
    return section.sentence("extremes.without", when_swayed(section), count=count, **slots)
