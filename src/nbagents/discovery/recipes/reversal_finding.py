"""A finding on a comparison that turns round once like is set against like."""

from typing import Self

from nbagents.discovery.recipes.literals import slug
from nbagents.discovery.recipes.measured import Measured
from nbagents.discovery.recipes.recipe import FindingRecipe
from nbagents.discovery.recipes.section import Section, Text
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows
from nbagents.discovery.recipes.wording import Wording
from nbagents.errors import InputError
from nbagents.records.insights import ColumnPath, Condition, Insight
from nbagents.semantics.querying import CountedTables

PAIRS_IN_A_SENTENCE = 3


class ReversalFinding(FindingRecipe):
    key = "reversal_finding"
    ahead: Condition
    within: ColumnPath

    @classmethod
    def of(cls, counted: CountedTables, insight: Insight) -> Self:
        if not (insight.by and insight.within) or insight.ahead is None:
            raise InputError("The finding names no groups to compare.")
        found = cls(
            measured=Measured.of(counted, insight.measure, "mean", insight.where),
            ahead=Condition(column=insight.by, label=insight.ahead),
            within=insight.within,
        )
        found.find_rival(counted, found.ahead)
        groups = found.preview(counted)
        sides = {row["side"]: row["average"] for row in found.preview(counted, "_overall")}
        found.keep_gap(sides.get("inside"), sides.get("rest"))
        if found.gap > 0 or 2 * sum(row["inside"] > row["rest"] for row in groups) <= len(groups):
            raise InputError("The comparison does not turn round in the measure's own figures.")
        return found

    @property
    def stem(self) -> str:
        return f"{self.measured.stem}_within_{slug(self.within.column, 'group')}"

    def wording(self, say: Wording) -> Wording:
        say = super().wording(say)
        say = say.having(who=say.who([self.ahead]), by=say.column(self.within))
        return say.having(others=say.others(self.ahead.column, self.rival))

    def claim(self, say: Wording) -> str:
        return say("found.reversal")

    def task(self, say: Wording) -> str:
        return say("define.within")

    def build(self, code: StepCode) -> None:
        rows, say, unit = StepRows(self.measured, code.tables), code.say, self.measured.unit
        rows.flag("inside", [self.ahead])
        rows.label("is_known", self.ahead.column, "{}.notna()", "{} IS NOT NULL")
        rows.group(self.within)
        code.load(rows)
        code.block(f"""
            data = data[data["is_known"] & data["label"].notna()]
            data["side"] = np.where(data["inside"], "inside", "rest")
            groups = pd.DataFrame({{"rows": data.groupby("label").size()}})
            for side in ("inside", "rest"):
                own = data[data["side"] == side]
                groups[side] = {rows.figure('"label"', "own")}
                groups[f"{{side}}_share"] = own["label"].value_counts(normalize=True) * 100
            groups = groups.dropna()""")
        known = "SELECT * FROM _data WHERE is_known AND label IS NOT NULL"
        shares = ",\n                ".join(
            f"100 * count(*) FILTER ({test}) / sum(count(*) FILTER ({test})) OVER () AS {side}_share"
            for side, test in (("inside", "inside"), ("rest", "NOT inside"))
        )
        groups = f"""
            SELECT label, count(*) AS n, {rows.figure_sql("inside")} AS own,
                {rows.figure_sql("NOT inside")} AS rest,
                {shares}
            FROM _known GROUP BY label"""
        check = """
            SELECT label, n AS "rows", own AS inside, inside_share, rest, rest_share
            FROM _groups WHERE own IS NOT NULL AND rest IS NOT NULL"""
        units = {"inside": unit, "rest": unit, "inside_share": "%", "rest_share": "%"}
        code.record(
            "", "groups", code.define("within"), rows.query(check, _known=known, _groups=groups), units
        )
        check = f"""
            SELECT CASE WHEN inside THEN 'inside' ELSE 'rest' END AS side, {rows.figure_sql()} AS average
            FROM _known GROUP BY 1"""
        table = f"""{rows.figure('"side"')}.rename("average")"""
        code.record("_overall", table, code.define("sides_of"), rows.query(check, _known=known), unit)
        labels = {
            "label": say.slots["by"],
            "inside": say.label(self.ahead.label),
            "rest": self.rival or say("name.others"),
        }
        code.chart(
            "",
            say("title.breakdown"),
            labels,
            unless_empty='groups["inside"]',
            y='["inside", "rest"]',
            highlight='"inside"',
        )

    def write(self, section: Section) -> None:
        name, say, table = section.name(), section.sentence, section.value()
        inside, rest = (f'{section.name("_overall")}["{side}"].average' for side in ("inside", "rest"))
        count = f"count({name}.inside > {name}.rest)"
        section.holds = f"{inside} < {rest} and {count} * 2 > count({name})"
        by_size = table.sort_values("rows", ascending=False, kind="stable")
        places = [place for place, holds in enumerate(by_size["inside"] > by_size["rest"], 1) if holds]
        keys = [f"top({name}.rows, {place})" for place in places[:PAIRS_IN_A_SENTENCE] or [1]]
        pairs = [
            section.phrase("reversal.pair", first=k, inside=f"{name}[{k}].inside", rest=f"{name}[{k}].rest")
            for k in keys
        ]
        each = " and ".join(f"{name}[{key}].inside > {name}[{key}].rest" for key in keys)
        # The group of which it has the most, against the others, is the one that pulls it down.
        hard = f"top({name}.inside_share - {name}.rest_share, 1)"
        mix = {"first": hard, "high": f"{name}[{hard}].inside_share", "low": f"{name}[{hard}].rest_share"}
        found = section.say.joined(
            say("reversal.within", each, pairs=Text(section.say.listed(pairs))),
            say("reversal.count", f"count({name}) > {len(keys)}", count=count, all=f"count({name})"),
            say("reversal.mix", inside=inside, rest=rest, **mix),
        )
        section.summary.append(found)
        section.paragraph(found)
        section.chart(section.titled("breakdown"))
