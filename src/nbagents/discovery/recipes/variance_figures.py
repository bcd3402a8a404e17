"""The script and the checks that set actual figures against their plan."""

from abc import ABC

from nbagents.discovery.recipes import movement
from nbagents.discovery.recipes.literals import python, sql
from nbagents.discovery.recipes.paired_rows import SIDES, PairedRows
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows
from nbagents.discovery.recipes.timeline import MOST_BARS, Timeline
from nbagents.discovery.recipes.wording import Wording, capital

MOST_GROUPS = 15


class VarianceFigures(PairedRows, ABC):
    key = "variance"
    is_brief: bool = False
    """Only the totals, for a further currency or line."""
    is_by_line: bool = False
    """The groups of `by` are lines that don't add up, so there is no figure for them all."""
    follows_net: bool = False
    """Those lines have a net figure, which an earlier comparison gives."""

    @property
    def stem(self) -> str:
        return f"{self.measured.stem}_against_plan{'_in_period' if self.is_of_period else ''}"

    def title(self, say: Wording) -> str:
        title = super().title(say)
        return say("title.period_figure", heading=title) if self.is_of_period else title

    def wording(self, say: Wording) -> Wording:
        say = super().wording(say)
        actual, plan = say.slots["m"], say.measure(self.plan)
        if self.across:
            actual, plan = map(say.label, self.labels)
        elif self.scenario:
            actual = say("sentence.when", what=say.label(self.labels[0]), at=actual)
            plan = say.label(self.labels[1])
        if self.measured.sign:
            actual = say("metric.net", m=actual)
        if conditions := self.measured.conditions:
            actual = say("metric.among", what=actual, who=say.who(conditions))
        say = movement.with_time(say, self.timeline) if self.timeline else say
        how = say(f"variance.{self.measured.field}")
        by = say.column(self.by) if self.by else ""
        return say.having(actual=actual, Actual=capital(actual), plan=plan, how=how, by=by)

    def task(self, say: Wording) -> str:
        return say("define.variance_groups" if self.is_by_line else "define.variance")

    def build(self, code: StepCode) -> None:
        code.load(rows := self._rows(code.tables))
        self._judge(code)
        self._sides(code, rows)
        if self.by:
            self._groups(code, rows)
        if self.by and self.counts_lone:
            self._lone(code, rows)
        if self.timeline:
            self._over_time(code, rows, self.timeline)
        elif self.across:
            self._across(code, rows)

    def _sides(self, code: StepCode, rows: StepRows) -> None:
        field, total = self.measured.field, "round(coalesce(sum({{0}}) FILTER ({}), 0), 6)"
        columns = {
            field: (self._figure("compared"), self._figure_sql("{0}")),
            "rows_left_out": ("left_out.abs().gt(0).sum()", "count(*) FILTER (NOT is_compared AND {0} <> 0)"),
        }
        if self.measured.adds_up:
            columns["left_out"] = "left_out.sum().round(6)", total.format("NOT is_compared")
        if self.counts_lone:
            lone = "data.loc[is_compared & is_lone, SIDES].sum().round(6)"
            columns["lone"] = lone, total.format("is_compared AND NOT is_paired")
        if self.is_by_line:
            columns = {"rows_left_out": columns["rows_left_out"]}
        code.add("compared, left_out = data.loc[is_compared, SIDES], data.loc[~is_compared, SIDES]")
        code.add('sides = pd.DataFrame(index=pd.Index(SIDES, name="side"))')
        code.add(*(f'sides["{name}"] = {pandas}' for name, (pandas, _) in columns.items()))
        cells = ",\n    ".join(f"{query} AS {name}" for name, (_, query) in columns.items())
        selects = (f"SELECT '{side}' AS side,\n    {cells.format(side)}\nFROM _judged" for side in SIDES)
        check = rows.query("\nUNION ALL ".join(selects), **self._queries())
        units = dict.fromkeys(columns.keys() - {"rows_left_out"}, self.measured.unit)
        code.record("", "sides", self._define(code, "variance"), check, dict(sorted(units.items())))

    def _define(self, code: StepCode, key: str) -> str:
        say = code.say
        net = say.meaning(self.measured) if self.measured.sign and not self.across else ""
        lone = say("detail.lone") if self.counts_lone else ""
        period = say("detail.in_period", this="{period}") if self.is_of_period else ""
        return say.joined(say(f"define.{key}"), period, net, say("detail.compared"), lone)

    def _figure(self, frame: str) -> str:
        return f"{frame}.{'sum().round(6)' if self.measured.adds_up else 'mean()'}"

    def _figure_sql(self, side: str) -> str:
        if self.measured.adds_up:
            return f"round(coalesce(sum({side}) FILTER (is_compared), 0), 6)"
        return f"avg({side}) FILTER (is_compared)"

    def _sides_sql(self) -> str:
        return ", ".join(f"{self._figure_sql(side)} AS {side}" for side in SIDES)

    def _groups(self, code: StepCode, rows: StepRows) -> None:
        say, unit = code.say, self.measured.unit
        code.block(f"""

            groups = {self._figure('compared.groupby(data["label"])')}
            groups["variance"] = (groups["actual"] - groups["plan"]).round(6)
            furthest = groups["variance"].abs().nlargest({MOST_GROUPS}).index
            groups = groups.loc[furthest].sort_values("variance", ascending=False, kind="stable")""")
        check = f"""
            SELECT *, round(actual - plan, 6) AS variance FROM _groups
            ORDER BY abs(variance) DESC, label LIMIT {MOST_GROUPS}"""
        figures = self._sides_sql()
        groups = (
            f"SELECT label, {figures} FROM _judged WHERE is_compared AND label IS NOT NULL GROUP BY label"
        )
        units = dict.fromkeys(SIDES, unit) | {"variance": self.measured.gap_unit}
        check = rows.query(check, **self._queries(), _groups=groups)
        code.record("_groups", "groups", self._define(code, "variance_groups"), check, units)
        labels = {"label": say.slots["by"], "variance": say("variance.axis")}
        options = {"y": '"variance"', "highlight": "list(furthest[:1])"}
        title = say("title.breakdown", heading=say("variance.axis"))
        code.chart("_groups", title, labels, unless_empty='groups["variance"]', **options)

    def _lone(self, code: StepCode, rows: StepRows) -> None:
        code.add("", 'lone = data[is_compared & is_lone].groupby("label")[SIDES].sum().round(6).head(1000)')
        check = f"""
            SELECT label, {self._sides_sql()} FROM _judged
            WHERE is_compared AND NOT is_paired AND label IS NOT NULL GROUP BY 1 ORDER BY 1 LIMIT 1000"""
        check, units = rows.query(check, **self._queries()), dict.fromkeys(SIDES, self.measured.unit)
        code.record("_lone", "lone", self._define(code, "variance_lone"), check, units, is_key=False)

    def _over_time(self, code: StepCode, rows: StepRows, timeline: Timeline) -> None:
        code.add("", f"by_period = {self._by_period('period')}.tail(1000)")
        if timeline.grain != "month":
            code.add(f'by_period.index = {timeline.named("by_period.index")}.rename("period")')
        check = f"""
            SELECT {timeline.named_sql()} AS period, {self._by_period_sql()}
            FROM _judged WHERE is_compared AND period IS NOT NULL GROUP BY 1 ORDER BY 1 DESC LIMIT 1000"""
        axis = movement.axis(code.say, timeline)
        self._periods(code, rows.query(check, **self._queries()), axis, timeline.fits_bars())

    def _across(self, code: StepCode, rows: StepRows) -> None:
        code.block(f"""

            by_period = {self._by_period("place")}.reset_index()
            by_period.index = pd.Index([PERIODS[n - 1] for n in by_period["place"]], name="period")""")
        names = sql([pair.name for pair in self.across])
        check = (
            f"SELECT {names}[place] AS period, place, {self._by_period_sql()}\n"
            "FROM _judged WHERE is_compared GROUP BY place ORDER BY place"
        )
        check = rows.query(check, **self._queries())
        self._periods(code, check, code.say("axis.period"), len(self.across) <= MOST_BARS)

    def _by_period(self, column: str) -> str:
        """Lines that don't add up are only counted."""
        periods = f'compared.groupby(data["{column}"])'
        return f'{periods}.size().to_frame("rows")' if self.is_by_line else self._figure(periods)

    def _by_period_sql(self) -> str:
        return 'count(*) AS "rows"' if self.is_by_line else self._sides_sql()

    def _periods(self, code: StepCode, check: str, axis: str, fits_bars: bool) -> None:
        say, units = code.say, dict.fromkeys(() if self.is_by_line else SIDES, self.measured.unit)
        code.record("_periods", "by_period", self._define(code, "variance_periods"), check, units)
        if self.is_brief or self.is_by_line:
            return
        labels = {"period": axis, **{side: capital(say.slots[side]) for side in SIDES}}
        options = {"kind": '"line"', "y": python(SIDES), "highlight": '"actual"'}
        if self.measured.adds_up and fits_bars:
            options = {"kind": '"bar"', "y": '"actual"', "target": '"plan"', "highlight": "False"}
        code.chart("_periods", self.title(say), labels, unless_empty='by_period["actual"]', **options)
