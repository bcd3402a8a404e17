"""The headline figure for the reporting period, against the one before and the same a year earlier."""

from nbagents.discovery.recipes import movement
from nbagents.discovery.recipes.recipe import Recipe
from nbagents.discovery.recipes.section import Section
from nbagents.discovery.recipes.sifted_rows import Cases, SiftedRows
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows
from nbagents.discovery.recipes.timeline import Timeline
from nbagents.discovery.recipes.wording import Wording
from nbagents.verification.period_view import VIEW


class PeriodFigure(Recipe):
    key = "period_figure"
    timeline: Timeline
    has_extremes: bool = False
    """A few extreme values sway its figures, so they are also given without those."""
    is_compared: bool = True
    """False where the periods hold unlike numbers of weeks."""
    has_other_dates: bool = False
    """Its table has dates by which the period would hold other rows."""

    @property
    def stem(self) -> str:
        return f"{self.measured.stem}_in_period"

    @property
    def _key(self) -> str:
        """Of the period's own row. No edition is compared with another on one that is `alone`."""
        return "this" if self.is_compared else "alone"

    def wording(self, say: Wording) -> Wording:
        return movement.with_time(super().wording(say), self.timeline)

    def task(self, say: Wording) -> str:
        return say("task.period_figure")

    def build(self, code: StepCode) -> None:
        rows = SiftedRows(self.measured, code.tables, self.timeline)
        code.load(rows)
        movement.record_largest_swing(code, rows, self._figures(code, rows))
        if self.has_extremes and self.is_compared and not self.measured.is_of_people:
            self._figures(rows.sift(code), rows)

    def _figures(self, code: StepCode, rows: StepRows) -> str:
        """Records those of the three periods, and gives the query for those of all."""
        field, figures = self.measured.field, movement.figures_by_period(code, rows)
        code.block(f"""
            period = kit.period()
            starts = [period.start, period.previous.start, period.year_ago.start]
            table = periods.set_axis(periods.index.start_time).reindex(starts)[["{field}", "rows", "partial"]]
            table = table.fillna({{"rows": 0, "partial": 1}}).assign(start=starts)
            table.index = pd.Index(["{self._key}", "previous", "year_ago"], name="which")""")
        check = f"""
            SELECT which, {field}, coalesce(n, 0) AS "rows", coalesce(partial, 1) AS partial, period AS start
            FROM (
                SELECT unnest(['{self._key}', 'previous', 'year_ago']) AS which,
                    unnest([first_day, previous_first_day, year_ago_first_day]) AS period
                FROM {VIEW}
            ) LEFT JOIN _figures USING (period)"""
        named = {"this": "{period}", "previous": "{period.previous}", "year_ago": "{period.year_ago}"}
        definition = code.define("period_figure", "partial", **named)
        code.record("", "table", definition, rows.query(check, _figures=figures), {field: self.measured.unit})
        return figures

    def write(self, section: Section) -> None:
        name, field, timeline = section.name(), self.measured.field, self.timeline
        this = f'{name}["{self._key}"]'
        new, recent = f"{this}.{field}", self._at(section, this, "period")
        if not self.is_compared:
            section.tile(self._heading(section), new, f"{this}.partial == 0")
            section.opening.append(section.sentence("move.alone", f"{this}.rows > 0", new=new, recent=recent))
            return
        stands_alone = f'{this}.partial + {name}["previous"].partial > 0 and {this}.rows > 0'
        is_record = movement.beyond_all_swings(section, new, f'{name}["previous"].{field}')
        section.notable = [f'{this}.partial + {name}["previous"].partial == 0 and {is_record}']
        self._write_tiles(section)
        section.opening += [
            section.sentence("move.alone", stands_alone, new=new, recent=recent),
            self._against(section, "previous", "move"),
            self._against(section, "year_ago", "year_ago") if timeline.grain != "year" else "",
            section.sentence("move.record", section.notable[0]),
            self._without_extremes(section),
            section.sentence("move.dated_by", f"{this}.rows > 0") if self.has_other_dates else "",
        ]

    def _at(self, section: Section, row: str, period: str) -> str:
        return movement.at(
            section, self.timeline, f"{row}.start" if self.timeline.grain == "week" else period
        )

    def _against(self, section: Section, which: str, phrases: str) -> str:
        this, row = (f'{section.name()}["{key}"]' for key in ("this", which))
        new, old = f"{this}.{self.measured.field}", f"{row}.{self.measured.field}"
        slots = {"new": new, "old": old, "recent": self._at(section, this, "period")}
        slots["earlier"] = self._at(section, row, f"period.{which}")
        are_whole = [f"{this}.partial + {row}.partial == 0"]
        return movement.say_move(section, self.measured, new, old, are_whole, slots, phrases=phrases)

    def _without_extremes(self, section: Section) -> str:
        """The change on the period before, if either of the two has any."""
        if not self.has_extremes or self.measured.is_of_people:
            return ""
        without = Cases.of(section).without
        cells = (f'["{key}"].{self.measured.field}' for key in ("this", "previous"))
        differ = " or ".join(f"{section.name()}{cell} != {without.name()}{cell}" for cell in cells)
        without.holds = without.both(f"({differ})")
        return self._against(without, "previous", "move")

    def _heading(self, section: Section) -> str:
        return repr(self.wording(Wording(section.say.language)).slots["heading"])

    def _write_tiles(self, section: Section) -> None:
        """The figure with its change, and then the figures that it is compared with."""
        name, field, timeline = section.name(), self.measured.field, self.timeline
        this, new = f'{name}["this"]', f'{name}["this"].{field}'
        heading = self._heading(section)
        previous = f'{name}["previous"]'
        is_weekly = timeline.grain == "week"
        change = {
            "before": f"{previous}.{field}",
            "against": f"{previous}.start" if is_weekly else "period.previous",
        }
        change = change if self.measured.has_true_zero else {}  # A tile's is in percent.
        section.tile(heading, new, f"{this}.partial == 0 and {previous}.partial == 1")
        section.tile(heading, new, f"{this}.partial + {previous}.partial == 0", **change)
        for which in {"week": [], "year": ["previous"]}.get(timeline.grain, ["previous", "year_ago"]):
            row = f'{name}["{which}"]'
            section.tile(f"period.{which}", f"{row}.{field}", f"{this}.partial + {row}.partial == 0")
