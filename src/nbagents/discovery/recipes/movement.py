"""A figure by period and its change between two phases, which several recipes share."""

from nbagents.discovery.recipes.measured import Measured
from nbagents.discovery.recipes.section import Section, Text
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows
from nbagents.discovery.recipes.timeline import Timeline
from nbagents.discovery.recipes.wording import Wording

FEWEST_SWINGS = 3
PHASE_OF_EACH_ROW = 'data["phase"] = phase.astype("category").reindex(data["period"]).array'


def with_time(say: Wording, timeline: Timeline) -> Wording:
    return say.having(period=say(f"period.{timeline.grain}"), date=say.name(timeline.time.column))


def axis(say: Wording, timeline: Timeline) -> str:
    return say("axis.week") if timeline.grain == "week" else say.slots["period"].capitalize()


def figures_by_period(code: StepCode, rows: StepRows, *, is_split: bool = False) -> str:
    """Adds the figure to `periods`, and gives the same in SQL. If it `is_split`, `rest` is of other rows."""
    cells, shown = [], []
    for column, (frame, where) in _series(rows.measured, is_split).items():
        figure = rows.figure('"period"', frame)
        filled = ".reindex(periods.index, fill_value=0)" if rows.measured.how in ("sum", "count") else ""
        code.add(f'periods["{column}"] = {figure}{filled}')
        figure = rows.figure_sql(where)
        if rows.measured.how == "level":  # Without rows it is unknown, not zero.
            figure = f"CASE WHEN count(value) FILTER ({where or 'true'}) > 0 THEN {figure} END"
        cells.append(f"{figure} AS {column}")
        shown.append(f"coalesce({column}, 0) AS {column}" if filled else column)
    return f"""
        SELECT period, n, partial, phase, {", ".join(shown)}
        FROM _periods LEFT JOIN (
            SELECT period, {", ".join(cells)} FROM _data GROUP BY period
        ) USING (period)"""


def record_change(
    code: StepCode,
    rows: StepRows,
    timeline: Timeline,
    figures: str,
    *,
    is_split: bool = False,
    has_ends: bool = False,
) -> None:
    """Records `_change`, with a row for each phase. A total is given per period.

    If it `has_ends`, each phase's figure is recorded alone too, as `_earlier` and `_recent`.
    """
    measured, series = rows.measured, _series(rows.measured, is_split)
    code.add("", 'spans = pd.Series(phase.index, index=phase.rename("phase")).groupby("phase")')
    code.add('change = pd.DataFrame({"periods": spans.size()})')
    for column, pick in (("start", "min"), ("end", "max")):
        bounds = f"pd.PeriodIndex(spans.{pick}(), freq={timeline.frequency})"
        code.add(f'change["{column}"] = {timeline.named(bounds, as_end=column == "end")}')
    if measured.adds_up:
        code.add(*(f'change["{column}"] = periods["{column}"].groupby(phase).mean()' for column in series))
        cells, source = [f"avg({column}) AS {column}" for column in series], "_figures"
    else:
        code.add(PHASE_OF_EACH_ROW)
        code.add(
            *(
                f"""change["{name}"] = {rows.figure('"phase"', frame)}"""
                for name, (frame, _) in series.items()
            )
        )
        cells = [f"{rows.figure_sql(where)} AS {column}" for column, (_, where) in series.items()]
        source = "_periods LEFT JOIN _data USING (period)"
    check = f"""
        SELECT phase, count(DISTINCT period) AS periods, {timeline.named_sql("min(period)")} AS start,
            {timeline.named_sql("max(period)", as_end=True)} AS "end", {", ".join(cells)}
        FROM {source} WHERE phase IS NOT NULL GROUP BY phase"""
    per, rest = (
        "per_period" if measured.adds_up and not measured.is_per_week else "",
        "rest" if is_split else "",
    )
    details = [timeline.comparison_key, per, rest, "partial"]
    slots = {"lag": timeline.lag, "width": timeline.width, "start": timeline.start, "end": timeline.end}
    units = dict.fromkeys(series, measured.unit)
    definition = code.define("change", *details, **slots)
    code.record("_change", "change", definition, rows.query(check, _figures=figures), units)
    for phase in ("earlier", "recent") if has_ends else ():
        check = f"SELECT max({measured.field}) FROM {code.stem}_change WHERE phase = '{phase}'"
        figure = f'change["{measured.field}"].get("{phase}")'
        definition = code.define(phase, *details, **slots)
        code.record(f"_{phase}", figure, definition, check, measured.unit, is_key=False)


