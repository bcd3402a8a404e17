"""A finding on a cycle: the months, quarters, weekdays or hours in which a figure is high, or low."""

from collections.abc import Sequence
from typing import Literal, Self

from babel.dates import get_day_names, get_month_names, get_quarter_names

from nbagents.discovery.recipes import movement
from nbagents.discovery.recipes.literals import python, sql
from nbagents.discovery.recipes.measured import Measured
from nbagents.discovery.recipes.section import Section
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows
from nbagents.discovery.recipes.timed_finding import TimedFinding
from nbagents.discovery.recipes.timeline import Timeline
from nbagents.discovery.recipes.typical_rows import record_typical
from nbagents.discovery.recipes.wording import Wording
from nbagents.errors import InputError
from nbagents.language.phrases import locale_of
from nbagents.records.insights import Insight
from nbagents.records.reporting_period import Grain
from nbagents.semantics.querying import CountedTables

Cycle = Literal["hour", "weekday", "month", "quarter"]
# A cycle's grain, how long its parts last, and a moment's part in pandas and in SQL.
CYCLES: dict[Cycle, tuple[Grain, str, str, str, str]] = {
    "hour": ("day", "hour", "h", "hour", "hour({})"),
    "weekday": ("day", "day", "D", "dayofweek + 1", "isodow({})"),
    "month": ("month", "month", "MS", "month", "month({})"),
    "quarter": ("quarter", "quarter", "QS", "quarter", "quarter({})"),
}


class SeasonFinding(TimedFinding):
    key = "season_finding"
    comparison = "_peak", "side", ("inside", "rest")
    cycle: Cycle
    peak: list[int]
    """The parts that stand out. They are low if the gap is negative."""

    @classmethod
    def unweighed(cls, counted: CountedTables, insight: Insight) -> Self:
        cycle = cycle_of(insight)
        if not (insight.time and insight.peak):
            raise InputError("The finding names no part of a cycle.")
        statistic = (
            "mean" if insight.measure.add == "last" and insight.statistic == "total" else insight.statistic
        )
        return cls(
            measured=Measured.of(counted, insight.measure, statistic, insight.where),
            timeline=Timeline.of(counted, insight.measure.table, insight.time, CYCLES[cycle][0]),
            cycle=cycle,
            peak=low_of(insight) or insight.peak,
        )

    def in_order(self, insight: Insight, first: float, second: float) -> tuple[float, float]:
        return (second, first) if low_of(insight) else (first, second)

    @property
    def stem(self) -> str:
        return f"{self.measured.stem}_{self.cycle}_cycle"

    def wording(self, say: Wording) -> Wording:
        slots = {"by": say(f"cycle.{self.cycle}"), "period": say(f"period.{CYCLES[self.cycle][1]}")}
        return super().wording(say).having(peak=peak_in_words(say, self.cycle, self.peak), **slots)

    def claim(self, say: Wording) -> str:
        return say("found.season_low" if self.gap < 0 else "found.season")

    def task(self, say: Wording) -> str:
        return say("define.peak")

    def build(self, code: StepCode) -> None:
        measured, field, say = self.measured, self.measured.field, code.say
        _, length, frequency, part, part_sql = CYCLES[self.cycle]
        rows, names = StepRows(measured, code.tables, self.timeline), part_names(self.cycle, say.language)
        rows.label("part", self.timeline.time, f"{{}}.dt.{part}", part_sql.format("{}::TIMESTAMP"))
        code.load(rows)
        code.add(
            f"PEAK, FIRST = {python(self.peak)}, {min(names)}", f"NAMES = {python(list(names.values()))}"
        )
        code.block("""
            data = data[data["period"].isin(whole)]
            data["side"] = np.where(data["part"].isin(PEAK), "inside", "rest")""")
        side = f"CASE WHEN part IN ({', '.join(map(str, self.peak))}) THEN 'inside' ELSE 'rest' END"
        steps = {"_counted": "SELECT * FROM _data SEMI JOIN _whole USING (period)"}
        if measured.adds_up:
            code.block(f"""
                # A total is given for each time that a part came round, with or without rows.
                moments = pd.date_range(whole.min().start_time, whole.max().end_time, freq="{frequency}")
                times = pd.Series(moments.{part}).value_counts().sort_index()
                totals = {rows.figure('"part"')}.reindex(times.index, fill_value=0)
                sides = np.where(times.index.isin(PEAK), "inside", "rest")
                parts, peak = totals / times, totals.groupby(sides).sum() / times.groupby(sides).sum()""")
            steps["_moments"] = f"""
                SELECT unnest(range(min(period), max(period) + INTERVAL 1 {self.timeline.grain.upper()},
                    INTERVAL 1 {length.upper()})) AS moment
                FROM _whole"""
            steps["_parts"] = f"""
                SELECT part, times, coalesce(total, 0) AS total
                FROM (SELECT {part_sql.format("moment")} AS part, count(*) AS times FROM _moments GROUP BY 1)
                LEFT JOIN (SELECT part, {rows.figure_sql()} AS total FROM _counted GROUP BY 1) USING (part)"""
            figure = "sum(total) / sum(times) AS total FROM _parts"
        else:
            code.add(f"""parts, peak = {rows.figure('"part"')}, {rows.figure('"side"')}""")
            figure = f"{rows.figure_sql()} AS average FROM _counted"
        details = ["per_period" if measured.adds_up else "", "partial"]
        check = rows.query(f"SELECT {side} AS side, {figure} GROUP BY 1", **steps)
        table = f'peak.rename("{field}").rename_axis("side")'
        code.record("_peak", table, code.define("peak", *details), check, measured.unit)
        if self.can_be_swayed:
            picks = 'data["side"] == "inside"', 'data["side"] == "rest"'
            sided = f"SELECT *, {side} AS side FROM _data SEMI JOIN _whole USING (period)"
            record_typical(code, rows, picks, sided, {})
        check = rows.query(f"SELECT part, {figure} GROUP BY 1", **steps)
        check = (
            f"SELECT {sql(list(names.values()))}[part + {1 - min(names)}] AS part, {field} FROM (\n{check}\n)"
        )
        code.add(
            "is_peak = parts.index.isin(PEAK)", "parts = parts.rename(lambda part: NAMES[int(part) - FIRST])"
        )
        table = f'parts.rename("{field}").rename_axis("part")'
        code.record("", table, code.define("groups", *details), check, measured.unit, is_key=False)
        labels = {"part": say.slots["by"], field: say.slots["heading"]}
        options = {"kind": '"line"' if self.cycle == "hour" else '"bar"', "highlight": "parts.index[is_peak]"}
        code.chart("", say("title.breakdown"), labels, unless_empty="parts", **options)

    def write(self, section: Section) -> None:
        inside, rest = (
            f'{section.name("_peak")}["{side}"].{self.measured.field}' for side in ("inside", "rest")
        )
        section.holds = self.still_apart(section, inside, rest)
        if self.measured.adds_up:
            inside, rest = (
                movement.per_period(section, self.measured, figure, "_peak") for figure in (inside, rest)
            )
        found = section.sentence("group.peak", inside=inside, rest=rest)
        extremes = self.state(section, found)
        section.chart(section.titled("breakdown"), extremes)


