"""A finding on some rows: a subgroup, one entity, or those with a word in their text."""

from contextlib import suppress
from typing import Self

from nbagents.discovery.recipes import movement
from nbagents.discovery.recipes.literals import python, slug, sql
from nbagents.discovery.recipes.measured import Measured, split_off_unit
from nbagents.discovery.recipes.recipe import SMALL_GROUP, FindingRecipe, Recipe
from nbagents.discovery.recipes.section import NotRecorded, Section, Text
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows
from nbagents.discovery.recipes.typical_rows import record_typical, when_swayed
from nbagents.discovery.recipes.wording import Wording, capital, label_text
from nbagents.errors import InputError
from nbagents.records.insights import Insight
from nbagents.semantics.querying import CountedTables
from nbagents.sources.masking.everyday_words import is_everyday

BARS = 12


class GroupFinding(FindingRecipe):
    """An average is set against that of all other rows, and a total against that of a typical other group."""

    key = "group_finding"
    has_chart: bool = True
    """Not if an earlier finding draws the same groups."""

    @classmethod
    def of(cls, counted: CountedTables, insight: Insight) -> Self:
        per, where = split_off_unit(insight)
        if not where:
            raise InputError("The finding sets one currency or unit against the others.")
        measured = Measured.of(counted, insight.measure, insight.statistic, per)
        if measured.how == "count" and len(where) > 1:
            # Many rows with two labels means that the second is commoner where the first holds.
            *where, measured.share_with = where
            measured.how = "mean"
        found = cls(measured=measured, where=where)
        if len(where) == 1:
            found.find_rival(counted, where[0])
        sides = {row["side"]: row[found.measured.field] for row in found.preview(counted)}
        found.keep_gap(sides["inside"], sides["rest"])
        if found.can_be_swayed:
            found.face(counted, insight.inside - insight.outside)
        return found

    @property
    def stem(self) -> str:
        last = self.where[-1]
        label = label_text(last.label)
        # A word that could be a name stays out of the names of files and results.
        label = "" if last.is_word and not is_everyday(label) else label
        return f"{self.measured.stem}_for_{slug(label, slug(last.column.column, 'group'))}"

    @property
    def _chart_title(self) -> str:
        return "word" if self.where[-1].is_word else "breakdown"

    def shows_the_groups_of(self, other: Recipe) -> bool:
        if not isinstance(other, GroupFinding) or self.where[-1].is_word:
            return False
        own, theirs = ((r.measured, r.where[:-1], r.where[-1].column) for r in (self, other))
        return own == theirs

    def wording(self, say: Wording) -> Wording:
        say = super().wording(say)
        say = say.having(who=say.who(self.where), by=say.column(self.where[-1].column))
        return say.having(others=say.others(self.where[-1].column, self.rival), Who=capital(say.slots["who"]))

    def claim(self, say: Wording) -> str:
        return say(
            "found.share_up"
            if self.measured.how == "count" and self.gap > 0
            else f"found.group_{self.direction}"
        )

    def task(self, say: Wording) -> str:
        return say("define.typical" if self.measured.adds_up else "define.sides_of")

    def build(self, code: StepCode) -> None:
        measured, field, say, (*context, last) = self.measured, self.measured.field, code.say, self.where
        rows = StepRows(measured, code.tables)
        rows.flag("inside", self.where)
        if context:
            rows.flag("near", context)
        hides_few = not last.is_word and rows.group(last.column)
        code.load(rows)
        if hides_few:
            check = rows.query("SELECT count(*) FROM _data WHERE label IS NULL")
            code.record("_too_few", 'data["label"].isna().sum()', say("define.too_few"), check, is_key=False)
        source = "_data"
        if last.is_word:
            names = [say.who([last]), say("name.others")]
            code.add(f"""data["label"] = np.where(data["inside"], {", ".join(map(python, names))})""")
            source = "_labelled"
        steps = {"_labelled": "SELECT *, CASE WHEN inside THEN 'inside' ELSE 'rest' END AS label FROM _data"}
        steps["_groups"] = f"""
            SELECT label, {rows.figure_sql()} AS {field}, count(*) AS n, bool_or(inside) AS is_found
            FROM {source} WHERE label IS NOT NULL{" AND near" if context else ""} GROUP BY label"""
        near = 'data[data["near"]]' if context else "data"
        code.block(f"""
            groups = {near}.groupby("label")["inside"].agg(rows="size", is_found="any")
            groups.insert(0, "{field}", {rows.figure('"label"', near)})
            inside, rest = data[data["inside"]], data[~data["inside"]]""")
        self._sides(code, rows, steps)
        if self.can_be_swayed:
            code.add("del inside, rest  # to free their memory")
            sided = "SELECT *, if(inside, 'inside', 'rest') AS side FROM _data"
            record_typical(code, rows, ('data["inside"]', '~data["inside"]'), sided, {})

        code.block(f"""
            largest = groups.sort_values(["is_found", "rows"], ascending=False, kind="stable").head({BARS})
            largest = largest.sort_values("{field}", ascending=False, kind="stable")""")
        check = f"""
            SELECT label, {field}, n AS "rows" FROM _groups
            ORDER BY is_found DESC, n DESC, label LIMIT {BARS}"""
        check = rows.query(check, **steps)
        if last.is_word:
            named = f"CASE WHEN label = 'inside' THEN {sql(names[0])} ELSE {sql(names[1])} END"
            check = f'SELECT {named} AS label, {field}, "rows" FROM (\n{check}\n)'
        scoped = say.about(measured, [*measured.conditions, *context])
        definition = say.joined(
            scoped("define.groups"), say.meaning(measured), say("detail.largest", count=BARS)
        )
        if last.is_word:
            scoped = scoped.having(who=names[0])
            definition = say.joined(scoped("define.sides_of"), say.meaning(measured))
        code.record(
            "_groups",
            f'largest[["{field}", "rows"]]',
            definition,
            check,
            {field: measured.unit},
            is_key=False,
        )
        if not self.has_chart:
            return
        code.chart(
            "_groups",
            scoped(f"title.{self._chart_title}"),
            {"label": say.slots["by"], field: scoped.slots["heading"]},
            unless_empty=f'largest["{field}"]',
            highlight='largest.index[largest["is_found"]]',
        )

    def _sides(self, code: StepCode, rows: StepRows, steps: dict[str, str]) -> None:
        measured, field = self.measured, self.measured.field
        rest, rest_sql = rows.figure(rows="rest"), rows.figure_sql("NOT inside")
        if measured.adds_up:
            rest = 'groups["total"][~groups["is_found"]].median()'
            rest_sql = "(SELECT median(total) FROM _groups WHERE NOT is_found)"
        code.add(
            'sides = pd.DataFrame({"side": ["inside", "rest"], "rows": [len(inside), len(rest)]})',
            f'sides["{field}"] = [{rows.figure(rows="inside")}, {rest}]',
        )
        part, whole = (
            ('sides["total"]', 'data["value"].sum()') if measured.adds_up else ('sides["rows"]', "len(data)")
        )
        code.add(f'sides["share"] = {part} / ({whole} or np.nan) * 100')
        steps = steps | {
            "_sides": f"""
                SELECT unnest(['inside', 'rest']) AS side,
                    unnest([count(*) FILTER (inside), count(*) FILTER (NOT inside)]) AS n,
                    unnest([{rows.figure_sql("inside")}, {rest_sql}]) AS {field},
                    {"sum(value)" if measured.adds_up else "count(*)"} AS whole
                FROM _data"""
        }
        share = f"{'total' if measured.adds_up else 'n'} / nullif(whole, 0) * 100"
        check = rows.query(f'SELECT side, n AS "rows", {field}, {share} AS share FROM _sides', **steps)
        definition = code.define("typical" if measured.adds_up else "sides_of")
        code.record("", "sides", definition, check, {field: measured.unit, "share": "%"})

    def write(self, section: Section) -> None:
        measured, say, name = self.measured, section.sentence, section.name()
        row = f'{name}["inside"]'
        inside, rest = f"{row}.{measured.field}", f'{name}["rest"].{measured.field}'
        section.holds = self.still_apart(section, inside, rest)
        section.holds += f" and count({section.name('_groups')}) == 2" if self.rival else ""
        slots = {
            "inside": inside,
            "rest": rest,
            "share": f"{row}.share",
            "rows": f"fmt({row}.rows, digits=0)",
        }
        if measured.adds_up:
            found = say("group.total", **slots | {"rest": movement.rounded(section, measured, rest, "")})
            more = []
        else:
            found = say("group.average", **slots)
            is_plain = ""
            with suppress(NotRecorded):  # A gap that extreme values make is not dwelt on.
                is_plain = when_swayed(section, False)
            more = [say("group.size", is_plain, gap=f"abs({inside} - {rest})", **slots)]
            excess = f"abs({inside} - {rest}) * {row}.rows"
            if measured.measure.kind == "rate" or measured.share_with:
                more.append(
                    say(f"group.cases_{self.direction}", f"{excess} >= 2", count=f"fmt({excess}, digits=0)")
                )
            elif measured.measure.add in ("sum", "once_per"):
                # A shortfall beyond the group's own total only says that it is another kind of thing.
                is_sizable = f"{rest} <= 2 * {inside}" + (f" and {is_plain}" if is_plain else "")
                more.append(say("group.amount", is_sizable, value=excess))
            more.append(say("group.few", f"{row}.rows < {SMALL_GROUP}"))
        extremes = self.state(section, found, *more)
        heading = section.say.about(measured, [*measured.conditions, *self.where[:-1]]).slots["heading"]
        cut = say("caption.largest", f"count({section.name('_groups')}) == {BARS}")
        who = Text(section.say.who(self.where[-1:]))
        section.chart(
            section.titled(self._chart_title, heading=Text(heading), who=who), cut, extremes, suffix="_groups"
        )
        with suppress(NotRecorded):  # Only a table of people has it.
            hidden = section.name("_too_few")
            section.limits.append(say("breakdown.too_few", f"{hidden} > 0", rows=hidden))
