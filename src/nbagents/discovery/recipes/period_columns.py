"""The trend of a measure that has a column for each period."""

from contextlib import suppress

from nbagents.discovery.recipes import movement, period_leap
from nbagents.discovery.recipes.literals import python, sql
from nbagents.discovery.recipes.recipe import Recipe
from nbagents.discovery.recipes.section import NotRecorded, Section
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import loading
from nbagents.discovery.recipes.timeline import FEW_LABELS
from nbagents.discovery.recipes.wording import Wording
from nbagents.semantics.outline import names_a_month
from nbagents.sources.snapshots.duckdb_sql import quoted

STANDARD_ERRORS = 2.5


class PeriodColumns(Recipe):
    key = "period_columns"
    columns: list[str]
    """Oldest first."""

    @property
    def stem(self) -> str:
        return f"{self.measured.field}_by_period"

    @property
    def _are_months_of_a_year(self) -> bool:
        """A quarter or a year among them would count its months again."""
        return len(self.columns) <= 12 and all(map(names_a_month, self.columns))

    @property
    def _can_leap(self) -> bool:
        """It takes enough periods, and a year among months would be a leap of its own."""
        are_alike = len(set(map(names_a_month, self.columns))) == 1
        return are_alike and len(self.columns) > period_leap.FEWEST_CHANGES

    def wording(self, say: Wording) -> Wording:
        return say.about(self.measured, name=say("name.value"))

    def title(self, say: Wording) -> str:
        return say("title.trend")

    def task(self, say: Wording) -> str:
        return say("define.period_columns")

    def build(self, code: StepCode) -> None:
        measured, field, per = self.measured, self.measured.field, self.measured.measure.per
        table = code.table(measured.measure.table)
        apart = per.column if per else ""
        names = [name for name in period_leap.row_names(table, measured) if self._can_leap and name != apart]
        others = [python(name) for name in dict.fromkeys([apart, measured.sign, *names]) if name]
        source, columns = quoted(table.name), f"[*PERIODS, {', '.join(others)}]" if others else "PERIODS"
        code.add(f"PERIODS = {python(self.columns)}", "", f"data = {loading(table, columns, [])}")
        if per and measured.only is not None:
            code.add(f"data = data[data[{python(per.column)}].isin({python([measured.only])})]")
            source += f" WHERE {quoted(per.column)} = {sql(measured.only)}"
        if names:
            code.add(f"named = data[{python(names)}]")
        values = [f"{quoted(name)}::DOUBLE" for name in self.columns]
        if measured.sign:
            negative = measured.negative
            code.add(f"signs = np.where(data[{python(measured.sign)}].isin({python(negative)}), -1, 1)")
            code.add("data = data[PERIODS].mul(signs, axis=0)")
            sign = f"if({quoted(measured.sign)} IN ({', '.join(map(sql, negative))}), -1, 1)"
            values = [f"({sign} * {value})" for value in values]
        code.block(f"""
            data = data[PERIODS].astype(float).where(np.isfinite)
            periods = pd.DataFrame({{"{field}": data.{"sum(min_count=1)" if measured.adds_up else "mean()"}}})
            periods = periods.assign(rows=data.count(), place=range(1, len(PERIODS) + 1))
            periods = periods.rename_axis("period")""")
        figures = ", ".join(
            f"{'sum' if measured.adds_up else 'avg'}({v}) FILTER (isfinite({v}))" for v in values
        )
        check = (
            f"SELECT unnest({sql(self.columns)}) AS period,\n    unnest([{figures}]) AS {field},\n"
            f'    unnest([{", ".join(f"count(*) FILTER (isfinite({v}))" for v in values)}]) AS "rows",\n'
            f"    unnest(range(1, {len(values) + 1})) AS place\nFROM {source}"
        )
        code.record("", "periods", code.define("period_columns"), check, {field: measured.unit})
        scaled = "*" if measured.adds_up else "/"
        code.block(f"""
            # The rows' own changes show how far the figure could move by chance.
            moves = (data[PERIODS[-1]] - data[PERIODS[-2]]).dropna()
            usual = {STANDARD_ERRORS} * moves.std() {scaled} np.sqrt(len(moves))""")
        check = (
            f"SELECT round({STANDARD_ERRORS} * stddev_samp(move) {scaled} sqrt(count(*)), 6)\n"
            f"FROM (SELECT {values[-1]} - {values[-2]} AS move FROM {source}) WHERE isfinite(move)"
        )
        definition = code.define("usual", "paired", times=STANDARD_ERRORS)
        code.record("_usual", "round(usual, 6)", definition, check, measured.gap_unit)
        if self._can_leap:
            period_leap.record_leap(code, measured)
        if names:
            period_leap.record_row(code, measured, names, ", ".join(values), source)
        code.chart(
            "",
            self.title(code.say),
            {"period": code.say("axis.period"), field: code.say.slots["heading"]},
            unless_empty=f'periods["{field}"]',
            kind='"bar"' if measured.adds_up and len(values) <= FEW_LABELS else '"line"',
            highlight="periods.index[-1:]",
        )

    def write(self, section: Section) -> None:
        name, field, say = section.name(), self.measured.field, section.sentence
        section.holds = f"count({name}) > 1"
        last, before, first = f"top({name}.place)", f"top({name}.place, 2)", f"bottom({name}.place)"
        new = f"{name}[{last}].{field}"

        def against(period: str, *tests: str) -> str:
            old = f"{name}[{period}].{field}"
            slots = {"new": new, "recent": section.phrase("at.period", at=last)}
            slots |= {"old": old, "earlier": section.phrase("at.period", at=period)}
            return movement.say_move(section, self.measured, new, old, list(tests), slots)

        leap, untold = "", []
        with suppress(NotRecorded):
            leap, ends = period_leap.say_leap(section, self.measured), section.name("_leap")
            # The latest change may be that very one.
            untold = [f"(count({ends}) == 0 or max({ends}.place) < max({name}.place))"]
        is_usual = f"0 < abs({new} - {name}[{before}].{field}) <= {section.name('_usual')}"
        latest, usual = against(before, *untold), say("move.usual", " and ".join([*untold, is_usual]))
        # The lines of a statement are no sample, so their spread says nothing of what is usual.
        usual = "" if self.measured.sign else usual
        to_date = ""
        if self.measured.sign and self.measured.adds_up and self._are_months_of_a_year:
            to_date = say("trend.to_date", start=first, end=last, value=f"sum({name}.{field})")
        section.summary += [to_date, leap, section.say.joined(latest, usual)]
        section.notable += [section.holds] if to_date else []
        section.paragraph(leap, latest, usual, against(first, f"count({name}) > 2"), to_date)
        section.chart(section.titled("trend"))
        uneven = f"max({name}.rows) > min({name}.rows)"
        section.limits.append(say("trend.uneven", uneven, low=f"min({name}.rows)", high=f"max({name}.rows)"))