def record_largest_swing(code: StepCode, rows: StepRows, figures: str = "") -> None:
    """Records `_swing`, the largest change between two whole periods before the latest.

    Without the query for the `figures`, they are those of the step's main table.
    """
    field, (frame, source) = rows.measured.field, ("periods", "_figures") if figures else ("table", code.stem)
    code.add("", f'swings = {frame}.loc[{frame}["partial"] == 0, "{field}"].diff().iloc[:-1].dropna().abs()')
    check = f"""
        SELECT CASE WHEN count(swing) >= {FEWEST_SWINGS} THEN round(max(swing), 6) END AS swing
        FROM (
            SELECT abs({field} - lag({field}) OVER (ORDER BY period)) AS swing
            FROM {source} WHERE partial = 0 QUALIFY period < max(period) OVER ()
        )"""
    value = f"round(float(swings.max()), 6) if len(swings) >= {FEWEST_SWINGS} else None"
    query, unit = rows.query(check, _figures=figures), rows.measured.gap_unit
    code.record("_swing", value, code.define("swing", "partial"), query, unit, is_key=False)


def beyond_all_swings(section: Section, new: str, old: str) -> str:
    """The condition. Its margin keeps a figure that moves in equal steps from setting records."""
    return f"abs({new} - {old}) > {section.name('_swing')} * 1.01"


def _series(measured: Measured, is_split: bool) -> dict[str, tuple[str, str]]:
    """Each column's rows, in pandas and in SQL."""
    if not is_split:
        return {measured.field: ("data", "")}
    return {
        measured.field: ('data[data["inside"]]', "inside"),
        "rest": ('data[~data["inside"]]', "NOT inside"),
    }


def at(section: Section, timeline: Timeline, period: str) -> Text:
    return section.phrase(
        f"at.{timeline.grain if timeline.grain in ('day', 'week') else 'period'}", at=period
    )


def rounded(section: Section, measured: Measured, figure: str, suffix: str) -> str:
    """An average number of rows needs no decimals, unless those in the calculation `suffix` are small."""
    is_large = measured.how == "count" and section.value(suffix)["total"].min() >= 10
    return f"fmt({figure}, digits=0)" if is_large else figure


def per_period(section: Section, measured: Measured, figure: str, suffix: str) -> Text:
    return section.phrase("move.per", value=rounded(section, measured, figure, suffix))


def mention_partial(section: Section) -> str:
    """Adds the partial periods in the step's main table to the limits, and gives a caption's sentence."""
    name = section.name()
    for period in (f"bottom({name}.period)", f"top({name}.period)"):
        section.limits.append(section.sentence("trend.partial", f"{name}[{period}].partial == 1", at=period))
    return section.sentence("caption.partial", f"any({name}.partial == 1)")


def phase_figures(section: Section, column: str) -> tuple[str, str]:
    """References to the recent figure and the earlier one."""
    change = section.name("_change")
    return f'{change}["recent"].{column}', f'{change}["earlier"].{column}'


def say_change(
    section: Section, measured: Measured, timeline: Timeline, when: str = "", way: str = ""
) -> str:
    """What the figure was in each phase, and by how much it moved. With a `way`, only that one is worded."""
    change, lengths = section.name("_change"), section.value("_change").get("periods", {})
    new, old = phase_figures(section, measured.field)
    slots: dict[str, str] = {}
    tests = [when] if when else []
    for phase, slot, figure in (("recent", "new", new), ("earlier", "old", old)):
        row, is_single = f'{change}["{phase}"]', bool(lengths.get(phase) == 1)
        tests += [f"{row}.periods == 1"] if is_single else []
        is_mean_of_totals = measured.is_a_period_s_total and not is_single
        shown = per_period if is_mean_of_totals else rounded
        slots[slot] = shown(section, measured, figure, "_change")
        if phase == "earlier" and timeline.compare in ("since", "during") and not timeline.looks_back:
            slots[phase] = section.phrase("at.before" if timeline.compare == "since" else "at.otherwise")
        elif timeline.compare == "period" and timeline.grain != "week":
            slots[phase] = at(section, timeline, "period" if phase == "recent" else "period.previous")
        elif is_single:
            slots[phase] = at(section, timeline, f"{row}.start")
        else:
            slots[phase] = section.phrase("at.span", start=f"{row}.start", end=f"{row}.end")
    gap = rounded(section, measured, f"abs({new} - {old})", "_change")
    return say_move(section, measured, new, old, tests, slots, way, gap=gap)


def say_move(
    section: Section,
    measured: Measured,
    new: str,
    old: str,
    tests: list[str],
    slots: dict[str, str],
    way: str = "",
    phrases: str = "move",
    gap: str = "",
) -> str:
    """A percentage suits amounts, short of a leap. An average may have no true zero."""
    gaps = {"": gap or f"abs({new} - {old})"}
    if measured.adds_up:
        growth = f"{old} > 0 and {new} >= 0 and {new} < {old} * 4"
        gaps = {growth: f"abs(change({new}, {old}))", f"not ({growth})": gaps[""]}
    moves = [
        section.sentence(
            f"{phrases}.{key}",
            " and ".join(filter(None, [*tests, f"{new} {sign} {old}", test])),
            gap=size,
            **slots,
        )
        for key, sign in (("up", ">"), ("down", "<"))
        if way in ("", key)
        for test, size in gaps.items()
    ]
    same = section.sentence(f"{phrases}.same", " and ".join([*tests, f"{new} == {old}"]), **slots)
    return section.say.joined(*moves, "" if way else same)
