"""A change between two spans of time, split by segment, and into volume, mix and rate."""

from collections.abc import Sequence

from nbagents.discovery.recipes import movement
from nbagents.discovery.recipes.literals import python, sql
from nbagents.discovery.recipes.recipe import Recipe
from nbagents.discovery.recipes.section import Section, Text
from nbagents.discovery.recipes.segment_chance import chance_queries, mark_standing_out
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows
from nbagents.discovery.recipes.timeline import Timeline
from nbagents.discovery.recipes.wording import Wording
from nbagents.records.insights import ColumnPath
from nbagents.records.tables import Table
from nbagents.semantics.querying import CountedTables

PARTS = ("volume", "mix", "rate")
MAIN_SEGMENT = 50
"""The percentage of a change from which one segment is said to have made it."""
BEYOND_ITS_SIZE = 20
"""By how many points that must exceed its share of the rows."""
NEAR_NOTHING = 0.005
"""A change of less than this part of the figure is not shared out."""
LARGEST_SHARE = 200
"""Nor is one that is only what is left of larger changes that cancel out."""


class WhyItMoved(Recipe):
    key = "why_it_moved"
    timeline: Timeline
    by: ColumnPath | None = None
    tried_elsewhere: int = 0
    """The segments of the other columns that were tried. Each was a chance for one to stand out."""
    is_told: bool = False
    """Another step gives the change itself in the summary."""

    @property
    def stem(self) -> str:
        return f"why_{self.measured.stem}_moved"

    def wording(self, say: Wording) -> Wording:
        say = movement.with_time(super().wording(say), self.timeline)
        return say.having(by=say.column(self.by) if self.by else say("name.rows"))

    def phases(self, counted: CountedTables) -> str:
        """A query that lists the whole periods with their phases. Those don't depend on the segments."""
        rows = self._rows(list(counted.backend.tables.values()))
        query = rows.query("SELECT period, coalesce(phase, '') AS phase FROM _periods WHERE partial = 0")
        found = self.measured.rows_of(counted, query)
        days, phases = ([str(row[name]) for row in found] for name in ("period", "phase"))
        return (
            f"SELECT unnest({sql(days)}::DATE[]) AS period,"
            f" nullif(unnest({sql(phases)}::TEXT[]), '') AS phase, 0 AS partial"
        )

    def surprise(self, counted: CountedTables, phases: str) -> tuple[bool, float]:
        """Whether a segment stands out, and how far one's part of the change exceeds its part of the rows."""
        rows = self._rows(list(counted.backend.tables.values()))
        segments = self.measured.rows_of(counted, self._check(rows, _periods=phases))
        change, size = sum(row["change"] for row in segments), sum(row["size_before"] for row in segments)
        if not (change and size) or len(segments) < 2:
            return False, -1
        # Changes that cancel out would make any segment's part look large.
        moved = sum(abs(row["change"]) for row in segments) * (1 if change > 0 else -1)
        standing = [row for row in segments if row["stands_out"]]
        beyond = max(row["change"] / moved - row["size_before"] / size for row in standing or segments)
        return bool(standing), round(beyond, 9)

    def task(self, say: Wording) -> str:
        return say("define.segments" if self.by else "define.parts")

    def build(self, code: StepCode) -> None:
        measured, timeline = self.measured, self.timeline
        code.load(rows := self._rows(code.tables))
        figures = movement.figures_by_period(code, rows)
        movement.record_change(code, rows, timeline, figures, has_ends=bool(self.by))
        self._split(code)
        if self.by:
            mark_standing_out(code, measured, self.tried_elsewhere)
        units = dict.fromkeys(["change", *PARTS], measured.gap_unit)
        units |= dict.fromkeys(["before", "after"], measured.unit)
        definition = code.define("segments", "split", "stands_out" if self.by else "")
        code.record("", "segments", definition, self._check(rows), units)
        # Not a plain sum, which the guard on meanings would take for a level added up over time.
        sums = ", ".join(f"round(coalesce(avg({part}) * count({part}), 0), 6)" for part in PARTS)
        check = f"SELECT unnest({list(PARTS)}) AS part,\n    unnest([{sums}]) AS change\nFROM {code.stem}"
        parts = f'segments[{python(PARTS)}].sum().round(6).rename("change").rename_axis("part")'
        code.record("_parts", parts, code.define("parts", "split"), check, measured.gap_unit)
        if self.by:
            self._chart(code)

    def _rows(self, tables: Sequence[Table]) -> StepRows:
        rows = StepRows(self.measured, tables, self.timeline)
        if self.by:
            rows.group(self.by)
        return rows

    def _chart(self, code: StepCode) -> None:
        say, ends = code.say, {phase: f"{code.stem}_{phase}" for phase in ("earlier", "recent")}
        code.block(f"""
            start, end = change["{self.measured.field}"].reindex(["earlier", "recent"]).astype(float)
            # Without a figure for one of the spans, the steps have no totals to lie between.
            is_closed = abs(start + segments["change"].sum() - end) <= 1e-7 * max(abs(start), abs(end))""")
        heading = say.slots["heading"]
        if self.measured.is_a_period_s_total:
            heading = say("move.per", value=heading)
        labels = {"label": say.slots["by"], "change": heading}
        labels |= {name: say(f"axis.{phase}") for phase, name in ends.items()}
        code.chart(
            "",
            self.title(say),
            labels,
            unless_empty='is_closed and segments["change"]',
            kind='"waterfall"',
            y='"change"',
            ends=python(list(ends.values())),
            highlight='list(segments.index[segments["stands_out"] == 1].dropna()) or False',
        )

    def _split(self, code: StepCode) -> None:
        measured = self.measured
        code.add("")
        if not self.by:
            code.add('data["label"] = "all"')
        if measured.adds_up:
            code.add(movement.PHASE_OF_EACH_ROW)
        if measured.is_per_week:
            code.add('data["value"], data["weight"] = data["value"] * data["weeks"], 1 / data["weeks"]')
        elif not measured.is_weighted:
            code.add('data["weight"] = 1.0')
        if measured.adds_up:
            what, divisor, centre = "per period", "(phase == name).sum()", "0"
        else:
            what, divisor, centre = "as shares of the whole", 'rows["weight"].sum()', 'before["amount"].sum()'
        code.block(f"""

            def by_segment(name):
                \"""Each segment's size and amount in one phase, {what}.\"""
                rows = data[data["phase"] == name]
                sums = pd.DataFrame({{"size": rows["weight"], "amount": rows["value"] * rows["weight"]}})
                return sums.groupby(rows["label"], dropna=False).sum() / ({divisor} or np.nan)


            before, after = by_segment("earlier").align(by_segment("recent"), fill_value=0)
            growth = after["size"].sum() / (before["size"].sum() or np.nan)
            # A new segment has no earlier average, so all that it brings counts as mix.
            average = (before["amount"] / before["size"]).fillna(after["amount"] / after["size"])
            parts = pd.DataFrame({{"volume": before["amount"] * (growth - 1)}})
            parts["mix"] = (after["size"] - before["size"] * growth) * (average - {centre})
            parts["rate"] = after["amount"] - after["size"] * average
            parts["change"] = parts.sum(axis=1)
            # Where a part is nothing, rounding leaves a trace of the amounts.
            noise = 1e-9 * (before["amount"].abs().sum() + after["amount"].abs().sum())
            segments = parts.mask(parts.abs() < noise, 0)
            segments = segments.assign(size_before=before["size"], size_after=after["size"])""")
        for name in ("before", "after"):
            figure = f'{name}["amount"]' + ("" if measured.adds_up else f' / {name}["size"]')
            code.add(f'segments["{name}"] = {figure}')
        code.add('segments = segments.dropna(subset="volume") if growth > 0 else segments.head(0)')
        code.add('segments = segments.sort_values("change", ascending=False, kind="stable")')

    def _check(self, rows: StepRows, **known: str) -> str:
        measured = self.measured
        mass = "sum(weight)" if measured.is_weighted else "count(*)"
        average = "sum(value * weight) / sum(weight)" if measured.is_weighted else "avg(value)"
        source = "_data"
        if measured.is_per_week:
            mass, source = "count(*) / max(weeks)", "(SELECT * REPLACE (value * weeks AS value) FROM _data)"
        divisor = "(SELECT count(*) FROM _periods WHERE phase = _sums.phase)"
        centre, before, after = "0", "a0", "a1"
        if not measured.adds_up:
            divisor = "sum(sum(size)) OVER (PARTITION BY phase)"
            centre, before, after = "sum(a0) OVER ()", "a0 / nullif(n0, 0)", "a1 / nullif(n1, 0)"
        snapped = ",\n                ".join(
            f"CASE WHEN abs({part}) < noise THEN 0 ELSE {part} END AS {name}"
            for name, part in (*((p, p) for p in PARTS), ("change", "volume + mix + rate"))
        )
        select = f"""
            SELECT label, {snapped},
                n0 AS size_before, n1 AS size_after, {before} AS "before", {after} AS "after"
            FROM _parts WHERE growth > 0"""
        return rows.query(
            "SELECT * FROM _marked" if self.by else select,
            **known,
            _cells=f"""
                SELECT period, {"label" if self.by else "'all' AS label"}, count(*) AS n, {mass} AS mass,
                    {average} AS average, var_pop(value) AS variance,
                    avg(logs) AS log_average, var_pop(logs) AS log_variance
                FROM (SELECT *, sign(value) * ln(1 + abs(value)) AS logs FROM {source}) GROUP BY ALL""",
            _sums="""
                SELECT phase, label, mass AS size, mass * average AS amount
                FROM _cells JOIN _periods USING (period) WHERE phase IS NOT NULL""",
            _phases=f"""
                SELECT phase, label, sum(size) / {divisor} AS n,
                    avg(amount) * count(*) / {divisor} AS a
                FROM _sums GROUP BY phase, label""",
            _segments="""
                SELECT label,
                    coalesce(max(n) FILTER (phase = 'earlier'), 0) AS n0,
                    coalesce(max(a) FILTER (phase = 'earlier'), 0) AS a0,
                    coalesce(max(n) FILTER (phase = 'recent'), 0) AS n1,
                    coalesce(max(a) FILTER (phase = 'recent'), 0) AS a1
                FROM _phases GROUP BY label""",
            _scaled=f"""
                SELECT *, sum(n1) OVER () / nullif(sum(n0) OVER (), 0) AS growth, {centre} AS centre,
                    CASE WHEN n0 > 0 THEN a0 / n0 ELSE a1 / n1 END AS average,
                    1e-9 * sum(abs(a0) + abs(a1)) OVER () AS noise
                FROM _segments""",
            _parts="""
                SELECT *, a0 * (growth - 1) AS volume, (n1 - n0 * growth) * (average - centre) AS mix,
                    a1 - n1 * average AS rate
                FROM _scaled""",
            _split=select,
            **chance_queries(measured, self.tried_elsewhere),
        )

    def write(self, section: Section) -> None:
        measured, name, parts, say = self.measured, section.name(), section.name("_parts"), section.sentence
        new, old = movement.phase_figures(section, measured.field)
        section.holds = f"count({name}) > 0 and {new} != {old}"
        # A script that was edited before segments were held against chance names none.
        main, segments = self._say_segments(section) if "stands_out" in section.value() else ([], [])
        wanted = {"volume": measured.adds_up, "mix": bool(self.by), "rate": measured.how != "count"}
        shown = [
            section.phrase(f"why.{part}", value=f'{parts}["{part}"].change') for part in PARTS if wanted[part]
        ]
        split = (
            say("why.parts", parts=Text(section.say.listed(shown)))
            if len(shown) > 1 and wanted["rate"]
            else ""
        )
        change = movement.say_change(section, measured, self.timeline)
        section.summary.append(section.say.joined("" if self.is_told else change, *main))
        section.paragraph(change, *segments, split)
        section.chart(say("caption.change"))

    def _say_segments(self, section: Section) -> tuple[list[str], list[str]]:
        """The sentences on a segment that made most of the change, and then all those on segments."""
        measured, name, say = self.measured, section.name(), section.sentence
        new, old = movement.phase_figures(section, measured.field)
        standing, is_change = f"{name}.stands_out == 1", f"abs({new} - {old}) >= abs({old}) * {NEAR_NOTHING}"
        main, lesser = [], []
        for pick, moved in (("top", f"{new} > {old}"), ("bottom", f"{new} < {old}")):
            first = f"{pick}({name}[{standing}].change, 1)"
            row = f"{name}[{first}]"
            part = f"share({row}.change, {new} - {old})"
            slots = {
                "first": first,
                "share": f"fmt({part}, digits=0)",
                "old": f"{row}.before",
                "new": f"{row}.after",
                # In a summary it may follow another change, so it says which one it explains.
                "was": movement.rounded(section, measured, old, "_change"),
                "now": movement.rounded(section, measured, new, "_change"),
            }
            moved += f" and count({standing}) > 0 and {is_change} and {part} <= {LARGEST_SHARE}"
            moved += f" and abs({row}.after - {row}.before) >= 0"  # A new segment has no earlier average.
            # A segment that is most of the rows makes most of any change.
            size = f"share({row}.size_before, sum({name}.size_before))"
            is_main = f"{part} >= {MAIN_SEGMENT} and {part} > {size} + {BEYOND_ITS_SIZE}"
            if measured.is_a_period_s_total and section.value("_change")["periods"].max() > 1:
                slots |= {end: section.phrase("move.per", value=slots[end]) for end in ("old", "new")}
            main.append(say("why.main", f"{moved} and {is_main}", **slots))
            lesser.append(say("why.spread", f"{moved} and not ({is_main})", **slots))
        return main, [*main, *lesser, say("why.none", f"count({standing}) == 0 and {is_change}")]