def cycle_of(insight: Insight) -> Cycle:
    return next((cycle for cycle in CYCLES if cycle == insight.grain), "month")


def low_of(insight: Insight) -> list[int]:
    """The parts outside a high that takes up three quarters of its cycle or more. They are the news."""
    parts = part_names(cycle_of(insight), "en")
    rest = [part for part in parts if part not in insight.peak]
    return rest if 4 * len(rest) <= len(parts) else []


def part_names(cycle: Cycle, language: str) -> dict[int, str]:
    locale = locale_of(language)
    if cycle == "hour":
        return {hour: f"{hour:02}:00" for hour in range(24)}
    if cycle == "weekday":
        days = get_day_names("abbreviated", "stand-alone", locale)
        return {day + 1: days[day] for day in range(7)}
    names = (get_month_names if cycle == "month" else get_quarter_names)("abbreviated", "stand-alone", locale)
    return {number: names[number] for number in sorted(names)}


def peak_in_words(say: Wording, cycle: Cycle, peak: Sequence[int]) -> str:
    """Three or more in a row read as a span, also across the end of the cycle."""
    names = {number: say.escape(name) for number, name in part_names(cycle, say.language).items()}
    order = list(names)
    starts = [part for part in order if part in peak and order[order.index(part) - 1] not in peak]
    starts = starts or order[:1]
    turned = order[order.index(starts[0]) :] + order[: order.index(starts[0])]
    parts = [names[part] for part in turned if part in peak]
    return f"{parts[0]}–{parts[-1]}" if len(starts) == 1 and len(parts) > 2 else say.listed(parts)
