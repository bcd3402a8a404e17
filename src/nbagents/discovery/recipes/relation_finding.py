"""A finding on two measures: one goes up or down with the other, turns round, or fails to move."""

from typing import Literal, Self

from nbagents.discovery.recipes.literals import slug
from nbagents.discovery.recipes.measured import Measured
from nbagents.discovery.recipes.recipe import FindingRecipe
from nbagents.discovery.recipes.section import Section
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows
from nbagents.discovery.recipes.typical_rows import record_typical
from nbagents.discovery.recipes.wording import Wording
from nbagents.errors import InputError
from nbagents.records.insights import Insight, Measure
from nbagents.semantics.querying import CountedTables

ROWS_FOR_TEN_BANDS = 400
FLAT = 1.1
"""Up to this ratio between the ends, a figure is said to rise little."""


class RelationFinding(FindingRecipe):
    key = "relation_finding"
    other: Measure
    bands: int
    is_flat: bool = False
    turn: Literal["dip", "peak"] | None = None

    @classmethod
    def of(cls, counted: CountedTables, insight: Insight, *, is_flat: bool = False) -> Self:
        if insight.other is None:
            raise InputError("The finding names no second measure.")
        both = {
            "per": insight.measure.per or insight.other.per,
            "keep": sorted({*insight.measure.keep, *insight.other.keep}),
        }
        measured = Measured.of(counted, insight.measure.model_copy(update=both), "mean", insight.where)
        bands = 10 if insight.rows >= ROWS_FOR_TEN_BANDS else 5
        found = cls(measured=measured, other=insight.other, bands=bands, is_flat=is_flat, turn=insight.turn)
        if not is_flat:
            ordered = [row["average"] for row in sorted(found.preview(counted), key=lambda row: row["band"])]
            ends = (ordered[-1], ordered[0]) if ordered else (None, None)
            if ordered and insight.turn:
                furthest = min if insight.turn == "dip" else max
                ends = furthest(ordered[-1], ordered[0]), furthest(ordered)
            found.keep_gap(*ends)
            found.face(counted, insight.inside)
        return found

    @property
    def can_be_swayed(self) -> bool:
        return super().can_be_swayed and not self.turn

    @property
    def stem(self) -> str:
        return f"{self.measured.stem}_with_{slug(self.other.name, 'other')}"

    def wording(self, say: Wording) -> Wording:
        return super().wording(say).having(by=say.measure(self.other))

    def claim(self, say: Wording) -> str:
        return say(f"found.relation_{'flat' if self.is_flat else self.turn or self.direction}")

    def task(self, say: Wording) -> str:
        return say("define.bands_of", count=self.bands)

    def build(self, code: StepCode) -> None:
        rows, say = StepRows(self.measured, code.tables), code.say
        rows.number("other", self.other)
        code.load(rows)
        code.block(f"""
            # Bands of about equal size, in which equal values stay together.
            data["band"] = ((data["other"].rank() * 2 - 1) * {self.bands} // (2 * len(data))).astype(int) + 1
            bands = data.groupby("band")["other"].agg(typical="median", rows="size")
            bands["average"] = {rows.figure('"band"')}""")
        steps = {
            "_values": "SELECT other, count(*) AS n FROM _data GROUP BY other",
            "_bands": f"""
                SELECT other,
                    (2 * sum(n) OVER (ORDER BY other) - n) * {self.bands} // (2 * sum(n) OVER ()) + 1 AS band
                FROM _values""",
        }
        check = rows.query(
            f"""
            SELECT band, median(other) AS typical, count(*) AS "rows", {rows.figure_sql()} AS average
            FROM _data JOIN _bands USING (other) GROUP BY band""",
            **steps,
        )
        units = {
            "average": self.measured.unit,
            "typical": "%" if self.other.kind == "rate" else self.other.unit,
        }
        code.record("", "bands", code.define("bands_of", count=self.bands), check, units)
        if self.can_be_swayed:
            picks = 'data["band"] == bands.index.max()', 'data["band"].isin(bands.index[:-1][:1])'
            steps["_outer"] = """
                SELECT other, CASE band WHEN max(band) OVER () THEN 'inside'
                    WHEN min(band) OVER () THEN 'rest' END AS side
                FROM _bands"""
            record_typical(code, rows, picks, "SELECT * FROM _data JOIN _outer USING (other)", steps)
        if self.is_flat:  # A line would magnify differences that mean nothing.
            return
        labels = {"typical": say.slots["by"], "average": say.slots["heading"]}
        options = {"kind": '"line"', "x": '"typical"', "y": '"average"'}
        code.chart("", say("title.breakdown"), labels, unless_empty='bands["average"]', **options)

    def write(self, section: Section) -> None:
        name = section.name()
        top, bottom = f"{name}[top({name}.band)]", f"{name}[bottom({name}.band)]"
        new, old = f"{top}.average", f"{bottom}.average"
        slots = {"new": new, "old": old, "high": f"{top}.typical", "low": f"{bottom}.typical"}
        holds = f"{new} < {old} * {FLAT}" if self.is_flat else self.still_apart(section, new, old)
        if self.turn:
            turn = f"{name}[{'bottom' if self.turn == 'dip' else 'top'}({name}.average, 1)]"
            slots |= {"value": f"{turn}.average", "at": f"{turn}.typical"}
            holds = " and ".join(self.still_apart(section, end, slots["value"]) for end in (new, old))
        section.holds = f"count({name}) > 1 and {holds}"
        found = section.sentence("group.turn" if self.turn else "group.ends", **slots)
        flat = section.phrase("found.relation_flat")
        brief = section.sentence("sentence.figures", what=flat, inside=new, rest=old)
        extremes = self.state(section, found, brief=brief if self.is_flat else "")
        section.chart(section.titled("breakdown"), section.sentence("caption.bands"), extremes)
