"""A finding over time, overall or inside a subgroup: a trend, a step or a burst."""

from typing import Literal, Self

from nbagents.discovery.recipes import movement
from nbagents.discovery.recipes.literals import python, slug, sql
from nbagents.discovery.recipes.measured import Measured, split_off_unit
from nbagents.discovery.recipes.section import Section
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows
from nbagents.discovery.recipes.timed_finding import TimedFinding
from nbagents.discovery.recipes.timeline import Timeline
from nbagents.discovery.recipes.typical_rows import record_typical
from nbagents.discovery.recipes.wording import Wording, label_text
from nbagents.errors import InputError
from nbagents.records.insights import Insight
from nbagents.records.reporting_period import DAYS_IN
from nbagents.semantics.querying import CountedTables

COMPARISONS = {"trend": "thirds", "step": "since", "burst": "during"}
PERIODS_SHOWN = 400
MOST_BARS = 80


class TimeFinding(TimedFinding):
    key = "time_finding"
    kind: Literal["trend", "step", "burst"]
    comparison = "_change", "phase", ("recent", "earlier")

    @classmethod
    def unweighed(cls, counted: CountedTables, insight: Insight) -> Self:
        per, where = split_off_unit(insight)
        measured = Measured.of(counted, insight.measure, insight.statistic, per)
        timeline = cls.timeline_of(counted, insight)
        return cls.model_validate(
            {"kind": insight.kind, "measured": measured, "where": where, "timeline": timeline}
        )

    @staticmethod
    def timeline_of(counted: CountedTables, insight: Insight) -> Timeline:
        """A trend has no dates of its own, so it goes by the period that reads best."""
        if insight.time is None:
            raise InputError("The finding names no column of dates.")
        grain = next((grain for grain in DAYS_IN if grain == insight.grain and insight.start), None)
        spans = {"compare": COMPARISONS[insight.kind], "start": insight.start[:10], "end": insight.end[:10]}
        return Timeline.of(counted, insight.measure.table, insight.time, grain).model_copy(update=spans)

    @property
    def stem(self) -> str:
        scope = [slug(label_text(condition.label), "group") for condition in self.where[:1]]
        return "_".join([*scope, self.measured.stem, self.kind])

    def wording(self, say: Wording) -> Wording:
        say = say.about(self.measured, [*self.measured.conditions, *self.where])
        return movement.with_time(say, self.timeline)

    def claim(self, say: Wording) -> str:
        return say(f"found.{self.kind}_{self.direction}")

    def task(self, say: Wording) -> str:
        return say.joined(
            say("define.change"),
            say(f"detail.{self.timeline.comparison_key}", start=self.timeline.start, end=self.timeline.end),
        )

    def build(self, code: StepCode) -> None:
        measured, timeline, field, say = self.measured, self.timeline, self.measured.field, code.say
        rows, is_split = StepRows(measured, code.tables, timeline), bool(self.where)
        if is_split:
            rows.flag("inside", self.where)
        code.load(rows)
        figures = movement.figures_by_period(code, rows, is_split=is_split)
        movement.record_change(code, rows, timeline, figures, is_split=is_split)
        if self.can_be_swayed:
            self._record_typical(code, rows)

        columns, shown, limit = [field, "rest"] if is_split else [field], ":", ""
        if timeline.start and timeline.length > PERIODS_SHOWN:
            start, after = timeline.start, PERIODS_SHOWN // 2
            shown = f": pd.Period({python(start)}, {timeline.frequency}) + {after}"
            limit = f" WHERE period <= {sql(start)}::DATE + INTERVAL {after} {timeline.grain.upper()}"
        code.add("", f"table = periods.loc[{shown}, {python([*columns, 'partial'])}].tail({PERIODS_SHOWN})")
        if self._has_bars:
            code.add("is_found = table.index.isin(recent)")
        if timeline.grain != "month":
            code.add(f'table.index = {timeline.named("table.index")}.rename("period")')
        check = f"""
            SELECT {timeline.named_sql()} AS period, {", ".join(columns)}, partial
            FROM _figures{limit} ORDER BY 1 DESC LIMIT {PERIODS_SHOWN}"""
        definition = code.define("periods", "rest" if is_split else "", "partial")
        units = dict.fromkeys(columns, measured.unit)
        code.record("", "table", definition, rows.query(check, _figures=figures), units, is_key=False)
        labels = {"period": movement.axis(say, timeline), field: say.slots["heading"]}
        options = {"kind": '"line"', "y": python(field), "faint": 'table.index[table["partial"] == 1]'}
        options["highlight"] = "table.index[is_found]" if self._has_bars else "False"
        if self._has_bars:
            options["kind"] = '"bar"'
        elif is_split and not measured.adds_up:
            options |= {"y": python(columns), "highlight": python(field)}
            labels |= {field: say.who(self.where), "rest": say("name.others")}
        code.chart("", say("title.trend"), labels, unless_empty=f'table["{field}"]', **options)

    def _record_typical(self, code: StepCode, rows: StepRows) -> None:
        recent, earlier = (
            f'data["phase"].eq("{phase}")' + (' & data["inside"]' if self.where else "")
            for phase in ("recent", "earlier")
        )
        sided = f"""
            SELECT *, CASE phase WHEN 'recent' THEN 'inside' WHEN 'earlier' THEN 'rest' END AS side
            FROM _data JOIN _periods USING (period){" WHERE inside" if self.where else ""}"""
        record_typical(code, rows, (recent, earlier), sided, {})

    @property
    def _has_bars(self) -> bool:
        return self.measured.adds_up and self.timeline.fits_bars(MOST_BARS)

    def write(self, section: Section) -> None:
        measured, say = self.measured, section.sentence
        section.holds = self.still_apart(section, *movement.phase_figures(section, measured.field))
        found = movement.say_change(
            section, measured, self.timeline, way="" if self.is_turned else self.direction
        )
        rest = ""
        if self.where:
            new, old = movement.phase_figures(section, "rest")
            figures = {"new": new, "old": old}
            figures = {
                slot: movement.rounded(section, measured, text, "_change") for slot, text in figures.items()
            }
            rest = say("move.rest", f"abs({new} - {old}) >= 0", **figures)
        extremes = self.state(section, found, rest)
        marked = say("caption.marked") if self._has_bars else ""
        section.chart(say("caption.periods"), marked, extremes, movement.mention_partial(section))
