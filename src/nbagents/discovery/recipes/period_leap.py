"""One change between period columns that is far beyond all the others, and the row behind it."""

from collections.abc import Sequence
from contextlib import suppress

from nbagents.discovery.recipes import movement
from nbagents.discovery.recipes.literals import sql
from nbagents.discovery.recipes.measured import Measured
from nbagents.discovery.recipes.section import NotRecorded, Section
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.records.tables import Table
from nbagents.semantics.column_roles import LONGEST_LABEL
from nbagents.semantics.people import is_roster, shown_columns
from nbagents.sources.snapshots.duckdb_sql import quoted

FEWEST_CHANGES = 3
LEAST_PERCENT = 5


def row_names(table: Table, measured: Measured) -> list[str]:
    """The columns that name a row. None where a row's figures could be one person's."""
    if not measured.adds_up or is_roster(table) or any(column.personal for column in table.columns):
        return []
    shown = shown_columns(table)
    texts = (c for c in table.columns if c.type == "text" and c.distinct > 1 and c.name in shown)
    return [column.name for column in texts if column.mean_length <= LONGEST_LABEL][:3]


def record_leap(code: StepCode, measured: Measured) -> None:
    """Records `_leap`, the two of `periods` between which it lies, or none."""
    field = measured.field
    code.add("")
    code.block(f"""
        # Among few changes, chance more often puts one far ahead.
        figures = periods["{field}"].reset_index(drop=True)
        sizes = figures.diff().abs().dropna().sort_values(ascending=False)
        leap = periods[["{field}", "place"]].iloc[:0]
        if len(sizes) >= {FEWEST_CHANGES}:
            at, times = sizes.index[0], max(3, 15 / (len(sizes) - 1))
            bar = max(times * sizes.iloc[1], abs(figures[at - 1]) * {LEAST_PERCENT / 100})
            if round(sizes[at] - bar, 6) > 0:
                leap = periods[["{field}", "place"]].iloc[at - 1 : at + 1]""")
    check = (
        f"SELECT period, {field}, place FROM {code.stem}, (\n"
        "    SELECT place AS later FROM (\n"
        f"        SELECT place, lag({field}) OVER (ORDER BY place) AS old, abs({field} - old) AS size\n"
        f"        FROM {code.stem}\n"
        "    ) WHERE size IS NOT NULL\n"
        f"    QUALIFY count(*) OVER () >= {FEWEST_CHANGES} AND row_number() OVER (ORDER BY size DESC) = 1\n"
        "        AND round(size - greatest(\n"
        "            greatest(3, 15 / (count(*) OVER () - 1)) * lead(size) OVER (ORDER BY size DESC),\n"
        f"            abs(old) * {LEAST_PERCENT / 100}), 6) > 0\n"
        ") WHERE place IN (later - 1, later)"
    )
    code.record("_leap", "leap", code.define("leap"), check, {field: measured.unit}, is_key=False)


def record_row(code: StepCode, measured: Measured, names: Sequence[str], values: str, source: str) -> None:
    """Records `_leap_row`, if just one row has over half of it.

    The script has the rows' `names` in `named`, and `values` is a row's figures in SQL.
    """
    code.add("")
    code.block("""
        behind = pd.DataFrame({"old": [], "new": []}, index=pd.Index([], dtype=str, name="label"))
        if len(leap):""")
    code.add(
        '    labels = np.array([" / ".join(filter(pd.notna, row)) for row in named.to_numpy()])',
        '    by_row = data[leap.index].groupby(labels).sum().set_axis(["old", "new"], axis=1)',
        '    moved = by_row["new"] - by_row["old"]',
        '    most = by_row[(moved / moved.sum()).round(6) > 0.5].rename_axis("label")',
        "    behind = most if len(most) == 1 and most.index[0] else behind",
    )
    leap = f"{code.stem}_leap"
    old, new = (f"figures[(SELECT {end}(place) FROM {leap})]" for end in ("min", "max"))
    check = (
        "SELECT * FROM (\n"
        f"    SELECT label, coalesce(sum({old}) FILTER (isfinite({old})), 0) AS old,\n"
        f"        coalesce(sum({new}) FILTER (isfinite({new})), 0) AS new\n"
        f"    FROM (SELECT concat_ws({sql(' / ')}, {', '.join(map(quoted, names))}) AS label,\n"
        f"        [{values}] AS figures FROM {source})\n"
        "    GROUP BY label QUALIFY round((new - old) / nullif(sum(new - old) OVER (), 0), 6) > 0.5\n"
        ") QUALIFY count(*) OVER () = 1 AND label <> ''"
    )
    units = dict.fromkeys(["old", "new"], measured.unit)
    code.record("_leap_row", "behind", code.define("leap_row"), check, units, is_key=False)


def say_leap(section: Section, measured: Measured) -> str:
    """The change, and the row behind it if the step looked for one."""
    leap = section.name("_leap")
    found, slots = f"count({leap}) == 2", dict[str, str]()
    for figure, when, pick in (("new", "recent", "top"), ("old", "earlier", "bottom")):
        slots[figure] = f"{leap}[{pick}({leap}.place)].{measured.field}"
        slots[when] = section.phrase("at.period", at=f"{pick}({leap}.place)")
    ways = ("up", "down")
    said = [movement.say_move(section, measured, slots["new"], slots["old"], [found], slots, w) for w in ways]
    said.append(section.sentence("trend.leap", found))
    with suppress(NotRecorded):
        rows = section.name("_leap_row")
        label = f"top({rows}.new)"
        figures = {"old": f"{rows}[{label}].old", "new": f"{rows}[{label}].new"}
        said.append(section.sentence("trend.leap_row", f"count({rows}) == 1", label=label, **figures))
    section.notable.append(found)
    return section.say.joined(*said)
