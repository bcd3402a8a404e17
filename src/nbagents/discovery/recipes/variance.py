"""Actual figures against their budget, plan, target or forecast, where there are both."""

from nbagents.discovery.recipes import movement
from nbagents.discovery.recipes.literals import python
from nbagents.discovery.recipes.paired_rows import SIDES, PairedRows
from nbagents.discovery.recipes.section import Section, Text
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows
from nbagents.discovery.recipes.timeline import Timeline
from nbagents.discovery.recipes.wording import Wording, capital

MOST_GROUPS = 15
MOST_BARS = 40


class Variance(PairedRows):
    key = "variance"
    is_brief: bool = False
    """Only the totals, for a further currency or line."""

    @property
    def stem(self) -> str:
        return f"{self.measured.stem}_against_plan"

    def wording(self, say: Wording) -> Wording:
        say = super().wording(say)
        actual, plan = say.slots["m"], say.measure(self.plan)
        if self.scenario:
            actual = say("sentence.when", what=say.label(self.labels[0]), at=actual)
            plan = say.label(self.labels[1])
        if conditions := self.measured.conditions:
            actual = say("metric.among", what=actual, who=say.who(conditions))
        say = movement.with_time(say, self.timeline) if self.timeline else say
        how = say(f"variance.{self.measured.field}")
        by = say.column(self.by) if self.by else ""
        return say.having(actual=actual, Actual=capital(actual), plan=plan, how=how, by=by)

    def task(self, say: Wording) -> str:
        return say("define.variance")

    def build(self, code: StepCode) -> None:
        code.load(rows := self._rows(code.tables))
        self._judge(code)
        unit, steps = self.measured.unit, self._queries()
        code.block(f"""
            compared, left_out = data.loc[is_compared, SIDES], data.loc[~is_compared, SIDES]
            sides = pd.DataFrame({{"figure": {self._figure("compared")}}})
            sides["rows_left_out"] = left_out.abs().gt(0).sum()""")
        code.add(*(['sides["left_out"] = left_out.sum().round(6)'] if self.measured.adds_up else []))
        left_out = ",\n    round(coalesce(sum({0}) FILTER (NOT is_compared), 0), 6) AS left_out"
        selects = (
            f"SELECT '{side}' AS side, {self._figure_sql(side)} AS figure,\n"
            f"    count(*) FILTER (NOT is_compared AND {side} <> 0) AS rows_left_out"
            f"{left_out.format(side) if self.measured.adds_up else ''}\nFROM _judged"
            for side in SIDES
        )
        check = rows.query("\nUNION ALL ".join(selects), **steps)
        units = dict.fromkeys(["figure", *(["left_out"] if self.measured.adds_up else [])], unit)
        code.record("", 'sides.rename_axis("side")', self._define(code, "variance"), check, units)
        if self.by:
            self._groups(code, rows)
        if self.timeline:
            self._over_time(code, rows, self.timeline)

    def _define(self, code: StepCode, key: str) -> str:
        return code.say.joined(code.say(f"define.{key}"), code.say("detail.compared"))

    def _figure(self, frame: str) -> str:
        return f"{frame}.{'sum().round(6)' if self.measured.adds_up else 'mean()'}"

    def _figure_sql(self, side: str) -> str:
        if self.measured.adds_up:
            return f"round(coalesce(sum({side}) FILTER (is_compared), 0), 6)"
        return f"avg({side}) FILTER (is_compared)"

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
        figures = ", ".join(f"{self._figure_sql(side)} AS {side}" for side in SIDES)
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

    def _over_time(self, code: StepCode, rows: StepRows, timeline: Timeline) -> None:
        say = code.say
        code.add("", f"""by_period = {self._figure('compared.groupby(data["period"])')}.tail(1000)""")
        if timeline.grain != "month":
            code.add(f'by_period.index = {timeline.named("by_period.index")}.rename("period")')
        figures = ", ".join(f"{self._figure_sql(side)} AS {side}" for side in SIDES)
        check = f"""
            SELECT {timeline.named_sql()} AS period, {figures}
            FROM _judged WHERE is_compared AND period IS NOT NULL GROUP BY 1 ORDER BY 1 DESC LIMIT 1000"""
        check, units = rows.query(check, **self._queries()), dict.fromkeys(SIDES, self.measured.unit)
        code.record("_periods", "by_period", self._define(code, "variance_periods"), check, units)
        if self.is_brief:
            return
        labels = {
            "period": movement.axis(say, timeline),
            **{side: capital(say.slots[side]) for side in SIDES},
        }
        options = {"kind": '"line"', "y": python(SIDES), "highlight": '"actual"'}
        if self.measured.adds_up and timeline.fits_bars(MOST_BARS):
            options = {"kind": '"bar"', "y": '"actual"', "target": '"plan"', "highlight": "False"}
        code.chart("_periods", self.title(say), labels, unless_empty='by_period["actual"]', **options)

    def write(self, section: Section) -> None:
        name, say = section.name(), section.sentence
        new, old = (f'{name}["{side}"].figure' for side in SIDES)
        section.holds = f"abs({new}) + abs({old}) > 0"
        section.notable = [f"{new} != {old}"]
        overall = [
            say(f"variance.{way}", f"{new} {sign} {old} and {test}", gap=gap, new=new, old=old)
            for way, sign in (("above", ">"), ("below", "<"))
            for test, gap in _gaps(section, new, old).items()
        ]
        overall.append(say("variance.same", f"{new} == {old}", new=new))
        left_out = []
        for side in SIDES:
            row = f'{name}["{side}"]'
            value: str = section.phrase("variance.rows", rows=f"{row}.rows_left_out")
            value = f"{row}.left_out" if self.measured.adds_up else value
            which = Text(section.say.slots[side])
            left_out.append(say("variance.left_out", f"{row}.rows_left_out > 0", value=value, name=which))
        span, latest = self._say_periods(section, self.timeline) if self.timeline else ("", "")
        leading, opposite = self._say_groups(section, new, old) if self.by else ([], [])
        section.summary.append(section.say.joined(*overall, span, *left_out, *leading))
        section.paragraph(*overall, span, *left_out, latest)
        if self.timeline:
            section.chart(section.titled("variance"), suffix="_periods")
        if self.by:
            section.paragraph(*leading, *opposite)
            groups = section.name("_groups")
            cut = say("variance.furthest", f"count({groups}) == {MOST_GROUPS}")
            caption = section.titled("breakdown", heading=Text(section.say("variance.axis")))
            section.chart(caption, cut, suffix="_groups")
            plain = self.wording(Wording(section.say.language)).slots
            headers = {"label": plain["by"], **{side: capital(plain[side]) for side in SIDES}}
            caption = section.titled("breakdown", heading=section.phrase("title.variance"))
            section.table("_groups", headers, section.say.joined(caption, cut), f", variance={SIDES}")

    def _say_periods(self, section: Section, timeline: Timeline) -> tuple[str, str]:
        """The sentences on which periods are compared, and on the latest."""
        name, say = section.name("_periods"), section.sentence
        first, last = f"bottom({name}.period)", f"top({name}.period)"
        at, row = movement.at(section, timeline, last), f"{name}[{last}]"
        span = section.say.joined(
            say("variance.span", f"count({name}) > 1", at=section.phrase("at.span", start=first, end=last)),
            say("variance.span", f"count({name}) == 1", at=at),
        )
        return span, say(
            "variance.latest", f"count({name}) > 1", at=at, new=f"{row}.actual", old=f"{row}.plan"
        )

    def _say_groups(self, section: Section, new: str, old: str) -> tuple[list[str], list[str]]:
        """The sentences on the group that is furthest in the direction of the whole, and in the other."""
        name, say = section.name("_groups"), section.sentence
        leading, opposite = list[str](), list[str]()
        for way, pick, sign in (("above", "top", ">"), ("below", "bottom", "<")):
            first = f"{pick}({name}.variance, 1)"
            row, is_its_way = f"{name}[{first}]", f"{new} {sign} {old}"
            is_off = f"count({name}) > 1 and {row}.variance {sign} 0"
            for test, gap in _gaps(section, f"{row}.actual", f"{row}.plan").items():
                for sentences, when in ((leading, is_its_way), (opposite, f"not ({is_its_way})")):
                    when = f"{is_off} and {test} and {when}"
                    sentences.append(say(f"variance.group_{way}", when, first=first, gap=gap))
            if self.measured.adds_up:
                part = f"share({row}.variance, {new} - {old})"
                when = f"{is_off} and {is_its_way} and {part}"
                leading.append(say("variance.share", f"{when} <= 100", share=f"fmt({part}, digits=0)"))
                leading.append(say("variance.offset", f"{when} > 100"))
        return leading, opposite


def _gaps(section: Section, new: str, old: str) -> dict[str, str]:
    """A variance under each condition: with its percentage, unless the plan gives that no base."""
    amount, has_base = f"abs({new} - {old})", f"{old} > 0 and {new} >= 0"
    both = section.phrase("sentence.when", what=amount, at=f"abs(change({new}, {old}))")
    return {has_base: both, f"not ({has_base})": amount}
