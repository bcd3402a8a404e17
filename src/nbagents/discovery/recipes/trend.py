"""A figure by period, and whether its latest change goes beyond the usual variation."""

import inspect

from nbagents.discovery.recipes import movement
from nbagents.discovery.recipes.recipe import Recipe
from nbagents.discovery.recipes.section import Section
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows
from nbagents.discovery.recipes.timeline import Timeline
from nbagents.discovery.recipes.wording import Wording
from nbagents.semantics.querying import CountedTables

UNUSUAL = 3.5
"""Times the typical change from one period to the next. Noise goes beyond it about once in a hundred."""
USUAL_PART = 0.5
"""Of that, the most that is called usual."""
COMMON = 0.9
"""Nor is a change usual if more than this part of the earlier ones fell short of it, in its direction."""
DRIFT = 1.5
"""Times that, a figure's range shows that it has wandered, though no single change was unusual."""
FEWEST_CHANGES = 4


class Trend(Recipe):
    key = "trend"
    timeline: Timeline

    @property
    def stem(self) -> str:
        return f"{self.measured.stem}_by_{self.timeline.grain}"

    def wording(self, say: Wording) -> Wording:
        return movement.with_time(super().wording(say), self.timeline)

    def has_moved(self, counted: CountedTables) -> bool:
        rows = self.preview(counted, "_change", "_usual")
        phases = {row["phase"]: row[self.measured.field] for row in rows}
        new, old = phases.get("recent"), phases.get("earlier")
        if new is None or old is None:
            return False
        usual = rows[0]["usual"]
        return usual is not None and bool(abs(new - old) > usual)

    def task(self, say: Wording) -> str:
        return say("define.periods")

    def build(self, code: StepCode) -> None:
        measured, timeline, field = self.measured, self.timeline, self.measured.field
        rows = StepRows(measured, code.tables, timeline)
        code.load(rows)
        figures = movement.figures_by_period(code, rows)
        code.add(f'table = periods[["{field}", "rows", "partial"]].tail(1000)')
        has_bars = measured.adds_up and timeline.fits_bars()
        if has_bars:
            code.add("is_recent = table.index.isin(recent)")
        if timeline.grain != "month":
            code.add(f'table.index = {timeline.named("table.index")}.rename("period")')
        check = f"""
            SELECT {timeline.named_sql()} AS period, {field}, n AS "rows", partial
            FROM _figures ORDER BY 1 DESC LIMIT 1000"""
        definition = code.define("periods", "partial")
        code.record("", "table", definition, rows.query(check, _figures=figures), {field: measured.unit})
        check = f"SELECT period, {field} FROM {code.stem} WHERE partial = 0"
        full = f'table.loc[table["partial"] == 0, ["{field}"]]'
        code.record("_full", full, code.define("full", "partial"), check, measured.unit)
        movement.record_change(code, rows, timeline, figures)
        self._usual(code)
        self._common(code)
        movement.record_largest_swing(code, rows)
        if measured.only is not None and not measured.has_flows:
            code.add(
                "",
                f"""each = ({rows.figure('["period", "unit"]', "all_units")})""",
                f'each = each.rename("{field}").reset_index()',
            )
            periods = f'pd.PeriodIndex(each["period"], freq={timeline.frequency})'
            code.add(f'each["period"] = {timeline.named(periods)}')
            check = f"""
                SELECT {timeline.named_sql()} AS period, unit, {rows.figure_sql()} AS {field} FROM _all_units
                WHERE period IS NOT NULL AND unit IS NOT NULL GROUP BY ALL
                ORDER BY 1 DESC, 2 DESC LIMIT 1000"""
            table = 'each.set_index(["period", "unit"]).tail(1000)'
            code.record("_by_unit", table, code.say("define.each_unit"), rows.query(check))
        code.chart(
            "",
            self.title(code.say),
            {"period": movement.axis(code.say, timeline), field: code.say.slots["heading"]},
            unless_empty=f'table["{field}"]',
            kind='"bar"' if has_bars else '"line"',
            faint='table.index[table["partial"] == 1]',
            highlight="table.index[is_recent]" if has_bars else "False",
        )

    def _usual(self, code: StepCode) -> None:
        field = self.measured.field
        code.block(f"""
            # How far the figure moved from one whole period to the next, before the latest.
            moves = table.loc[table["partial"] == 0, "{field}"].diff().iloc[:-1].dropna()
            usual = {UNUSUAL} * np.sqrt((moves**2).mean() / max(len(recent), 1))""")
        check = (
            f"WITH _moves AS (\n    SELECT {field} - lag({field}) OVER (ORDER BY period) AS move\n"
            f"    FROM {code.stem}_full QUALIFY period < max(period) OVER ()\n)\n"
            f"SELECT CASE WHEN count(move) >= {FEWEST_CHANGES} THEN round({UNUSUAL} * sqrt(avg(move * move)\n"
            f"    / coalesce((SELECT periods FROM {code.stem}_change WHERE phase = 'recent'), 1)), 6)\n"
            "    END AS usual\nFROM _moves"
        )
        value = f"round(usual, 6) if len(moves) >= {FEWEST_CHANGES} else None"
        code.record(
            "_usual", value, code.define("usual", "usual", times=UNUSUAL), check, self.measured.gap_unit
        )

    def _common(self, code: StepCode) -> None:
        """A fall on last year is usual only if there have been such falls on the year before."""
        field, lag, width = self.measured.field, self.timeline.lag, self.timeline.width
        rolling = f".rolling({width}).mean()" if width > 1 else ""
        code.block(f"""
            # The earlier changes over spans like the latest, counted in its direction.
            then, now = change["{field}"].reindex(["earlier", "recent"]).astype(float)
            levels = table.loc[table["partial"] == 0, "{field}"].astype(float){rolling}
            alike = levels.diff({lag}).iloc[:-{width}].dropna() * (-1 if now - then < -1e-6 else 1)""")
        check = inspect.cleandoc(f"""
            WITH _levels AS (
                SELECT period,
                    CASE WHEN count({field}) OVER span = {width} THEN avg({field}) OVER span END AS level
                FROM {code.stem}_full WINDOW span AS (ORDER BY period ROWS {width - 1} PRECEDING)
            ), _alike AS (
                SELECT level - lag(level, {lag}) OVER (ORDER BY period) AS move
                FROM _levels QUALIFY row_number() OVER (ORDER BY period DESC) > {width}
            ), _latest AS (
                SELECT max({field}) FILTER (phase = 'recent')
                    - max({field}) FILTER (phase = 'earlier') AS latest
                FROM {code.stem}_change
            )
            SELECT CASE WHEN count(move) >= {FEWEST_CHANGES}
                THEN round(quantile_cont(if(latest < -1e-6, -move, move), {COMMON}), 6) END AS common
            FROM _alike, _latest""")
        value = f"round(alike.quantile({COMMON}), 6) if len(alike) >= {FEWEST_CHANGES} else None"
        code.record("_common", value, code.define("common"), check, self.measured.gap_unit, is_key=False)

    def write(self, section: Section) -> None:
        measured, timeline, say = self.measured, self.timeline, section.sentence
        name, full, usual = section.name(), section.name("_full"), section.name("_usual")
        section.holds = f"count({name}) > 1"
        new, old = movement.phase_figures(section, measured.field)
        beyond, column = f"abs({new} - {old}) > {usual}", f"{full}.{measured.field}"
        section.summary.append(movement.say_change(section, measured, timeline, beyond))
        is_turn = f"{section.name('_common')} < 0 and {new} != {old}"  # Nearly all went the other way.
        section.summary.append(
            movement.say_change(section, measured, timeline, f"{is_turn} and not ({beyond})")
        )
        extremes = {"peak": movement.at(section, timeline, f"top({column}, 1)"), "high": f"max({column})"}
        extremes |= {
            "trough": movement.at(section, timeline, f"bottom({column}, 1)"),
            "low": f"min({column})",
        }
        drifts = f"max({column}) - min({column}) > {usual} * {DRIFT}"
        # More leave as more are there, which only the scan allows for.
        is_of_leavers = measured.how == "count" and timeline.is_of_ends
        section.notable = [beyond] if is_of_leavers else [beyond, drifts, is_turn]
        is_record = movement.beyond_all_swings(section, new, old)
        # The margin is for the rounding of a figure that moves in equal steps.
        is_usual = f"abs({new} - {old}) <= min({section.name('_common')} * 1.01, {usual} * {USUAL_PART})"
        is_within = f"{new} != {old} and not ({beyond}) and not ({is_record})"
        section.aside += [] if is_of_leavers else [say("trend.range", drifts, **extremes)]
        section.paragraph(
            say("trend.range", f"count({full}) > 2 and max({column}) > min({column})", **extremes),
            movement.say_change(section, measured, timeline),
            say("move.unusual", beyond),
            say("move.record", f"{is_record} and not ({beyond})") if timeline.lag == 1 else "",
            say("move.usual", f"{is_within} and {is_usual}"),
            say("move.unclear", f"{is_within} and not ({is_usual})"),
            say("move.unknown", f"{new} != {old} and count({full}) < {FEWEST_CHANGES + 2}"),
        )
        section.chart(say("caption.periods"), movement.mention_partial(section))
