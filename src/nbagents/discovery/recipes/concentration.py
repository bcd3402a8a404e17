"""How far a total rests on a few of many customers, products or the like."""

from nbagents.discovery.recipes.recipe import Recipe
from nbagents.discovery.recipes.section import Section
from nbagents.discovery.recipes.sifted_rows import Cases, SiftedRows
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows
from nbagents.discovery.recipes.wording import Wording, group_stem
from nbagents.records.insights import ColumnPath

NARROW = 45
"""The top fifth's percentage from which the summary mentions it."""


class Concentration(Recipe):
    key = "concentration"
    by: ColumnPath
    is_anonymous: bool = False
    """The members are people, so the leaders are not listed."""
    has_extremes: bool = False
    """A few extreme values sway its figures, so they are also given without those."""

    @property
    def stem(self) -> str:
        return f"{self.measured.stem}_top_{group_stem(self.by)}"

    def wording(self, say: Wording) -> Wording:
        say = super().wording(say)
        return say.having(**say.kinds(self.by))

    def task(self, say: Wording) -> str:
        return say("define.fifth")

    def build(self, code: StepCode) -> None:
        rows = SiftedRows(self.measured, code.tables)
        rows.label("label", self.by)
        code.load(rows)
        self._parts(code, rows)
        if not self.is_anonymous:
            self._leaders(code, rows)
        if self.has_extremes:
            without = rows.sift(code)
            if not self.measured.is_of_people:  # The difference would be one person's figure.
                self._parts(without, rows)

    def _parts(self, code: StepCode, rows: StepRows) -> None:
        code.block(f"""
            totals = {rows.figure('"label"')}
            # Rounded for ranking only, so that equal totals tie however they were added up.
            totals = totals.iloc[np.argsort(-totals.round(6).to_numpy(), kind="stable")]
            whole = data["value"].sum()
            whole = whole if whole > 0 and totals.min() >= 0 else np.nan
            sizes = pd.Series({{"fifth": -(-len(totals) // 5), "all": len(totals)}}).rename_axis("part")
            shares = [totals.head(size).sum() / whole * 100 for size in sizes]
            parts = pd.DataFrame({{"members": sizes, "share": shares}})""")
        parts = """
            SELECT 'fifth' AS part, count(*) AS members, sum(total / whole) * 100 AS share
            FROM _ranked WHERE place <= ceil(members / 5)
            UNION ALL SELECT 'all', count(*), sum(total / whole) * 100 FROM _ranked"""
        code.record(
            "_parts", "parts", code.define("fifth"), rows.query(parts, **_ranked(rows)), {"share": "%"}
        )

    def _leaders(self, code: StepCode, rows: StepRows) -> None:
        code.add('leaders = pd.DataFrame({"total": totals.head(10), "share": totals.head(10) / whole * 100})')
        check = "SELECT label, total, total / whole * 100 AS share FROM _ranked WHERE place <= 10"
        units = {"total": self.measured.unit, "share": "%"}
        code.record("", "leaders", code.define("leaders"), rows.query(check, **_ranked(rows)), units)
        labels = {"label": code.say.slots["by"], "total": code.say.slots["heading"]}
        code.chart(
            "",
            self.title(code.say),
            labels,
            unless_empty='leaders["total"]',
            highlight='leaders.index[: sizes["fifth"]]',
        )

    def write(self, section: Section) -> None:
        fifth = _fifth(section)
        section.holds = f"{fifth}.members > 1 and {fifth}.share > 0"
        caption = section.sentence("caption.leaders")
        if not self.has_extremes:
            section.summary.append(_share(section, _is_narrow(section)))
            section.paragraph(_share(section))
        else:
            cases = Cases.of(section)
            section.summary.append(_share(cases.plain, _is_narrow(section)))
            caption, without = section.say.joined(caption, cases.drawn), cases.undecided
            if not self.measured.is_of_people:
                section.summary.append(_share(cases.without, _is_narrow(cases.without)))
                without = _share(cases.without, f"{_fifth(cases.without)}.share > 0")
            section.paragraph(_share(cases.plain), _share(cases.counted), without)
        if not self.is_anonymous:
            section.chart(caption)


def _ranked(rows: StepRows) -> dict[str, str]:
    return {
        "_totals": f"SELECT label, {rows.figure_sql()} AS total FROM _data GROUP BY label",
        "_overall": """
            SELECT count(label) AS members,
                CASE WHEN sum(total) > 0 AND min(total) FILTER (label IS NOT NULL) >= 0
                    THEN sum(total) END AS whole
            FROM _totals""",
        "_ranked": """
            SELECT *, row_number() OVER (ORDER BY round(total, 6) DESC, label) AS place
            FROM _totals, _overall WHERE label IS NOT NULL""",
    }


def _fifth(section: Section) -> str:
    return f'{section.name("_parts")}["fifth"]'


def _is_narrow(section: Section) -> str:
    return f"{_fifth(section)}.share >= {NARROW}"


def _share(section: Section, when: str = "") -> str:
    fifth, everyone = _fifth(section), f'{section.name("_parts")}["all"].members'
    return section.sentence(
        "breakdown.fifth", when, members=f"{fifth}.members", all=everyone, share=f"{fifth}.share"
    )
