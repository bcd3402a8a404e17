"""The range of a measure's values: quartiles, extremes and a histogram."""

from nbagents.discovery.recipes.recipe import Recipe
from nbagents.discovery.recipes.section import Section
from nbagents.discovery.recipes.step_code import StepCode
from nbagents.discovery.recipes.step_rows import StepRows
from nbagents.discovery.recipes.wording import Wording
from nbagents.semantics.people import FEWEST_ALIKE

MOST_BANDS = 24


class Distribution(Recipe):
    key = "distribution"
    is_whole: bool = False
    """Its values are whole numbers, so no band is narrower than 1."""
    hides_few: bool = False
    """It gives no extremes, and no band of too few people."""
    bands: int = MOST_BANDS

    @property
    def stem(self) -> str:
        return f"{self.measured.stem}_spread"

    def wording(self, say: Wording) -> Wording:
        say, conditions = super().wording(say), self.measured.conditions
        return (
            say.having(m=say("metric.among", what=say.slots["m"], who=say.who(conditions)))
            if conditions
            else say
        )

    def task(self, say: Wording) -> str:
        return say("define.middle" if self.hides_few else "define.quartiles")

    def build(self, code: StepCode) -> None:
        rows, unit = StepRows(self.measured, code.tables), self.measured.unit
        if self.hides_few:
            rows.identify()
        code.load(rows)
        figures = {
            "min": ("values.min()", "min(value)"),
            "q1": ("q1", "quantile_disc(value, 0.25)"),
            "median": ("values.median()", "median(value)"),
            "q3": ("q3", "quantile_disc(value, 0.75)"),
            "max": ("values.max()", "max(value)"),
            "mean": (rows.figure(), rows.figure_sql()),
        }
        if self.hides_few:
            del figures["min"], figures["max"]
        code.add(
            'values = data["value"]', 'q1, q3 = np.quantile(values, [0.25, 0.75], method="inverted_cdf")'
        )
        code.add("figures = {", *(f'    "{name}": {value},' for name, (value, _) in figures.items()), "}")
        check = f"""
            SELECT unnest({list(figures)}) AS statistic,
                unnest([{", ".join(query for _, query in figures.values())}]) AS value
            FROM _data"""
        code.record(
            "",
            'pd.Series(figures).rename_axis("statistic")',
            code.define("middle" if self.hides_few else "quartiles"),
            rows.query(check),
            unit,
        )
        code.block("""
            # A few extreme values would squeeze all the others into one band.
            reach = 3 * (q3 - q1) or np.inf
            usual = values[values.between(q1 - reach, q3 + reach)]""")
        marked = {
            "_quartiles": f"""
                SELECT max(value) FILTER (statistic = 'q1') AS q1, max(value) FILTER (statistic = 'q3') AS q3
                FROM {code.stem}""",
            "_marked": """
                SELECT *, q1 = q3 OR value BETWEEN q1 - 3 * (q3 - q1) AND q3 + 3 * (q3 - q1) AS usual
                FROM _data, _quartiles""",
        }
        if not self.hides_few:
            self._counts(code, rows, marked)
        self._bands(code, rows, marked)

    def _counts(self, code: StepCode, rows: StepRows, marked: dict[str, str]) -> None:
        code.block("""
            counts = {"all": len(values), "extreme": len(values) - len(usual)}
            counts["negative"] = (values < 0).sum()""")
        check = """
            SELECT unnest(['all', 'extreme', 'negative']) AS kind,
                unnest([count(*), count(*) FILTER (NOT usual), count(*) FILTER (value < 0)]) AS "rows"
            FROM _marked"""
        table = 'pd.Series(counts, name="rows").rename_axis("kind")'
        code.record("_counts", table, code.say("define.extremes"), rows.query(check, **marked), is_key=False)

    def _bands(self, code: StepCode, rows: StepRows, marked: dict[str, str]) -> None:
        needed, query = (
            f"(usual.max() - usual.min()) / {self.bands}",
            f"(max(value) - min(value)) / {self.bands}",
        )
        needed = f"max({needed}, 1)" if self.is_whole else f"{needed} or 1"
        query = f"greatest({query}, 1)" if self.is_whole else f"coalesce(nullif({query}, 0), 1)"
        code.block(f"""
            needed = {needed}
            width = next(w for w in np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(needed)) if w >= needed)
            # The nudge keeps 0.3 / 0.1 from falling short of 3.
            band = np.floor(usual / width + 1e-9).astype("int64")""")
        enough = ""
        if self.hides_few:
            code.add('people = data["person"].groupby(band).nunique()')
            code.add(f"band = band[band.map(people) >= {FEWEST_ALIKE}]")
            enough = f" HAVING count(DISTINCT person) >= {FEWEST_ALIKE}"
        code.add("bands = band.value_counts().reindex(range(band.min(), band.max() + 1), fill_value=0)")
        check = rows.query(
            """
            SELECT band * width AS start, coalesce(n, 0) AS "rows"
            FROM _every LEFT JOIN _bands USING (band), _width""",
            **marked,
            _needed=f"SELECT {query} AS needed FROM _marked WHERE usual",
            _width="""
                SELECT min(width) AS width
                FROM _needed, unnest([1, 2, 5, 10]) AS steps(step),
                    (SELECT step * pow(10, floor(log10(needed))) AS width)
                WHERE width >= needed""",
            _bands=f"""
                SELECT floor(value / width + 1e-9)::BIGINT AS band, count(*) AS n
                FROM _marked, _width WHERE usual GROUP BY 1{enough}""",
            _every="SELECT unnest(generate_series(min(band), max(band))) AS band FROM _bands",
        )
        table = 'pd.DataFrame({"start": bands.index * width, "rows": bands.to_numpy()})'
        definition = code.say.joined(
            code.say("define.bands"), code.say("caption.few") if self.hides_few else ""
        )
        code.record("_bands", table, definition, check, {"start": self.measured.unit}, is_key=False)
        labels = {"start": code.say.slots["m"], "rows": code.say("axis.rows")}
        kind = '"bar" if width == 1 else "histogram"' if self.is_whole else '"histogram"'
        code.chart("_bands", self.title(code.say), labels, kind=kind)

    def write(self, section: Section) -> None:
        say = section.sentence
        at = {key: f'{section.name()}["{key}"].value' for key in ("min", "q1", "median", "q3", "max")}
        if self.hides_few:
            section.holds = "{q3} > {q1}".format_map(at)
            section.paragraph(say("distribution.median", **at), say("distribution.middle", **at))
            section.chart(section.titled("distribution"), say("caption.few"), suffix="_bands")
            return
        extreme = f'{section.name("_counts")}["extreme"].rows'
        section.holds = "{max} > {min}".format_map(at)
        section.paragraph(
            say("distribution.range", **at), say("distribution.middle", "{q3} > {q1}".format_map(at), **at)
        )
        section.chart(
            section.titled("distribution"),
            say("caption.extremes", f"{extreme} > 0", count=extreme),
            suffix="_bands",
        )
