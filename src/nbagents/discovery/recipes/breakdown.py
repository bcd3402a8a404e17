"""A figure for each group, and whether the groups differ by more than chance would have them."""

from contextlib import suppress
from functools import partial

from nbagents.discovery.recipes.recipe import Recipe
from nbagents.discovery.recipes.section import NotRecorded, Section, Text
from nbagents.discovery.recipes.sifted_rows import Cases, SiftedRows
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows
from nbagents.discovery.recipes.unevenness import record_unevenness
from nbagents.discovery.recipes.wording import Wording, group_stem
from nbagents.records.insights import ColumnPath

MOST_GROUPS = 200
BARS = 15
SLIGHT = 0.05
"""A lead that is a smaller part of the leader's total is none, even with one row to a group."""
NEAR = 0.1
"""No larger gap is called usual."""
USUAL_PART = 0.75
"""Nor is one beyond this part of two totals' margins, which is at most 1.6 standard errors of the gap."""
# In standard errors. Averages need more, since the two that lie furthest apart are compared.
TOTAL_MARGIN, AVERAGE_MARGIN = 1.5, 2.5


class Breakdown(Recipe):
    key = "breakdown"
    by: ColumnPath
    time: ColumnPath | None = None
    """With it, shares are also given for each half of the time."""
    is_year: bool = False
    is_ordered: bool = False
    """The groups have an order of their own, as classes and age bands do."""
    has_extremes: bool = False
    """A few extreme values sway its figures, so they are also given without those."""

    @property
    def stem(self) -> str:
        return f"{self.measured.stem}_by_{group_stem(self.by)}"

    def wording(self, say: Wording) -> Wording:
        say = super().wording(say)
        return say.having(by=say.column(self.by))

    def task(self, say: Wording) -> str:
        return say("define.groups")

    def build(self, code: StepCode) -> None:
        measured, field = self.measured, self.measured.field
        rows = SiftedRows(measured, code.tables)
        blank = "_too_few" if rows.group(self.by) else "_blank"
        if self.time and self.is_year:
            rows.label("day", self.time, "{}.astype(float)", "{}")
        elif self.time:
            rows.label("day", self.time, "{}.dt.normalize()", "{}::DATE")
        code.load(rows)
        self._groups(code, rows)
        check = rows.query("SELECT count(*) FROM _data WHERE label IS NULL")
        code.record(blank, 'data["label"].isna().sum()', code.say(f"define.{blank[1:]}"), check, is_key=False)
        if measured.only is not None and blank == "_blank":
            check = f"""
                SELECT unit, label, {rows.figure_sql()} AS {field} FROM _all_units
                WHERE unit IS NOT NULL AND label IS NOT NULL GROUP BY ALL ORDER BY 1, 2 LIMIT 1000"""
            table = f"""({rows.figure('["unit", "label"]', "all_units")}).rename("{field}").head(1000)"""
            code.record("_by_unit", table, code.say("define.each_unit"), rows.query(check))
        labels = {"label": code.say.slots["by"], field: code.say.slots["heading"]}
        if not self.has_extremes:
            self._find(code)
        options = {"top": str(BARS), "highlight": "False" if self.has_extremes else "found"}
        code.chart("", self.title(code.say), labels, unless_empty=f'groups["{field}"]', **options)
        if self.has_extremes:
            without = rows.sift(code)
            if not measured.is_of_people:  # The difference would be one person's figure.
                self._groups(without, rows)

    def _groups(self, code: StepCode, rows: StepRows) -> None:
        measured, field, unit = self.measured, self.measured.field, self.measured.unit
        code.add('values = data.groupby("label")["value"]')
        figure = rows.figure('"label"') if measured.is_weighted else rows.figure_of("values")
        code.add(f'groups = pd.DataFrame({{"{field}": {figure}, "rows": values.size()}})')
        check = (self._totals if measured.adds_up else self._averages)(code, rows)
        if not self.is_ordered:
            code.add(f'groups = groups.sort_values("{field}", ascending=False, kind="stable")')
        units = {field: unit, "margin": measured.gap_unit}
        units |= {"share": "%"} if measured.adds_up else {}
        units |= {"average": unit} if measured.how == "sum" else {}
        units |= {"share_before": "%", "share_after": "%", "shift": "pp"} if self.time else {}
        details = ["shares" if measured.adds_up else "", "margin", "halves" if self.time else ""]
        slots = {
            "times": TOTAL_MARGIN if measured.adds_up else AVERAGE_MARGIN,
            "date": self.time and self.time.column,
        }
        code.record("", "groups", code.define("groups", *details, **slots), check, units)
        if not measured.adds_up:
            record_unevenness(code, rows)

    def _find(self, code: StepCode) -> None:
        """The groups that the sentences name."""
        if self.measured.adds_up:
            code.block(f"""
                two = groups.nlargest(2, "total")
                lead = two["total"].max() - two["total"].min()
                is_clear = lead > max(two["margin"].sum(), abs(two["total"].max()) * {SLIGHT})
                found = two.index[: 1 if is_clear else 2]""")
        else:
            code.block("""
                lower, upper = groups["average"] - groups["margin"], groups["average"] + groups["margin"]
                found = [lower.idxmax()] if lower.max() > upper.min() else []""")

    def _totals(self, code: StepCode, rows: StepRows) -> str:
        has_average = self.measured.how == "sum"
        if has_average:
            code.add('groups["average"] = values.mean()')
        code.block(f"""
            # A share means nothing once a part is negative.
            has_shares = groups["total"].min() >= 0 and data["value"].sum() > 0
            groups["share"] = groups["total"] / data["value"].sum() * 100 if has_shares else np.nan
            # Chance moves a total through its values, and through its rows unless all groups have as many.
            spread = values.var(ddof=0) + values.mean() ** 2 * (groups["rows"].nunique() > 1)
            groups["margin"] = ({TOTAL_MARGIN} * np.sqrt(spread * groups["rows"])).round(6)""")
        halves, shifts = "", ""
        if self.time:
            code.block("""
                since_first, until_last = data["day"] - data["day"].min(), data["day"].max() - data["day"]
                early = data["value"].where(since_first <= until_last, 0)
                late = data["value"].where(since_first > until_last, 0)
                halves = pd.DataFrame({"share_before": early, "share_after": late})
                for name, sums in halves.groupby(data["label"]).sum().items():
                    whole = halves[name].sum()
                    groups[name] = sums / whole * 100 if has_shares and whole > 0 else np.nan
                groups["shift"] = (groups["share_after"] - groups["share_before"]).round(9)""")
            halves = f""",
                {rows.figure_sql("day - first_day <= last_day - day")} AS early,
                {rows.figure_sql("day - first_day > last_day - day")} AS late"""
            shifts = """,
                CASE WHEN has_shares AND all_early > 0 THEN early / all_early * 100 END AS share_before,
                CASE WHEN has_shares AND all_late > 0 THEN late / all_late * 100 END AS share_after,
                round(share_after - share_before, 9) AS shift"""
        ends = ", (SELECT min(day) AS first_day, max(day) AS last_day FROM _data)" if self.time else ""
        groups = f"""
            SELECT label, {rows.figure_sql()} AS total, avg(value) AS average, count(*) AS n,
                var_pop(value) AS variance{halves}
            FROM _data{ends} GROUP BY label"""
        half_sums = ", sum(early) AS all_early, sum(late) AS all_late" if self.time else ""
        overall = f"""
            SELECT sum(total) AS whole,
                min(total) FILTER (label IS NOT NULL) >= 0 AND whole > 0 AS has_shares,
                (count(DISTINCT n) FILTER (label IS NOT NULL) > 1)::INTEGER AS is_uneven{half_sums}
            FROM _groups"""
        check = f"""
            SELECT label, total, n AS "rows",{" average," if has_average else ""}
                CASE WHEN has_shares THEN total / whole * 100 END AS share,
                round({TOTAL_MARGIN} * sqrt((variance + average * average * is_uneven) * n), 6)
                    AS margin{shifts}
            FROM _groups, _overall WHERE label IS NOT NULL"""
        return rows.query(check, _groups=groups, _overall=overall)

    def _averages(self, code: StepCode, rows: StepRows) -> str:
        code.add("# How far chance could move an average, from the spread within the groups.")
        if self.measured.is_weighted:
            code.block("""
                squares = (data["value"] - data["label"].map(groups["average"]).astype(float)) ** 2
                weights = data["weight"].where(squares.notna())
                spread = (squares * weights).sum() / weights.sum()
                size = weights.groupby(data["label"]).sum() ** 2
                size /= (weights**2).groupby(data["label"]).sum()""")
            spread = "sum(pow(value - average, 2) * weight) / sum(weight)"
            size = "pow(sum(weight), 2) / sum(weight * weight)"
        else:
            code.add('spread = ((data["value"] - values.transform("mean")) ** 2).mean()')
            code.add('size = groups["rows"]')
            spread, size = "avg(pow(value - average, 2))", "count(*)"
        code.add(f'groups["margin"] = ({AVERAGE_MARGIN} * np.sqrt(spread / size)).round(6)')
        return rows.query(
            f"""
            SELECT label, average, n AS "rows", round({AVERAGE_MARGIN} * sqrt(spread / size), 6) AS margin
            FROM _groups, _spread""",
            _groups=f"""
                SELECT label, {rows.figure_sql()} AS average, count(*) AS n, {size} AS size
                FROM _data WHERE label IS NOT NULL GROUP BY label""",
            _spread=f"SELECT {spread} AS spread FROM _data JOIN _groups USING (label)",
        )

    def write(self, section: Section) -> None:
        section.holds = f"count({section.name()}) > 1"
        cases = Cases.of(section) if self.has_extremes else None
        clear, leads, close = self._ranking(cases.plain if cases else section)
        caption = section.titled("breakdown")
        if cases:
            clear, leads, close = self._with_extremes(cases, clear, leads, close)
            caption = section.say.joined(caption, cases.drawn)
        section.telling, section.notable = clear, [] if self.measured.adds_up else [clear]
        section.summary.append(leads)
        section.paragraph(leads, close)
        section.chart(caption)
        if (per := self.measured.measure.per) and not self.measured.is_of_people:
            plain = self.wording(Wording(section.say.language)).about(self.measured, [])
            headers = {
                "unit": plain.column(per),
                "label": plain.slots["by"],
                self.measured.field: plain.slots["heading"],
            }
            section.table(
                "_by_unit", headers, section.sentence("caption.each_unit", per=Text(section.say.column(per)))
            )
        for why in ("blank", "too_few"):
            with suppress(NotRecorded):
                rows = section.name(f"_{why}")
                section.limits.append(section.sentence(f"breakdown.{why}", f"{rows} > 0", rows=rows))

    def _ranking(self, section: Section) -> tuple[str, str, str]:
        """The condition that a group stands out, the sentences for when one does, and those for when not."""
        name, say = section.name(), section.sentence
        if self.measured.adds_up:
            first, second = f"top({name}.total, 1)", f"top({name}.total, 2)"
            high, low = f"{name}[{first}].total", f"{name}[{second}].total"
            # Totals whose margins don't touch differ by about two standard errors of their difference.
            margins = f"{name}[{first}].margin + {name}[{second}].margin"
            beyond, usual = f"{high} - {low} > {margins}", f"{high} - {low} <= ({margins}) * {USUAL_PART}"
            clear = f"{beyond} and {high} - {low} > abs({high}) * {SLIGHT}"
            last = f"bottom({name}.total, 1)"
            ends = {"first": first, "high": high, "last": last, "low": f"min({name}.total)"}
            high, low = section.to_the_cent(high, ""), section.to_the_cent(low, "")
            slots = {"first": first, "second": second, "high": high, "low": low}
            shared = f"count({name}.share) > 0"
            leads = [
                say("breakdown.share", f"{clear} and {shared}", share=f"{name}[{first}].share", **slots),
                say("breakdown.apart", f"{clear} and not ({shared})", **ends),
            ]
            # Rows of unlike size make a wide margin, so a large gap within it is only stated.
            near = f"{high} - {low} <= abs({high}) * {NEAR}"
            close = section.say.joined(
                say("breakdown.close", f"{usual} and {near}", **slots),
                say("breakdown.close_unclear", f"not ({usual}) and not ({beyond}) and {near}", **slots),
                say("breakdown.apart", f"not ({clear}) and ({beyond} or not ({near}))", last=second, **slots),
            )
            if self.measured.how == "level":  # One count doesn't show how a level usually varies.
                close = say("breakdown.apart", f"not ({clear})", last=second, **slots)
        else:
            lower, upper = f"{name}.average - {name}.margin", f"{name}.average + {name}.margin"
            first, last, clear = f"top({lower}, 1)", f"bottom({upper}, 1)", f"max({lower}) > min({upper})"
            ends = {"high": f"{name}[{first}].average", "low": f"{name}[{last}].average"}
            leads = [say("breakdown.apart", clear, first=first, last=last, **ends)]
            ends = {"low": f"min({name}.average)", "high": f"max({name}.average)"}
            alike = f"{section.name('_unevenness')} < 1"
            close = section.say.joined(
                say("breakdown.alike", f"not ({clear}) and {alike}", **ends),
                say("breakdown.unclear", f"not ({clear}) and not ({alike})", **ends),
            )
        return clear, section.say.joined(*leads), close

    def _with_extremes(self, cases: Cases, clear: str, leads: str, close: str) -> tuple[str, str, str]:
        """Adds the sentences for extreme values, in which only the other rows can make a group stand out."""
        counted, joined = cases.counted, cases.counted.say.joined
        column = f"{counted.name()}.{self.measured.field}"
        first, last = (
            f"top({column}, 1)",
            f"top({column}, 2)" if self.measured.adds_up else f"bottom({column}, 1)",
        )
        high, low = (f"{counted.name()}[{label}].{self.measured.field}" for label in (first, last))
        stated = partial(counted.sentence, "breakdown.apart", first=first, last=last, high=high, low=low)
        if self.measured.is_of_people:
            return clear, leads, joined(close, stated(), cases.undecided)
        without = cases.without
        without.holds = without.both(f"count({without.name()}) > 1")
        is_clear, leads_without, close_without = self._ranking(without)
        is_clear = f"count({without.name()}) > 1 and {is_clear}"
        return (
            f"(({cases.plain.both(clear)}) or ({counted.both(is_clear)}))",
            joined(leads, stated(is_clear), leads_without),
            joined(close, stated(f"not ({is_clear})"), close_without),
        )
